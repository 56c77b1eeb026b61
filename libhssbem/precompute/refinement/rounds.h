/* Solving on ever finer surfaces until the estimated error is small enough. */
#ifndef HSB_PRECOMPUTE_REFINEMENT_ROUNDS_H
#define HSB_PRECOMPUTE_REFINEMENT_ROUNDS_H

#include "precompute/response.h"

/* Gives the job whose response refinement should start from, and its cost. That is a trial, if the cells cost more than
 * the rest and refinement might discard them. Errors: MEMORY. */
hssbem_status hsb_first_job(const part_job *job, const model_part *part, part_job *first, route_cost *cost);

/* Takes the response of the job's own boundary, which may be a trial's and is all that the arena holds, and sets the
 * part's estimate and count of triangles. If the settings call for a finer surface, it replaces the response, and what
 * the arena holds, by one between the same points. It uses up a first stretch of `pool`, and leaves `spare_bytes` of
 * the job's memory for what follows. Errors: MEMORY, CANCELLED, BAD_MESH. */
hssbem_status hsb_refine_response(const part_job *job, double spare_bytes, thread_pool *pool, arena *owner,
                                  model_part *part, solid_response *response);

/* Predicts the cost of the first response and of its refinement. The error of a small mesh is estimated from a trial,
 * and that of a large one is guessed from its shape. Errors: MEMORY. */
hssbem_status hsb_predict_refined_response(const part_job *job, const model_part *part, double spare_bytes,
                                           route_cost *cost);

#endif
