/* Finding each kind of fault that keeps a surface from bounding a solid. */
#include "base/disjoint_sets.h"
#include "base/sizes.h"
#include "base/status.h"
#include "mesh/crossing.h"
#include "mesh/findings.h"
#include "mesh/queries.h"
#include "mesh/weld.h"

/* Of volume over area^1.5: a sheet as thin as the margin within which its faces would touch. */
static const double MIN_FULLNESS = 1e-9;

static double area_of(const surface *shape, uint32_t t)
{
    return vec3_length(surface_area_normal(shape, t));
}

static vec3 side_vector(const surface *shape, uint32_t side)
{
    return vec3_sub(shape->vertices[side_end(shape, side)], shape->vertices[side_start(shape, side)]);
}

static vec3 side_middle(const surface *shape, uint32_t side)
{
    return vec3_add_scaled(shape->vertices[side_start(shape, side)], 0.5, side_vector(shape, side));
}

static hssbem_status find_degenerate(const survey *found, arena *scratch, finding_list *list)
{
    (void)scratch;
    const surface *const shape = &found->welded;
    for (uint32_t t = 0; t < shape->triangle_count; t++) {
        if (hsb_triangle_is_degenerate(shape->vertices, shape->triangles[t])) {
            const finding flat = {surface_centroid(shape, t), surface_longest_edge(shape, t), 1, 3, 0};
            hsb_add_finding(list, flat, &t, shape->triangles[t].corners);
        }
    }
    return HSSBEM_OK;
}

/* A triangle's sorted corners are taken for a point, so that welding finds its copies. */
static hssbem_status find_duplicates(const survey *found, arena *scratch, finding_list *list)
{
    const surface *const shape = &found->welded;
    vec3 *const keys = HSB_ALLOCATE(scratch, shape->triangle_count, vec3);
    HSB_TRY(hsb_arena_status(scratch));
    for (size_t t = 0; t < shape->triangle_count; t++) {
        const uint32_t *const v = shape->triangles[t].corners;
        keys[t] = (vec3){(double)size_min(v[0], size_min(v[1], v[2])), (double)size_max(v[0], size_max(v[1], v[2])),
                         v[0] + v[1] + v[2]};
    }
    const uint32_t *const first_copies = hsb_first_copies(shape->triangle_count, keys, scratch);
    HSB_TRY(hsb_arena_status(scratch));
    for (uint32_t t = 0; t < shape->triangle_count; t++) {
        if (first_copies[t] != t) {
            const finding copy = {surface_centroid(shape, t), area_of(shape, t), 2, 0, 0};
            hsb_add_finding(list, copy, (const uint32_t[]){first_copies[t], t}, NULL);
        }
    }
    return HSSBEM_OK;
}

/* `numbers` has a capacity of three for each side. */
static void add_hole(const surface *shape, size_t count, const uint32_t *sides, uint32_t *numbers, finding_list *list)
{
    finding hole = {.triangle_count = count, .vertex_count = 2 * count};
    for (size_t i = 0; i < count; i++) {
        const double length = vec3_length(side_vector(shape, sides[i]));
        hole.size += length;
        hole.position =
            vec3_add_scaled(hole.position, length / hole.size, vec3_sub(side_middle(shape, sides[i]), hole.position));
        numbers[i] = sides[i] / 3;
        numbers[count + 2 * i] = side_start(shape, sides[i]);
        numbers[count + 2 * i + 1] = side_end(shape, sides[i]);
    }
    hsb_add_finding(list, hole, numbers, numbers + count);
}

static hssbem_status find_holes(const survey *found, arena *scratch, finding_list *list)
{
    const surface *const shape = &found->welded;
    const size_t side_count = 3 * shape->triangle_count;
    uint32_t *const rims = sets_allocate(scratch, shape->vertex_count);
    uint32_t *const rim_of = HSB_ALLOCATE(scratch, side_count, uint32_t);
    HSB_TRY(hsb_arena_status(scratch));
    for (uint32_t side = 0; side < side_count; side++) {
        rim_of[side] = HSB_NONE;
        if (side_is_open(&found->links, side) && found->component_of[side / 3] != HSB_NONE) {
            rim_of[side] = side_start(shape, side);
            sets_merge(rims, side_start(shape, side), side_end(shape, side));
        }
    }
    groups sides;
    HSB_TRY(hsb_group_by_set(side_count, rim_of, shape->vertex_count, rims, scratch, &sides));
    uint32_t *const numbers = HSB_ALLOCATE(scratch, 3 * (size_t)sides.first[shape->vertex_count], uint32_t);
    HSB_TRY(hsb_arena_status(scratch));
    for (size_t rim = 0; rim < shape->vertex_count; rim++) {
        if (sides.first[rim + 1] > sides.first[rim]) {
            add_hole(shape, sides.first[rim + 1] - sides.first[rim], sides.members + sides.first[rim], numbers, list);
        }
    }
    return HSSBEM_OK;
}

static hssbem_status find_non_manifold_edges(const survey *found, arena *scratch, finding_list *list)
{
    const surface *const shape = &found->welded;
    const adjacency *const neighbours = &found->links;
    uint32_t *const triangles = HSB_ALLOCATE(scratch, shape->triangle_count, uint32_t);
    HSB_TRY(hsb_arena_status(scratch));
    for (uint32_t side = 0; side < 3 * shape->triangle_count; side++) {
        if (side_stands_for_edge(neighbours, side) && !side_is_open(neighbours, side) &&
            !side_is_paired(neighbours, side)) {
            finding edge = {side_middle(shape, side), vec3_length(side_vector(shape, side)), 0, 2, 0};
            uint32_t twin = side;
            do {
                twin = neighbours->twins[twin];
                triangles[edge.triangle_count++] = twin / 3;
            } while (twin != side);
            hsb_add_finding(list, edge, triangles, (const uint32_t[]){side_start(shape, side), side_end(shape, side)});
        }
    }
    return HSSBEM_OK;
}

/* A side stands for the corner that it starts from. Corners that are joined through edges make a sheet. */
static hssbem_status find_pinched_vertices(const survey *found, arena *scratch, finding_list *list)
{
    const surface *const shape = &found->welded;
    const adjacency *const neighbours = &found->links;
    uint32_t *const sheets = sets_allocate(scratch, 3 * shape->triangle_count);
    uint32_t *const triangles = HSB_ALLOCATE(scratch, shape->triangle_count, uint32_t);
    HSB_TRY(hsb_arena_status(scratch));
    for (uint32_t side = 0; side < 3 * shape->triangle_count; side++) {
        const uint32_t twin = neighbours->twins[side];
        if (twin > side) {
            const bool run_alike = side_start(shape, side) == side_start(shape, twin);
            sets_merge(sheets, side, run_alike ? twin : side_next(twin));
            sets_merge(sheets, side_next(side), run_alike ? side_next(twin) : twin);
        }
    }
    for (uint32_t v = 0; v < shape->vertex_count; v++) {
        finding pinch = {.position = shape->vertices[v], .vertex_count = 1};
        for (uint32_t i = neighbours->first_leaving[v]; i < neighbours->first_leaving[v + 1]; i++) {
            const uint32_t side = neighbours->leaving[i];
            if (found->component_of[side / 3] != HSB_NONE) {
                triangles[pinch.triangle_count++] = side / 3;
                pinch.size += sheets[side] == side;
            }
        }
        if (pinch.size > 1) {
            hsb_add_finding(list, pinch, triangles, &v);
        }
    }
    return HSSBEM_OK;
}

static hssbem_status find_one_sided(const survey *found, arena *scratch, finding_list *list)
{
    (void)scratch;
    for (size_t c = 0; c < found->component_count; c++) {
        if (found->components[c].one_sided) {
            hsb_add_component(list, found, c, found->components[c].area);
        }
    }
    return HSSBEM_OK;
}

static hssbem_status find_empty_shells(const survey *found, arena *scratch, finding_list *list)
{
    (void)scratch;
    for (size_t c = 0; c < found->component_count; c++) {
        const component *const part = &found->components[c];
        /* A cut that lies wholly inside the material encloses nothing. */
        const bool is_cut = survey_is_cut_face(found, found->triangles_of.members[found->triangles_of.first[c]]);
        if (component_is_shell(part) && !is_cut &&
            !(fabs(part->volume) > MIN_FULLNESS * part->area * sqrt(part->area))) {
            hsb_add_component(list, found, c, part->area);
        }
    }
    return HSSBEM_OK;
}

vec3 hsb_crossing_point(const surface *shape, const uint32_t pair[2])
{
    surface_point hit;
    for (uint32_t k = 0; k < 6; k++) {
        const uint32_t side = 3 * pair[k / 3] + k % 3;
        const vec3 start = shape->vertices[side_start(shape, side)];
        if (hsb_line_meets_plane(shape, pair[1 - k / 3], start, side_vector(shape, side), &hit) && hit.distance > 0 &&
            hit.distance < 1 && hit.weights[0] > 0 && hit.weights[1] > 0 && hit.weights[2] > 0) {
            return hit.position;
        }
    }
    return hsb_closest_on_triangle(surface_centroid(shape, pair[0]), surface_corner(shape, pair[1], 0),
                                   surface_corner(shape, pair[1], 1), surface_corner(shape, pair[1], 2), hit.weights);
}

typedef struct crossing_notes {
    const surface *shape;
    finding_list *list;
} crossing_notes;

static bool has_corner(triangle of, uint32_t vertex)
{
    return of.corners[0] == vertex || of.corners[1] == vertex || of.corners[2] == vertex;
}

static bool note_crossing(void *context, uint32_t first, uint32_t second)
{
    const crossing_notes *const notes = context;
    const surface *const shape = notes->shape;
    const triangle a = shape->triangles[first];
    const uint32_t *const b = shape->triangles[second].corners;
    if (has_corner(a, b[0]) && has_corner(a, b[1]) && has_corner(a, b[2])) {
        return true; /* a duplicate is a fault of its own */
    }
    const uint32_t pair[2] = {first, second};
    const finding crossing = {hsb_crossing_point(shape, pair), fmin(area_of(shape, first), area_of(shape, second)), 2,
                              0, 0};
    return hsb_add_finding(notes->list, crossing, pair, NULL);
}

static hssbem_status find_crossings(const survey *found, arena *scratch, finding_list *list)
{
    /* The two sides of a cut may touch at its corners and edges, and twins count as one triangle. */
    surface shape = found->welded;
    if (found->twins != NULL) {
        HSB_TRY(hsb_weld(&found->welded, scratch, &shape, NULL));
    }
    hsb_visit_crossings(&shape, &found->tree, note_crossing, &(crossing_notes){&shape, list});
    return HSSBEM_OK;
}

hssbem_status hsb_find_faults(const survey *found, bool stop_at_first, finding_list lists[FAULT_KINDS])
{
    static hssbem_status (*const FINDERS[FAULT_KINDS])(const survey *, arena *, finding_list *) = {
        [HSSBEM_FINDING_DEGENERATE_TRIANGLE] = find_degenerate,
        [HSSBEM_FINDING_DUPLICATE_TRIANGLE] = find_duplicates,
        [HSSBEM_FINDING_NON_MANIFOLD_EDGE] = find_non_manifold_edges,
        [HSSBEM_FINDING_HOLE] = find_holes,
        [HSSBEM_FINDING_PINCHED_VERTEX] = find_pinched_vertices,
        [HSSBEM_FINDING_ONE_SIDED] = find_one_sided,
        [HSSBEM_FINDING_NO_VOLUME] = find_empty_shells,
        [HSSBEM_FINDING_CROSSING] = find_crossings,
    };
    for (size_t kind = 0; kind < FAULT_KINDS; kind++) {
        arena scratch = {0};
        const hssbem_status status = FINDERS[kind](found, &scratch, &lists[kind]);
        hsb_arena_free(&scratch);
        HSB_TRY(status);
        HSB_TRY(hsb_arena_status(lists[kind].owner));
        if (stop_at_first && lists[kind].count > 0) {
            break;
        }
    }
    return HSSBEM_OK;
}
