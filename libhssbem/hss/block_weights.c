/* The weights of block rows, by QR factorisations from the leaves up and then from the root down. */
#include "hss/block_weights.h"

#include "base/lapack.h"
#include "base/status.h"

/* Replaces a tall matrix in the arena by a square one with the same Gram matrix. */
static hssbem_status condense(arena *owner, matrix *a)
{
    if (a->rows <= a->columns) {
        return HSSBEM_OK;
    }
    const matrix square = matrix_allocate(owner, a->columns, a->columns);
    HSB_TRY(hsb_arena_status(owner));
    HSB_TRY(hsb_triangularize(*a));
    for (size_t j = 0; j < square.columns; j++) {
        hsb_matrix_copy(matrix_block(*a, 0, j, j + 1, 1), matrix_columns(square, j, 1));
    }
    hsb_arena_drop(owner, a->data);
    *a = square;
    return HSSBEM_OK;
}

/* A short matrix with the Gram matrix of a cluster's basis, from those of its children. */
static hssbem_status condense_basis(const hss_matrix *a, size_t c, size_t space, arena *owner, block_weights *bases)
{
    const cluster *const node = &a->tree.clusters[c];
    const matrix basis = a->nodes[c].bases[space];
    matrix *const stacked = &bases[c].spaces[space];
    if (cluster_is_leaf(node)) {
        *stacked = matrix_allocate(owner, basis.rows, basis.columns);
        HSB_TRY(hsb_arena_status(owner));
        hsb_matrix_copy(basis, *stacked);
        return condense(owner, stacked);
    }
    const matrix below[2] = {bases[node->children[0]].spaces[space], bases[node->children[1]].spaces[space]};
    *stacked = matrix_allocate(owner, below[0].rows + below[1].rows, basis.columns);
    HSB_TRY(hsb_arena_status(owner));
    for (size_t k = 0; k < 2; k++) {
        hsb_multiply(1, below[k], AS_IS, hss_transfer(a, c, k, space), AS_IS, 0,
                     matrix_rows(*stacked, k * below[0].rows, below[k].rows));
    }
    return condense(owner, stacked);
}

/* A child's block row holds its coupling to its sibling, and its share of its parent's block row. */
static hssbem_status weigh_child(const hss_matrix *a, size_t parent, size_t k, size_t space,
                                 const block_weights *sibling_bases, arena *owner, block_weights *weights)
{
    const size_t c = a->tree.clusters[parent].children[k];
    const matrix across = sibling_bases->spaces[a->symmetric ? 0 : 1 - space];
    const matrix above = weights[parent].spaces[space];
    matrix *const stacked = &weights[c].spaces[space];
    *stacked = matrix_allocate(owner, across.rows + above.rows, hss_rank(a, c, space));
    HSB_TRY(hsb_arena_status(owner));
    const bool is_mirrored = a->symmetric ? k == 1 : space == HSS_COLUMNS;
    hsb_multiply(1, across, AS_IS, a->nodes[parent].couplings[is_mirrored ? 1 - k : k],
                 is_mirrored ? AS_IS : TRANSPOSED, 0, matrix_rows(*stacked, 0, across.rows));
    hsb_multiply(1, above, AS_IS, hss_transfer(a, parent, k, space), TRANSPOSED, 0,
                 matrix_rows(*stacked, across.rows, above.rows));
    return condense(owner, stacked);
}

hssbem_status hsb_block_weights(const hss_matrix *a, arena *owner, block_weights *weights)
{
    /* Each cluster's entry holds its condensed bases until its parent replaces them. */
    for (size_t c = a->tree.cluster_count; c-- > 0;) {
        for (size_t space = 0; space < hss_space_count(a); space++) {
            HSB_TRY(condense_basis(a, c, space, owner, weights));
        }
    }
    for (size_t c = 0; c < a->tree.cluster_count; c++) {
        const cluster *const node = &a->tree.clusters[c];
        if (cluster_is_leaf(node)) {
            continue;
        }
        const block_weights bases[2] = {weights[node->children[0]], weights[node->children[1]]};
        for (size_t space = 0; space < hss_space_count(a); space++) {
            HSB_TRY(weigh_child(a, c, 0, space, &bases[1], owner, weights));
            HSB_TRY(weigh_child(a, c, 1, space, &bases[0], owner, weights));
        }
        for (size_t space = 0; space < hss_space_count(a); space++) {
            hsb_arena_drop(owner, bases[0].spaces[space].data);
            hsb_arena_drop(owner, bases[1].spaces[space].data);
        }
    }
    return HSSBEM_OK;
}
