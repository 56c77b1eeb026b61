/* The kernels on modes, in double precision. */
#include "compliance/mode_kernels.h"

#include <float.h>
#include <math.h>

#include "base/vector/vector.h"

typedef double real;
typedef vdouble vreal;
enum { LANES = DOUBLE_LANES, GROUP_ROWS = DOUBLE_LANES };

VECTOR_INLINE vreal load_floats(const float *from)
{
    return vdouble_load_floats(from);
}

VECTOR_INLINE vreal square_root(vreal a)
{
    return vdouble_sqrt(a);
}

VECTOR_INLINE void finish_group(const vreal *dots, const float *weights, const float *x, float *z)
{
    const vdouble sum = vdouble_load_floats(x) + vdouble_sums(dots);
    vdouble_store_floats(weights != NULL ? sum * vdouble_load_floats(weights) : sum, z);
}

#include "compliance/mode_sums.h"

static void combine(const float weights[3], const float *rows, const float *start, float *sum)
{
    for (size_t k = 0; k < MAX_MODES; k += FLOAT_LANES) {
        const vfloat two = weights[0] * vfloat_load(rows + k) + weights[1] * vfloat_load(rows + MAX_MODES + k);
        vfloat_store(vfloat_load(start + k) + weights[2] * vfloat_load(rows + 2 * (size_t)MAX_MODES + k) + two,
                     sum + k);
    }
}

/* One in the lanes of the vector that starts at `first` whose index is below `end`, and zero in the rest. */
VECTOR_INLINE vdouble lanes_below(size_t first, size_t end)
{
    static const double ramp[16] = {1, 1, 1, 1, 1, 1, 1, 1};
    return vdouble_load(ramp + 8 - (end > first ? size_min(end - first, DOUBLE_LANES) : 0));
}

/* Elimination on [a, I], in one array: left of the pivot a row holds its part of the second half. */
static void factor(size_t size, double *a)
{
    for (size_t k = 0; k < size; k++) {
        double *const pivot_row = a + k * size;
        const double reciprocal = 1 / (pivot_row[k] > DBL_MIN ? pivot_row[k] : 1);
        for (size_t first = 0; first < size; first += DOUBLE_LANES) {
            const vdouble at_pivot = lanes_below(first, k + 1) - lanes_below(first, k);
            const vdouble others = 1 - at_pivot;
            const vdouble subtracted = reciprocal * (others * vdouble_load(pivot_row + first) + at_pivot);
            for (size_t i = k + 1; i < size; i++) {
                double *const entries = a + i * size + first;
                vdouble_store(others * vdouble_load(entries) - pivot_row[i] * subtracted, entries);
            }
        }
        const double scale = sqrt(reciprocal);
        for (size_t first = 0; first < size; first += DOUBLE_LANES) {
            const vdouble before = lanes_below(first, k);
            const vdouble at_pivot = lanes_below(first, k + 1) - before;
            vdouble_store(scale * (before * vdouble_load(pivot_row + first) + at_pivot), pivot_row + first);
        }
    }
}

static void solve(size_t size, const double *factored, double *x)
{
    for (size_t end = size; end > 0; end -= DOUBLE_LANES) {
        const double *const rows = factored + (end - DOUBLE_LANES) * size;
        vdouble dots[DOUBLE_LANES] = {0};
        for (size_t first = 0; first < end; first += DOUBLE_LANES) {
#pragma GCC unroll 8
            for (size_t j = 0; j < DOUBLE_LANES; j++) {
                dots[j] += vdouble_load(rows + j * size + first) * vdouble_load(x + first);
            }
        }
        vdouble_store(vdouble_sums(dots), x + end - DOUBLE_LANES);
    }
    for (size_t first = 0; first < size; first += DOUBLE_LANES) {
        vdouble totals[2] = {0};
        for (size_t i = first; i < size; i += 2) {
            totals[0] += x[i] * vdouble_load(factored + i * size + first);
            totals[1] += x[i + 1] * vdouble_load(factored + (i + 1) * size + first);
        }
        vdouble_store(totals[0] + totals[1], x + first);
    }
}

const mode_kernels HSB_THIS_TARGET(hsb_mode_kernels) = {{project, expand, gram}, combine, factor, solve};
