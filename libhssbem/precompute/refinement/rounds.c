/* The rounds of refinement: solve, estimate, split. */
#include "precompute/refinement/rounds.h"

#include <string.h>

#include "base/status.h"
#include "precompute/refinement/condense.h"
#include "precompute/refinement/estimate.h"

/* A round plans for this share of the goal, since one that just misses costs more than one that overshoots. */
static const double planned_share = 0.7;
/* Bounds on a round's cost in triangles over the last one's. More are badly placed, and fewer make for many rounds.
 * Only the cap or the memory can press a round down to the last bound, below which it is not worth a solve. */
static const double max_growth = 2.5;
static const double usual_min_growth = 1.3;
static const double min_growth = 1.05;
/* Leaves memory for the hierarchical route's second pass. */
static const double memory_margin = 1.5;
/* An estimate needs no tighter tolerance than this. */
static const double round_tolerance = 0.01;
/* Each step takes this share of the progress that is left. */
static const double step_share = 0.4;
/* The dense route takes under two gigabytes for this many triangles. */
static const size_t max_dense_triangles = 3600;

/* A trial is cheap if it costs under this share of a full solve. */
static const double cheap_trial_share = 0.5;
/* A trial is solved again if it proves to be the last round. That is worth the risk if its error is expected to be this
 * many times the goal, for a costly trial and for a cheap one. Errors come out up to twice as large as expected. */
static const double trial_bars[2] = {1.5, 0.6};
/* A prediction may spend the time of this many flops on a trial, which is about a second on two cores. */
static const double max_trial_flops = 8e10;

typedef struct refinement {
    level given;
    level latest;
    double spare_bytes;
    thread_pool *pool;
    arena *owner;
    solid_response *response; /* of the latest level */
    mesh_error error;         /* the same */
    route_cost *forecast;     /* If this is set, the rounds are not solved, but only add their costs to it. */
    arena estimate_memory;
    arena memory;
} refinement;

static thread_pool next_stage(const refinement *work)
{
    const thread_pool stage = hsb_pool_stage(work->pool, 0, step_share);
    *work->pool = hsb_pool_stage(work->pool, step_share, 1);
    return stage;
}

static double relative_error(double work, double missed)
{
    return missed > 0 ? missed / (work + missed) : 0;
}

static hssbem_status estimate(refinement *work)
{
    const level *const at = &work->latest;
    soft_shapes shapes;
    hsb_arena_free(&work->estimate_memory);
    HSB_TRY(hsb_find_soft_shapes(&at->job.boundary, &at->part, work->response, &work->estimate_memory, &shapes));
    return hsb_estimate_error(&work->given, at, &shapes, work->response->loose.vertex_stiffness, &work->estimate_memory,
                              &work->error);
}

static hssbem_status solve(const refinement *work, double tolerance, bool is_trial)
{
    part_job job = work->latest.job;
    job.tolerance = tolerance;
    job.is_trial = is_trial;
    if (work->forecast != NULL) {
        route_cost cost;
        HSB_TRY(hsb_predict_response(&job, &work->latest.part, &cost));
        work->forecast->blas_flops += cost.blas_flops;
        work->forecast->other_flops += cost.other_flops;
        work->forecast->peak_bytes =
            fmax(work->forecast->peak_bytes, cost.peak_bytes + (double)work->memory.byte_count);
        work->forecast->result_bytes = cost.result_bytes;
        work->response->is_trial = is_trial;
        return HSSBEM_OK;
    }
    const thread_pool stage = next_stage(work);
    hsb_arena_free(work->owner);
    return hsb_find_response(&job, &work->latest.part, &stage, work->owner, work->response);
}

static hssbem_status check_memory(const refinement *work, level *next, bool *fits)
{
    route_cost cost;
    next->job.memory_limit =
        work->given.job.memory_limit - (double)(work->memory.byte_count + work->estimate_memory.byte_count);
    HSB_TRY(hsb_predict_response(&next->job, &next->part, &cost));
    const double afterwards = cost.result_bytes + hsb_condensing_bytes(&work->given, next) + work->spare_bytes;
    *fits = fmax(memory_margin * cost.peak_bytes, afterwards) <= next->job.memory_limit;
    return HSSBEM_OK;
}

/* Large shells that need splitting are thin walls. The hierarchical route keeps the two faces of those in different
 * clusters, and takes about three times as long as it predicts. So the dense one is tried first. */
static hssbem_status fit_level(const refinement *work, level *next, bool *fits)
{
    *fits = false;
    if (work->given.job.route == NULL && next->added_hidden_count > 0 &&
        next->whole.triangle_count <= max_dense_triangles &&
        HIDDEN_TRIANGLE_COST * next->hidden.shape.triangle_count >= next->job.boundary.triangle_count) {
        next->job.route = &hsb_dense_route;
        HSB_TRY(check_memory(work, next, fits));
    }
    if (*fits) {
        return HSSBEM_OK;
    }
    next->job.route = work->given.job.route;
    return check_memory(work, next, fits);
}

/* Moves on to a finer level, if one fits within the limits on triangles and on memory. */
static hssbem_status split(refinement *work, bool *moved)
{
    const model_settings *const settings = work->given.job.settings;
    const double count = (double)level_cost(&work->latest);
    const double goal = planned_share * settings->error_goal;
    const double wanted = goal * (work->error.work + work->error.missed);
    double max_count = fmin(max_growth * count, (double)settings->most_triangles);
    *moved = false;
    while (!*moved && max_count >= min_growth * count + 2) {
        const split_wish wish = {work->error.triangle_missed, wanted, (size_t)(usual_min_growth * count),
                                 (size_t)max_count};
        level next;
        HSB_TRY(hsb_next_level(&work->latest, work->given.whole.vertex_count, &wish, &work->memory, &next));
        if (next.whole.vertex_count == work->latest.whole.vertex_count) {
            break;
        }
        HSB_TRY(fit_level(work, &next, moved));
        work->latest = *moved ? next : work->latest;
        max_count = (count + (double)level_cost(&next)) / 2;
    }
    return HSSBEM_OK;
}

/* No round can win back what is missed at the pins, so that is not held against the goal. */
static bool calls_for_a_round(const refinement *work, double share_of_goal)
{
    const model_settings *const settings = work->given.job.settings;
    return settings->error_goal > 0 &&
           relative_error(work->error.work, work->error.missed) > share_of_goal * settings->error_goal &&
           min_growth * (double)level_cost(&work->latest) + 2 <= (double)settings->most_triangles;
}

/* Replaces the last level's error by what its split is expected to leave. */
static void expect_error(refinement *work)
{
    const double whole_work = work->error.work + work->error.missed;
    work->error.triangle_missed = work->latest.expected_errors;
    work->error.missed = 0;
    for (size_t t = 0; t < work->latest.whole.triangle_count; t++) {
        work->error.missed += work->latest.expected_errors[t];
    }
    work->error.work = whole_work - work->error.missed;
}

static bool may_be_refined(const part_job *job)
{
    return job->settings->error_goal > 0 &&
           min_growth * (double)job->boundary.triangle_count < (double)job->settings->most_triangles;
}

static bool is_refined(const refinement *work)
{
    return work->latest.whole.vertex_count > work->given.whole.vertex_count;
}

hssbem_status hsb_first_job(const part_job *job, const model_part *part, part_job *first, route_cost *cost)
{
    *first = *job;
    HSB_TRY(hsb_predict_response(job, part, cost));
    if (may_be_refined(job)) {
        route_cost of_trial;
        first->is_trial = true;
        HSB_TRY(hsb_predict_response(first, part, &of_trial));
        first->is_trial = hsb_cost_in_blas_flops(&of_trial) < cheap_trial_share * hsb_cost_in_blas_flops(cost);
        *cost = first->is_trial ? of_trial : *cost;
    }
    return HSSBEM_OK;
}

static hssbem_status solve_round(const refinement *work)
{
    const part_job *const job = &work->latest.job;
    part_job first;
    HSB_TRY(hsb_first_job(job, &work->latest.part, &first, &(route_cost){0}));
    const bool is_trial = job->tolerance < round_tolerance || calls_for_a_round(work, trial_bars[first.is_trial]);
    return solve(work, fmax(job->tolerance, round_tolerance), is_trial);
}

static hssbem_status run_rounds(refinement *work)
{
    while (calls_for_a_round(work, 1)) {
        bool moved;
        HSB_TRY(split(work, &moved));
        if (!moved) {
            break;
        }
        expect_error(work);
        HSB_TRY(solve_round(work));
        if (work->forecast == NULL) {
            HSB_TRY(estimate(work));
        }
    }
    return work->response->is_trial ? solve(work, work->given.job.tolerance, false) : HSSBEM_OK;
}

static hssbem_status refine(refinement *work)
{
    const size_t stiffness_bytes = 9 * work->given.part.point_count * sizeof(double);
    void *const given_stiffness = hsb_arena_allocate(&work->memory, stiffness_bytes, 1);
    HSB_TRY(hsb_arena_status(&work->memory));
    memcpy(given_stiffness, work->response->loose.vertex_stiffness, stiffness_bytes);
    HSB_TRY(estimate(work));
    HSB_TRY(run_rounds(work));
    if (!is_refined(work)) {
        return HSSBEM_OK;
    }
    /* A given point still moves the same hat function, whose stiffness has hardly changed. */
    memcpy(work->response->loose.vertex_stiffness, given_stiffness, stiffness_bytes);
    const thread_pool stage = next_stage(work);
    return hsb_condense(&work->given, &work->latest, &stage, work->owner, work->response);
}

/* A mesh that cannot be solved has its error guessed too, since only a build reports that fault. */
static hssbem_status foresee_error(refinement *work)
{
    part_job trial = work->given.job;
    trial.is_trial = true;
    trial.tolerance = fmax(trial.tolerance, round_tolerance);
    route_cost cost;
    HSB_TRY(hsb_predict_response(&trial, &work->given.part, &cost));
    hssbem_status status = HSSBEM_ERROR_BAD_MESH;
    if (hsb_cost_in_blas_flops(&cost) <= max_trial_flops && cost.peak_bytes <= trial.memory_limit) {
        status = hsb_find_response(&trial, &work->given.part, trial.trial_pool, work->owner, work->response);
        status = status == HSSBEM_OK ? estimate(work) : status;
    }
    return status == HSSBEM_ERROR_BAD_MESH ? hsb_guess_error(&work->given, &work->estimate_memory, &work->error)
                                           : status;
}

static hssbem_status forecast_rounds(refinement *work, const part_job *first)
{
    if (may_be_refined(first)) {
        HSB_TRY(foresee_error(work));
    }
    work->response->is_trial = first->is_trial;
    HSB_TRY(run_rounds(work));
    if (is_refined(work)) {
        work->forecast->blas_flops += hsb_condensing_flops(&work->given, work->forecast->result_bytes);
        work->forecast->result_bytes += hsb_condensing_bytes(&work->given, &work->latest);
    }
    return HSSBEM_OK;
}

hssbem_status hsb_predict_refined_response(const part_job *job, const model_part *part, double spare_bytes,
                                           route_cost *cost)
{
    part_job first;
    HSB_TRY(hsb_first_job(job, part, &first, cost));
    arena solved = {0};
    solid_response response;
    refinement work = {.spare_bytes = spare_bytes, .owner = &solved, .response = &response, .forecast = cost};
    hssbem_status status = hsb_first_level(job, part, &work.memory, &work.given);
    if (status == HSSBEM_OK) {
        work.latest = work.given;
        status = forecast_rounds(&work, &first);
    }
    hsb_arena_free(&solved);
    hsb_arena_free(&work.estimate_memory);
    hsb_arena_free(&work.memory);
    return status;
}

hssbem_status hsb_refine_response(const part_job *job, double spare_bytes, thread_pool *pool, arena *owner,
                                  model_part *part, solid_response *response)
{
    refinement work = {.spare_bytes = spare_bytes, .pool = pool, .owner = owner, .response = response};
    hssbem_status status = hsb_first_level(job, part, &work.memory, &work.given);
    if (status == HSSBEM_OK) {
        work.latest = work.given;
        status = refine(&work);
        part->error_estimate = relative_error(work.error.work, work.error.missed + work.error.missed_at_pins);
        part->solved_triangle_count = work.latest.job.boundary.triangle_count + work.latest.added_hidden_count;
    }
    hsb_arena_free(&work.estimate_memory);
    hsb_arena_free(&work.memory);
    return status;
}
