/* The answers of a solid to body forces, and its mass properties. */
#include "precompute/load_cases.h"

#include <string.h>

#include "base/lapack.h"
#include "base/status.h"
#include "precompute/cell_cases.h"
#include "precompute/loose.h"

void hsb_add_rough_energy(const double *vertex_stiffness, matrix displacements, matrix energies)
{
    for (size_t row = 0; row < displacements.rows; row++) {
        hsb_matrix_scale(&(double){sqrt(row_stiffness(vertex_stiffness, row))}, matrix_rows(displacements, row, 1),
                         NULL);
    }
    hsb_multiply(1, displacements, TRANSPOSED, displacements, AS_IS, 1, energies);
}

/* With a carrying field's displacements u and forces f, the rest of the state answers the load z: -f on the free
 * points, and -u on the anchors. The answer is C z plus the field's own share, which is u and -f in those places. The
 * works are  energies + z' C z - u' f - f' u,  with the last two over the free points. */
hssbem_status hsb_answer_cases(const compliance_problem *problem, const material_cells *cells, arena *owner,
                               solid_response *response)
{
    const size_t rows = ROWS_PER_POINT * problem->boundary.vertex_count;
    const size_t free_rows = ROWS_PER_POINT * problem->free_count;
    response->case_works = matrix_allocate(owner, response->case_count, response->case_count);
    response->fields = matrix_allocate(owner, rows, response->case_count);
    const matrix loads = matrix_allocate(owner, rows, RIGID_COUNT);
    loose_compliance *const loose = &response->loose;
    const matrix rest_works = matrix_allocate(owner, loose->works.rows, RIGID_COUNT);
    carrying_fields carried;
    HSB_TRY(hsb_carry_body_forces(&problem->boundary, (relative_material){1, problem->poisson, 1}, owner, &carried));
    memcpy(response->case_resultants, carried.resultants, sizeof carried.resultants);

    const matrix free_displacements = matrix_rows(carried.displacements, 0, free_rows);
    const matrix free_forces = matrix_rows(carried.forces, 0, free_rows);
    const matrix answers = matrix_columns(response->fields, 0, RIGID_COUNT);
    hsb_matrix_copy(carried.displacements, loads);
    hsb_matrix_copy(free_forces, loads);
    hsb_matrix_negate(loads);
    HSB_TRY(hsb_loose_multiply(loose, loads, answers));

    hsb_multiply(1, loads, TRANSPOSED, answers, AS_IS, 1, carried.energies);
    hsb_multiply(-1, free_displacements, TRANSPOSED, free_forces, AS_IS, 1, carried.energies);
    hsb_multiply(-1, free_forces, TRANSPOSED, free_displacements, AS_IS, 1, carried.energies);
    /* Flat triangles put more energy into a carrying field than it has, by about that of its bulges. Without this
     * allowance the relieved compliance of a sheet that is much thinner than its triangles would be indefinite. */
    hsb_add_rough_energy(response->loose.vertex_stiffness, carried.bulges, carried.energies);
    hsb_matrix_copy(carried.energies, response->case_works);
    hsb_matrix_add(1, free_displacements, answers);
    hsb_matrix_add(-1, matrix_rows(carried.forces, free_rows, rows - free_rows),
                   matrix_rows(answers, free_rows, rows - free_rows));

    hsb_multiply(1, loose->answers, TRANSPOSED, loads, AS_IS, 0, rest_works);
    hsb_add_cell_works(cells, loose->works, rest_works, response);
    hsb_matrix_copy(loose->answers,
                    matrix_columns(response->fields, first_cell_case(response, cells), loose->works.rows));
    hsb_arena_drop(owner, loose->answers.data);
    loose->answers = (matrix){0};
    return HSSBEM_OK;
}

/* The resultants of the body forces are the columns of the rigid mass matrix about the origin. */
static mass_properties find_bulk(const screw resultants[RIGID_COUNT])
{
    static const size_t axes[6][2] = {{0, 0}, {1, 1}, {2, 2}, {0, 1}, {1, 2}, {0, 2}};
    const screw *const weights = resultants + TURNING_COUNT;
    const double mass = weights[0].at[0];
    const vec3 centre = vec3_scale(1 / mass, (vec3){weights[1].at[5], weights[2].at[3], weights[0].at[4]});
    mass_properties bulk = {.mass = mass, .centre = centre};
    for (size_t k = 0; k < 6; k++) {
        const size_t i = axes[k][0];
        const size_t j = axes[k][1];
        const double offset =
            (i == j ? vec3_dot(centre, centre) : 0) - vec3_component(centre, i) * vec3_component(centre, j);
        bulk.inertia[k] = resultants[i].at[3 + j] - mass * offset;
    }
    return bulk;
}

/* A route leaves the reactions a little out of balance. The least change that cures it is made. */
static void balance(const model_part *part, screw missing, matrix answer)
{
    for (size_t i = part->free_count; i < part->point_count; i++) {
        screw_add_scaled(&missing, -1, screw_of_force(part->points[i], matrix_vector(answer, i, 0)));
    }
    const screw change = hsb_rigid_response(&part->anchor_modes, missing);
    for (size_t i = part->free_count; i < part->point_count; i++) {
        matrix_add_vector(answer, i, 0, 1, screw_displacement(&change, part->points[i]));
    }
}

static matrix without_turning(matrix columns)
{
    return matrix_columns(columns, TURNING_COUNT, columns.columns - TURNING_COUNT);
}

void hsb_finish_cases(const model_part *part, solid_response *response)
{
    response->bulk = find_bulk(response->case_resultants);
    response->case_count -= TURNING_COUNT;
    response->case_resultants += TURNING_COUNT;
    response->case_works = matrix_rows(without_turning(response->case_works), TURNING_COUNT, response->case_count);
    response->fields = without_turning(response->fields);
    if (response->hidden != NULL) {
        response->hidden->states = without_turning(response->hidden->states);
    }
    for (size_t k = 0; part->anchor_modes.free_count == 0 && k < response->case_count; k++) {
        balance(part, response->case_resultants[k], matrix_columns(response->fields, k, 1));
    }
}
