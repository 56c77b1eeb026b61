/* The uncut part answers the load of a source, which is its forces on free vertices, and minus its displacements on
 * anchors. The field's own share is then added, as for a body force. */
#include "precompute/cut/cut_operator.h"

#include "base/cholesky.h"
#include "base/lapack.h"
#include "base/status.h"
#include "precompute/cut/uniform.h"

/* The energy of a jump is that of its dislocation, less what the uncut part gives back. That difference is known to
 * about this share of the tolerance, and no jump is taken to be softer. */
static const double noise_share = 0.05;
/* The fields are fitted within so many edges of the wound, which leaves an error of some thousandths of their energy.
 * If a jump has less than the last share of that, it is a hinge, and they are fitted again more widely. */
static const double usual_reach = 2.3;
static const double hinge_reach = 4.5;
static const double hinge_share = 0.08;
/* Rigid motions of pieces are independent down to this share, in squares. */
static const double independence = 1e-12;

static matrix anchor_rows(const wound *cut, matrix all)
{
    return matrix_point_rows(all, cut->part->free_count, part_anchor_count(cut->part));
}

static hssbem_status answer_sources(cut_operator *a, const wound_sources *sources, arena *scratch)
{
    const wound *const cut = a->cut;
    const matrix loads = matrix_allocate(scratch, a->answers.rows, a->answers.columns);
    HSB_TRY(hsb_arena_status(scratch));
    const matrix held = anchor_rows(cut, loads);
    const matrix reactions = anchor_rows(cut, sources->forces);
    hsb_matrix_copy(sources->forces, loads);
    hsb_matrix_copy(anchor_rows(cut, sources->displacements), held);
    hsb_matrix_negate(held);
    HSB_TRY(hsb_uncut_multiply(&a->uncut, loads, a->answers));
    hsb_matrix_copy(sources->works, a->works);
    hsb_multiply(1, loads, TRANSPOSED, a->answers, AS_IS, 1, a->works);
    hsb_multiply(2, held, TRANSPOSED, reactions, AS_IS, 1, a->works);
    hsb_matrix_add_transpose(a->works);
    hsb_matrix_add(-0.5, a->works, a->works);

    hsb_matrix_add(1, sources->displacements, a->answers);
    hsb_matrix_add(1, held, anchor_rows(cut, a->answers));
    hsb_matrix_add(1, reactions, anchor_rows(cut, a->answers));
    for (size_t c = a->cells.fresh_count; c < a->cells.count; c++) {
        hsb_matrix_add(1, matrix_rows(sources->gradients, CELL_ROWS * (c - a->cells.fresh_count), CELL_ROWS),
                       matrix_rows(a->answers, cell_port(a, c), CELL_ROWS));
    }
    return HSSBEM_OK;
}

/* Sets the jumps of each rigid motion that a piece's anchors leave it, while the other pieces stay still. */
static hssbem_status find_free_jumps(const cut_operator *a, arena *scratch, matrix jumps)
{
    const wound *const cut = a->cut;
    const matrix moved = matrix_allocate(scratch, 3 * cut->boundary.vertex_count, jumps.columns);
    HSB_TRY(hsb_arena_status(scratch));
    for (size_t p = 0; p < cut->piece_count; p++) {
        const rigid_modes modes = hsb_piece_anchor_modes(cut, p);
        for (size_t k = 0; k < modes.free_count; k++) {
            for (size_t v = 0; v < cut->boundary.vertex_count; v++) {
                matrix_add_vector(moved, v, RIGID_COUNT * p + k, cut->vertices[v].piece == p,
                                  screw_displacement(&modes.motions[k], cut->boundary.vertices[v]));
            }
        }
    }
    return hsb_free_jumps_of(&a->unknowns, moved, jumps);
}

/* Gives an orthonormal basis of those jumps, in the coordinates of the factor of their metric. */
static hssbem_status find_null_vectors(const cut_operator *a, matrix metric, arena *scratch, matrix *basis)
{
    const matrix jumps = matrix_allocate(scratch, metric.rows, RIGID_COUNT * a->cut->piece_count);
    const matrix gram = matrix_allocate(scratch, jumps.columns, jumps.columns);
    double *const squares = HSB_ALLOCATE(scratch, jumps.columns, double);
    *basis = matrix_allocate(scratch, jumps.rows, jumps.columns);
    HSB_TRY(find_free_jumps(a, scratch, jumps));
    hsb_gram(1, jumps, TRANSPOSED, 0, gram);
    HSB_TRY(hsb_eigen(gram, squares));
    basis->columns = 0;
    while (basis->columns < size_min(jumps.rows, jumps.columns) &&
           squares[basis->columns] > independence * fmax(squares[0], 1)) {
        basis->columns++;
    }
    hsb_multiply(1, jumps, AS_IS, gram, AS_IS, 0, *basis);
    hsb_multiply_lower(1, FROM_LEFT, metric, TRANSPOSED, *basis);
    return hsb_orthonormalize(*basis);
}

/* x = (I - N N') x */
static void project_out(matrix basis, matrix overlaps, matrix x)
{
    hsb_multiply(1, basis, TRANSPOSED, x, AS_IS, 0, overlaps);
    hsb_multiply(-1, basis, AS_IS, overlaps, AS_IS, 1, x);
}

/* The stiffness of the jumps is inverted through its eigenvalues, as shares of their dislocations' energy. The jumps
 * that only move a free piece are held at zero. */
static hssbem_status invert_jumps(const cut_operator *a, matrix metric, arena *scratch, double *least)
{
    const size_t size = a->root.rows;
    const matrix half = matrix_allocate(scratch, size, size);
    double *const values = HSB_ALLOCATE(scratch, size, double);
    HSB_TRY(hsb_arena_status(scratch));
    HSB_TRY(hsb_factor_definite(metric, &(thread_pool){0}));
    matrix null;
    HSB_TRY(find_null_vectors(a, metric, scratch, &null));
    const matrix overlaps = matrix_allocate(scratch, null.columns, size);
    HSB_TRY(hsb_arena_status(scratch));
    hsb_matrix_add(-1, matrix_block(a->works, 0, 0, size, size), half);
    hsb_solve_lower(FROM_LEFT, metric, AS_IS, half);
    project_out(null, overlaps, half);
    hsb_matrix_transpose(half, a->root);
    hsb_solve_lower(FROM_LEFT, metric, AS_IS, a->root);
    project_out(null, overlaps, a->root);
    hsb_gram(1, null, AS_IS, 1, a->root);
    HSB_TRY(hsb_eigen(a->root, values));
    *least = size > 0 ? values[size - 1] : 1;
    for (size_t k = 0; k < size; k++) {
        values[k] = 1 / sqrt(fmax(fabs(values[k]), noise_share * a->cut->tolerance));
    }
    project_out(null, overlaps, a->root);
    hsb_matrix_scale(NULL, a->root, values);
    hsb_solve_lower(FROM_LEFT, metric, TRANSPOSED, a->root);
    return HSSBEM_OK;
}

static hssbem_status eliminate_jumps(cut_operator *a, double reach, arena *scratch, double *least)
{
    wound_sources sources;
    HSB_TRY(hsb_find_sources(&a->unknowns, &a->cells, reach, scratch, &sources));
    HSB_TRY(answer_sources(a, &sources, scratch));
    HSB_TRY(hsb_balance_jumps(a));
    HSB_TRY(invert_jumps(a, sources.metric, scratch, least));
    hsb_multiply(1, matrix_columns(a->answers, 0, a->root.rows), AS_IS, a->root, AS_IS, 0, a->gain);
    return HSSBEM_OK;
}

hssbem_status hsb_find_cut_operator(const wound *cut, arena *owner, cut_operator *found)
{
    *found = (cut_operator){.cut = cut};
    HSB_TRY(hsb_find_unknowns(cut, owner, &found->unknowns));
    HSB_TRY(hsb_find_wound_cells(cut, owner, &found->cells));
    HSB_TRY(hsb_read_uncut(cut->part, owner, &found->uncut));
    const size_t rows = found->uncut.ports.count;
    const size_t jump_rows = 3 * found->unknowns.free_count;
    found->first_fresh = rows + 3 * found->unknowns.count;
    found->count = found->first_fresh + CELL_ROWS * found->cells.fresh_count;
    found->answers = matrix_allocate(owner, rows, found->count - rows);
    found->works = matrix_allocate(owner, found->count - rows, found->count - rows);
    found->root = matrix_allocate(owner, jump_rows, jump_rows);
    found->gain = matrix_allocate(owner, rows, jump_rows);
    HSB_TRY(hsb_arena_status(owner));
    hssbem_status status = HSSBEM_OK;
    double least = 0;
    for (size_t round = 0; status == HSSBEM_OK && round < 2 && least < hinge_share; round++) {
        arena scratch = {0};
        status = eliminate_jumps(found, round == 0 ? usual_reach : hinge_reach, &scratch, &least);
        hsb_arena_free(&scratch);
    }
    /* No jump has a negative energy, so here the error is larger than all that there was to find. */
    if (status == HSSBEM_OK && !(least > -1)) {
        return HSB_FAIL(HSSBEM_ERROR_BAD_MESH,
                        "the material at the cut is too thin or too shredded for the model's mesh to resolve");
    }
    return status;
}
