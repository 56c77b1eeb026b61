/* This is the one place that tells the two forms apart. */
#include "precompute/loose.h"

#include "base/status.h"
#include "hss/revised.h"

/* The errors of revisions add in squares, so each takes only this share of the threshold. */
static const double revision_share = 0.5;

hssbem_status hsb_loose_multiply(const loose_compliance *loose, matrix x, matrix y)
{
    return loose->revised != NULL ? hsb_revised_multiply(loose->revised, x, y)
                                  : hsb_hss_multiply(&loose->compliance, x, y);
}

hssbem_status hsb_loose_subtract(loose_compliance *loose, matrix u, matrix middle, arena *owner)
{
    return loose->revised != NULL ? hsb_revised_subtract(loose->revised, u, middle, owner)
                                  : hsb_hss_subtract(&loose->compliance, u, middle, owner);
}

void hsb_loose_transform(loose_compliance *loose, const double *blocks)
{
    if (loose->revised != NULL) {
        hsb_revised_transform(loose->revised, blocks);
    } else {
        hsb_hss_transform(&loose->compliance, blocks);
    }
}

hssbem_status hsb_loose_anchor_block(const loose_compliance *loose, size_t free_count, arena *owner,
                                     hss_matrix *between)
{
    if (loose->revised == NULL) {
        return hsb_hss_last_block(&loose->compliance, free_count, owner, between);
    }
    matrix dense;
    HSB_TRY(hsb_revised_anchor_block(loose->revised, owner, &dense));
    return hsb_hss_from_dense(dense, true, owner, between);
}

static hssbem_status clear_anchor_block(const hss_matrix *compliance, size_t free_count)
{
    arena scratch = {0};
    hss_matrix shared;
    const hssbem_status status = hsb_hss_last_block(compliance, free_count, &scratch, &shared);
    for (size_t c = 0; status == HSSBEM_OK && c < shared.tree.cluster_count; c++) {
        hsb_matrix_zero(cluster_is_leaf(&shared.tree.clusters[c]) ? shared.nodes[c].diagonal
                                                                  : shared.nodes[c].couplings[0]);
    }
    hsb_arena_free(&scratch);
    return status;
}

hssbem_status hsb_loose_pack(const loose_compliance *loose, size_t free_count, const cluster_tree *tree,
                             const vec3 *points, double threshold, const thread_pool *pool, arena *owner,
                             packed_hss *packed)
{
    if (loose->revised != NULL) {
        return hsb_revised_pack(loose->revised, tree, points, revision_share * threshold, owner, packed);
    }
    if (free_count < tree->clusters[0].count) {
        HSB_TRY(clear_anchor_block(&loose->compliance, free_count));
    }
    return hsb_hss_pack(&loose->compliance, tree, points, threshold, pool, owner, packed);
}
