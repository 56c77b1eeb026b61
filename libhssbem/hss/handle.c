/* The public calls on a compressed matrix. */
#include "hss/handle.h"

#include "base/status.h"
#include "base/system/traps.h"

enum { MAX_VECTORS = 1000000 }; /* so that LAPACK can count them */

void hssbem_hss_destroy(hssbem_hss *hss)
{
    if (hss != NULL) {
        hsb_arena_free(&hss->factor_memory);
        hsb_arena_free(&hss->memory);
    }
}

size_t hssbem_hss_byte_count(const hssbem_hss *hss)
{
    return hss != NULL ? hss->memory.byte_count + hss->factor_memory.byte_count : 0;
}

static size_t callers_row(const hssbem_hss *hss, size_t row)
{
    return hss->order[row / hss->width] * hss->width + row % hss->width;
}

hssbem_status hssbem_hss_add_block_diagonal(hssbem_hss *hss, size_t point_count, const double *blocks)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(hss);
    if (point_count != hss->point_count) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "there are blocks for %zu points, but the matrix has %zu", point_count,
                        hss->point_count);
    }
    const size_t width = hss->width;
    HSB_TRY(hsb_check_load("block", point_count, width * width, blocks));
    for (size_t c = 0; c < hss->form.tree.cluster_count; c++) {
        const matrix diagonal = hss->form.nodes[c].diagonal; /* empty except at a leaf */
        const size_t first = ROWS_PER_POINT * (size_t)hss->form.tree.clusters[c].first;
        for (size_t i = 0; i < diagonal.rows && first + i < point_count * width; i++) {
            for (size_t k = 0; k < width; k++) {
                *matrix_at(diagonal, i, i - i % width + k) +=
                    blocks[callers_row(hss, first + i) * width + k] / hss->unit;
            }
        }
    }
    hsb_arena_free(&hss->factor_memory);
    hss->factors = NULL;
    return HSSBEM_OK;
}

static void set_padding(const hssbem_hss *hss, double value)
{
    const matrix last = hss->form.nodes[hss->form.tree.cluster_count - 1].diagonal;
    for (size_t k = 1; k <= handle_padded_rows(hss) - hss->point_count * hss->width; k++) {
        *matrix_at(last, last.rows - k, last.rows - k) = value;
    }
}

hssbem_status hssbem_hss_factor(hssbem_hss *hss)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(hss);
    if (hss->factors != NULL) {
        return HSSBEM_OK;
    }
    arena memory = {0};
    const direct_cluster *factors = NULL;
    /* The factors mix the padding with the other rows, so it must be of their size. */
    const double size = hsb_largest_leaf(&hss->form);
    set_padding(hss, size > 0 ? size : 1);
    const hssbem_status status = hsb_direct_factor(&hss->form, &memory, &factors);
    set_padding(hss, 0);
    if (status == HSSBEM_OK) {
        hss->factors = factors;
        hss->factor_memory = memory;
    } else {
        hsb_arena_free(&memory);
    }
    return status;
}

static hssbem_status apply_in_order(const hssbem_hss *hss, bool inverse, size_t vector_count, const double *x,
                                    arena *scratch, double *y)
{
    const size_t rows = hss->point_count * hss->width;
    const matrix input = matrix_allocate(scratch, handle_padded_rows(hss), vector_count);
    const matrix output = inverse ? input : matrix_allocate(scratch, input.rows, vector_count);
    HSB_TRY(hsb_arena_status(scratch));
    for (size_t j = 0; j < vector_count; j++) {
        for (size_t i = 0; i < rows; i++) {
            *matrix_at(input, i, j) = x[j * rows + callers_row(hss, i)];
        }
    }
    HSB_TRY(inverse ? hsb_direct_solve(&hss->form, hss->factors, output) : hsb_hss_multiply(&hss->form, input, output));
    const double factor = inverse ? 1 / hss->unit : hss->unit;
    for (size_t j = 0; j < vector_count; j++) {
        for (size_t i = 0; i < rows; i++) {
            y[j * rows + callers_row(hss, i)] = factor * *matrix_at(output, i, j);
        }
    }
    return HSSBEM_OK;
}

/* y = A x, or A^-1 x. */
static hssbem_status apply(const hssbem_hss *hss, bool inverse, size_t row_count, size_t vector_count, const double *x,
                           double *y)
{
    if (row_count != hss->point_count * hss->width) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the vectors have %zu rows, but the matrix has %zu", row_count,
                        hss->point_count * hss->width);
    }
    if (vector_count > MAX_VECTORS) {
        return HSB_FAIL(HSSBEM_ERROR_CAPACITY, "%zu vectors are too many: the limit is %d", vector_count, MAX_VECTORS);
    }
    HSB_TRY(hsb_check_load("vector", vector_count, row_count, x));
    arena scratch = {0};
    const hssbem_status status = apply_in_order(hss, inverse, vector_count, x, &scratch, y);
    hsb_arena_free(&scratch);
    return status;
}

hssbem_status hssbem_hss_multiply(const hssbem_hss *hss, size_t row_count, size_t vector_count, const double *x,
                                  double *y)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(hss);
    HSB_REQUIRE(y);
    return apply(hss, false, row_count, vector_count, x, y);
}

hssbem_status hssbem_hss_solve(const hssbem_hss *hss, size_t row_count, size_t vector_count, const double *b, double *x)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(hss);
    HSB_REQUIRE(x);
    if (hss->factors == NULL) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the matrix has no factors: call hssbem_hss_factor after each change");
    }
    return apply(hss, true, row_count, vector_count, b, x);
}
