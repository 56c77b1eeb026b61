/* Remembering a body's loads, and the calls that set its relaxation. */
#include "body/viscosity.h"

#include "base/status.h"
#include "base/system/traps.h"
#include "body/body.h"
#include "body/joint.h"
#include "model/galerkin.h"
#include "model/hidden.h"

/* No tissue is so many times stiffer at first than in the end, and single precision would lose the end. */
static const double max_ratio = 1000;

static size_t memory_count(const model_part *part)
{
    return 3 * part->point_count + part->galerkin->cases.count + part->galerkin->vibrating_count;
}

state_layout hsb_state_layout(const model_part *part)
{
    const size_t weight = 6 * part->point_count;
    const size_t cases_end = weight + part->galerkin->cases.count;
    return (state_layout){3 * part->point_count, weight, weight + GRAVITY_CASE_COUNT, cases_end,
                          cases_end + (part->hidden != NULL ? CELL_ROWS * part->galerkin->cells.count : 0)};
}

size_t hsb_state_size(const model_part *part)
{
    return hsb_state_layout(part).end;
}

viscous_state hsb_viscous_allocate(const model_part *part, arena *owner)
{
    return (viscous_state){.memories = HSB_ALLOCATE(owner, memory_count(part), load_memory),
                           .state_memories = HSB_ALLOCATE(owner, hsb_state_size(part), load_memory),
                           .recalled = HSB_ALLOCATE(owner, memory_count(part), double)};
}

void hsb_viscous_forget(const model_part *part, const viscous_state *state)
{
    memset(state->memories, 0, memory_count(part) * sizeof(load_memory));
    memset(state->state_memories, 0, hsb_state_size(part) * sizeof(load_memory));
}

void hsb_viscous_recall(const model_part *part, const prony_series *series, double seconds, viscous_state *state)
{
    state->step = hsb_plan_relaxation(series, seconds);
    double longest = 0;
    for (size_t i = 0; viscous_recalls(state) && i < memory_count(part); i++) {
        state->recalled[i] = memory_recall(&state->memories[i], &state->step) / state->step.gain;
        longest = i < 3 * part->point_count ? greater(longest, fabs(state->recalled[i])) : longest;
    }
    state->longest_force = longest;
}

/* Lists the loads that would hold a part's solution, in the order of its memories, over the recalled ones. */
static const double *list_elastic_loads(hssbem_body *body, size_t p)
{
    const model_part *const part = &body->model->parts[p];
    const part_solution *const solution = &body->solution.parts[p];
    const vec3 *const forces = solution_elastic_forces(&body->solution) + part->first_point;
    double *const loads = body->states[p].viscous.recalled;
    for (size_t point = 0; point < part->point_count; point++) {
        vec3_store(vec3_scale(1 / solution->force_unit, vector_in_body(&solution->place, forces[point])),
                   loads + 3 * point);
    }
    double *const cases =
        memcpy(loads + 3 * part->point_count, solution->case_amounts, part->galerkin->cases.count * sizeof(double));
    for (size_t k = 0; k < part->galerkin->vibrating_count; k++) {
        cases[part->galerkin->cases.count + k] = solution->modes.are_used ? solution->modes.transients[k] : 0;
    }
    return loads;
}

/* Lists a part's linear state over its stressed one, without the rigid motion. */
static double *list_elastic_state(hssbem_body *body, size_t p)
{
    const model_part *const part = &body->model->parts[p];
    const state_layout at = hsb_state_layout(part);
    const linear_state state = hsb_body_linear_state(body, p);
    double *const numbers = body->solution.parts[p].stressed_state;
    for (size_t point = 0; point < part->point_count; point++) {
        const vec3 rigid = screw_displacement(&state.rigid_motion, part->points[point]);
        vec3_store(vec3_sub(state.displacements[point], rigid), numbers + 3 * point);
        vec3_store(state.forces[point], numbers + at.forces + 3 * point);
    }
    vec3_store(state.weight, numbers + at.weight);
    for (size_t i = at.pressures; i < at.cell_stresses; i++) {
        numbers[i] = state.pressures[i - at.pressures];
    }
    for (size_t i = at.cell_stresses; i < at.end; i++) {
        numbers[i] = state.cell_stresses != NULL ? state.cell_stresses[i - at.cell_stresses] : 0;
    }
    body->solution.parts[p].has_linear_state = false; /* A scene may yet amend the displacements. */
    return numbers;
}

/* Stresses are linear in the state, so the series acts on each of its numbers as it does on a load. With no step, the
 * state has been held for ever. */
static void remember_state(hssbem_body *body, size_t p, const relaxation_step *step)
{
    const state_layout at = hsb_state_layout(&body->model->parts[p]);
    load_memory *const memories = body->states[p].viscous.state_memories;
    double *const numbers = list_elastic_state(body, p);
    for (size_t i = 0; i < at.end; i++) {
        const double unit = i >= at.forces && i < at.cell_stresses ? body->solution.parts[p].shear_modulus : 1;
        if (step == NULL) {
            memory_rest(&memories[i], numbers[i] / unit);
        } else {
            memory_advance(&memories[i], step, numbers[i] / unit);
            numbers[i] = unit * memory_load(&memories[i], step);
        }
    }
}

linear_state hsb_body_stressed_state(hssbem_body *body, size_t part)
{
    const linear_state elastic = hsb_body_linear_state(body, part);
    if (!body->solution.is_viscous) {
        return elastic;
    }
    const state_layout at = hsb_state_layout(&body->model->parts[part]);
    const double *const numbers = body->solution.parts[part].stressed_state;
    return (linear_state){.displacements = (const vec3 *)numbers,
                          .forces = (const vec3 *)(numbers + at.forces),
                          .shear_modulus = elastic.shear_modulus,
                          .weight = vec3_load(numbers + at.weight),
                          .pressures = numbers + at.pressures,
                          .cell_stresses = at.end > at.cell_stresses ? numbers + at.cell_stresses : NULL,
                          .place = elastic.place};
}

static void make_elastic(hssbem_body *body, size_t p)
{
    const model_part *const part = &body->model->parts[p];
    const viscous_state *const state = &body->states[p].viscous;
    part_solution *const solution = &body->solution.parts[p];
    solution->shear_modulus /= state->step.gain;
    solution->force_unit /= state->step.gain;
    for (size_t point = 0, i = part->first_point; point < part->point_count; point++, i++) {
        body->solution.elastic_forces[i] =
            vec3_add_scaled(vec3_scale(1 / state->step.gain, body->solution.forces[i]), solution->force_unit,
                            vector_in_world(&solution->place, recalled_force(state, point)));
    }
    const double pressure = solution->shear_modulus / part->size;
    solution->weight = vec3_scale(pressure / part->size, vec3_load(solution->case_amounts));
    for (size_t j = 0; j < part_cavity_count(part); j++) {
        solution->pressures[j] = pressure * solution->case_amounts[GRAVITY_CASE_COUNT + j];
    }
    solution->has_linear_state = false;
}

void hsb_viscous_commit(hssbem_body *body)
{
    if (!viscous_recalls(&body->states->viscous)) {
        return;
    }
    hsb_body_finish_reactions(body);
    body->solution.is_viscous = true;
    for (size_t p = 0; p < body->model->part_count; p++) {
        const viscous_state *const state = &body->states[p].viscous;
        make_elastic(body, p);
        const double *const loads = list_elastic_loads(body, p);
        for (size_t i = 0; i < memory_count(&body->model->parts[p]); i++) {
            memory_advance(&state->memories[i], &state->step, loads[i]);
        }
        remember_state(body, p, &state->step);
    }
}

void hsb_viscous_rest(hssbem_body *body)
{
    if (body->settings.relaxation.count == 0) {
        return;
    }
    hsb_body_finish_reactions(body);
    for (size_t p = 0; p < body->model->part_count; p++) {
        const double *const loads = list_elastic_loads(body, p);
        for (size_t i = 0; i < memory_count(&body->model->parts[p]); i++) {
            memory_rest(&body->states[p].viscous.memories[i], loads[i]);
        }
        remember_state(body, p, NULL);
    }
}

relaxation_step hsb_body_relaxation(const hssbem_body *body, double seconds)
{
    return hsb_plan_relaxation(&body->settings.relaxation, seconds);
}

hssbem_status hssbem_body_set_relaxation(hssbem_body *body, size_t count, const double *ratios, const double *seconds)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(body);
    HSB_TRY(hsb_require_galerkin(body->model, "relaxation"));
    if (count > MAX_RELAXATIONS) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the relaxation has %zu terms, and may have at most %d", count,
                        MAX_RELAXATIONS);
    }
    prony_series series = {.count = count};
    for (size_t i = 0; i < count; i++) {
        HSB_REQUIRE(ratios);
        HSB_REQUIRE(seconds);
        if (!(ratios[i] >= 0 && ratios[i] <= max_ratio)) {
            return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "ratio %zu is %g, and must be from 0 to %g", i, ratios[i],
                            max_ratio);
        }
        if (!(seconds[i] >= SHORTEST_STEP && seconds[i] <= 1 / SHORTEST_STEP)) {
            return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "time %zu is %g seconds, and must be positive: from %g to %g", i,
                            seconds[i], SHORTEST_STEP, 1 / SHORTEST_STEP);
        }
        series.ratios[i] = ratios[i];
        series.seconds[i] = seconds[i];
    }
    const bool has_new_terms = count != body->settings.relaxation.count;
    body->settings.relaxation = series;
    if (has_new_terms) {
        hsb_viscous_rest(body);
    }
    return HSSBEM_OK;
}

hssbem_status hssbem_body_get_relaxation(const hssbem_body *body, size_t *count, double *ratios, double *seconds)
{
    HSB_REQUIRE(body);
    const prony_series *const series = &body->settings.relaxation;
    if (count != NULL) {
        *count = series->count;
    }
    if (ratios != NULL) {
        memcpy(ratios, series->ratios, series->count * sizeof(double));
    }
    if (seconds != NULL) {
        memcpy(seconds, series->seconds, series->count * sizeof(double));
    }
    return HSSBEM_OK;
}
