/* A packed symmetric matrix that has been revised: some of its points are dropped, others are added, and a term of low
 * rank acts on all. It is the sum
 *
 *     T old T' + U M U' + E I' + I E' + the block between the anchors,
 *
 * where T takes the rows of each kept point, and I selects the rows of the border: the points that were added. */
#ifndef HSB_HSS_REVISED_H
#define HSB_HSS_REVISED_H

#include "base/mat3.h"
#include "hss/packed.h"

typedef struct revised_hss {
    const packed_hss *old; /* It is zero between its anchors. */
    size_t point_count;
    size_t free_count;          /* The rest are anchors. */
    const uint32_t *old_points; /* Each point has one, or HSB_NONE if it is on the border. */
    mat3 *transforms;           /* T has this block for each kept point. */
    matrix factor;              /* U */
    matrix middle;              /* M has both its triangles. */
    size_t border_count;
    const uint32_t *border; /* These rise. */
    matrix columns;         /* E has three for each point of the border. */
    matrix between_anchors;
} revised_hss;

/* These do what their namesakes in hss/hss.h do. Errors: MEMORY. */
hssbem_status hsb_revised_multiply(const revised_hss *a, matrix x, matrix y);
hssbem_status hsb_revised_subtract(revised_hss *a, matrix u, matrix middle, arena *owner);
void hsb_revised_transform(revised_hss *a, const double *blocks);

/* Writes out the whole block between the anchors. Errors: MEMORY. */
hssbem_status hsb_revised_anchor_block(const revised_hss *a, arena *owner, matrix *entries);

/* Compresses and packs all but that block, in about the time of a few hundred products. The tree comes from
 * hsb_cluster_tree_regrow. Errors: MEMORY. */
hssbem_status hsb_revised_pack(const revised_hss *a, const cluster_tree *tree, const vec3 *points, double threshold,
                               arena *owner, packed_hss *packed);

#endif
