/* How far forces on rows are from the answer. */
#ifndef HSB_CONSTRAINT_ERROR_H
#define HSB_CONSTRAINT_ERROR_H

#include "constraint/preconditioner.h"

/* Besides the sides' `pushed` and `moved`, which are up to date. */
typedef struct error_evidence {
    double force_square;
    double force_energy; /* forces . multiply(forces) */
    double residual_energy;
    const double *correction_amounts;
    size_t iterations;
} error_evidence;

/* An estimate, from 0 to 1, to compare with the tolerance. */
double hsb_row_error(const row_problem *problem, const preconditioner *inverse, const error_evidence *evidence);

#endif
