/* How much too stiff a mesh makes a solid, and where. */
#ifndef HSB_PRECOMPUTE_REFINEMENT_ESTIMATE_H
#define HSB_PRECOMPUTE_REFINEMENT_ESTIMATE_H

#include "precompute/refinement/level.h"
#include "precompute/refinement/shapes.h"

typedef struct mesh_error {
    double work;   /* of all the soft shapes */
    double missed; /* how much more that would be on a mesh without error */
    double *triangle_missed;
} mesh_error;

/* Estimates the error of a level. The result is in the arena, with what was needed to find it. Errors: MEMORY. */
hssbem_status hsb_estimate_error(const level *given, const level *at, const soft_shapes *shapes, arena *owner,
                                 mesh_error *error);

#endif
