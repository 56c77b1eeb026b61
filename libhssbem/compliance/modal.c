/* Products with a solid's modes, leaf by leaf. */
#include "compliance/modal.h"

#include <string.h>

modal_basis hsb_modal_basis(size_t count, size_t padded_rows, const float *entries, arena *owner)
{
    const size_t row_count = count / MAX_MODES * padded_rows;
    const float **const rows = HSB_ALLOCATE(owner, row_count, const float *);
    for (size_t row = 0; rows != NULL && row < row_count; row++) {
        rows[row] = entries + MAX_MODES * row;
    }
    return (modal_basis){count, padded_rows, rows, HSB_FOR_TARGET(hsb_mode_kernels, hsb_cpu_target())};
}

static mode_rows bank_rows(const modal_basis *basis, size_t first_mode, row_range rows, size_t width)
{
    return (mode_rows){basis->rows + first_mode / MAX_MODES * basis->padded_rows + rows.first, rows.count, width};
}

/* The least multiple of FEW_MODES from which all amounts are zero. */
static size_t used_count(size_t count, const double *amounts)
{
    while (count > 0 && amounts[count - 1] == 0) {
        count--;
    }
    return size_round_up(count, FEW_MODES);
}

void hsb_modal_project(const modal_basis *basis, size_t count, const leaf_set *leaves, const float *x, double *amounts)
{
    memset(amounts, 0, count * sizeof(double));
    for (size_t first = 0; first < count; first += MAX_MODES) {
        const size_t width = size_min(count - first, MAX_MODES);
        for (size_t i = 0; i < leaves->cluster_count; i++) {
            const row_range rows = leaf_set_rows(leaves, i);
            if (rows.count == 0) {
                continue;
            }
            const mode_rows modes = bank_rows(basis, first, rows, width);
            mode_vector own;
            basis->kernels->sums.project(&modes, NULL, x + rows.first, own.at);
            for (size_t k = 0; k < width; k++) {
                amounts[first + k] += own.at[k];
            }
        }
    }
}

void hsb_modal_expand(const modal_basis *basis, const double *amounts, const leaf_set *leaves, float *y)
{
    for (size_t first = 0; first < basis->count; first += MAX_MODES) {
        const size_t width = used_count(MAX_MODES, amounts + first);
        for (size_t i = 0; width > 0 && i < leaves->cluster_count; i++) {
            const row_range rows = leaf_set_rows(leaves, i);
            if (rows.count > 0) {
                const mode_rows modes = bank_rows(basis, first, rows, width);
                basis->kernels->sums.expand(&modes, NULL, y + rows.first, 1, amounts + first, y + rows.first);
            }
        }
    }
}

static void plan(compliance_operator *base, const leaf_set *sources, const leaf_set *targets, compliance_output output)
{
    modal_compliance *const self = (modal_compliance *)base;
    self->used_count = used_count(self->basis->count, self->shares);
    self->sources = sources;
    self->targets = targets;
    memset(self->amounts, 0, self->basis->count * sizeof(double));
    compliance_plan(self->inner, sources, targets, output);
}

static void apply(const compliance_operator *base, const float *x, float *y)
{
    const modal_compliance *const self = (const modal_compliance *)base;
    compliance_apply(self->inner, x, y);
    if (self->used_count == 0) {
        return;
    }
    hsb_modal_project(self->basis, self->used_count, self->sources, x, self->amounts);
    for (size_t k = 0; k < self->used_count; k++) {
        self->amounts[k] *= self->shares[k];
    }
    hsb_modal_expand(self->basis, self->amounts, self->targets, y);
}

modal_compliance hsb_modal_compliance(const modal_basis *basis, arena *owner)
{
    return (modal_compliance){.base = {plan, apply},
                              .basis = basis,
                              .shares = HSB_ALLOCATE(owner, basis->count, double),
                              .amounts = HSB_ALLOCATE(owner, basis->count, double)};
}
