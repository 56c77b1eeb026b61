/* Modes and load cases, in scaled coordinates. */
#include "precompute/galerkin_fields.h"

#include <string.h>

#include "base/cholesky.h"
#include "base/lapack.h"
#include "base/mat3.h"
#include "base/status.h"
#include "precompute/loose.h"
#include "precompute/soft_modes.h"

/* Single precision puts errors of 1e-7 of the largest eigenvalue into a product, which must be below the threshold. */
static const double softest_per_tolerance = 2e6;
/* Each mode leaves this many tolerances of compliance behind, so that a frame can take all of it out of the compressed
 * compliance and keep that positive definite. */
static const double remainder_per_tolerance = 5;

typedef enum conversion { SCALE_LOAD, SCALE_ANSWER } conversion;

static void convert(const field_work *work, conversion how, matrix fields)
{
    for (size_t point = 0; point < work->part->point_count; point++) {
        mat3 transposed;
        memcpy(&transposed, work->transforms + 9 * point, sizeof transposed);
        const mat3 inverse = mat3_dual(&transposed);
        for (size_t j = 0; j < fields.columns; j++) {
            double *const at = matrix_at(fields, 3 * point, j);
            vec3_store(mat3_apply_transposed(how == SCALE_LOAD ? &inverse : &transposed, vec3_load(at)), at);
        }
    }
}

static matrix free_rows(const field_work *work, matrix fields)
{
    return matrix_rows(fields, 0, ROWS_PER_POINT * work->part->free_count);
}

static matrix anchor_rows(const field_work *work, matrix fields)
{
    const size_t first = ROWS_PER_POINT * work->part->free_count;
    return matrix_rows(fields, first, fields.rows - first);
}

static double longest_displacement(const field_work *work, size_t k)
{
    double square = 0;
    for (size_t point = 0; point < work->part->free_count; point++) {
        const double *const at = matrix_at(work->shapes, 3 * point, k);
        const vec3 moved =
            unscale_displacement(&work->made->axes[point], (float[3]){(float)at[0], (float)at[1], (float)at[2]});
        square = fmax(square, vec3_dot(moved, moved));
    }
    return sqrt(square);
}

static void find_moments(const field_work *work, size_t k, vec3 moments[4])
{
    for (size_t point = 0; point < work->part->free_count; point++) {
        mat3 transposed;
        memcpy(&transposed, work->transforms + 9 * point, sizeof transposed);
        const vec3 force = mat3_apply(&transposed, vec3_load(matrix_at(work->loads, 3 * point, k)));
        for (size_t j = 0; j < 4; j++) {
            moments[j] = vec3_add_scaled(moments[j], j < 3 ? vec3_component(work->part->points[point], j) : 1, force);
        }
    }
}

static hssbem_status find_modes(const field_work *work, mode_facts *facts)
{
    galerkin_operator *const made = work->made;
    const loose_compliance *const compliance = &work->response->loose;
    if (work->job->settings->mode_count > 0) {
        convert(work, SCALE_LOAD, work->loads);
    } else {
        HSB_TRY(hsb_soft_loads(compliance, work->part->point_count, free_rows(work, work->loads)));
    }
    HSB_TRY(hsb_loose_multiply(compliance, work->loads, work->shapes));
    hsb_matrix_copy(anchor_rows(work, work->shapes), anchor_rows(work, work->loads));
    hsb_matrix_zero(anchor_rows(work, work->shapes));
    for (size_t k = 0; k < made->mode_count; k++) {
        const double value = hsb_matrix_square(matrix_columns(work->shapes, k, 1));
        const double kept = fmax(1 - remainder_per_tolerance * work->job->tolerance / value, 0.25);
        hsb_matrix_scale(NULL, matrix_columns(work->shapes, k, 1), &(double){sqrt(kept)});
        hsb_matrix_scale(NULL, matrix_columns(work->loads, k, 1), &(double){sqrt(kept)});
        if (k < MAX_MODES) {
            made->mode_values[k] = (float)(kept * value);
        }
        find_moments(work, k, facts[k].moments);
        facts[k].reach = longest_displacement(work, k);
        if (k < work->job->settings->mode_count && work->squares[k] > 0) {
            facts[made->vibrating_count++].square = work->squares[k];
        }
    }
    return HSSBEM_OK;
}

/* Of each split mode it leaves as much as the softest other one has. */
static void choose_split(galerkin_operator *made, double tolerance, mode_facts *facts)
{
    double rest = 0;
    for (size_t k = MAX_MODES; k-- > 0;) {
        const double value = (double)made->mode_values[k];
        if (k < MAX_SPLIT_MODES && rest > 0 && value > fmax(softest_per_tolerance * tolerance, rest)) {
            made->split_count = size_max(made->split_count, k + 1);
        } else {
            rest = fmax(rest, value);
        }
    }
    for (size_t k = 0; k < made->split_count; k++) {
        facts[k].split_share = fmax(1 - rest / (double)made->mode_values[k], 0);
    }
}

static hssbem_status split_off(const field_work *work, matrix amounts)
{
    const galerkin_operator *const made = work->made;
    const matrix split = matrix_columns(work->shapes, 0, made->split_count);
    const matrix shares = matrix_allocate(work->scratch, split.columns, split.columns);
    HSB_TRY(hsb_arena_status(work->scratch));
    for (size_t k = 0; k < split.columns; k++) {
        for (size_t j = 0; j < amounts.columns; j++) {
            hsb_add_scaled(split.rows, -made->facts[k].split_share * *matrix_at(amounts, k, j), matrix_at(split, 0, k),
                           matrix_at(work->answers, 0, j));
        }
        *matrix_at(shares, k, k) = made->facts[k].split_share;
    }
    return hsb_loose_subtract(&work->response->loose, split, shares, work->scratch);
}

hssbem_status hsb_find_fields(field_work *work)
{
    galerkin_operator *const made = work->made;
    const solid_response *const response = work->response;
    const size_t case_count = load_case_count(response);
    made->mode_count = work->loads.columns;
    mode_facts *const facts = HSB_ALLOCATE(work->owner, made->mode_count, mode_facts);
    screw *const resultants = HSB_ALLOCATE(work->owner, case_count, screw);
    const matrix works = matrix_allocate(work->owner, case_count, case_count);
    const matrix amounts = matrix_allocate(work->owner, made->mode_count, case_count);
    work->shapes = matrix_allocate(work->scratch, work->loads.rows, work->loads.columns);
    work->answers = matrix_allocate(work->scratch, work->loads.rows, case_count);
    HSB_TRY(hsb_arena_status(work->owner));
    HSB_TRY(hsb_arena_status(work->scratch));
    made->facts = facts;
    HSB_TRY(find_modes(work, facts));

    hsb_matrix_copy(matrix_columns(response->fields, 0, case_count), work->answers);
    convert(work, SCALE_ANSWER, work->answers);
    hsb_multiply(1, free_rows(work, work->loads), TRANSPOSED, free_rows(work, work->answers), AS_IS, 0, amounts);
    hsb_matrix_copy(matrix_block(response->case_works, 0, 0, case_count, case_count), works);
    made->cases = (load_cases){.count = case_count,
                               .amounts = amounts.data,
                               .resultants = memcpy(resultants, response->case_resultants, case_count * sizeof(screw)),
                               .works = works.data};
    choose_split(made, work->job->tolerance, facts);
    return split_off(work, amounts);
}

hssbem_status hsb_bound_cell_shapes(const field_work *work, matrix shapes)
{
    const size_t size = shapes.columns;
    arena *const scratch = work->scratch;
    const matrix loads = matrix_allocate(scratch, ROWS_PER_POINT * work->part->free_count, MAX_MODES);
    const matrix modes = matrix_allocate(scratch, loads.rows, MAX_MODES);
    const matrix factor = matrix_allocate(scratch, size, size);
    const matrix works = matrix_allocate(scratch, size, MAX_MODES);
    const matrix solved = matrix_allocate(scratch, size, MAX_MODES);
    matrix vectors = matrix_allocate(scratch, MAX_MODES, MAX_MODES);
    HSB_TRY(hsb_arena_status(scratch));
    for (size_t k = 0; k < MAX_MODES * work->part->free_count; k++) {
        const size_t point = k % work->part->free_count;
        const size_t mode = k / work->part->free_count;
        const mat3 *const transposed = (const mat3 *)work->transforms + point;
        const mat3 inverse = mat3_dual(transposed);
        matrix_add_vector(loads, point, mode, 1, mat3_apply(transposed, matrix_vector(work->loads, point, mode)));
        matrix_add_vector(modes, point, mode, 1, mat3_apply(&inverse, matrix_vector(work->shapes, point, mode)));
    }
    memcpy(factor.data, work->made->cells.stiffness, size * size * sizeof(double));
    HSB_TRY(hsb_factor_definite(factor, &(thread_pool){0}));
    hsb_multiply(1, free_rows(work, shapes), TRANSPOSED, loads, AS_IS, 0, works);
    hsb_matrix_copy(works, solved);
    hsb_solve_lower(FROM_LEFT, factor, AS_IS, solved);
    hsb_gram(1, solved, TRANSPOSED, 0, vectors);
    double shares[MAX_MODES];
    HSB_TRY(hsb_eigen(vectors, shares));
    for (vectors.columns = 0; vectors.columns < MAX_MODES && shares[vectors.columns] > 1; vectors.columns++) {
        shares[vectors.columns] = 1 - 1 / sqrt(shares[vectors.columns]);
    }
    const matrix excess = matrix_columns(solved, 0, vectors.columns);
    const matrix moved = matrix_columns(loads, 0, vectors.columns);
    hsb_multiply(1, works, AS_IS, vectors, AS_IS, 0, excess);
    hsb_matrix_scale(NULL, excess, shares);
    hsb_multiply(1, modes, AS_IS, vectors, AS_IS, 0, moved);
    hsb_multiply(-1, moved, AS_IS, excess, TRANSPOSED, 1, free_rows(work, shapes));
    return HSSBEM_OK;
}

void hsb_interleave(const packed_hss *layout, matrix from, float *to)
{
    for (size_t i = 0; i < from.rows; i++) {
        const size_t row = layout->point_rows[i / ROWS_PER_POINT] + i % ROWS_PER_POINT;
        for (size_t j = 0; j < from.columns; j++) {
            to[row * from.columns + j] = (float)*matrix_at(from, i, j);
        }
    }
}

hssbem_status hsb_store_fields(const field_work *work)
{
    galerkin_operator *const made = work->made;
    const packed_hss *const layout = &made->compliance;
    float *const modes = HSB_ALLOCATE(work->owner, layout->padded_rows * made->mode_count, float);
    float *const loads = HSB_ALLOCATE(work->owner, layout->padded_rows * made->mode_count, float);
    float *const answers = HSB_ALLOCATE(work->owner, layout->padded_rows * made->cases.count, float);
    HSB_TRY(hsb_arena_status(work->owner));
    for (size_t k = 0; k < made->mode_count; k += MAX_MODES) {
        hsb_interleave(layout, matrix_columns(work->shapes, k, MAX_MODES), modes + mode_offset(made, k, 0));
        hsb_interleave(layout, matrix_columns(work->loads, k, MAX_MODES), loads + mode_offset(made, k, 0));
    }
    for (size_t j = 0; j < made->cases.count; j++) {
        hsb_interleave(layout, matrix_columns(work->answers, j, 1), answers + j * layout->padded_rows);
    }
    made->modes = modes;
    made->mode_loads = loads;
    made->cases.answers = answers;
    return HSSBEM_OK;
}
