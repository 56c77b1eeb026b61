/* A scan's volume as voxels, and the surface of that: closed, manifold and free of crossings whatever the scan is. */
#ifndef HSB_MESH_PREPARE_VOXELS_H
#define HSB_MESH_PREPARE_VOXELS_H

#include "mesh/prepare/soup.h"

enum { VOXEL_FULL = 252 }; /* the most that a byte holds of four equal shares */

/* Voxel (i, j, k) is the cube from origin + size (i, j, k). Those at the border are empty. */
typedef struct voxels {
    vec3 origin;
    double size;
    size_t counts[3];
    uint8_t *fill; /* how much of each is material; k runs fastest and i slowest */
    double volume; /* of the material, with overlaps counted once */
} voxels;

static inline vec3 voxel_coordinates(const voxels *grid, vec3 point)
{
    return vec3_scale(1 / grid->size, vec3_sub(point, grid->origin));
}

static inline size_t voxel_count(const voxels *grid)
{
    return grid->counts[0] * grid->counts[1] * grid->counts[2];
}

static inline vec3 voxel_centre(const voxels *grid, size_t voxel)
{
    const size_t column = voxel / grid->counts[2];
    const size_t layer = column / grid->counts[1];
    const vec3 at = {(double)layer + 0.5, (double)(column % grid->counts[1]) + 0.5,
                     (double)(voxel % grid->counts[2]) + 0.5};
    return vec3_add_scaled(grid->origin, grid->size, at);
}

/* Sets all but the fill of a grid around a box. The voxels are larger than asked if there would be too many. */
void hsb_lay_out_voxels(box bounds, double size, voxels *grid);

/* Material is where the winding number is positive. Errors: MEMORY. */
hssbem_status hsb_fill_voxels(const scan *clean, double size, arena *owner, voxels *grid);

/* Mostly fills the voxels that thin parts pass through. Errors: MEMORY. */
hssbem_status hsb_thicken_sheets(const scan *clean, arena *scratch, voxels *grid);

/* Fills an empty soup with the surface on which the fill is this fraction. Errors: MEMORY. */
hssbem_status hsb_contour(const voxels *grid, double fraction, soup *mesh);

#endif
