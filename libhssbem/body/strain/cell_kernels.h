/* The dense arithmetic of the cells. A vector over them has a width that is a multiple of ARRAY_STEP. */
#ifndef HSB_BODY_STRAIN_CELL_KERNELS_H
#define HSB_BODY_STRAIN_CELL_KERNELS_H

#include <stdbool.h>

#include "base/mat3.h"
#include "compliance/mode_kernels.h"

enum { TILE_ROWS = 8 };

/* A symmetric matrix is kept in tiles: its lower triangle as panels of TILE_ROWS rows, each stored by columns as far
 * as the end of its diagonal tile. */
static inline size_t tiled_offset(size_t row, size_t column)
{
    const size_t panel = row / TILE_ROWS;
    return (panel * (panel + 1) / 2 * TILE_ROWS + column) * TILE_ROWS + row % TILE_ROWS;
}

typedef struct cell_kernels {
    /* Cholesky's method, which spoils the tiles. Single precision serves for the factor, whose condition number is the
     * root of theirs. Returns false, and leaves the factor alone, if they are not positive definite. */
    bool (*factor)(size_t width, double *tiles, float *factored);
    void (*solve)(size_t width, const float *factored, double *x);
    /* y = tiles x. This reads the diagonal tiles whole. */
    void (*multiply_tiles)(size_t width, const double *tiles, const double *x, double *y);
    /* tiles += A' diag(weights) A, where A has `count` rows. */
    void (*add_dyads)(size_t count, size_t width, const double *a, const double *weights, double *tiles);

    /* y = A x, where A is stored by rows of any length. */
    void (*multiply)(size_t count, size_t length, const double *a, const double *x, double *y);
    /* y += factor A' x */
    void (*add_transposed)(size_t count, size_t width, const double *a, double factor, const double *x, double *y);

    /* y = R' x, for each of some matrices. */
    void (*turn_back)(size_t count, const mat3 *rotation, const mat3 *x, mat3 *y);
    /* y += R x for each. Returns the sum of the cross products of the columns of `arms` with those of x. */
    vec3 (*add_turned)(size_t count, const mat3 *rotation, const mat3 *x, const mat3 *arms, mat3 *y);
} cell_kernels;

HSB_DECLARE_TARGETS(cell_kernels, hsb_cell_kernels);

#endif
