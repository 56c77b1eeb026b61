/* The boundary operators of constant elements, collocated at the centroids, for a shear modulus of 1. They have three
 * rows and columns for each triangle. */
#ifndef HSB_COLLOCATION_ASSEMBLE_H
#define HSB_COLLOCATION_ASSEMBLE_H

#include "base/matrix.h"
#include "base/thread_pool.h"
#include "mesh/mesh.h"

/* G and H of  H u = G t.  Errors: MEMORY, CANCELLED. */
hssbem_status hsb_collocation_assemble(const surface *boundary, double poisson, const thread_pool *pool, matrix g,
                                       matrix h);

/* Replaces, in G^-1 H, the even pressure on each cavity, which is lost near a Poisson ratio of 0.5. Errors: MEMORY. */
hssbem_status hsb_collocation_mend_cavities(const surface *boundary, arena *scratch, matrix a);

/* A = G^-1 H, so mended, which maps displacements to tractions. `work` is as large, and is overwritten.
 * Errors: MEMORY, CANCELLED, BAD_MESH. */
hssbem_status hsb_collocation_operator(const surface *boundary, double poisson, const thread_pool *pool, matrix work,
                                       matrix a);

#endif
