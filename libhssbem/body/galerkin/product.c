/* The product with a compliance, with the pieces of it that are kept out of the compressed matrix. */
#include "body/galerkin/product.h"

#include <string.h>

#include "body/galerkin/release.h"

typedef struct row_run {
    size_t first;
    size_t count; /* 0 for a cluster that is not a leaf */
} row_run;

static row_run leaf_rows(const leaf_set *leaves, size_t i)
{
    const cluster *const node = &leaves->of->tree.clusters[leaves->clusters[i]];
    return (row_run){leaves->of->point_rows[node->first], cluster_is_leaf(node) ? padded_leaf_rows(node) : 0};
}

void hsb_galerkin_aim(galerkin_solver *s, const leaf_set *sources, const leaf_set *targets, bool is_confined)
{
    s->products.sources = sources;
    s->products.targets = targets;
    s->products.spares_pressure = is_confined && s->support->released_count == 0;
    if (s->support->released_count > 0) {
        sources = hsb_release_aim(s->release, sources);
    }
    hsb_product_plan(&s->products.whole, s->products.spares_pressure ? NULL : sources,
                     s->products.spares_pressure ? NULL : targets);
}

static void multiply_confined(const galerkin_solver *s, const float *x, float *y)
{
    const array_kernels *const array = s->array;
    const size_t size = s->data->compliance.padded_rows;
    const float *const pressure = s->data->pressure;
    const float *const response = s->data->pressure_response;
    const float amount = array->dot(size, pressure, x);
    memcpy(s->products.unpressed, x, size * sizeof(float));
    array->combine(size, -amount, pressure, 1, s->products.unpressed);
    hsb_product(&s->products.whole, s->products.unpressed, y);
    array->combine(size, amount, response, 1, y);
    array->combine(size, array->dot(size, response, x) - array->dot(size, pressure, y), pressure, 1, y);
}

void hsb_galerkin_add_cases(const galerkin_solver *s, const leaf_set *leaves, float *y)
{
    for (size_t j = 0; s->has_cases && j < s->data->cases.count; j++) {
        const float *const answer = s->data->cases.answers + j * s->data->compliance.padded_rows;
        const float amount = (float)(s->case_amounts[j] / s->magnitude);
        for (size_t i = 0; amount != 0 && i < leaves->cluster_count; i++) {
            const row_run rows = leaf_rows(leaves, i);
            s->array->combine(rows.count, amount, answer + rows.first, 1, y + rows.first);
        }
    }
}

/* The anchors' leaves come last, and are laid out alike in both matrices. */
void hsb_galerkin_add_anchor_block(const galerkin_solver *s, const float *x, float *y)
{
    const size_t first_row = s->data->compliance.point_rows[s->part->free_count];
    hsb_product(&s->products.between_anchors, x + first_row, s->products.anchor_image);
    s->array->combine(s->data->anchor_block.padded_rows, 1, s->products.anchor_image, 1, y + first_row);
}

void hsb_galerkin_multiply(const galerkin_solver *s, float *x, float *y)
{
    const bool has_released = s->support->released_count > 0;
    if (has_released) {
        hsb_release_displace(s, x, y);
    }
    if (s->products.spares_pressure) {
        multiply_confined(s, x, y);
    } else {
        hsb_product(&s->products.whole, x, y);
    }
    if (x == s->load) {
        hsb_galerkin_add_cases(s, s->products.targets, y);
    }
    if (s->products.targets == &s->products.anchors && (s->anchors.deform || has_released)) {
        hsb_galerkin_add_anchor_block(s, x, y);
    }
    if (has_released) {
        hsb_release_restore(s->release, x, y);
    }
}

static mode_rows bank_rows(const galerkin_solver *s, size_t first_mode, row_run rows, size_t width)
{
    return (mode_rows){s->products.mode_rows + mode_offset(s->data, first_mode, rows.first) / MAX_MODES, rows.count,
                       width};
}

static size_t bank_width(const mode_vector *amounts)
{
    for (size_t k = FEW_MODES; k < MAX_MODES; k++) {
        if (amounts->at[k] != 0) {
            return MAX_MODES;
        }
    }
    return FEW_MODES;
}

void hsb_galerkin_project(const galerkin_solver *s, size_t first_mode, const leaf_set *leaves, const float *x,
                          mode_vector *amounts)
{
    const size_t width = bank_width(amounts);
    *amounts = (mode_vector){0};
    for (size_t i = 0; i < leaves->cluster_count; i++) {
        const row_run rows = leaf_rows(leaves, i);
        if (rows.count > 0) {
            const mode_rows modes = bank_rows(s, first_mode, rows, width);
            mode_vector own;
            s->mode_kernels->project(&modes, NULL, x + rows.first, own.at);
            for (size_t k = 0; k < width; k++) {
                amounts->at[k] += own.at[k];
            }
        }
    }
}

void hsb_galerkin_expand(const galerkin_solver *s, size_t first_mode, const mode_vector *amounts,
                         const leaf_set *leaves, float *y)
{
    const size_t width = bank_width(amounts);
    for (size_t i = 0; i < leaves->cluster_count; i++) {
        const row_run rows = leaf_rows(leaves, i);
        if (rows.count > 0) {
            const mode_rows modes = bank_rows(s, first_mode, rows, width);
            s->mode_kernels->expand(&modes, NULL, y + rows.first, 1, amounts->at, y + rows.first);
        }
    }
}

void hsb_galerkin_add_outer_modes(const galerkin_solver *s, const float *x, float *y)
{
    for (size_t first = 0; s->has_outer_modes && first < s->data->mode_count; first += MAX_MODES) {
        const mode_state *const modes = s->modes + first;
        mode_vector amounts;
        bool is_needed = false;
        for (size_t k = 0; k < MAX_MODES; k++) {
            amounts.at[k] = modes[k].missing;
            is_needed |= modes[k].missing != 0 || modes[k].known != 0;
        }
        if (!is_needed) {
            continue;
        }
        hsb_galerkin_project(s, first, s->products.sources, x, &amounts);
        for (size_t k = 0; k < MAX_MODES; k++) {
            amounts.at[k] = modes[k].missing * amounts.at[k] + (x == s->load ? modes[k].known : 0);
        }
        hsb_galerkin_expand(s, first, &amounts, s->products.targets, y);
    }
}
