/* The normal equations are U' U. With W = U'^-1, the covariance is W' W, and the means are W' (W b). The right side b
 * is the last column, so factoring leaves W b there. */
#include "field/registration/regression.h"

#include <math.h>
#include <string.h>

#include "base/sizes.h"

regression hsb_regression_allocate(size_t stride, arena *owner)
{
    return (regression){.kernels = HSB_FOR_TARGET(hsb_regression_kernels, hsb_cpu_target()),
                        .stride = stride,
                        .batch = HSB_ALLOCATE(owner, REGRESSION_BATCH * stride, double),
                        .normal = HSB_ALLOCATE(owner, stride * stride, double),
                        .inverse = HSB_ALLOCATE(owner, stride * stride, double),
                        .means = HSB_ALLOCATE(owner, stride, double),
                        .variances = HSB_ALLOCATE(owner, stride, double)};
}

static size_t width_of(const regression *system)
{
    return size_round_up(system->count + 1, REGRESSION_STEP);
}

void hsb_regression_start(regression *system, size_t count)
{
    system->count = count;
    system->batch_count = 0;
    memset(system->normal, 0, width_of(system) * system->stride * sizeof(double));
}

/* Adds to a tile of the normal equations, from its diagonal on, the products of the columns of some rows. */
static void add_to_tile(const regression *system, size_t tile, size_t count, const double *rows, double sign)
{
    const size_t first = tile / REGRESSION_STEP * REGRESSION_STEP;
    system->kernels->add_products(count, width_of(system) - first, system->stride, rows + first, rows + tile, sign,
                                  system->normal + tile * system->stride + first);
}

static void flush(regression *system)
{
    for (size_t tile = 0; tile < system->count; tile += REGRESSION_TILE) {
        add_to_tile(system, tile, system->batch_count, system->batch, 1);
    }
    system->batch_count = 0;
}

double *hsb_regression_add(regression *system)
{
    if (system->batch_count == REGRESSION_BATCH) {
        flush(system);
    }
    return memset(system->batch + system->batch_count++ * system->stride, 0, width_of(system) * sizeof(double));
}

/* Finishes row j of U or of W, whose tile has had all earlier tiles taken out, between two columns. */
static void finish_row(const regression *system, double *rows, size_t j, size_t first, size_t end)
{
    double *const restrict own = rows + j * system->stride;
    for (size_t k = j / REGRESSION_TILE * REGRESSION_TILE; k < j; k++) {
        const double factor = system->normal[k * system->stride + j];
        const double *const restrict earlier = rows + k * system->stride;
        for (size_t i = first; i < end; i++) {
            own[i] -= factor * earlier[i];
        }
    }
    const double diagonal = system->normal[j * system->stride + j];
    const double reciprocal = 1 / (rows == system->normal ? sqrt(diagonal) : diagonal);
    for (size_t i = first; i < end; i++) {
        own[i] *= reciprocal;
    }
}

bool hsb_regression_solve(regression *system, const double *precisions)
{
    const size_t stride = system->stride;
    const size_t count = system->count;
    flush(system);
    memset(system->inverse, 0, width_of(system) * stride * sizeof(double));
    memset(system->means, 0, count * sizeof(double));
    memset(system->variances, 0, count * sizeof(double));
    for (size_t j = 0; j < count; j++) {
        if (j % REGRESSION_TILE == 0) {
            add_to_tile(system, j, j, system->normal, -1);
            for (size_t first = 0; first < j; first += REGRESSION_STEP) {
                system->kernels->add_products(
                    j - first, REGRESSION_STEP, stride, system->inverse + first * (stride + 1),
                    system->normal + first * stride + j, -1, system->inverse + j * stride + first);
            }
        }
        system->normal[j * stride + j] += precisions[j];
        finish_row(system, system->normal, j, j, count + 1);
        if (!(system->normal[j * stride + j] > 0)) {
            return false;
        }
        double *const row = system->inverse + j * stride;
        row[j] = 1;
        finish_row(system, system->inverse, j, 0, j + 1);
        const double right_side = system->normal[j * stride + count];
        for (size_t i = 0; i <= j; i++) {
            system->means[i] += row[i] * right_side;
            system->variances[i] += row[i] * row[i];
        }
    }
    return true;
}
