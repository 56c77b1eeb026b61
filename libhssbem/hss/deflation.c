/* The storage for the exact singular pairs of a matrix, and the product with them. */
#include "hss/deflation.h"

#include "base/float_block.h"
#include "base/status.h"

hssbem_status hsb_deflation_allocate(size_t padded_rows, size_t pair_count, arena *owner, deflation *exact)
{
    if (pair_count % COLUMN_STEP != 0 || pair_count > MAX_DEFLATED_PAIRS) {
        return HSB_FAIL(HSSBEM_ERROR_CORRUPT, "a compressed matrix cannot have %zu exact pairs", pair_count);
    }
    const size_t basis_floats = padded_rows * pair_count;
    const size_t core_rows = size_round_up(pair_count, PANEL_ROWS);
    const size_t float_count = 2 * basis_floats + core_rows * pair_count;
    float *const data = HSB_ALLOCATE(owner, float_count, float);
    HSB_TRY(hsb_arena_status(owner));
    *exact = (deflation){.padded_rows = padded_rows,
                         .pair_count = pair_count,
                         .data = data,
                         .float_count = float_count,
                         .left = float_block(data + basis_floats, padded_rows, pair_count),
                         .right = float_block(data, padded_rows, pair_count),
                         .core = float_block(data + 2 * basis_floats, core_rows, pair_count)};
    return HSSBEM_OK;
}

/* coefficients = -vectors' x */
static void find_opposite(const block_kernels *kernels, const block *vectors, block_corner used, const float *x,
                          float *coefficients)
{
    kernels->clear(used.columns, coefficients);
    kernels->add_transposed(vectors, used, x, coefficients);
    for (size_t j = 0; j < used.columns; j++) {
        coefficients[j] = -coefficients[j];
    }
}

void hsb_deflated_product(const deflation *exact, const hss_product *rest, float *x, float *y)
{
    const block_kernels *const kernels = rest->kernels;
    const block_corner whole = {exact->padded_rows, exact->pair_count};
    float inputs[MAX_DEFLATED_PAIRS];
    float outputs[MAX_DEFLATED_PAIRS];
    find_opposite(kernels, &exact->right, whole, x, inputs);
    kernels->add_product(&exact->right, whole, inputs, x);
    hsb_product(rest, x, y);
    find_opposite(kernels, &exact->left, whole, y, outputs);
    for (size_t j = 0; j < exact->pair_count; j++) {
        inputs[j] = -inputs[j];
    }
    kernels->add_product(&exact->core, (block_corner){exact->pair_count, exact->pair_count}, inputs, outputs);
    kernels->add_product(&exact->left, whole, outputs, y);
}
