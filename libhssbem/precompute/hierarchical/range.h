/* The dominant range of a wide matrix. */
#ifndef HSB_PRECOMPUTE_HIERARCHICAL_RANGE_H
#define HSB_PRECOMPUTE_HIERARCHICAL_RANGE_H

#include <stdint.h>

#include "base/mixed_matrix.h"

/* Adds each column, times its weight, to a few columns of the sketch with random signs. In the mean this adds the
 * weighted columns' Gram matrix to the sketch's. */
void hsb_add_to_sketch(mixed_matrix columns, const double *weights, uint64_t *seed, mixed_matrix sketch);

/* Finds an orthonormal basis that spans the kept columns, and leaves out of the wide matrix, which is overwritten, only
 * singular values below about the threshold. That must be at least 1e-7 of the largest. Errors: MEMORY. */
hssbem_status hsb_dominant_range(matrix kept, matrix wide, double threshold, arena *owner, matrix *basis);

#endif
