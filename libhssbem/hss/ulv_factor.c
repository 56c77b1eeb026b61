/* Coarsening a stiffness matrix to an HSS form of low rank, and the ULV factors of that form, from the leaves up.
 *
 * The leading singular vectors of a block row make a poor coarse form: they all lie along the cluster's rim, and the
 * error of leaving out the others dwarfs the stiffness of the soft shapes. Here a cluster with the diagonal block D
 * keeps the span W of the soft shapes on it, and its bases are U = D W and V = D' W. The form is then exact on every
 * vector that is made of kept ones, and only drops the coupling of rough vectors, which D dominates, to the outside. */
#include "base/lapack.h"
#include "base/status.h"
#include "hss/ulv.h"

typedef struct factoring {
    matrix a;
    matrix shapes;
    const ulv_factors *factors;
} factoring;

/* A cluster in the terms of some of its unknowns. */
typedef struct reduced_cluster {
    matrix diagonal;
    matrix shapes;
    matrix vectors; /* those that the kept unknowns stand for, written out in full */
} reduced_cluster;

/* product = left' a right. Errors: MEMORY. */
static hssbem_status project(matrix left, matrix a, matrix right, arena *scratch, matrix product)
{
    const matrix half = matrix_allocate(scratch, a.rows, right.columns);
    HSB_TRY(hsb_arena_status(scratch));
    hsb_multiply(1, a, AS_IS, right, AS_IS, 0, half);
    hsb_multiply(1, left, TRANSPOSED, half, AS_IS, 0, product);
    return HSSBEM_OK;
}

static matrix block_between(const factoring *job, const cluster *rows, const cluster *columns)
{
    return matrix_columns(cluster_rows(rows, job->a), ROWS_PER_POINT * (size_t)columns->first,
                          ROWS_PER_POINT * (size_t)columns->count);
}

/* A parent in the terms of what its children keep. */
static hssbem_status merge(const factoring *job, const cluster *node, const reduced_cluster children[2], arena *scratch,
                           reduced_cluster *merged)
{
    const size_t sizes[2] = {children[0].diagonal.rows, children[1].diagonal.rows};
    merged->diagonal = matrix_allocate(scratch, sizes[0] + sizes[1], sizes[0] + sizes[1]);
    merged->shapes = matrix_allocate(scratch, sizes[0] + sizes[1], job->shapes.columns);
    HSB_TRY(hsb_arena_status(scratch));
    const cluster *const nodes = job->factors->tree.clusters;
    for (size_t k = 0; k < 2; k++) {
        const matrix rows = matrix_rows(merged->diagonal, k * sizes[0], sizes[k]);
        hsb_matrix_copy(children[k].shapes, matrix_rows(merged->shapes, k * sizes[0], sizes[k]));
        hsb_matrix_copy(children[k].diagonal, matrix_columns(rows, k * sizes[0], sizes[k]));
        HSB_TRY(project(children[k].vectors,
                        block_between(job, &nodes[node->children[k]], &nodes[node->children[1 - k]]),
                        children[1 - k].vectors, scratch, matrix_columns(rows, (1 - k) * sizes[0], sizes[1 - k])));
    }
    return HSSBEM_OK;
}

/* An orthogonal matrix whose first columns span the null vectors, and whose next ones span most of the other shapes. */
static hssbem_status order_by_softness(matrix shapes, size_t nullity, arena *scratch, matrix basis)
{
    const size_t size = shapes.rows;
    const matrix others = matrix_allocate(scratch, size, shapes.columns - nullity);
    const matrix overlaps = matrix_allocate(scratch, nullity, others.columns);
    const matrix gram = matrix_allocate(scratch, size, size);
    double *const values = HSB_ALLOCATE(scratch, size, double);
    HSB_TRY(hsb_arena_status(scratch));
    const matrix null = matrix_columns(basis, 0, nullity);
    hsb_matrix_copy(matrix_columns(shapes, 0, nullity), null);
    hsb_matrix_copy(matrix_columns(shapes, nullity, others.columns), others);
    HSB_TRY(hsb_orthonormalize(null));
    hsb_multiply(1, null, TRANSPOSED, others, AS_IS, 0, overlaps);
    hsb_multiply(-1, null, AS_IS, overlaps, AS_IS, 1, others);
    hsb_gram(1, others, AS_IS, 0, gram);
    HSB_TRY(hsb_eigen(gram, values));
    hsb_matrix_copy(matrix_columns(gram, 0, size - nullity), matrix_columns(basis, nullity, size - nullity));
    return hsb_orthonormalize(basis);
}

/* Adds columns of `fixed` to those of `moved` until  fixed' d moved = 0. */
static hssbem_status decouple(matrix d, matrix fixed, matrix moved, arena *scratch)
{
    const matrix pivot = matrix_allocate(scratch, fixed.columns, fixed.columns);
    const matrix coupling = matrix_allocate(scratch, fixed.columns, moved.columns);
    HSB_TRY(project(fixed, d, fixed, scratch, pivot));
    HSB_TRY(project(fixed, d, moved, scratch, coupling));
    HSB_TRY(hsb_solve_general(pivot, coupling));
    hsb_multiply(-1, fixed, AS_IS, coupling, AS_IS, 1, moved);
    return HSSBEM_OK;
}

/* Makes L' d R block diagonal, with the first `split` columns of L = R as one block. The null vectors alone have no
 * stiffness to pivot on, so at the root it is they that move. */
static hssbem_status split_transforms(matrix d, size_t split, bool is_root, const matrix transforms[2], arena *scratch)
{
    const matrix spaces[2] = {[HSS_ROWS] = matrix_allocate(scratch, d.rows, d.rows), [HSS_COLUMNS] = d};
    HSB_TRY(hsb_arena_status(scratch));
    hsb_matrix_transpose(d, spaces[HSS_ROWS]);
    for (size_t space = 0; space < 2; space++) {
        const matrix soft = matrix_columns(transforms[space], 0, split);
        const matrix rough = matrix_columns(transforms[space], split, d.rows - split);
        HSB_TRY(decouple(spaces[space], is_root ? rough : soft, is_root ? soft : rough, scratch));
    }
    return HSSBEM_OK;
}

/* Rounds the transforms into their blocks. The unknowns from `seam` on, a second child's, start on a new panel. */
static void fill_blocks(const ulv_cluster *own, size_t seam, matrix left, matrix right)
{
    const size_t firsts[3] = {0, seam, right.rows};
    for (size_t k = 0; k < 2 && firsts[k] < right.rows; k++) {
        const size_t place = size_round_up(firsts[k], PANEL_ROWS);
        const block columns = float_block_from(&own->left, 0, place);
        const block rows = float_block_from(&own->right, place, 0);
        hsb_block_fill(matrix_columns(left, firsts[k], firsts[k + 1] - firsts[k]), &columns);
        hsb_block_fill(matrix_rows(right, firsts[k], firsts[k + 1] - firsts[k]), &rows);
    }
}

/* Writes the transforms, with the second block of L' d R scaled to I, and with zeros where they are padded. */
static hssbem_status store_transforms(const ulv_cluster *own, matrix d, size_t split, size_t seam,
                                      const matrix transforms[2], arena *scratch)
{
    const size_t size = d.rows;
    const size_t rough_count = size - split;
    const size_t soft_first = own->kept > 0 ? 0 : own->size - split;
    const matrix rough_left = matrix_columns(transforms[HSS_ROWS], split, rough_count);
    const matrix rough_right = matrix_columns(transforms[HSS_COLUMNS], split, rough_count);
    const matrix pivot = matrix_allocate(scratch, rough_count, rough_count);
    const matrix left = matrix_allocate(scratch, own->size, size);
    const matrix right = matrix_allocate(scratch, size, own->size);
    HSB_TRY(project(rough_left, d, rough_right, scratch, pivot));

    hsb_matrix_transpose(matrix_columns(transforms[HSS_ROWS], 0, split), matrix_rows(left, soft_first, split));
    hsb_matrix_transpose(rough_left, matrix_rows(left, own->kept, rough_count));
    HSB_TRY(hsb_solve_general(pivot, matrix_rows(left, own->kept, rough_count)));
    hsb_matrix_copy(matrix_columns(transforms[HSS_COLUMNS], 0, split), matrix_columns(right, soft_first, split));
    hsb_matrix_copy(rough_right, matrix_columns(right, own->kept, rough_count));
    fill_blocks(own, seam, left, right);
    return HSSBEM_OK;
}

/* The cluster in the terms of the columns of w. `children` is NULL at a leaf. */
static hssbem_status reduce(const reduced_cluster *whole, const reduced_cluster *children, matrix w, arena *owner,
                            reduced_cluster *kept)
{
    const size_t rows = children == NULL ? w.rows : children[0].vectors.rows + children[1].vectors.rows;
    *kept = (reduced_cluster){matrix_allocate(owner, w.columns, w.columns),
                              matrix_allocate(owner, w.columns, whole->shapes.columns),
                              matrix_allocate(owner, rows, w.columns)};
    HSB_TRY(project(w, whole->diagonal, w, owner, kept->diagonal));
    hsb_multiply(1, w, TRANSPOSED, whole->shapes, AS_IS, 0, kept->shapes);
    if (children == NULL) {
        hsb_matrix_copy(w, kept->vectors);
        return HSSBEM_OK;
    }
    for (size_t k = 0; k < 2; k++) {
        const matrix vectors = children[k].vectors;
        hsb_multiply(1, vectors, AS_IS, matrix_rows(w, k * children[0].vectors.columns, vectors.columns), AS_IS, 0,
                     matrix_rows(kept->vectors, k * children[0].vectors.rows, vectors.rows));
    }
    return HSSBEM_OK;
}

static hssbem_status factor_subtree(const factoring *job, size_t c, arena *owner, reduced_cluster *kept);

static hssbem_status factor_cluster(const factoring *job, size_t c, arena *scratch, arena *owner, reduced_cluster *kept)
{
    const cluster *const node = &job->factors->tree.clusters[c];
    const ulv_cluster *const own = &job->factors->clusters[c];
    reduced_cluster whole = {.diagonal = block_between(job, node, node), .shapes = cluster_rows(node, job->shapes)};
    reduced_cluster children[2];
    if (!cluster_is_leaf(node)) {
        HSB_TRY(factor_subtree(job, node->children[0], scratch, &children[0]));
        HSB_TRY(factor_subtree(job, node->children[1], scratch, &children[1]));
        HSB_TRY(merge(job, node, children, scratch, &whole));
    }
    const size_t size = whole.diagonal.rows;
    const size_t seam = cluster_is_leaf(node) ? size : children[0].diagonal.rows;
    const size_t split = c == 0 ? job->factors->nullity : size_min(size, own->kept);
    const matrix transforms[2] = {matrix_allocate(scratch, size, size), matrix_allocate(scratch, size, size)};
    HSB_TRY(order_by_softness(whole.shapes, job->factors->nullity, scratch, transforms[HSS_ROWS]));
    hsb_matrix_copy(transforms[HSS_ROWS], transforms[HSS_COLUMNS]);
    HSB_TRY(split_transforms(whole.diagonal, split, c == 0, transforms, scratch));
    HSB_TRY(store_transforms(own, whole.diagonal, split, seam, transforms, scratch));
    return reduce(&whole, cluster_is_leaf(node) ? NULL : children, matrix_columns(transforms[HSS_ROWS], 0, split),
                  owner, kept);
}

/* Leaves what the cluster keeps in the parent's arena. */
static hssbem_status factor_subtree(const factoring *job, size_t c, arena *owner, reduced_cluster *kept)
{
    arena scratch = {0};
    const hssbem_status status = factor_cluster(job, c, &scratch, owner, kept);
    hsb_arena_free(&scratch);
    return status;
}

hssbem_status hsb_ulv_factor(matrix a, const cluster_tree *tree, matrix shapes, size_t nullity, arena *owner,
                             ulv_factors *factors)
{
    HSB_TRY(hsb_ulv_allocate(tree, nullity, owner, factors));
    const factoring job = {a, shapes, factors};
    arena scratch = {0};
    reduced_cluster root;
    const hssbem_status status = factor_subtree(&job, 0, &scratch, &root);
    hsb_arena_free(&scratch);
    return status;
}
