/* Cholesky's method on large matrices, in steps that are short enough for a cancel to take effect between them.
 * Symmetric matrices are in their lower triangles. */
#ifndef HSB_BASE_CHOLESKY_H
#define HSB_BASE_CHOLESKY_H

#include "base/matrix.h"
#include "base/thread_pool.h"

/* Eliminates the first block of [A B'; B C]. With A = L L', it leaves L, B L^-T and C - B A^-1 B' in their places.
 * Errors: CANCELLED, BAD_MESH (A is not positive definite). */
hssbem_status hsb_eliminate(matrix a, matrix b, matrix c, const thread_pool *pool);

/* Overwrites a positive definite matrix with its L. Errors: those of hsb_eliminate. */
hssbem_status hsb_factor_definite(matrix a, const thread_pool *pool);

/* Overwrites a positive definite matrix with its inverse. Errors: those of hsb_eliminate. */
hssbem_status hsb_invert_definite(matrix a, const thread_pool *pool);

#endif
