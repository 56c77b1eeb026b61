/* Walking two trees, or one against itself, and sifting the simplices of the leaves that meet.
 *
 * Where a closed surface first touches itself, from outside or from within, two sheets of it face opposite ways. So
 * two items whose normal cones cannot oppose each other are left out, which is nearly all that are neighbours. */
#include <float.h>

#include "base/vector/lanes.h"
#include "collision/pairs.h"

enum { VERTEX_FLOATS = sizeof(swept_vertex) / sizeof(float) };

typedef struct quad_box {
    vfloat4 low;
    vfloat4 high;
} quad_box;

VECTOR_INLINE quad_box load_box(const float_box *space)
{
    return (quad_box){vfloat4_load(space->low), vfloat4_load(space->high)};
}

VECTOR_INLINE quad_box join_boxes(quad_box a, quad_box b)
{
    return (quad_box){vfloat4_min(a.low, b.low), vfloat4_max(a.high, b.high)};
}

VECTOR_INLINE quad_box add_boxes(quad_box a, quad_box b)
{
    return (quad_box){a.low + b.low, a.high + b.high};
}

VECTOR_INLINE bool boxes_overlap(quad_box a, quad_box b)
{
    return vfloat4_above(vfloat4_max(a.low, b.low), vfloat4_min(a.high, b.high)) == 0;
}

/* Whether no normal of one cone is opposite to any of another, given the square of the sum of their axes and the sum of
 * their angles. An arc is at least 1 + square / 24 times its chord. */
#define CONES_DISAGREE(above, square, angles)                                                                          \
    above((square) * (1 + (square) / 24) * (1 + (square) / 24), (angles) * (angles))
#define IS_ABOVE(a, b) ((a) > (b))

/* ---- The walk ---- */

/* The box of an oblique shaft may hold a whole organ. The shaft itself lies within a small box that slides along a
 * line, which is given among the first sweep's boxes. */
typedef struct shaft_bounds {
    float start[3];
    float along[3];
    float half_size[3];
} shaft_bounds;

typedef struct tree_walk {
    const sweep *sweeps[2];
    /* Added to a box of each sweep, these give one among the other's, whatever the two drifts have come to. */
    quad_box offsets[2];
    bool is_self;
    bool culls;
    bool has_shaft; /* The second mesh is a segment. */
    shaft_bounds shaft;
    leaf_visitor visit;
    void *context;
} tree_walk;

static shaft_bounds bound_shaft(const sweep *segment, quad_box offset)
{
    const quad_box a = add_boxes(load_box(&segment->vertices[0].space), offset);
    const quad_box b = add_boxes(load_box(&segment->vertices[1].space), offset);
    const vfloat4 sizes = vfloat4_max(vfloat4_max(a.high, -a.low), vfloat4_max(b.high, -b.low));
    const float rounding = 32 * FLT_EPSILON * (sizes[0] + sizes[1] + sizes[2]);
    const vfloat4 widths = vfloat4_max(a.high - a.low, b.high - b.low);
    shaft_bounds made;
    for (size_t k = 0; k < 3; k++) {
        made.start[k] = (a.low[k] + a.high[k]) / 2;
        made.along[k] = ((b.low[k] + b.high[k]) / 2 - made.start[k]) / (sizes[0] + sizes[1] + sizes[2] + FLT_MIN);
        made.half_size[k] = widths[k] / 2 + rounding;
    }
    return made;
}

/* Returns a bit for each box that the shaft passes by, as seen along one of the axes. */
VECTOR_INLINE unsigned shaft_misses(const shaft_bounds *shaft, const node_bounds *bounds, size_t lane)
{
    vfloat centres[3];
    vfloat reaches[3];
    for (size_t k = 0; k < 3; k++) {
        const vfloat low = vfloat_load(bounds->low[k] + lane);
        const vfloat high = vfloat_load(bounds->high[k] + lane);
        centres[k] = (low + high) / 2 - shaft->start[k];
        reaches[k] = (high - low) / 2 + shaft->half_size[k];
    }
    unsigned misses = 0;
    for (size_t k = 0; k < 3; k++) {
        const size_t j = (k + 1) % 3;
        const vfloat aside = centres[k] * shaft->along[j] - centres[j] * shaft->along[k];
        misses |= vfloat_above(vfloat_max(aside, -aside),
                               reaches[k] * fabsf(shaft->along[j]) + reaches[j] * fabsf(shaft->along[k]));
    }
    return misses;
}

static tree_walk plan_walk(const sweep *first, const sweep *second, vec3 shift)
{
    tree_walk walk = {.sweeps = {first, second}, .is_self = first == second};
    const float_box none = {0};
    const box a = sweep_box(first, &none);
    const box b = sweep_box(second, &none);
    for (size_t k = 0; !walk.is_self && k < 3; k++) {
        const double low = vec3_component(vec3_sub(vec3_sub(a.low, b.high), shift), k);
        const double high = vec3_component(vec3_sub(vec3_sub(a.high, b.low), shift), k);
        walk.offsets[0].low[k] = (float)(low - 2 * (double)FLT_EPSILON * fabs(low));
        walk.offsets[0].high[k] = (float)(high + 2 * (double)FLT_EPSILON * fabs(high));
    }
    walk.offsets[1] = (quad_box){-walk.offsets[0].high, -walk.offsets[0].low};
    walk.has_shaft = second->mesh->rest.triangle_count == 0 && second->mesh->rest.vertex_count == 2;
    if (walk.has_shaft) {
        walk.shaft = bound_shaft(second, walk.offsets[1]);
    }
    return walk;
}

/* Returns a bit for each item of a node of one side that may meet an item of the other side. */
VECTOR_INLINE unsigned items_meeting(const tree_walk *walk, size_t side, uint32_t node, const item_bounds *item)
{
    const node_bounds *const bounds = &walk->sweeps[side]->nodes[node];
    const quad_box offset = walk->offsets[1 - side];
    unsigned misses = 0;
    for (size_t lane = 0; lane < NODE_WIDTH; lane += FLOAT_LANES) {
        vfloat square = {0};
        unsigned own = 0;
        for (size_t k = 0; k < 3; k++) {
            const vfloat sum = vfloat_load(bounds->axis[k] + lane) + item->normals.axis[k];
            square += sum * sum;
            own |= vfloat_above(
                vfloat_max(vfloat_load(bounds->low[k] + lane), vfloat_all(item->space.low[k] + offset.low[k])),
                vfloat_min(vfloat_load(bounds->high[k] + lane), vfloat_all(item->space.high[k] + offset.high[k])));
        }
        own |= side == 0 && walk->has_shaft ? shaft_misses(&walk->shaft, bounds, lane) : 0;
        const vfloat angles = vfloat_load(bounds->angle + lane) + item->normals.angle;
        misses |= (walk->culls ? own | CONES_DISAGREE(vfloat_above, square, angles) : own) << lane;
    }
    return ~misses & ((1U << walk->sweeps[side]->mesh->nodes[node].count) - 1);
}

#define FOR_EACH_BIT(i, bits)                                                                                          \
    for (unsigned left_##i = (bits), (i); left_##i != 0 && ((i) = (unsigned)__builtin_ctz(left_##i), true);            \
         left_##i &= left_##i - 1)

static bool walk_nodes(const tree_walk *walk, uint32_t first, uint32_t second)
{
    const tree_node *const a = &walk->sweeps[0]->mesh->nodes[first];
    const tree_node *const b = &walk->sweeps[1]->mesh->nodes[second];
    const node_bounds *const x = &walk->sweeps[0]->nodes[first];
    const node_bounds *const y = &walk->sweeps[1]->nodes[second];
    bool goes_on = true;
    if (a->height < b->height) {
        FOR_EACH_BIT(j, items_meeting(walk, 1, second, &x->whole))
        {
            goes_on = goes_on && walk_nodes(walk, first, b->items[j]);
        }
        return goes_on;
    }
    FOR_EACH_BIT(i, items_meeting(walk, 0, first, &y->whole))
    {
        if (a->height > b->height) {
            goes_on = goes_on && walk_nodes(walk, a->items[i], second);
            continue;
        }
        /* All that belongs to one vertex shares it, so a leaf has no pairs with itself. */
        const unsigned later = walk->is_self && first == second ? ~0U << (i + (a->height == 0)) : ~0U;
        const item_bounds item = node_item(x, i);
        FOR_EACH_BIT(j, later & items_meeting(walk, 1, second, &item))
        {
            goes_on = goes_on && (a->height > 0 ? walk_nodes(walk, a->items[i], b->items[j])
                                                : walk->visit(walk->context, (tree_leaf[]){{first, i}, {second, j}}));
        }
    }
    return goes_on;
}

static bool walk_trees(const tree_walk *walk)
{
    return walk_nodes(walk, tree_root(walk->sweeps[0]->mesh), tree_root(walk->sweeps[1]->mesh));
}

static bool visit_leaves(const sweep *first, const sweep *second, vec3 shift, leaf_visitor visit, void *context)
{
    tree_walk walk = plan_walk(first, second, shift);
    walk.visit = visit;
    walk.context = context;
    return walk_trees(&walk);
}

/* ---- Sifting a vector's worth of pairs ---- */

typedef struct pair_queue {
    size_t count;
    uint32_t vertices[PAIR_CORNERS][FLOAT_LANES];
} pair_queue;

typedef struct pair_search {
    tree_walk walk;
    collider *colliders[2];
    pair_list *list;
    pair_queue queues[3]; /* The first simplex has one, two or three corners. */
} pair_search;

VECTOR_INLINE vfloat clamp_share(vfloat share)
{
    return vfloat_min(vfloat_max(share, vfloat_all(0)), vfloat_all(1));
}

/* These return a vector along the shortest way from the second simplex to the first. Where that is square to both, it
 * is a cross product, which stays accurate however near they are. */
VECTOR_INLINE vquad way_between_edges(const vquad c[PAIR_CORNERS])
{
    const vquad first = vquad_sub(c[1], c[0]);
    const vquad second = vquad_sub(c[3], c[2]);
    const vquad between = vquad_sub(c[0], c[2]);
    const vquad across = vquad_cross(first, second);
    const vfloat overlap = vquad_dot(first, second);
    const vfloat guess =
        clamp_share(vfloat_ratio(vquad_dot(across, vquad_cross(second, between)), vquad_dot(across, across)));
    const vfloat t = clamp_share(vfloat_ratio(overlap * guess + vquad_dot(second, between), vquad_dot(second, second)));
    const vfloat s = clamp_share(vfloat_ratio(overlap * t - vquad_dot(first, between), vquad_dot(first, first)));
    const vquad offset = vquad_add_scaled(vquad_add_scaled(between, s, first), -t, second);
    return vquad_select(guess * (1 - guess) * t * (1 - t) > 0, vquad_scale(across, vquad_dot(across, offset)), offset);
}

VECTOR_INLINE vquad way_from_triangle(vquad point, const vquad c[3])
{
    const vquad normal = vquad_cross(vquad_sub(c[1], c[0]), vquad_sub(c[2], c[0]));
    vquad best = vquad_sub(point, c[0]);
    vmask is_over = ~(vmask){0};
    for (size_t k = 0; k < 3; k++) {
        const vquad edge = vquad_sub(c[(k + 1) % 3], c[k]);
        const vquad arm = vquad_sub(point, c[k]);
        const vquad offset =
            vquad_add_scaled(arm, -clamp_share(vfloat_ratio(vquad_dot(arm, edge), vquad_dot(edge, edge))), edge);
        best = vquad_select(vquad_dot(offset, offset) < vquad_dot(best, best), offset, best);
        is_over &= vquad_dot(vquad_cross(edge, arm), normal) > 0;
    }
    return vquad_select(is_over, vquad_scale(normal, vquad_dot(normal, best)), best);
}

static void append(const pair_search *search, uint32_t first_count, const vquad *normals, unsigned lane)
{
    pair_list *const list = search->list;
    list->has_overflowed |= list->count == list->capacity;
    if (list->has_overflowed) {
        return;
    }
    const pair_queue *const queue = &search->queues[first_count - 1];
    list->pairs[list->count++] = (simplex_pair){
        {search->colliders[0], search->colliders[1]},
        {first_count, PAIR_CORNERS - first_count},
        {queue->vertices[0][lane], queue->vertices[1][lane], queue->vertices[2][lane], queue->vertices[3][lane]},
        vec3_unit((vec3){(double)normals->x[lane], (double)normals->y[lane], (double)normals->z[lane]})};
}

/* Lists those of a queue whose shadows on one line come within their paddings. Any line is safe, and that of their
 * closest points drops the most. Lengths are in units of the paddings. */
VECTOR_INLINE void sift_queue(pair_search *search, uint32_t first_count)
{
    pair_queue *const queue = &search->queues[first_count - 1];
    const sweep *const *const sweeps = search->walk.sweeps;
    const vec3 apart = vec3_sub(sweeps[1]->origin, sweeps[0]->origin);
    const vquad shift = {.x = vfloat_all((float)apart.x), vfloat_all((float)apart.y), vfloat_all((float)apart.z)};
    vquad from[PAIR_CORNERS];
    vquad ways[PAIR_CORNERS];
    vfloat paddings[2] = {0};
    for (size_t k = 0; k < PAIR_CORNERS; k++) {
        const size_t side = k >= first_count;
        from[k] = vquad_gather(sweeps[side]->vertices->from, VERTEX_FLOATS, queue->vertices[k]);
        ways[k] = vquad_sub(vquad_gather(sweeps[side]->vertices->to, VERTEX_FLOATS, queue->vertices[k]), from[k]);
        from[k] = side == 1 ? vquad_add(from[k], shift) : from[k];
        paddings[side] = vfloat_max(paddings[side], from[k].w);
    }
    const vfloat per_padding = 1 / (paddings[0] + paddings[1]);
    for (size_t k = PAIR_CORNERS; k-- > 0;) {
        from[k] = vquad_scale(vquad_sub(from[k], from[0]), per_padding);
    }
    vquad normal = first_count == 2   ? way_between_edges(from)
                   : first_count == 1 ? way_from_triangle(from[0], from + 1)
                                      : vquad_scale(way_from_triangle(from[3], from), vfloat_all(-1));
    normal = vquad_scale(normal, vfloat_ratio(vfloat_all(1), vfloat_sqrt(vquad_dot(normal, normal))));
    /* These are the least heights of the first simplex and the greatest depths of the second, at both ends. */
    vfloat starts[2] = {vfloat_all(FLT_MAX), vfloat_all(FLT_MAX)};
    vfloat ends[2] = {starts[0], starts[1]};
    for (size_t k = 0; k < PAIR_CORNERS; k++) {
        const size_t side = k >= first_count;
        const float sign = side == 0 ? 1 : -1;
        const vfloat height = sign * vquad_dot(normal, from[k]);
        starts[side] = vfloat_min(starts[side], height);
        ends[side] = vfloat_min(ends[side], height + sign * per_padding * vquad_dot(normal, ways[k]));
    }
    /* Each of two colliders may be anywhere along its own sweep. */
    vfloat gap = vfloat_min(starts[0], ends[0]) + vfloat_min(starts[1], ends[1]);
    if (search->walk.is_self) {
        gap = vfloat_min(starts[0] + starts[1], ends[0] + ends[1]);
    }
    FOR_EACH_BIT(lane, ~vfloat_above(gap, vfloat_all(1)) & ((1U << queue->count) - 1))
    {
        append(search, first_count, &normal, lane);
    }
    queue->count = 0;
}

static void sift(pair_search *search, uint32_t first_count)
{
    if (first_count == 1) {
        sift_queue(search, 1);
    } else if (first_count == 2) {
        sift_queue(search, 2);
    } else {
        sift_queue(search, 3);
    }
}

/* ---- The simplices of two leaves ---- */

/* It has no branch that depends on the pair, since none could be predicted. */
VECTOR_INLINE void offer(pair_search *search, uint32_t first_count, const uint32_t vertices[PAIR_CORNERS],
                         bool may_meet)
{
    pair_queue *const queue = &search->queues[first_count - 1];
    bool shares = false;
    for (size_t k = 0; k < PAIR_CORNERS; k++) {
        queue->vertices[k][queue->count] = vertices[k];
        for (size_t j = 0; k >= first_count && j < first_count; j++) {
            shares |= vertices[j] == vertices[k];
        }
    }
    queue->count += may_meet & !(shares & search->walk.is_self);
    if (queue->count == FLOAT_LANES) {
        sift(search, first_count);
    }
}

/* The vertex of one leaf against the triangles of the other. */
VECTOR_INLINE void offer_vertex(pair_search *search, size_t side, const item_bounds items[2],
                                const uint32_t vertices[2])
{
    const sweep *const faces = search->walk.sweeps[1 - side];
    const uint32_t vertex = vertices[side];
    const quad_box point =
        add_boxes(load_box(&search->walk.sweeps[side]->vertices[vertex].space), search->walk.offsets[side]);
    if (!boxes_overlap(point, load_box(&items[1 - side].space))) {
        return;
    }
    const uint32_t *const triangles = own_triangles(faces->mesh, vertices[1 - side]);
    for (size_t i = 0; i < faces->mesh->own_triangle_counts[vertices[1 - side]]; i++) {
        const uint32_t *const c = faces->mesh->rest.triangles[triangles[i]].corners;
        const quad_box face =
            join_boxes(load_box(&faces->vertices[c[0]].space),
                       join_boxes(load_box(&faces->vertices[c[1]].space), load_box(&faces->vertices[c[2]].space)));
        bool may_meet = boxes_overlap(point, face);
        if (search->walk.culls) {
            const vfloat4 sum =
                vfloat4_load(items[side].normals.axis) + vfloat4_load(faces->triangle_cones[triangles[i]].axis);
            const float square = sum[0] * sum[0] + sum[1] * sum[1] + sum[2] * sum[2];
            may_meet &= !CONES_DISAGREE(IS_ABOVE, square, sum[3]);
        }
        offer(search, side == 0 ? 1 : 3,
              side == 0 ? (uint32_t[]){vertex, c[0], c[1], c[2]} : (uint32_t[]){c[0], c[1], c[2], vertex}, may_meet);
    }
}

static bool offer_leaves(void *context, const tree_leaf leaves[2])
{
    pair_search *const search = context;
    const sweep *const a = search->walk.sweeps[0];
    const sweep *const b = search->walk.sweeps[1];
    const uint32_t vertices[2] = {leaf_vertex(a->mesh, leaves[0]), leaf_vertex(b->mesh, leaves[1])};
    const item_bounds items[2] = {node_item(&a->nodes[leaves[0].node], leaves[0].item),
                                  node_item(&b->nodes[leaves[1].node], leaves[1].item)};
    offer_vertex(search, 0, items, vertices);
    offer_vertex(search, 1, items, vertices);
    const uint32_t *const ends[2] = {own_edges(a->mesh, vertices[0]), own_edges(b->mesh, vertices[1])};
    const quad_box starts[2] = {load_box(&a->vertices[vertices[0]].space), load_box(&b->vertices[vertices[1]].space)};
    const size_t second_count = b->mesh->own_edge_counts[vertices[1]];
    for (size_t i = 0; i < a->mesh->own_edge_counts[vertices[0]]; i++) {
        const quad_box first =
            add_boxes(join_boxes(starts[0], load_box(&a->vertices[ends[0][i]].space)), search->walk.offsets[0]);
        for (size_t j = 0; j < second_count; j++) {
            offer(search, 2, (uint32_t[]){vertices[0], ends[0][i], vertices[1], ends[1][j]},
                  boxes_overlap(first, join_boxes(starts[1], load_box(&b->vertices[ends[1][j]].space))));
        }
    }
    return !search->list->has_overflowed;
}

static void list(collider *first, collider *second, pair_list *listed)
{
    pair_search search = {.walk = plan_walk(&first->bounds, &second->bounds, (vec3){0, 0, 0}),
                          .colliders = {first, second},
                          .list = listed};
    search.walk.culls = search.walk.is_self;
    search.walk.visit = offer_leaves;
    search.walk.context = &search;
    walk_trees(&search.walk);
    for (uint32_t first_count = 1; first_count < PAIR_CORNERS; first_count++) {
        if (search.queues[first_count - 1].count > 0) {
            sift(&search, first_count);
        }
    }
}

const walk_kernels HSB_THIS_TARGET(hsb_walk_kernels) = {visit_leaves, list};
