/* The life of a mesh handle, and checks of what meshes are made from. */
#include "mesh/mesh.h"

#include <string.h>

#include "base/status.h"
#include "base/system/traps.h"

static hssbem_status check_surface(const surface *shape)
{
    if (shape->vertex_count > MESH_MAX_VERTICES || shape->triangle_count > MESH_MAX_TRIANGLES) {
        return HSB_FAIL(HSSBEM_ERROR_CAPACITY,
                        "a mesh of %zu vertices and %zu triangles is past the limit of %d of each", shape->vertex_count,
                        shape->triangle_count, MESH_MAX_TRIANGLES);
    }
    if (shape->vertex_count == 0) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the mesh has no vertices");
    }
    if (shape->triangle_count > 0 && shape->triangles == NULL) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the array of triangles is NULL");
    }
    HSB_TRY(hsb_check_finite("vertex", shape->vertex_count, 3, (const double *)shape->vertices));
    for (size_t t = 0; t < shape->triangle_count; t++) {
        for (size_t k = 0; k < 3; k++) {
            if (shape->triangles[t].corners[k] >= shape->vertex_count) {
                return HSB_FAIL(HSSBEM_ERROR_ARGUMENT,
                                "triangle %zu has the vertex index %u, which is out of range: there are %zu vertices",
                                t, shape->triangles[t].corners[k], shape->vertex_count);
            }
        }
    }
    return HSSBEM_OK;
}

hssbem_status hsb_check_triangle_count(double count)
{
    if (count > MESH_MAX_TRIANGLES) {
        return HSB_FAIL(HSSBEM_ERROR_CAPACITY, "a mesh of %.0f triangles is past the limit of %d", count,
                        MESH_MAX_TRIANGLES);
    }
    return HSSBEM_OK;
}

hssbem_status hsb_check_same_space(const hssbem_mesh *mesh, const hssbem_mesh *other, const char *name)
{
    if (mesh->space != other->space && mesh->space != HSSBEM_SPACE_UNKNOWN && other->space != HSSBEM_SPACE_UNKNOWN) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "%s is in %s, and must be in %s: convert it with hssbem_mesh_to_space",
                        name, space_name(other->space), space_name(mesh->space));
    }
    return HSSBEM_OK;
}

hssbem_status hsb_check_lengths(const char *name, const double lengths[3])
{
    HSB_TRY(hsb_check_finite(name, 3, 1, lengths));
    for (size_t k = 0; k < 3; k++) {
        if (lengths[k] <= 0) {
            return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "%s %zu is %g, but must be positive", name, k, lengths[k]);
        }
    }
    return HSSBEM_OK;
}

hssbem_status hsb_load_plane(const double point[3], const double normal[3], plane *loaded)
{
    HSB_TRY(hsb_check_finite("coordinate of the point", 3, 1, point));
    HSB_TRY(hsb_check_finite("component of the normal", 3, 1, normal));
    const double length = hypot(hypot(normal[0], normal[1]), normal[2]);
    if (length == 0) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the normal of the plane is zero");
    }
    *loaded = (plane){vec3_load(point), {normal[0] / length, normal[1] / length, normal[2] / length}};
    return HSSBEM_OK;
}

hssbem_status hsb_mesh_from_surface(const surface *shape, hssbem_mesh **mesh)
{
    HSB_TRY(check_surface(shape));
    arena memory = {0};
    hssbem_mesh *const made = HSB_ALLOCATE(&memory, 1, hssbem_mesh);
    reference_count *const references = HSB_ALLOCATE(&memory, 1, reference_count);
    vec3 *const vertices = HSB_ALLOCATE(&memory, shape->vertex_count, vec3);
    triangle *const triangles = HSB_ALLOCATE(&memory, shape->triangle_count, triangle);
    const hssbem_status status = hsb_arena_status(&memory);
    if (status != HSSBEM_OK) {
        hsb_arena_free(&memory);
        return status;
    }
    memcpy(vertices, shape->vertices, shape->vertex_count * sizeof(vec3));
    if (shape->triangle_count > 0) {
        memcpy(triangles, shape->triangles, shape->triangle_count * sizeof(triangle));
    }
    references->handle = made;
    *made = (hssbem_mesh){.surface = {shape->vertex_count, shape->triangle_count, vertices, triangles},
                          .references = references,
                          .memory = memory};
    *mesh = made;
    return HSSBEM_OK;
}

hssbem_status hssbem_mesh_create(size_t vertex_count, const double *positions, size_t triangle_count,
                                 const uint32_t *triangles, hssbem_mesh **mesh)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(mesh);
    const surface shape = {vertex_count, triangle_count, (const vec3 *)positions, (const triangle *)triangles};
    return hsb_mesh_from_surface(&shape, mesh);
}

hssbem_mesh *hssbem_mesh_share(const hssbem_mesh *mesh)
{
    return mesh == NULL ? NULL : hsb_reference_add(mesh->references);
}

void hssbem_mesh_destroy(hssbem_mesh *mesh)
{
    if (mesh != NULL && hsb_reference_remove(mesh->references)) {
        hsb_arena_free(&mesh->memory);
    }
}

size_t hssbem_mesh_vertex_count(const hssbem_mesh *mesh)
{
    return mesh != NULL ? mesh->surface.vertex_count : 0;
}

size_t hssbem_mesh_triangle_count(const hssbem_mesh *mesh)
{
    return mesh != NULL ? mesh->surface.triangle_count : 0;
}

const double *hssbem_mesh_positions(const hssbem_mesh *mesh)
{
    return mesh != NULL ? (const double *)mesh->surface.vertices : NULL;
}

const uint32_t *hssbem_mesh_triangles(const hssbem_mesh *mesh)
{
    return mesh != NULL ? (const uint32_t *)mesh->surface.triangles : NULL;
}

hssbem_space hssbem_mesh_space(const hssbem_mesh *mesh)
{
    return mesh != NULL ? mesh->space : HSSBEM_SPACE_UNKNOWN;
}

const double *hssbem_mesh_texture_coordinates(const hssbem_mesh *mesh)
{
    return mesh != NULL ? (const double *)mesh->texture : NULL;
}
