/* Arithmetic on arrays, a vector at a time. */
#include "base/array_kernels.h"

#include "base/vector/vector.h"

static float dot(size_t count, const float *x, const float *y)
{
    /* Narrow vectors get several sums, which hide the latency of the multiply-adds. */
    vfloat sums[ARRAY_STEP / FLOAT_LANES] = {0};
    for (size_t i = 0; i < count; i += ARRAY_STEP) {
        for (size_t k = 0; k < ARRAY_STEP; k += FLOAT_LANES) {
            sums[k / FLOAT_LANES] += vfloat_load(x + i + k) * vfloat_load(y + i + k);
        }
    }
    for (size_t k = 1; k < ARRAY_STEP / FLOAT_LANES; k++) {
        sums[0] += sums[k];
    }
    return vfloat_sum(sums[0]);
}

static void combine(size_t count, float a, const float *x, float b, float *y)
{
    for (size_t i = 0; i < count; i += FLOAT_LANES) {
        vfloat_store(a * vfloat_load(x + i) + b * vfloat_load(y + i), y + i);
    }
}

static void multiply_add(size_t count, const float *w, const float *x, const float *y, float *z)
{
    for (size_t i = 0; i < count; i += FLOAT_LANES) {
        vfloat_store(vfloat_load(w + i) * vfloat_load(x + i) + vfloat_load(y + i), z + i);
    }
}

const array_kernels HSB_THIS_TARGET(hsb_array_kernels) = {dot, combine, multiply_add};
