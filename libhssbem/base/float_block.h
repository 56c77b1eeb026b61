/* Blocks that are all in single precision, and so can be computed in a frame: their products and their elimination. */
#ifndef HSB_BASE_FLOAT_BLOCK_H
#define HSB_BASE_FLOAT_BLOCK_H

#include <stdbool.h>

#include "base/block.h"

enum { MAX_ELIMINATED_SIZE = 128 }; /* a row this long is held on the stack, and a byte numbers its entries */

/* The rows are a multiple of PANEL_ROWS, and the columns of COLUMN_STEP. */
static inline block float_block(float *data, size_t rows, size_t columns)
{
    return (block){data, (uint16_t)(rows / PANEL_ROWS), (uint16_t)columns, (uint16_t)columns, 0};
}

static inline float *float_block_at(const block *a, size_t row, size_t column)
{
    return (float *)a->data + (row / PANEL_ROWS * a->columns + column) * PANEL_ROWS + row % PANEL_ROWS;
}

/* The block whose top left corner is this entry. The row starts a panel. */
static inline block float_block_from(const block *a, size_t row, size_t column)
{
    return (block){float_block_at(a, row, column), (uint16_t)(a->panels - row / PANEL_ROWS), a->columns,
                   a->float_columns, 0};
}

/* A symmetric matrix on the three rows of a point. */
typedef struct point_matrix {
    float entries[3][3];
} point_matrix;

typedef struct float_block_kernels {
    /* c = a b, with all rows of c. `inner` and `columns` are multiples of PANEL_ROWS. */
    void (*multiply)(const block *a, const block *b, size_t inner, size_t columns, const block *c);
    /* The first 3 count columns of c = a diag(k). */
    void (*multiply_diagonal)(const block *a, size_t count, const point_matrix *k, const block *c);
    /* Gauss-Jordan elimination, in a square block, of the unknowns from `first` on, with pivots chosen along rows:
     *
     *     [a b]   becomes   [a - b d^-1 c    b d^-1]
     *     [c d]             [    - d^-1 c      d^-1]
     *
     * except that row i of the lower part belongs to the unknown order[i]. Returns false if d is singular. */
    bool (*eliminate)(const block *a, size_t first, uint8_t *order);
} float_block_kernels;

HSB_DECLARE_TARGETS(float_block_kernels, hsb_float_block_kernels);

#endif
