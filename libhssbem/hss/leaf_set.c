/* Sets of leaves, as a flag for each cluster and a list of those that are set. */
#include "hss/leaf_set.h"

#include <string.h>

leaf_set hsb_leaf_set_allocate(const packed_hss *of, arena *owner)
{
    return (leaf_set){of, HSB_ALLOCATE(owner, of->tree.cluster_count, bool),
                      HSB_ALLOCATE(owner, of->tree.cluster_count, row_span),
                      HSB_ALLOCATE(owner, of->tree.cluster_count, uint32_t), 0};
}

void hsb_leaf_set_clear(leaf_set *set)
{
    for (size_t i = 0; i < set->cluster_count; i++) {
        set->holds[set->clusters[i]] = false;
    }
    set->cluster_count = 0;
}

void hsb_leaf_set_join(leaf_set *set, const leaf_set *other)
{
    for (size_t i = 0; i < other->cluster_count; i++) {
        const uint32_t c = other->clusters[i];
        set->spans[c] = set->holds[c] ? span_join(set->spans[c], other->spans[c]) : other->spans[c];
        if (!set->holds[c]) {
            set->holds[c] = true;
            set->clusters[set->cluster_count++] = c;
        }
    }
}

void hsb_leaf_set_erase(const leaf_set *set, float *x)
{
    for (size_t i = 0; i < set->cluster_count; i++) {
        const row_range rows = leaf_set_rows(set, i);
        if (rows.count > 0) {
            memset(x + rows.first, 0, rows.count * sizeof(float));
        }
    }
}
