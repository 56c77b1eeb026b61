/* The small problem of GMRES: the least |b e_1 - H y|, for a Hessenberg matrix H that grows by a column in each step.
 */
#ifndef HSB_KRYLOV_HESSENBERG_H
#define HSB_KRYLOV_HESSENBERG_H

#include "base/matrix.h"

typedef struct hessenberg {
    matrix columns;     /* H, which Givens rotations keep triangular */
    double *right_side; /* the caller puts b first */
    double *cosines;
    double *sines;
    double *collected; /* the y that the caller has */
    double *change;
} hessenberg;

/* Allocates a problem of up to this many columns. Check the arena before using it. */
hessenberg hsb_hessenberg_allocate(size_t max_columns, arena *owner);

/* Takes in a column that the caller has filled down to the diagonal, and that has `below` under it. Returns the least
 * residual. */
double hsb_hessenberg_add(const hessenberg *problem, size_t index, double below);

/* Returns how y has changed since the last call. */
const double *hsb_hessenberg_collect(const hessenberg *problem, size_t column_count);

#endif
