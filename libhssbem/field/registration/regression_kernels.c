/* The inner loops of a regression. */
#include "base/vector/vector.h"
#include "field/registration/regression.h"

static void add_products(size_t count, size_t width, size_t stride, const double *rows, const double *factors,
                         double sign, double *y)
{
    for (size_t column = 0; column < width; column += 2 * DOUBLE_LANES) {
        vdouble sums[REGRESSION_TILE][2] = {0};
        for (size_t k = 0; k < count; k++) {
            const vdouble low = vdouble_load(rows + k * stride + column);
            const vdouble high = vdouble_load(rows + k * stride + column + DOUBLE_LANES);
            for (size_t j = 0; j < REGRESSION_TILE; j++) {
                sums[j][0] += factors[k * stride + j] * low;
                sums[j][1] += factors[k * stride + j] * high;
            }
        }
        for (size_t j = 0; j < 2 * REGRESSION_TILE; j++) {
            double *const to = y + j / 2 * stride + column + j % 2 * DOUBLE_LANES;
            vdouble_store(vdouble_load(to) + sign * sums[j / 2][j % 2], to);
        }
    }
}

static void add_three(size_t width, size_t stride, const float *rows, const double factors[3], double *y)
{
    const double a = factors[0];
    const double b = factors[1];
    const double c = factors[2];
    for (size_t i = 0; i < width; i += DOUBLE_LANES) {
        vdouble_store(vdouble_load(y + i) + a * vdouble_load_floats(rows + i) +
                          b * vdouble_load_floats(rows + stride + i) + c * vdouble_load_floats(rows + 2 * stride + i),
                      y + i);
    }
}

const regression_kernels HSB_THIS_TARGET(hsb_regression_kernels) = {add_products, add_three};
