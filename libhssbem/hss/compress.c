/* HSS compression, from the leaves up. A cluster's basis is chosen from its block row, taken in the bases of its
 * children. */
#include <math.h>

#include "base/lapack.h"
#include "base/status.h"
#include "hss/basis.h"
#include "hss/block_weights.h"

/* A cluster's block row, or transposed block column, with a row for each of the cluster's present coordinates. */
typedef struct block_row {
    matrix near;  /* the rows of the diagonal block of the loose leaf that holds the cluster, if one does */
    matrix far;   /* the rows of the loose basis, which carries the rest */
    matrix basis; /* inside a loose leaf: the new basis, written out in full */
} block_row;

typedef struct compression {
    const hss_matrix *loose;
    const block_weights *weights;
    double threshold;
    const thread_pool *pool;
    arena *owner;
    hss_matrix *result;
    double work_done;
    double work_in_all;
} compression;

/* A cluster of the result, and the smallest loose cluster that holds it. */
typedef struct place {
    size_t index;
    size_t loose_index;
    const cluster *node;
    const cluster *loose_node;
} place;

static place place_at(const compression *job, size_t index, size_t loose_index)
{
    return (place){index, loose_index, &job->result->tree.clusters[index], &job->loose->tree.clusters[loose_index]};
}

/* The time for a cluster grows about as its points to this power, since ranks grow as their root. */
static double work_of(const cluster *node)
{
    return node->parent == HSB_NONE ? 0 : pow(node->count, 1.5);
}

/* The first of a cluster's rows in its loose leaf. */
static size_t offset_in_leaf(const cluster *node, const cluster *loose_leaf)
{
    return ROWS_PER_POINT * (size_t)(node->first - loose_leaf->first);
}

static hssbem_status start_leaf(const compression *job, place at, arena *scratch, block_row rows[2])
{
    const hss_node *const loose = &job->loose->nodes[at.loose_index];
    const size_t first = offset_in_leaf(at.node, at.loose_node);
    const size_t size = ROWS_PER_POINT * (size_t)at.node->count;
    const matrix diagonal = job->result->nodes[at.index].diagonal = matrix_allocate(job->owner, size, size);
    HSB_TRY(hsb_arena_status(job->owner));
    hsb_matrix_copy(matrix_block(loose->diagonal, first, first, size, size), diagonal);

    rows[HSS_ROWS].near = matrix_rows(loose->diagonal, first, size);
    if (!job->loose->symmetric) {
        rows[HSS_COLUMNS].near = matrix_allocate(scratch, size, loose->diagonal.rows);
        HSB_TRY(hsb_arena_status(scratch));
        hsb_matrix_transpose(matrix_columns(loose->diagonal, first, size), rows[HSS_COLUMNS].near);
    }
    for (size_t space = 0; space < hss_space_count(job->loose); space++) {
        rows[space].far = matrix_rows(loose->bases[space], first, size);
    }
    return HSSBEM_OK;
}

/* The block between child k and its sibling, in their new bases. */
static hssbem_status couple(const compression *job, place at, size_t k, const block_row *from, const block_row *to,
                            arena *scratch)
{
    const matrix coupling = job->result->nodes[at.index].couplings[k] =
        matrix_allocate(job->owner, from->far.rows, to->far.rows);
    HSB_TRY(hsb_arena_status(job->owner));
    if (cluster_is_leaf(at.loose_node)) {
        const cluster *const sibling = &job->result->tree.clusters[at.node->children[1 - k]];
        const matrix block = matrix_columns(from->near, offset_in_leaf(sibling, at.loose_node), to->basis.rows);
        hsb_multiply(1, block, AS_IS, to->basis, AS_IS, 0, coupling);
        return HSSBEM_OK;
    }
    const matrix half = matrix_allocate(scratch, from->far.rows, to->far.columns);
    HSB_TRY(hsb_arena_status(scratch));
    hsb_multiply(1, from->far, AS_IS, job->loose->nodes[at.loose_index].couplings[k], AS_IS, 0, half);
    hsb_multiply(1, half, AS_IS, to->far, TRANSPOSED, 0, coupling);
    return HSSBEM_OK;
}

/* The children's block rows, one above the other. */
static hssbem_status stack(const compression *job, place at, size_t space, const block_row *const children[2],
                           arena *scratch, block_row *row)
{
    const bool in_leaf = cluster_is_leaf(at.loose_node);
    const size_t size = children[0]->far.rows + children[1]->far.rows;
    row->near = matrix_allocate(scratch, size, in_leaf ? children[0]->near.columns : 0);
    row->far = matrix_allocate(scratch, size, hss_rank(job->loose, at.loose_index, space));
    HSB_TRY(hsb_arena_status(scratch));
    for (size_t k = 0; k < 2; k++) {
        const size_t first = k * children[0]->far.rows;
        const matrix far = matrix_rows(row->far, first, children[k]->far.rows);
        if (in_leaf) {
            hsb_matrix_copy(children[k]->near, matrix_rows(row->near, first, far.rows));
            hsb_matrix_copy(children[k]->far, far);
        } else {
            hsb_multiply(1, children[k]->far, AS_IS, hss_transfer(job->loose, at.loose_index, k, space), AS_IS, 0, far);
        }
    }
    return HSSBEM_OK;
}

static hssbem_status find_gram(const compression *job, place at, size_t space, const block_row *row, arena *scratch,
                               matrix *gram)
{
    const matrix weight = job->weights[at.loose_index].spaces[space];
    *gram = matrix_allocate(scratch, row->far.rows, row->far.rows);
    const matrix weighted = matrix_allocate(scratch, row->far.rows, weight.rows);
    HSB_TRY(hsb_arena_status(scratch));
    hsb_multiply(1, row->far, AS_IS, weight, TRANSPOSED, 0, weighted);
    hsb_gram(1, weighted, AS_IS, 0, *gram);
    if (cluster_is_leaf(at.loose_node)) {
        const size_t first = offset_in_leaf(at.node, at.loose_node);
        const size_t end = first + ROWS_PER_POINT * (size_t)at.node->count;
        hsb_gram(1, matrix_columns(row->near, 0, first), AS_IS, 1, *gram);
        hsb_gram(1, matrix_columns(row->near, end, row->near.columns - end), AS_IS, 1, *gram);
    }
    return HSSBEM_OK;
}

static hssbem_status choose_basis(const compression *job, place at, size_t space, const block_row *row, arena *scratch)
{
    matrix gram = {.rows = row->far.rows}; /* at the root it has no columns */
    if (at.node->parent != HSB_NONE) {
        HSB_TRY(find_gram(job, at, space, row, scratch, &gram));
    }
    return hsb_choose_basis(gram, job->threshold, space, job->owner, &job->result->nodes[at.index]);
}

/* The block row in the cluster's new basis. `children` are NULL at a leaf. */
static hssbem_status project(const compression *job, place at, size_t space, const block_row *row,
                             const block_row *const children[2], arena *owner, block_row *projected)
{
    const matrix basis = job->result->nodes[at.index].bases[space];
    const bool stays_in_leaf = cluster_is_leaf(at.loose_node) && at.node->count < at.loose_node->count;
    projected->far = matrix_allocate(owner, basis.columns, row->far.columns);
    projected->near = matrix_allocate(owner, basis.columns, stays_in_leaf ? row->near.columns : 0);
    projected->basis =
        matrix_allocate(owner, stays_in_leaf ? ROWS_PER_POINT * (size_t)at.node->count : 0, basis.columns);
    HSB_TRY(hsb_arena_status(owner));
    hsb_multiply(1, basis, TRANSPOSED, row->far, AS_IS, 0, projected->far);
    if (!stays_in_leaf) {
        return HSSBEM_OK;
    }
    hsb_multiply(1, basis, TRANSPOSED, row->near, AS_IS, 0, projected->near);
    if (cluster_is_leaf(at.node)) {
        hsb_matrix_copy(basis, projected->basis);
        return HSSBEM_OK;
    }
    for (size_t k = 0; k < 2; k++) {
        hsb_multiply(1, children[k]->basis, AS_IS, hss_transfer(job->result, at.index, k, space), AS_IS, 0,
                     matrix_rows(projected->basis, k * children[0]->basis.rows, children[k]->basis.rows));
    }
    return HSSBEM_OK;
}

static hssbem_status compress_subtree(compression *job, place at, arena *owner, block_row projected[2]);

static hssbem_status compress_cluster(compression *job, place at, arena *scratch, arena *owner, block_row projected[2])
{
    const size_t space_count = hss_space_count(job->loose);
    const bool is_leaf = cluster_is_leaf(at.node);
    block_row rows[2] = {0};
    block_row below[2][2] = {0};
    if (is_leaf) {
        HSB_TRY(start_leaf(job, at, scratch, rows));
    }
    for (size_t k = 0; !is_leaf && k < 2; k++) {
        const size_t loose_child = cluster_is_leaf(at.loose_node) ? at.loose_index : at.loose_node->children[k];
        HSB_TRY(compress_subtree(job, place_at(job, at.node->children[k], loose_child), scratch, below[k]));
    }
    for (size_t space = 0; space < space_count; space++) {
        const block_row *const children[2] = {&below[0][space], &below[1][space]};
        if (!is_leaf) {
            HSB_TRY(couple(job, at, space, &below[space][HSS_ROWS], &below[1 - space][space_count - 1], scratch));
            HSB_TRY(stack(job, at, space, children, scratch, &rows[space]));
        }
        HSB_TRY(choose_basis(job, at, space, &rows[space], scratch));
        HSB_TRY(project(job, at, space, &rows[space], children, owner, &projected[space]));
    }
    hsb_mirror_basis(job->result, &job->result->nodes[at.index]);
    job->work_done += work_of(at.node);
    return hsb_report(job->pool, job->work_done < job->work_in_all ? job->work_done / job->work_in_all : 1);
}

/* Leaves the cluster's block rows, in its new bases, in the parent's arena. */
static hssbem_status compress_subtree(compression *job, place at, arena *owner, block_row projected[2])
{
    arena scratch = {0};
    const hssbem_status status = compress_cluster(job, at, &scratch, owner, projected);
    hsb_arena_free(&scratch);
    return status;
}

static hssbem_status compress_all(compression *job, arena *scratch)
{
    block_weights *const weights = HSB_ALLOCATE(scratch, job->loose->tree.cluster_count, block_weights);
    HSB_TRY(hsb_arena_status(scratch));
    HSB_TRY(hsb_block_weights(job->loose, scratch, weights));
    job->weights = weights;
    for (size_t c = 0; c < job->result->tree.cluster_count; c++) {
        job->work_in_all += work_of(&job->result->tree.clusters[c]);
    }
    block_row at_root[2];
    return compress_subtree(job, place_at(job, 0, 0), scratch, at_root);
}

hssbem_status hsb_hss_compress(const hss_matrix *loose, const cluster_tree *tree, double threshold,
                               const thread_pool *pool, arena *owner, hss_matrix *compressed)
{
    *compressed = (hss_matrix){*tree, loose->symmetric, HSB_ALLOCATE(owner, tree->cluster_count, hss_node)};
    HSB_TRY(hsb_arena_status(owner));
    compression job = {.loose = loose, .threshold = threshold, .pool = pool, .owner = owner, .result = compressed};
    arena scratch = {0};
    const hssbem_status status = compress_all(&job, &scratch);
    hsb_arena_free(&scratch);
    return status;
}
