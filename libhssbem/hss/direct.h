/* A direct solver for an HSS matrix with orthonormal row bases, in double precision: the ULV factors of Chandrasekaran,
 * Gu and Pals. Unlike those of ulv.h, they are of the matrix itself, which may be indefinite. */
#ifndef HSB_HSS_DIRECT_H
#define HSB_HSS_DIRECT_H

#include "hss/hss.h"

typedef struct direct_cluster direct_cluster;

/* Returns the largest Frobenius norm of a leaf's diagonal block, beside which a pivot is judged. */
double hsb_largest_leaf(const hss_matrix *a);

/* Finds the factors of each cluster, in the arena. They need the matrix's bases and couplings. Errors: MEMORY, ARGUMENT
 * (singular). */
hssbem_status hsb_direct_factor(const hss_matrix *a, arena *owner, const direct_cluster **factors);

/* b = a^-1 b. Errors: MEMORY. */
hssbem_status hsb_direct_solve(const hss_matrix *a, const direct_cluster *factors, matrix b);

#endif
