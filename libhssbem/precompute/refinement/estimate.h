/* How much too stiff a mesh makes a solid, and where. */
#ifndef HSB_PRECOMPUTE_REFINEMENT_ESTIMATE_H
#define HSB_PRECOMPUTE_REFINEMENT_ESTIMATE_H

#include "precompute/refinement/level.h"
#include "precompute/refinement/shapes.h"

typedef struct mesh_error {
    double work;             /* of all the soft shapes */
    double missed;           /* how much more that would be on a mesh without error */
    double *triangle_missed; /* over the level's whole surface */
    double missed_at_pins;   /* comes on top, from anchors that are lone vertices or lines */
} mesh_error;

/* Estimates the error of a level. The result is in the arena, with what was needed to find it. Errors: MEMORY. */
hssbem_status hsb_estimate_error(const level *given, const level *at, const soft_shapes *shapes,
                                 const double *vertex_stiffness, arena *owner, mesh_error *error);

/* Guesses it, without a solve, from the triangles' widths against the solid's thickness and size. Errors: MEMORY. */
hssbem_status hsb_guess_error(const level *given, arena *owner, mesh_error *error);

#endif
