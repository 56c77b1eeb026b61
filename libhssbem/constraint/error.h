/* How far forces on rows are from the answer. */
#ifndef HSB_CONSTRAINT_ERROR_H
#define HSB_CONSTRAINT_ERROR_H

#include "constraint/preconditioner.h"

/* What the estimate needs besides the modal forces and displacements, which are up to date. */
typedef struct error_evidence {
    double force_square;
    double force_energy; /* forces' W forces */
    double residual_energy;
    const double *correction_amounts;
    size_t iterations;
} error_evidence;

/* An estimate, from 0 to 1, to compare with the tolerance. */
double hsb_row_error(const row_system *system, const preconditioner *inverse, const error_evidence *evidence);

#endif
