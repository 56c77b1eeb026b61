/* The softest shapes of a part, which precondition its solves. */
#ifndef HSB_PRECOMPUTE_SOFT_MODES_H
#define HSB_PRECOMPUTE_SOFT_MODES_H

#include "precompute/loose.h"

/* Finds loads W on the first vectors.rows rows of a compliance C, with W' C W = I, whose answers are roughly the
 * eigenvectors of that block with the largest eigenvalues. Where the block is too small to have so many, the rest stay
 * zero. Errors: MEMORY. */
hssbem_status hsb_soft_loads(const loose_compliance *compliance, size_t point_count, matrix vectors);

#endif
