/* Solves rows against a compliance that a callback gives. Only taking a solver allocates. */
#ifndef HSB_CONSTRAINT_SOLVER_H
#define HSB_CONSTRAINT_SOLVER_H

#include "constraint/budget.h"
#include "constraint/cones.h"
#include "krylov/cg.h"

typedef struct row_solver {
    row_problem problem; /* its arrays have room for all rows, sides and cones; the caller fills it */

    cg iteration;
    preconditioner inverse;
    cone_solver cones;
    bool has_missing_modes;
    float *elastic; /* multiply(the present forces) */
    double *correction_amounts;
    float stiff_curvature;

    /* Of the present step. */
    float *step_elastic;
    mode_vector *step_pushed; /* for each side */
} row_solver;

/* Check the arena before using it. */
row_solver hsb_row_solver_allocate(row_capacity capacity, cpu_target target, arena *owner);

/* The rows must hold every free mode. */
convergence hsb_solve_rows(row_solver *solver, double tolerance, const solve_budget *budget);

#endif
