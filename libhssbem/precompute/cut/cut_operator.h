/* The operator of a wounded part, with its jumps eliminated. Its ports are the uncut part's, then three for each new
 * vertex, and then the fresh cells'. A piece that has come free is on supports, which a load in balance does not feel.
 */
#ifndef HSB_PRECOMPUTE_CUT_CUT_OPERATOR_H
#define HSB_PRECOMPUTE_CUT_CUT_OPERATOR_H

#include "precompute/cut/sources.h"
#include "precompute/cut/uncut.h"

typedef struct cut_operator {
    const wound *cut;
    wound_unknowns unknowns;
    wound_cells cells;
    uncut_operator uncut;
    size_t first_fresh; /* This is the first port of the fresh cells. */
    size_t count;

    /* With the sources as more ports, the uncut matrix A grows to [A E; E' T]. */
    matrix answers; /* E */
    matrix works;   /* T */
    /* The compliance of the free jumps is R R'. So away from the wound the compliance gains Z Z', where Z = E R. */
    matrix root;
    matrix gain;
} cut_operator;

/* Errors: MEMORY, BAD_MESH. */
hssbem_status hsb_find_cut_operator(const wound *cut, arena *owner, cut_operator *found);

/* Errors: MEMORY. */
hssbem_status hsb_cut_multiply(const cut_operator *a, matrix x, matrix y);
/* Finds the loads that x puts on the free jumps while those are held. Errors: MEMORY. */
hssbem_status hsb_cut_jump_loads(const cut_operator *a, matrix x, matrix loads);

static inline size_t vertex_port(const cut_operator *a, size_t vertex)
{
    return vertex < a->cut->former_count ? 3 * vertex : a->uncut.ports.count + 3 * (vertex - a->cut->former_count);
}

static inline size_t cell_port(const cut_operator *a, size_t cell)
{
    const uint32_t former = a->cells.cells[cell].former;
    return former != HSB_NONE ? a->uncut.ports.cells + CELL_ROWS * (size_t)former : a->first_fresh + CELL_ROWS * cell;
}

#endif
