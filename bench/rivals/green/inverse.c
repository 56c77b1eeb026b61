/* Both changes have rank one. With B the inverse: a new row i with column a and v = B a - e_i adds v v' / -(a . v),
 * and a row with column b of B goes by taking away b b' / b_i. */
#include "rivals/green/inverse.h"

#include "base/sizes.h"
#include "harness/bench.h"
#include "rivals/green/native.h"

inverse inverse_create(size_t size, arena *owner)
{
    const size_t stride = size_round_up(size, DOUBLE_LANES);
    return (inverse){stride, 0, ALLOCATE(owner, stride * stride, double), ALLOCATE(owner, stride, double)};
}

void inverse_clear(inverse *self)
{
    memset(self->entries, 0, self->extent * self->stride * sizeof(double));
    memset(self->work, 0, self->stride * sizeof(double));
    self->extent = 0;
}

void inverse_apply(const inverse *self, const double *x, double *y)
{
    enum { CHAINS = 4 }; /* hide the latency of an addition */
    const size_t stride = self->stride;
    const size_t whole = self->extent - self->extent % CHAINS;
    for (size_t i = 0; i < self->extent; i += DOUBLE_LANES) {
        const double *const row = self->entries + i;
        vdouble sums[CHAINS] = {{0}};
        for (size_t j = 0; j < whole; j += CHAINS) {
            for (size_t k = 0; k < CHAINS; k++) {
                sums[k] += x[j + k] * vdouble_load(row + (j + k) * stride);
            }
        }
        for (size_t j = whole; j < self->extent; j++) {
            sums[0] += x[j] * vdouble_load(row + j * stride);
        }
        vdouble_store((sums[0] + sums[1]) + (sums[2] + sums[3]), y + i);
    }
}

static void add_square_of_work(inverse *self, double factor)
{
    const size_t stride = self->stride;
    const size_t extent = self->extent;
    const double *const work = self->work;
    double *const entries = self->entries;
    for (size_t i = 0; i < extent; i += DOUBLE_LANES) {
        const vdouble scaled = factor * vdouble_load(work + i);
#pragma GCC unroll 4
        for (size_t j = 0; j < extent; j++) {
            double *const entry = entries + j * stride + i;
            vdouble_store(vdouble_load(entry) + work[j] * scaled, entry);
        }
    }
}

void inverse_insert(inverse *self, size_t row, const double *column)
{
    self->extent = size_max(self->extent, row + 1);
    inverse_apply(self, column, self->work);
    vdouble explained = {0};
    for (size_t i = 0; i < self->extent; i += DOUBLE_LANES) {
        explained += vdouble_load(column + i) * vdouble_load(self->work + i);
    }
    self->work[row] = -1;
    add_square_of_work(self, 1 / (column[row] - vdouble_sum(explained)));
}

void inverse_remove(inverse *self, size_t row)
{
    double *const column = self->entries + row * self->stride;
    memcpy(self->work, column, self->stride * sizeof(double));
    add_square_of_work(self, -1 / self->work[row]);
    for (size_t j = 0; j < self->extent; j++) {
        column[j] = self->entries[j * self->stride + row] = 0;
    }
}
