/* How much of a matrix passes through each direction of the bases of an HSS form.
 *
 * The block row of a cluster is U F for some F. Its weight is a small matrix Z with Z'Z = F F', so that U Z' has the
 * block row's singular values and left singular vectors. Block columns are alike. */
#ifndef HSB_HSS_BLOCK_WEIGHTS_H
#define HSB_HSS_BLOCK_WEIGHTS_H

#include "hss/hss.h"

typedef struct block_weights {
    matrix spaces[2]; /* a symmetric form has only the first */
} block_weights;

/* Fills the weights of each cluster. Errors: MEMORY. */
hssbem_status hsb_block_weights(const hss_matrix *a, arena *owner, block_weights *weights);

#endif
