/* BLAS and LAPACK on matrix views. Neither a frame nor a parallel task may call these: BLAS has threads of its own. A
 * symmetric matrix is read from, and written to, its lower triangle. */
#ifndef HSB_BASE_LAPACK_H
#define HSB_BASE_LAPACK_H

#include <stdbool.h>

#include "base/mixed_matrix.h"

typedef enum orientation { AS_IS, TRANSPOSED } orientation;
typedef enum matrix_side { FROM_LEFT, FROM_RIGHT } matrix_side;

/* Each public call that leads to BLAS makes this one first. OpenBLAS maps a buffer at its first use, and tries for ever
 * if it cannot, so this has it do so while there is known to be room. Errors: MEMORY. */
hssbem_status hsb_start_blas(void);

/* y += alpha x */
void hsb_add_scaled(size_t count, double alpha, const double *x, double *y);

/* The matrices of each of these three calls have the same precision. This is y += alpha x, for two columns. */
void hsb_mixed_add(double alpha, mixed_matrix x, mixed_matrix y);
/* c = op(a) op(b) */
void hsb_mixed_multiply(mixed_matrix a, orientation of_a, mixed_matrix b, orientation of_b, mixed_matrix c);
/* b = op(lower)^-1 b. The size of `lower` is taken from b. */
void hsb_mixed_solve_lower(mixed_matrix lower, orientation of_lower, mixed_matrix b);

/* c = alpha op(a) op(b) + beta c */
void hsb_multiply(double alpha, matrix a, orientation of_a, matrix b, orientation of_b, double beta, matrix c);

/* c = alpha op(a) op(a)' + beta c */
void hsb_gram(double alpha, matrix a, orientation of_a, double beta, matrix c);

/* c += x a x', for a symmetric a. `workspace` has the shape of x. */
void hsb_add_congruent(matrix x, matrix a, matrix workspace, matrix c);

/* b = op(lower)^-1 b from the left, or b op(lower)^-1 from the right. The size of `lower` is taken from b. */
void hsb_solve_lower(matrix_side side, matrix lower, orientation of_lower, matrix b);

/* b = alpha op(lower) b from the left, or alpha b op(lower) from the right. */
void hsb_multiply_lower(double alpha, matrix_side side, matrix lower, orientation of_lower, matrix b);

/* Overwrites a with L, where a = L L'. Returns false if a is not positive definite. */
bool hsb_cholesky(matrix a);

/* Factors a semidefinite a likewise, in the order of the largest pivots, and only while L's diagonal stays above the
 * threshold. Row i of L is row order[i] of a. L has `rank` columns, and the upper triangle is left as it was.
 * Errors: MEMORY. */
hssbem_status hsb_pivoted_cholesky(matrix a, double threshold, size_t *order, size_t *rank);

/* These overwrite L with L^-1, which must exist, and with L' L. In turn they invert L L'. */
void hsb_invert_lower(matrix lower);
void hsb_square_lower(matrix lower);

/* Overwrites a with its eigenvectors, in falling order of their eigenvalues. Errors: MEMORY, BAD_MESH (NaN). */
hssbem_status hsb_eigen(matrix a, double *eigenvalues);

/* Overwrites a, which has no more columns than rows, with an orthonormal basis of its columns. Errors: MEMORY. */
hssbem_status hsb_orthonormalize(matrix a);

/* Overwrites the upper triangle of a tall matrix with the R of its QR factorisation. Errors: MEMORY. */
hssbem_status hsb_triangularize(matrix a);

/* b = a^-1 b, for a general a, which is overwritten. Errors: MEMORY, BAD_MESH (singular). */
hssbem_status hsb_solve_general(matrix a, matrix b);

#endif
