/* Attaching the filling to the main material, by Woodbury's identity.
 *
 * Let C be the compliance of the main material, o its outer points and h the vertices of the outermost shells, with
 * C_hh = L L'. A load z on the outer points would move the empty shells by L p, where p = Y' z and Y = C_oh L^-T. With
 * the filling's stiffness K and loads g they move by u instead, and press on the main material with the forces L^-T e:
 *
 *     (K + C_hh^-1) u = g + L^-T p        e = L^-1 u - p
 *
 * That adds Y e to the outer answer. The square of p is an energy, so the singular values of Y tell which p matter. */
#include "base/cholesky.h"
#include "base/lapack.h"
#include "base/status.h"
#include "hss/splice.h"
#include "precompute/inclusions/filling.h"
#include "precompute/inclusions/inclusions.h"
#include "precompute/load_cases.h"

/* The least singular values that count, over the route's tolerance. The compliance costs no more for a tight one. The
 * readings of the hidden state are kept in the model. */
static const double compliance_threshold = 2e-3;
static const double reading_threshold = 0.2;

/* Assembly takes this share of the progress. */
static const double assembly_share = 0.4;

/* The stiffness of a point is judged with about this many around it held. */
enum { NEIGHBOURHOOD = 64 };

typedef struct attachment {
    const compliance_problem *problem;
    solid_response *response;
    size_t first_row; /* of the outermost shells in the problem */
    size_t row_count;
    filling inside;
    matrix lower;      /* L */
    matrix reach;      /* Y */
    matrix directions; /* the right singular vectors of Y that count */
    size_t reading_count;
    arena *owner;
    arena scratch;
} attachment;

static hssbem_status find_reach(attachment *job, const thread_pool *pool)
{
    job->lower = matrix_allocate(&job->scratch, job->row_count, job->row_count);
    job->reach = matrix_allocate(&job->scratch, job->response->fields.rows, job->row_count);
    HSB_TRY(hsb_arena_status(&job->scratch));
    HSB_TRY(hsb_hss_copy_columns(&job->response->loose.compliance, job->first_row, job->reach));
    hsb_matrix_copy(matrix_rows(job->reach, job->first_row, job->row_count), job->lower);
    job->reach = hsb_remove_rows(job->reach, job->first_row, job->row_count);
    HSB_TRY(hsb_factor_definite(job->lower, pool));
    hsb_solve_lower(FROM_RIGHT, job->lower, TRANSPOSED, job->reach);
    return HSSBEM_OK;
}

/* The rows of Y are scaled as those of the compliance will be, so that a unit load has about unit energy. */
static hssbem_status find_directions(attachment *job)
{
    const matrix scaled = matrix_allocate(&job->scratch, job->reach.rows, job->row_count);
    const matrix gram = matrix_allocate(&job->scratch, job->row_count, job->row_count);
    double *const scales = HSB_ALLOCATE(&job->scratch, scaled.rows, double);
    double *const squares = HSB_ALLOCATE(&job->scratch, job->row_count, double);
    HSB_TRY(hsb_arena_status(&job->scratch));
    for (size_t row = 0; row < scaled.rows; row++) {
        scales[row] = pow(row_stiffness(job->response->loose.vertex_stiffness, row), row < job->first_row ? 0.5 : -0.5);
    }
    hsb_matrix_copy(job->reach, scaled);
    hsb_matrix_scale(scales, scaled, NULL);
    hsb_gram(1, scaled, TRANSPOSED, 0, gram);
    hsb_arena_drop(&job->scratch, scaled.data);
    HSB_TRY(hsb_eigen(gram, squares));
    job->directions = matrix_columns(gram, 0, 0);
    for (size_t k = 0; k < job->row_count; k++) {
        const double value = sqrt(fmax(squares[k], 0)) / job->problem->tolerance;
        job->directions.columns += value > compliance_threshold;
        job->reading_count += value > reading_threshold;
    }
    return HSSBEM_OK;
}

/* Overwrites the filling's stiffness with the factor of K + C_hh^-1. */
static hssbem_status factor_system(attachment *job, const thread_pool *pool)
{
    const matrix inverse = matrix_allocate(&job->scratch, job->row_count, job->row_count);
    HSB_TRY(hsb_arena_status(&job->scratch));
    hsb_matrix_copy(job->lower, inverse);
    hsb_invert_lower(inverse);
    hsb_square_lower(inverse);
    for (size_t j = 0; j < job->row_count; j++) {
        hsb_add_scaled(job->row_count - j, 1, matrix_at(inverse, j, j), matrix_at(job->inside.stiffness, j, j));
    }
    hsb_arena_drop(&job->scratch, inverse.data);
    return hsb_factor_definite(job->inside.stiffness, pool);
}

/* Finds e and the hidden state for each column of p. The first columns are those of the load cases. */
static void solve(const attachment *job, size_t case_count, matrix p, matrix e, matrix states)
{
    const filling *const inside = &job->inside;
    const size_t rows = inside->loads.rows;
    const matrix u = matrix_rows(states, 0, rows);
    const matrix outermost_u = matrix_rows(u, 0, job->row_count);
    const matrix outermost_forces = matrix_rows(states, rows, job->row_count);
    const matrix inner_forces = matrix_rows(states, rows + job->row_count, rows - job->row_count);
    hsb_matrix_copy(p, outermost_u);
    hsb_solve_lower(FROM_LEFT, job->lower, TRANSPOSED, outermost_u);
    hsb_matrix_add(1, matrix_columns(inside->loads, 0, case_count), u);
    hsb_solve_lower(FROM_LEFT, inside->stiffness, AS_IS, u);
    hsb_solve_lower(FROM_LEFT, inside->stiffness, TRANSPOSED, u);

    hsb_matrix_copy(outermost_u, e);
    hsb_solve_lower(FROM_LEFT, job->lower, AS_IS, e);
    hsb_matrix_add(-1, p, e);
    hsb_matrix_copy(e, outermost_forces);
    hsb_solve_lower(FROM_LEFT, job->lower, TRANSPOSED, outermost_forces);
    hsb_multiply(1, inside->around_stiffness, AS_IS, u, AS_IS, 0, inner_forces);
    hsb_matrix_add(-1, matrix_columns(inside->around_loads, 0, case_count), inner_forces);
}

/* Adds the diagonal blocks of the stiffness of a run of points, from their block of a compliance, which it overwrites.
 */
static hssbem_status add_local_stiffness(const attachment *job, size_t first_row, double sign, matrix compliance)
{
    const bool are_free = first_row < job->first_row;
    if (are_free) {
        HSB_TRY(hsb_invert_definite(compliance, &(thread_pool){0}));
        hsb_matrix_mirror(compliance);
    }
    for (size_t i = 0; i < compliance.rows; i += ROWS_PER_POINT) {
        hsb_matrix_add(are_free ? sign : -sign, matrix_block(compliance, i, i, 3, 3),
                       matrix_view(job->response->loose.vertex_stiffness + 3 * (first_row + i), 3, 3));
    }
    return HSSBEM_OK;
}

/* A point just over an inclusion is far stiffer than over a cavity, and the compression is scaled by that stiffness.
 * The gain is estimated from its neighbourhood's compliance, from which  readings middle readings'  has been taken. */
static hssbem_status stiffen_points(attachment *job, matrix readings, matrix middle)
{
    const hss_matrix *const compliance = &job->response->loose.compliance;
    const size_t max_rows = ROWS_PER_POINT * (size_t)NEIGHBOURHOOD;
    const matrix workspace = matrix_allocate(&job->scratch, max_rows, max_rows);
    const matrix half = matrix_allocate(&job->scratch, max_rows, middle.rows);
    HSB_TRY(hsb_arena_status(&job->scratch));
    for (size_t c = 0; c < compliance->tree.cluster_count; c++) {
        const cluster *const node = &compliance->tree.clusters[c];
        const size_t start = ROWS_PER_POINT * (size_t)node->first;
        const size_t end = start + (cluster_is_leaf(node) ? ROWS_PER_POINT * (size_t)node->count : 0);
        for (size_t row = start, size = 0; row < end; row += size) {
            size = size_min(max_rows, (row < job->first_row ? size_min(end, job->first_row) : end) - row);
            const matrix filled = matrix_block(compliance->nodes[c].diagonal, row - start, row - start, size, size);
            const matrix local = matrix_block(workspace, 0, 0, size, size);
            hsb_matrix_copy(filled, local);
            HSB_TRY(add_local_stiffness(job, row, 1, local));
            hsb_matrix_copy(filled, local);
            hsb_add_congruent(matrix_rows(readings, row, size), middle, matrix_rows(half, 0, size), local);
            hsb_matrix_mirror(local);
            HSB_TRY(add_local_stiffness(job, row, -1, local));
        }
    }
    return HSSBEM_OK;
}

/* With the directions B, and e for each, the compliance loses  (Y B) (-B' e) (Y B)'.  This overwrites B. */
static hssbem_status update_compliance(attachment *job, matrix e, matrix readings)
{
    const matrix middle = matrix_allocate(&job->scratch, e.columns, e.columns);
    HSB_TRY(hsb_arena_status(&job->scratch));
    hsb_multiply(-1, job->directions, TRANSPOSED, e, AS_IS, 0, middle);
    hsb_matrix_mirror(middle);
    hsb_solve_lower(FROM_LEFT, job->lower, TRANSPOSED, job->directions);
    HSB_TRY(hsb_hss_eliminate(&job->response->loose.compliance, job->first_row, job->directions, middle, job->owner));
    return stiffen_points(job, readings, middle);
}

/* A force f on the empty shells moves them by L L' f, so its p is L' f. */
static hssbem_status find_own_states(attachment *job)
{
    const size_t rows = job->inside.loads.rows;
    const matrix states = job->response->hidden->own_states = matrix_allocate(job->owner, 2 * rows, rows);
    const matrix p = matrix_allocate(&job->scratch, job->row_count, job->row_count);
    const matrix e = matrix_allocate(&job->scratch, job->row_count, job->row_count);
    HSB_TRY(hsb_arena_status(&job->scratch));
    HSB_TRY(hsb_arena_status(job->owner));
    for (size_t j = 0; j < p.columns; j++) {
        for (size_t i = 0; i <= j; i++) {
            *matrix_at(p, i, j) = *matrix_at(job->lower, j, i);
        }
    }
    solve(job, 0, p, e, matrix_columns(states, 0, p.columns));
    hsb_arena_drop(&job->scratch, p.data);
    hsb_arena_drop(&job->scratch, e.data);
    return HSSBEM_OK;
}

static hssbem_status condense(attachment *job)
{
    solid_response *const response = job->response;
    const size_t case_count = response->case_count;
    const size_t rank = job->directions.columns;
    const matrix p = matrix_allocate(&job->scratch, job->row_count, case_count + rank);
    const matrix e = matrix_allocate(&job->scratch, job->row_count, p.columns);
    const matrix states = matrix_allocate(job->owner, 2 * job->inside.loads.rows, p.columns);
    const matrix fields = matrix_allocate(job->owner, job->reach.rows, p.columns);
    HSB_TRY(hsb_arena_status(&job->scratch));
    HSB_TRY(hsb_arena_status(job->owner));
    const matrix case_p = matrix_columns(p, 0, case_count);
    const matrix case_e = matrix_columns(e, 0, case_count);
    const matrix readings = matrix_columns(fields, case_count, rank);
    hsb_matrix_copy(matrix_rows(response->fields, job->first_row, job->row_count), case_p);
    hsb_solve_lower(FROM_LEFT, job->lower, AS_IS, case_p);
    hsb_matrix_copy(job->directions, matrix_columns(p, case_count, rank));
    solve(job, case_count, p, e, states);

    hsb_multiply(1, case_p, TRANSPOSED, case_e, AS_IS, 1, response->case_works);
    hsb_multiply(1, job->inside.loads, TRANSPOSED, matrix_block(states, 0, 0, job->inside.loads.rows, case_count),
                 AS_IS, 1, response->case_works);
    hsb_matrix_copy(hsb_remove_rows(response->fields, job->first_row, job->row_count), fields);
    hsb_multiply(1, job->reach, AS_IS, case_e, AS_IS, 1, matrix_columns(fields, 0, case_count));
    hsb_multiply(1, job->reach, AS_IS, job->directions, AS_IS, 0, readings);
    response->fields = matrix_columns(fields, 0, case_count + job->reading_count);
    response->hidden->states = matrix_columns(states, 0, response->fields.columns);
    return update_compliance(job, matrix_columns(e, case_count, rank), readings);
}

static hssbem_status attach(attachment *job, const thread_pool *pool)
{
    const thread_pool stages[3] = {hsb_pool_stage(pool, 0, assembly_share), hsb_pool_stage(pool, assembly_share, 0.6),
                                   hsb_pool_stage(pool, 0.8, 0.9)};
    hsb_remove_rows(matrix_view(job->response->loose.vertex_stiffness, 3 * job->response->fields.rows, 1),
                    3 * job->first_row, 3 * job->row_count);
    HSB_TRY(hsb_assemble_filling(job->problem->hidden_count, &stages[0], &job->scratch, job->response, &job->inside));
    HSB_TRY(find_reach(job, &stages[1]));
    HSB_TRY(find_directions(job));
    HSB_TRY(factor_system(job, &stages[2]));
    HSB_TRY(find_own_states(job));
    return condense(job);
}

hssbem_status hsb_attach_inclusions(const compliance_problem *problem, const thread_pool *pool, arena *owner,
                                    solid_response *response)
{
    attachment job = {.problem = problem,
                      .response = response,
                      .first_row = ROWS_PER_POINT * (problem->free_count - problem->hidden_count),
                      .row_count = ROWS_PER_POINT * problem->hidden_count,
                      .owner = owner};
    const hssbem_status status = attach(&job, pool);
    hsb_arena_free(&job.scratch);
    return status;
}

/* It assumes that every direction counts. A product with the compliance costs two flops for each of its entries. */
hssbem_status hsb_add_attaching_cost(const compliance_problem *problem, const hidden_surfaces *hidden, route_cost *cost)
{
    route_cost inside;
    HSB_TRY(hsb_predict_filling(hidden, &inside));
    const double all = ROWS_PER_POINT * (double)problem->boundary.vertex_count;
    const double outermost = ROWS_PER_POINT * (double)problem->hidden_count;
    const double filled = ROWS_PER_POINT * (double)hidden->shape.vertex_count;
    const double entries = cost->result_bytes / sizeof(double);
    cost->blas_flops += inside.blas_flops + 4 * entries * outermost +
                        (6 * all + 19 * outermost) * outermost * outermost +
                        (filled / 3 + 6 * outermost) * filled * filled;
    cost->other_flops += inside.other_flops;
    const double filling_bytes = sizeof(double) * (2 * filled - outermost) * filled;
    const double kept_bytes =
        sizeof(double) *
        ((all + 2 * filled) * (outermost + (double)problem->loads.works.columns) + 2 * filled * filled);
    const double working_bytes = kept_bytes + sizeof(double) * (6 * all + 5 * outermost) * outermost;
    cost->peak_bytes =
        fmax(cost->peak_bytes, cost->result_bytes + filling_bytes + fmax(inside.peak_bytes, working_bytes));
    cost->result_bytes += kept_bytes;
    return HSSBEM_OK;
}
