/* Solves rows against a compliance that a callback gives. Only taking a solver allocates. */
#ifndef HSB_CONSTRAINT_SOLVER_H
#define HSB_CONSTRAINT_SOLVER_H

#include "constraint/budget.h"
#include "constraint/cones.h"
#include "krylov/cg.h"

typedef struct row_solver {
    row_system system; /* The caller fills it; its arrays have the solver's capacity. */

    cg iteration;
    preconditioner inverse;
    cone_solver cones;
    bool has_deflated_modes;
    float *elastic; /* W times the present forces. */
    double *correction_amounts;
    float stiff_curvature;

    /* These belong to the present search direction. */
    float *step_elastic;
    mode_vector *step_modal_forces; /* for each solid */
} row_solver;

/* Check the arena before using it. */
row_solver hsb_row_solver_allocate(system_capacity capacity, cpu_target target, arena *owner);

/* The rows must hold every free mode. */
convergence hsb_solve_rows(row_solver *solver, double tolerance, const solve_budget *budget);

#endif
