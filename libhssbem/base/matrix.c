/* Moving the entries of dense matrices. */
#include "base/matrix.h"

#include <string.h>

#include "base/sizes.h"

enum { TILE = 32 }; /* two tiles fit in the first cache */

double hsb_matrix_square(matrix a)
{
    double sum = 0;
    for (size_t j = 0; j < a.columns; j++) {
        for (size_t i = 0; i < a.rows; i++) {
            sum += *matrix_at(a, i, j) * *matrix_at(a, i, j);
        }
    }
    return sum;
}

void hsb_matrix_zero(matrix a)
{
    for (size_t j = 0; j < a.columns; j++) {
        memset(matrix_at(a, 0, j), 0, a.rows * sizeof(double));
    }
}

void hsb_matrix_copy(matrix from, matrix to)
{
    for (size_t j = 0; j < from.columns; j++) {
        memcpy(matrix_at(to, 0, j), matrix_at(from, 0, j), from.rows * sizeof(double));
    }
}

void hsb_matrix_add(double factor, matrix from, matrix to)
{
    for (size_t j = 0; j < from.columns; j++) {
        for (size_t i = 0; i < from.rows; i++) {
            *matrix_at(to, i, j) += factor * *matrix_at(from, i, j);
        }
    }
}

void hsb_matrix_clear(matrix a)
{
    for (size_t j = 0; j < a.columns; j++) {
        memset(matrix_at(a, 0, j), 0, a.rows * sizeof(double));
    }
}

void hsb_matrix_negate(matrix a)
{
    for (size_t j = 0; j < a.columns; j++) {
        double *const column = matrix_at(a, 0, j);
        for (size_t i = 0; i < a.rows; i++) {
            column[i] = -column[i];
        }
    }
}

void hsb_matrix_transpose(matrix from, matrix to)
{
    for (size_t first = 0; first < from.columns; first += TILE) {
        const size_t end = size_min(first + TILE, from.columns);
        for (size_t i = 0; i < from.rows; i++) {
            for (size_t j = first; j < end; j++) {
                *matrix_at(to, j, i) = *matrix_at(from, i, j);
            }
        }
    }
}

void hsb_matrix_mirror(matrix a)
{
    for (size_t first = 0; first < a.columns; first += TILE) {
        for (size_t i = first; i < a.rows; i++) {
            for (size_t j = first; j < size_min(first + TILE, i); j++) {
                *matrix_at(a, j, i) = *matrix_at(a, i, j);
            }
        }
    }
}

void hsb_matrix_scale(const double *row_factors, matrix a, const double *column_factors)
{
    for (size_t j = 0; j < a.columns; j++) {
        const double column_factor = column_factors != NULL ? column_factors[j] : 1;
        double *const column = matrix_at(a, 0, j);
        for (size_t i = 0; i < a.rows; i++) {
            column[i] *= row_factors != NULL ? column_factor * row_factors[i] : column_factor;
        }
    }
}

void hsb_matrix_narrow(matrix from, size_t row_step, size_t column_step, float *to)
{
    for (size_t j = 0; j < from.columns; j++) {
        for (size_t i = 0; i < from.rows; i++) {
            to[i * row_step + j * column_step] = (float)*matrix_at(from, i, j);
        }
    }
}

void hsb_matrix_add_transpose(matrix a)
{
    for (size_t j = 0; j < a.columns; j++) {
        for (size_t i = 0; i <= j; i++) {
            *matrix_at(a, j, i) = *matrix_at(a, i, j) = *matrix_at(a, j, i) + *matrix_at(a, i, j);
        }
    }
}
