/* Filling voxels. Four rays run along z through each column, and their stretches inside the scan are shared out. */
#include "mesh/prepare/voxels.h"

#include <string.h>

#include "base/sizes.h"
#include "base/status.h"
#include "mesh/queries.h"

enum { RAYS = 4, MAX_VOXELS = 1 << 26 };
/* A turned square, so that each has its own x and y. The odd digits keep them off the edges of regular meshes. */
static const double RAY_PLACES[RAYS][2] = {
    {0.1250731, 0.6249377}, {0.3749519, 0.1250613}, {0.6250457, 0.8749283}, {0.8749141, 0.3750829}};

/* Where a ray passes through the surface. */
typedef struct passage {
    double height; /* in voxels */
    uint32_t next; /* up the same ray */
    int step;      /* of the winding number */
} passage;

typedef struct ray_set {
    const voxels *grid;
    uint32_t *lowest; /* passage of each ray */
    passage *passages;
    size_t count;
    size_t capacity;
    arena *memory;
} ray_set;

static void add_passage(ray_set *rays, size_t ray, double height, int step)
{
    if (rays->count == rays->capacity) {
        passage *const grown = hsb_arena_resize(rays->memory, rays->passages, 2 * rays->capacity, sizeof(passage));
        if (grown == NULL) {
            return;
        }
        rays->passages = grown;
        rays->capacity *= 2;
    }
    uint32_t *slot = &rays->lowest[ray];
    while (*slot != HSB_NONE && rays->passages[*slot].height < height) {
        slot = &rays->passages[*slot].next;
    }
    rays->passages[rays->count] = (passage){height, *slot, step};
    *slot = (uint32_t)rays->count++;
}

/* The two triangles on an edge get opposite numbers for it, to the bit, so no ray slips between them. */
static void shoot(ray_set *rays, size_t ray, double x, double y, const vec3 corners[3])
{
    double shares[3];
    for (size_t k = 0; k < 3; k++) {
        const vec3 a = corners[(k + 1) % 3];
        const vec3 b = corners[(k + 2) % 3];
        shares[k] = (a.x - x) * (b.y - y) - (a.y - y) * (b.x - x);
    }
    const bool leaves = shares[0] > 0 && shares[1] > 0 && shares[2] > 0;
    if (leaves || (shares[0] < 0 && shares[1] < 0 && shares[2] < 0)) {
        const double height = shares[0] * corners[0].z + shares[1] * corners[1].z + shares[2] * corners[2].z;
        add_passage(rays, ray, height / (shares[0] + shares[1] + shares[2]), leaves ? -1 : 1);
    }
}

static void shoot_at_triangle(ray_set *rays, const surface *shape, size_t t)
{
    const voxels *const grid = rays->grid;
    vec3 corners[3];
    for (size_t k = 0; k < 3; k++) {
        corners[k] = voxel_coordinates(grid, surface_corner(shape, t, k));
    }
    const box bounds = box_of_points(3, corners);
    for (size_t r = 0; r < RAYS; r++) {
        const double *const place = RAY_PLACES[r];
        for (size_t i = (size_t)(bounds.low.x - place[0]) + 1; (double)i + place[0] <= bounds.high.x; i++) {
            for (size_t j = (size_t)(bounds.low.y - place[1]) + 1; (double)j + place[1] <= bounds.high.y; j++) {
                shoot(rays, (i * grid->counts[1] + j) * RAYS + r, (double)i + place[0], (double)j + place[1], corners);
            }
        }
    }
}

/* What a ray adds up to a height. Rounding this, not each stretch, keeps a voxel from overflowing. */
static size_t fill_below(double height)
{
    return (size_t)(height * VOXEL_FULL / RAYS);
}

static void fill_stretch(uint8_t *column, double bottom, double top)
{
    const size_t share = VOXEL_FULL / RAYS;
    const size_t from = fill_below(bottom);
    const size_t to = fill_below(top);
    for (size_t k = from / share; k * share < to; k++) {
        column[k] += (uint8_t)(size_min(to, (k + 1) * share) - size_max(from, k * share));
    }
}

/* Returns the length by which the integral of the winding number overstates the material on the ray. */
static double fill_along_ray(const ray_set *rays, size_t ray, uint8_t *column)
{
    double excess = 0;
    int winding = 0;
    for (uint32_t p = rays->lowest[ray]; p != HSB_NONE && rays->passages[p].next != HSB_NONE;) {
        const passage below = rays->passages[p];
        p = below.next;
        winding += below.step;
        excess += (winding - (winding > 0)) * (rays->passages[p].height - below.height);
        if (winding > 0) {
            fill_stretch(column, below.height, rays->passages[p].height);
        }
    }
    return excess;
}

void hsb_lay_out_voxels(box bounds, double size, voxels *grid)
{
    const double border = 1.61803; /* over a voxel, and no simple fraction of one */
    const vec3 extent = box_size(bounds);
    while ((extent.x / size + 4) * (extent.y / size + 4) * (extent.z / size + 4 + RAYS * sizeof(uint32_t)) >
           MAX_VOXELS) {
        size *= 1.05;
    }
    *grid = (voxels){.origin = box_widen(bounds, border * size).low, .size = size};
    for (unsigned axis = 0; axis < 3; axis++) {
        grid->counts[axis] = (size_t)(vec3_component(extent, axis) / size + border) + 2;
    }
}

hssbem_status hsb_fill_voxels(const scan *clean, double size, arena *owner, voxels *grid)
{
    hsb_lay_out_voxels(clean->tree.nodes[0].bounds, size, grid);
    const size_t column_count = grid->counts[0] * grid->counts[1];
    ray_set rays = {.grid = grid, .capacity = RAYS * column_count, .memory = owner};
    grid->fill = HSB_ALLOCATE(owner, column_count * grid->counts[2], uint8_t);
    rays.lowest = HSB_ALLOCATE(owner, RAYS * column_count, uint32_t);
    rays.passages = HSB_ALLOCATE(owner, rays.capacity, passage);
    HSB_TRY(hsb_arena_status(owner));
    memset(rays.lowest, 0xff, RAYS * column_count * sizeof(uint32_t));
    for (size_t t = 0; t < clean->shape.triangle_count && owner->refused_bytes == 0; t++) {
        shoot_at_triangle(&rays, &clean->shape, t);
    }
    HSB_TRY(hsb_arena_status(owner));
    double excess = 0;
    for (size_t ray = 0; ray < RAYS * column_count; ray++) {
        excess += fill_along_ray(&rays, ray, grid->fill + ray / RAYS * grid->counts[2]);
    }
    /* Only the correction is sampled, so the volume is exact where nothing overlaps. */
    grid->volume = clean->volume - excess * pow(grid->size, 3) / RAYS;
    hsb_arena_drop(owner, rays.lowest);
    hsb_arena_drop(owner, rays.passages);
    return HSSBEM_OK;
}
