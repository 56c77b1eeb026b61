/* The sums over the rows of modes, in either precision. Each is inlined once for each width, so that its totals stay in
 * registers. The file that includes this has defined the types `real` and `vreal`, LANES, GROUP_ROWS, and:
 *
 *   vreal load_floats(const float *), vreal square_root(vreal)
 *   void finish_group(const vreal *dots, const float *weights, const float *x, float *z)
 *       z = weights (x + the sum of the lanes of dots), for GROUP_ROWS rows; NULL weights are ones */
#ifndef HSB_COMPLIANCE_MODE_SUMS_H
#define HSB_COMPLIANCE_MODE_SUMS_H

#include "base/sizes.h"

enum {
    MAX_VECTORS = MAX_MODES / LANES,
    GRAM_COLUMNS = 8, /* at a time: enough sums to keep the multiply-adds busy */
    GRAM_ROWS = 64    /* at a time: they stay in the first cache */
};

#define FOR_EACH_VECTOR(v, width) _Pragma("GCC unroll 16") for (size_t v = 0; (v) < (width) / LANES; (v)++)
#define WITH_WIDTH(width, function, ...)                                                                               \
    ((width) == FEW_MODES ? function(FEW_MODES, __VA_ARGS__) : function(MAX_MODES, __VA_ARGS__))

typedef union mode_row {
    real at[MAX_MODES];
    vreal vectors[MAX_VECTORS];
} mode_row;

typedef double wide_vector __attribute__((vector_size(LANES * sizeof(double))));

VECTOR_INLINE void add_to_doubles(vreal value, double *sums)
{
    wide_vector total;
    memcpy(&total, sums, sizeof total);
    total += __builtin_convertvector(value, wide_vector);
    memcpy(sums, &total, sizeof total);
}

VECTOR_INLINE void project_of_width(size_t width, const mode_rows *u, const float *weights, const float *x,
                                    double *sums)
{
    /* Eight totals hide the latency of the multiply-adds, and more would not fit the registers. */
    const size_t turns = size_min(size_divide_up(8 * (size_t)LANES, width), 4);
    vreal totals[4][MAX_VECTORS] = {0};
    for (size_t i = 0; i < u->count; i += LANES) {
        real factors[LANES];
        const vreal given = weights != NULL ? load_floats(x + i) * load_floats(weights + i) : load_floats(x + i);
        memcpy(factors, &given, sizeof factors);
#pragma GCC unroll 16
        for (size_t j = 0; j < LANES; j++) {
            FOR_EACH_VECTOR (v, width) {
                totals[j % turns][v] += factors[j] * load_floats(u->rows[i + j] + v * LANES);
            }
        }
    }
    memset(sums, 0, width * sizeof *sums);
    FOR_EACH_VECTOR (v, width) {
        add_to_doubles((totals[0][v] + totals[1][v]) + (totals[2][v] + totals[3][v]), sums + v * LANES);
    }
}

static void project(const mode_rows *u, const float *weights, const float *x, double *sums)
{
    WITH_WIDTH(u->width, project_of_width, u, weights, x, sums);
}

VECTOR_INLINE void expand_of_width(size_t width, const mode_rows *u, const float *weights, const float *x,
                                   double factor, const double *amounts, float *z)
{
    vreal scaled[MAX_VECTORS];
    FOR_EACH_VECTOR (v, width) {
        wide_vector given;
        memcpy(&given, amounts + v * LANES, sizeof given);
        scaled[v] = __builtin_convertvector(factor * given, vreal);
    }
    for (size_t i = 0; i < u->count; i += GROUP_ROWS) {
        vreal dots[GROUP_ROWS] = {0};
#pragma GCC unroll 8
        for (size_t j = 0; j < GROUP_ROWS; j++) {
            FOR_EACH_VECTOR (v, width) {
                dots[j] += scaled[v] * load_floats(u->rows[i + j] + v * LANES);
            }
        }
        finish_group(dots, weights != NULL ? weights + i : NULL, x + i, z + i);
    }
}

static void expand(const mode_rows *u, const float *weights, const float *x, double factor, const double *amounts,
                   float *z)
{
    WITH_WIDTH(u->width, expand_of_width, u, weights, x, factor, amounts, z);
}

/* Adds to the tile of the Gram matrix that starts at a column, and at a vector of entries. */
VECTOR_INLINE void add_tile(const mode_row *left, const mode_row *right, size_t count, size_t column, size_t vector,
                            size_t size, double *block)
{
    vreal sums[GRAM_COLUMNS] = {0};
    for (size_t i = 0; i < count; i++) {
#pragma GCC unroll 8
        for (size_t j = 0; j < GRAM_COLUMNS; j++) {
            sums[j] += left[i].at[column + j] * right[i].vectors[vector];
        }
    }
#pragma GCC unroll 8
    for (size_t j = 0; j < GRAM_COLUMNS; j++) {
        add_to_doubles(sums[j], block + (column + j) * size + vector * LANES);
    }
}

VECTOR_INLINE void scale_rows(size_t width, const float *const *rows, const size_t *chosen, size_t count,
                              const real *factors, mode_row *scaled)
{
    for (size_t i = 0; i < count; i++) {
        FOR_EACH_VECTOR (v, width) {
            scaled[i].vectors[v] = factors[chosen[i]] * load_floats(rows[chosen[i]] + v * LANES);
        }
    }
}

static void gram(const mode_rows *u, const mode_rows *v, const float *weights, size_t size, double *block)
{
    for (size_t first = 0; first < u->count; first += GRAM_ROWS) {
        const size_t taken = size_min(GRAM_ROWS, u->count - first);
        real roots[GRAM_ROWS];
        for (size_t i = 0; i < taken; i += LANES) {
            const vreal some = square_root(load_floats(weights + first + i));
            memcpy(roots + i, &some, sizeof some);
        }
        size_t chosen[GRAM_ROWS];
        size_t count = 0;
        for (size_t i = 0; i < taken; i++) {
            chosen[count] = i;
            count += weights[first + i] > 0 && u->rows[first + i] != hsb_no_modes && v->rows[first + i] != hsb_no_modes;
        }
        mode_row rows[2][GRAM_ROWS];
        WITH_WIDTH(u->width, scale_rows, u->rows + first, chosen, count, roots, rows[0]);
        if (u != v) {
            WITH_WIDTH(v->width, scale_rows, v->rows + first, chosen, count, roots, rows[1]);
        }
        for (size_t column = 0; count > 0 && column < u->width; column += GRAM_COLUMNS) {
            for (size_t vector = u == v ? column / LANES : 0; vector < v->width / LANES; vector++) {
                add_tile(rows[0], rows[u != v], count, column, vector, size, block);
            }
        }
    }
}

#endif
