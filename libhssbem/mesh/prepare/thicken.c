/* Keeping sheets and strands that are too thin to fill a voxel, such as the wall of a hollow vessel. */
#include <string.h>

#include "base/status.h"
#include "mesh/prepare/voxels.h"

/* A surface with no voxel this full beside it belongs to something thin. */
enum { SOLID_FILL = 3 * VOXEL_FULL / 4, AROUND = 27 };
enum { UNTOUCHED, TOUCHED, THIN };
/* Points on a triangle for each voxel along it: enough that only the tips of corners are missed. */
static const double SAMPLES_PER_VOXEL = 2;

static void touch_triangle(const voxels *grid, const surface *shape, size_t t, uint8_t *touches)
{
    const vec3 corner = voxel_coordinates(grid, surface_corner(shape, t, 0));
    const vec3 u = vec3_sub(voxel_coordinates(grid, surface_corner(shape, t, 1)), corner);
    const vec3 v = vec3_sub(voxel_coordinates(grid, surface_corner(shape, t, 2)), corner);
    const size_t rows = (size_t)(SAMPLES_PER_VOXEL * fmax(vec3_length(u), vec3_length(v))) + 1;
    const double width = SAMPLES_PER_VOXEL * vec3_distance(u, v);
    for (size_t row = 0; row <= rows; row++) {
        const double out = (double)row / (double)rows;
        const size_t steps = (size_t)(out * width) + 1;
        for (size_t step = 0; step <= steps; step++) {
            const double across = out * (double)step / (double)steps;
            const vec3 point = vec3_add_scaled(vec3_add_scaled(corner, out - across, u), across, v);
            touches[((size_t)point.x * grid->counts[1] + (size_t)point.y) * grid->counts[2] + (size_t)point.z] =
                TOUCHED;
        }
    }
}

hssbem_status hsb_thicken_sheets(const scan *clean, arena *scratch, voxels *grid)
{
    const size_t row = grid->counts[2];
    const size_t layer = grid->counts[1] * row;
    const size_t count = grid->counts[0] * layer;
    uint8_t *const touches = HSB_ALLOCATE(scratch, count, uint8_t);
    HSB_TRY(hsb_arena_status(scratch));
    for (size_t t = 0; t < clean->shape.triangle_count; t++) {
        touch_triangle(grid, &clean->shape, t, touches);
    }
    size_t offsets[AROUND];
    for (size_t k = 0; k < AROUND; k++) {
        offsets[k] = k / 9 * layer + k / 3 % 3 * row + k % 3;
    }
    for (const uint8_t *at = touches; (at = memchr(at, TOUCHED, count - (size_t)(at - touches))) != NULL; at++) {
        const size_t voxel = (size_t)(at - touches);
        bool is_thin = grid->fill[voxel] > 0; /* unlike two caps that cancel */
        for (size_t k = 0; k < AROUND && is_thin; k++) {
            is_thin = grid->fill[voxel - offsets[AROUND / 2] + offsets[k]] < SOLID_FILL;
        }
        touches[voxel] = is_thin ? THIN : TOUCHED;
    }
    /* Its neighbours are filled too, which bridges what the rays missed, and joins a sheet to the solid it is part of.
     */
    for (const uint8_t *at = touches; (at = memchr(at, THIN, count - (size_t)(at - touches))) != NULL; at++) {
        for (size_t k = 0; k < AROUND; k++) {
            const size_t voxel = (size_t)(at - touches) - offsets[AROUND / 2] + offsets[k];
            grid->fill[voxel] = touches[voxel] != UNTOUCHED ? SOLID_FILL : grid->fill[voxel];
        }
    }
    hsb_arena_drop(scratch, touches);
    return HSSBEM_OK;
}
