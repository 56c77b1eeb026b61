/* Blocked elimination and inversion, on BLAS. */
#include "base/cholesky.h"

#include "base/lapack.h"
#include "base/sizes.h"
#include "base/status.h"

/* Columns in a step: enough for BLAS to reach its full speed, and about a second's work on 20,000 rows. */
enum { STEP = 384 };

static double cube(size_t count)
{
    return (double)count * (double)count * (double)count;
}

hssbem_status hsb_eliminate(matrix a, matrix b, matrix c, const thread_pool *pool)
{
    const size_t all = a.rows + b.rows;
    for (size_t first = 0; first < a.rows; first += STEP) {
        HSB_TRY(hsb_report(pool, (cube(all) - cube(all - first)) / (cube(all) - cube(b.rows))));
        const size_t width = size_min(STEP, a.rows - first);
        const size_t next = first + width;
        const matrix pivot = matrix_block(a, first, first, width, width);
        const matrix below = matrix_block(a, next, first, a.rows - next, width);
        const matrix border = matrix_columns(b, first, width);
        if (!hsb_cholesky(pivot)) {
            return HSB_FAIL(HSSBEM_ERROR_BAD_MESH, "a boundary operator is not positive definite: look for degenerate "
                                                   "triangles, or parts far thinner than their edges are long");
        }
        hsb_solve_lower(FROM_RIGHT, pivot, TRANSPOSED, below);
        hsb_solve_lower(FROM_RIGHT, pivot, TRANSPOSED, border);
        hsb_gram(-1, below, AS_IS, 1, matrix_block(a, next, next, below.rows, below.rows));
        hsb_multiply(-1, border, AS_IS, below, TRANSPOSED, 1, matrix_columns(b, next, below.rows));
        hsb_gram(-1, border, AS_IS, 1, c);
    }
    return HSSBEM_OK;
}

hssbem_status hsb_factor_definite(matrix a, const thread_pool *pool)
{
    return hsb_eliminate(a, matrix_rows(a, 0, 0), matrix_block(a, 0, 0, 0, 0), pool);
}

/* Overwrites L with its inverse, from the last columns back. */
static hssbem_status invert_factor(matrix a, const thread_pool *pool)
{
    for (size_t next = a.rows; next > 0; next -= size_min(STEP, next)) {
        const size_t done = a.rows - next;
        HSB_TRY(hsb_report(pool, cube(done) / cube(a.rows)));
        const size_t width = size_min(STEP, next);
        const matrix pivot = matrix_block(a, next - width, next - width, width, width);
        const matrix below = matrix_block(a, next, next - width, done, width);
        hsb_invert_lower(pivot);
        hsb_multiply_lower(1, FROM_LEFT, matrix_block(a, next, next, done, done), AS_IS, below);
        hsb_multiply_lower(-1, FROM_RIGHT, pivot, AS_IS, below);
    }
    return HSSBEM_OK;
}

/* Overwrites a lower triangular M with M' M, from the first rows on. */
static hssbem_status square_factor(matrix a, const thread_pool *pool)
{
    for (size_t first = 0; first < a.rows; first += STEP) {
        HSB_TRY(hsb_report(pool, cube(first) / cube(a.rows)));
        const size_t width = size_min(STEP, a.rows - first);
        const matrix pivot = matrix_block(a, first, first, width, width);
        const matrix left = matrix_block(a, first, 0, width, first);
        hsb_gram(1, left, TRANSPOSED, 1, matrix_block(a, 0, 0, first, first));
        hsb_multiply_lower(1, FROM_LEFT, pivot, TRANSPOSED, left);
        hsb_square_lower(pivot);
    }
    return HSSBEM_OK;
}

hssbem_status hsb_invert_definite(matrix a, const thread_pool *pool)
{
    const thread_pool stages[3] = {hsb_pool_stage(pool, 0, 1.0 / 3), hsb_pool_stage(pool, 1.0 / 3, 2.0 / 3),
                                   hsb_pool_stage(pool, 2.0 / 3, 1)};
    HSB_TRY(hsb_factor_definite(a, &stages[0]));
    HSB_TRY(invert_factor(a, &stages[1]));
    return square_factor(a, &stages[2]);
}
