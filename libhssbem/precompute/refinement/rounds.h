/* Solving on ever finer surfaces until the estimated error is small enough. */
#ifndef HSB_PRECOMPUTE_REFINEMENT_ROUNDS_H
#define HSB_PRECOMPUTE_REFINEMENT_ROUNDS_H

#include "precompute/response.h"

/* Takes the response of the job's own boundary, which is all that the arena holds, and sets the part's estimate and
 * count of triangles. If the settings call for a finer surface, it replaces the response, and what the arena holds, by
 * one between the same points. It uses up a first stretch of `pool`, and leaves `spare_bytes` of the job's memory for
 * what follows. Errors: MEMORY, CANCELLED, BAD_MESH. */
hssbem_status hsb_refine_response(const part_job *job, double spare_bytes, thread_pool *pool, arena *owner,
                                  model_part *part, solid_response *response);

#endif
