/* Arithmetic on arrays of doubles, a vector at a time. */
#include "krylov/double_kernels.h"

#include "base/vector/vector.h"

static double dot(size_t count, const double *x, const double *y)
{
    vdouble even = {0};
    vdouble odd = {0};
    for (size_t i = 0; i < count; i += 2 * DOUBLE_LANES) {
        even += vdouble_load(x + i) * vdouble_load(y + i);
        odd += vdouble_load(x + i + DOUBLE_LANES) * vdouble_load(y + i + DOUBLE_LANES);
    }
    return vdouble_sum(even + odd);
}

static void combine(size_t count, double a, const double *x, double b, double *y)
{
    for (size_t i = 0; i < count; i += DOUBLE_LANES) {
        vdouble_store(a * vdouble_load(x + i) + b * vdouble_load(y + i), y + i);
    }
}

const double_kernels HSB_THIS_TARGET(hsb_double_kernels) = {dot, combine};
