/* Rayleigh and Ritz's method on the softest static shapes. With their loads F and their samples X, the stiffness is
 * F' C F and the mass X' X. A static shape cannot bulge inside as a mode does, so frequencies err on the high side. */
#include "precompute/vibration.h"

#include <string.h>

#include "base/cholesky.h"
#include "base/lapack.h"
#include "base/random.h"
#include "base/status.h"
#include "precompute/loose.h"
#include "precompute/mass_samples.h"

/* On the beam and the liver, twice as many of any of these moves the ten lowest frequencies by under 1.5%. */
enum { SHAPES_PER_MODE = 2, EXTRA_SHAPES = 64, POINTS_PER_SHAPE = 8, EXTRA_POINTS = 1024, SWEEPS = 4 };

/* Of Somigliana's identity, for one point and one triangle, in the time that so many take in double precision. */
static const double flops_per_pair = 500;
/* The shapes' share of the work. */
static const double shapes_share = 0.4;

static size_t shape_count(const model_part *part, size_t mode_count)
{
    const size_t rows = ROWS_PER_POINT * part->free_count;
    return size_min(SHAPES_PER_MODE * mode_count + EXTRA_SHAPES, rows - size_min(rows, part->anchor_modes.free_count));
}

static size_t sample_count(size_t shapes)
{
    return POINTS_PER_SHAPE * shapes + EXTRA_POINTS;
}

route_cost hsb_vibration_cost(const model_part *part, const route_cost *response, size_t mode_count)
{
    const double shapes = (double)shape_count(part, mode_count);
    const double rows = ROWS_PER_POINT * (double)part->point_count;
    const double points = (double)sample_count((size_t)shapes);
    const double sweep = 2 * response->result_bytes / sizeof(double) + 4 * rows * shapes;
    const double sampling = ROWS_PER_POINT * points * (4 * rows + shapes);
    const double numbers = rows * (4 * shapes + 2 * ROWS_PER_POINT * CHUNK_POINTS) + ROWS_PER_POINT * points * shapes;
    return (route_cost){.blas_flops = shapes * (SWEEPS * sweep + sampling),
                        .other_flops = flops_per_pair * points * 2 * (double)part->point_count,
                        .peak_bytes = sizeof(double) * numbers};
}

/* Takes out of x what lies in the span of an orthonormal basis. */
static hssbem_status project_out(matrix basis, matrix x, arena *scratch)
{
    const matrix overlaps = matrix_allocate(scratch, basis.columns, x.columns);
    HSB_TRY(hsb_arena_status(scratch));
    hsb_multiply(1, basis, TRANSPOSED, x, AS_IS, 0, overlaps);
    hsb_multiply(-1, basis, AS_IS, overlaps, AS_IS, 1, x);
    return HSSBEM_OK;
}

/* Writes, for each row, the root of the area of its point. */
static void find_weights(const surface *boundary, double *weights)
{
    for (size_t t = 0; t < boundary->triangle_count; t++) {
        const double third = vec3_length(surface_area_normal(boundary, t)) / 3;
        for (size_t i = 0; i < 3 * ROWS_PER_POINT; i++) {
            weights[ROWS_PER_POINT * boundary->triangles[t].corners[i / ROWS_PER_POINT] + i % ROWS_PER_POINT] += third;
        }
    }
    for (size_t row = 0; row < ROWS_PER_POINT * boundary->vertex_count; row++) {
        weights[row] = sqrt(weights[row]);
    }
}

/* Subspace iteration on A C A among the loads in balance, with those weights A. They make softness a matter of
 * tractions, whatever the sizes of the triangles. */
static hssbem_status find_softest(const part_job *job, const model_part *part, const loose_compliance *compliance,
                                  const thread_pool *pool, arena *scratch, matrix loads, matrix answers)
{
    const matrix free_loads = matrix_rows(loads, 0, ROWS_PER_POINT * part->free_count);
    double *const weights = HSB_ALLOCATE(scratch, loads.rows, double);
    const matrix motions = matrix_allocate(scratch, free_loads.rows, part->anchor_modes.free_count);
    HSB_TRY(hsb_arena_status(scratch));
    find_weights(&job->boundary, weights);
    for (size_t row = 0; row < motions.rows; row += ROWS_PER_POINT) {
        hsb_write_free_motions(part, part->points[row / ROWS_PER_POINT], weights[row],
                               matrix_rows(motions, row, ROWS_PER_POINT));
    }
    HSB_TRY(hsb_orthonormalize(motions));

    uint64_t seed = 0;
    for (size_t i = 0; i < answers.rows * answers.columns; i++) {
        answers.data[i] = random_signed(&seed) / weights[i % answers.rows];
    }
    for (size_t sweep = 0; sweep < SWEEPS; sweep++) {
        HSB_TRY(hsb_report(pool, (double)sweep / SWEEPS));
        hsb_matrix_copy(matrix_rows(answers, 0, free_loads.rows), free_loads);
        hsb_matrix_scale(weights, free_loads, NULL);
        HSB_TRY(project_out(motions, free_loads, scratch));
        HSB_TRY(hsb_orthonormalize(free_loads));
        hsb_matrix_scale(weights, free_loads, NULL);
        HSB_TRY(hsb_loose_multiply(compliance, loads, answers));
    }
    return HSSBEM_OK;
}

static hssbem_status find_modes(const part_job *job, const model_part *part, const solid_response *response,
                                const thread_pool *pool, arena *scratch, matrix forces, double *squares)
{
    const size_t count = shape_count(part, forces.columns);
    const matrix loads = matrix_allocate(scratch, forces.rows, count);
    const matrix answers = matrix_allocate(scratch, forces.rows, count);
    const matrix stiffness = matrix_allocate(scratch, count, count);
    const matrix mass = matrix_allocate(scratch, count, count);
    double *const masses = HSB_ALLOCATE(scratch, count, double);
    HSB_TRY(hsb_arena_status(scratch));
    const thread_pool shape_stage = hsb_pool_stage(pool, 0, shapes_share);
    HSB_TRY(find_softest(job, part, &response->loose, &shape_stage, scratch, loads, answers));

    /* Shapes of unit stiffness, which leave an ordinary eigenproblem. */
    const thread_pool unit_stage = hsb_pool_stage(pool, shapes_share, shapes_share);
    hsb_multiply(1, loads, TRANSPOSED, answers, AS_IS, 0, stiffness);
    HSB_TRY(hsb_factor_definite(stiffness, &unit_stage));
    hsb_solve_lower(FROM_RIGHT, stiffness, TRANSPOSED, loads);
    hsb_solve_lower(FROM_RIGHT, stiffness, TRANSPOSED, answers);

    const thread_pool mass_stage = hsb_pool_stage(pool, shapes_share, 1);
    mass_samples samples;
    HSB_TRY(hsb_sample_mass(job, part, response, loads, answers, sample_count(count), &mass_stage, scratch, &samples));
    HSB_TRY(hsb_orthonormalize(samples.motions));
    HSB_TRY(project_out(samples.motions, samples.shapes, scratch));
    hsb_gram(1, samples.shapes, TRANSPOSED, 0, mass);
    HSB_TRY(hsb_eigen(mass, masses));

    size_t found = 0;
    for (; found < size_min(forces.columns, count) && masses[found] > 0; found++) {
        squares[found] = 1 / masses[found];
    }
    hsb_multiply(1, loads, AS_IS, matrix_columns(mass, 0, found), AS_IS, 0, matrix_columns(forces, 0, found));
    return HSSBEM_OK;
}

hssbem_status hsb_vibration_modes(const part_job *job, const model_part *part, const solid_response *response,
                                  const thread_pool *pool, matrix forces, double *squares)
{
    hsb_matrix_zero(forces);
    memset(squares, 0, forces.columns * sizeof(double));
    if (shape_count(part, forces.columns) == 0) {
        return HSSBEM_OK;
    }
    arena scratch = {0};
    const hssbem_status status = find_modes(job, part, response, pool, &scratch, forces, squares);
    hsb_arena_free(&scratch);
    return status;
}
