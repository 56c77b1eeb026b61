/* Splitting a display's triangles. The crossings part a triangle's border into arcs. On the skin, the model's lips lead
 * from the end of each arc to the start of another, as in Weiler and Atherton's clipping. */
#include "field/display_split.h"

#include "base/status.h"
#include "field/ears.h"
#include "field/lips.h"

enum { MAX_GATES = 3 * MAX_CROSSINGS, NEAR = 0, FAR = 1 };
/* Fractions that differ by no more than this stand for one place. */
static const double ROUNDING = 1e-9;

/* A crossing on the border of a triangle, in the direction of its winding. Arc i runs from gate i to the next. */
typedef struct gate {
    edge_crossing at;
    size_t edge;
    polygon_corner corners[2];
} gate;

typedef struct splitter {
    display_draft *draft;
    lip_set *lips;         /* The skin has these, */
    const slit_set *slits; /* and a mesh inside has these. */
    double spacing;        /* This is between the model's nodes, before any cut. */

    uint32_t triangle;
    bool has_share;
    size_t gate_count;
    gate gates[MAX_GATES];
    size_t corner_count;
    polygon_corner *polygon;
} splitter;

/* The feet tell whether an edge is cut, and its own ends where. */
static size_t cross_slits(const splitter *work, uint32_t from, uint32_t to, edge_crossing found[MAX_CROSSINGS])
{
    const slit_set *const slits = work->slits;
    const vec3 *const vertices = work->draft->given->vertices;
    const vec3 end = work->draft->feet[to].position;
    const vec3 direction = vec3_unit(vec3_sub(end, work->draft->feet[from].position));
    surface_point hit = first_slit(slits, work->draft->feet[from].position, end);
    size_t count = 0;
    while (hit.triangle != HSB_NONE && count < MAX_CROSSINGS) {
        surface_point own = {.distance = 0.5};
        hsb_line_meets_plane(&slits->faces, hit.triangle, vertices[from], vec3_sub(vertices[to], vertices[from]), &own);
        const vec3 normal = vec3_unit(surface_area_normal(&slits->faces, hit.triangle));
        const vec3 onwards = vec3_scale(copysign(slits->hair, vec3_dot(normal, direction)), normal);
        found[count] = (edge_crossing){
            .fraction = clamp(own.distance, count > 0 ? found[count - 1].fraction : 0, 1),
            .feet = {{HSB_NONE, vec3_sub(hit.position, onwards)}, {HSB_NONE, vec3_add(hit.position, onwards)}}};
        hit = first_slit(slits, found[count++].feet[FAR].position, end);
    }
    return count;
}

static polygon_corner corner_of(uint32_t vertex, const double weights[3])
{
    return (polygon_corner){vertex, weights[1], weights[2]};
}

/* An edge is always crossed from its lower end, so that all triangles on it agree to the bit, along seams too. */
static void find_gates(splitter *work, size_t edge)
{
    display_draft *const draft = work->draft;
    const uint32_t *const corners = draft->given->triangles[work->triangle].corners;
    const bool is_turned = draft->first_copies[corners[edge]] > draft->first_copies[corners[(edge + 1) % 3]];
    const size_t low = is_turned ? (edge + 1) % 3 : edge;
    const size_t high = is_turned ? edge : (edge + 1) % 3;
    const uint32_t from = corners[low];
    const uint32_t to = corners[high];
    edge_crossing found[MAX_CROSSINGS];
    const size_t count = work->lips != NULL ? hsb_cross_lips(work->lips, draft->feet[from], draft->feet[to], found)
                                            : cross_slits(work, from, to, found);
    for (size_t i = 0; i < count; i++) {
        gate *const made = &work->gates[work->gate_count + (is_turned ? count - 1 - i : i)];
        const vec3 *const vertices = draft->given->vertices;
        double weights[3] = {0};
        weights[low] = 1 - found[i].fraction;
        weights[high] = found[i].fraction;
        made->edge = edge;
        for (size_t k = 0; k < 2; k++) {
            const added_vertex vertex = {
                .key = vertex_key(ON_EDGE, from, to, 2 * i + k),
                .position = vec3_add_scaled(vertices[from], weights[high], vec3_sub(vertices[to], vertices[from])),
                .foot = found[i].feet[k],
                .origin = {{from, to, HSB_NONE}, {weights[low], weights[high], 0}}};
            const size_t side = is_turned ? 1 - k : k;
            made->corners[side] = corner_of(hsb_draft_vertex(draft, vertex), weights);
            made->at.feet[side] = found[i].feet[k];
            made->at.lips[side] = found[i].lips[k];
            made->at.alongs[side] = found[i].alongs[k];
        }
    }
    work->gate_count += count;
}

/* Adds an arc to the polygon, and returns the gate at its end. */
static size_t add_arc(splitter *work, size_t arc)
{
    const size_t next = (arc + 1) % work->gate_count;
    const size_t last_edge = work->gates[next].edge + (next == 0 ? 3 : 0);
    work->polygon[work->corner_count++] = work->gates[arc].corners[FAR];
    for (size_t k = work->gates[arc].edge + 1; k <= last_edge; k++) {
        work->polygon[work->corner_count++] =
            (polygon_corner){work->draft->given->triangles[work->triangle].corners[k % 3], k % 3 == 1, k % 3 == 2};
    }
    work->polygon[work->corner_count++] = work->gates[next].corners[NEAR];
    return next;
}

/* The first share takes the triangle's number. */
static void fill_polygon(splitter *work)
{
    for (; work->corner_count >= 3; work->corner_count--) {
        const triangle ear = hsb_clip_ear(work->corner_count, work->polygon);
        if (work->has_share) {
            hsb_draft_triangle(work->draft, ear, work->triangle);
        } else {
            work->draft->triangles[work->triangle].corners = ear;
        }
        work->has_share = true;
    }
    work->corner_count = 0;
}

static added_vertex inner_vertex(const splitter *work, uint64_t key, const double weights[3], display_foot foot)
{
    added_vertex made = {.key = key, .foot = foot};
    for (size_t k = 0; k < 3; k++) {
        made.origin.parents[k] = work->draft->given->triangles[work->triangle].corners[k];
        made.origin.weights[k] = weights[k];
        made.position =
            vec3_add_scaled(made.position, weights[k], work->draft->given->vertices[made.origin.parents[k]]);
    }
    return made;
}

/* With no lips to follow, two gates are joined, and any other number meet at a hub. */
static void split_at_hub(splitter *work)
{
    const double weights[3] = {1.0 / 3, 1.0 / 3, 1.0 / 3};
    for (size_t arc = 0; arc < work->gate_count; arc++) {
        add_arc(work, arc);
        if (work->gate_count != 2) {
            const gate *const from = &work->gates[arc];
            const uint64_t key = vertex_key(AT_HUB, work->triangle, from->corners[FAR].vertex, 0);
            const added_vertex hub = inner_vertex(work, key, weights, from->at.feet[FAR]);
            work->polygon[work->corner_count++] = corner_of(hsb_draft_vertex(work->draft, hub), weights);
        }
        fill_polygon(work);
    }
}

/* The feet of a triangle's corners make its shadow. Returns how far to the side of that a point is, or infinity if it
 * is nowhere near. */
static double stray_from_shadow(const splitter *work, vec3 point, double weights[3])
{
    const uint32_t *const corners = work->draft->given->triangles[work->triangle].corners;
    const vec3 a = work->draft->feet[corners[0]].position;
    const vec3 b = work->draft->feet[corners[1]].position;
    const vec3 c = work->draft->feet[corners[2]].position;
    const vec3 gap = vec3_sub(point, hsb_closest_on_triangle(point, a, b, c, weights));
    const vec3 normal = vec3_unit(vec3_area_normal(a, b, c));
    const double reach = vec3_distance(a, b) + vec3_distance(b, c) + vec3_distance(c, a) +
                         surface_longest_edge(work->draft->given, work->triangle) +
                         2 * surface_longest_edge(&work->lips->coarse->shape, work->draft->feet[corners[0]].triangle);
    return vec3_length(gap) > reach ? HUGE_VAL : vec3_length(vec3_add_scaled(gap, -vec3_dot(gap, normal), normal));
}

/* All vertices at one node lie in one place, also where shadows overlap, since the wound has just one corner there. */
static polygon_corner add_node(const splitter *work, uint32_t node, uint32_t lip, const double weights[3])
{
    display_draft *const draft = work->draft;
    added_vertex made = inner_vertex(work, vertex_key(AT_LIP_NODE, node, work->triangle, 0), weights,
                                     (display_foot){lip / 3, work->lips->coarse->shape.vertices[node]});
    if (draft->node_vertices[node] != HSB_NONE) {
        made.position = drafted_vertex(draft, draft->node_vertices[node]).position;
    }
    draft->node_vertices[node] = hsb_draft_vertex(draft, made);
    return corner_of(draft->node_vertices[node], weights);
}

/* A walk along the lips, from the end of one arc to the start of another. */
typedef struct lip_walk {
    bool is_forwards;
    bool is_drafted; /* If not, it is only tried. */
    bool is_taken[MAX_GATES];
    double stray;
} lip_walk;

/* Returns the first arc that starts on a lip from a place on, or HSB_NONE. */
static uint32_t arc_ahead(const splitter *work, const lip_walk *walk, uint32_t lip, double along)
{
    uint32_t first = HSB_NONE;
    double least = HUGE_VAL;
    for (uint32_t arc = 0; arc < work->gate_count; arc++) {
        const double ahead = (walk->is_forwards ? 1 : -1) * (work->gates[arc].at.alongs[FAR] - along);
        if (!walk->is_taken[arc] && work->gates[arc].at.lips[FAR] == lip && ahead > -ROUNDING && ahead < least) {
            first = arc;
            least = ahead;
        }
    }
    return first;
}

static void add_segment(const splitter *work, const lip_walk *walk, uint32_t lip, const double alongs[2], uint32_t end)
{
    const uint32_t start = work->polygon[work->corner_count - 1].vertex;
    hsb_draft_segment(work->draft, walk->is_forwards ? (lip_segment){lip, {start, end}, {alongs[0], alongs[1]}}
                                                     : (lip_segment){lip, {end, start}, {alongs[1], alongs[0]}});
}

/* Returns the arc that it comes to, or HSB_NONE if it strays. */
static uint32_t walk_lips(splitter *work, const gate *from, lip_walk *walk)
{
    const surface *const shape = &work->lips->coarse->shape;
    const double end_of_lip = walk->is_forwards ? 2 : -1;
    uint32_t lip = from->at.lips[NEAR];
    double along = from->at.alongs[NEAR];
    for (size_t step = 0; step < shape->vertex_count && walk->stray < HUGE_VAL; step++) {
        const uint32_t arc = arc_ahead(work, walk, lip, along);
        if (arc != HSB_NONE) {
            const gate *const to = &work->gates[arc];
            if (walk->is_drafted) {
                add_segment(work, walk, lip, (double[2]){along, to->at.alongs[FAR]}, to->corners[FAR].vertex);
            }
            walk->is_taken[arc] = true;
            return arc;
        }
        const uint32_t node = walk->is_forwards ? side_end(shape, lip) : side_start(shape, lip);
        double weights[3];
        walk->stray = greater(walk->stray, stray_from_shadow(work, shape->vertices[node], weights));
        if (walk->is_drafted) {
            const polygon_corner corner = add_node(work, node, lip, weights);
            add_segment(work, walk, lip, (double[2]){along, end_of_lip}, corner.vertex);
            work->polygon[work->corner_count] = corner;
        }
        if (++work->corner_count > shape->vertex_count) {
            break;
        }
        lip = hsb_next_lip(work->lips->coarse, lip, walk->is_forwards);
        along = 1 - end_of_lip;
    }
    walk->stray = HUGE_VAL;
    return HSB_NONE;
}

typedef enum heading { FORWARDS, BACKWARDS, EITHER_WAY } heading;

static double try_walk(splitter *work, const gate *from, lip_walk walk, bool is_forwards)
{
    const size_t corner_count = work->corner_count;
    walk.is_forwards = is_forwards;
    walk.is_drafted = false;
    walk.stray = 0;
    walk_lips(work, from, &walk);
    work->corner_count = corner_count;
    return walk.stray;
}

/* Goes round each share of the triangle, and returns how far that strays from its shadow. */
static double trace_shares(splitter *work, heading way, bool is_drafted)
{
    lip_walk walk = {.is_drafted = is_drafted};
    for (uint32_t first = 0; first < work->gate_count && walk.stray < HUGE_VAL; first++) {
        for (uint32_t arc = first; !walk.is_taken[first] && arc != HSB_NONE;) {
            const gate *const from = &work->gates[add_arc(work, arc)];
            walk.is_forwards = way == EITHER_WAY ? try_walk(work, from, walk, true) <= try_walk(work, from, walk, false)
                                                 : way == FORWARDS;
            arc = walk_lips(work, from, &walk);
        }
        work->corner_count = is_drafted ? work->corner_count : 0;
        fill_polygon(work);
    }
    return walk.stray;
}

/* A scan may have tunnels and splinters that its model lacks. Joining those to the wound would drag it out of shape. */
static bool is_on_skin(const splitter *work)
{
    bool is_near = true;
    for (size_t k = 0; is_near && k < 3; k++) {
        const added_vertex corner =
            drafted_vertex(work->draft, work->draft->given->triangles[work->triangle].corners[k]);
        is_near = vec3_distance(corner.position, corner.foot.position) <= work->spacing;
    }
    return is_near;
}

/* A triangle may be wound either way, and its shadow may be folded over or twisted, so each heading is tried.
 * Returns false, and drafts nothing, if none leads round it. */
static bool split_along_lips(splitter *work)
{
    heading best = FORWARDS;
    double least = HUGE_VAL;
    for (heading way = FORWARDS; way <= EITHER_WAY && least > 0; way++) {
        const double stray = trace_shares(work, way, false);
        best = stray < least ? way : best;
        least = lesser(stray, least);
    }
    return least < HUGE_VAL && trace_shares(work, best, true) < HUGE_VAL;
}

static hssbem_status split_all(splitter *work, size_t node_count)
{
    display_draft *const draft = work->draft;
    work->polygon = HSB_ALLOCATE(draft->memory, node_count + (size_t)2 * MAX_GATES + 4, polygon_corner);
    for (work->triangle = 0; work->triangle < draft->given->triangle_count; work->triangle++) {
        HSB_TRY(hsb_arena_status(draft->memory));
        work->gate_count = 0;
        work->has_share = false;
        for (size_t edge = 0; edge < 3; edge++) {
            find_gates(work, edge);
        }
        if (work->gate_count > 0 && !(work->lips != NULL && is_on_skin(work) && split_along_lips(work))) {
            split_at_hub(work);
        }
    }
    return hsb_arena_status(draft->memory);
}

hssbem_status hsb_split_skin(const coarse_surface *coarse, display_draft *draft)
{
    lip_set lips;
    HSB_TRY(hsb_lips_create(coarse, draft->memory, &lips));
    double area = 0;
    size_t uncut_count = 0;
    for (size_t t = 0; t < coarse->shape.triangle_count; t++) {
        area += is_cut_face(coarse, t) ? 0 : vec3_length(surface_area_normal(&coarse->shape, t));
        uncut_count += !is_cut_face(coarse, t) && coarse->roots[t] == t;
    }
    const double spacing = sqrt(2 * area / (double)uncut_count);
    return split_all(&(splitter){.draft = draft, .lips = &lips, .spacing = spacing}, coarse->shape.vertex_count);
}

hssbem_status hsb_split_inner_mesh(const slit_set *slits, display_draft *draft)
{
    return split_all(&(splitter){.draft = draft, .slits = slits}, 0);
}
