/* Preconditioned conjugate gradients on callbacks, a step at a time, so that the caller decides when to stop. Each
 * direction is made conjugate to the last explicitly, so the caller may choose one. */
#ifndef HSB_KRYLOV_CG_H
#define HSB_KRYLOV_CG_H

#include "base/array_kernels.h"
#include "base/memory.h"

typedef struct cg_system {
    void *context;
    /* image = A direction */
    void (*multiply)(void *context, const float *direction, float *image);
    /* correction = M^-1 residual. Under constraints, it may take their share out of the residual. */
    void (*precondition)(void *context, float *residual, float *correction);
} cg_system;

typedef struct cg {
    cg_system system;
    const array_kernels *kernels;
    size_t size; /* a multiple of ARRAY_STEP */
    float *solution;
    float *residual;
    float *direction; /* the next step's direction; the caller may replace it */
    float *image;
    float *correction;
    float residual_energy; /* r' M^-1 r, which estimates the energy of the error */
} cg;

/* Allocates a solver with a capacity of this many unknowns. Check the arena before using it. */
cg hsb_cg_allocate(size_t capacity, cpu_target target, arena *owner);

/* Starts from the solution and the residual that the caller has put there. */
void hsb_cg_start(cg *state);

/* Goes to the least energy along the direction, and returns the multiple of it that this took. */
float hsb_cg_step(cg *state);

#endif
