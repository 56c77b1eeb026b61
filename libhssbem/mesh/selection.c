/* The selection handle. */
#include "hssbem/selection.h"

#include <string.h>

#include "base/disjoint_sets.h"
#include "base/sizes.h"
#include "base/status.h"
#include "base/system/traps.h"
#include "mesh/queries.h"
#include "mesh/weld.h"

/* Flags are kept on the first copy of each vertex. */
struct hssbem_selection {
    hssbem_mesh *mesh;
    surface welded; /* a point set has a collapsed triangle for each point */
    const uint32_t *first_copies;
    bool *used;
    bool *chosen;
    size_t count;
    uint32_t *vertices;
    arena memory;
};

/* Lets queries for triangles serve a point set too. */
static hssbem_status points_as_triangles(const surface *shape, arena *owner, surface *result)
{
    *result = *shape;
    if (shape->triangle_count == 0) {
        triangle *const triangles = HSB_ALLOCATE(owner, shape->vertex_count, triangle);
        HSB_TRY(hsb_arena_status(owner));
        for (uint32_t v = 0; v < shape->vertex_count; v++) {
            triangles[v] = (triangle){{v, v, v}};
        }
        *result = (surface){shape->vertex_count, shape->vertex_count, shape->vertices, triangles};
    }
    return HSSBEM_OK;
}

static hssbem_status fill_selection(const hssbem_mesh *mesh, hssbem_selection *selection)
{
    const surface *const shape = &mesh->surface;
    arena *const memory = &selection->memory;
    surface whole;
    HSB_TRY(points_as_triangles(shape, memory, &whole));
    HSB_TRY(shape->triangle_count > 0 ? hsb_weld_mesh(mesh, memory, &selection->welded, &selection->first_copies)
                                      : hsb_weld(&whole, memory, &selection->welded, &selection->first_copies));
    selection->used = HSB_ALLOCATE(memory, shape->vertex_count, bool);
    selection->chosen = HSB_ALLOCATE(memory, shape->vertex_count, bool);
    selection->vertices = HSB_ALLOCATE(memory, shape->vertex_count, uint32_t);
    HSB_TRY(hsb_arena_status(memory));
    for (size_t t = 0; t < whole.triangle_count; t++) {
        for (size_t k = 0; k < 3; k++) {
            selection->used[selection->welded.triangles[t].corners[k]] = true;
        }
    }
    return HSSBEM_OK;
}

hssbem_status hssbem_selection_create(const hssbem_mesh *mesh, hssbem_selection **selection)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(mesh);
    HSB_REQUIRE(selection);
    arena memory = {0};
    hssbem_selection *const made = HSB_ALLOCATE(&memory, 1, hssbem_selection);
    HSB_TRY(hsb_arena_status(&memory));
    *made = (hssbem_selection){.mesh = hssbem_mesh_share(mesh), .memory = memory};
    const hssbem_status status = fill_selection(mesh, made);
    if (status == HSSBEM_OK) {
        *selection = made;
    } else {
        hssbem_selection_destroy(made);
    }
    return status;
}

void hssbem_selection_destroy(hssbem_selection *selection)
{
    if (selection != NULL) {
        hssbem_mesh_destroy(selection->mesh);
        hsb_arena_free(&selection->memory);
    }
}

size_t hssbem_selection_count(const hssbem_selection *selection)
{
    return selection != NULL ? selection->count : 0;
}

const uint32_t *hssbem_selection_vertices(const hssbem_selection *selection)
{
    return selection != NULL ? selection->vertices : NULL;
}

void hssbem_selection_clear(hssbem_selection *selection)
{
    if (selection != NULL) {
        memset(selection->chosen, 0, selection->welded.vertex_count * sizeof(bool));
        selection->count = 0;
    }
}

static hssbem_status list_chosen(hssbem_selection *selection)
{
    selection->count = 0;
    for (uint32_t v = 0; v < selection->welded.vertex_count; v++) {
        if (selection->chosen[selection->first_copies[v]]) {
            selection->vertices[selection->count++] = v;
        }
    }
    return HSSBEM_OK;
}

hssbem_status hssbem_selection_add_vertices(hssbem_selection *selection, size_t count, const uint32_t *vertices)
{
    HSB_REQUIRE(selection);
    if (count > 0) {
        HSB_REQUIRE(vertices);
    }
    for (size_t i = 0; i < count; i++) {
        if (vertices[i] >= selection->welded.vertex_count) {
            return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "vertex %u is out of range: the mesh has %zu", vertices[i],
                            selection->welded.vertex_count);
        }
    }
    for (size_t i = 0; i < count; i++) {
        selection->chosen[selection->first_copies[vertices[i]]] = true;
    }
    return list_chosen(selection);
}

static hssbem_status add_region(hssbem_selection *selection, bool (*holds)(const void *region, vec3 point),
                                const void *region)
{
    for (size_t v = 0; v < selection->welded.vertex_count; v++) {
        if (selection->used[v] && holds(region, selection->welded.vertices[v])) {
            selection->chosen[v] = true;
        }
    }
    return list_chosen(selection);
}

static bool box_holds(const void *region, vec3 point)
{
    return box_overlap(*(const box *)region, (box){point, point});
}

hssbem_status hssbem_selection_add_box(hssbem_selection *selection, const double low[3], const double high[3])
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(selection);
    HSB_TRY(hsb_check_finite("low coordinate", 3, 1, low));
    HSB_TRY(hsb_check_finite("high coordinate", 3, 1, high));
    const box region = {vec3_load(low), vec3_load(high)};
    if (!box_overlap(region, region)) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "a coordinate of the box's low corner is above that of its high corner");
    }
    return add_region(selection, box_holds, &region);
}

static hssbem_status check_distance(const char *name, double distance)
{
    if (!(distance >= 0 && distance < HUGE_VAL)) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the %s is %g, but must be finite and not negative", name, distance);
    }
    return HSSBEM_OK;
}

typedef struct sphere {
    vec3 centre;
    double radius;
} sphere;

static bool sphere_holds(const void *region, vec3 point)
{
    const sphere *const ball = region;
    return vec3_distance(point, ball->centre) <= ball->radius;
}

hssbem_status hssbem_selection_add_sphere(hssbem_selection *selection, const double centre[3], double radius)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(selection);
    HSB_TRY(hsb_check_finite("coordinate of the centre", 3, 1, centre));
    HSB_TRY(check_distance("radius", radius));
    return add_region(selection, sphere_holds, &(sphere){vec3_load(centre), radius});
}

static bool half_space_holds(const void *region, vec3 point)
{
    const plane *const boundary = region;
    return vec3_dot(vec3_sub(point, boundary->point), boundary->normal) >= 0;
}

hssbem_status hssbem_selection_add_half_space(hssbem_selection *selection, const double point[3],
                                              const double normal[3])
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(selection);
    plane boundary;
    HSB_TRY(hsb_load_plane(point, normal, &boundary));
    return add_region(selection, half_space_holds, &boundary);
}

typedef struct surroundings {
    surface shape;
    box_tree tree;
    double distance;
} surroundings;

static bool surroundings_hold(const void *region, vec3 point)
{
    const surroundings *const near = region;
    return hsb_closest_point(&near->shape, &near->tree, point, near->distance).triangle != HSB_NONE;
}

static hssbem_status add_near(hssbem_selection *selection, const surface *other, double distance, arena *scratch)
{
    surroundings near = {.distance = distance};
    HSB_TRY(points_as_triangles(other, scratch, &near.shape));
    HSB_TRY(hsb_surface_tree_build(&near.shape, scratch, &near.tree));
    return add_region(selection, surroundings_hold, &near);
}

hssbem_status hssbem_selection_add_near(hssbem_selection *selection, const hssbem_mesh *other, double distance)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(selection);
    HSB_REQUIRE(other);
    HSB_TRY(check_distance("distance", distance));
    HSB_TRY(hsb_check_same_space(selection->mesh, other, "the other mesh"));
    arena scratch = {0};
    const hssbem_status status = add_near(selection, &other->surface, distance, &scratch);
    hsb_arena_free(&scratch);
    return status;
}

/* The corner nearest to a point of one selection's surface, unless the point is farther from that surface than the
 * triangles there are wide: `width` on its own side, or the one that it comes to. */
static uint32_t matching_vertex(const surface *shape, const box_tree *tree, vec3 point, double width)
{
    const surface_point foot = hsb_closest_point(shape, tree, point, HUGE_VAL);
    if (foot.triangle == HSB_NONE || foot.distance > fmax(width, surface_longest_edge(shape, foot.triangle))) {
        return HSB_NONE;
    }
    const double *const w = foot.weights;
    return shape->triangles[foot.triangle].corners[w[0] >= w[1] && w[0] >= w[2] ? 0 : w[1] >= w[2] ? 1 : 2];
}

/* Joins chosen vertices along edges. */
static void find_pieces(const hssbem_selection *selection, uint32_t *pieces)
{
    for (size_t t = 0; t < selection->welded.triangle_count; t++) {
        const uint32_t *const corners = selection->welded.triangles[t].corners;
        for (size_t k = 0; k < 3; k++) {
            if (selection->chosen[corners[k]] && selection->chosen[corners[(k + 1) % 3]]) {
                sets_merge(pieces, corners[k], corners[(k + 1) % 3]);
            }
        }
    }
}

static hssbem_status carry_over(hssbem_selection *to, const hssbem_selection *from, arena *scratch)
{
    box_tree from_tree;
    box_tree to_tree;
    HSB_TRY(hsb_surface_tree_build(&from->welded, scratch, &from_tree));
    HSB_TRY(hsb_surface_tree_build(&to->welded, scratch, &to_tree));
    uint32_t *const pieces = sets_allocate(scratch, from->welded.vertex_count);
    bool *const carried = HSB_ALLOCATE(scratch, from->welded.vertex_count, bool);
    double *const widths = HSB_ALLOCATE(scratch, to->welded.vertex_count, double);
    HSB_TRY(hsb_arena_status(scratch));
    find_pieces(from, pieces);
    for (size_t i = 0; i < 3 * to->welded.triangle_count; i++) {
        double *const width = &widths[to->welded.triangles[i / 3].corners[i % 3]];
        *width = fmax(*width, surface_longest_edge(&to->welded, i / 3));
    }
    for (size_t v = 0; v < to->welded.vertex_count; v++) {
        const uint32_t match =
            to->used[v] ? matching_vertex(&from->welded, &from_tree, to->welded.vertices[v], widths[v]) : HSB_NONE;
        if (match != HSB_NONE && from->chosen[match]) {
            to->chosen[v] = true;
            carried[sets_find(pieces, match)] = true;
        }
    }
    for (uint32_t v = 0; v < from->welded.vertex_count; v++) {
        if (from->chosen[v] && from->used[v] && !carried[sets_find(pieces, v)]) {
            const uint32_t match = matching_vertex(&to->welded, &to_tree, from->welded.vertices[v], 0);
            if (match != HSB_NONE) {
                to->chosen[match] = true;
            }
        }
    }
    return list_chosen(to);
}

hssbem_status hssbem_selection_add_selection(hssbem_selection *selection, const hssbem_selection *other)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(selection);
    HSB_REQUIRE(other);
    arena scratch = {0};
    const hssbem_status status = carry_over(selection, other, &scratch);
    hsb_arena_free(&scratch);
    return status;
}
