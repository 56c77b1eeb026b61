/* Splitting every triangle in four at the middles of its edges. */
#include <string.h>

#include "base/sizes.h"
#include "base/status.h"
#include "base/system/traps.h"
#include "mesh/adjacency.h"
#include "mesh/twins.h"
#include "mesh/weld.h"

/* Middles are copies of each other if their edges are. Quarter k of a triangle lies at its corner k. */
static hssbem_status carry_cuts(const hssbem_mesh *mesh, const uint32_t *middles, arena *scratch, hssbem_mesh *finer)
{
    const surface *const coarse = &mesh->surface;
    surface welded;
    adjacency neighbours;
    HSB_TRY(hsb_weld_mesh(mesh, scratch, &welded, NULL));
    HSB_TRY(hsb_find_adjacency(&welded, scratch, &neighbours));
    uint32_t *const twins = HSB_ALLOCATE(scratch, finer->surface.triangle_count, uint32_t);
    uint32_t *const roots = HSB_ALLOCATE(scratch, finer->surface.triangle_count, uint32_t);
    uint32_t *const first_copies = HSB_ALLOCATE(scratch, finer->surface.vertex_count, uint32_t);
    HSB_TRY(hsb_arena_status(scratch));
    memcpy(first_copies, mesh->first_copies, coarse->vertex_count * sizeof(uint32_t));
    for (uint32_t side = 0; side < 3 * coarse->triangle_count; side++) {
        first_copies[middles[side]] = (uint32_t)size_min(middles[side], middles[neighbours.twins[side]]);
    }
    for (size_t t = 0; t < coarse->triangle_count; t++) {
        const uint32_t twin = mesh->twins[t];
        for (uint32_t k = 0; k < 4; k++) {
            const size_t facing =
                twin == HSB_NONE || k == 3 ? 3 : hsb_corner_at(coarse, twin, surface_corner(coarse, t, k));
            twins[4 * t + k] = twin != HSB_NONE ? 4 * twin + (uint32_t)facing : HSB_NONE;
            roots[4 * t + k] = 4 * mesh->roots[t] + k;
        }
    }
    finer->twins = twins;
    finer->roots = roots;
    finer->first_copies = first_copies;
    return HSSBEM_OK;
}

static hssbem_status carry_texture(const hssbem_mesh *mesh, arena *scratch, hssbem_mesh *finer)
{
    texel *const texture = HSB_ALLOCATE(scratch, 3 * finer->surface.triangle_count, texel);
    HSB_TRY(hsb_arena_status(scratch));
    for (size_t t = 0; t < mesh->surface.triangle_count; t++) {
        const texel *const own = mesh->texture + 3 * t;
        texel *const quarters = texture + 12 * t;
        for (size_t k = 0; k < 3; k++) {
            const size_t next = (k + 1) % 3;
            const texel middle = {own[k].u / 2 + own[next].u / 2, own[k].v / 2 + own[next].v / 2};
            quarters[3 * k] = own[k];
            quarters[3 * k + 1] = quarters[3 * next + 2] = quarters[9 + k] = middle;
        }
    }
    finer->texture = texture;
    return HSSBEM_OK;
}

static hssbem_status subdivide(const hssbem_mesh *mesh, arena *scratch, hssbem_mesh **finer)
{
    const surface *const coarse = &mesh->surface;
    HSB_TRY(hsb_check_triangle_count(4 * (double)coarse->triangle_count));
    adjacency neighbours;
    HSB_TRY(hsb_find_adjacency(coarse, scratch, &neighbours));
    const size_t side_count = 3 * coarse->triangle_count;
    uint32_t *const middles = HSB_ALLOCATE(scratch, side_count, uint32_t);
    vec3 *const vertices = HSB_ALLOCATE(scratch, coarse->vertex_count + side_count, vec3);
    triangle *const triangles = HSB_ALLOCATE(scratch, 4 * coarse->triangle_count, triangle);
    HSB_TRY(hsb_arena_status(scratch));

    memcpy(vertices, coarse->vertices, coarse->vertex_count * sizeof(vec3));
    uint32_t count = (uint32_t)coarse->vertex_count;
    for (uint32_t side = 0; side < side_count; side++) {
        if (middles[side] == 0) { /* no new vertex has that number */
            for (uint32_t twin = side; middles[twin] == 0; twin = neighbours.twins[twin]) {
                middles[twin] = count;
            }
            const vec3 sum = vec3_add(vertices[side_start(coarse, side)], vertices[side_end(coarse, side)]);
            vertices[count++] = vec3_scale(0.5, sum);
        }
    }
    for (size_t t = 0; t < coarse->triangle_count; t++) {
        const uint32_t *const middle = &middles[3 * t];
        for (size_t k = 0; k < 3; k++) {
            triangles[4 * t + k] = (triangle){{coarse->triangles[t].corners[k], middle[k], middle[(k + 2) % 3]}};
        }
        triangles[4 * t + 3] = (triangle){{middle[0], middle[1], middle[2]}};
    }
    hssbem_mesh draft = {.surface = {count, 4 * coarse->triangle_count, vertices, triangles}};
    if (mesh->twins != NULL) {
        HSB_TRY(carry_cuts(mesh, middles, scratch, &draft));
    }
    HSB_TRY(mesh->texture != NULL ? carry_texture(mesh, scratch, &draft) : HSSBEM_OK);
    draft.space = mesh->space;
    return hsb_mesh_from_draft(&draft, finer);
}

hssbem_status hssbem_mesh_subdivide(const hssbem_mesh *mesh, hssbem_mesh **finer)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(mesh);
    HSB_REQUIRE(finer);
    arena scratch = {0};
    const hssbem_status status = subdivide(mesh, &scratch, finer);
    hsb_arena_free(&scratch);
    return status;
}
