/* What becomes of a compliance before it is packed. A route gives it in HSS form, and a cut as a revised matrix. */
#ifndef HSB_PRECOMPUTE_LOOSE_H
#define HSB_PRECOMPUTE_LOOSE_H

#include "hss/packed.h"
#include "precompute/route.h"

/* These do what their namesakes in hss/hss.h do. Errors: MEMORY. */
hssbem_status hsb_loose_multiply(const loose_compliance *loose, matrix x, matrix y);
hssbem_status hsb_loose_subtract(loose_compliance *loose, matrix u, matrix middle, arena *owner);
void hsb_loose_transform(loose_compliance *loose, const double *blocks);
hssbem_status hsb_loose_anchor_block(const loose_compliance *loose, size_t free_count, arena *owner,
                                     hss_matrix *between);

/* Packs all but the block between the anchors, which it may clear. Errors: MEMORY, CANCELLED. */
hssbem_status hsb_loose_pack(const loose_compliance *loose, size_t free_count, const cluster_tree *tree,
                             const vec3 *points, double threshold, const thread_pool *pool, arena *owner,
                             packed_hss *packed);

#endif
