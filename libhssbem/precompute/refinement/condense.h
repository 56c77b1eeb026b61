/* From the response of a refined surface to that between the given points. */
#ifndef HSB_PRECOMPUTE_REFINEMENT_CONDENSE_H
#define HSB_PRECOMPUTE_REFINEMENT_CONDENSE_H

#include "precompute/refinement/level.h"
#include "precompute/response.h"

/* Returns the memory that hsb_condense needs. */
double hsb_condensing_bytes(const level *given, const level *fine);

/* Replaces the compliance, by a dense one, the fields, and the hidden surfaces with their states. They are in the
 * arena. Errors: MEMORY, CANCELLED. */
hssbem_status hsb_condense(const level *given, const level *fine, const thread_pool *pool, arena *owner,
                           solid_response *response);

/* Predicts its flops, for a fine response of this many bytes. */
double hsb_condensing_flops(const level *given, double fine_bytes);

#endif
