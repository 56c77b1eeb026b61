/* Subspace iteration. With the Ritz pairs (v, d) of a matrix C, the loads are v / sqrt(d). */
#include "precompute/soft_modes.h"

#include "base/lapack.h"
#include "base/random.h"
#include "base/status.h"

/* A preconditioner gained nothing from more of either. */
enum { EXTRA_VECTORS = 16, ITERATIONS = 4 };

static hssbem_status iterate(const loose_compliance *compliance, size_t point_count, matrix vectors, arena *scratch)
{
    const size_t all_rows = ROWS_PER_POINT * point_count;
    const size_t width = size_min(vectors.columns + EXTRA_VECTORS, vectors.rows);
    const matrix x = matrix_allocate(scratch, all_rows, width);
    const matrix y = matrix_allocate(scratch, all_rows, width);
    const matrix small = matrix_allocate(scratch, width, width);
    double *const small_values = HSB_ALLOCATE(scratch, width, double);
    HSB_TRY(hsb_arena_status(scratch));
    const matrix basis = matrix_rows(x, 0, vectors.rows);
    const matrix image = matrix_rows(y, 0, vectors.rows);

    uint64_t seed = 0;
    for (size_t i = 0; i < all_rows * width; i++) {
        y.data[i] = random_signed(&seed);
    }
    for (size_t iteration = 0; iteration < ITERATIONS; iteration++) {
        hsb_matrix_copy(image, basis);
        HSB_TRY(hsb_orthonormalize(basis));
        HSB_TRY(hsb_loose_multiply(compliance, x, y));
    }
    hsb_multiply(1, basis, TRANSPOSED, image, AS_IS, 0, small);
    HSB_TRY(hsb_eigen(small, small_values));
    const size_t found = size_min(vectors.columns, width);
    hsb_multiply(1, basis, AS_IS, matrix_columns(small, 0, found), AS_IS, 0, matrix_columns(vectors, 0, found));
    for (size_t k = 0; k < found; k++) {
        hsb_matrix_scale(NULL, matrix_columns(vectors, k, 1),
                         &(double){small_values[k] > 0 ? 1 / sqrt(small_values[k]) : 0});
    }
    return HSSBEM_OK;
}

hssbem_status hsb_soft_loads(const loose_compliance *compliance, size_t point_count, matrix vectors)
{
    arena scratch = {0};
    const hssbem_status status = vectors.rows > 0 ? iterate(compliance, point_count, vectors, &scratch) : HSSBEM_OK;
    hsb_arena_free(&scratch);
    return status;
}
