/* The locator handle: a box tree of the mesh's triangles, refitted to each answer. */
#include "hssbem/locator.h"

#include <string.h>

#include "base/status.h"
#include "base/system/traps.h"
#include "field/media.h"
#include "mesh/queries.h"

struct hssbem_locator {
    hssbem_model *model;
    vec3 *positions;
    surface moved;
    box_tree tree;
    arena memory;
};

static hssbem_status fill_locator(hssbem_locator *locator)
{
    const surface *const rest = &locator->model->mesh->surface;
    locator->positions = HSB_ALLOCATE(&locator->memory, rest->vertex_count, vec3);
    HSB_TRY(hsb_arena_status(&locator->memory));
    locator->moved = *rest;
    locator->moved.vertices = memcpy(locator->positions, rest->vertices, rest->vertex_count * sizeof(vec3));
    return hsb_surface_tree_build(&locator->moved, &locator->memory, &locator->tree);
}

hssbem_status hssbem_locator_create(const hssbem_model *model, hssbem_locator **locator)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(model);
    HSB_REQUIRE(locator);
    HSB_TRY(hsb_require_galerkin(model, "a locator"));
    arena memory = {0};
    hssbem_locator *const made = HSB_ALLOCATE(&memory, 1, hssbem_locator);
    HSB_TRY(hsb_arena_status(&memory));
    *made = (hssbem_locator){.model = hssbem_model_share(model), .memory = memory};
    const hssbem_status status = fill_locator(made);
    if (status == HSSBEM_OK) {
        *locator = made;
    } else {
        hssbem_locator_destroy(made);
    }
    return status;
}

void hssbem_locator_destroy(hssbem_locator *locator)
{
    if (locator != NULL) {
        hssbem_model_destroy(locator->model);
        hsb_arena_free(&locator->memory);
    }
}

hssbem_status hssbem_locator_update(hssbem_locator *locator, hssbem_body *body)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(locator);
    HSB_REQUIRE(body);
    HSB_TRY(hsb_check_same_model(locator->model, body, "a locator"));
    HSB_TRY(hssbem_body_get_displacements(body, locator->moved.vertex_count, (double *)locator->positions));
    for (size_t v = 0; v < locator->moved.vertex_count; v++) {
        locator->positions[v] = vec3_add(locator->positions[v], locator->model->node_positions[v]);
    }
    hsb_surface_tree_refit(&locator->moved, &locator->tree);
    return HSSBEM_OK;
}

static vec3 outward_normal(const hssbem_locator *locator, size_t t)
{
    return vec3_scale(locator->model->faces_inwards[t] ? -1 : 1, vec3_unit(surface_area_normal(&locator->moved, t)));
}

/* Where a cut is closed, its two faces are equally near. A point there belongs to the one that it lies behind. */
static surface_point closest_point(const hssbem_locator *locator, vec3 point, double within)
{
    const double rounding = 1e-9; /* of a triangle's size */
    const uint32_t *const twins = locator->model->mesh->twins;
    surface_point found = hsb_closest_point(&locator->moved, &locator->tree, point, within);
    if (twins != NULL && found.triangle != HSB_NONE && twins[found.triangle] != HSB_NONE &&
        vec3_dot(outward_normal(locator, found.triangle), vec3_sub(point, found.position)) > 0) {
        const double reach = found.distance + rounding * surface_longest_edge(&locator->moved, found.triangle);
        hsb_try_closest(&locator->moved, twins[found.triangle], point, reach * reach, &found);
    }
    return found;
}

static void store_if_wanted(vec3 value, double *xyz, size_t index)
{
    if (xyz != NULL) {
        vec3_store(value, xyz + 3 * index);
    }
}

hssbem_status hssbem_locator_get_closest_points(const hssbem_locator *locator, size_t count, const double *points,
                                                double within, uint32_t *triangles, double *weights, double *positions,
                                                double *normals, double *distances)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(locator);
    HSB_TRY(hsb_check_load("point", count, 3, points));
    if (!(within >= 0)) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the reach is %g, and must be a distance or INFINITY", within);
    }
    for (size_t i = 0; i < count; i++) {
        const surface_point found = closest_point(locator, vec3_load(points + 3 * i), within);
        const bool is_found = found.triangle != HSB_NONE;
        if (triangles != NULL) {
            triangles[i] = is_found ? found.triangle : HSSBEM_NO_TRIANGLE;
        }
        if (distances != NULL) {
            distances[i] = found.distance;
        }
        store_if_wanted(vec3_load(found.weights), weights, i);
        store_if_wanted(found.position, positions, i);
        store_if_wanted(is_found ? outward_normal(locator, found.triangle) : (vec3){0, 0, 0}, normals, i);
    }
    return HSSBEM_OK;
}
