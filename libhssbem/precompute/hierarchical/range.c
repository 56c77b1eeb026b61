/* The dominant range by two pivoted Cholesky factorizations: A A' = C C', and then C' C = R R', so that C R^-T is
 * orthonormal. This is Stewart's QLP on Gram matrices. It finds nearly the ranks of an SVD, at the speed of BLAS. */
#include "precompute/hierarchical/range.h"

#include <math.h>

#include "base/lapack.h"
#include "base/random.h"
#include "base/sizes.h"
#include "base/status.h"

/* With fewer, two columns that matter too often meet in all their places. */
enum { SKETCH_COPIES = 3 };

/* The first factorization goes this much further than the threshold, as its pivots understate singular values. */
static const double first_pass_margin = 0.2;

void hsb_add_to_sketch(mixed_matrix columns, const double *weights, uint64_t *seed, mixed_matrix sketch)
{
    for (size_t j = 0; j < columns.columns; j++) {
        const double weight = weights[j] / sqrt(SKETCH_COPIES);
        for (size_t copy = 0; copy < SKETCH_COPIES; copy++) {
            const uint64_t bits = random_bits(seed);
            const size_t first = copy * sketch.columns / SKETCH_COPIES;
            const size_t end = (copy + 1) * sketch.columns / SKETCH_COPIES;
            hsb_mixed_add((bits & 1) != 0 ? weight : -weight, mixed_columns(columns, j, 1),
                          mixed_columns(sketch, first + (size_t)(bits >> 1) % (end - first), 1));
        }
    }
}

/* Takes from each column its part in the span of an orthonormal basis. */
static void deflate(matrix basis, matrix columns, double *workspace)
{
    const matrix parts = matrix_view(workspace, basis.columns, columns.columns);
    hsb_multiply(1, basis, TRANSPOSED, columns, AS_IS, 0, parts);
    hsb_multiply(-1, basis, AS_IS, parts, AS_IS, 1, columns);
}

static hssbem_status find_range(matrix kept, matrix wide, double threshold, arena *owner, matrix *basis, arena *scratch)
{
    const size_t size = wide.rows;
    const matrix start = matrix_allocate(scratch, size, size_min(size, kept.columns));
    const matrix gram = matrix_allocate(scratch, size, size);
    size_t *const order = HSB_ALLOCATE(scratch, size, size_t);
    double *const workspace = HSB_ALLOCATE(scratch, start.columns * size_max(size, wide.columns), double);
    HSB_TRY(hsb_arena_status(scratch));
    hsb_matrix_copy(matrix_columns(kept, 0, start.columns), start);
    HSB_TRY(hsb_orthonormalize(start));
    deflate(start, wide, workspace);
    hsb_gram(1, wide, AS_IS, 0, gram);
    size_t width = 0;
    HSB_TRY(hsb_pivoted_cholesky(gram, first_pass_margin * threshold, order, &width));

    const matrix factor = matrix_columns(wide, 0, size_min(width, wide.columns));
    for (size_t j = 0; j < factor.columns; j++) {
        for (size_t i = 0; i < size; i++) {
            *matrix_at(factor, order[i], j) = i < j ? 0 : *matrix_at(gram, i, j);
        }
    }
    deflate(start, factor, workspace); /* of the rounding, which is large in its last columns */
    const matrix second = matrix_block(gram, 0, 0, factor.columns, factor.columns);
    hsb_gram(1, factor, TRANSPOSED, 0, second);
    size_t rank = 0;
    HSB_TRY(hsb_pivoted_cholesky(second, threshold, order, &rank));

    *basis = matrix_allocate(owner, size, start.columns + rank);
    HSB_TRY(hsb_arena_status(owner));
    hsb_matrix_copy(start, *basis);
    const matrix found = matrix_columns(*basis, start.columns, rank);
    for (size_t j = 0; j < rank; j++) {
        hsb_matrix_copy(matrix_columns(factor, order[j], 1), matrix_columns(found, j, 1));
    }
    hsb_solve_lower(FROM_RIGHT, second, TRANSPOSED, found);
    return HSSBEM_OK;
}

hssbem_status hsb_dominant_range(matrix kept, matrix wide, double threshold, arena *owner, matrix *basis)
{
    arena scratch = {0};
    const hssbem_status status = find_range(kept, wide, threshold, owner, basis, &scratch);
    hsb_arena_free(&scratch);
    return status;
}
