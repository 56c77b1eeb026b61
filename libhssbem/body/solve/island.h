/* An island is the parts that shared rows join, or one part alone. It is what is solved at once. */
#ifndef HSB_BODY_SOLVE_ISLAND_H
#define HSB_BODY_SOLVE_ISLAND_H

#include "body/solve/pass.h"

typedef struct island {
    size_t part_count;
    part_pass *const *parts; /* They have been begun, for the same time. */
    size_t row_count;
    constraint_row *const *rows; /* The shared ones. */
    hssbem_body *const *bodies;  /* Their terms name these. */
    row_solver *solver;
    solve_budget budget;
} island;

/* Solves it to the tightest tolerance of its parts, and records their solutions. */
convergence hsb_solve_island(const island *whole);

#endif
