/* Conjugate gradients in single precision, for frames. */
#include "krylov/cg.h"

#include "base/sizes.h"

typedef float real;
#include "krylov/cg_steps.h"

cg hsb_cg_allocate(size_t capacity, cpu_target target, arena *owner)
{
    const size_t padded = size_round_up(capacity, ARRAY_STEP);
    return (cg){.kernels = HSB_FOR_TARGET(hsb_array_kernels, target),
                .solution = HSB_ALLOCATE(owner, padded, float),
                .residual = HSB_ALLOCATE(owner, padded, float),
                .direction = HSB_ALLOCATE(owner, padded, float),
                .image = HSB_ALLOCATE(owner, padded, float),
                .correction = HSB_ALLOCATE(owner, padded, float)};
}

void hsb_cg_start(cg *state)
{
    cg_start(state);
}

float hsb_cg_step(cg *state)
{
    return cg_step(state);
}
