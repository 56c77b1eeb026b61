/* A solve, or a step of time, part after part. */
#include <string.h>

#include "base/status.h"
#include "body/body.h"
#include "hssbem/vibration.h"

/* Takes time only for the points that had a force. */
static void erase_answer(hssbem_body *body)
{
    body_answer *const answer = &body->answer;
    if (answer->loaded_count == SIZE_MAX) {
        memset(answer->forces, 0, body->model->point_count * sizeof(vec3));
    } else {
        for (size_t i = 0; i < answer->loaded_count; i++) {
            answer->forces[body->room.loaded[i]] = (vec3){0, 0, 0};
        }
    }
    *answer = (body_answer){.displacements = answer->displacements,
                            .forces = answer->forces,
                            .is_warped = body->settings.rotates,
                            .pinned = answer->pinned,
                            .row_count = body->room.rows.count};
}

static void record_given(hssbem_body *body, const part_conditions *conditions)
{
    body_answer *const answer = &body->answer;
    const uint32_t first_point = (uint32_t)body->model->parts[conditions->part].first_point;
    for (size_t i = 0; i < conditions->count; i++) {
        const point_condition *const on = &conditions->points[i];
        const uint32_t point = first_point + on->point;
        body->room.loaded[answer->loaded_count++] = point;
        if ((on->flags & HAS_DISPLACEMENT) != 0) {
            answer->pinned[answer->pinned_count++] = (pinned_point){point, on->displacement};
        } else if ((on->flags & HAS_FORCE) != 0) {
            answer->forces[point] = on->force;
        }
    }
}

void hsb_body_begin_solve(hssbem_body *body)
{
    erase_answer(body);
    for (size_t p = 0; p < body->model->part_count; p++) {
        record_given(body, &body->conditions[p]);
    }
    body->is_solved = false;
}

part_frame hsb_body_frame(hssbem_body *body, size_t part, double seconds, solve_budget budget)
{
    return (part_frame){.conditions = &body->conditions[part],
                        .rows = &body->room.rows,
                        .settings = &body->settings,
                        .shear_modulus = body_shear_modulus(body),
                        .force_unit = body_force_unit(body, part),
                        .tolerance = body->model->settings.tolerance,
                        .seconds = seconds,
                        .budget = budget,
                        .workspace = &body->room.workspace,
                        .forces = body->answer.forces + body->model->parts[part].first_point,
                        .row_forces = body->room.forces};
}

void hsb_body_add_answer_force(hssbem_body *body, uint32_t point, vec3 force)
{
    body->room.loaded[body->answer.loaded_count++] = point;
    body->answer.forces[point] = vec3_add(body->answer.forces[point], force);
}

void hsb_body_end_solve(hssbem_body *body, convergence reached)
{
    const row_list *const list = &body->room.rows;
    for (size_t i = 0; i < list->count; i++) {
        const row_condition *const row = &list->rows[i];
        const uint32_t first_point = (uint32_t)body->model->parts[row->part].first_point;
        for (size_t k = row->first_term; k < row->first_term + row->term_count; k++) {
            hsb_body_add_answer_force(body, first_point + list->terms[k].point,
                                      vec3_scale(body->room.forces[i], list->terms[k].weight));
        }
    }
    body->answer.reached = reached;
}

void hsb_body_commit(hssbem_body *body)
{
    for (size_t p = 0; p < body->model->part_count; p++) {
        hsb_galerkin_advance(body->solvers[p], &body->settings);
    }
}

static void solve_parts(hssbem_body *body, double seconds)
{
    const solve_budget budget = budget_from_now(body->seconds, body->iterations);
    convergence worst = {0};
    hsb_body_begin_solve(body);
    for (size_t p = 0; p < body->model->part_count; p++) {
        const part_frame frame = hsb_body_frame(body, p, seconds, budget);
        worst = worse_convergence(worst, body->method->solve(body->solvers[p], &frame));
    }
    hsb_body_end_solve(body, worst);
}

hssbem_status hssbem_body_solve(hssbem_body *body)
{
    HSB_REQUIRE(body);
    if (body->is_solved) {
        body->answer.reached.iterations = 0;
        return HSSBEM_OK;
    }
    const hssbem_model *const model = body->model;
    for (size_t p = 0; !body->settings.holds_free_motions && p < model->part_count; p++) {
        HSB_TRY(hsb_check_held(model, &body->conditions[p], &body->room.rows, body->settings.placed.rotation));
    }
    solve_parts(body, 0);
    body->is_solved = body->answer.reached.error <= model->settings.tolerance;
    return HSSBEM_OK;
}

hssbem_status hssbem_body_advance(hssbem_body *body, double seconds)
{
    HSB_REQUIRE(body);
    HSB_TRY(hsb_body_require_rows(body, "advancing in time"));
    if (!(seconds == 0 || (seconds >= SHORTEST_STEP && seconds <= 1 / SHORTEST_STEP))) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the step is %g seconds, and must be 0, or from %g to %g", seconds,
                        SHORTEST_STEP, 1 / SHORTEST_STEP);
    }
    if (seconds > 0) {
        solve_parts(body, seconds);
        hsb_body_commit(body);
    }
    return HSSBEM_OK;
}

hssbem_status hssbem_body_settle(hssbem_body *body)
{
    HSB_REQUIRE(body);
    HSB_TRY(hsb_body_require_rows(body, "vibration"));
    body->is_solved = false;
    HSB_TRY(hssbem_body_solve(body));
    for (size_t p = 0; p < body->model->part_count; p++) {
        hsb_galerkin_settle(body->solvers[p]);
    }
    return HSSBEM_OK;
}
