/* A round of conjugate gradients in double precision. */
#include <math.h>

#include "base/status.h"
#include "krylov/krylov.h"

typedef double real;
typedef struct cg {
    krylov_system system;
    const double_kernels *kernels;
    size_t size;
    double *solution, *residual, *direction, *image, *correction;
    double residual_energy;
} cg;
#include "krylov/cg_steps.h"

void hsb_cg_round(krylov_round *round)
{
    cg state = {.system = round->system,
                .kernels = round->kernels,
                .size = round->workspace.rows,
                .solution = round->change,
                .residual = round->residual,
                .direction = matrix_at(round->workspace, 0, 0),
                .image = matrix_at(round->workspace, 0, 1),
                .correction = matrix_at(round->workspace, 0, 2)};
    memset(state.solution, 0, state.size * sizeof(double));
    cg_start(&state);
    while (round_goes_on(round, sqrt(state.kernels->dot(state.size, state.residual, state.residual)))) {
        round->steps_left--;
        const bool descends = state.residual_energy > 0 && cg_step(&state) > 0;
        if (!descends && round->status == HSSBEM_OK) {
            round->status = HSB_FAIL(HSSBEM_ERROR_ARGUMENT,
                                     "the matrix or the preconditioner is not positive definite, or gave a number that "
                                     "is not finite. For an indefinite matrix, use hssbem_krylov_create_gmres");
        }
    }
}
