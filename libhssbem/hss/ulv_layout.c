/* The ranks of the ULV factors, and where each of them lies. All of it follows from the tree. */
#include "base/status.h"
#include "hss/ulv.h"

/* A cluster keeps LOW_RANK unknowns, or HIGH_RANK from WIDE_CLUSTER points on. Both are whole panels. Wide
 * clusters are few, so their rank adds little to a solve. The layout of saved factors follows from these. */
enum { LOW_RANK = 16, HIGH_RANK = 32, WIDE_CLUSTER = 128 };

_Static_assert(2 * (int)HIGH_RANK <= (int)MAX_ELIMINATED_SIZE, "a parent has the unknowns of two children");

/* False if the tree is not one that the factors can have. */
static bool choose_sizes(ulv_factors *factors)
{
    const cluster *const nodes = factors->tree.clusters;
    for (size_t c = factors->tree.cluster_count; c-- > 0;) {
        const cluster *const node = &nodes[c];
        ulv_cluster *const own = &factors->clusters[c];
        own->size = cluster_is_leaf(node)
                        ? size_round_up(ROWS_PER_POINT * (size_t)node->count, PANEL_ROWS)
                        : factors->clusters[node->children[0]].kept + factors->clusters[node->children[1]].kept;
        own->kept = c == 0 ? 0 : size_min(own->size, node->count < WIDE_CLUSTER ? LOW_RANK : HIGH_RANK);
        if (own->size > MAX_ELIMINATED_SIZE) {
            return false;
        }
    }
    return true;
}

/* Returns the floats that the left transforms take, which is as many as the right ones do. */
static size_t choose_places(ulv_factors *factors)
{
    size_t float_count = 0;
    size_t row_count = 0;
    factors->place_count = 0;
    for (size_t c = 0; c < factors->tree.cluster_count; c++) {
        const cluster *const node = &factors->tree.clusters[c];
        ulv_cluster *const own = &factors->clusters[c];
        own->first_place = factors->place_count;
        factors->place_count += own->size;
        float_count += own->size * own->size;
        if (cluster_is_leaf(node)) {
            own->first_row = row_count;
            row_count += own->size;
            for (size_t i = 0; i < node->count; i++) {
                factors->point_leaves[node->first + i] = (uint32_t)c;
            }
        } else {
            ulv_cluster *const first = &factors->clusters[node->children[0]];
            first->parent_place = own->first_place;
            factors->clusters[node->children[1]].parent_place = own->first_place + first->kept;
        }
    }
    return float_count;
}

/* In the order in which a solve reads them: the left ones on its way up the tree, and the right ones on its way down.
 */
static void place_transforms(ulv_factors *factors)
{
    float *left = factors->data + factors->float_count / 2;
    float *right = left;
    for (size_t c = 0; c < factors->tree.cluster_count; c++) {
        ulv_cluster *const own = &factors->clusters[c];
        left -= own->size * own->size;
        own->left = float_block(left, own->size, own->size);
        own->right = float_block(right, own->size, own->size);
        right += own->size * own->size;
    }
}

hssbem_status hsb_ulv_allocate(const cluster_tree *tree, size_t nullity, arena *owner, ulv_factors *factors)
{
    *factors = (ulv_factors){.tree = *tree,
                             .nullity = nullity,
                             .clusters = HSB_ALLOCATE(owner, tree->cluster_count, ulv_cluster),
                             .point_leaves = HSB_ALLOCATE(owner, tree->clusters[0].count, uint32_t)};
    HSB_TRY(hsb_arena_status(owner));
    if (!choose_sizes(factors)) {
        return HSB_FAIL(HSSBEM_ERROR_CORRUPT, "a leaf of a compressed matrix is too large for its factors");
    }
    factors->float_count = 2 * choose_places(factors);
    factors->data = HSB_ALLOCATE(owner, factors->float_count, float);
    HSB_TRY(hsb_arena_status(owner));
    place_transforms(factors);
    return HSSBEM_OK;
}
