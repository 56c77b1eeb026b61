/* A step of a scene: the tools go to their poses in strides, and in each the contacts are found and solved. */
#include "base/status.h"
#include "scene/attachment.h"
#include "scene/contact_rows.h"
#include "scene/watch.h"

enum {
    TRIAL_ITERATIONS = 50, /* by then, contacts that conflict have shown it by their forces */
    MAX_SOLVES = 8,        /* of the last stride; a contact that has not settled by then goes on in the next step */
    MAX_EARLY_SOLVES = 2   /* of a stride before it, which need only keep everything on its proper side */
};

/* Each stride is this much longer than the one before, so that a tool reaches any pose in a few hundred. */
static const double STRIDE_GROWTH = 1.05;

typedef struct step_state {
    hssbem_scene *scene;
    hssbem_body *bodies[MAX_BODIES]; /* Those that are switched on are in their slots. */
    joint_problem problem;
    solve_budget budget; /* of the whole step */
    bool has_settled;
} step_state;

static bool tool_is_on(const hssbem_scene *scene, uint32_t slot)
{
    return scene->tools[slot] != NULL && scene->tools[slot]->is_enabled;
}

static bool tool_meets(const hssbem_scene *scene, uint32_t body, uint32_t tool)
{
    return scene_body_is_on(&scene->bodies[body]) && tool_is_on(scene, tool) &&
           !scene->bodies[body].with_tools[tool].is_ignored;
}

static bool body_meets(const hssbem_scene *scene, uint32_t body, uint32_t other)
{
    return scene_body_is_on(&scene->bodies[body]) && scene_body_is_on(&scene->bodies[other]) &&
           scene->bodies[body].body_watches[other] != NULL && !scene->bodies[body].with_bodies[other].is_ignored;
}

/* A pair that misses a search, or whose tool jumps, starts afresh. */
static void forget_broken_pairs(hssbem_scene *scene, uint32_t body)
{
    const scene_body *const member = &scene->bodies[body];
    for (uint32_t tool = 0; tool < scene->tool_slot_count; tool++) {
        if (member->tool_watches[tool] != NULL && (!tool_meets(scene, body, tool) || scene->tools[tool]->has_jumped)) {
            for (size_t part = 0; part < scene->tools[tool]->part_count; part++) {
                member->tool_watches[tool]->parts[part].has_history = false;
            }
        }
    }
    for (uint32_t other = 0; other < scene->body_slot_count; other++) {
        if (member->body_watches[other] != NULL && !body_meets(scene, body, other)) {
            member->body_watches[other]->has_history = false;
        }
    }
}

static void begin(step_state *step, double seconds)
{
    hssbem_scene *const scene = step->scene;
    step->budget = budget_from_now(scene->budget_seconds, scene->budget_iterations);
    scene->step_seconds = seconds;
    scene->reached = (convergence){0};
    for (uint32_t slot = 0; slot < scene->body_slot_count; slot++) {
        hssbem_body *const body = scene->bodies[slot].body;
        forget_broken_pairs(scene, slot);
        if (scene_body_is_on(&scene->bodies[slot])) {
            hsb_body_finish_displacements(body);
            if (!scene->bodies[slot].has_stepped) {
                hsb_body_start_at_pose(body);
            }
            scene->bodies[slot].has_stepped = true;
            step->bodies[slot] = body;
        }
    }
    for (uint32_t slot = 0; slot < scene->tool_slot_count; slot++) {
        if (scene->tools[slot] != NULL && !tool_is_on(scene, slot)) {
            hsb_tool_advance(scene->tools[slot], 1);
        }
    }
    step->problem = (joint_problem){
        .body_count = scene->body_slot_count, .bodies = step->bodies, .rows = &scene->work.rows, .seconds = seconds};
    CALL_HOOKS(scene, begin_step, scene);
}

/* Returns whether they have arrived. */
static bool advance_tools(hssbem_scene *scene, double scale)
{
    double fraction = 1;
    for (uint32_t body = 0; body < scene->body_slot_count; body++) {
        for (uint32_t tool = 0; tool < scene->tool_slot_count; tool++) {
            fraction =
                tool_meets(scene, body, tool) ? fmin(fraction, hsb_tool_stride(scene, body, tool, scale)) : fraction;
        }
    }
    for (uint32_t tool = 0; tool < scene->tool_slot_count && fraction > 0; tool++) {
        if (tool_is_on(scene, tool)) {
            hsb_tool_advance(scene->tools[tool], fraction);
        }
    }
    return fraction >= 1;
}

static void find_contacts(hssbem_scene *scene, bool follows_solve)
{
    for (uint32_t body = 0; body < scene->body_slot_count; body++) {
        if (scene_body_is_on(&scene->bodies[body])) {
            hsb_hull_update(scene->bodies[body].hull, scene->bodies[body].solution->displacements, !follows_solve);
        }
    }
    hsb_contacts_begin(scene->work.finder, follows_solve);
    for (uint32_t body = 0; body < scene->body_slot_count; body++) {
        for (uint32_t tool = 0; tool < scene->tool_slot_count; tool++) {
            for (uint32_t part = 0; tool_meets(scene, body, tool) && part < scene->tools[tool]->part_count; part++) {
                hsb_find_tool_contacts(scene, body, tool, part);
            }
        }
        for (uint32_t other = 0; other < scene->body_slot_count; other++) {
            if (body_meets(scene, body, other)) {
                hsb_find_body_contacts(scene, body, other);
            }
        }
    }
}

static bool budget_is_left(const step_state *step)
{
    return budget_allows(&step->budget, step->scene->reached.iterations);
}

/* A solve that takes no iteration counts as one, so that a budget of iterations bounds the work. */
static void solve_rows(step_state *step, size_t most_iterations)
{
    hssbem_scene *const scene = step->scene;
    step->problem.budget = (solve_budget){
        step->budget.deadline, size_min(step->budget.iterations - scene->reached.iterations, most_iterations)};
    const convergence reached = hsb_joint_solve(scene->work.solver, &step->problem);
    scene->reached = (convergence){scene->reached.iterations + size_max(reached.iterations, 1), reached.error,
                                   reached.has_converged};
}

/* Contacts that conflict are solved again as springs: at once or, if the budget has run out, in the next solve. */
static void solve(step_state *step)
{
    hssbem_scene *const scene = step->scene;
    hsb_gather_rows(scene);
    if (!scene->has_conflict) {
        solve_rows(step, TRIAL_ITERATIONS);
        scene->has_conflict = hsb_contacts_conflict(scene);
        if (!scene->has_conflict && !scene->reached.has_converged && budget_is_left(step)) {
            solve_rows(step, SIZE_MAX);
            scene->has_conflict = hsb_contacts_conflict(scene);
        }
    }
    if (scene->has_conflict && budget_is_left(step)) {
        hsb_soften_contacts(scene);
        solve_rows(step, SIZE_MAX);
        scene->has_conflict = false;
    }
    for (uint32_t slot = 0; slot < scene->body_slot_count; slot++) {
        if (step->bodies[slot] != NULL) {
            hsb_body_finish_displacements(step->bodies[slot]);
        }
    }
    hsb_scatter_forces(scene);
}

/* It ends with a search, which leaves the contacts that were solved as the old ones. */
static void settle(step_state *step, size_t most_solves)
{
    const contact_finder *const finder = step->scene->work.finder;
    size_t solves = 0;
    do {
        solve(step);
        find_contacts(step->scene, true);
        step->has_settled = search_agrees(finder);
    } while (!step->has_settled && ++solves < most_solves && budget_is_left(step));
}

/* Returns whether the tools have arrived. A stride that touches nothing needs no solve. */
static bool sweep(step_state *step)
{
    const contact_finder *const finder = step->scene->work.finder;
    double scale = 1;
    for (;;) {
        const bool has_arrived = advance_tools(step->scene, scale);
        find_contacts(step->scene, false);
        if (has_arrived || finder->count > 0 || finder->old_force > 0) {
            settle(step, has_arrived ? MAX_SOLVES : MAX_EARLY_SOLVES);
            if (has_arrived || !budget_is_left(step)) {
                return has_arrived;
            }
        }
        scale *= STRIDE_GROWTH;
    }
}

static vec3 end_motion(const hssbem_scene *scene, const surface_site *end)
{
    const hull *const shape = scene->bodies[end->body].hull;
    return vec3_sub(site_mean(end, shape->positions), site_mean(end, shape->previous));
}

/* Brings the solved contacts to where the solve has left them, and puts those with a force first. */
static void report_contacts(hssbem_scene *scene)
{
    scene_contact *const contacts = scene->work.contacts = scene->work.finder->old;
    scene->contact_count = scene->work.finder->old_count;
    scene->touching_count = 0;
    for (size_t i = 0; i < scene->contact_count; i++) {
        scene_contact *const contact = &contacts[i];
        const surface_site *const ends = contact->ends;
        contact->position = site_mean(&ends[0], scene->bodies[ends[0].body].hull->positions);
        contact->gap += vec3_dot(contact->normal,
                                 vec3_add_scaled(end_motion(scene, &ends[0]), contact->compliance, contact->force));
        if (contact->tool == HSB_NONE) {
            contact->gap -= vec3_dot(contact->normal, end_motion(scene, &ends[1]));
        } else {
            tool_add_force(scene->tools[contact->tool], contact->position, vec3_scale(-1, contact->force));
        }
        if (contact_touches(contact) && scene->touching_count++ < i) {
            const scene_contact near_miss = contacts[scene->touching_count - 1];
            contacts[scene->touching_count - 1] = *contact;
            *contact = near_miss;
        }
    }
}

static void end(hssbem_scene *scene)
{
    for (uint32_t slot = 0; slot < scene->tool_slot_count; slot++) {
        if (scene->tools[slot] != NULL) {
            scene->tools[slot]->force = scene->tools[slot]->torque = (vec3){0, 0, 0};
        }
    }
    report_contacts(scene);
    CALL_HOOKS(scene, end_step, scene);
    CALL_HOOKS(scene, publish, scene);
    for (uint32_t slot = 0; slot < scene->tool_slot_count; slot++) {
        if (scene->tools[slot] != NULL) {
            scene->tools[slot]->has_start = tool_is_on(scene, slot);
            scene->tools[slot]->has_jumped = !tool_is_on(scene, slot);
        }
    }
}

hssbem_status hssbem_scene_step(hssbem_scene *scene, double seconds)
{
    HSB_REQUIRE(scene);
    if (!(seconds >= SHORTEST_STEP && seconds <= 1 / SHORTEST_STEP)) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the step is %g seconds, and must be positive: from %g to %g", seconds,
                        SHORTEST_STEP, 1 / SHORTEST_STEP);
    }
    step_state step = {.scene = scene};
    begin(&step, seconds);
    const bool has_arrived = sweep(&step);
    hsb_joint_commit(&step.problem);
    scene->is_finished =
        has_arrived && step.has_settled && !scene->work.finder->has_overflowed && scene->reached.has_converged;
    end(scene);
    return HSSBEM_OK;
}
