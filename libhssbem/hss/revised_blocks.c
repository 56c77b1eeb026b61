/* Splitting a pair of clusters until one old coupling covers it, and its two lie apart or are leaves. */
#include "hss/revised_blocks.h"

#include "base/status.h"
#include "hss/admissible.h"

typedef struct block_search {
    const revised_hss *a;
    cluster_geometry geometry;
    revised_blocks *found;
    size_t capacity;
    arena *owner;
} block_search;

typedef struct coupling_list {
    size_t count;
    old_coupling *at;
} coupling_list;

static bool holds(const cluster_tree *tree, uint32_t outer, uint32_t inner)
{
    const cluster *const a = &tree->clusters[outer];
    const cluster *const b = &tree->clusters[inner];
    return a->first <= b->first && b->first + b->count <= a->first + a->count;
}

static uint32_t common_ancestor(const cluster_tree *tree, uint32_t a, uint32_t b)
{
    while (a != HSB_NONE && b != HSB_NONE && !holds(tree, a, b)) {
        a = tree->clusters[a].parent;
    }
    return a != HSB_NONE ? a : b;
}

static void find_origins(const revised_hss *a, const cluster_tree *tree, uint32_t *origins)
{
    for (size_t c = tree->cluster_count; c-- > 0;) {
        const cluster *const node = &tree->clusters[c];
        origins[c] = cluster_is_leaf(node)
                         ? HSB_NONE
                         : common_ancestor(&a->old->tree, origins[node->children[0]], origins[node->children[1]]);
        for (size_t i = node->first; cluster_is_leaf(node) && i < node->first + node->count; i++) {
            origins[c] = a->old_points[i] != HSB_NONE ? a->old->point_leaves[a->old_points[i]] : origins[c];
        }
    }
}

static bool covers(const block_search *search, const old_coupling *old, const uint32_t pair[2], size_t side)
{
    return holds(&search->a->old->tree, old->clusters[side], search->found->origins[pair[side]]);
}

static bool meets(const block_search *search, const old_coupling *old, const uint32_t pair[2], size_t side)
{
    const uint32_t origin = search->found->origins[pair[side]];
    return origin != HSB_NONE &&
           (covers(search, old, pair, side) || holds(&search->a->old->tree, origin, old->clusters[side]));
}

/* Moves the couplings that meet the pair to the front of the list, and returns those. */
static coupling_list keep_met(const block_search *search, const uint32_t pair[2], coupling_list all)
{
    coupling_list met = {0, all.at};
    for (size_t k = 0; k < all.count; k++) {
        const old_coupling old = all.at[k];
        if (meets(search, &old, pair, 0) && meets(search, &old, pair, 1)) {
            all.at[k] = met.at[met.count];
            met.at[met.count++] = old;
        }
    }
    return met;
}

static hssbem_status add_block(block_search *search, const revised_block *added)
{
    if (search->found->count == search->capacity) {
        search->capacity = 2 * search->capacity + 1;
        search->found->at = hsb_arena_resize(search->owner, search->found->at, search->capacity, sizeof *added);
        HSB_TRY(hsb_arena_status(search->owner));
    }
    search->found->at[search->found->count++] = *added;
    return HSSBEM_OK;
}

/* Splitting a side that an old coupling covers would cut that coupling up for nothing. */
static size_t choose_side(const block_search *search, const uint32_t pair[2], coupling_list met)
{
    bool is_covered[2] = {false, false};
    for (size_t k = 0; k < 2 * met.count; k++) {
        is_covered[k % 2] |= covers(search, &met.at[k / 2], pair, k % 2);
    }
    return is_covered[0] != is_covered[1] ? is_covered[0] : hsb_cluster_to_split(&search->geometry, pair[0], pair[1]);
}

static hssbem_status split(block_search *search, const uint32_t pair[2], coupling_list all)
{
    const cluster *const nodes[2] = {&search->geometry.tree->clusters[pair[0]],
                                     &search->geometry.tree->clusters[pair[1]]};
    if (nodes[0]->first >= search->a->free_count && nodes[1]->first >= search->a->free_count) {
        return HSSBEM_OK;
    }
    const coupling_list met = keep_met(search, pair, all);
    const bool are_leaves = cluster_is_leaf(nodes[0]) && cluster_is_leaf(nodes[1]);
    const bool is_far_term = met.count == 0 || (!search->a->old->couplings[met.at->index].is_near &&
                                                covers(search, met.at, pair, 0) && covers(search, met.at, pair, 1));
    const bool lie_apart = (are_leaves || is_far_term) && hsb_clusters_lie_apart(&search->geometry, pair[0], pair[1]);
    if (are_leaves || lie_apart) {
        return add_block(search, &(revised_block){{pair[0], pair[1]},
                                                  !lie_apart,
                                                  met.count > 0 ? met.at[0] : (old_coupling){.index = HSB_NONE}});
    }
    if (pair[0] == pair[1]) {
        for (size_t k = 0; k < 3; k++) {
            HSB_TRY(split(search, (uint32_t[]){nodes[0]->children[k / 2], nodes[0]->children[(k + 1) / 2]}, met));
        }
        return HSSBEM_OK;
    }
    const size_t side = choose_side(search, pair, met);
    for (size_t k = 0; k < 2; k++) {
        uint32_t half[2] = {pair[0], pair[1]};
        half[side] = nodes[side]->children[k];
        HSB_TRY(split(search, half, met));
    }
    return HSSBEM_OK;
}

hssbem_status hsb_revised_blocks(const revised_hss *a, const cluster_tree *tree, const vec3 *points, arena *owner,
                                 revised_blocks *blocks)
{
    *blocks = (revised_blocks){.origins = HSB_ALLOCATE(owner, tree->cluster_count, uint32_t)};
    coupling_list all = {0, HSB_ALLOCATE(owner, 2 * a->old->coupling_count, old_coupling)};
    block_search search = {.a = a, .found = blocks, .owner = owner};
    HSB_TRY(hsb_cluster_geometry(tree, points, owner, &search.geometry));
    find_origins(a, tree, blocks->origins);
    for (uint32_t k = 0; k < a->old->coupling_count; k++) {
        const uint32_t *const ends = a->old->couplings[k].clusters;
        all.at[all.count++] = (old_coupling){{ends[0], ends[1]}, k, false};
        if (ends[0] != ends[1]) {
            all.at[all.count++] = (old_coupling){{ends[1], ends[0]}, k, true};
        }
    }
    return split(&search, (uint32_t[]){0, 0}, all);
}
