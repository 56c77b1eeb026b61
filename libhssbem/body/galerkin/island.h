/* Solving the parts that links join, or one part alone. */
#ifndef HSB_BODY_GALERKIN_ISLAND_H
#define HSB_BODY_GALERKIN_ISLAND_H

#include "body/galerkin/solver.h"
#include "body/joint.h"

typedef struct island_part {
    galerkin_solver *solver;
    part_frame frame;
} island_part;

typedef struct island_link {
    body_link *link;
    uint32_t sides[2]; /* the place of each end's part in the island, or HSB_NONE */

    /* Of the present pass. */
    uint32_t first_row; /* HSB_NONE if nothing that it acts on can move */
    uint32_t cone;
    double unit; /* the caller's force for a scaled force of 1 */
} island_link;

/* All frames have the same time and budget. */
typedef struct island {
    size_t part_count;
    const island_part *parts;
    size_t link_count;
    island_link *links;
    row_solver *solver;
} island;

convergence hsb_solve_island(const island *whole);

#endif
