/* Products with a tall matrix U of a few modes, which is given as a pointer to each of its rows. */
#ifndef HSB_COMPLIANCE_MODE_KERNELS_H
#define HSB_COMPLIANCE_MODE_KERNELS_H

#include <stddef.h>

#include "base/cpu.h"

enum { FEW_MODES = 16, MAX_MODES = 32 };

typedef struct mode_rows {
    const float **rows;
    size_t count; /* a multiple of ARRAY_STEP */
    size_t width; /* FEW_MODES or MAX_MODES */
} mode_rows;

/* A number for each mode. */
typedef struct mode_vector {
    double at[MAX_MODES];
} mode_vector;

/* A row that is all zeros. Rows that point to it are skipped where that is faster. */
extern const float hsb_no_modes[MAX_MODES];

/* Square matrices are stored by rows, and their size is a multiple of FEW_MODES. */
typedef struct mode_sums {
    /* sums = U' diag(weights) x. NULL weights are ones. */
    void (*project)(const mode_rows *u, const float *weights, const float *x, double *sums);
    /* z = diag(weights) (x + factor U amounts). NULL weights are ones. */
    void (*expand)(const mode_rows *u, const float *weights, const float *x, double factor, const double *amounts,
                   float *z);
    /* Adds U' diag(weights) V to a block of a square matrix. If they are one, only its upper triangle is right. */
    void (*gram)(const mode_rows *u, const mode_rows *v, const float *weights, size_t size, double *block);
} mode_sums;

typedef struct mode_kernels {
    /* These are in double precision, since the modes of a slender body are softer than the rest by more than single
     * precision spans. */
    mode_sums sums;
    /* sum = start + the weighted sum of three consecutive rows of MAX_MODES. */
    void (*combine)(const float weights[3], const float *rows, const float *start, float *sum);
    /* Overwrites the upper triangle of a positive definite matrix with the lower triangular X, where its inverse is
     * X'X. The rest must be finite. */
    void (*factor)(size_t size, double *a);
    /* x = X'X x */
    void (*solve)(size_t size, const double *factored, double *x);
} mode_kernels;

HSB_DECLARE_TARGETS(mode_kernels, hsb_mode_kernels);
/* These are twice as fast, and serve where no mode is that soft. */
HSB_DECLARE_TARGETS(mode_sums, hsb_single_mode_sums);

#endif
