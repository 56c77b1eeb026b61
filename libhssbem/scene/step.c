/* A step of a scene. The tools are sent to their goals in strides. In each, a solve proposes where everything should
 * be, the safe state moves towards that as far as nothing crosses, and what it met makes the rows of the next solve. */
#include "base/status.h"
#include "base/system/traps.h"
#include "scene/attachment.h"
#include "scene/contact/contact_rows.h"
#include "scene/contact/keeping.h"
#include "scene/contact/latches.h"
#include "scene/contact/meetings.h"
#include "scene/contact/motion.h"
#include "scene/contact/pacing.h"
#include "scene/contact/parting.h"
#include "scene/contact/search.h"
#include "scene/contact/springs.h"
#include "scene/contact/stations.h"
#include "scene/outcome.h"

/* These bound the work of a step that has no budget. What is left goes on in the next. */
enum {
    MAX_SOLVES = 24,        /* Of one stride. */
    MAX_SETTLING = 10,      /* Of the last stride, among those whose moves arrive. */
    MAX_EARLY_SETTLING = 2, /* The same of a stride before it, which need only keep everything on its proper side. */
    MAX_ITERATIONS = 150    /* Of one solve. */
};

/* Without a budget, the effort of a stride is bounded by the time that passes, so that the scene keeps up with it. An
 * iteration counts 1, a solve and a move count as much as these, and so much of the world's work counts 1. A step may
 * go past that bound if none has met it for a while. */
enum { SOLVE_EFFORT = 4, MOVE_EFFORT = 3, WORK_PER_EFFORT = 150, MAX_EFFORT = 2000, RESTING_STEPS = 200 };
static const double effort_per_second = 30000;
static const double least_effort = 30;

/* A solve or a move that is cut shorter than this may be worse than none. */
enum { FEWEST_ITERATIONS = 20, FEWEST_MOVING = 100 };
/* The rows of what was hit get this many tries to clear the way, before a move insists. */
enum { PATIENT_MOVES = 2 };

/* Each stride is this much longer than the one before, so that a tool reaches any pose in a few hundred. */
static const double stride_growth = 1.05;

typedef struct step_state {
    hssbem_scene *scene;
    hssbem_body *bodies[MAX_BODIES]; /* Those that are switched on are in their slots. */
    joint_problem problem;
    solve_budget budget;  /* That of the whole step. */
    size_t effort_left;   /* That of this stride. */
    double round_seconds; /* The last solve and its move took this long. */
    bool has_arrived;     /* The safe state is where the last solve has it. */
    bool has_drawn_back;  /* A free body was far from the solve before that. */
    bool has_settled;
    bool is_unbounded;
} step_state;

/* The clock is read only under a budget of time. */
static double time_now(const step_state *step)
{
    return step->budget.deadline > 0 ? clock_seconds() : 0;
}

/* Each stage leaves the later ones as much time as they last took. */
static double deadline_less(const step_state *step, double seconds)
{
    return step->budget.deadline > 0 ? step->budget.deadline - seconds : 0;
}

static void begin(step_state *step, double seconds)
{
    hssbem_scene *const scene = step->scene;
    step->budget = budget_from_now(scene->budget_seconds, scene->budget_iterations);
    scene->steps_to_rest -= scene->steps_to_rest > 0;
    step->is_unbounded = scene->steps_to_rest == 0 || scene->budget_seconds > 0 || scene->budget_iterations > 0;
    scene->work.space.deadline = deadline_less(step, scene->search_seconds);
    scene->work.space.max_work = SIZE_MAX;
    scene->step_seconds = seconds;
    scene->reached = (convergence){0};
    for (uint32_t slot = 0; slot < scene->body_slot_count; slot++) {
        scene_body *const member = &scene->bodies[slot];
        if (scene_body_is_on(member)) {
            if (!member->has_stepped) {
                hsb_body_start_at_pose(member->body);
            }
            member->has_stepped = true;
            step->bodies[slot] = member->body;
            hsb_catch_up(scene, slot);
        }
    }
    for (uint32_t slot = 0; slot < scene->tool_slot_count; slot++) {
        if (scene->tools[slot] != NULL && !scene_tool_is_on(scene, slot)) {
            hsb_tool_jump(scene->tools[slot]);
        }
    }
    step->problem = (joint_problem){.body_count = scene->body_slot_count,
                                    .bodies = step->bodies,
                                    .rows = &scene->work.rows,
                                    .proxy_count = scene->tool_slot_count,
                                    .proxies = scene->proxies,
                                    .seconds = seconds};
    CALL_HOOKS(scene, begin_step, scene);
    if (hsb_arrange_meetings(scene)) {
        scene->keeps_contacts = false;
        hsb_find_contacts(scene, MOVE_ARRIVED);
        hsb_springs_adapt(scene);
    }
    hsb_wear_off_shifts(scene);
}

static bool budget_is_left(const step_state *step)
{
    const solve_budget left = {deadline_less(step, step->round_seconds), step->budget.iterations};
    return budget_allows(&left, step->scene->reached.iterations);
}

/* Friction counts slip from here. The solved places have none of the skin, which would make a stuck contact creep. */
static void start_stride(hssbem_scene *scene, bool has_arrived)
{
    const moment from = has_arrived ? SOLVED : SAFE;
    if (has_arrived) {
        hsb_add_slips(scene);
    }
    for (uint32_t slot = 0; slot < scene->body_slot_count; slot++) {
        const scene_body *const member = &scene->bodies[slot];
        if (scene_body_is_on(member)) {
            memcpy(member->places[STARTED], member->places[from], member->rest.vertex_count * sizeof(vec3));
        }
    }
    for (uint32_t slot = 0; slot < scene->tool_slot_count; slot++) {
        for (size_t k = 0; scene_tool_is_on(scene, slot) && k < scene->tools[slot]->part_count; k++) {
            tool_part *const part = &scene->tools[slot]->parts[k];
            part->placed[STARTED] = *part_pose(part, from);
        }
    }
}

/* A solve that takes no iteration counts as one, so that a budget of iterations bounds the work. */
static void solve(step_state *step)
{
    hssbem_scene *const scene = step->scene;
    if (scene->pace.is_frozen && !scene->keeps_contacts) {
        start_stride(scene, true);
        hsb_thaw_backlog(scene);
    }
    step->has_drawn_back = hsb_draw_bodies_back(scene);
    hsb_gather_rows(scene);
    step->problem.budget = (solve_budget){
        deadline_less(step, scene->work.space.round_seconds + scene->search_seconds + scene->placing_seconds),
        size_min(step->budget.iterations - scene->reached.iterations,
                 size_min(size_max(step->effort_left, FEWEST_ITERATIONS), MAX_ITERATIONS))};
    const convergence reached = hsb_joint_solve(scene->work.solver, &step->problem);
    scene->reached = (convergence){scene->reached.iterations + size_max(reached.iterations, 1), reached.error,
                                   reached.has_converged, reached.row_error};
    step->effort_left -= size_min(step->effort_left, reached.iterations + SOLVE_EFFORT);
    hsb_scatter_forces(scene);
}

static void move(step_state *step)
{
    hssbem_scene *const scene = step->scene;
    world *const space = &scene->work.space;
    /* To insist on a long way for a whole free body would crush it against what it meets. */
    const bool insists = scene->keeps_contacts || (scene->hit_count >= PATIENT_MOVES && !step->has_drawn_back);
    space->work = 0;
    space->max_work = WORK_PER_EFFORT * size_max(step->effort_left, FEWEST_MOVING);
    const double start = time_now(step);
    const bool is_placed = hsb_take_solved_places(scene);
    scene->placing_seconds = time_now(step) - start;
    const move_result moved = is_placed ? hsb_move_to_solved(scene, insists) : MOVE_HIT;
    step->has_arrived = moved != MOVE_HIT && hsb_note_backlog(scene, insists);
    scene->is_jammed = insists && moved == MOVE_HIT;
    scene->hit_count = moved == MOVE_ARRIVED ? 0 : scene->hit_count + 1;
    step->effort_left -= size_min(step->effort_left, MOVE_EFFORT + space->work / WORK_PER_EFFORT);
    space->max_work = SIZE_MAX;
    const double end = time_now(step);
    hsb_find_contacts(scene, moved);
    scene->search_seconds = time_now(step) - end;
}

static void judge(step_state *step)
{
    hssbem_scene *const scene = step->scene;
    scene->keeps_contacts = scene->keeps_contacts && step->has_arrived && hsb_kept_contacts_hold(scene);
    const bool is_sound = (scene->keeps_contacts || hsb_springs_adapt(scene)) && step->has_arrived &&
                          scene->reached.has_converged && !scene->pace.is_catching_up;
    step->has_settled = is_sound && (scene->keeps_contacts || hsb_contacts_agree(scene));
    if (step->has_settled && !scene->keeps_contacts && !scene->pace.is_steady && !scene->pace.is_driven) {
        hsb_keep_contacts(scene);
    }
}

static void settle(step_state *step, size_t max_settling)
{
    hssbem_scene *const scene = step->scene;
    size_t solves = 0;
    size_t settling = 0;
    const size_t usual = (size_t)fmin(fmax(effort_per_second * scene->step_seconds, least_effort), MAX_EFFORT);
    const size_t allowed = step->effort_left = step->is_unbounded ? MAX_EFFORT : usual;
    do {
        const double start = time_now(step);
        solve(step);
        move(step);
        judge(step);
        step->round_seconds = time_now(step) - start;
        settling += step->has_arrived;
    } while (!step->has_settled && ++solves < MAX_SOLVES && settling < max_settling &&
             step->effort_left > SOLVE_EFFORT + MOVE_EFFORT && budget_is_left(step));
    const bool was_hard = allowed - step->effort_left + SOLVE_EFFORT + MOVE_EFFORT >= usual;
    if (was_hard && (step->is_unbounded || !step->has_settled)) {
        scene->steps_to_rest = RESTING_STEPS;
    }
    if (!scene->keeps_contacts) {
        start_stride(scene, step->has_arrived);
    }
}

/* Solves without what may be latches, and takes each body that is then clear of everything. */
static void unlatch(step_state *step)
{
    hssbem_scene *const scene = step->scene;
    const uint32_t latched = step->budget.iterations > (size_t)2 * FEWEST_ITERATIONS ? hsb_drop_latches(scene) : 0;
    if (latched == 0) {
        return;
    }
    step->effort_left = size_min(MAX_ITERATIONS, step->budget.iterations / 2);
    solve(step);
    const bool is_solved = hsb_take_solved_places(scene) && scene->reached.has_converged;
    uint32_t freed = 0;
    for (uint32_t slot = 0; is_solved && slot < scene->body_slot_count; slot++) {
        freed |= (latched >> slot & 1) != 0 && hsb_try_jump(scene, slot) ? UINT32_C(1) << slot : 0;
    }
    for (uint32_t slot = 0; slot < scene->body_slot_count; slot++) {
        if (step->bodies[slot] != NULL && (freed >> slot & 1) == 0) {
            hsb_body_retract(step->bodies[slot]);
        }
    }
    hsb_restore_latches(scene, freed);
}

/* Returns whether the tools have been sent all the way. */
static bool take_strides(step_state *step)
{
    for (size_t stride = 0;; stride++) {
        const bool is_last = hsb_send_tools(step->scene, pow(stride_growth, (double)stride));
        settle(step, is_last ? MAX_SETTLING : MAX_EARLY_SETTLING);
        if (is_last || !step->has_arrived || !budget_is_left(step)) {
            return is_last;
        }
    }
}

hssbem_status hssbem_scene_step(hssbem_scene *scene, double seconds)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(scene);
    if (!(seconds >= SHORTEST_STEP && seconds <= 1 / SHORTEST_STEP)) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the step is %g seconds, and must be positive: from %g to %g", seconds,
                        SHORTEST_STEP, 1 / SHORTEST_STEP);
    }
    step_state step = {.scene = scene};
    begin(&step, seconds);
    unlatch(&step);
    const bool is_sent = take_strides(&step);
    hsb_joint_commit(&step.problem);
    scene->is_finished = hsb_publish_step(scene) && is_sent && step.has_settled && !scene->work.solved.has_overflowed &&
                         !scene->is_tangled;
    if (hsb_relax_footprints(scene)) {
        scene->keeps_contacts = false;
        hsb_springs_adapt(scene);
    }
    return HSSBEM_OK;
}
