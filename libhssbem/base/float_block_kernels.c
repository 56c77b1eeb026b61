/* Products and elimination of blocks in single precision. Every loop runs down columns, a vector of rows at a time. */
#include <math.h>

#include "base/float_block.h"
#include "base/vector/vector.h"

enum { TILE_COLUMNS = 8 }; /* enough sums to hide the latency of the multiply-adds */

static size_t row_count(const block *a)
{
    return (size_t)a->panels * PANEL_ROWS;
}

VECTOR_INLINE void multiply_tile(const float *a_rows, const block *b, size_t inner, size_t column, float *c_tile)
{
    vfloat sums[TILE_COLUMNS] = {0};
    for (size_t first = 0; first < inner; first += PANEL_ROWS) {
        const float *const b_tile = float_block_at(b, first, column);
#pragma GCC unroll 4
        for (size_t i = 0; i < PANEL_ROWS; i++) {
            const vfloat entries = vfloat_load(a_rows + (first + i) * PANEL_ROWS);
#pragma GCC unroll 8
            for (size_t j = 0; j < TILE_COLUMNS; j++) {
                sums[j] += entries * b_tile[j * PANEL_ROWS + i];
            }
        }
    }
#pragma GCC unroll 8
    for (size_t j = 0; j < TILE_COLUMNS; j++) {
        vfloat_store(sums[j], c_tile + j * PANEL_ROWS);
    }
}

static void multiply(const block *a, const block *b, size_t inner, size_t columns, const block *c)
{
    for (size_t row = 0; row < row_count(c); row += FLOAT_LANES) {
        for (size_t column = 0; column < columns; column += TILE_COLUMNS) {
            multiply_tile(float_block_at(a, row, 0), b, inner, column, float_block_at(c, row, column));
        }
    }
}

static void multiply_diagonal(const block *a, size_t count, const point_matrix *k, const block *c)
{
    for (size_t row = 0; row < row_count(c); row += FLOAT_LANES) {
        const float *from = float_block_at(a, row, 0);
        float *to = float_block_at(c, row, 0);
        for (size_t point = 0; point < count; point++, from += 3 * PANEL_ROWS) {
            const vfloat x = vfloat_load(from);
            const vfloat y = vfloat_load(from + PANEL_ROWS);
            const vfloat z = vfloat_load(from + 2 * PANEL_ROWS);
            for (size_t j = 0; j < 3; j++, to += PANEL_ROWS) {
                const float *const factors = k[point].entries[j];
                vfloat_store(x * factors[0] + y * factors[1] + z * factors[2], to);
            }
        }
    }
}

/* Copies a row, and returns the column of its largest entry from the diagonal on. */
static size_t read_row(const block *a, size_t row, float *entries)
{
    const float *const from = float_block_at(a, row, 0);
    for (size_t j = 0; j < row; j++) {
        entries[j] = from[j * PANEL_ROWS];
    }
    size_t largest = row;
    float size = 0;
    for (size_t j = row; j < a->columns; j++) {
        entries[j] = from[j * PANEL_ROWS];
        if (fabsf(entries[j]) > size) {
            size = fabsf(entries[j]);
            largest = j;
        }
    }
    return largest;
}

/* Swaps the pivot's column onto the diagonal at `step`, and exchanges that unknown with that equation. */
static void exchange(const block *a, size_t step, size_t pivot, float *pivot_row)
{
    const size_t columns = a->columns;
    const float inverse = 1 / pivot_row[pivot];
    pivot_row[pivot] = pivot_row[step];
    for (size_t row = 0; row < row_count(a); row += FLOAT_LANES) {
        float *const entries = float_block_at(a, row, 0);
        vfloat factors = vfloat_load(entries + pivot * PANEL_ROWS) * inverse;
        vfloat kept = 1 - (vfloat){0};
        if (step / FLOAT_LANES == row / FLOAT_LANES) {
            factors[step - row] = inverse;
            kept[step - row] = 0;
        }
        vfloat_store(vfloat_load(entries + step * PANEL_ROWS), entries + pivot * PANEL_ROWS);
#pragma GCC unroll 8
        for (size_t j = 0; j < columns; j++) {
            float *const column = entries + j * PANEL_ROWS;
            vfloat_store(kept * vfloat_load(column) - factors * pivot_row[j], column);
        }
        vfloat_store(factors, entries + step * PANEL_ROWS);
    }
}

static bool eliminate(const block *a, size_t first, uint8_t *order)
{
    for (size_t i = first; i < a->columns; i++) {
        order[i] = (uint8_t)i;
    }
    for (size_t step = first; step < a->columns; step++) {
        float pivot_row[MAX_ELIMINATED_SIZE];
        const size_t pivot = read_row(a, step, pivot_row);
        if (!isnormal(pivot_row[pivot])) {
            return false;
        }
        exchange(a, step, pivot, pivot_row);
        const uint8_t unknown = order[pivot];
        order[pivot] = order[step];
        order[step] = unknown;
    }
    return true;
}

const float_block_kernels HSB_THIS_TARGET(hsb_float_block_kernels) = {multiply, multiply_diagonal, eliminate};
