/* A square matrix in hierarchically semi-separable form, in double precision, with three rows for each point of a
 * cluster tree. The block between sibling clusters a and b is  U_a B_ab V_b'.  The bases are nested: that of a parent
 * is diag(U_a, U_b) times a small matrix. */
#ifndef HSB_HSS_HSS_H
#define HSB_HSS_HSS_H

#include "base/matrix.h"
#include "base/thread_pool.h"
#include "hss/cluster_tree.h"

enum {
    ROWS_PER_POINT = 3,
    RANK_STEP = 4 /* the product takes this many columns at once, so the compressor keeps a multiple of it */
};

/* A cluster has two spaces: U spans its block row, and V spans its block column. */
typedef enum hss_space { HSS_ROWS, HSS_COLUMNS } hss_space;

typedef struct hss_node {
    /* There is a basis for each space. It has a row for each row of a leaf, or for each column of the two children's
     * bases, and no columns at the root. */
    matrix bases[2];
    /* The singular value that goes with each column of the bases, falling. Only hsb_hss_compress sets them. */
    double *weights[2];
    matrix diagonal;     /* only a leaf has one */
    matrix couplings[2]; /* only a parent has them: B_ab and B_ba */
} hss_node;

/* In a symmetric matrix the column space aliases the row space, and couplings[1] is not stored. */
typedef struct hss_matrix {
    cluster_tree tree;
    bool symmetric;
    hss_node *nodes; /* for each cluster */
} hss_matrix;

static inline size_t hss_space_count(const hss_matrix *a)
{
    return a->symmetric ? 1 : 2;
}

static inline size_t hss_rank(const hss_matrix *a, size_t cluster_index, size_t space)
{
    return a->nodes[cluster_index].bases[space].columns;
}

/* Returns the rows of a parent's basis that belong to its child 0 or 1. */
static inline matrix hss_transfer(const hss_matrix *a, size_t parent, size_t child, size_t space)
{
    const uint32_t *const children = a->tree.clusters[parent].children;
    return matrix_rows(a->nodes[parent].bases[space], child * hss_rank(a, children[0], space),
                       hss_rank(a, children[child], space));
}

/* Returns a cluster's rows of a matrix that has rows for all points. */
static inline matrix cluster_rows(const cluster *node, matrix all)
{
    return matrix_rows(all, ROWS_PER_POINT * (size_t)node->first, ROWS_PER_POINT * (size_t)node->count);
}

/* Wraps a dense matrix as the HSS form that has one leaf. It shares the entries. Errors: MEMORY. */
hssbem_status hsb_hss_from_dense(matrix dense, bool symmetric, arena *owner, hss_matrix *wrapped);

/* y = a x, by BLAS. Errors: MEMORY. */
hssbem_status hsb_hss_multiply(const hss_matrix *a, matrix x, matrix y);
/* Multiplies likewise, and leaves in the arena what reaches each cluster from outside it, in its row basis. */
hssbem_status hsb_hss_multiply_in(const hss_matrix *a, matrix x, matrix y, arena *owner, matrix **outputs);

/* a = T a T', where T has a 3x3 block for each point, stored by rows. The bases do not stay orthonormal. */
void hsb_hss_transform(hss_matrix *a, const double *blocks);

/* a = T a, and a = a T', for a dense a. */
void hsb_transform_rows(const double *blocks, matrix a);
void hsb_transform_columns(matrix a, const double *blocks);

/* a -= u middle u', for a symmetric a. Its wider bases are in the arena. Errors: MEMORY. */
hssbem_status hsb_hss_subtract(hss_matrix *a, matrix u, matrix middle, arena *owner);

/* Gives the diagonal block of the points from `first` on, which are those of the root's second child if it has one. It
 * shares the entries. Errors: MEMORY. */
hssbem_status hsb_hss_last_block(const hss_matrix *a, size_t first, arena *owner, hss_matrix *block);

/* Compresses a loose form, which may have any bases, onto `tree`, which splits as the loose form's tree does and may
 * go on to split its leaves. Diagonal blocks have both triangles filled.
 *
 * The result has orthonormal bases without the singular values below the threshold. It shares the tree, and is
 * otherwise in the arena. Errors: MEMORY, CANCELLED. */
hssbem_status hsb_hss_compress(const hss_matrix *loose, const cluster_tree *tree, double threshold,
                               const thread_pool *pool, arena *owner, hss_matrix *compressed);

#endif
