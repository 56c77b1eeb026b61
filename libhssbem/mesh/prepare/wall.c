/* Giving a single wall a thickness: two copies of it move apart along its normals, and a strip joins their rims.
 * If the sheet bends too tightly for that, the wall is the contour of the distance from it. */
#include "base/sizes.h"
#include "base/status.h"
#include "base/system/traps.h"
#include "mesh/prepare/voxels.h"
#include "mesh/queries.h"
#include "mesh/twins.h"

enum { MAX_NORMAL_SWEEPS = 100 };
/* Voxels hold a wall if from 2 to 6 of them span it. The limit on squares keeps the contour to half a million
 * triangles. */
enum { MIN_VOXELS_ACROSS = 2, MAX_VOXELS_ACROSS = 6, MAX_SQUARES_ON_SHEET = 75000 };
/* A copy is astray where it keeps less than this share of its distance from the sheet. Noise takes less away. */
static const double MIN_CLEARANCE = 0.7;
/* The copies are used unless more than this share of them is astray. */
static const double MAX_ASTRAY = 0.01;
/* A wall is at most this many times as thick as its sheet is wide. More is a mistake of units. */
static const double MAX_THICKNESS = 2;
/* At a fold the offset is lengthened to keep the thickness, but no more than at a right angle. */
static const double MIN_MITRE_COSINE = 0.7;

/* Detail that is finer than the wall is thick would fold its offset, so the normals are blurred over that distance. */
static void find_normals(const surface *shape, double reach, vec3 *normals, vec3 *sums)
{
    double area = 0;
    for (size_t k = 0; k < 3 * shape->triangle_count; k++) {
        const vec3 normal = surface_area_normal(shape, k / 3);
        vec3 *const sum = &sums[side_start(shape, (uint32_t)k)];
        *sum = vec3_add_scaled(*sum, surface_angle(shape, k / 3, k % 3), vec3_unit(normal));
        area += vec3_length(normal) / 3;
    }
    const double edges = reach / equilateral_edge(area, (double)shape->triangle_count);
    const size_t sweeps = (size_t)lesser(edges * edges, MAX_NORMAL_SWEEPS);
    for (size_t sweep = 0; sweep <= sweeps; sweep++) {
        for (size_t v = 0; v < shape->vertex_count; v++) {
            normals[v] = sums[v] = vec3_unit(sums[v]);
        }
        for (uint32_t side = 0; side < 3 * shape->triangle_count; side++) {
            sums[side_start(shape, side)] = vec3_add(sums[side_start(shape, side)], normals[side_end(shape, side)]);
        }
    }
}

hssbem_status hsb_find_offsets(const surface *shape, double distance, arena *scratch, vec3 **offsets)
{
    *offsets = HSB_ALLOCATE(scratch, shape->vertex_count, vec3);
    vec3 *const sums = HSB_ALLOCATE(scratch, shape->vertex_count, vec3);
    double *const cosines = HSB_ALLOCATE(scratch, shape->vertex_count, double);
    double *const angles = HSB_ALLOCATE(scratch, shape->vertex_count, double);
    HSB_TRY(hsb_arena_status(scratch));
    find_normals(shape, 2 * distance, *offsets, sums);
    for (uint32_t side = 0; side < 3 * shape->triangle_count; side++) {
        const uint32_t v = side_start(shape, side);
        const double angle = surface_angle(shape, side / 3, side % 3);
        cosines[v] += angle * vec3_dot((*offsets)[v], vec3_unit(surface_area_normal(shape, side / 3)));
        angles[v] += angle;
    }
    for (size_t v = 0; v < shape->vertex_count; v++) {
        const double cosine = angles[v] > 0 ? greater(cosines[v] / angles[v], MIN_MITRE_COSINE) : 1;
        (*offsets)[v] = vec3_scale(distance / cosine, (*offsets)[v]);
    }
    return HSSBEM_OK;
}

/* The wall's vertices are those of the front copy, and then those of the back. */
static hssbem_status join_copies(const surface *middle, const uint32_t *rim_next, double half, soup *wall)
{
    const uint32_t count = (uint32_t)middle->vertex_count;
    vec3 *offsets;
    HSB_TRY(hsb_find_offsets(middle, half, wall->memory, &offsets));
    wall->vertex_count = 2 * (size_t)count;
    wall->vertices = HSB_ALLOCATE(wall->memory, wall->vertex_count, vec3);
    HSB_TRY(hsb_soup_reserve(wall, 2 * (middle->triangle_count + count)));
    triangle *next = wall->triangles;
    for (size_t t = 0; t < middle->triangle_count; t++) {
        *next++ = middle->triangles[t];
        *next++ = triangle_turned(triangle_shifted(middle->triangles[t], count));
    }
    for (uint32_t v = 0; v < count; v++) {
        wall->vertices[v] = vec3_add(middle->vertices[v], offsets[v]);
        wall->vertices[count + v] = vec3_sub(middle->vertices[v], offsets[v]);
        if (rim_next[v] != HSB_NONE) {
            *next++ = (triangle){{v, rim_next[v], count + rim_next[v]}};
            *next++ = (triangle){{v, count + rim_next[v], count + v}};
        }
    }
    wall->triangle_count = (size_t)(next - wall->triangles);
    return HSSBEM_OK;
}

/* Returns the area on which a copy has come too near the sheet, or has passed a centre of curvature. */
static double area_astray(const surface *middle, const box_tree *tree, const vec3 *copy, double half)
{
    const surface moved = {middle->vertex_count, middle->triangle_count, copy, middle->triangles};
    double area = 0;
    for (uint32_t side = 0; side < 3 * middle->triangle_count; side++) {
        const uint32_t start = side_start(middle, side);
        const uint32_t end = side_end(middle, side);
        const vec3 edge = vec3_sub(middle->vertices[end], middle->vertices[start]);
        const vec3 sample = vec3_scale(0.5, vec3_add(copy[start], surface_centroid(&moved, side / 3)));
        if (vec3_dot(edge, vec3_sub(copy[end], copy[start])) < 0 ||
            hsb_closest_point(middle, tree, sample, MIN_CLEARANCE * half).triangle != HSB_NONE) {
            area += vec3_length(surface_area_normal(middle, side / 3)) / 3;
        }
    }
    return area;
}

static void fill_near_triangle(const surface *middle, size_t t, double half, voxels *grid)
{
    const box bounds = box_widen(surface_triangle_box(middle, t), half + grid->size);
    const vec3 low = voxel_coordinates(grid, bounds.low);
    const vec3 high = voxel_coordinates(grid, bounds.high);
    for (size_t i = (size_t)low.x; i <= (size_t)high.x; i++) {
        for (size_t j = (size_t)low.y; j <= (size_t)high.y; j++) {
            for (size_t k = (size_t)low.z; k <= (size_t)high.z; k++) {
                const size_t voxel = (i * grid->counts[1] + j) * grid->counts[2] + k;
                if (grid->fill[voxel] < VOXEL_FULL) {
                    double weights[3];
                    const vec3 centre = voxel_centre(grid, voxel);
                    const vec3 foot =
                        hsb_closest_on_triangle(centre, surface_corner(middle, t, 0), surface_corner(middle, t, 1),
                                                surface_corner(middle, t, 2), weights);
                    /* The fill falls over two voxels, so that it is linear wherever the contour reads it. */
                    const double fill = 0.5 + (half - vec3_length(vec3_sub(centre, foot))) / (2 * grid->size);
                    grid->fill[voxel] = (uint8_t)greater(grid->fill[voxel], VOXEL_FULL * lesser(fill, 1) + 0.5);
                }
            }
        }
    }
}

static hssbem_status make_wall(const surface *middle, const uint32_t *rim_next, double half, soup *wall)
{
    box_tree tree;
    voxels grid;
    HSB_TRY(join_copies(middle, rim_next, half, wall));
    HSB_TRY(hsb_surface_tree_build(middle, wall->memory, &tree));
    double area = 0;
    for (size_t t = 0; t < middle->triangle_count; t++) {
        area += vec3_length(surface_area_normal(middle, t));
    }
    const double astray = area_astray(middle, &tree, wall->vertices, half) +
                          area_astray(middle, &tree, wall->vertices + middle->vertex_count, half);
    const double size = greater(2 * half / MAX_VOXELS_ACROSS, sqrt(area / MAX_SQUARES_ON_SHEET));
    hsb_lay_out_voxels(box_widen(tree.nodes[0].bounds, 2 * half), size, &grid);
    if (astray <= MAX_ASTRAY * 2 * area || MIN_VOXELS_ACROSS * grid.size > 2 * half) {
        return HSSBEM_OK;
    }
    grid.fill = HSB_ALLOCATE(wall->memory, voxel_count(&grid), uint8_t);
    HSB_TRY(hsb_arena_status(wall->memory));
    for (size_t t = 0; t < middle->triangle_count; t++) {
        fill_near_triangle(middle, t, half, &grid);
    }
    *wall = (soup){.memory = wall->memory};
    return hsb_contour(&grid, 0.5, wall);
}

static hssbem_status thicken(const hssbem_mesh *sheet, double thickness, arena *scratch, hssbem_mesh **wall)
{
    account done = {0};
    soup mesh = {.memory = scratch};
    soup made = {.memory = scratch};
    uint32_t *rim_next;
    HSB_TRY(hsb_make_sheets(&sheet->surface, &mesh, &rim_next, &done));
    if (mesh.triangle_count == 0) {
        return HSB_FAIL(HSSBEM_ERROR_BAD_MESH, "a wall needs triangles, and all of the mesh's are degenerate");
    }
    if (thickness > MAX_THICKNESS * done.scaling.unit) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "a thickness of %g is no wall on a sheet that spans %g: check its unit",
                        thickness, done.scaling.unit);
    }
    const surface middle = soup_surface(&mesh);
    HSB_TRY(make_wall(&middle, rim_next, thickness / done.scaling.unit / 2, &made));
    for (size_t v = 0; v < made.vertex_count; v++) {
        made.vertices[v] = scaling_to_world(done.scaling, made.vertices[v]);
    }
    return hsb_mesh_from_draft(&(hssbem_mesh){.surface = soup_surface(&made), .space = sheet->space}, wall);
}

hssbem_status hssbem_mesh_thicken(const hssbem_mesh *sheet, double thickness, hssbem_mesh **wall)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(sheet);
    HSB_REQUIRE(wall);
    HSB_TRY(hsb_check_positive("the thickness", thickness));
    HSB_TRY(hsb_refuse_cut_mesh(sheet, "a wall"));
    if (sheet->surface.triangle_count == 0) {
        return HSB_FAIL(HSSBEM_ERROR_BAD_MESH, "a wall needs triangles, and the mesh has only points");
    }
    arena scratch = {0};
    const hssbem_status status = thicken(sheet, thickness, &scratch, wall);
    hsb_arena_free(&scratch);
    return status;
}
