/* Views of dense matrices whose precision is chosen at run time. Single precision halves their memory, and the time of
 * their products. base/lapack.h has the arithmetic. */
#ifndef HSB_BASE_MIXED_MATRIX_H
#define HSB_BASE_MIXED_MATRIX_H

#include "base/matrix.h"

/* Each value is the bytes of an entry. */
typedef enum precision { IN_SINGLE = sizeof(float), IN_DOUBLE = sizeof(double) } precision;

typedef struct mixed_matrix {
    void *data;
    size_t rows;
    size_t columns;
    size_t stride;
    precision width;
} mixed_matrix;

static inline mixed_matrix mixed_view(matrix a)
{
    return (mixed_matrix){a.data, a.rows, a.columns, a.stride, IN_DOUBLE};
}

static inline void *mixed_at(mixed_matrix a, size_t row, size_t column)
{
    return (char *)a.data + (column * a.stride + row) * a.width;
}

static inline mixed_matrix mixed_rows(mixed_matrix a, size_t first, size_t count)
{
    return (mixed_matrix){mixed_at(a, first, 0), count, a.columns, a.stride, a.width};
}

static inline mixed_matrix mixed_columns(mixed_matrix a, size_t first, size_t count)
{
    return (mixed_matrix){mixed_at(a, 0, first), a.rows, count, a.stride, a.width};
}

/* Allocates a matrix of zeros. Check the arena before using it. */
static inline mixed_matrix mixed_allocate(arena *owner, size_t rows, size_t columns, precision width)
{
    return (mixed_matrix){hsb_arena_allocate(owner, rows * columns, width), rows, columns, rows, width};
}

/* The two may differ in precision. */
void hsb_mixed_copy(mixed_matrix from, mixed_matrix to);
/* The two have the same precision. */
void hsb_mixed_transpose(mixed_matrix from, mixed_matrix to);

/* Gives a itself if it has the precision, or else a copy in the arena. Errors: MEMORY. */
hssbem_status hsb_in_precision(mixed_matrix a, precision width, arena *owner, mixed_matrix *converted);

#endif
