/* Rows: the one kind of condition that a frame solves for.
 *
 * Rows act on one or more sides, each an elastic solid with a few soft modes U. Row i reads
 *
 *     (multiply(forces) + the sum of U moved)_i + compliance_i forces_i = target_i,
 *
 * unless a cone limits its force. All is scaled so that the local part of a row's compliance is about 1. */
#ifndef HSB_CONSTRAINT_ROWS_H
#define HSB_CONSTRAINT_ROWS_H

#include <stdbool.h>
#include <stdint.h>

#include "compliance/mode_kernels.h"

/* Along each mode,  moved = known + missing pushed,  where pushed = U' forces. A mode with no stiffness is a free rigid
 * motion: it moves as far as it must for pushed to balance the load. */
typedef struct modal_side {
    const float **modes; /* for each row of the problem */
    size_t width;        /* FEW_MODES if the others have nothing missing or known, and else MAX_MODES */
    const float *values; /* the squared length of each mode over the whole solid */

    mode_vector stiffness; /* the compliance is about the identity plus U U' / stiffness */
    mode_vector missing;   /* the share of U U' that `multiply` leaves out */
    mode_vector load;      /* from all but the rows */
    mode_vector known;
    /* Of a deformation that the solve only adds to. Errors are judged beside the whole. */
    double displacement_square;
    double energy;

    /* Of the answer, for the first `width` modes and the free ones. In soft modes they are more accurate than the
     * forces themselves. */
    mode_vector pushed;
    mode_vector moved;
} modal_side;

/* A row that only pushes and, if there is friction, two more whose force is no longer than the friction times its.
 * Those two have one compliance. */
typedef struct row_cone {
    uint32_t row;
    bool has_friction;
    bool slides; /* of the answer */
    float friction;
} row_cone;

typedef struct row_problem {
    size_t count;
    float *compliances;
    float *targets; /* less what `multiply` would make of the load */
    float *forces;  /* a guess, and then the answer. Without cones the guess may have any scale */

    size_t side_count;
    modal_side *sides;
    size_t cone_count; /* if there are any, no mode is free */
    row_cone *cones;

    bool has_load;     /* whether any force acts besides the rows */
    float load_square; /* the squared length of those that act on points */

    /* Where something else moves the body too, the rows may undo that. Errors are then judged beside a squared
     * displacement of no more than this. */
    float known_displacement;

    /* Whether the compliance is far below the identity along `stiff_direction`, as for pressure on a confined body.
     * Never with cones. */
    bool has_stiff_direction;
    float *stiff_direction;

    void *context;
    void (*multiply)(void *context, const float *forces, float *displacements);
} row_problem;

/* How much a solver has room for. */
typedef struct row_capacity {
    size_t rows;
    size_t sides;
    size_t cones;
} row_capacity;

/* Whether a mode may be too soft for single precision, so that a load on it must be met before anything is summed. */
static inline bool mode_is_soft(const modal_side *side, size_t k)
{
    return side->missing.at[k] * side->stiffness.at[k] > 0.5;
}

#endif
