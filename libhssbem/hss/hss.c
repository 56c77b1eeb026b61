/* Making and applying the double-precision HSS form. */
#include "hss/hss.h"

#include "base/lapack.h"
#include "base/status.h"

hssbem_status hsb_hss_from_dense(matrix dense, bool symmetric, arena *owner, hss_matrix *wrapped)
{
    cluster *const root = HSB_ALLOCATE(owner, 1, cluster);
    hss_node *const node = HSB_ALLOCATE(owner, 1, hss_node);
    HSB_TRY(hsb_arena_status(owner));
    *root = (cluster){0, (uint32_t)(dense.rows / ROWS_PER_POINT), HSB_NONE, {HSB_NONE, HSB_NONE}};
    node->diagonal = dense;
    node->bases[HSS_ROWS] = node->bases[HSS_COLUMNS] = matrix_columns(dense, 0, 0);
    *wrapped = (hss_matrix){{1, root}, symmetric, node};
    return HSSBEM_OK;
}

/* The coefficients of x in each cluster's column basis, from the leaves up. */
static void gather(const hss_matrix *a, matrix x, const matrix *inputs)
{
    for (size_t c = a->tree.cluster_count; c-- > 0;) {
        const cluster *const node = &a->tree.clusters[c];
        if (cluster_is_leaf(node)) {
            hsb_multiply(1, a->nodes[c].bases[HSS_COLUMNS], TRANSPOSED, cluster_rows(node, x), AS_IS, 0, inputs[c]);
            continue;
        }
        for (size_t k = 0; k < 2; k++) {
            hsb_multiply(1, hss_transfer(a, c, k, HSS_COLUMNS), TRANSPOSED, inputs[node->children[k]], AS_IS, 1,
                         inputs[c]);
        }
    }
}

/* The coefficients in each cluster's row basis of what reaches it from outside, from the root down, and then y. */
static void scatter(const hss_matrix *a, matrix x, const matrix *inputs, const matrix *outputs, matrix y)
{
    for (size_t c = 0; c < a->tree.cluster_count; c++) {
        const cluster *const node = &a->tree.clusters[c];
        if (cluster_is_leaf(node)) {
            hsb_multiply(1, a->nodes[c].diagonal, AS_IS, cluster_rows(node, x), AS_IS, 0, cluster_rows(node, y));
            hsb_multiply(1, a->nodes[c].bases[HSS_ROWS], AS_IS, outputs[c], AS_IS, 1, cluster_rows(node, y));
            continue;
        }
        for (size_t k = 0; k < 2; k++) {
            const bool mirrored = a->symmetric && k == 1;
            hsb_multiply(1, a->nodes[c].couplings[mirrored ? 0 : k], mirrored ? TRANSPOSED : AS_IS,
                         inputs[node->children[1 - k]], AS_IS, 0, outputs[node->children[k]]);
            hsb_multiply(1, hss_transfer(a, c, k, HSS_ROWS), AS_IS, outputs[c], AS_IS, 1, outputs[node->children[k]]);
        }
    }
}

hssbem_status hsb_hss_multiply_in(const hss_matrix *a, matrix x, matrix y, arena *owner, matrix **outputs)
{
    matrix *const inputs = HSB_ALLOCATE(owner, a->tree.cluster_count, matrix);
    *outputs = HSB_ALLOCATE(owner, a->tree.cluster_count, matrix);
    HSB_TRY(hsb_arena_status(owner));
    for (size_t c = 0; c < a->tree.cluster_count; c++) {
        inputs[c] = matrix_allocate(owner, hss_rank(a, c, HSS_COLUMNS), x.columns);
        (*outputs)[c] = matrix_allocate(owner, hss_rank(a, c, HSS_ROWS), x.columns);
    }
    HSB_TRY(hsb_arena_status(owner));
    gather(a, x, inputs);
    scatter(a, x, inputs, *outputs, y);
    return HSSBEM_OK;
}

hssbem_status hsb_hss_multiply(const hss_matrix *a, matrix x, matrix y)
{
    arena scratch = {0};
    matrix *outputs;
    const hssbem_status status = hsb_hss_multiply_in(a, x, y, &scratch, &outputs);
    hsb_arena_free(&scratch);
    return status;
}

static void transform_three(const double *t, double *first, size_t step)
{
    const vec3 old = {first[0], first[step], first[2 * step]};
    for (size_t k = 0; k < 3; k++) {
        first[k * step] = vec3_dot(vec3_load(t + 3 * k), old);
    }
}

void hsb_transform_rows(const double *blocks, matrix a)
{
    for (size_t j = 0; j < a.columns; j++) {
        for (size_t i = 0; i < a.rows; i += ROWS_PER_POINT) {
            transform_three(blocks + 3 * i, matrix_at(a, i, j), 1);
        }
    }
}

void hsb_transform_columns(matrix a, const double *blocks)
{
    for (size_t j = 0; j < a.columns; j += ROWS_PER_POINT) {
        for (size_t i = 0; i < a.rows; i++) {
            transform_three(blocks + 3 * j, matrix_at(a, i, j), a.stride);
        }
    }
}

void hsb_hss_transform(hss_matrix *a, const double *blocks)
{
    for (size_t c = 0; c < a->tree.cluster_count; c++) {
        const cluster *const node = &a->tree.clusters[c];
        if (cluster_is_leaf(node)) {
            const double *const own = blocks + 9 * (size_t)node->first;
            hsb_transform_rows(own, a->nodes[c].diagonal);
            hsb_transform_columns(a->nodes[c].diagonal, own);
            for (size_t space = 0; space < hss_space_count(a); space++) {
                hsb_transform_rows(own, a->nodes[c].bases[space]);
            }
        }
    }
}

hssbem_status hsb_hss_last_block(const hss_matrix *a, size_t first, arena *owner, hss_matrix *block)
{
    if (cluster_is_leaf(&a->tree.clusters[0])) {
        const size_t skipped = ROWS_PER_POINT * first;
        const size_t size = a->nodes[0].diagonal.rows - skipped;
        return hsb_hss_from_dense(matrix_block(a->nodes[0].diagonal, skipped, skipped, size, size), a->symmetric, owner,
                                  block);
    }
    const size_t root = first > 0 ? a->tree.clusters[0].children[1] : 0;
    HSB_TRY(hsb_cluster_subtree(&a->tree, root, owner, &block->tree));
    block->symmetric = a->symmetric;
    block->nodes = HSB_ALLOCATE(owner, block->tree.cluster_count, hss_node);
    HSB_TRY(hsb_arena_status(owner));
    for (size_t c = 0; c < block->tree.cluster_count; c++) {
        block->nodes[c] = a->nodes[root + c];
    }
    block->nodes[0].bases[HSS_ROWS].columns = block->nodes[0].bases[HSS_COLUMNS].columns = 0;
    return HSSBEM_OK;
}
