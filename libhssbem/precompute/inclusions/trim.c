/* Trimming a segment until it touches nothing. Its volume is put in voxels, what lies beyond or near the surfaces that
 * it crosses is carved away, and the rest is remeshed. */
#include <string.h>

#include "base/sizes.h"
#include "base/status.h"
#include "base/system/traps.h"
#include "hssbem/inclusion.h"
#include "mesh/crossing.h"
#include "mesh/prepare/remesh.h"
#include "mesh/prepare/voxels.h"
#include "mesh/queries.h"
#include "mesh/twins.h"
#include "precompute/builder.h"
#include "precompute/inclusions/list.h"

enum { FEWEST_TRIANGLES = 300, ATTEMPTS = 5, SQUARES_ON_SURFACE = 5000 };
/* The first gap is this share of an edge, which is about what remeshing moves a surface by. Each attempt widens it. */
static const double FIRST_GAP = 0.15;
static const double GAP_GROWTH = 1.5;
/* A segment that lies this much within an inclusion is its core, and stays inside it. */
static const double NESTED_SHARE = 0.9;
/* Less than this share of a segment is only the rind by which two copies of it differ. */
static const double MIN_KEPT_SHARE = 0.02;

typedef struct obstacle {
    scan closed;
    bool is_body;
    bool is_cavity;
} obstacle;

typedef struct trimming {
    size_t obstacle_count;
    obstacle *obstacles;
    scan segment;
    voxels grid;
    float *clearances; /* For each voxel, the distance to the nearest obstacle, which is negative on its wrong side. */
    float *distances;
    arena scratch;
} trimming;

static hssbem_status crosses_any(const trimming *work, const surface *shape, arena *scratch, bool *crosses)
{
    box_tree tree;
    HSB_TRY(hsb_crossing_tree_build(shape, scratch, &tree));
    *crosses = false;
    for (size_t i = 0; i < work->obstacle_count && !*crosses; i++) {
        *crosses = hsb_surfaces_cross(shape, &tree, &work->obstacles[i].closed.shape);
    }
    return HSSBEM_OK;
}

static hssbem_status list_obstacles(const hssbem_builder *builder, trimming *work)
{
    const size_t most =
        builder->solids.count + hssbem_builder_inclusion_count(builder) + hssbem_builder_cavity_count(builder);
    work->obstacles = HSB_ALLOCATE(&work->scratch, most, obstacle);
    HSB_TRY(hsb_arena_status(&work->scratch));
    for (size_t s = 0; s < builder->solids.count; s++) {
        work->obstacles[work->obstacle_count++] =
            (obstacle){.closed.shape = builder->solids.solids[s].boundary, .is_body = true};
    }
    for (const inclusion_list *listed = builder->inclusions; listed != NULL; listed = listed->earlier) {
        work->obstacles[work->obstacle_count++] =
            (obstacle){.closed.shape = listed->shape, .is_cavity = listed_is_cavity(listed)};
    }
    return HSSBEM_OK;
}

/* Finds the distances, which are positive inside and at most `reach`. Returns the share of the segment inside. */
static double measure_depths(const trimming *work, const scan *closed, double reach)
{
    double sums[2] = {0, 0};
    for (size_t voxel = 0; voxel < voxel_count(&work->grid); voxel++) {
        if (work->grid.fill[voxel] > 0) {
            const vec3 centre = voxel_centre(&work->grid, voxel);
            int winding = 0;
            hsb_add_windings(closed, NULL, centre, &winding);
            const double distance =
                lesser(hsb_closest_point(&closed->shape, &closed->tree, centre, reach).distance, reach);
            work->distances[voxel] = (float)((winding > 0 ? distance : -distance) / work->grid.size);
            sums[winding > 0] += work->grid.fill[voxel];
        }
    }
    return sums[1] / greater(sums[0] + sums[1], 1);
}

/* The segment stays inside the solid that holds the most of it, and outside the inclusions that it crosses. */
static hssbem_status find_clearances(trimming *work, double reach)
{
    double most_held = 0;
    for (obstacle *at = work->obstacles; at < work->obstacles + work->obstacle_count; at++) {
        if (!at->is_body && !hsb_surfaces_cross(&work->segment.shape, &work->segment.tree, &at->closed.shape)) {
            continue;
        }
        HSB_TRY(hsb_surface_tree_build(&at->closed.shape, &work->scratch, &at->closed.tree));
        const double share = measure_depths(work, &at->closed, reach);
        const bool is_smaller = work->segment.volume < NESTED_SHARE * hsb_enclosed_volume(&at->closed.shape);
        const float side = share >= NESTED_SHARE && is_smaller && !at->is_cavity ? 1.0F : -1.0F;
        if (at->is_body && share > most_held) {
            memcpy(work->clearances, work->distances, voxel_count(&work->grid) * sizeof(float));
            most_held = share;
        }
        for (size_t voxel = 0; !at->is_body && voxel < voxel_count(&work->grid); voxel++) {
            work->clearances[voxel] = fminf(work->clearances[voxel], side * work->distances[voxel]);
        }
    }
    return HSSBEM_OK;
}

static hssbem_status carve(const trimming *work, double gap, size_t triangle_count, arena *scratch,
                           hssbem_mesh **carved)
{
    voxels grid = work->grid;
    grid.fill = HSB_ALLOCATE(scratch, voxel_count(&work->grid), uint8_t);
    HSB_TRY(hsb_arena_status(scratch));
    for (size_t voxel = 0; voxel < voxel_count(&work->grid); voxel++) {
        const double allowed = VOXEL_FULL * clamp(0.5 + (double)work->clearances[voxel] - gap / grid.size, 0, 1);
        grid.fill[voxel] = (uint8_t)lesser(work->grid.fill[voxel], allowed);
    }
    soup contour = {.memory = scratch};
    HSB_TRY(hsb_contour(&grid, 0.5, &contour));
    const surface kept = soup_surface(&contour);
    if (kept.triangle_count == 0 || hsb_enclosed_volume(&kept) < MIN_KEPT_SHARE * work->segment.volume) {
        return HSB_FAIL(HSSBEM_ERROR_BAD_MESH,
                        "next to nothing of the segment lies in the body's free material: it is outside, "
                        "or within what was added before. Check that both meshes have the same unit and origin");
    }
    return hssbem_mesh_prepare(&(hssbem_mesh){.surface = kept}, triangle_count, carved, NULL);
}

static hssbem_status try_gap(const trimming *work, double gap, size_t triangle_count, hssbem_mesh **trimmed)
{
    arena scratch = {0};
    hssbem_mesh *carved = NULL;
    bool crosses = true;
    hssbem_status status = carve(work, gap, triangle_count, &scratch, &carved);
    status = status == HSSBEM_OK ? crosses_any(work, &carved->surface, &scratch, &crosses) : status;
    hsb_arena_free(&scratch);
    if (crosses) {
        hssbem_mesh_destroy(carved);
    } else {
        *trimmed = carved;
    }
    return status;
}

static hssbem_status trim(const hssbem_builder *builder, const hssbem_mesh *segment, trimming *work,
                          hssbem_mesh **trimmed)
{
    solid_set solids;
    HSB_TRY(hsb_find_solids(&segment->surface, &work->scratch, &solids));
    if (solids.count > 1) {
        return HSB_FAIL(HSSBEM_ERROR_BAD_MESH, "the segment has %zu pieces; trim each by itself", solids.count);
    }
    scan *const own = &work->segment;
    own->shape = solids.solids[0].boundary;
    bool crosses = false;
    HSB_TRY(list_obstacles(builder, work));
    HSB_TRY(crosses_any(work, &own->shape, &work->scratch, &crosses));
    if (!crosses) {
        *trimmed = hssbem_mesh_share(segment);
        return HSSBEM_OK;
    }
    for (size_t t = 0; t < own->shape.triangle_count; t++) {
        own->area += vec3_length(surface_area_normal(&own->shape, t));
    }
    own->volume = hsb_enclosed_volume(&own->shape);
    const size_t triangle_count = size_max(own->shape.triangle_count, FEWEST_TRIANGLES);
    const double first_gap = FIRST_GAP * equilateral_edge(own->area, (double)triangle_count);
    HSB_TRY(hsb_crossing_tree_build(&own->shape, &work->scratch, &own->tree));
    HSB_TRY(hsb_fill_voxels(own, sqrt(own->area / SQUARES_ON_SURFACE), &work->scratch, &work->grid));
    work->clearances = HSB_ALLOCATE(&work->scratch, voxel_count(&work->grid), float);
    work->distances = HSB_ALLOCATE(&work->scratch, voxel_count(&work->grid), float);
    HSB_TRY(hsb_arena_status(&work->scratch));
    for (size_t voxel = 0; voxel < voxel_count(&work->grid); voxel++) {
        work->clearances[voxel] = -1;
    }
    HSB_TRY(find_clearances(work, first_gap * pow(GAP_GROWTH, ATTEMPTS) + work->grid.size));
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        hssbem_mesh *made = NULL;
        HSB_TRY(try_gap(work, first_gap * pow(GAP_GROWTH, attempt), triangle_count, &made));
        if (made != NULL) {
            made->space = segment->space;
            *trimmed = made;
            return HSSBEM_OK;
        }
    }
    return HSB_FAIL(HSSBEM_ERROR_BAD_MESH,
                    "the segment cannot be trimmed clear of the other surfaces with %zu triangles: give it more",
                    triangle_count);
}

hssbem_status hssbem_builder_trim(const hssbem_builder *builder, const hssbem_mesh *segment, hssbem_mesh **trimmed)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(builder);
    HSB_REQUIRE(segment);
    HSB_REQUIRE(trimmed);
    HSB_TRY(hsb_refuse_cut_mesh(segment, "a segment"));
    HSB_TRY(hsb_check_same_space(builder->mesh, segment, "the segment"));
    trimming work = {0};
    const hssbem_status status = trim(builder, segment, &work, trimmed);
    hsb_arena_free(&work.scratch);
    return status;
}
