/* A share of a triangle takes the part of the texture that it covers. */
#include "mesh/shares.h"

#include "base/status.h"
#include "mesh/queries.h"
#include "mesh/twins.h"

static texel texel_at(const hssbem_mesh *mesh, size_t t, vec3 point)
{
    const surface *const shape = &mesh->surface;
    double weights[3];
    hsb_closest_on_triangle(point, surface_corner(shape, t, 0), surface_corner(shape, t, 1),
                            surface_corner(shape, t, 2), weights);
    texel blend = {0, 0};
    for (size_t k = 0; k < 3; k++) {
        blend.u += weights[k] * mesh->texture[3 * t + k].u;
        blend.v += weights[k] * mesh->texture[3 * t + k].v;
    }
    return blend;
}

hssbem_status hsb_mesh_from_shares(const hssbem_mesh *whole, const hssbem_mesh *draft, const uint32_t *sources,
                                   arena *scratch, hssbem_mesh **mesh)
{
    const size_t corner_count = 3 * draft->surface.triangle_count;
    texel *const texture = whole->texture != NULL ? HSB_ALLOCATE(scratch, corner_count, texel) : NULL;
    HSB_TRY(hsb_arena_status(scratch));
    for (size_t k = 0; texture != NULL && k < corner_count; k++) {
        if (sources[k / 3] != HSB_NONE) {
            texture[k] = texel_at(whole, sources[k / 3], surface_corner(&draft->surface, k / 3, k % 3));
        }
    }
    hssbem_mesh full = *draft;
    full.space = whole->space;
    full.texture = texture;
    return hsb_mesh_from_draft(&full, mesh);
}
