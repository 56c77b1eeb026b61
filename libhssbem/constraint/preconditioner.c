/* With P the inverse of the diagonal part:  correction = P (r - U c),  where  (stiffness + U' P U) c = U' P r. */
#include "constraint/preconditioner.h"

#include <string.h>

/* The second half of the modes pays for itself once the rows times the largest of its eigenvalues come to this. */
static const float work_for_most_modes = 6000;

/* Sums in single precision are off by 1e-7 of the softest mode, which must be slight beside the local compliance. */
static const double max_single_softness = 2e4;

const float hsb_no_modes[MAX_MODES] = {0};

preconditioner hsb_preconditioner_allocate(system_capacity capacity, cpu_target target, arena *owner)
{
    const size_t amounts = MAX_MODES * capacity.substructures;
    return (preconditioner){.kernels = HSB_FOR_TARGET(hsb_mode_kernels, target),
                            .single_sums = HSB_FOR_TARGET(hsb_single_mode_sums, target),
                            .modes = HSB_ALLOCATE(owner, capacity.substructures, mode_rows),
                            .firsts = HSB_ALLOCATE(owner, capacity.substructures, size_t),
                            .stiffness = HSB_ALLOCATE(owner, amounts, double),
                            .weights = HSB_ALLOCATE(owner, capacity.rows, float),
                            .capacitance = HSB_ALLOCATE(owner, amounts * amounts, double),
                            .work = HSB_ALLOCATE(owner, amounts, double)};
}

/* Free modes must balance to rounding error, and deflated ones are taken from these sums alone. */
static bool needs_double_precision(const substructure *solid)
{
    bool is_needed = false;
    for (size_t k = 0; k < MAX_MODES; k++) {
        is_needed |= solid->deflated_shares.at[k] != 0 ||
                     (double)solid->values[k] >= max_single_softness * solid->stiffness.at[k];
    }
    return is_needed;
}

void hsb_preconditioner_prepare(preconditioner *m, const row_system *system, size_t size)
{
    m->size = size;
    m->substructure_count = system->substructure_count;
    m->amount_count = 0;
    m->has_free_modes = false;
    /* The values tell nothing of a proxy's softness, nor of the weights that cones give. */
    const bool is_plain = system->substructure_count == 1 && system->cone_count == 0;
    m->sums = is_plain && !needs_double_precision(system->substructures) ? m->single_sums : &m->kernels->sums;
    for (size_t s = 0; s < system->substructure_count; s++) {
        const substructure *const solid = &system->substructures[s];
        const bool is_free = solid->stiffness.at[MAX_MODES - 1] == 0; /* such modes come last */
        const bool needs_most = is_free || (float)size * solid->values[FEW_MODES] > work_for_most_modes;
        m->has_free_modes |= is_free;
        m->modes[s] = (mode_rows){solid->modes, size, needs_most ? MAX_MODES : solid->width};
        m->firsts[s] = m->amount_count;
        memcpy(m->stiffness + m->amount_count, solid->stiffness.at, m->modes[s].width * sizeof(double));
        m->amount_count += m->modes[s].width;
    }
    for (size_t i = 0; i < size; i++) {
        m->weights[i] = 1 / (LOCAL_COMPLIANCE + system->compliances[i]);
    }
}

void hsb_preconditioner_factor(const preconditioner *m, const mode_rows *modes, const float *weights)
{
    const size_t count = m->amount_count;
    memset(m->capacitance, 0, count * count * sizeof(double));
    for (size_t a = 0; a < m->substructure_count; a++) {
        for (size_t b = a; b < m->substructure_count; b++) {
            m->sums->gram(&modes[a], &modes[b], weights, count, m->capacitance + m->firsts[a] * count + m->firsts[b]);
        }
    }
    for (size_t k = 0; k < count; k++) {
        m->capacitance[k * count + k] += m->stiffness[k];
    }
    m->kernels->factor(count, m->capacitance);
}

void hsb_project_modes(const preconditioner *m, const float *weights, const float *x, double *amounts)
{
    for (size_t s = 0; s < m->substructure_count; s++) {
        m->sums->project(&m->modes[s], weights, x, amounts + m->firsts[s]);
    }
}

void hsb_expand_modes(const preconditioner *m, const float *weights, const float *x, double factor,
                      const double *amounts, float *z)
{
    for (size_t s = 0; s < m->substructure_count; s++) {
        m->sums->expand(&m->modes[s], s + 1 == m->substructure_count ? weights : NULL, s == 0 ? x : z, factor,
                        amounts + m->firsts[s], z);
    }
}

static void keep_free(const preconditioner *m, const double *amounts, double *kept)
{
    for (size_t k = 0; k < m->amount_count; k++) {
        kept[k] = m->stiffness[k] == 0 ? amounts[k] : 0;
    }
}

void hsb_preconditioner_apply(const preconditioner *m, float *residual, float *correction, double *amounts)
{
    hsb_project_modes(m, m->weights, residual, amounts);
    solve_capacitance(m, amounts);
    hsb_expand_modes(m, m->weights, residual, -1, amounts, correction);
    if (m->has_free_modes) {
        keep_free(m, amounts, m->work);
        hsb_expand_modes(m, NULL, residual, -1, m->work, residual);
    }
}

void hsb_preconditioner_oppose(const preconditioner *m, double *amounts, float *forces)
{
    solve_capacitance(m, amounts);
    memset(forces, 0, m->size * sizeof(float));
    hsb_expand_modes(m, m->weights, forces, -1, amounts, forces);
}

void hsb_preconditioner_balance(const preconditioner *m, float *forces, float *work)
{
    if (!m->has_free_modes) {
        return;
    }
    hsb_project_modes(m, NULL, forces, m->work);
    keep_free(m, m->work, m->work);
    hsb_preconditioner_oppose(m, m->work, work);
    for (size_t i = 0; i < m->size; i++) {
        forces[i] += work[i];
    }
}
