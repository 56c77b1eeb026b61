/* Arithmetic on arrays of doubles whose lengths are multiples of DOUBLE_STEP. */
#ifndef HSB_KRYLOV_DOUBLE_KERNELS_H
#define HSB_KRYLOV_DOUBLE_KERNELS_H

#include <stddef.h>

#include "base/cpu.h"

enum { DOUBLE_STEP = 16 }; /* two of the widest vectors */

typedef struct double_kernels {
    double (*dot)(size_t count, const double *x, const double *y);
    /* y = a x + b y */
    void (*combine)(size_t count, double a, const double *x, double b, double *y);
} double_kernels;

HSB_DECLARE_TARGETS(double_kernels, hsb_double_kernels);

#endif
