/* The singular vectors at either end of the spectrum of a dense square matrix. */
#ifndef HSB_HSS_SINGULAR_PAIRS_H
#define HSB_HSS_SINGULAR_PAIRS_H

#include "base/matrix.h"
#include "base/thread_pool.h"

/* The most extreme pairs come first. The left vectors are orthonormal, as are the right ones, and a right = left
 * diag(values) but for signs. */
typedef struct singular_pairs {
    matrix left;
    matrix right;
    double *values;
} singular_pairs;

/* Finds the `count` softest pairs of a matrix whose entries are about 1, and which may be singular. The first `wanted`
 * of them satisfy that equation to about `error`, and the others roughly. `work` is as large as a, and is overwritten.
 * Errors: MEMORY, CANCELLED, BAD_MESH. */
hssbem_status hsb_softest_pairs(matrix a, size_t count, size_t wanted, double error, matrix work,
                                const thread_pool *pool, arena *owner, singular_pairs *pairs);

/* Finds the few pairs, if there are any, that are far stiffer than all others. Errors: MEMORY, BAD_MESH. */
hssbem_status hsb_outlying_pairs(matrix a, arena *owner, singular_pairs *pairs);

enum { MAX_OUTLYING_PAIRS = 7 };

#endif
