/* The product with a packed matrix, plus that with the block between its anchors. */
#include "compliance/packed.h"

#include "base/array_kernels.h"
#include "hss/product.h"

typedef struct packed_compliance {
    compliance_operator base;
    const array_kernels *array;
    size_t free_count;
    hss_product whole;

    bool joins_anchors; /* The plan asks for reactions, and has anchors among its sources. */
    hss_product between_anchors;
    leaf_set anchor_sources;
    leaf_set anchor_targets;
    float *anchor_image;
} packed_compliance;

/* The anchors' leaves come last, and are laid out alike in both matrices. Returns whether there are any. */
static bool find_anchor_leaves(const packed_compliance *self, const leaf_set *among, leaf_set *found)
{
    const cluster_tree *const tree = &self->whole.of->tree;
    hsb_leaf_set_clear(found);
    for (size_t i = 0; i < (among != NULL ? among->cluster_count : tree->cluster_count); i++) {
        const cluster *const node = &tree->clusters[among != NULL ? among->clusters[i] : i];
        if (node->first >= self->free_count && cluster_is_leaf(node) && node->count > 0) {
            leaf_set_add(found, node->first - self->free_count);
            leaf_set_add(found, node->first + node->count - 1 - self->free_count);
        }
    }
    return found->cluster_count > 0;
}

static void plan(compliance_operator *base, const leaf_set *sources, const leaf_set *targets, compliance_output output)
{
    packed_compliance *const self = (packed_compliance *)base;
    hsb_product_plan(&self->whole, sources, targets);
    self->joins_anchors = output == OUTPUT_WITH_REACTIONS && find_anchor_leaves(self, sources, &self->anchor_sources) &&
                          find_anchor_leaves(self, targets, &self->anchor_targets);
    if (self->joins_anchors) {
        hsb_product_plan(&self->between_anchors, &self->anchor_sources, &self->anchor_targets);
    }
}

static bool is_zero(const leaf_set *leaves, const float *x)
{
    for (size_t i = 0; i < leaves->cluster_count; i++) {
        const row_range rows = leaf_set_rows(leaves, i);
        for (size_t row = rows.first; row < rows.first + rows.count; row++) {
            if (x[row] != 0) {
                return false;
            }
        }
    }
    return true;
}

static void apply(const compliance_operator *base, const float *x, float *y)
{
    const packed_compliance *const self = (const packed_compliance *)base;
    hsb_product(&self->whole, x, y);
    const size_t first = self->joins_anchors ? self->whole.of->point_rows[self->free_count] : 0;
    if (!self->joins_anchors || is_zero(&self->anchor_sources, x + first)) {
        return;
    }
    hsb_product(&self->between_anchors, x + first, self->anchor_image);
    for (size_t i = 0; i < self->anchor_targets.cluster_count; i++) {
        const row_range rows = leaf_set_rows(&self->anchor_targets, i);
        self->array->combine(rows.count, 1, self->anchor_image + rows.first, 1, y + first + rows.first);
    }
}

compliance_operator *hsb_packed_compliance(const packed_hss *whole, const packed_hss *anchor_block, size_t free_count,
                                           arena *owner)
{
    const cpu_target target = hsb_cpu_target();
    packed_compliance *const made = HSB_ALLOCATE(owner, 1, packed_compliance);
    if (made != NULL) {
        *made = (packed_compliance){.base = {plan, apply},
                                    .array = HSB_FOR_TARGET(hsb_array_kernels, target),
                                    .free_count = free_count,
                                    .whole = hsb_product_allocate(whole, target, owner),
                                    .between_anchors = hsb_product_allocate(anchor_block, target, owner),
                                    .anchor_sources = hsb_leaf_set_allocate(anchor_block, owner),
                                    .anchor_targets = hsb_leaf_set_allocate(anchor_block, owner),
                                    .anchor_image = HSB_ALLOCATE(owner, anchor_block->padded_rows, float)};
    }
    return (compliance_operator *)made;
}
