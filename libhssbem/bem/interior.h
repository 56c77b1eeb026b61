/* The fields inside a material, from the displacements (Dirichlet data) and the nodal forces (Neumann data) on its
 * boundary, for a shear modulus of 1 and any Poisson ratio up to 0.5. Nothing here calls BLAS. */
#ifndef HSB_BEM_INTERIOR_H
#define HSB_BEM_INTERIOR_H

#include "base/matrix.h"
#include "kernel/somigliana.h"
#include "mesh/mesh.h"

/* The boundary is closed, its normals point out of the material, and it lies about the origin, as in a part's own
 * coordinates. Errors: MEMORY. */
hssbem_status hsb_wall_create(const surface *boundary, double poisson, arena *owner, wall *made);

/* Makes a batch of 1 to BATCH_POINTS points. The last point fills the lanes that are left. */
point_batch hsb_point_batch(size_t count, const vec3 *points);

/* Each block has a row for each component at each point, and is skipped if its data is NULL. */
typedef struct interior_blocks {
    matrix of_displacements; /* xyz columns for each vertex */
    matrix of_forces;        /* xyz columns for each vertex */
    matrix of_weight;        /* xyz of the force on a unit volume */
} interior_blocks;

/* Fills the blocks, whose products add up to the field. The points lie inside, by at least a thousandth of a panel. It
 * is fastest if those in each run of BATCH_POINTS lie near each other. Errors: MEMORY. */
hssbem_status hsb_interior_blocks(const wall *around, inner_field field, size_t count, const vec3 *points,
                                  interior_blocks blocks);

#endif
