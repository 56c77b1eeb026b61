/* The fields that a wound adds to those of the uncut part: one for each row of its unknowns, and then one for each load
 * of a fresh cell. A jump's is a dislocation, and a probe's is that of a force.
 *
 * Each solves Navier's equation exactly, and is made to vanish on the surface near the wound. What is left of it on
 * the surface is smooth, so the vertices can take it as it is, and the uncut part's compliance answers that. This is
 * Trefftz's method, and needs no inverse of the whole single layer. docs/cutting.md derives it. */
#ifndef HSB_PRECOMPUTE_CUT_SOURCES_H
#define HSB_PRECOMPUTE_CUT_SOURCES_H

#include "precompute/cut/unknowns.h"
#include "precompute/cut/wound_cells.h"

/* Each has a column for each source. */
typedef struct wound_sources {
    matrix forces;        /* These are on the former vertices, and stand for minus the field's tractions. */
    matrix displacements; /* These are the field's, at those vertices. */
    matrix gradients;     /* These are its means in the cells that are not fresh. */
    matrix works;         /* Between jumps, this is minus their energy. */
    /* This is about the energy between the free jumps too, but is sure to be definite. It has no other columns. */
    matrix metric;
} wound_sources;

/* The fields vanish on the surface within `reach` edges of the wound. Errors: MEMORY, BAD_MESH. */
hssbem_status hsb_find_sources(const wound_unknowns *unknowns, const wound_cells *cells, double reach, arena *owner,
                               wound_sources *found);

#endif
