/* The cells of the main material of a wound's pieces. A cell that is just as it was keeps its load. The others are
 * fresh, and their loads are found anew. */
#ifndef HSB_PRECOMPUTE_CUT_WOUND_CELLS_H
#define HSB_PRECOMPUTE_CUT_WOUND_CELLS_H

#include "bem/face_rule.h"
#include "precompute/cut/wound.h"

typedef struct piece_cells {
    partition pieces;
    uint32_t *triangles; /* Each of its triangles is one of the wound's. */
    uint32_t *numbers;   /* Each has one among the wound's cells. */
} piece_cells;

typedef struct wound_cell {
    double volume;
    uint32_t former; /* A fresh one has HSB_NONE. */
} wound_cell;

typedef struct wound_cells {
    size_t count;
    size_t fresh_count; /* Those come first. */
    wound_cell *cells;
    piece_cells *of_pieces;
    /* This has the faces between the cells, and their shares of the surface, which have HSB_NONE in front. */
    size_t face_count;
    struct wound_face *faces;
    /* These are the forces on the vertices that the surface adds to the cells' loads, less their pressures. */
    matrix nodal_loads;
} wound_cells;

typedef struct wound_face {
    uint32_t cells[2];
    size_t group_count;
    const point_group *groups;
    size_t panel_count;
    const sided_panel *panels;
} wound_face;

/* Errors: MEMORY. */
hssbem_status hsb_find_wound_cells(const wound *cut, arena *owner, wound_cells *found);

#endif
