/* Moving the entries of matrices of either precision. */
#include "base/mixed_matrix.h"

#include <string.h>

#include "base/sizes.h"
#include "base/status.h"

enum { TILE = 32 }; /* two tiles fit in the first cache */

void hsb_mixed_copy(mixed_matrix from, mixed_matrix to)
{
    for (size_t j = 0; j < from.columns; j++) {
        const void *const source = mixed_at(from, 0, j);
        void *const target = mixed_at(to, 0, j);
        if (from.width == to.width) {
            memcpy(target, source, from.rows * from.width);
        } else if (from.width == IN_DOUBLE) {
            for (size_t i = 0; i < from.rows; i++) {
                ((float *)target)[i] = (float)((const double *)source)[i];
            }
        } else {
            for (size_t i = 0; i < from.rows; i++) {
                ((double *)target)[i] = (double)((const float *)source)[i];
            }
        }
    }
}

void hsb_mixed_transpose(mixed_matrix from, mixed_matrix to)
{
    if (from.width == IN_DOUBLE) {
        hsb_matrix_transpose((matrix){from.data, from.rows, from.columns, from.stride},
                             (matrix){to.data, to.rows, to.columns, to.stride});
        return;
    }
    const float *const source = from.data;
    float *const target = to.data;
    for (size_t first = 0; first < from.columns; first += TILE) {
        const size_t end = size_min(first + TILE, from.columns);
        for (size_t i = 0; i < from.rows; i++) {
            for (size_t j = first; j < end; j++) {
                target[i * to.stride + j] = source[j * from.stride + i];
            }
        }
    }
}

hssbem_status hsb_in_precision(mixed_matrix a, precision width, arena *owner, mixed_matrix *converted)
{
    *converted = a;
    if (a.width != width) {
        *converted = mixed_allocate(owner, a.rows, a.columns, width);
        HSB_TRY(hsb_arena_status(owner));
        hsb_mixed_copy(a, *converted);
    }
    return HSSBEM_OK;
}
