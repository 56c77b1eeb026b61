/* Inertia relief. Let R be the rigid motions, M their mass matrix, H the answers on supports to their body forces, and
 * W the works of those. A load f accelerates the solid by M^-1 R' f. Taking away the answer to that, and then the
 * motion of the centre of mass and of the mean axes, leaves the compliance
 *
 *     C - A B' - B A'        with A = R M^-1 and B = H - A W / 2.
 *
 * The load cases and the hidden surfaces have rows of R and H just as the points do, and are relieved alike. */
#include "base/lapack.h"
#include "base/status.h"
#include "precompute/load_cases.h"
#include "precompute/loose.h"

enum { FACTOR_COLUMNS = 2 * RIGID_COUNT };

typedef struct relief {
    matrix inverse_mass;
    matrix works;
    matrix swap; /* takes [A B] to [B A] */
    arena *owner;
} relief;

/* [A B], from some rows of R and of the answers to all cases. */
static hssbem_status find_factors(const relief *job, matrix rigid, matrix answers, matrix *factors)
{
    *factors = matrix_allocate(job->owner, rigid.rows, FACTOR_COLUMNS);
    HSB_TRY(hsb_arena_status(job->owner));
    const matrix a = matrix_columns(*factors, 0, RIGID_COUNT);
    const matrix b = matrix_columns(*factors, RIGID_COUNT, RIGID_COUNT);
    hsb_multiply(1, rigid, AS_IS, job->inverse_mass, AS_IS, 0, a);
    hsb_matrix_copy(matrix_columns(answers, 0, RIGID_COUNT), b);
    hsb_multiply(-0.5, a, AS_IS, job->works, AS_IS, 1, b);
    return HSSBEM_OK;
}

/* Also gives the cases' rows of R, which are their resultants. */
static hssbem_status start_relief(const solid_response *response, arena *owner, relief *job, matrix *resultants)
{
    *job = (relief){matrix_allocate(owner, RIGID_COUNT, RIGID_COUNT), matrix_allocate(owner, RIGID_COUNT, RIGID_COUNT),
                    matrix_allocate(owner, FACTOR_COLUMNS, FACTOR_COLUMNS), owner};
    *resultants = matrix_allocate(owner, response->case_count, RIGID_COUNT);
    const matrix mass = matrix_allocate(owner, RIGID_COUNT, RIGID_COUNT);
    HSB_TRY(hsb_arena_status(owner));
    for (size_t k = 0; k < RIGID_COUNT; k++) {
        const screw motion = body_force_pattern(k);
        for (size_t i = 0; i < response->case_count; i++) {
            *matrix_at(*resultants, i, k) = screw_dot(&response->case_resultants[i], &motion);
        }
        *matrix_at(job->inverse_mass, k, k) = 1;
        *matrix_at(job->swap, k, RIGID_COUNT + k) = *matrix_at(job->swap, RIGID_COUNT + k, k) = 1;
    }
    hsb_matrix_copy(matrix_block(response->case_works, 0, 0, RIGID_COUNT, RIGID_COUNT), job->works);
    hsb_matrix_copy(matrix_rows(*resultants, 0, RIGID_COUNT), mass);
    return hsb_solve_general(mass, job->inverse_mass);
}

/* Replaces a by [a, sign b]. */
static hssbem_status append(matrix *a, double sign, matrix b, arena *owner)
{
    const matrix both = matrix_allocate(owner, a->rows, a->columns + b.columns);
    HSB_TRY(hsb_arena_status(owner));
    hsb_matrix_copy(*a, both);
    hsb_matrix_add(sign, b, matrix_columns(both, a->columns, b.columns));
    *a = both;
    return HSSBEM_OK;
}

/* Relieves the first columns of `answers`, which answer the cases, and gives [B A] for its rows. */
static hssbem_status relieve_answers(const relief *job, matrix factors, matrix of_cases, matrix answers,
                                     matrix *swapped)
{
    *swapped = matrix_allocate(job->owner, factors.rows, FACTOR_COLUMNS);
    HSB_TRY(hsb_arena_status(job->owner));
    hsb_multiply(1, factors, AS_IS, job->swap, AS_IS, 0, *swapped);
    hsb_multiply(-1, *swapped, AS_IS, of_cases, TRANSPOSED, 1, matrix_columns(answers, 0, of_cases.rows));
    return HSSBEM_OK;
}

/* The relief of the hidden state under forces on the points takes twelve more readings of them. */
static hssbem_status relieve_hidden(const relief *job, matrix of_cases, matrix of_points, solid_response *response)
{
    const surface *const shape = &response->hidden->surfaces.shape;
    matrix *const states = &response->hidden->states;
    matrix of_states;
    matrix swapped;
    HSB_TRY(find_factors(job, hsb_rigid_columns(shape->vertex_count, shape->vertices, states->rows, job->owner),
                         *states, &of_states));
    HSB_TRY(relieve_answers(job, of_states, of_cases, *states, &swapped));
    hsb_multiply(-1, swapped, AS_IS, matrix_point_rows(of_states, 0, shape->vertex_count), TRANSPOSED, 1,
                 response->hidden->own_states);
    HSB_TRY(append(states, -1, swapped, job->owner));
    return append(&response->fields, 1, of_points, job->owner);
}

hssbem_status hsb_relieve(const model_part *part, arena *owner, solid_response *response)
{
    relief job;
    matrix resultants;
    matrix of_cases;
    matrix of_points;
    matrix swapped;
    HSB_TRY(start_relief(response, owner, &job, &resultants));
    HSB_TRY(find_factors(&job, resultants, response->case_works, &of_cases));
    HSB_TRY(find_factors(&job, hsb_rigid_columns(part->point_count, part->points, response->fields.rows, owner),
                         response->fields, &of_points));
    HSB_TRY(relieve_answers(&job, of_cases, of_cases, response->case_works, &swapped));
    HSB_TRY(relieve_answers(&job, of_points, of_cases, response->fields, &swapped));
    HSB_TRY(hsb_loose_subtract(&response->loose, of_points, job.swap, owner));
    return response->hidden != NULL ? relieve_hidden(&job, of_cases, of_points, response) : HSSBEM_OK;
}
