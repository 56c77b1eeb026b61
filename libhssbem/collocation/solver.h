/* Solving a collocation part to a tolerance, within a budget. */
#ifndef HSB_COLLOCATION_SOLVER_H
#define HSB_COLLOCATION_SOLVER_H

#include "collocation/system.h"
#include "constraint/budget.h"

typedef struct collocation_solver {
    collocation_system system;
    gmres krylov;

    double error;          /* an estimate, relative to the answer */
    double first_residual; /* of this run of GMRES */
    double shrinkage;      /* of the answer since that run began, which makes its residual count for more */
    size_t run_count;      /* under the present conditions */
} collocation_solver;

/* Errors: MEMORY. */
hssbem_status hsb_collocation_solver_allocate(const collocation_operator *of, arena *owner, collocation_solver *solver);

/* Improves the system's answer. If its conditions are as they were, GMRES goes on where it stopped. Conditions that
 * are out of the range of single precision leave the answer zero, with an error of 1. */
convergence hsb_collocation_solver_run(collocation_solver *solver, double tolerance, const solve_budget *budget);

#endif
