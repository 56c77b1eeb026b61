/* The cells' operator of a body that has released anchors. */
#ifndef HSB_BODY_STRAIN_RELEASED_CELLS_H
#define HSB_BODY_STRAIN_RELEASED_CELLS_H

#include "body/strain/cell_operator.h"
#include "body/support.h"

typedef struct released_cells {
    size_t row_count; /* It has taken in this many of the released rows. */
    double *stiffness;
    float *shapes;
    double *case_loads; /* A vector for each load case, as the model's K would bear it. */
    float *model_factor;
    strip loads;    /* For each column of V, this has the loads on the cells, and then the work of each load case. */
    strip left;     /* These are the loads of the new columns that it has not taken in yet. */
    float *amounts; /* This has a number for each new column. */
    float *answers; /* These are ARRAY_STEP padded vectors. */
    double *pulls;  /* These are as many vectors over the cells. */
} released_cells;

struct part_operator;

/* Check the arena before using it. */
released_cells hsb_released_cells_allocate(const cell_operator *cells, size_t capacity, arena *owner);

/* Brings an operator's cells up to date with its releases, which only finite strain needs. Returns whether they have
 * changed. Each new way in which the released anchors can strain the cells takes a product with the compliance. */
bool hsb_released_cells_update(struct part_operator *elastic, const part_support *support);

#endif
