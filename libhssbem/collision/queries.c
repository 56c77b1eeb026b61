/* Searching a collider's tree. */
#include "collision/queries.h"

#include <float.h>

#include "collision/pairs.h"

/* What is parted by this share of the skin counts as apart. */
static const double apart_share = 0.05;

typedef struct triangle_search {
    const collider *of;
    surface shape;
    vec3 origin;
    vec3 direction; /* It is zero in a search for the closest point. */
    box offsets;    /* Added to a box of the sweep, this gives it as seen from the origin. */
    double reach;
    surface_point best;
} triangle_search;

/* The least t at which the ray is in each of a node's boxes, or HUGE_VAL. */
static void find_entries(const triangle_search *search, const node_bounds *node, double entries[NODE_WIDTH])
{
    double exits[NODE_WIDTH];
    for (size_t i = 0; i < NODE_WIDTH; i++) {
        entries[i] = 0;
        exits[i] = HUGE_VAL;
    }
    for (size_t k = 0; k < 3; k++) {
        const double speed = vec3_component(search->direction, k);
        const double slowness = 1 / (speed != 0 ? speed : sqrt(DBL_MIN));
        const double offsets[2] = {vec3_component(search->offsets.low, k), vec3_component(search->offsets.high, k)};
        for (size_t i = 0; i < NODE_WIDTH; i++) {
            const double low = slowness * ((double)node->low[k][i] + offsets[0]);
            const double high = slowness * ((double)node->high[k][i] + offsets[1]);
            const double entry = low < high ? low : high;
            const double exit = low > high ? low : high;
            entries[i] = entry > entries[i] ? entry : entries[i];
            exits[i] = exit < exits[i] ? exit : exits[i];
        }
    }
    for (size_t i = 0; i < NODE_WIDTH; i++) {
        entries[i] = entries[i] <= exits[i] ? entries[i] : HUGE_VAL;
    }
}

static void find_squared_distances(const triangle_search *search, const node_bounds *node, double squares[NODE_WIDTH])
{
    for (size_t i = 0; i < NODE_WIDTH; i++) {
        const item_bounds item = node_item(node, i);
        squares[i] = 0;
        for (size_t k = 0; k < 3; k++) {
            const double before = (double)item.space.low[k] + vec3_component(search->offsets.low, k);
            const double after = -((double)item.space.high[k] + vec3_component(search->offsets.high, k));
            const double gap = before > after ? before : after;
            squares[i] += (gap + fabs(gap)) * (gap + fabs(gap)) / 4;
        }
    }
}

static void search_leaf(triangle_search *search, uint32_t vertex, bool is_ray)
{
    const collision_mesh *const mesh = search->of->mesh;
    const uint32_t *const triangles = own_triangles(mesh, vertex);
    for (size_t i = 0; i < mesh->own_triangle_counts[vertex]; i++) {
        search->reach =
            is_ray ? hsb_try_hit(&search->shape, triangles[i], search->origin, search->direction, search->reach,
                                 &search->best)
                   : hsb_try_closest(&search->shape, triangles[i], search->origin, search->reach, &search->best);
    }
}

/* It takes the nearest item first, which shortens the reach for the rest. */
static void search_node(triangle_search *search, uint32_t node, bool is_ray)
{
    const tree_node *const own = &search->of->mesh->nodes[node];
    double bounds[NODE_WIDTH];
    if (is_ray) {
        find_entries(search, &search->of->bounds.nodes[node], bounds);
    } else {
        find_squared_distances(search, &search->of->bounds.nodes[node], bounds);
    }
    size_t nearest = 0;
    for (size_t i = 1; i < own->count; i++) {
        nearest = bounds[i] < bounds[nearest] ? i : nearest;
    }
    for (size_t k = 0; k < own->count; k++) {
        const size_t i = k == 0 ? nearest : k - (k <= nearest);
        if (bounds[i] <= search->reach && bounds[i] < HUGE_VAL) {
            (own->height > 0 ? search_node : search_leaf)(search, own->items[i], is_ray);
        }
    }
}

static surface_point search_tree(const collider *of, vec3 origin, vec3 direction, double reach)
{
    const box drift = sweep_box(&of->bounds, &(float_box){0});
    const box offsets = {vec3_sub(drift.low, origin), vec3_sub(drift.high, origin)};
    triangle_search search = {of, of->mesh->rest, origin, direction, offsets, reach, surface_nowhere()};
    search.shape.vertices = of->safe;
    search_node(&search, tree_root(of->mesh), vec3_dot(direction, direction) > 0);
    return search.best;
}

surface_point hsb_collider_closest(const collider *of, vec3 point, double within)
{
    return search_tree(of, point, (vec3){0, 0, 0}, within * within);
}

surface_point hsb_collider_cast_ray(const collider *of, vec3 origin, vec3 direction, double within)
{
    return search_tree(of, origin, direction, within);
}

/* A ray from inside leaves through the back of the first triangle that it meets. Three of them vote, since one may
 * graze an edge. */
bool hsb_collider_contains(const collider *of, vec3 point)
{
    static const vec3 directions[3] = {{0.48, 0.6, 0.64}, {-0.8, 0.36, -0.48}, {0.28, -0.96, 0.13}};
    size_t votes = 0;
    for (size_t k = 0; k < 3; k++) {
        const surface_point hit = hsb_collider_cast_ray(of, point, directions[k], HUGE_VAL);
        if (hit.triangle != HSB_NONE) {
            const uint32_t *const c = of->mesh->rest.triangles[hit.triangle].corners;
            votes += vec3_dot(directions[k], vec3_area_normal(of->safe[c[0]], of->safe[c[1]], of->safe[c[2]])) > 0;
        }
    }
    return votes >= 2;
}

typedef struct touch_search {
    const collider *colliders[2];
    vec3 shift;
} touch_search;

/* A vertex's simplices are itself, its own edges, and its own triangles, in that order. Returns the count of corners.
 */
static uint32_t simplex_of(const collision_mesh *mesh, uint32_t vertex, size_t index, uint32_t vertices[3])
{
    const size_t edge_count = mesh->own_edge_counts[vertex];
    vertices[0] = vertex;
    if (index <= edge_count) {
        vertices[1] = index > 0 ? own_edges(mesh, vertex)[index - 1] : vertex;
        return index > 0 ? 2 : 1;
    }
    if (index > edge_count + mesh->own_triangle_counts[vertex]) {
        return 0;
    }
    const triangle face = mesh->rest.triangles[own_triangles(mesh, vertex)[index - edge_count - 1]];
    for (size_t k = 0; k < 3; k++) {
        vertices[k] = face.corners[k];
    }
    return 3;
}

static bool simplices_touch(const touch_search *search, const uint32_t counts[2], uint32_t vertices[2][3])
{
    const collider *const first = search->colliders[0];
    const collider *const second = search->colliders[1];
    vec3 corners[6];
    for (size_t i = 0; i < counts[0]; i++) {
        corners[i] = first->safe[vertices[0][i]];
        for (size_t j = 0; j < counts[1]; j++) {
            corners[counts[0] + j] = vec3_add(second->safe[vertices[1][j]], search->shift);
            if (first == second && vertices[0][i] == vertices[1][j]) {
                return false;
            }
        }
    }
    if (counts[0] + counts[1] == PAIR_CORNERS) {
        const double least = apart_share * SKIN * first->mesh->spans[vertices[0][0]];
        return hsb_closest_points(corners, counts[0]).distance - second->radius <= (first == second ? 0 : least);
    }
    return counts[0] == 2 ? hsb_segment_pierces(corners[0], corners[1], corners + 2)
                          : hsb_segment_pierces(corners[3], corners[4], corners);
}

static bool leaves_are_apart(void *context, const tree_leaf leaves[2])
{
    const touch_search *const search = context;
    const uint32_t first = leaf_vertex(search->colliders[0]->mesh, leaves[0]);
    const uint32_t second = leaf_vertex(search->colliders[1]->mesh, leaves[1]);
    uint32_t counts[2];
    uint32_t vertices[2][3];
    for (size_t i = 0; (counts[0] = simplex_of(search->colliders[0]->mesh, first, i, vertices[0])) > 0; i++) {
        for (size_t j = 0; (counts[1] = simplex_of(search->colliders[1]->mesh, second, j, vertices[1])) > 0; j++) {
            const uint32_t sum = counts[0] + counts[1];
            if ((sum == PAIR_CORNERS || sum == PAIR_CORNERS + 1) && simplices_touch(search, counts, vertices)) {
                return false;
            }
        }
    }
    return true;
}

/* Whether an edge that belongs to one vertex passes through a triangle that belongs to another. */
static bool edges_pierce(const collider *of, uint32_t vertex, uint32_t other)
{
    const collision_mesh *const mesh = of->mesh;
    for (size_t j = 0; j < mesh->own_triangle_counts[other]; j++) {
        const uint32_t *const c = mesh->rest.triangles[own_triangles(mesh, other)[j]].corners;
        const bool is_apart = vertex != c[0] && vertex != c[1] && vertex != c[2];
        for (size_t i = 0; is_apart && i < mesh->own_edge_counts[vertex]; i++) {
            const uint32_t end = own_edges(mesh, vertex)[i];
            const bool *const marks = mesh->is_on_wound;
            if ((marks[vertex] || marks[end] || marks[c[0]] || marks[c[1]] || marks[c[2]]) && end != c[0] &&
                end != c[1] && end != c[2] &&
                hsb_segment_pierces(of->safe[vertex], of->safe[end],
                                    (vec3[]){of->safe[c[0]], of->safe[c[1]], of->safe[c[2]]})) {
                return true;
            }
        }
    }
    return false;
}

static bool leaves_are_uncrossed(void *context, const tree_leaf leaves[2])
{
    const collider *const of = ((const touch_search *)context)->colliders[0];
    const uint32_t first = leaf_vertex(of->mesh, leaves[0]);
    const uint32_t second = leaf_vertex(of->mesh, leaves[1]);
    return !edges_pierce(of, first, second) && !edges_pierce(of, second, first);
}

bool hsb_wounds_cross(const collider *of)
{
    const walk_kernels *const kernels = HSB_FOR_TARGET(hsb_walk_kernels, of->cpu);
    return of->mesh->is_on_wound != NULL &&
           !kernels->visit_leaves(&of->bounds, &of->bounds, (vec3){0, 0, 0}, leaves_are_uncrossed,
                                  &(touch_search){.colliders = {of, of}});
}

static bool leaf_touches_field(const collider *of, uint32_t vertex, const distance_field *field, const pose *placed)
{
    uint32_t vertices[3];
    uint32_t count;
    for (size_t i = 0; (count = simplex_of(of->mesh, vertex, i, vertices)) > 0 && (count == 1 || !field->is_flat);
         i++) {
        vec3 corners[3];
        for (size_t k = 0; k < count; k++) {
            corners[k] = pose_undo(placed, of->safe[vertices[k]]);
        }
        if (hsb_closest_to_field(field, corners, count).distance <= apart_share * SKIN * of->mesh->spans[vertex]) {
            return true;
        }
    }
    return false;
}

static bool node_touches_field(const collider *of, uint32_t node, const distance_field *field, const pose *placed)
{
    const tree_node *const own = &of->mesh->nodes[node];
    for (size_t i = 0; i < own->count; i++) {
        const box space = sweep_item_box(&of->bounds, node, i);
        if (field->measure(field, pose_undo(placed, box_centre(space))).distance <= vec3_length(box_size(space)) / 2 &&
            (own->height > 0 ? node_touches_field : leaf_touches_field)(of, own->items[i], field, placed)) {
            return true;
        }
    }
    return false;
}

bool hsb_colliders_touch(const collider *first, const collider *second, vec3 shift)
{
    if (second->field != NULL) {
        const pose placed = {vec3_add(second->safe_pose.position, shift), second->safe_pose.rotation};
        return node_touches_field(first, tree_root(first->mesh), second->field, &placed);
    }
    const walk_kernels *const kernels = HSB_FOR_TARGET(hsb_walk_kernels, first->cpu);
    return second->mesh != NULL && !kernels->visit_leaves(&first->bounds, &second->bounds, shift, leaves_are_apart,
                                                          &(touch_search){{first, second}, shift});
}
