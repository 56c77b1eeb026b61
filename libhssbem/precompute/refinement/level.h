/* A part's surface at one stage of its refinement. */
#ifndef HSB_PRECOMPUTE_REFINEMENT_LEVEL_H
#define HSB_PRECOMPUTE_REFINEMENT_LEVEL_H

#include "precompute/method.h"

typedef struct level {
    /* As if the caller had given this mesh. */
    part_job job;
    model_part part;
    const uint32_t *ancestors;    /* for each triangle, the given one that it lies in */
    const uint32_t *given_points; /* for each given point, its number here */
} level;

/* The given mesh itself. Errors: MEMORY. */
hssbem_status hsb_first_level(const part_job *job, const model_part *part, arena *owner, level *first);

/* Splits the triangles that have the most error, until the sum is expected to have fallen to `wanted`, or there is no
 * more room. A point between two anchors is an anchor. Errors: MEMORY. */
hssbem_status hsb_next_level(const level *last, size_t given_count, const double *errors, double wanted,
                             size_t most_triangles, arena *owner, level *next);

#endif
