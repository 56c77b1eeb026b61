/* The product of a matrix with a strip, a tile of sums in registers at a time. */
#include "base/vector/vector.h"
#include "compliance/strip.h"

/* A tile has enough sums to hide the latency of the multiply-adds. */
enum { TILE_VECTORS = ARRAY_STEP / FLOAT_LANES, TILE_HEIGHT = 8 / TILE_VECTORS };

#define UNROLLED(k, count) _Pragma("GCC unroll 8") for (size_t k = 0; (k) < (count); (k)++)

VECTOR_INLINE void add_rows(size_t first, size_t height, float factor, float_matrix a, const float *x, strip y)
{
    for (size_t column = 0; column < y.width; column += ARRAY_STEP) {
        vfloat sums[TILE_HEIGHT][TILE_VECTORS] = {0};
        for (size_t j = 0; j < a.columns; j++) {
            UNROLLED (i, height) {
                const float entry = a.at[(first + i) * a.row_step + j * a.column_step];
                UNROLLED (k, TILE_VECTORS) {
                    sums[i][k] += entry * vfloat_load(x + j * y.width + column + k * FLOAT_LANES);
                }
            }
        }
        UNROLLED (i, height) {
            UNROLLED (k, TILE_VECTORS) {
                float *const to = strip_row(y, first + i) + column + k * FLOAT_LANES;
                vfloat_store(vfloat_load(to) + factor * sums[i][k], to);
            }
        }
    }
}

static void add_product(float factor, float_matrix a, const float *x, strip y)
{
    size_t first = 0;
    for (; first + TILE_HEIGHT <= a.rows; first += TILE_HEIGHT) {
        add_rows(first, TILE_HEIGHT, factor, a, x, y);
    }
    for (; first < a.rows; first++) {
        add_rows(first, 1, factor, a, x, y);
    }
}

const strip_kernels HSB_THIS_TARGET(hsb_strip_kernels) = {add_product};
