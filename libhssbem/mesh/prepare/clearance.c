/* Parting walls that nearly touch. The solver's integrals are slow and poor across a hairline gap, and rounding to
 * single precision in a file could close it. */
#include "base/status.h"
#include "mesh/prepare/remesh.h"
#include "mesh/queries.h"

/* Of the longest edge of the smaller triangle. Triangles of one wall are ten times as far apart, unless they meet. */
static const double CLEARANCE = 0.025;
enum { MAX_SWEEPS = 6 };

typedef struct parting {
    surface shape;
    vec3 *pushes; /* for each vertex */
    bool any;
} parting;

static vec3 shorter(vec3 a, vec3 b)
{
    return vec3_dot(a, a) <= vec3_dot(b, b) ? a : b;
}

/* From one segment to another, if they are closest away from their ends. Otherwise `otherwise`. */
static vec3 gap_between_edges(vec3 a, vec3 a_end, vec3 b, vec3 b_end, vec3 otherwise)
{
    const vec3 u = vec3_sub(a_end, a);
    const vec3 v = vec3_sub(b_end, b);
    const vec3 offset = vec3_sub(b, a);
    const vec3 normal = vec3_cross(u, v);
    const double whole = vec3_dot(normal, normal);
    const double along_u = vec3_dot(vec3_cross(offset, v), normal);
    const double along_v = vec3_dot(vec3_cross(offset, u), normal);
    const bool within = along_u > 0 && along_u < whole && along_v > 0 && along_v < whole;
    return within ? vec3_scale(vec3_dot(offset, normal) / whole, normal) : otherwise;
}

/* The shortest way from one triangle to another that it does not cross. */
static vec3 gap_between(const surface *shape, uint32_t a, uint32_t b)
{
    vec3 gap = {HUGE_VAL, 0, 0};
    for (size_t i = 0; i < 3; i++) {
        const vec3 of_a = surface_corner(shape, a, i);
        const vec3 of_b = surface_corner(shape, b, i);
        gap = shorter(gap, vec3_sub(closest_on(shape, b, of_a), of_a));
        gap = shorter(gap, vec3_sub(of_b, closest_on(shape, a, of_b)));
        for (size_t j = 0; j < 3; j++) {
            gap =
                shorter(gap, gap_between_edges(of_a, surface_corner(shape, a, (i + 1) % 3), surface_corner(shape, b, j),
                                               surface_corner(shape, b, (j + 1) % 3), gap));
        }
    }
    return gap;
}

static bool push_if_close(void *context, uint32_t a, uint32_t b)
{
    parting *const walls = context;
    const surface *const shape = &walls->shape;
    for (size_t k = 0; k < 9; k++) {
        if (shape->triangles[a].corners[k / 3] == shape->triangles[b].corners[k % 3]) {
            return true;
        }
    }
    if (vec3_dot(surface_area_normal(shape, a), surface_area_normal(shape, b)) > 0) {
        return true; /* walls that are about to meet face each other somewhere */
    }
    const double wanted = CLEARANCE * fmin(surface_longest_edge(shape, a), surface_longest_edge(shape, b));
    const vec3 gap = gap_between(shape, a, b);
    const double lacking = wanted - vec3_length(gap);
    for (size_t k = 0; k < 6 && lacking > 0.25 * wanted; k++) {
        vec3 *const push = &walls->pushes[shape->triangles[k < 3 ? a : b].corners[k % 3]];
        if (vec3_length(*push) < 0.5 * lacking) {
            *push = vec3_scale((k < 3 ? -0.5 : 0.5) * lacking, vec3_unit(gap));
        }
        walls->any = true;
    }
    return true;
}

static box box_with_clearance(const void *shape, uint32_t t)
{
    return box_widen(surface_triangle_box(shape, t), CLEARANCE * surface_longest_edge(shape, t));
}

hssbem_status hsb_part_walls(editable *mesh)
{
    parting walls = {editable_surface(mesh), HSB_ALLOCATE(&mesh->memory, mesh->vertex_count, vec3), true};
    HSB_TRY(hsb_arena_status(&mesh->memory));
    for (size_t sweep = 0; sweep < MAX_SWEEPS && walls.any; sweep++) {
        walls.any = false;
        hsb_box_tree_refit(&mesh->index.tree, box_with_clearance, &walls.shape);
        hsb_box_tree_visit_pairs(&mesh->index.tree, &mesh->index.tree, push_if_close, &walls);
        for (uint32_t v = 0; v < mesh->vertex_count; v++) {
            hsb_nudge_vertex(mesh, v, walls.pushes[v]);
            walls.pushes[v] = (vec3){0, 0, 0};
        }
    }
    hsb_arena_drop(&mesh->memory, walls.pushes);
    return HSSBEM_OK;
}
