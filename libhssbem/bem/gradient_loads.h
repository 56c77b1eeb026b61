/* The loads that are conjugate to the mean displacement gradients of a solid's pieces. */
#ifndef HSB_BEM_GRADIENT_LOADS_H
#define HSB_BEM_GRADIENT_LOADS_H

#include "base/thread_pool.h"
#include "bem/inner_loads.h"
#include "bem/near_pairs.h"
#include "mesh/partition.h"

/* Load 9 c + 3 j + i does the work du_i/dx_j, averaged over piece c. The result is in the arena.
 * Errors: MEMORY, CANCELLED. */
hssbem_status hsb_gradient_loads(const surface *boundary, const near_pairs *near, double poisson,
                                 const partition *pieces, const thread_pool *pool, arena *owner, inner_loads *loads);

#endif
