/* The kernels on cells. A factor holds the inverse of each diagonal tile, so that a solve has no long chains. */
#include "body/strain/cell_kernels.h"

#include <math.h>

#include "base/vector/vector.h"

enum { TILE_SIZE = TILE_ROWS * TILE_ROWS };

#define UNROLLED(k, count) _Pragma("GCC unroll 8") for (size_t k = 0; (k) < (count); (k)++)
#define FOR_EACH_LANE_GROUP(lane) for (size_t lane = 0; (lane) < TILE_ROWS; (lane) += DOUBLE_LANES)

/* tile += sign * the sum of weight * left right', over `count` columns of TILE_ROWS that are `stride` apart. */
VECTOR_INLINE void add_products(size_t count, size_t stride, const double *left, const double *right,
                                const double *weights, double sign, double *tile)
{
    FOR_EACH_LANE_GROUP (lane) {
        vdouble sums[TILE_ROWS] = {0};
        for (size_t k = 0; k < count; k++) {
            const vdouble column = vdouble_load(left + k * stride + lane) * (weights != NULL ? weights[k] : 1);
            UNROLLED (j, TILE_ROWS) {
                sums[j] += column * right[k * stride + j];
            }
        }
        UNROLLED (j, TILE_ROWS) {
            vdouble_store(vdouble_load(tile + j * TILE_ROWS + lane) + sign * sums[j], tile + j * TILE_ROWS + lane);
        }
    }
}

/* Replaces a diagonal tile by the inverse of its factor. */
static bool invert_factor(double *tile)
{
    double inverse[TILE_SIZE] = {0};
    for (size_t j = 0; j < TILE_ROWS; j++) {
        double *const column = tile + j * TILE_ROWS;
        if (!(column[j] > 0 && isfinite(column[j]))) {
            return false;
        }
        const double scale = 1 / sqrt(column[j]);
        inverse[j * TILE_ROWS + j] = 1;
        for (size_t k = 0; k <= j; k++) {
            inverse[k * TILE_ROWS + j] *= scale;
        }
        for (size_t i = j + 1; i < TILE_ROWS; i++) {
            column[i] *= scale;
            for (size_t k = 0; k <= j; k++) {
                inverse[k * TILE_ROWS + i] -= column[i] * inverse[k * TILE_ROWS + j];
            }
            for (size_t k = j + 1; k <= i; k++) {
                tile[k * TILE_ROWS + i] -= column[i] * column[k];
            }
        }
    }
    memcpy(tile, inverse, sizeof inverse);
    return true;
}

static bool factor(size_t width, double *tiles, float *factored)
{
    for (size_t column = 0; column < width; column += TILE_ROWS) {
        const double *const pivot_panel = tiles + tiled_offset(column, 0);
        for (size_t row = column; row < width; row += TILE_ROWS) {
            double *const tile = tiles + tiled_offset(row, column);
            add_products(column, TILE_ROWS, tiles + tiled_offset(row, 0), pivot_panel, NULL, -1, tile);
            if (row > column) {
                double solved[TILE_SIZE] = {0};
                add_products(TILE_ROWS, TILE_ROWS, tile, pivot_panel + column * TILE_ROWS, NULL, 1, solved);
                memcpy(tile, solved, sizeof solved);
            } else if (!invert_factor(tile)) {
                return false;
            }
        }
    }
    for (size_t i = 0; i < tiled_offset(width, 0); i += DOUBLE_LANES) {
        vdouble_store_floats(vdouble_load(tiles + i), factored + i);
    }
    return true;
}

VECTOR_INLINE vdouble load_lanes(bool is_single, const void *tiles, size_t offset)
{
    return is_single ? vdouble_load_floats((const float *)tiles + offset)
                     : vdouble_load((const double *)tiles + offset);
}

/* The product of x with some lanes of the columns of a panel, from an offset on. */
VECTOR_INLINE vdouble panel_product(bool is_single, const void *tiles, size_t offset, size_t count, const double *x)
{
    vdouble sums[TILE_ROWS] = {0};
    for (size_t first = 0; first < count; first += TILE_ROWS) {
        UNROLLED (j, TILE_ROWS) {
            sums[j] += load_lanes(is_single, tiles, offset + (first + j) * TILE_ROWS) * x[first + j];
        }
    }
    return ((sums[0] + sums[1]) + (sums[2] + sums[3])) + ((sums[4] + sums[5]) + (sums[6] + sums[7]));
}

/* The product of x with the transposed tiles of one column, from one row to another. */
VECTOR_INLINE void column_product(bool is_single, const void *tiles, size_t column, size_t first, size_t end,
                                  const double *x, double *product)
{
    vdouble sums[TILE_ROWS] = {0};
    for (size_t row = end; row > first;) { /* The first rows of x are the last to be known. */
        row -= DOUBLE_LANES;
        const size_t offset = tiled_offset(row, column);
        UNROLLED (j, TILE_ROWS) {
            sums[j] += load_lanes(is_single, tiles, offset + j * TILE_ROWS) * vdouble_load(x + row);
        }
    }
    FOR_EACH_LANE_GROUP (lane) {
        vdouble_store(vdouble_sums(sums + lane), product + lane);
    }
}

static void solve(size_t width, const float *factored, double *x)
{
    double work[TILE_ROWS];
    for (size_t row = 0; row < width; row += TILE_ROWS) {
        FOR_EACH_LANE_GROUP (lane) {
            const vdouble known = panel_product(true, factored, tiled_offset(row + lane, 0), row, x);
            vdouble_store(vdouble_load(x + row + lane) - known, work + lane);
        }
        FOR_EACH_LANE_GROUP (lane) {
            vdouble_store(panel_product(true, factored, tiled_offset(row + lane, row), TILE_ROWS, work),
                          x + row + lane);
        }
    }
    for (size_t end = width; end > 0; end -= TILE_ROWS) {
        const size_t column = end - TILE_ROWS;
        column_product(true, factored, column, end, width, x, work);
        FOR_EACH_LANE_GROUP (lane) {
            vdouble_store(vdouble_load(x + column + lane) - vdouble_load(work + lane), x + column + lane);
        }
        column_product(true, factored, column, column, end, x, x + column);
    }
}

static void multiply_tiles(size_t width, const double *tiles, const double *x, double *y)
{
    for (size_t first = 0; first < width; first += TILE_ROWS) {
        column_product(false, tiles, first, first + TILE_ROWS, width, x, y + first);
        FOR_EACH_LANE_GROUP (lane) {
            const vdouble rest = panel_product(false, tiles, tiled_offset(first + lane, 0), first + TILE_ROWS, x);
            vdouble_store(vdouble_load(y + first + lane) + rest, y + first + lane);
        }
    }
}

static void add_dyads(size_t count, size_t width, const double *a, const double *weights, double *tiles)
{
    for (size_t row = 0; count > 0 && row < width; row += TILE_ROWS) {
        for (size_t column = 0; column <= row; column += TILE_ROWS) {
            add_products(count, width, a + row, a + column, weights, 1, tiles + tiled_offset(row, column));
        }
    }
}

static void multiply(size_t count, size_t length, const double *a, const double *x, double *y)
{
    enum { CHAINS = 4, STEP = CHAINS * DOUBLE_LANES };
    for (size_t i = 0; i < count; i++, a += length) {
        vdouble sums[CHAINS] = {0};
        size_t first = 0;
        for (; first + STEP <= length; first += STEP) {
            UNROLLED (k, CHAINS) {
                sums[k] += vdouble_load(a + first + k * DOUBLE_LANES) * vdouble_load(x + first + k * DOUBLE_LANES);
            }
        }
        for (; first + DOUBLE_LANES <= length; first += DOUBLE_LANES) {
            sums[0] += vdouble_load(a + first) * vdouble_load(x + first);
        }
        double sum = vdouble_sum((sums[0] + sums[1]) + (sums[2] + sums[3]));
        for (; first < length; first++) {
            sum += a[first] * x[first];
        }
        y[i] = sum;
    }
}

static void add_transposed(size_t count, size_t width, const double *a, double scale, const double *x, double *y)
{
    for (size_t i = 0; i < count; i++, a += width) {
        const double weight = scale * x[i];
        for (size_t first = 0; weight != 0 && first < width; first += DOUBLE_LANES) {
            vdouble_store(vdouble_load(y + first) + weight * vdouble_load(a + first), y + first);
        }
    }
}

static void turn_back(size_t count, const mat3 *rotation, const mat3 *x, mat3 *y)
{
    const mat3 turn = *rotation;
    const vec3 *restrict const from = (const vec3 *)x;
    vec3 *restrict const to = (vec3 *)y;
    for (size_t i = 0; i < 3 * count; i++) {
        to[i] = mat3_apply_transposed(&turn, from[i]);
    }
}

static vec3 add_turned(size_t count, const mat3 *rotation, const mat3 *x, const mat3 *arms, mat3 *y)
{
    const mat3 turn = *rotation;
    const vec3 *restrict const from = (const vec3 *)x;
    vec3 *restrict const to = (vec3 *)y;
    for (size_t i = 0; i < 3 * count; i++) {
        to[i] = vec3_add(to[i], mat3_apply(&turn, from[i]));
    }
    vec3 torque = {0, 0, 0};
    for (size_t i = 0; i < 3 * count; i++) {
        torque = vec3_add(torque, vec3_cross(((const vec3 *)arms)[i], from[i]));
    }
    return torque;
}

const cell_kernels HSB_THIS_TARGET(hsb_cell_kernels) = {factor,   solve,          multiply_tiles, add_dyads,
                                                        multiply, add_transposed, turn_back,      add_turned};
