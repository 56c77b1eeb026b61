/* Skeletons. With K the interaction of inner with outer forces, pivoted Cholesky on K K' picks inner ones whose fields
 * span K's rows: K = C W, where W has orthonormal rows and C is triangular on the chosen ones. Squaring halves the
 * digits, so it is done again on what is left of K until that is small enough. */
#include "precompute/hierarchical/skeleton.h"

#include <string.h>

#include "base/lapack.h"
#include "base/status.h"

/* How far one pass goes. Its rounding is the machine's epsilon over this. */
static const double depth_of_pass = 1e-6;

typedef struct fitting {
    force_set inner; /* the chosen ones come first */
    size_t rank;     /* how many they are */
    matrix fields;   /* what is left of K; W in the chosen rows */
    matrix factor;   /* C */
    matrix columns;  /* what is left of the columns to fit */
    matrix amounts;  /* of the rows of W in them */
    size_t *order;
    double *spare; /* workspace for a column of K, or for the inner forces */
} fitting;

static void reorder_rows(const fitting *work, matrix a)
{
    for (size_t j = 0; j < a.columns; j++) {
        double *const column = matrix_at(a, 0, j);
        for (size_t i = 0; i < a.rows; i++) {
            work->spare[i] = column[work->order[i]];
        }
        memcpy(column, work->spare, a.rows * sizeof(double));
    }
}

static void reorder_forces(const fitting *work)
{
    point_force *const left = work->inner.forces + work->rank;
    const size_t count = work->inner.count - work->rank;
    point_force *const spare = (point_force *)work->spare;
    for (size_t i = 0; i < count; i++) {
        spare[i] = left[work->order[i]];
    }
    memcpy(left, spare, count * sizeof(point_force));
}

/* Chooses more forces, until no row of K is left above the threshold. */
static hssbem_status choose_forces(fitting *work, double threshold, bool last)
{
    const size_t left = work->inner.count - work->rank;
    const matrix fields = matrix_rows(work->fields, work->rank, left);
    const matrix factor = matrix_block(work->factor, work->rank, work->rank, left, left);
    hsb_gram(1, fields, AS_IS, 0, factor);
    size_t added = 0;
    HSB_TRY(hsb_pivoted_cholesky(factor, threshold, work->order, &added));
    reorder_forces(work);
    reorder_rows(work, fields);
    reorder_rows(work, matrix_block(work->factor, work->rank, 0, left, work->rank));

    const matrix basis = matrix_rows(fields, 0, added);
    const matrix amounts = matrix_columns(work->amounts, work->rank, added);
    hsb_solve_lower(FROM_LEFT, factor, AS_IS, basis);
    hsb_multiply(1, work->columns, AS_IS, basis, TRANSPOSED, 0, amounts);
    if (!last) {
        hsb_multiply(-1, amounts, AS_IS, basis, AS_IS, 1, work->columns);
        hsb_multiply(-1, matrix_block(factor, added, 0, left - added, added), AS_IS, basis, AS_IS, 1,
                     matrix_rows(fields, added, left - added));
    }
    work->rank += added;
    return HSSBEM_OK;
}

static hssbem_status fit(const far_medium *medium, force_set outer, fitting *work, arena *owner, skeleton *fitted)
{
    medium->kernels->interact(medium->poisson, work->inner, outer, work->fields);
    double square = 0; /* of the length of a row; they are all alike */
    hsb_gram(1, matrix_rows(work->fields, 0, 1), AS_IS, 0, matrix_view(&square, 1, 1));
    for (double depth = 1; depth > medium->accuracy;) {
        depth = fmax(depth * depth_of_pass, medium->accuracy);
        HSB_TRY(choose_forces(work, depth * sqrt(square), depth == medium->accuracy));
    }
    const size_t rank = work->rank;
    *fitted =
        (skeleton){{rank, HSB_ALLOCATE(owner, rank, point_force)}, matrix_allocate(owner, work->amounts.rows, rank)};
    HSB_TRY(hsb_arena_status(owner));
    memcpy(fitted->forces.forces, work->inner.forces, rank * sizeof(point_force));
    hsb_matrix_copy(matrix_columns(work->amounts, 0, rank), fitted->amounts);
    hsb_solve_lower(FROM_RIGHT, work->factor, AS_IS, fitted->amounts);
    return HSSBEM_OK;
}

hssbem_status hsb_fit_skeleton(const far_medium *medium, const outline *shape, force_set outer, matrix columns,
                               arena *owner, skeleton *fitted)
{
    arena scratch = {0};
    fitting work = {.columns = columns};
    HSB_TRY(hsb_inner_forces(medium, shape, &scratch, &work.inner));
    const size_t count = work.inner.count;
    work.fields = matrix_allocate(&scratch, count, outer.count);
    work.factor = matrix_allocate(&scratch, count, count);
    work.amounts = matrix_allocate(&scratch, columns.rows, count);
    work.order = HSB_ALLOCATE(&scratch, count, size_t);
    work.spare = hsb_arena_allocate(&scratch, count, sizeof(point_force));
    hssbem_status status = hsb_arena_status(&scratch);
    if (status == HSSBEM_OK) {
        status = fit(medium, outer, &work, owner, fitted);
    }
    hsb_arena_free(&scratch);
    return status;
}

hssbem_status hsb_skeleton_columns(const far_medium *medium, const skeleton *rows, force_set sources, matrix columns)
{
    arena scratch = {0};
    const matrix fields = matrix_allocate(&scratch, rows->forces.count, sources.count);
    HSB_TRY(hsb_arena_status(&scratch));
    medium->kernels->interact(medium->poisson, rows->forces, sources, fields);
    hsb_multiply(1, rows->amounts, AS_IS, fields, AS_IS, 0, columns);
    hsb_arena_free(&scratch);
    return HSSBEM_OK;
}

hssbem_status hsb_far_block(const far_medium *medium, const skeleton *rows, const skeleton *columns, matrix block)
{
    arena scratch = {0};
    const matrix half = matrix_allocate(&scratch, block.rows, columns->forces.count);
    HSB_TRY(hsb_arena_status(&scratch));
    const hssbem_status status = hsb_skeleton_columns(medium, rows, columns->forces, half);
    if (status == HSSBEM_OK) {
        hsb_multiply(1, half, AS_IS, columns->amounts, TRANSPOSED, 0, block);
    }
    hsb_arena_free(&scratch);
    return status;
}
