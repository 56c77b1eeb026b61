/* An island is the parts that shared rows join, or one part alone. It is what is solved at once. */
#ifndef HSB_BODY_SOLVE_ISLAND_H
#define HSB_BODY_SOLVE_ISLAND_H

#include "body/solve/pass.h"
#include "constraint/proxy.h"

typedef struct island {
    size_t part_count;
    part_pass *const *parts; /* They have been begun, for the same time. */
    size_t row_count;
    constraint_row *const *rows; /* The shared ones. */
    hssbem_body *const *bodies;  /* Their terms name these. */
    size_t proxy_count;
    const rigid_proxy *const *proxies;
    const uint32_t *proxy_places; /* For each number that a row may give a proxy, its place in that list. */
    float *proxy_modes;           /* MAX_MODES numbers for each equation. */
    row_solver *solver;
    solve_budget budget;
} island;

/* Solves it to the tightest tolerance of its parts, and records their solutions. */
convergence hsb_solve_island(const island *whole);

#endif
