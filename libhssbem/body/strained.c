/* Undoing a part's placement, and counting the modes' extra amounts as forces. */
#include "body/strained.h"

#include "base/status.h"
#include "model/hidden.h"

static void undo_placement(const galerkin_solver *s, const vec3 *displacements, const vec3 *forces)
{
    const placement *const place = &s->answer.place;
    for (size_t point = 0; point < s->part->point_count; point++) {
        vec3 moved =
            displacement_in_frame(place, vec3_scale(s->part->size, s->part->points[point]), displacements[point]);
        vec3 force = vector_in_frame(place, forces[point]);
        if (place->is_warped) {
            const warp_place bent =
                hsb_warp_place(place->maps, &s->data->regions.blends[point], s->part->points[point]);
            const mat3 dual = mat3_dual(&bent.turn);
            moved = mat3_apply_transposed(&dual, vec3_sub(moved, bent.offset));
            force = mat3_apply_transposed(&bent.turn, force);
        }
        s->strained[0][point] = moved;
        s->strained[1][point] = force;
    }
}

static void add_extra_forces(const galerkin_solver *s)
{
    const galerkin_operator *const data = s->data;
    double largest = 0;
    for (size_t k = 0; k < data->mode_count; k++) {
        largest = fmax(largest, fabs(s->answer.extra[k]));
    }
    for (size_t first = 0; isnormal(largest) && first < data->mode_count; first += MAX_MODES) {
        float amounts[MAX_MODES];
        for (size_t k = 0; k < MAX_MODES; k++) {
            amounts[k] = (float)(s->answer.extra[first + k] / largest);
        }
        for (size_t point = 0; point < s->part->free_count; point++) {
            float scaled[3];
            for (size_t k = 0; k < 3; k++) {
                scaled[k] =
                    s->array->dot(MAX_MODES, amounts,
                                  data->mode_loads + mode_offset(data, first, data->compliance.point_rows[point] + k));
            }
            s->strained[1][point] = vec3_add_scaled(s->strained[1][point], largest * s->answer.force_unit,
                                                    unscale_force(&data->axes[point], scaled));
        }
    }
}

/* A part that nothing holds feels gravity less its acceleration, which is what the forces on it make up for. */
static vec3 felt_weight(const galerkin_solver *s, const vec3 *forces)
{
    vec3 sum = {0, 0, 0};
    for (size_t point = 0; point < s->part->point_count; point++) {
        sum = vec3_add(sum, forces[point]);
    }
    const double size = s->part->size;
    return vec3_scale(-1 / (s->part->bulk.mass * size * size * size), sum);
}

strained_part hsb_body_strained_part(hssbem_body *body, size_t part)
{
    hsb_body_finish(body);
    galerkin_solver *const s = body->solvers[part];
    const part_answer *const answer = &s->answer;
    strained_part state = {.displacements = body->answer.displacements + s->part->first_point,
                           .forces = body->answer.forces + s->part->first_point,
                           .rigid_motion = answer->rigid_motion,
                           .shear_modulus = answer->shear_modulus,
                           .weight = answer->weight,
                           .pressures = answer->pressures,
                           .place = &answer->place};
    if (answer->has_extra || !placement_is_plain(&answer->place)) {
        if (!s->has_strained) {
            undo_placement(s, state.displacements, state.forces);
        }
        if (!s->has_strained && answer->has_extra) {
            add_extra_forces(s);
        }
        s->has_strained = true;
        state.displacements = s->strained[0];
        state.forces = s->strained[1];
    }
    state.weight = answer->accelerates ? felt_weight(s, state.forces) : state.weight;
    return state;
}

/* The work of a load case on the strain that some points' forces or displacements cause, by Betti's theorem. */
static double work_of_case(const galerkin_solver *s, const strained_part *state, size_t j)
{
    const galerkin_operator *const data = s->data;
    double work = 0;
    for (size_t i = 0; i < data->cases.count; i++) {
        work += s->answer.force_unit * s->answer.case_amounts[i] * data->cases.works[j * data->cases.count + i];
    }
    for (size_t point = 0; point < s->part->point_count; point++) {
        const size_t row = data->compliance.point_rows[point];
        const vec3 rigid = screw_displacement(&state->rigid_motion, s->part->points[point]);
        for (size_t axis = 0; axis < 3; axis++) {
            double answer = (double)data->cases.answers[j * data->compliance.padded_rows + row + axis];
            for (size_t k = 0; k < data->split_count; k++) {
                answer += data->facts[k].split_share * data->cases.amounts[j * data->mode_count + k] *
                          (double)data->modes[mode_offset(data, k, row + axis)];
            }
            work += answer * (point < s->part->free_count
                                  ? vec3_dot(axis_vector(&data->axes[point], axis), state->forces[point])
                                  : s->answer.force_unit * vec3_dot(axis_force(&data->axes[point], axis),
                                                                    vec3_sub(state->displacements[point], rigid)));
        }
    }
    return s->answer.case_amounts[j] * work;
}

hssbem_status hssbem_body_get_strain_energy(hssbem_body *body, double *energy)
{
    HSB_REQUIRE(body);
    HSB_REQUIRE(energy);
    HSB_TRY(hsb_body_require_rows(body, "the strain energy"));
    double work = 0;
    for (size_t p = 0; p < body->model->part_count; p++) {
        const strained_part state = hsb_body_strained_part(body, p);
        const galerkin_solver *const s = body->solvers[p];
        for (size_t point = 0; point < s->part->point_count; point++) {
            const vec3 rigid = screw_displacement(&state.rigid_motion, s->part->points[point]);
            work += vec3_dot(state.forces[point], vec3_sub(state.displacements[point], rigid));
        }
        for (size_t j = 0; j < s->data->cases.count; j++) {
            work += s->answer.case_amounts[j] != 0 ? work_of_case(s, &state, j) : 0;
        }
    }
    *energy = fmax(work / 2, 0);
    return HSSBEM_OK;
}
