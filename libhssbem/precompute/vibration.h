/* The lowest modes of vibration of a part, in its own coordinates, for a shear modulus and a density of 1. */
#ifndef HSB_PRECOMPUTE_VIBRATION_H
#define HSB_PRECOMPUTE_VIBRATION_H

#include "precompute/response.h"

/* For forces.columns modes, finds the squares of the angular frequencies, rising, and force patterns W, with three rows
 * for each point and zeros on the anchors. With the loose compliance C the shapes are C W, and W' C W = I, so the mass
 * of a mode is one over its square. A part that is too small to have so many gets zeros for the rest.
 *
 * Where the anchors leave rigid motions free, the patterns are in balance and the modes are the elastic ones, up to
 * such a motion. The compliance must not have been scaled yet. Errors: MEMORY, CANCELLED, BAD_MESH. */
hssbem_status hsb_vibration_modes(const part_job *job, const model_part *part, const solid_response *response,
                                  const thread_pool *pool, matrix forces, double *squares);

/* Returns what finding the modes costs, besides the response. */
route_cost hsb_vibration_cost(const model_part *part, const route_cost *response, size_t mode_count);

#endif
