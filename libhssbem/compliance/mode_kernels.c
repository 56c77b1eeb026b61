/* The kernels on modes. Each is inlined once for each width, so that its sums stay in registers. */
#include "compliance/mode_kernels.h"

#include <float.h>
#include <math.h>

#include "base/sizes.h"
#include "base/vector/vector.h"

enum {
    MAX_VECTORS = MAX_MODES / DOUBLE_LANES,
    GRAM_COLUMNS = 8, /* at a time: enough sums to keep the multiply-adds busy */
    GRAM_ROWS = 64    /* at a time: they stay in the first cache */
};

#define FOR_EACH_VECTOR(v, width) _Pragma("GCC unroll 16") for (size_t v = 0; (v) < (width) / DOUBLE_LANES; (v)++)
#define WITH_WIDTH(width, function, ...)                                                                               \
    ((width) == FEW_MODES ? function(FEW_MODES, __VA_ARGS__) : function(MAX_MODES, __VA_ARGS__))

VECTOR_INLINE void project_of_width(size_t width, const mode_rows *u, const float *weights, const float *x,
                                    double *sums)
{
    vdouble totals[2][MAX_VECTORS] = {0};
    for (size_t i = 0; i < u->count; i += DOUBLE_LANES) {
        double factors[DOUBLE_LANES];
        const vdouble given = vdouble_load_floats(x + i);
        vdouble_store(weights != NULL ? given * vdouble_load_floats(weights + i) : given, factors);
#pragma GCC unroll 8
        for (size_t j = 0; j < DOUBLE_LANES; j++) {
            FOR_EACH_VECTOR (v, width) {
                totals[j % 2][v] += factors[j] * vdouble_load_floats(u->rows[i + j] + v * DOUBLE_LANES);
            }
        }
    }
    FOR_EACH_VECTOR (v, width) {
        vdouble_store(totals[0][v] + totals[1][v], sums + v * DOUBLE_LANES);
    }
}

static void project(const mode_rows *u, const float *weights, const float *x, double *sums)
{
    WITH_WIDTH(u->width, project_of_width, u, weights, x, sums);
}

VECTOR_INLINE void expand_of_width(size_t width, const mode_rows *u, const float *weights, const float *x,
                                   double factor, const double *amounts, float *z)
{
    vdouble scaled[MAX_VECTORS];
    FOR_EACH_VECTOR (v, width) {
        scaled[v] = factor * vdouble_load(amounts + v * DOUBLE_LANES);
    }
    for (size_t i = 0; i < u->count; i += DOUBLE_LANES) {
        vdouble dots[DOUBLE_LANES] = {0};
#pragma GCC unroll 8
        for (size_t j = 0; j < DOUBLE_LANES; j++) {
            FOR_EACH_VECTOR (v, width) {
                dots[j] += scaled[v] * vdouble_load_floats(u->rows[i + j] + v * DOUBLE_LANES);
            }
        }
        const vdouble sum = vdouble_load_floats(x + i) + vdouble_sums(dots);
        vdouble_store_floats(weights != NULL ? sum * vdouble_load_floats(weights + i) : sum, z + i);
    }
}

static void expand(const mode_rows *u, const float *weights, const float *x, double factor, const double *amounts,
                   float *z)
{
    WITH_WIDTH(u->width, expand_of_width, u, weights, x, factor, amounts, z);
}

static void combine(const float weights[3], const float *rows, const float *start, float *sum)
{
    for (size_t k = 0; k < MAX_MODES; k += FLOAT_LANES) {
        const vfloat two = weights[0] * vfloat_load(rows + k) + weights[1] * vfloat_load(rows + MAX_MODES + k);
        vfloat_store(vfloat_load(start + k) + weights[2] * vfloat_load(rows + 2 * (size_t)MAX_MODES + k) + two,
                     sum + k);
    }
}

/* Adds to the tile of the Gram matrix that starts at [column][entry]. */
VECTOR_INLINE void add_tile(const mode_vector *left, const mode_vector *right, size_t count, size_t column,
                            size_t entry, size_t size, double *block)
{
    vdouble sums[GRAM_COLUMNS];
#pragma GCC unroll 8
    for (size_t j = 0; j < GRAM_COLUMNS; j++) {
        sums[j] = vdouble_load(block + (column + j) * size + entry);
    }
    for (size_t i = 0; i < count; i++) {
#pragma GCC unroll 8
        for (size_t j = 0; j < GRAM_COLUMNS; j++) {
            sums[j] += left[i].at[column + j] * vdouble_load(right[i].at + entry);
        }
    }
#pragma GCC unroll 8
    for (size_t j = 0; j < GRAM_COLUMNS; j++) {
        vdouble_store(sums[j], block + (column + j) * size + entry);
    }
}

VECTOR_INLINE void widen_rows(size_t width, const float *const *rows, const size_t *chosen, size_t count,
                              const double *factors, mode_vector *widened)
{
    for (size_t i = 0; i < count; i++) {
        FOR_EACH_VECTOR (v, width) {
            vdouble_store(factors[chosen[i]] * vdouble_load_floats(rows[chosen[i]] + v * DOUBLE_LANES),
                          widened[i].at + v * DOUBLE_LANES);
        }
    }
}

static void gram(const mode_rows *u, const mode_rows *v, const float *weights, size_t size, double *block)
{
    for (size_t first = 0; first < u->count; first += GRAM_ROWS) {
        const size_t taken = size_min(GRAM_ROWS, u->count - first);
        double roots[GRAM_ROWS];
        for (size_t i = 0; i < taken; i += DOUBLE_LANES) {
            vdouble_store(vdouble_sqrt(vdouble_load_floats(weights + first + i)), roots + i);
        }
        size_t chosen[GRAM_ROWS];
        size_t count = 0;
        for (size_t i = 0; i < taken; i++) {
            chosen[count] = i;
            count += weights[first + i] > 0 && u->rows[first + i] != hsb_no_modes && v->rows[first + i] != hsb_no_modes;
        }
        _Alignas(VECTOR_BYTES) mode_vector rows[2][GRAM_ROWS];
        WITH_WIDTH(u->width, widen_rows, u->rows + first, chosen, count, roots, rows[0]);
        if (u != v) {
            WITH_WIDTH(v->width, widen_rows, v->rows + first, chosen, count, roots, rows[1]);
        }
        for (size_t column = 0; count > 0 && column < u->width; column += GRAM_COLUMNS) {
            for (size_t entry = u == v ? column : 0; entry < v->width; entry += DOUBLE_LANES) {
                add_tile(rows[0], rows[u != v], count, column, entry, size, block);
            }
        }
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

const mode_kernels HSB_THIS_TARGET(hsb_mode_kernels) = {project, expand, combine, gram, factor, solve};
