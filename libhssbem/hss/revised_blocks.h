/* The blocks of a revised matrix on its new tree. Each lies within one coupling of the old matrix, or within none. */
#ifndef HSB_HSS_REVISED_BLOCKS_H
#define HSB_HSS_REVISED_BLOCKS_H

#include "hss/revised.h"

/* One of the two mirror images of a coupling of the old matrix. */
typedef struct old_coupling {
    uint32_t clusters[2];
    uint32_t index; /* It is HSB_NONE for a block in which the old matrix is zero. */
    bool is_transposed;
} old_coupling;

typedef struct revised_block {
    uint32_t clusters[2];
    bool is_near;
    old_coupling old;
} revised_block;

typedef struct revised_blocks {
    /* For each cluster this is the smallest old one that holds its kept points, or HSB_NONE if it has none. */
    uint32_t *origins;
    size_t count;
    revised_block *at;
} revised_blocks;

/* Of two blocks that mirror each other it lists one, and none between the anchors. Errors: MEMORY. */
hssbem_status hsb_revised_blocks(const revised_hss *a, const cluster_tree *tree, const vec3 *points, arena *owner,
                                 revised_blocks *blocks);

#endif
