/* LU factors that serve many solves, by LAPACK. Neither a frame nor a parallel task may call these. */
#ifndef HSB_BASE_LU_H
#define HSB_BASE_LU_H

#include "base/lapack.h"

typedef struct lu_factors {
    matrix factors;
    int *pivots;
} lu_factors;

/* Overwrites a, which is not empty, with its factors. Errors: MEMORY, BAD_MESH (singular). */
hssbem_status hsb_lu(matrix a, arena *owner, lu_factors *lu);

/* b = op(a)^-1 b */
void hsb_lu_solve(const lu_factors *lu, orientation of_a, matrix b);

#endif
