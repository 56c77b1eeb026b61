/* A frame of one body: a static solve, or a step of time. */
#include "base/pose_fit.h"
#include "base/status.h"
#include "base/system/traps.h"
#include "body/body.h"
#include "body/joint.h"
#include "body/strain/strain.h"
#include "hssbem/vibration.h"

void hsb_body_start_at_pose(hssbem_body *body)
{
    const hssbem_model *const model = body->model;
    if (!body->settings.is_posed) {
        return;
    }
    const vec3 *const moved = hsb_body_finish_displacements(body);
    for (size_t point = 0; point < model->point_count; point++) {
        if (vec3_dot(moved[point], moved[point]) > 0) {
            return;
        }
    }
    for (size_t point = 0; point < model->point_count; point++) {
        const vec3 rest = model->node_positions[model->point_nodes[point]];
        body->solution.displacements[point] = vec3_sub(pose_apply(&body->settings.placed, rest), rest);
    }
}

vec3 *hsb_body_amend_displacements(hssbem_body *body)
{
    hsb_body_finish_displacements(body);
    return body->solution.displacements;
}

vec3 *hsb_body_amend_start(hssbem_body *body)
{
    hsb_body_finish(body);
    return body->previous.displacements;
}

void hsb_body_retract(hssbem_body *body)
{
    for (size_t p = 0; p < body->model->part_count; p++) {
        hsb_strain_retract(body->states[p].strain);
    }
}

bool hsb_body_draw_back(hssbem_body *body, const vec3 *solved, const vec3 *places, vec3 shift, double slack)
{
    bool any = false;
    for (size_t p = 0; p < body->model->part_count; p++) {
        const model_part *const part = &body->model->parts[p];
        part_support *const support = &body->states[p].support;
        if (support->freedom.free_count < RIGID_COUNT) {
            continue;
        }
        const pose base = pose_compose(&(pose){vec3_add(part->centre, shift), pose_identity().rotation},
                                       &body->galerkin[p].pass.base);
        pose_fit fit = {0};
        for (size_t i = part->first_point; i < part->first_point + part->point_count; i++) {
            pose_fit_add(&fit, pose_undo(&base, solved[i]), pose_undo(&base, places[i]));
        }
        const pose back = hsb_fitted_pose(&fit);
        const vec3 centre = support->drift.position;
        if (vec3_distance(pose_apply(&back, centre), centre) + 2 * vec3_length(back.rotation.v) * part->size > slack) {
            support->drift = pose_compose(&back, &support->drift);
            any = true;
        }
    }
    return any;
}

void hsb_body_begin_solve(hssbem_body *body, double seconds)
{
    for (size_t p = 0; body->galerkin != NULL && !(seconds > 0 && body->is_stepping) && p < body->model->part_count;
         p++) {
        hsb_viscous_recall(&body->model->parts[p], &body->settings.relaxation, seconds, &body->states[p].viscous);
    }
    if (seconds > 0 && !body->is_stepping) {
        const body_solution spare = body->previous;
        body->previous = body->solution;
        body->solution = spare;
    }
    body->is_stepping = seconds > 0;
    body->is_current = false;
    hsb_solution_begin(&body->solution, seconds);
}

void hsb_body_end_solve(hssbem_body *body)
{
    body_conditions *const conditions = &body->work.conditions;
    for (const nodal_load *load = conditions->loads; load < conditions->loads + conditions->load_count; load++) {
        solution_add_force(&body->solution, load->point, load->applied);
    }
    const constraint_row *const rows = conditions->rows.rows;
    for (const constraint_row *row = rows; row < rows + conditions->rows.count; row++) {
        for (size_t t = 0; t < row->term_count; t++) {
            solution_add_force(&body->solution, row->terms[t].point, row_term_force(row, t));
        }
        if (row_gives_displacement(row)) {
            solution_pin(&body->solution, row->terms->point, vec3_load(row->targets));
        }
    }
    body->work.row_force_count = conditions->numbered_count;
    for (size_t i = 0; i < conditions->numbered_count; i++) {
        body->work.row_forces[i] = vec3_dot(rows[conditions->numbered[i].row].force, conditions->numbered[i].direction);
    }
    conditions->rows.is_solved = true;
}

void hsb_body_commit(hssbem_body *body)
{
    hsb_viscous_commit(body);
    for (size_t p = 0; p < body->model->part_count; p++) {
        part_state *const state = &body->states[p];
        if (state->support.freedom.free_count > 0) {
            hsb_support_advance(&state->support, body->solution.seconds, body->settings.density > 0);
        }
        const modal_solution *const modes = &body->solution.parts[p].modes;
        if (!support_is_cut_loose(&state->support)) {
            hsb_vibration_advance(&state->vibration, modes->forces, modes->excesses);
        }
        hsb_strain_commit(state->strain);
    }
    body->is_stepping = false;
}

static void solve(hssbem_body *body, double seconds)
{
    const solve_budget budget = budget_from_now(body->settings.budget_seconds, body->settings.budget_iterations);
    hsb_body_begin_solve(body, seconds);
    body->solution.reached = body->method->solve(body, budget);
    hsb_body_end_solve(body);
}

hssbem_status hssbem_body_solve(hssbem_body *body)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(body);
    if (body->is_current) {
        body->solution.reached.iterations = 0;
        return HSSBEM_OK;
    }
    for (size_t p = 0; !body->settings.holds_free_motions && p < body->model->part_count; p++) {
        HSB_TRY(hsb_check_held(body->model, &body->states[p].support, &body->work.conditions,
                               body->settings.placed.rotation));
    }
    solve(body, 0);
    body->is_current = body->solution.reached.has_converged;
    return HSSBEM_OK;
}

hssbem_status hssbem_body_advance(hssbem_body *body, double seconds)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(body);
    HSB_TRY(hsb_require_galerkin(body->model, "advancing in time"));
    if (!(seconds == 0 || (seconds >= SHORTEST_STEP && seconds <= 1 / SHORTEST_STEP))) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the step is %g seconds, and must be 0, or from %g to %g", seconds,
                        SHORTEST_STEP, 1 / SHORTEST_STEP);
    }
    if (seconds == 0) {
        return HSSBEM_OK;
    }
    if (body->solution.is_initial) {
        hsb_body_start_at_pose(body);
    }
    solve(body, seconds);
    hsb_body_commit(body);
    return HSSBEM_OK;
}

hssbem_status hssbem_body_settle(hssbem_body *body)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(body);
    HSB_TRY(hsb_require_galerkin(body->model, "vibration"));
    body->is_current = false;
    HSB_TRY(hssbem_body_solve(body));
    for (size_t p = 0; p < body->model->part_count; p++) {
        hsb_pass_settle(&body->galerkin[p].pass);
    }
    hsb_viscous_rest(body);
    return HSSBEM_OK;
}
