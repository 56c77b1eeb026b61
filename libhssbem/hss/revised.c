/* Applying and changing a revised matrix, term by term. */
#include "hss/revised.h"

#include "base/lapack.h"
#include "base/status.h"
#include "hss/product.h"

static matrix anchor_rows(const revised_hss *a, matrix all)
{
    return matrix_rows(all, ROWS_PER_POINT * a->free_count, ROWS_PER_POINT * (a->point_count - a->free_count));
}

/* Returns false if no kept point has a load. */
static bool narrow(const revised_hss *a, const double *x, float *padded)
{
    bool is_loaded = false;
    for (size_t i = 0; i < a->point_count; i++) {
        if (a->old_points[i] != HSB_NONE) {
            const vec3 load = mat3_apply_transposed(&a->transforms[i], vec3_load(x + ROWS_PER_POINT * i));
            for (size_t k = 0; k < ROWS_PER_POINT; k++) {
                padded[a->old->point_rows[a->old_points[i]] + k] = (float)vec3_component(load, k);
            }
            is_loaded |= vec3_dot(load, load) > 0;
        }
    }
    return is_loaded;
}

static void add_widened(const revised_hss *a, const float *padded, matrix y)
{
    for (size_t i = 0; i < a->point_count; i++) {
        if (a->old_points[i] != HSB_NONE) {
            const float *const at = padded + a->old->point_rows[a->old_points[i]];
            matrix_add_vector(y, i, 0, 1,
                              mat3_apply(&a->transforms[i], (vec3){(double)at[0], (double)at[1], (double)at[2]}));
        }
    }
}

static hssbem_status multiply(const revised_hss *a, matrix x, matrix y, arena *scratch)
{
    hss_product product = hsb_product_allocate(a->old, hsb_cpu_target(), scratch);
    float *const load = HSB_ALLOCATE(scratch, a->old->padded_rows, float);
    float *const answer = HSB_ALLOCATE(scratch, a->old->padded_rows, float);
    const matrix amounts = matrix_allocate(scratch, a->factor.columns, x.columns);
    const matrix weighted = matrix_allocate(scratch, a->factor.columns, x.columns);
    const matrix on_border = matrix_allocate(scratch, a->columns.columns, x.columns);
    HSB_TRY(hsb_arena_status(scratch));
    hsb_multiply(1, a->factor, TRANSPOSED, x, AS_IS, 0, amounts);
    hsb_multiply(1, a->middle, AS_IS, amounts, AS_IS, 0, weighted);
    hsb_multiply(1, a->factor, AS_IS, weighted, AS_IS, 0, y);
    hsb_multiply(1, a->between_anchors, AS_IS, anchor_rows(a, x), AS_IS, 1, anchor_rows(a, y));

    for (size_t b = 0; b < a->border_count; b++) {
        hsb_matrix_copy(matrix_point_rows(x, a->border[b], 1), matrix_point_rows(on_border, b, 1));
    }
    hsb_multiply(1, a->columns, AS_IS, on_border, AS_IS, 1, y);
    hsb_multiply(1, a->columns, TRANSPOSED, x, AS_IS, 0, on_border);
    for (size_t b = 0; b < a->border_count; b++) {
        hsb_matrix_add(1, matrix_point_rows(on_border, b, 1), matrix_point_rows(y, a->border[b], 1));
    }

    hsb_product_plan(&product, NULL, NULL);
    for (size_t j = 0; j < x.columns; j++) {
        if (narrow(a, matrix_at(x, 0, j), load)) {
            hsb_product(&product, load, answer);
            add_widened(a, answer, matrix_columns(y, j, 1));
        }
    }
    return HSSBEM_OK;
}

hssbem_status hsb_revised_multiply(const revised_hss *a, matrix x, matrix y)
{
    arena scratch = {0};
    const hssbem_status status = multiply(a, x, y, &scratch);
    hsb_arena_free(&scratch);
    return status;
}

hssbem_status hsb_revised_subtract(revised_hss *a, matrix u, matrix middle, arena *owner)
{
    const size_t rank = a->factor.columns;
    const matrix factor = matrix_allocate(owner, u.rows, rank + u.columns);
    const matrix joined = matrix_allocate(owner, factor.columns, factor.columns);
    HSB_TRY(hsb_arena_status(owner));
    hsb_matrix_copy(a->factor, factor);
    hsb_matrix_copy(u, matrix_columns(factor, rank, u.columns));
    hsb_matrix_copy(a->middle, joined);
    hsb_matrix_add(-1, middle, matrix_block(joined, rank, rank, u.columns, u.columns));
    a->factor = factor;
    a->middle = joined;
    return HSSBEM_OK;
}

void hsb_revised_transform(revised_hss *a, const double *blocks)
{
    for (size_t i = 0; i < a->point_count; i++) {
        hsb_transform_rows(blocks + 9 * i, matrix_view((double *)&a->transforms[i], 3, 3));
    }
    hsb_transform_rows(blocks, a->factor);
    hsb_transform_rows(blocks, a->columns);
    for (size_t b = 0; b < a->border_count; b++) {
        hsb_transform_columns(matrix_columns(a->columns, ROWS_PER_POINT * b, ROWS_PER_POINT),
                              blocks + 9 * (size_t)a->border[b]);
    }
    hsb_transform_rows(blocks + 9 * a->free_count, a->between_anchors);
    hsb_transform_columns(a->between_anchors, blocks + 9 * a->free_count);
}

hssbem_status hsb_revised_anchor_block(const revised_hss *a, arena *owner, matrix *entries)
{
    const matrix factor = anchor_rows(a, a->factor);
    const matrix sum = *entries = matrix_allocate(owner, factor.rows, factor.rows);
    const matrix weighted = matrix_allocate(owner, factor.rows, factor.columns);
    HSB_TRY(hsb_arena_status(owner));
    for (size_t b = 0; b < a->border_count; b++) {
        if (a->border[b] >= a->free_count) {
            hsb_matrix_copy(matrix_columns(anchor_rows(a, a->columns), ROWS_PER_POINT * b, ROWS_PER_POINT),
                            matrix_columns(sum, ROWS_PER_POINT * (a->border[b] - a->free_count), ROWS_PER_POINT));
        }
    }
    hsb_matrix_add_transpose(sum);
    hsb_matrix_add(1, a->between_anchors, sum);
    hsb_multiply(1, factor, AS_IS, a->middle, AS_IS, 0, weighted);
    hsb_multiply(1, weighted, AS_IS, factor, TRANSPOSED, 1, sum);
    hsb_arena_drop(owner, weighted.data);
    return HSSBEM_OK;
}
