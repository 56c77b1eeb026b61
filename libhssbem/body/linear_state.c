/* A solution as a state of linear elasticity: its placement is undone, and what the modes have beyond its forces is
 * counted as more forces. */
#include "base/array_kernels.h"
#include "base/status.h"
#include "base/system/traps.h"
#include "body/solve/pass.h"
#include "body/strain/cell_solution.h"

/* Returns the largest of the amplitudes that the forces on the points do not account for. */
static double largest_unexplained(const galerkin_operator *data, const modal_solution *modes)
{
    double largest = 0;
    for (size_t k = 0; modes->are_used && k < data->mode_count; k++) {
        largest = fmax(largest, fabs(modes->transients[k]));
    }
    return largest;
}

static void add_modal_forces(const part_operator *elastic, const part_solution *solution, double largest)
{
    const galerkin_operator *const data = elastic->data;
    for (size_t first = 0; first < data->mode_count; first += MAX_MODES) {
        float amounts[MAX_MODES];
        for (size_t k = first; k < first + MAX_MODES; k++) {
            amounts[k - first] = (float)(solution->modes.transients[k] / largest);
        }
        for (size_t point = 0; point < elastic->part->free_count; point++) {
            float scaled[3];
            for (size_t k = 0; k < 3; k++) {
                const size_t offset = mode_offset(data, first, data->compliance.point_rows[point] + k);
                scaled[k] = elastic->array->dot(MAX_MODES, amounts, data->mode_loads + offset);
            }
            solution->linear_forces[point] =
                vec3_add_scaled(solution->linear_forces[point], largest * solution->force_unit,
                                unscale_force(&data->axes[point], scaled));
        }
    }
}

/* A part that nothing holds feels gravity less its acceleration, which is what the forces on it make up for. */
static vec3 felt_weight(const model_part *part, const vec3 *forces)
{
    vec3 sum = {0, 0, 0};
    for (size_t point = 0; point < part->point_count; point++) {
        sum = vec3_add(sum, forces[point]);
    }
    return vec3_scale(-1 / (part->bulk.mass * part->size * part->size * part->size), sum);
}

/* The solution as it is in the world. */
static linear_state world_state(hssbem_body *body, size_t part)
{
    const size_t first = body->model->parts[part].first_point;
    const part_solution *const solution = &body->solution.parts[part];
    hsb_body_finish_reactions(body);
    return (linear_state){.displacements = hsb_body_finish_displacements(body) + first,
                          .forces = solution_elastic_forces(&body->solution) + first,
                          .rigid_motion = solution->rigid_motion,
                          .shear_modulus = solution->shear_modulus,
                          .weight = solution->weight,
                          .pressures = solution->pressures,
                          .place = &solution->place};
}

linear_state hsb_body_linear_state(hssbem_body *body, size_t part)
{
    const model_part *const own = &body->model->parts[part];
    part_solution *const solution = &body->solution.parts[part];
    linear_state state = world_state(body, part);
    const double largest = largest_unexplained(own->galerkin, &solution->modes);
    if (isnormal(largest) || !placement_is_plain(&solution->place)) {
        if (!solution->has_linear_state && !placement_is_linear(&solution->place)) {
            hsb_cells_straighten(&body->galerkin[part].elastic, solution, state.displacements);
        }
        for (size_t point = 0; !solution->has_linear_state && point < own->point_count; point++) {
            solution->linear_displacements[point] = state.displacements[point];
            solution->linear_forces[point] = state.forces[point];
            hsb_placement_undo(&solution->place, own, point, &solution->linear_displacements[point],
                               &solution->linear_forces[point]);
        }
        if (!solution->has_linear_state && isnormal(largest)) {
            add_modal_forces(&body->galerkin[part].elastic, solution, largest);
        }
        solution->has_linear_state = true;
        state.displacements = solution->linear_displacements;
        state.forces = solution->linear_forces;
    }
    state.weight = solution->accelerates ? felt_weight(own, state.forces) : state.weight;
    if (own->hidden != NULL && !placement_is_linear(&solution->place)) {
        hsb_cells_explain(&body->galerkin[part].elastic, &state, solution->cells);
        state.cell_stresses = solution->cells->stresses.at;
        state.rigid_motion = screw_of_force((vec3){0, 0, 0}, solution->cells->translation);
    }
    return state;
}

/* The work of a load case on the strain that some points' forces or displacements cause, by Betti's theorem. */
static double work_of_case(const model_part *part, const part_solution *solution, const linear_state *state, size_t j)
{
    const galerkin_operator *const data = part->galerkin;
    double work = 0;
    for (size_t i = 0; i < data->cases.count; i++) {
        work += solution->force_unit * solution->case_amounts[i] * data->cases.works[j * data->cases.count + i];
    }
    for (size_t point = 0; point < part->point_count; point++) {
        const size_t row = data->compliance.point_rows[point];
        const vec3 rigid = screw_displacement(&state->rigid_motion, part->points[point]);
        for (size_t axis = 0; axis < 3; axis++) {
            const double answer = (double)data->cases.answers[j * data->compliance.padded_rows + row + axis] +
                                  split_case_answer(data, j, row + axis);
            work += answer * (point < part->free_count
                                  ? vec3_dot(axis_vector(&data->axes[point], axis), state->forces[point])
                                  : solution->force_unit * vec3_dot(axis_force(&data->axes[point], axis),
                                                                    vec3_sub(state->displacements[point], rigid)));
        }
    }
    return solution->case_amounts[j] * work;
}

/* The cells account for finite strain and for vibration, so only the pose is undone. */
static linear_state unposed_state(hssbem_body *body, size_t part)
{
    const model_part *const own = &body->model->parts[part];
    part_solution *const solution = &body->solution.parts[part];
    linear_state state = world_state(body, part);
    for (size_t point = 0; point < own->point_count; point++) {
        solution->linear_displacements[point] =
            displacement_in_body(&solution->place, part_arm(own, point), state.displacements[point]);
        solution->linear_forces[point] = vector_in_body(&solution->place, state.forces[point]);
    }
    solution->has_linear_state = false;
    state.displacements = solution->linear_displacements;
    state.forces = solution->linear_forces;
    return state;
}

hssbem_status hssbem_body_get_strain_energy(hssbem_body *body, double *energy)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(body);
    HSB_REQUIRE(energy);
    HSB_TRY(hsb_require_galerkin(body->model, "the strain energy"));
    double work = 0;
    for (size_t p = 0; p < body->model->part_count; p++) {
        const model_part *const part = &body->model->parts[p];
        const part_solution *const solution = &body->solution.parts[p];
        const bool is_linear = placement_is_linear(&solution->place);
        const linear_state state = is_linear ? hsb_body_linear_state(body, p) : unposed_state(body, p);
        work += is_linear ? 0 : 2 * hsb_cells_excess_energy(&body->galerkin[p].elastic, solution);
        for (size_t point = 0; point < part->point_count; point++) {
            const vec3 rigid = screw_displacement(&state.rigid_motion, part->points[point]);
            work += vec3_dot(state.forces[point], vec3_sub(state.displacements[point], rigid));
        }
        for (size_t j = 0; j < part->galerkin->cases.count; j++) {
            work += solution->case_amounts[j] != 0 ? work_of_case(part, solution, &state, j) : 0;
        }
    }
    *energy = fmax(work / 2, 0);
    return HSSBEM_OK;
}
