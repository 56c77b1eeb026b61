/* Segments beside a scan: how much of one lies in it, and growing it around them. */
#include <string.h>

#include "base/random.h"
#include "base/status.h"
#include "base/system/traps.h"
#include "mesh/crossing.h"
#include "mesh/prepare/remesh.h"
#include "mesh/prepare/voxels.h"
#include "mesh/twins.h"

/* A bulge gets the edges that its segment would have with so many triangles. */
enum { BULGE_TRIANGLES = 400, SQUARES_ON_SURFACE = 2000 };
/* The cover over a segment is this share of such an edge, which is more than remeshing moves a surface by. */
static const double COVER = 0.2;

static vec3 rescaled(scaling from, scaling to, vec3 point)
{
    return vec3_scale(1 / to.unit, vec3_sub(scaling_to_world(from, point), to.centre));
}

static hssbem_status measure_overlap(const hssbem_mesh *segment, const hssbem_mesh *other, arena *scratch,
                                     double *share)
{
    account own = {0};
    account others = {0};
    scan sampled;
    scan holder;
    voxels grid;
    HSB_TRY(hsb_clean_scan(&segment->surface, scratch, &sampled, &own));
    HSB_TRY(hsb_clean_scan(&other->surface, scratch, &holder, &others));
    HSB_TRY(hsb_fill_voxels(&sampled, sqrt(sampled.area / SQUARES_ON_SURFACE), scratch, &grid));
    double sums[2] = {0, 0};
    uint64_t seed = 0;
    for (size_t voxel = 0; voxel < voxel_count(&grid); voxel++) {
        if (grid.fill[voxel] > 0) {
            /* Centres would put a whole layer of voxels on one side of a flat face. */
            const double x = random_signed(&seed);
            const double y = random_signed(&seed);
            const vec3 jitter = {x, y, random_signed(&seed)};
            const vec3 sample = vec3_add_scaled(voxel_centre(&grid, voxel), grid.size / 2, jitter);
            int winding = 0;
            hsb_add_windings(&holder, NULL, rescaled(own.scaling, others.scaling, sample), &winding);
            sums[winding > 0] += grid.fill[voxel];
        }
    }
    *share = sums[1] / greater(sums[0] + sums[1], 1);
    return HSSBEM_OK;
}

hssbem_status hssbem_mesh_overlap(const hssbem_mesh *segment, const hssbem_mesh *other, double *share)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(segment);
    HSB_REQUIRE(other);
    HSB_REQUIRE(share);
    HSB_TRY(hsb_refuse_cut_mesh(segment, "a segment"));
    HSB_TRY(hsb_refuse_cut_mesh(other, "a segment's organ"));
    HSB_TRY(hsb_check_same_space(other, segment, "the segment"));
    arena scratch = {0};
    const hssbem_status status = measure_overlap(segment, other, &scratch, share);
    hsb_arena_free(&scratch);
    return status;
}

/* Appends a segment with its cover to the scan. It must reach the organ, or a segment that was appended before. */
static hssbem_status add_segment(const hssbem_mesh *segment, scaling local, double finest_edge, arena *owner,
                                 scan *clean, outgrowth *added)
{
    account own = {0};
    scan part;
    vec3 *offsets;
    HSB_TRY(hsb_clean_scan(&segment->surface, owner, &part, &own));
    const double ratio = own.scaling.unit / local.unit;
    added->edge = greater(ratio * equilateral_edge(part.area, BULGE_TRIANGLES), finest_edge);
    HSB_TRY(hsb_find_offsets(&part.shape, COVER * added->edge / ratio, owner, &offsets));
    const surface before = clean->shape;
    vec3 *const vertices = HSB_ALLOCATE(owner, before.vertex_count + part.shape.vertex_count, vec3);
    triangle *const triangles = HSB_ALLOCATE(owner, before.triangle_count + part.shape.triangle_count, triangle);
    HSB_TRY(hsb_arena_status(owner));
    memcpy(vertices, before.vertices, before.vertex_count * sizeof(vec3));
    memcpy(triangles, before.triangles, before.triangle_count * sizeof(triangle));
    vec3 *const grown = vertices + before.vertex_count;
    for (size_t v = 0; v < part.shape.vertex_count; v++) {
        grown[v] = rescaled(own.scaling, local, vec3_add(part.shape.vertices[v], offsets[v]));
    }
    part.shape.vertices = grown;
    added->bounds = box_empty();
    bool reaches_organ = false;
    for (size_t t = 0; t < part.shape.triangle_count; t++) {
        const vec3 centroid = surface_centroid(&part.shape, t);
        int winding = 0;
        hsb_add_windings(clean, NULL, centroid, &winding);
        reaches_organ |= winding > 0;
        added->bounds = box_include(added->bounds, centroid);
        triangles[before.triangle_count + t] = triangle_shifted(part.shape.triangles[t], (uint32_t)before.vertex_count);
        clean->area += vec3_length(surface_area_normal(&part.shape, t));
    }
    if (!reaches_organ) {
        const vec3 at = own.scaling.centre;
        return HSB_FAIL(HSSBEM_ERROR_BAD_MESH,
                        "the segment at (%.6g, %.6g, %.6g) lies outside the body's material, and does not touch it; "
                        "check that both meshes have the same unit and origin",
                        at.x, at.y, at.z);
    }
    added->bounds = box_widen(added->bounds, added->edge);
    clean->volume += hsb_enclosed_volume(&part.shape);
    clean->shape = (surface){before.vertex_count + part.shape.vertex_count,
                             before.triangle_count + part.shape.triangle_count, vertices, triangles};
    return hsb_crossing_tree_build(&clean->shape, owner, &clean->tree);
}

hssbem_status hsb_add_segments(size_t count, const hssbem_mesh *const *segments, const account *done, arena *owner,
                               scan *clean)
{
    outgrowth *const bulges = HSB_ALLOCATE(owner, count, outgrowth);
    HSB_TRY(hsb_arena_status(owner));
    const double finest_edge = FINEST_SIZE * equilateral_edge(clean->area, (double)done->wanted_count);
    for (size_t i = 0; i < count; i++) {
        HSB_TRY(add_segment(segments[i], done->scaling, finest_edge, owner, clean, &bulges[i]));
    }
    clean->bulge_count = count;
    clean->bulges = bulges;
    return HSSBEM_OK;
}
