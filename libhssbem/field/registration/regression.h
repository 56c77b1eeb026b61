/* Linear least squares with a Gaussian prior on each unknown, and the variances that are left after it. */
#ifndef HSB_FIELD_REGISTRATION_REGRESSION_H
#define HSB_FIELD_REGISTRATION_REGRESSION_H

#include <stdbool.h>

#include "base/cpu.h"
#include "base/memory.h"

enum { REGRESSION_STEP = 16, REGRESSION_TILE = 4, REGRESSION_BATCH = 64 };

/* All matrices are stored by rows that are `stride` apart. A width is a multiple of REGRESSION_STEP. */
typedef struct regression_kernels {
    /* y[j] += sign * the sum over k of factors[k][j] rows[k], for the REGRESSION_TILE rows j of y. */
    void (*add_products)(size_t count, size_t width, size_t stride, const double *rows, const double *factors,
                         double sign, double *y);
    /* y += the sum over three rows of floats, each times its factor. */
    void (*add_three)(size_t width, size_t stride, const float *rows, const double factors[3], double *y);
} regression_kernels;

HSB_DECLARE_TARGETS(regression_kernels, hsb_regression_kernels);

/* An equation is a row of `count` coefficients and then its right side, scaled so that its noise is 1. */
typedef struct regression {
    const regression_kernels *kernels;
    size_t stride;
    size_t count;
    size_t batch_count;
    double *batch;  /* These equations are not yet in the next. */
    double *normal; /* The upper triangle of the normal equations, and then of their Cholesky factor. */
    double *inverse;
    double *means;
    double *variances;
} regression;

/* There may be up to stride - 1 unknowns. Check the arena before using it. */
regression hsb_regression_allocate(size_t stride, arena *owner);
void hsb_regression_start(regression *system, size_t count);

/* Returns a new equation, of zeros, to be filled in before the next call. */
double *hsb_regression_add(regression *system);

/* Finds the means and the variances, given the precision of each unknown's prior about 0. Returns false if rounding
 * leaves the equations singular. */
bool hsb_regression_solve(regression *system, const double *precisions);

#endif
