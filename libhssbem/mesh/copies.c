/* Copies of a mesh with other positions, fewer triangles or a texture. */
#include <string.h>

#include "base/status.h"
#include "base/system/traps.h"
#include "mesh/twins.h"

static hssbem_status check_count(size_t given, size_t own, const char *items)
{
    return given == own
               ? HSSBEM_OK
               : HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the array is for %zu %s, and the mesh has %zu", given, items, own);
}

hssbem_status hssbem_mesh_with_texture_coordinates(const hssbem_mesh *mesh, size_t triangle_count, const double *uv,
                                                   hssbem_mesh **result)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(mesh);
    HSB_REQUIRE(result);
    HSB_TRY(check_count(triangle_count, mesh->surface.triangle_count, "triangles"));
    HSB_TRY(hsb_check_finite("triangle's texture coordinate", triangle_count, 6, uv));
    hssbem_mesh draft = *mesh;
    draft.texture = triangle_count > 0 ? (const texel *)uv : NULL;
    return hsb_mesh_from_draft(&draft, result);
}

hssbem_status hssbem_mesh_displace(const hssbem_mesh *mesh, size_t vertex_count, const double *xyz,
                                   hssbem_mesh **result)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(mesh);
    HSB_REQUIRE(result);
    HSB_TRY(check_count(vertex_count, mesh->surface.vertex_count, "vertices"));
    HSB_TRY(hsb_check_finite("displacement", vertex_count, 3, xyz));
    arena scratch = {0};
    vec3 *const moved = HSB_ALLOCATE(&scratch, vertex_count, vec3);
    HSB_TRY(hsb_arena_status(&scratch));
    for (size_t v = 0; v < vertex_count; v++) {
        moved[v] = vec3_add(mesh->surface.vertices[v], vec3_load(xyz + 3 * v));
    }
    hssbem_mesh draft = {.surface = mesh->surface, .space = mesh->space, .texture = mesh->texture};
    draft.surface.vertices = moved;
    const hssbem_status status = hsb_mesh_from_draft(&draft, result);
    hsb_arena_free(&scratch);
    return status;
}

static hssbem_status extract(const hssbem_mesh *mesh, size_t count, const uint32_t *chosen, arena *scratch,
                             hssbem_mesh **result)
{
    triangle *const triangles = HSB_ALLOCATE(scratch, count, triangle);
    texel *const texture = mesh->texture != NULL && count > 0 ? HSB_ALLOCATE(scratch, 3 * count, texel) : NULL;
    HSB_TRY(hsb_arena_status(scratch));
    for (size_t t = 0; t < count; t++) {
        triangles[t] = mesh->surface.triangles[chosen[t]];
        if (texture != NULL) {
            memcpy(texture + 3 * t, mesh->texture + 3 * (size_t)chosen[t], 3 * sizeof(texel));
        }
    }
    const hssbem_mesh draft = {.surface = {mesh->surface.vertex_count, count, mesh->surface.vertices, triangles},
                               .space = mesh->space,
                               .texture = texture};
    return hsb_mesh_from_draft(&draft, result);
}

hssbem_status hssbem_mesh_extract(const hssbem_mesh *mesh, size_t count, const uint32_t *triangles,
                                  hssbem_mesh **result)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(mesh);
    HSB_REQUIRE(result);
    HSB_TRY(hsb_check_indices("triangle", count, triangles, mesh->surface.triangle_count));
    arena scratch = {0};
    const hssbem_status status = extract(mesh, count, triangles, &scratch, result);
    hsb_arena_free(&scratch);
    return status;
}
