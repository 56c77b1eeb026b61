/* Views of dense matrices of doubles, stored by columns. */
#ifndef HSB_BASE_MATRIX_H
#define HSB_BASE_MATRIX_H

#include <stddef.h>

#include "base/memory.h"
#include "base/vec3.h"

typedef struct matrix {
    double *data;
    size_t rows;
    size_t columns;
    size_t stride; /* from one column to the next */
} matrix;

static inline double *matrix_at(matrix a, size_t row, size_t column)
{
    return a.data + column * a.stride + row;
}

static inline matrix matrix_view(double *data, size_t rows, size_t columns)
{
    return (matrix){data, rows, columns, rows};
}

static inline matrix matrix_block(matrix a, size_t first_row, size_t first_column, size_t rows, size_t columns)
{
    return (matrix){matrix_at(a, first_row, first_column), rows, columns, a.stride};
}

static inline matrix matrix_rows(matrix a, size_t first, size_t count)
{
    return matrix_block(a, first, 0, count, a.columns);
}

static inline matrix matrix_columns(matrix a, size_t first, size_t count)
{
    return matrix_block(a, 0, first, a.rows, count);
}

/* Allocates a matrix of zeros. Check the arena before using it. */
static inline matrix matrix_allocate(arena *owner, size_t rows, size_t columns)
{
    return matrix_view(HSB_ALLOCATE(owner, rows * columns, double), rows, columns);
}

/* These are for a matrix with three rows for each point. */
static inline vec3 matrix_vector(matrix a, size_t point, size_t column)
{
    return vec3_load(matrix_at(a, 3 * point, column));
}

static inline void matrix_add_vector(matrix a, size_t point, size_t column, double factor, vec3 added)
{
    vec3_store(vec3_add_scaled(matrix_vector(a, point, column), factor, added), matrix_at(a, 3 * point, column));
}

static inline matrix matrix_point_rows(matrix a, size_t first_point, size_t count)
{
    return matrix_rows(a, 3 * first_point, 3 * count);
}

/* Returns the sum of the squares of the entries. */
double hsb_matrix_square(matrix a);
void hsb_matrix_zero(matrix a);
void hsb_matrix_copy(matrix from, matrix to);
/* to += factor from */
void hsb_matrix_add(double factor, matrix from, matrix to);
void hsb_matrix_clear(matrix a);
void hsb_matrix_negate(matrix a);
void hsb_matrix_transpose(matrix from, matrix to);
/* Fills the upper triangle from the lower. */
void hsb_matrix_mirror(matrix a);
/* a += a' */
void hsb_matrix_add_transpose(matrix a);
/* a = diag(row_factors) a diag(column_factors). NULL stands for ones. */
void hsb_matrix_scale(const double *row_factors, matrix a, const double *column_factors);
/* Rounds each entry into  to[row row_step + column column_step]. */
void hsb_matrix_narrow(matrix from, size_t row_step, size_t column_step, float *to);

#endif
