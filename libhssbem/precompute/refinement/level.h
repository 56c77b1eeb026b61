/* A part's surfaces at one stage of their refinement. */
#ifndef HSB_PRECOMPUTE_REFINEMENT_LEVEL_H
#define HSB_PRECOMPUTE_REFINEMENT_LEVEL_H

#include "model/hidden.h"
#include "precompute/method.h"

typedef struct level {
    /* The job and the part are as if the caller had given these meshes. */
    part_job job;
    model_part part;
    hidden_surfaces hidden;
    surface whole;                /* the job's boundary, and then the hidden shells */
    const uint32_t *ancestors;    /* for each triangle of the whole, the given one that it lies in */
    const uint32_t *given_points; /* for each vertex of the given whole, its number here */
    size_t added_hidden_count;    /* the triangles that the shells have gained */
    double *expected_errors;      /* what the last split expected to leave of each triangle's error */
} level;

/* Shells are solved densely. With this weight on their new triangles, the cap means about the same memory. */
enum { HIDDEN_TRIANGLE_COST = 4 };

/* Returns what counts towards the cap on triangles. */
static inline size_t level_cost(const level *at)
{
    return at->job.boundary.triangle_count + HIDDEN_TRIANGLE_COST * at->added_hidden_count;
}

/* Makes the first level, which is the given mesh itself. Errors: MEMORY. */
hssbem_status hsb_first_level(const part_job *job, const model_part *part, arena *owner, level *first);

typedef struct split_wish {
    const double *errors; /* of each triangle of the whole */
    double wanted_sum;
    size_t min_cost;
    size_t max_cost; /* this limit overrides the other wishes */
} split_wish;

/* Splits the triangles that have the most error, until the sum is expected to be as wanted. A point between two anchors
 * is an anchor. Errors: MEMORY. */
hssbem_status hsb_next_level(const level *last, size_t given_count, const split_wish *wish, arena *owner, level *next);

#endif
