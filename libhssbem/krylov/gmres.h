/* GMRES for A x = b in single precision, preconditioned from the left by M. It minimises |M^-1 (b - A x)|, which is
 * about the error of x if M is close to A.
 *
 * The caller takes one step at a time, so it decides when to stop, can go on later, and restarts from a residual of its
 * own. Nothing here allocates, except hsb_gmres_allocate. */
#ifndef HSB_KRYLOV_GMRES_H
#define HSB_KRYLOV_GMRES_H

#include <stdbool.h>

#include "base/array_kernels.h"
#include "krylov/hessenberg.h"

enum { GMRES_MAX_STEPS = 32 }; /* the most steps between restarts */

typedef struct gmres_system {
    void (*multiply)(void *context, const float *x, float *y);     /* y = A x */
    void (*precondition)(void *context, const float *y, float *x); /* x = M^-1 y */
    void *context;
} gmres_system;

typedef struct gmres {
    const array_kernels *kernels;
    size_t size;
    float *basis;   /* of the Krylov space, orthonormal */
    float *product; /* between the two callbacks */

    size_t step_count;
    double residual; /* |M^-1 (b - A x)| */
    hessenberg least_squares;
} gmres;

/* Allocates a solver for vectors of this size, a multiple of ARRAY_STEP. Check the arena before using it. */
void hsb_gmres_allocate(size_t size, cpu_target target, arena *owner, gmres *solver);

/* Starts from x = 0, given M^-1 b. */
void hsb_gmres_start(gmres *solver, const float *preconditioned);

static inline bool gmres_can_step(const gmres *solver)
{
    return solver->step_count < GMRES_MAX_STEPS && solver->residual > 0;
}

void hsb_gmres_step(gmres *solver, const gmres_system *system);

/* Writes how x has changed since the last call, or since the start. */
void hsb_gmres_collect(gmres *solver, float *change);

#endif
