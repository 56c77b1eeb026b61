/* A binary tree of clusters of points, by nested dissection of space. */
#ifndef HSB_HSS_CLUSTER_TREE_H
#define HSB_HSS_CLUSTER_TREE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/memory.h"
#include "base/sizes.h"
#include "base/vec3.h"

/* A run of points, in the order of the tree. */
typedef struct cluster {
    uint32_t first;
    uint32_t count;
    uint32_t parent;      /* HSB_NONE at the root */
    uint32_t children[2]; /* HSB_NONE at a leaf */
} cluster;

/* Clusters are numbered depth first: the root is 0, and every subtree is a run that starts with its root. */
typedef struct cluster_tree {
    size_t cluster_count;
    cluster *clusters;
} cluster_tree;

static inline bool cluster_is_leaf(const cluster *node)
{
    return node->children[0] == HSB_NONE;
}

/* Builds a tree over count > 0 points, and fills `order` with the index of the point at each place. A cluster of more
 * than leaf_size points is split at a multiple of leaf_size, so that nearly all leaves are full. Points marked in
 * `apart`, which may be NULL, come last, under a child of the root of their own. */
hssbem_status hsb_cluster_tree_build(size_t count, const vec3 *points, const bool *apart, size_t leaf_size,
                                     arena *owner, cluster_tree *tree, uint32_t *order);

/* Builds a tree likewise, which splits as a former one does, over points that are each given a leaf of that. It goes on
 * to split the leaves that are too full. Errors: MEMORY. */
hssbem_status hsb_cluster_tree_regrow(const cluster_tree *former, size_t count, const vec3 *points, const bool *apart,
                                      const uint32_t *leaves, size_t leaf_size, arena *owner, cluster_tree *tree,
                                      uint32_t *order);

/* Makes the same tree again, for points that are in its order already, and of which those from `first_apart` on were
 * marked. Errors: MEMORY. */
hssbem_status hsb_cluster_tree_of_order(size_t count, size_t first_apart, size_t leaf_size, arena *owner,
                                        cluster_tree *tree);

/* Whether a tree from outside is one over this many points, and shallow enough to walk by recursion. */
bool hsb_cluster_tree_is_valid(const cluster_tree *tree, size_t point_count);

/* Copies the tree below a cluster, with its clusters and points numbered from 0. Errors: MEMORY. */
hssbem_status hsb_cluster_subtree(const cluster_tree *tree, size_t root, arena *owner, cluster_tree *subtree);

#endif
