/* The stiffness of a solid as a dense matrix. It is the discrete Steklov-Poincaré operator, which maps displacements of
 * the boundary (Dirichlet data) to nodal forces (Neumann data). */
#ifndef HSB_BEM_DENSE_STIFFNESS_H
#define HSB_BEM_DENSE_STIFFNESS_H

#include "base/thread_pool.h"
#include "bem/inner_loads.h"
#include "bem/near_pairs.h"
#include "mesh/mesh.h"

/* Fills both triangles of `stiffness`, which has xyz rows and columns for each vertex, for a shear modulus of 1 and a
 * Poisson ratio below 0.5. The boundary is that of one solid (mesh/solids.h). Assembly is fastest when vertices with
 * near numbers lie near each other. Errors: MEMORY, CANCELLED, BAD_MESH. */
hssbem_status hsb_dense_stiffness(const surface *boundary, double poisson, const thread_pool *pool, matrix stiffness);

/* Does the same, and eliminates the tractions from inner loads too. Their forces become the nodal forces that stand for
 * them, and their works those with the boundary held. */
hssbem_status hsb_dense_loaded_stiffness(const surface *boundary, const near_pairs *near, double poisson,
                                         const thread_pool *pool, matrix stiffness, const inner_loads *loads);

#endif
