/* A cluster with the diagonal block D and the bases U and V has the equations  D x + U f = b,  where f comes from
 * outside. Those along N, the complement of U, do not involve f. With  N' D [P Q] = [L 0]  for an orthogonal [P Q] and
 * a triangular L, they give  x = P L^-1 N' b + Q y.  The rest are the parent's, with the block U' D Q, the row basis I
 * and the column basis Q' V. At the root U is empty, and nothing is left. */
#include "hss/direct.h"

#include <float.h>
#include <math.h>

#include "base/lapack.h"
#include "base/status.h"

struct direct_cluster {
    matrix complement; /* N */
    matrix solved;     /* P */
    matrix kept;       /* Q */
    matrix lower;      /* L */
    matrix kept_rows;  /* U' D */
    matrix basis;      /* V */
};

/* A pivot within this many roundings of the size of the largest leaf has no digit left. */
static const double min_pivot_roundings = 16;

/* c = op(a) op(b), in the arena. After a failed allocation it does nothing, so a run of them needs one check. */
static matrix allocate_product(matrix a, orientation of_a, matrix b, orientation of_b, arena *owner)
{
    const matrix c = matrix_allocate(owner, of_a == AS_IS ? a.rows : a.columns, of_b == AS_IS ? b.columns : b.rows);
    if (owner->refused_bytes == 0) {
        hsb_multiply(1, a, of_a, b, of_b, 0, c);
    }
    return c;
}

/* c += alpha B x, for the coupling B of a parent's child k to its sibling. */
static void add_coupled(const hss_matrix *a, size_t parent, size_t k, double alpha, matrix x, orientation of_x,
                        matrix c)
{
    const bool mirrored = a->symmetric && k == 1;
    hsb_multiply(alpha, a->nodes[parent].couplings[mirrored ? 0 : k], mirrored ? TRANSPOSED : AS_IS, x, of_x, 1, c);
}

/* The rows that belong to a parent's child k, of a matrix with a row for each of the parent's unknowns. */
static matrix child_rows(const hss_matrix *a, size_t parent, size_t k, matrix all)
{
    const uint32_t *const children = a->tree.clusters[parent].children;
    return matrix_rows(all, k * hss_rank(a, children[0], HSS_ROWS), hss_rank(a, children[k], HSS_ROWS));
}

/* Fills a parent's D and V, which are zero, from what its children leave. */
static hssbem_status merge(const hss_matrix *a, const direct_cluster *factors, size_t c, matrix diagonal,
                           arena *scratch)
{
    const uint32_t *const children = a->tree.clusters[c].children;
    for (size_t k = 0; k < 2; k++) {
        const direct_cluster *const child = &factors[children[k]];
        const matrix columns = matrix_columns(diagonal, k * factors[children[0]].kept.columns, child->kept.columns);
        const matrix basis = allocate_product(child->kept, TRANSPOSED, child->basis, AS_IS, scratch);
        HSB_TRY(hsb_arena_status(scratch));
        hsb_multiply(1, child->kept_rows, AS_IS, child->kept, AS_IS, 0, child_rows(a, c, k, columns));
        add_coupled(a, c, 1 - k, 1, basis, TRANSPOSED, child_rows(a, c, 1 - k, columns));
        hsb_multiply(1, basis, AS_IS, hss_transfer(a, c, k, HSS_COLUMNS), AS_IS, 0,
                     child_rows(a, c, k, factors[c].basis));
    }
    return HSSBEM_OK;
}

/* An orthogonal matrix whose first columns span these. */
static hssbem_status complete(matrix columns, arena *owner, matrix *square)
{
    *square = matrix_allocate(owner, columns.rows, columns.rows);
    HSB_TRY(hsb_arena_status(owner));
    hsb_matrix_copy(columns, matrix_columns(*square, 0, columns.columns));
    return hsb_orthonormalize(*square);
}

static hssbem_status factor_cluster(const hss_matrix *a, size_t c, double min_pivot, arena *scratch, arena *owner,
                                    direct_cluster *factors)
{
    direct_cluster *const own = &factors[c];
    const matrix row_basis = a->nodes[c].bases[HSS_ROWS];
    const size_t rank = row_basis.columns;
    matrix diagonal = a->nodes[c].diagonal;
    own->basis = a->nodes[c].bases[HSS_COLUMNS];
    if (!cluster_is_leaf(&a->tree.clusters[c])) {
        diagonal = matrix_allocate(scratch, row_basis.rows, row_basis.rows);
        own->basis = matrix_allocate(owner, row_basis.rows, own->basis.columns);
        HSB_TRY(hsb_arena_status(scratch));
        HSB_TRY(hsb_arena_status(owner));
        HSB_TRY(merge(a, factors, c, diagonal, scratch));
    }
    const size_t solved_count = row_basis.rows - rank;
    matrix square;
    HSB_TRY(complete(row_basis, scratch, &square));
    own->complement = matrix_allocate(owner, square.rows, solved_count);
    HSB_TRY(hsb_arena_status(owner));
    hsb_matrix_copy(matrix_columns(square, rank, solved_count), own->complement);

    const matrix equations = allocate_product(diagonal, TRANSPOSED, own->complement, AS_IS, scratch);
    HSB_TRY(hsb_arena_status(scratch));
    HSB_TRY(complete(equations, owner, &square));
    own->solved = matrix_columns(square, 0, solved_count);
    own->kept = matrix_columns(square, solved_count, rank);
    own->lower = allocate_product(equations, TRANSPOSED, own->solved, AS_IS, owner);
    own->kept_rows = allocate_product(row_basis, TRANSPOSED, diagonal, AS_IS, owner);
    HSB_TRY(hsb_arena_status(owner));
    for (size_t i = 0; i < solved_count; i++) {
        if (!(fabs(*matrix_at(own->lower, i, i)) > min_pivot)) {
            return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the matrix is singular: add to its diagonal");
        }
    }
    return HSSBEM_OK;
}

double hsb_largest_leaf(const hss_matrix *a)
{
    double largest = 0;
    for (size_t c = 0; c < a->tree.cluster_count; c++) {
        largest = fmax(largest, hsb_matrix_square(a->nodes[c].diagonal));
    }
    return sqrt(largest);
}

hssbem_status hsb_direct_factor(const hss_matrix *a, arena *owner, const direct_cluster **factors)
{
    direct_cluster *const made = HSB_ALLOCATE(owner, a->tree.cluster_count, direct_cluster);
    hssbem_status status = hsb_arena_status(owner);
    const double min_pivot = min_pivot_roundings * DBL_EPSILON * hsb_largest_leaf(a);
    for (size_t c = a->tree.cluster_count; status == HSSBEM_OK && c-- > 0;) {
        arena scratch = {0};
        status = factor_cluster(a, c, min_pivot, &scratch, owner, made);
        hsb_arena_free(&scratch);
    }
    *factors = made;
    return status;
}

/* What a solve knows of a cluster on the way up. */
typedef struct cluster_state {
    matrix unknowns; /* b, and then x with y = 0 */
    matrix left;     /* the right side of the equations that the parent gets */
    matrix sent;     /* the part of V' x that is known, from here and from below */
} cluster_state;

static hssbem_status ascend(const hss_matrix *a, const direct_cluster *own, size_t c, matrix b, arena *scratch,
                            cluster_state *states)
{
    const cluster *const node = &a->tree.clusters[c];
    const matrix x =
        cluster_is_leaf(node) ? cluster_rows(node, b) : matrix_allocate(scratch, own->basis.rows, b.columns);
    const matrix sent = matrix_allocate(scratch, own->basis.columns, b.columns);
    HSB_TRY(hsb_arena_status(scratch));
    for (size_t k = 0; k < 2 && !cluster_is_leaf(node); k++) {
        hsb_matrix_copy(states[node->children[k]].left, child_rows(a, c, k, x));
        add_coupled(a, c, k, -1, states[node->children[1 - k]].sent, AS_IS, child_rows(a, c, k, x));
        hsb_multiply(1, hss_transfer(a, c, k, HSS_COLUMNS), TRANSPOSED, states[node->children[k]].sent, AS_IS, 1, sent);
    }
    const matrix left = allocate_product(a->nodes[c].bases[HSS_ROWS], TRANSPOSED, x, AS_IS, scratch);
    const matrix solved = allocate_product(own->complement, TRANSPOSED, x, AS_IS, scratch);
    HSB_TRY(hsb_arena_status(scratch));
    hsb_solve_lower(FROM_LEFT, own->lower, AS_IS, solved);
    hsb_multiply(1, own->solved, AS_IS, solved, AS_IS, 0, x);
    hsb_multiply(-1, own->kept_rows, AS_IS, x, AS_IS, 1, left);
    hsb_multiply(1, own->basis, TRANSPOSED, x, AS_IS, 1, sent);
    states[c] = (cluster_state){x, left, sent};
    return HSSBEM_OK;
}

static hssbem_status solve(const hss_matrix *a, const direct_cluster *factors, matrix b, arena *scratch)
{
    cluster_state *const states = HSB_ALLOCATE(scratch, a->tree.cluster_count, cluster_state);
    HSB_TRY(hsb_arena_status(scratch));
    for (size_t c = a->tree.cluster_count; c-- > 0;) {
        HSB_TRY(ascend(a, &factors[c], c, b, scratch, states));
    }
    for (size_t c = 0; c < a->tree.cluster_count; c++) {
        const cluster *const node = &a->tree.clusters[c];
        for (size_t k = 0; k < 2 && !cluster_is_leaf(node); k++) {
            hsb_multiply(1, factors[node->children[k]].kept, AS_IS, child_rows(a, c, k, states[c].unknowns), AS_IS, 1,
                         states[node->children[k]].unknowns);
        }
    }
    return HSSBEM_OK;
}

hssbem_status hsb_direct_solve(const hss_matrix *a, const direct_cluster *factors, matrix b)
{
    arena scratch = {0};
    const hssbem_status status = solve(a, factors, b, &scratch);
    hsb_arena_free(&scratch);
    return status;
}
