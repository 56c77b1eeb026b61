/* Taking singular pairs out of a dense matrix, to be kept exact. */
#include "base/float_block.h"
#include "base/lapack.h"
#include "base/status.h"
#include "hss/deflation.h"

/* Returns the rows of a padded vector. If `rounded` is not NULL, it also rounds the vectors into that block. */
static size_t pad(const cluster_tree *tree, matrix vectors, const block *rounded)
{
    size_t row = 0;
    for (size_t c = 0; c < tree->cluster_count; c++) {
        const cluster *const node = &tree->clusters[c];
        if (cluster_is_leaf(node) && rounded != NULL) {
            const block rows = float_block_from(rounded, row, 0);
            hsb_block_fill(cluster_rows(node, vectors), &rows);
        }
        row += cluster_is_leaf(node) ? size_round_up(ROWS_PER_POINT * (size_t)node->count, PANEL_ROWS) : 0;
    }
    return row;
}

static hssbem_status fill(matrix a, const cluster_tree *tree, const singular_pairs *softest, size_t nullity,
                          const singular_pairs *outlying, arena *scratch, const deflation *exact)
{
    const size_t soft_count = softest->left.columns;
    const size_t stiff_count = outlying->left.columns;
    const size_t count = soft_count + stiff_count;
    const matrix left = matrix_allocate(scratch, a.rows, count);
    const matrix right = matrix_allocate(scratch, a.rows, count);
    const matrix images = matrix_allocate(scratch, a.rows, count);
    const matrix core = matrix_allocate(scratch, count, count);
    HSB_TRY(hsb_arena_status(scratch));
    hsb_matrix_copy(softest->left, left);
    hsb_matrix_copy(softest->right, right);
    hsb_matrix_copy(outlying->left, matrix_columns(left, soft_count, stiff_count));
    hsb_matrix_copy(outlying->right, matrix_columns(right, soft_count, stiff_count));

    /* The rows and columns of the null vectors stay exactly zero. */
    const size_t rank = count - nullity;
    hsb_multiply(1, a, AS_IS, right, AS_IS, 0, images);
    hsb_multiply(1, matrix_columns(left, nullity, rank), TRANSPOSED, matrix_columns(images, nullity, rank), AS_IS, 0,
                 matrix_block(core, nullity, nullity, rank, rank));
    hsb_multiply(-1, matrix_columns(images, soft_count, stiff_count), AS_IS, outlying->right, TRANSPOSED, 1, a);
    pad(tree, left, &exact->left);
    pad(tree, right, &exact->right);
    hsb_block_fill(core, &exact->core);
    return HSSBEM_OK;
}

hssbem_status hsb_deflate(matrix a, const cluster_tree *tree, const singular_pairs *softest, size_t nullity,
                          const singular_pairs *outlying, arena *owner, deflation *exact)
{
    const size_t pair_count = size_round_up(softest->left.columns + outlying->left.columns, COLUMN_STEP);
    HSB_TRY(hsb_deflation_allocate(pad(tree, a, NULL), pair_count, owner, exact));
    arena scratch = {0};
    const hssbem_status status = fill(a, tree, softest, nullity, outlying, &scratch, exact);
    hsb_arena_free(&scratch);
    return status;
}
