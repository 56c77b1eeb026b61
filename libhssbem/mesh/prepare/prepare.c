/* Preparation: clean the scan, then remesh it by the most faithful route that keeps the promises. */
#include "base/status.h"
#include "base/system/traps.h"
#include "mesh/crossing.h"
#include "mesh/prepare/remesh.h"
#include "mesh/prepare/voxels.h"
#include "mesh/solids.h"
#include "mesh/twins.h"

enum { FEWEST_TRIANGLES = 20, MAX_TRIANGLES = 1000000 };

/* Where the remeshing starts. */
typedef enum route {
    FROM_SCAN,          /* if it bounds a solid as it is */
    FROM_FINE_VOXELS,   /* which unite what overlaps */
    FROM_COARSE_VOXELS, /* which also close the clefts and tunnels that the triangles cannot follow */
    ROUTE_COUNT
} route;

typedef struct candidate {
    hssbem_mesh *mesh; /* NULL if the route led nowhere */
    outcome result;
} candidate;

static bool stop_at_once(void *context, uint32_t first, uint32_t second)
{
    (void)context;
    (void)first;
    (void)second;
    return false;
}

static hssbem_status check_soundness(const scan *clean, arena *scratch, bool *sound)
{
    const surface *const shape = &clean->shape;
    adjacency neighbours;
    HSB_TRY(hsb_find_adjacency(shape, scratch, &neighbours));
    *sound = true;
    for (uint32_t side = 0; side < 3 * shape->triangle_count && *sound; side++) {
        *sound = side_is_paired(&neighbours, side) &&
                 (side % 3 > 0 || !hsb_triangle_is_degenerate(shape->vertices, shape->triangles[side / 3]));
    }
    *sound = *sound && hsb_visit_crossings(shape, &clean->tree, stop_at_once, NULL);
    return HSSBEM_OK;
}

/* A third of an edge, but with at least 15,000 squares of that size on the surface, to see an organ's detail, and at
 * most 150,000, which give a contour of half a million triangles. */
static double fine_voxel_size(const scan *clean, double edge)
{
    for (size_t i = 0; i < clean->bulge_count; i++) {
        edge = fmin(edge, 2 * clean->bulges[i].edge);
    }
    return fmax(fmin(edge / 3, sqrt(clean->area / 15000)), sqrt(clean->area / 150000));
}

static hssbem_status contour_volume(const scan *clean, route way, arena *scratch, surface *start, remesh_goal *goal,
                                    outcome *result)
{
    /* Levels below a half keep thin parts whole. The remeshing draws the surface back to the scan. */
    const bool fine = way == FROM_FINE_VOXELS;
    const double fine_size = fine_voxel_size(clean, goal->size);
    voxels grid;
    soup contour = {.memory = scratch};
    repair_log ignored = {0}; /* what is lost here shows in the distances */
    HSB_TRY(hsb_fill_voxels(clean, fine ? fine_size : fmax(0.6 * goal->size, 1.5 * fine_size), scratch, &grid));
    HSB_TRY(hsb_thicken_sheets(clean, scratch, &grid));
    HSB_TRY(hsb_contour(&grid, fine ? 0.4 : 0.15, &contour));
    HSB_TRY(hsb_drop_specks(&contour, &ignored));
    *start = soup_surface(&contour);
    goal->volume = grid.volume;
    result->voxel_size = grid.size;
    return HSSBEM_OK;
}

static void measure_triangles(const editable *mesh, outcome *result)
{
    const surface shape = editable_surface(mesh);
    size_t worst = 0;
    double area = 0;
    for (size_t t = 0; t < shape.triangle_count; t++) {
        worst = mesh->facets[t].quality < mesh->facets[worst].quality ? t : worst;
        area += vec3_length(surface_area_normal(&shape, t));
    }
    result->triangle_count = shape.triangle_count;
    result->edge_length = equilateral_edge(area, (double)shape.triangle_count);
    result->smallest_angle = asin(mesh->facets[worst].quality) * 180 / HSB_PI;
    result->sharpest_place = surface_centroid(&shape, worst);
}

/* Checks the surface as a builder will see it, in the world's coordinates, and makes its mesh if it passes. */
static hssbem_status deliver(editable *mesh, scaling local, arena *scratch, candidate *made)
{
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        mesh->positions[v] = scaling_to_world(local, mesh->positions[v]);
    }
    const surface shape = editable_surface(mesh);
    solid_set found;
    const hssbem_status status = hsb_find_solids(&shape, scratch, &found);
    if (status != HSSBEM_OK) {
        return status == HSSBEM_ERROR_BAD_MESH ? HSSBEM_OK : status;
    }
    made->result.solid_count = found.count;
    return hsb_mesh_from_surface(&shape, &made->mesh);
}

static hssbem_status follow_route(const scan *clean, const account *done, route way, editable *mesh, arena *scratch,
                                  candidate *made)
{
    outcome *const result = &made->result;
    remesh_goal goal = {done->wanted_count, clean->volume, equilateral_edge(clean->area, (double)done->wanted_count)};
    surface start = clean->shape;
    bool sound = true;
    HSB_TRY(way == FROM_SCAN ? check_soundness(clean, scratch, &sound)
                             : contour_volume(clean, way, scratch, &start, &goal, result));
    if (!sound || start.triangle_count == 0 || !(goal.volume > 0)) {
        return HSSBEM_OK;
    }
    HSB_TRY(hsb_editable_create(&start, clean, goal.size, mesh));
    hsb_arena_free(scratch);
    if (way == FROM_SCAN) {
        HSB_TRY(hsb_find_creases(mesh, goal.size));
    }
    HSB_TRY(hsb_remesh(mesh, &goal, &result->cut_handles));
    const surface shape = editable_surface(mesh);
    measure_triangles(mesh, result);
    result->volume_change = hsb_enclosed_volume(&shape) / goal.volume - 1;
    HSB_TRY(hsb_measure_distances(clean, &shape, scratch, result));
    return deliver(mesh, done->scaling, scratch, made);
}

static unsigned count_misses(const outcome *result, size_t wanted_count)
{
    return (unsigned)outcome_misses_count(result, wanted_count) + outcome_misses_angle(result) +
           outcome_misses_volume(result);
}

/* Keeping a promise is not worth losing a part. */
static bool is_better(const outcome *a, const outcome *b, size_t wanted_count)
{
    const bool loses_more = outcome_loses_part(a) && a->lost.distance > 2 * b->lost.distance;
    return count_misses(a, wanted_count) < count_misses(b, wanted_count) && !loses_more;
}

static hssbem_status find_best(const scan *clean, account *done, hssbem_mesh **best)
{
    for (route way = clean->bulge_count > 0 ? FROM_FINE_VOXELS : FROM_SCAN; way < ROUTE_COUNT; way++) {
        editable mesh = {0};
        arena scratch = {0};
        candidate made = {0};
        const hssbem_status status = follow_route(clean, done, way, &mesh, &scratch, &made);
        hsb_editable_free(&mesh);
        hsb_arena_free(&scratch);
        HSB_TRY(status);
        if (made.mesh != NULL && (*best == NULL || is_better(&made.result, &done->result, done->wanted_count))) {
            hssbem_mesh_destroy(*best);
            *best = made.mesh;
            done->result = made.result;
        } else {
            hssbem_mesh_destroy(made.mesh);
        }
        if (*best != NULL && count_misses(&done->result, done->wanted_count) == 0) {
            break;
        }
    }
    if (*best == NULL) {
        return HSB_FAIL(HSSBEM_ERROR_BAD_MESH,
                        "no solid could be made of the mesh: what it encloses is too thin for its size, or too small "
                        "for its distance from the origin; prepare its parts one at a time, near the origin");
    }
    return HSSBEM_OK;
}

static hssbem_status check_segments(const hssbem_mesh *scanned, size_t count, const hssbem_mesh *const *segments)
{
    for (size_t i = 0; i < count; i++) {
        HSB_REQUIRE(segments);
        HSB_REQUIRE(segments[i]);
        HSB_TRY(hsb_refuse_cut_mesh(segments[i], "a segment"));
        HSB_TRY(hsb_check_same_space(scanned, segments[i], "the segment"));
    }
    return HSSBEM_OK;
}

hssbem_status hssbem_mesh_prepare(const hssbem_mesh *scanned, size_t triangle_count, hssbem_mesh **prepared,
                                  hssbem_preparation **preparation)
{
    HSB_MASK_TRAPS;
    return hssbem_mesh_prepare_around(scanned, 0, NULL, triangle_count, prepared, preparation);
}

hssbem_status hssbem_mesh_prepare_around(const hssbem_mesh *scanned, size_t segment_count,
                                         const hssbem_mesh *const *segments, size_t triangle_count,
                                         hssbem_mesh **prepared, hssbem_preparation **preparation)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(scanned);
    HSB_REQUIRE(prepared);
    HSB_TRY(check_segments(scanned, segment_count, segments));
    if (triangle_count < FEWEST_TRIANGLES || triangle_count > MAX_TRIANGLES) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "cannot prepare a mesh of %zu triangles: ask for %d to %d",
                        triangle_count, FEWEST_TRIANGLES, MAX_TRIANGLES);
    }
    HSB_TRY(hsb_refuse_cut_mesh(scanned, "a prepared mesh"));
    account done = {.scanned_count = scanned->surface.triangle_count, .wanted_count = triangle_count};
    arena memory = {0};
    scan clean;
    hssbem_mesh *best = NULL;
    hssbem_status status = hsb_clean_scan(&scanned->surface, &memory, &clean, &done);
    if (status == HSSBEM_OK && segment_count > 0) {
        status = hsb_add_segments(segment_count, segments, &done, &memory, &clean);
    }
    if (status == HSSBEM_OK) {
        status = find_best(&clean, &done, &best);
    }
    if (status == HSSBEM_OK && preparation != NULL) {
        status = hsb_publish_account(&done, preparation);
    }
    if (status == HSSBEM_OK) {
        best->space = scanned->space;
        *prepared = best;
    } else {
        hssbem_mesh_destroy(best);
    }
    hsb_arena_free(&memory);
    return status;
}
