/* Sets of leaves of a packed matrix. */
#ifndef HSB_HSS_LEAF_SET_H
#define HSB_HSS_LEAF_SET_H

#include "hss/packed.h"

/* Consecutive rows of a padded vector. */
typedef struct row_range {
    size_t first;
    size_t count;
} row_range;

/* The rows of a padded vector from the first of some points to the last. */
typedef struct row_span {
    uint32_t first;
    uint32_t end;
} row_span;

/* Some leaves, with all clusters above them. The points of a leaf are in order across it, and a contact's rim takes
 * only some. So of each leaf the set holds just the span of the points that were added. */
typedef struct leaf_set {
    const packed_hss *of;
    bool *holds;     /* for each cluster */
    row_span *spans; /* for each cluster that it holds; empty above the leaves */
    uint32_t *clusters;
    size_t cluster_count;
} leaf_set;

/* An empty one. Check the arena before using it. */
leaf_set hsb_leaf_set_allocate(const packed_hss *of, arena *owner);
void hsb_leaf_set_clear(leaf_set *set);
void hsb_leaf_set_join(leaf_set *set, const leaf_set *other);

static inline row_span span_join(row_span a, row_span b)
{
    return (row_span){a.first < b.first ? a.first : b.first, a.end > b.end ? a.end : b.end};
}

/* Widens a span to multiples of a step. */
static inline row_range span_rows(row_span span, size_t step)
{
    const size_t first = span.first / step * step;
    return (row_range){first, size_round_up(span.end, step) - first};
}

static inline void leaf_set_add(leaf_set *set, size_t point)
{
    const uint32_t leaf = set->of->point_leaves[point];
    const row_span own = {set->of->point_rows[point], set->of->point_rows[point] + ROWS_PER_POINT};
    set->spans[leaf] = set->holds[leaf] ? span_join(set->spans[leaf], own) : own;
    for (uint32_t c = leaf; c != HSB_NONE && !set->holds[c]; c = set->of->tree.clusters[c].parent) {
        set->holds[c] = true;
        set->clusters[set->cluster_count++] = c;
    }
}

/* The panels that hold the set's points in its cluster i, or none if that is not a leaf. */
static inline row_range leaf_set_rows(const leaf_set *set, size_t i)
{
    return span_rows(set->spans[set->clusters[i]], PANEL_ROWS);
}

/* Zeroes a padded vector on those panels. */
void hsb_leaf_set_erase(const leaf_set *set, float *x);

#endif
