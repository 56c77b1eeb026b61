/* A part's surface at one stage of its refinement. */
#ifndef HSB_PRECOMPUTE_REFINEMENT_LEVEL_H
#define HSB_PRECOMPUTE_REFINEMENT_LEVEL_H

#include "precompute/method.h"

typedef struct level {
    /* The job and the part are as if the caller had given this mesh. */
    part_job job;
    model_part part;
    const uint32_t *ancestors;    /* for each triangle, the given one that it lies in */
    const uint32_t *given_points; /* for each given point, its number here */
} level;

/* Makes the first level, which is the given mesh itself. Errors: MEMORY. */
hssbem_status hsb_first_level(const part_job *job, const model_part *part, arena *owner, level *first);

typedef struct split_wish {
    const double *errors; /* of each triangle */
    double wanted_sum;
    size_t min_triangles;
    size_t max_triangles; /* this limit overrides the other wishes */
} split_wish;

/* Splits the triangles that have the most error, until the sum is expected to be as wanted. A point between two anchors
 * is an anchor. Errors: MEMORY. */
hssbem_status hsb_next_level(const level *last, size_t given_count, const split_wish *wish, arena *owner, level *next);

#endif
