/* The public Krylov solver, from inside. A solve is a series of rounds, each of which starts from the true residual. */
#ifndef HSB_KRYLOV_KRYLOV_H
#define HSB_KRYLOV_KRYLOV_H

#include <stdbool.h>

#include "hssbem/krylov.h"
#include "krylov/double_kernels.h"
#include "krylov/hessenberg.h"

/* The caller's maps, on padded vectors. After one has failed, neither does anything. */
typedef struct krylov_system {
    void (*multiply)(void *context, const double *x, double *y);
    void (*precondition)(void *context, const double *y, double *x);
    void *context;
} krylov_system;

/* A round finds the change of x that takes the length of the residual down to the goal. */
typedef struct krylov_round {
    krylov_system system;
    const double_kernels *kernels;
    matrix workspace; /* its columns are padded vectors */
    hessenberg least_squares;
    double *residual; /* it is overwritten */
    double *change;
    double goal;
    size_t steps_left;
    hssbem_status status; /* the first failure */
} krylov_round;

enum { CG_VECTORS = 3, GMRES_VECTORS = 2 /* and one for each step */ };

static inline bool round_goes_on(const krylov_round *round, double residual)
{
    return round->status == HSSBEM_OK && round->steps_left > 0 && residual > round->goal;
}

void hsb_cg_round(krylov_round *round);
void hsb_gmres_round(krylov_round *round);

#endif
