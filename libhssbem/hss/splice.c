/* Joining cluster trees, and eliminating a cluster from a symmetric HSS form. */
#include "hss/splice.h"

#include <string.h>

#include "base/lapack.h"
#include "base/status.h"

enum { STRIP_COLUMNS = 192 }; /* enough for BLAS to run at its pace */

hssbem_status hsb_cluster_tree_join(const cluster_tree *first, const cluster_tree *second, arena *owner,
                                    cluster_tree *joined)
{
    if (first->cluster_count == 0 || second->cluster_count == 0) {
        *joined = first->cluster_count == 0 ? *second : *first;
        return HSSBEM_OK;
    }
    const size_t count = 1 + first->cluster_count + second->cluster_count;
    cluster *const clusters = HSB_ALLOCATE(owner, count, cluster);
    HSB_TRY(hsb_arena_status(owner));
    cluster *const root = clusters;
    *root = (cluster){0, 0, HSB_NONE, {1, 1 + (uint32_t)first->cluster_count}};
    for (size_t k = 0; k < 2; k++) {
        const cluster_tree *const half = k == 0 ? first : second;
        const uint32_t start = root->children[k];
        for (size_t c = 0; c < half->cluster_count; c++) {
            cluster node = half->clusters[c];
            node.first += root->count;
            node.parent = c > 0 ? node.parent + start : 0;
            if (!cluster_is_leaf(&node)) {
                node.children[0] += start;
                node.children[1] += start;
            }
            clusters[start + c] = node;
        }
        root->count += half->clusters[0].count;
    }
    *joined = (cluster_tree){count, clusters};
    return HSSBEM_OK;
}

matrix hsb_remove_rows(matrix a, size_t first, size_t count)
{
    a.rows -= count;
    for (size_t j = 0; j < a.columns; j++) {
        memmove(matrix_at(a, first, j), matrix_at(a, first + count, j), (a.rows - first) * sizeof(double));
    }
    return a;
}

hssbem_status hsb_hss_copy_columns(const hss_matrix *a, size_t first, matrix columns)
{
    if (cluster_is_leaf(&a->tree.clusters[0])) {
        hsb_matrix_copy(matrix_columns(a->nodes[0].diagonal, first, columns.columns), columns);
        return HSSBEM_OK;
    }
    arena scratch = {0};
    const matrix units = matrix_allocate(&scratch, columns.rows, STRIP_COLUMNS);
    hssbem_status status = hsb_arena_status(&scratch);
    for (size_t done = 0; done < columns.columns && status == HSSBEM_OK; done += STRIP_COLUMNS) {
        const size_t width = size_min(STRIP_COLUMNS, columns.columns - done);
        hsb_matrix_zero(units);
        for (size_t j = 0; j < width; j++) {
            *matrix_at(units, first + done + j, j) = 1;
        }
        status = hsb_hss_multiply(a, matrix_columns(units, 0, width), matrix_columns(columns, done, width));
    }
    hsb_arena_free(&scratch);
    return status;
}

typedef struct elimination {
    hss_matrix *a;
    matrix middle;
    matrix product;  /* a_oh x, with rows for the run too */
    matrix *outputs; /* the same in the basis of each cluster that lies outside the run */
    arena *owner;
    arena scratch;
} elimination;

/* block -= left middle right' */
static hssbem_status subtract(elimination *job, matrix left, matrix right, matrix block)
{
    const matrix half = matrix_allocate(&job->scratch, left.rows, left.columns);
    HSB_TRY(hsb_arena_status(&job->scratch));
    hsb_multiply(1, left, AS_IS, job->middle, AS_IS, 0, half);
    hsb_multiply(-1, half, AS_IS, right, TRANSPOSED, 1, block);
    hsb_arena_drop(&job->scratch, half.data);
    return HSSBEM_OK;
}

static hssbem_status eliminate_from_dense(elimination *job, size_t first, matrix x)
{
    const matrix whole = hsb_remove_rows(job->a->nodes[0].diagonal, first, x.rows);
    const matrix product = matrix_allocate(&job->scratch, whole.rows, x.columns);
    HSB_TRY(hsb_arena_status(&job->scratch));
    hsb_multiply(1, matrix_columns(whole, first, x.rows), AS_IS, x, AS_IS, 0, product);
    hsb_matrix_copy(matrix_columns(whole, first + x.rows, whole.rows - first),
                    matrix_columns(whole, first, whole.rows - first));
    const matrix kept = matrix_columns(whole, 0, whole.rows);
    HSB_TRY(subtract(job, product, product, kept));
    return hsb_hss_from_dense(kept, true, job->owner, job->a);
}

/* Updates the diagonal block of a cluster outside the run, and gives it as a form whose root still has its basis. */
static hssbem_status update_subtree(elimination *job, size_t root, hss_matrix *block)
{
    const hss_matrix *const a = job->a;
    *block = (hss_matrix){.symmetric = true, .nodes = a->nodes + root};
    HSB_TRY(hsb_cluster_subtree(&a->tree, root, job->owner, &block->tree));
    for (size_t c = root; c < root + block->tree.cluster_count; c++) {
        const cluster *const node = &a->tree.clusters[c];
        if (cluster_is_leaf(node)) {
            const matrix rows = cluster_rows(node, job->product);
            HSB_TRY(subtract(job, rows, rows, a->nodes[c].diagonal));
        } else {
            HSB_TRY(subtract(job, job->outputs[node->children[0]], job->outputs[node->children[1]],
                             a->nodes[c].couplings[0]));
        }
    }
    return HSSBEM_OK;
}

/* The run's sibling becomes the first child of the root. */
static hssbem_status eliminate_grandchild(elimination *job)
{
    const hss_matrix *const a = job->a;
    const uint32_t *const children = a->tree.clusters[0].children;
    const uint32_t kept[2] = {a->tree.clusters[children[0]].children[0], children[1]};
    hss_matrix halves[2];
    hss_matrix joined = {.symmetric = true};
    HSB_TRY(update_subtree(job, kept[0], &halves[0]));
    HSB_TRY(update_subtree(job, kept[1], &halves[1]));
    HSB_TRY(hsb_cluster_tree_join(&halves[0].tree, &halves[1].tree, job->owner, &joined.tree));
    joined.nodes = HSB_ALLOCATE(job->owner, joined.tree.cluster_count, hss_node);
    const matrix coupling = matrix_allocate(job->owner, hss_rank(a, kept[0], HSS_ROWS), hss_rank(a, kept[1], HSS_ROWS));
    const matrix basis = matrix_allocate(job->owner, coupling.rows + coupling.columns, 0);
    HSB_TRY(hsb_arena_status(job->owner));
    hsb_multiply(1, hss_transfer(a, children[0], 0, HSS_ROWS), AS_IS, a->nodes[0].couplings[0], AS_IS, 0, coupling);
    HSB_TRY(subtract(job, job->outputs[kept[0]], job->outputs[kept[1]], coupling));
    joined.nodes[0] = (hss_node){.bases = {basis, basis}, .couplings = {coupling}};
    for (size_t k = 0; k < 2; k++) {
        memcpy(joined.nodes + joined.tree.clusters[0].children[k], halves[k].nodes,
               halves[k].tree.cluster_count * sizeof(hss_node));
    }
    *job->a = joined;
    return HSSBEM_OK;
}

static hssbem_status eliminate(elimination *job, size_t first, matrix x)
{
    const cluster *const clusters = job->a->tree.clusters;
    if (cluster_is_leaf(clusters)) {
        return eliminate_from_dense(job, first, x);
    }
    const size_t rows = ROWS_PER_POINT * (size_t)clusters->count;
    const matrix loads = matrix_allocate(&job->scratch, rows, x.columns);
    job->product = matrix_allocate(&job->scratch, rows, x.columns);
    HSB_TRY(hsb_arena_status(&job->scratch));
    hsb_matrix_copy(x, matrix_rows(loads, first, x.rows));
    HSB_TRY(hsb_hss_multiply_in(job->a, loads, job->product, &job->scratch, &job->outputs));
    if (first > 0 && first + x.rows < rows) {
        return eliminate_grandchild(job);
    }
    hss_matrix kept;
    HSB_TRY(update_subtree(job, clusters->children[first == 0], &kept));
    kept.nodes[0].bases[HSS_ROWS].columns = kept.nodes[0].bases[HSS_COLUMNS].columns = 0;
    *job->a = kept;
    return HSSBEM_OK;
}

hssbem_status hsb_hss_eliminate(hss_matrix *a, size_t first, matrix x, matrix middle, arena *owner)
{
    elimination job = {.a = a, .middle = middle, .owner = owner};
    const hssbem_status status = eliminate(&job, first, x);
    hsb_arena_free(&job.scratch);
    return status;
}
