/* Splitting every triangle in four at the middles of its edges. */
#include <string.h>

#include "base/status.h"
#include "mesh/adjacency.h"

static hssbem_status subdivide(const surface *coarse, arena *scratch, hssbem_mesh **finer)
{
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
    return hsb_mesh_from_surface(&(surface){count, 4 * coarse->triangle_count, vertices, triangles}, finer);
}

hssbem_status hssbem_mesh_subdivide(const hssbem_mesh *mesh, hssbem_mesh **finer)
{
    HSB_REQUIRE(mesh);
    HSB_REQUIRE(finer);
    arena scratch = {0};
    const hssbem_status status = subdivide(&mesh->surface, &scratch, finer);
    hsb_arena_free(&scratch);
    return status;
}
