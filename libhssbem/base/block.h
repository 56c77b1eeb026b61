/* Small matrices packed for a frame, and their products with vectors of floats. */
#ifndef HSB_BASE_BLOCK_H
#define HSB_BASE_BLOCK_H

#include <stddef.h>
#include <stdint.h>

#include "base/cpu.h"
#include "base/matrix.h"
#include "base/sizes.h"

enum { PANEL_ROWS = 16, COLUMN_STEP = 4 };

/* The rows are cut into panels, and each panel holds its columns one after the other: the first in single precision,
 * the rest in half. So any top left corner is read in whole cache lines, with no gaps but those between panels. The
 * counts of columns are multiples of COLUMN_STEP, and padding is zero. */
typedef struct block {
    void *data;
    uint16_t panels;
    uint16_t columns;
    uint16_t float_columns;
    uint16_t gap; /* A part of another block has the bytes of this many half columns between its panels. */
} block;

enum { HALF_COLUMN_BYTES = PANEL_ROWS * sizeof(uint16_t) };

static inline size_t block_panel_bytes(const block *a)
{
    return HALF_COLUMN_BYTES * ((size_t)a->columns + a->float_columns);
}

static inline size_t block_stride(const block *a)
{
    return block_panel_bytes(a) + HALF_COLUMN_BYTES * (size_t)a->gap;
}

/* Returns a view of a block from one of its panels on. */
static inline block block_from_panel(block a, size_t first)
{
    a.data = (char *)a.data + first * block_stride(&a);
    a.panels = (uint16_t)(a.panels - first);
    return a;
}

/* Returns a view of some columns of a block. Both numbers are multiples of COLUMN_STEP. */
static inline block block_columns(block a, size_t first, size_t count)
{
    const size_t floats_before = size_min(first, a.float_columns);
    const size_t floats = size_min(first + count, a.float_columns) - floats_before;
    return (block){(char *)a.data + HALF_COLUMN_BYTES * (first + floats_before), a.panels, (uint16_t)count,
                   (uint16_t)floats, (uint16_t)((size_t)a.gap + a.columns + a.float_columns - count - floats)};
}

/* The part of a block that a product uses. Vectors along the rows are padded to whole panels. */
typedef struct block_corner {
    size_t rows;
    size_t columns; /* a multiple of COLUMN_STEP */
} block_corner;

/* In these formulas, r marks the part of a vector along a block's rows, and c the part along its columns. */
typedef enum step_kind {
    STEP_ERASE,      /* y_r = 0 */
    STEP_REPLACE,    /* y_r = a x_c */
    STEP_AS_IS,      /* y_r += a x_c */
    STEP_TRANSPOSED, /* y_c += a' x_r */
    STEP_BOTH        /* the last two, in one reading of a */
} step_kind;

typedef struct block_step {
    block entries;
    uint32_t first_row;
    uint32_t first_column;
    uint32_t row_count; /* The rest of the last panel may be left out. */
    step_kind kind;
} block_step;

typedef struct block_kernels {
    /* y = a x */
    void (*multiply)(const block *a, block_corner used, const float *x, float *y);
    /* y += a x */
    void (*add_product)(const block *a, block_corner used, const float *x, float *y);
    /* w += a' v */
    void (*add_transposed)(const block *a, block_corner used, const float *v, float *w);
    /* Zeroes an array of whole panels. */
    void (*clear)(size_t count, float *x);
    /* Takes steps in order. x and y may be one array, if no step reads what it writes. */
    void (*run)(size_t count, const block_step *steps, const float *x, float *y);
} block_kernels;

HSB_DECLARE_TARGETS(block_kernels, hsb_block_kernels);

/* Returns how many columns must stay in single precision, if rounding may move each column, times its weight, by this
 * much. NULL weights are ones. */
size_t hsb_block_float_columns(matrix entries, const double *weights, double allowed_error);

/* Fills a block whose memory is zero. */
void hsb_block_fill(matrix entries, const block *a);

/* Copies the top left corner of a block, as far as `entries` reach. */
void hsb_block_read(const block *a, matrix entries);

#endif
