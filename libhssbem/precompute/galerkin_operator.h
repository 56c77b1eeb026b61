/* From the compliance that a route gives to the operator that a model keeps. */
#ifndef HSB_PRECOMPUTE_GALERKIN_OPERATOR_H
#define HSB_PRECOMPUTE_GALERKIN_OPERATOR_H

#include "model/galerkin.h"
#include "precompute/response.h"

/* Scales, compresses and packs a response, which it overwrites, and gives the part all that it keeps of it.
 * Errors: MEMORY, CANCELLED. */
hssbem_status hsb_galerkin_operator(const part_job *job, solid_response *response, const thread_pool *pool,
                                    arena *scratch, arena *owner, model_part *part);

#endif
