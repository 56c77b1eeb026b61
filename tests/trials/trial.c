/* Sets up, steps and ends a trial. */
#include "trials/trial.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "trials/verdict.h"

enum { SETTLING_STEPS = 40, STILL_STEPS = 10 };
static const double CUT_SECONDS = 0.2;
static const double MAX_CREEP = 1e-4;
static const double MAX_SET = 5e-4; /* An organ at rest may be this far from its mesh. */

bool demand(trial *run, bool holds, const char *format, ...)
{
    if (!holds && !run->has_ended) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(run->fault, sizeof run->fault, format, arguments);
        va_end(arguments);
        run->has_ended = true;
    }
    return !run->has_ended;
}

bool demand_ok(trial *run, hssbem_status status, const char *call)
{
    return demand(run, status == HSSBEM_OK, "%s, in %s", hssbem_error_message(), call);
}

static double *copy_places(const hssbem_mesh *mesh, const double *places)
{
    const size_t size = 3 * hssbem_mesh_vertex_count(mesh) * sizeof *places;
    double *const copy = malloc(size);
    if (copy == NULL) {
        abort();
    }
    return memcpy(copy, places, size);
}

trial open_trial(const trial_plan *plan)
{
    trial run = {.plan = *plan, .random_state = plan->seed};
    DEMAND_OK(&run, hssbem_scene_create(&run.scene));
    DEMAND_OK(&run, hssbem_scene_set_budget(run.scene, plan->budget_seconds, plan->budget_iterations));
    return run;
}

static void remove_members(trial *run, size_t kept_body_count)
{
    for (; run->tool_count > 0; run->tool_count--) {
        const trial_tool *const last = &run->tools[run->tool_count - 1];
        DEMAND_OK(run, hssbem_scene_remove_tool(run->scene, last->tool));
        hssbem_blade_destroy(last->blade);
        hssbem_tool_destroy(last->tool);
        hssbem_mesh_destroy(last->mesh);
        free(last->places);
    }
    for (; run->body_count > kept_body_count; run->body_count--) {
        const trial_body *const last = &run->bodies[run->body_count - 1];
        DEMAND_OK(run, hssbem_scene_remove_body(run->scene, last->body));
        hssbem_body_destroy(last->body);
        free(last->places);
    }
}

void close_trial(trial *run)
{
    remove_members(run, 0);
    hssbem_cutter_destroy(run->cutter);
    hssbem_scene_destroy(run->scene);
}

hssbem_body *add_body(trial *run, const hssbem_model *model)
{
    const hssbem_mesh *const mesh = hssbem_model_mesh(model);
    double *const places = copy_places(mesh, hssbem_mesh_positions(mesh));
    trial_body *const added = &run->bodies[run->body_count++];
    *added = (trial_body){.shape = {mesh, places}, .places = places};
    DEMAND_OK(run, hssbem_body_create(model, &added->body));
    DEMAND_OK(run, hssbem_scene_add_body(run->scene, added->body));
    return added->body;
}

void add_tool(trial *run, trial_tool shape, double friction)
{
    if (shape.mesh != NULL) {
        shape.places = copy_places(shape.mesh, hssbem_mesh_positions(shape.mesh));
        DEMAND_OK(run, hssbem_tool_create_mesh(shape.mesh, HSSBEM_MESH_SOLID, &shape.tool));
    } else {
        DEMAND_OK(run, hssbem_tool_create_capsule(shape.radius, (double[3]){0}, COORDINATES(shape.axis), &shape.tool));
    }
    DEMAND_OK(run, hssbem_tool_set_friction(shape.tool, friction));
    DEMAND_OK(run, hssbem_tool_teleport(shape.tool, COORDINATES(shape.sent), NULL));
    DEMAND_OK(run, hssbem_scene_add_tool(run->scene, shape.tool));
    run->tools[run->tool_count++] = shape;
}

void add_blade(trial *run, double length, double force)
{
    trial_tool *const own = &run->tools[0];
    const vector end = scaled(length, direction_of(own->axis));
    DEMAND_OK(run, hssbem_blade_create(run->scene, own->tool, 0, (double[3]){0}, COORDINATES(end), force, &own->blade));
    DEMAND_OK(run, hssbem_cutter_create(run->scene, &run->cutter));
}

static void tend_cutter(trial *run)
{
    if (run->steps_to_cut > 0 && --run->steps_to_cut == 0) {
        DEMAND_OK(run, hssbem_cutter_run(run->cutter, NULL, NULL));
    }
    hssbem_body *changed = NULL;
    int has_work = 0;
    DEMAND_OK(run, hssbem_cutter_update(run->cutter, &changed, &has_work));
    run->steps_to_cut = has_work ? steps_in(run, CUT_SECONDS) : run->steps_to_cut;
    for (trial_body *own = run->bodies; own < run->bodies + run->body_count; own++) {
        if (own->body == changed) {
            const hssbem_mesh *const mesh = hssbem_model_mesh(hssbem_body_model(changed));
            free(own->places);
            own->places = copy_places(mesh, hssbem_mesh_positions(mesh));
            own->shape = (outline){mesh, own->places};
            run->cut_count++;
            judge(run);
        }
    }
}

void step(trial *run)
{
    const trial_plan *const plan = &run->plan;
    for (size_t k = 0; k < run->tool_count; k++) {
        DEMAND_OK(run, hssbem_tool_move(run->tools[k].tool, COORDINATES(run->tools[k].sent), NULL));
    }
    if (run->has_ended) {
        return;
    }
    const hssbem_status status = plan->take_step != NULL
                                     ? plan->take_step(plan->context, run->scene, plan->step_seconds)
                                     : hssbem_scene_step(run->scene, plan->step_seconds);
    run->has_ended = status == HSSBEM_ERROR_CANCELLED;
    if (demand_ok(run, status, "a step") && ++run->step_count % plan->steps_per_verdict == 0) {
        judge(run);
    }
    if (run->cutter != NULL && !run->has_ended) {
        tend_cutter(run);
    }
}

size_t steps_in(const trial *run, double seconds)
{
    return (size_t)ceil(seconds / run->plan.step_seconds);
}

void move_tools(trial *run, vector by, double speed)
{
    const size_t count = steps_in(run, length_of(by) / speed);
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < run->tool_count; k++) {
            run->tools[k].sent = plus(run->tools[k].sent, (k == 0 ? 1 : -1) / (double)count, by);
        }
        step(run);
    }
}

void hold_still(trial *run)
{
    const trial_body *const first = &run->bodies[0];
    while (!hssbem_cutter_is_idle(run->cutter) && !run->has_ended) {
        step(run);
    }
    for (size_t i = 0; i < SETTLING_STEPS; i++) {
        step(run);
    }
    judge(run);
    if (run->has_ended) {
        return;
    }
    double *const settled = copy_places(first->shape.mesh, first->places);
    double creep = 0;
    for (size_t i = 0; i < STILL_STEPS; i++) {
        step(run);
        read_places(run, first);
        creep = fmax(creep, largest_shift(first->shape, settled));
    }
    free(settled);
    int is_finished = 0;
    DEMAND_OK(run, hssbem_scene_get_convergence(run->scene, NULL, NULL, &is_finished));
    demand(run, is_finished || has_budget(run), "a still hold does not finish");
    demand(run, creep < MAX_CREEP || has_budget(run), "a still hold moves by %.2g m", creep);
}

void demand_motion(trial *run, double least)
{
    demand(run, run->farthest_moved > least || has_budget(run), "the tissue moved by only %.2g m", run->farthest_moved);
}

/* A piece that was cut off stays where it is left, so only what triangles join to the anchors counts. */
static double largest_set(const trial_body *own)
{
    const hssbem_model *const model = hssbem_body_model(own->body);
    const hssbem_mesh *const mesh = own->shape.mesh;
    const uint32_t *const corners = hssbem_mesh_triangles(mesh);
    double *const held = copy_places(mesh, own->places);
    bool *const is_held = calloc(hssbem_mesh_vertex_count(mesh), sizeof *is_held);
    if (is_held == NULL) {
        abort();
    }
    for (size_t i = 0; i < hssbem_model_anchor_count(model); i++) {
        is_held[hssbem_model_anchors(model)[i]] = true;
    }
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (size_t k = 0; k < 3 * hssbem_mesh_triangle_count(mesh); k++) {
            const bool joins = !is_held[corners[k]] && is_held[corners[k - k % 3 + (k + 1) % 3]];
            is_held[corners[k]] |= joins;
            has_grown |= joins;
        }
    }
    for (size_t i = 0; i < 3 * hssbem_mesh_vertex_count(mesh); i++) {
        held[i] = is_held[i / 3] ? hssbem_mesh_positions(mesh)[i] : held[i];
    }
    const double set = largest_shift(own->shape, held);
    free(is_held);
    free(held);
    return set;
}

void let_go(trial *run)
{
    remove_members(run, 1);
    hssbem_body_clear(run->bodies[0].body);
    /* These steps are no part of the manoeuvre, so they are not timed. */
    run->plan.take_step = NULL;
    hold_still(run);
    const double set = largest_set(&run->bodies[0]);
    demand(run, set < MAX_SET || has_budget(run), "the organ stays %.2g m from rest", set);
}
