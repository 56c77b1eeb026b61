/* The recurrences of flexible conjugate gradients, in either precision. The file that includes this has defined the
 * type `real`, and a struct `cg` of such numbers with the members that cg.h describes. */
#ifndef HSB_KRYLOV_CG_STEPS_H
#define HSB_KRYLOV_CG_STEPS_H

#include <string.h>

static void cg_precondition(cg *state)
{
    state->system.precondition(state->system.context, state->residual, state->correction);
    state->residual_energy = state->kernels->dot(state->size, state->residual, state->correction);
}

static void cg_start(cg *state)
{
    cg_precondition(state);
    memcpy(state->direction, state->correction, state->size * sizeof(real));
}

static real cg_step(cg *state)
{
    const size_t size = state->size;
    state->system.multiply(state->system.context, state->direction, state->image);
    const real curvature = state->kernels->dot(size, state->direction, state->image);
    if (!(curvature > 0)) {
        cg_start(state);
        return 0;
    }
    const real length = state->kernels->dot(size, state->direction, state->residual) / curvature;
    state->kernels->combine(size, length, state->direction, 1, state->solution);
    state->kernels->combine(size, -length, state->image, 1, state->residual);
    cg_precondition(state);
    const real overlap = state->kernels->dot(size, state->correction, state->image) / curvature;
    state->kernels->combine(size, 1, state->correction, -overlap, state->direction);
    return length;
}

#endif
