/* From a loose HSS form to the packed one. */
#include <stdlib.h>
#include <string.h>

#include "base/status.h"
#include "hss/packed.h"
#include "hss/separate.h"

/* Shares of the threshold, for errors that add in squares: of the HSS form, of rounding a column to half precision,
 * and of cutting a far coupling down to a corner. A row of the matrix has dozens of couplings. */
static const double compression_share = 0.5;
static const double rounding_share = 0.35;
static const double corner_share = 0.2;

/* A cluster's rows of its parent's basis, and none at the root. */
static matrix transfer_of(const hss_matrix *a, size_t c, size_t space)
{
    const uint32_t parent = a->tree.clusters[c].parent;
    return c > 0 ? hss_transfer(a, parent, a->tree.clusters[parent].children[1] == c, space) : (matrix){0};
}

static matrix leaf_basis_of(const hss_matrix *a, size_t c, size_t space)
{
    return cluster_is_leaf(&a->tree.clusters[c]) ? a->nodes[c].bases[space] : (matrix){0};
}

static cluster_shape shape_cluster(const hss_matrix *a, size_t c, double threshold)
{
    const hss_node *const parent = &a->nodes[c > 0 ? a->tree.clusters[c].parent : 0];
    const double allowed = rounding_share * threshold;
    cluster_shape shape;
    for (size_t space = 0; space < 2; space++) {
        shape.ranks[space] = (uint16_t)size_round_up(hss_rank(a, c, space), RANK_STEP);
        shape.basis_floats[space] =
            (uint16_t)hsb_block_float_columns(leaf_basis_of(a, c, space), a->nodes[c].weights[space], allowed);
        shape.transfer_floats[space] =
            (uint16_t)hsb_block_float_columns(transfer_of(a, c, space), parent->weights[space], allowed);
    }
    return shape;
}

/* The smallest top left corner, in whole panels and steps, that leaves out no more than this in the Frobenius norm. */
static matrix find_corner(matrix entries, double allowed)
{
    matrix best = entries;
    for (size_t rows = PANEL_ROWS; rows < entries.rows + PANEL_ROWS; rows += PANEL_ROWS) {
        matrix kept = matrix_rows(entries, 0, size_min(rows, entries.rows));
        const double lost = hsb_matrix_square(matrix_rows(entries, kept.rows, entries.rows - kept.rows));
        double left = allowed * allowed - lost;
        while (kept.columns > 0 && (left -= hsb_matrix_square(matrix_columns(kept, kept.columns - 1, 1))) >= 0) {
            kept.columns--;
        }
        kept.columns = size_min(size_round_up(kept.columns, COLUMN_STEP), entries.columns);
        if (lost <= allowed * allowed && rows * kept.columns < size_round_up(best.rows, PANEL_ROWS) * best.columns) {
            best = kept;
        }
    }
    return best;
}

/* Near couplings come last. Each kind is in the order of its columns, in which a product takes them. */
static int compare_couplings(const void *a, const void *b)
{
    const hss_coupling *const p = a;
    const hss_coupling *const q = b;
    const size_t space = p->clusters[HSS_COLUMNS] != q->clusters[HSS_COLUMNS] ? HSS_COLUMNS : HSS_ROWS;
    return p->is_near != q->is_near ? p->is_near - q->is_near : p->clusters[space] > q->clusters[space] ? 1 : -1;
}

/* Cuts the couplings down, and drops those of which nothing is left. */
static void trim_couplings(separated_hss *a, double threshold)
{
    size_t kept = 0;
    for (size_t k = 0; k < a->coupling_count; k++) {
        hss_coupling coupling = a->couplings[k];
        const matrix corner = find_corner(coupling.entries, corner_share * threshold);
        coupling.entries = coupling.is_near ? coupling.entries : corner;
        if (corner.rows * corner.columns > 0) {
            a->couplings[kept++] = coupling;
        }
    }
    a->coupling_count = kept;
    qsort(a->couplings, kept, sizeof(hss_coupling), compare_couplings);
}

static coupling_shape shape_coupling(const hss_coupling *coupling, double threshold)
{
    const size_t columns = size_round_up(coupling->entries.columns, COLUMN_STEP);
    const size_t floats = hsb_block_float_columns(coupling->entries, NULL, rounding_share * threshold);
    /* Rounding only some columns of a diagonal block would break its symmetry. */
    const bool is_diagonal = coupling->clusters[0] == coupling->clusters[1];
    return (coupling_shape){{coupling->clusters[0], coupling->clusters[1]},
                            coupling->is_near,
                            (uint16_t)size_divide_up(coupling->entries.rows, PANEL_ROWS),
                            (uint16_t)columns,
                            (uint16_t)(is_diagonal && floats > 0 ? columns : floats)};
}

hssbem_status hsb_separated_pack(separated_hss *a, double threshold, arena *owner, packed_hss *packed)
{
    trim_couplings(a, threshold);
    const hss_matrix *const bases = &a->bases;
    const size_t count = bases->tree.cluster_count;
    cluster *const clusters = HSB_ALLOCATE(owner, count, cluster);
    cluster_shape *const shapes = HSB_ALLOCATE(owner, count, cluster_shape);
    coupling_shape *const couplings = HSB_ALLOCATE(owner, a->coupling_count, coupling_shape);
    HSB_TRY(hsb_arena_status(owner));
    memcpy(clusters, bases->tree.clusters, count * sizeof(cluster));
    for (size_t c = 0; c < count; c++) {
        shapes[c] = shape_cluster(bases, c, threshold);
    }
    for (size_t k = 0; k < a->coupling_count; k++) {
        couplings[k] = shape_coupling(&a->couplings[k], threshold);
    }
    *packed = (packed_hss){.tree = {count, clusters},
                           .symmetric = bases->symmetric,
                           .shapes = shapes,
                           .coupling_count = a->coupling_count,
                           .couplings = couplings};
    HSB_TRY(hsb_packed_open(packed, owner));
    for (size_t c = 0; c < count; c++) {
        for (size_t space = 0; space < hss_space_count(bases); space++) {
            hsb_block_fill(leaf_basis_of(bases, c, space), &packed->clusters[c].bases[space]);
            hsb_block_fill(transfer_of(bases, c, space), &packed->clusters[c].transfers[space]);
        }
    }
    for (size_t k = 0; k < a->coupling_count; k++) {
        hsb_block_fill(a->couplings[k].entries, &packed->coupling_blocks[k]);
    }
    return HSSBEM_OK;
}

hssbem_status hsb_hss_pack(const hss_matrix *loose, const cluster_tree *tree, const vec3 *points, double threshold,
                           const thread_pool *pool, arena *owner, packed_hss *packed)
{
    const thread_pool stages[2] = {hsb_pool_stage(pool, 0, 0.7), hsb_pool_stage(pool, 0.7, 1)};
    arena scratch = {0};
    hss_matrix compressed;
    separated_hss separated;
    hssbem_status status =
        hsb_hss_compress(loose, tree, compression_share * threshold, &stages[0], &scratch, &compressed);
    if (status == HSSBEM_OK) {
        status = hsb_hss_separate(&compressed, points, threshold, &stages[1], &scratch, &separated);
    }
    if (status == HSSBEM_OK) {
        status = hsb_separated_pack(&separated, threshold, owner, packed);
    }
    hsb_arena_free(&scratch);
    return status;
}
