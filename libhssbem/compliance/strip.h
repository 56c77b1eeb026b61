/* A strip is several vectors of floats side by side, so that one reading of a matrix serves them all. */
#ifndef HSB_COMPLIANCE_STRIP_H
#define HSB_COMPLIANCE_STRIP_H

#include "base/array_kernels.h"

/* Its rows follow each other, and their width is a multiple of ARRAY_STEP. */
typedef struct strip {
    float *at;
    size_t width;
} strip;

static inline float *strip_row(strip x, size_t row)
{
    return x.at + row * x.width;
}

static inline strip strip_from(strip x, size_t row)
{
    return (strip){strip_row(x, row), x.width};
}

/* Entry (i, j) is at[i * row_step + j * column_step]. */
typedef struct float_matrix {
    const float *at;
    size_t rows;
    size_t columns;
    size_t row_step;
    size_t column_step;
} float_matrix;

typedef struct strip_kernels {
    /* y += factor a x, where x has the width of y. */
    void (*add_product)(float factor, float_matrix a, const float *x, strip y);
} strip_kernels;

HSB_DECLARE_TARGETS(strip_kernels, hsb_strip_kernels);

#endif
