/* The steps by which a partition grows. Each is entered in its plan. Until it is finished, its pieces may have any
 * numbers, and those that are not in use have no area. All can fail with MEMORY. */
#ifndef HSB_MESH_PARTITION_STEPS_H
#define HSB_MESH_PARTITION_STEPS_H

#include "base/box.h"
#include "mesh/partition.h"

/* Makes the whole solid piece 0. */
hssbem_status hsb_start_partition(const surface *boundary, arena *owner, partition *made);
hssbem_status hsb_take_step(partition *made, const partition_step *step);
/* Slices a piece, and deals the lumps out so that both halves are connected. */
hssbem_status hsb_divide_piece(partition *made, uint32_t piece, plane blade, vec3 sweep);
hssbem_status hsb_halve_longest(partition *made);
hssbem_status hsb_assign_triangles(const surface *boundary, arena *owner, partition *made);

partition_step hsb_lump_move(uint32_t from, uint32_t to, box bounds);
uint32_t hsb_unused_piece(const partition *made);
/* The longest axis is the last. Returns the variance along it. */
double hsb_principal_axes(const mat3 *spread, vec3 axes[3]);

#endif
