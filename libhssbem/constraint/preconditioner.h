/* The inverse of  local part + compliances + the sum of U U' / stiffness  by Woodbury's identity. A free rigid motion
 * is a mode with no stiffness, so each correction is in balance. */
#ifndef HSB_CONSTRAINT_PRECONDITIONER_H
#define HSB_CONSTRAINT_PRECONDITIONER_H

#include "base/array_kernels.h"
#include "base/memory.h"
#include "constraint/system.h"

/* Of a row's own compliance, the part that the modes leave, as a multiple of the inverse of its own stiffness. */
#define LOCAL_COMPLIANCE 2.0F

/* An array of amounts has one for each mode in use, substructure after substructure. */
typedef struct preconditioner {
    const mode_kernels *kernels;
    const mode_sums *single_sums;
    const mode_sums *sums; /* Those of the precision that this solve needs. */
    size_t size;           /* The count of equations, padded. */
    size_t substructure_count;
    mode_rows *modes; /* of each solid */
    size_t *firsts;   /* Where the amounts of each start. */
    size_t amount_count;
    bool has_free_modes;
    double *stiffness;
    float *weights;      /* P, the inverse of the diagonal part */
    double *capacitance; /* stiffness + U' P U, factored */
    double *work;
} preconditioner;

/* Check the arena before using it. */
preconditioner hsb_preconditioner_allocate(system_capacity capacity, cpu_target target, arena *owner);

/* The problem's arrays are padded to `size` with rows whose modes are zero. Factor it next. */
void hsb_preconditioner_prepare(preconditioner *m, const row_system *system, size_t size);

/* Factors the capacitance for these weights, and these rows of each substructure. They are its own, unless cones change
 * them.
 */
void hsb_preconditioner_factor(const preconditioner *m, const mode_rows *modes, const float *weights);

/* amounts = U' diag(weights) x, and z = diag(weights) (x + factor U amounts). NULL weights are ones. */
void hsb_project_modes(const preconditioner *m, const float *weights, const float *x, double *amounts);
void hsb_expand_modes(const preconditioner *m, const float *weights, const float *x, double factor,
                      const double *amounts, float *z);

static inline void solve_capacitance(const preconditioner *m, double *amounts)
{
    m->kernels->solve(m->amount_count, m->capacitance, amounts);
}

/* Also gives how far the correction moves each mode, and takes the free ones' share out of the residual. */
void hsb_preconditioner_apply(const preconditioner *m, float *residual, float *correction, double *amounts);

/* The least forces that oppose a load on the modes. The amounts, which are that load, become how far both move them. */
void hsb_preconditioner_oppose(const preconditioner *m, double *amounts, float *forces);

/* Changes forces as little as it can, so that they push no free mode. `work` is an array as long. */
void hsb_preconditioner_balance(const preconditioner *m, float *forces, float *work);

#endif
