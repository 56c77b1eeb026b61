/* An orthonormal basis of wavelets on any set of points, as Tausch and White built on surfaces.
 *
 * Each cluster of a tree keeps a few smooth functions, which span the lowest polynomials. A leaf keeps its points. Any
 * other cluster mixes the functions of its two children into its own and as many wavelets, which are orthogonal to
 * those polynomials. */
#ifndef HSB_FIELD_WAVELETS_H
#define HSB_FIELD_WAVELETS_H

#include "hss/cluster_tree.h"

enum { MAX_KEPT = 16 };

/* The points are put into slots in the order of the tree. A transform works in place: what a cluster keeps takes the
 * first slots of its first child, and its wavelets those of the second. */
typedef struct wavelet_basis {
    cluster_tree tree;
    size_t kept;
    size_t slot_count;     /* the last leaf is filled up */
    const uint32_t *order; /* the point in each slot; the spare slots repeat the last */
    const float *mixes;
} wavelet_basis;

/* The values at a point are multiplied by its weight. NULL weights are ones; otherwise spare slots have none.
 * Errors: MEMORY. */
hssbem_status hsb_wavelets_create(size_t count, const vec3 *points, const double *weights, size_t kept, arena *owner,
                                  wavelet_basis *made);

static inline size_t wavelet_first_slot(const wavelet_basis *basis, const cluster *node)
{
    return basis->tree.clusters[node->children[1]].first;
}

static inline size_t wavelet_mix_offset(const wavelet_basis *basis, const cluster *node)
{
    return 4 * basis->kept * (wavelet_first_slot(basis, node) - basis->kept);
}

/* Returns an orthogonal matrix of the size 2 kept, row after row. The first half of the rows give what the cluster
 * keeps. */
static inline const float *wavelet_mix(const wavelet_basis *basis, const cluster *node)
{
    return basis->mixes + wavelet_mix_offset(basis, node);
}

#endif
