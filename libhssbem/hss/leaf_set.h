/* Sets of leaves of a packed matrix. */
#ifndef HSB_HSS_LEAF_SET_H
#define HSB_HSS_LEAF_SET_H

#include "hss/packed.h"

/* Some leaves, with all clusters above them. */
typedef struct leaf_set {
    const packed_hss *of;
    bool *holds; /* for each cluster */
    uint32_t *clusters;
    size_t cluster_count;
} leaf_set;

/* An empty one. Check the arena before using it. */
leaf_set hsb_leaf_set_allocate(const packed_hss *of, arena *owner);
void hsb_leaf_set_clear(leaf_set *set);
void hsb_leaf_set_join(leaf_set *set, const leaf_set *other);

/* Adds the leaf of a point. */
static inline void leaf_set_add(leaf_set *set, size_t point)
{
    for (uint32_t c = set->of->point_leaves[point]; c != HSB_NONE && !set->holds[c];
         c = set->of->tree.clusters[c].parent) {
        set->holds[c] = true;
        set->clusters[set->cluster_count++] = c;
    }
}

/* Consecutive rows of a padded vector. */
typedef struct row_range {
    size_t first;
    size_t count;
} row_range;

/* The rows of the set's cluster i, or none if that is not a leaf. */
static inline row_range leaf_set_rows(const leaf_set *set, size_t i)
{
    const cluster *const node = &set->of->tree.clusters[set->clusters[i]];
    return (row_range){set->of->point_rows[node->first], cluster_is_leaf(node) ? padded_leaf_rows(node) : 0};
}

/* Zeroes a padded vector on these leaves. */
void hsb_leaf_set_erase(const leaf_set *set, float *x);

#endif
