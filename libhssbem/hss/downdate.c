/* Subtracting a matrix of low rank from a symmetric HSS form, by widening every basis with its factor. */
#include "base/lapack.h"
#include "base/status.h"
#include "hss/hss.h"

/* Writes diag(a, I) into a matrix of zeros. */
static void extend(matrix a, matrix to)
{
    hsb_matrix_copy(a, to);
    for (size_t k = 0; k < size_min(to.rows - a.rows, to.columns - a.columns); k++) {
        *matrix_at(to, a.rows + k, a.columns + k) = 1;
    }
}

/* The cluster's children still have their old ranks. `weighted` is u middle. */
static hssbem_status widen(hss_matrix *a, size_t c, matrix u, matrix middle, matrix weighted, arena *owner)
{
    const cluster *const node = &a->tree.clusters[c];
    hss_node *const own = &a->nodes[c];
    const matrix old = own->bases[HSS_ROWS];
    const size_t added = c > 0 ? u.columns : 0;
    const matrix basis =
        matrix_allocate(owner, old.rows + (cluster_is_leaf(node) ? 0 : 2 * u.columns), old.columns + added);
    HSB_TRY(hsb_arena_status(owner));
    if (cluster_is_leaf(node)) {
        const matrix rows = cluster_rows(node, u);
        hsb_multiply(-1, cluster_rows(node, weighted), AS_IS, rows, TRANSPOSED, 1, own->diagonal);
        hsb_matrix_copy(old, basis);
        hsb_matrix_copy(matrix_columns(rows, 0, added), matrix_columns(basis, old.columns, added));
    } else {
        const matrix coupling =
            matrix_allocate(owner, own->couplings[0].rows + u.columns, own->couplings[0].columns + u.columns);
        HSB_TRY(hsb_arena_status(owner));
        const matrix corner =
            matrix_block(coupling, own->couplings[0].rows, own->couplings[0].columns, u.columns, u.columns);
        hsb_matrix_copy(own->couplings[0], coupling);
        hsb_matrix_copy(middle, corner);
        hsb_matrix_negate(corner);
        own->couplings[0] = coupling;
        extend(hss_transfer(a, c, 0, HSS_ROWS), matrix_rows(basis, 0, coupling.rows));
        extend(hss_transfer(a, c, 1, HSS_ROWS), matrix_rows(basis, coupling.rows, coupling.columns));
    }
    own->bases[HSS_ROWS] = own->bases[HSS_COLUMNS] = basis;
    return HSSBEM_OK;
}

hssbem_status hsb_hss_subtract(hss_matrix *a, matrix u, matrix middle, arena *owner)
{
    const matrix weighted = matrix_allocate(owner, u.rows, u.columns);
    HSB_TRY(hsb_arena_status(owner));
    hsb_multiply(1, u, AS_IS, middle, AS_IS, 0, weighted);
    for (size_t c = 0; u.columns > 0 && c < a->tree.cluster_count; c++) {
        HSB_TRY(widen(a, c, u, middle, weighted, owner));
    }
    hsb_arena_drop(owner, weighted.data);
    return HSSBEM_OK;
}
