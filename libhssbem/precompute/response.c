/* What to ask of a route, and which route to ask. */
#include "precompute/response.h"

#include "base/status.h"
#include "precompute/inclusions/inclusions.h"
#include "precompute/load_cases.h"
#include "precompute/supports.h"

static const double route_share = 0.5; /* of the tolerance */

/* Below this tolerance, the noise of the hierarchical route can exceed its share. */
static const double tightest_hierarchical = 1e-4;

static const compliance_route *const routes[] = {&hsb_dense_route, &hsb_hierarchical_route};

/* The fastest route that fits in memory, or else the smallest. */
static hssbem_status choose_route(const part_job *job, const compliance_problem *problem,
                                  const compliance_route **chosen, route_cost *cost)
{
    *chosen = job->route != NULL ? job->route : routes[0];
    HSB_TRY((*chosen)->predict(problem, cost));
    for (size_t r = 1;
         job->route == NULL && job->tolerance >= tightest_hierarchical && r < sizeof routes / sizeof routes[0]; r++) {
        route_cost other;
        HSB_TRY(routes[r]->predict(problem, &other));
        const bool both_fit = fmax(other.peak_bytes, cost->peak_bytes) <= job->memory_limit;
        if (both_fit ? hsb_cost_in_blas_flops(&other) < hsb_cost_in_blas_flops(cost)
                     : other.peak_bytes < cost->peak_bytes) {
            *chosen = routes[r];
            *cost = other;
        }
    }
    return HSSBEM_OK;
}

typedef struct response_plan {
    compliance_problem problem;
    hidden_response *hidden;
    const compliance_route *route;
    route_cost cost;
    double route_end; /* of the progress */
} response_plan;

static hssbem_status make_plan(const part_job *job, const model_part *part, arena *owner, response_plan *plan)
{
    plan->problem = (compliance_problem){.boundary = job->boundary,
                                         .tree = job->tree,
                                         .free_count = part->free_count,
                                         .poisson = job->poisson,
                                         .tolerance = route_share * job->tolerance,
                                         .memory_limit = job->memory_limit};
    HSB_TRY(hsb_choose_supports(part, owner, &plan->problem));
    HSB_TRY(hsb_hollow_out(job, part, owner, &plan->problem, &plan->hidden));
    HSB_TRY(choose_route(job, &plan->problem, &plan->route, &plan->cost));
    const double route_flops = hsb_cost_in_blas_flops(&plan->cost);
    if (plan->hidden != NULL) {
        HSB_TRY(hsb_add_attaching_cost(&plan->problem, &plan->hidden->surfaces, &plan->cost));
    }
    plan->route_end = route_flops / hsb_cost_in_blas_flops(&plan->cost);
    return HSSBEM_OK;
}

hssbem_status hsb_predict_response(const part_job *job, const model_part *part, route_cost *cost)
{
    arena scratch = {0};
    response_plan plan = {0};
    const hssbem_status status = make_plan(job, part, &scratch, &plan);
    *cost = plan.cost;
    hsb_arena_free(&scratch);
    return status;
}

hssbem_status hsb_find_response(const part_job *job, const model_part *part, const thread_pool *pool, arena *owner,
                                solid_response *response)
{
    response_plan plan;
    HSB_TRY(make_plan(job, part, owner, &plan));
    const thread_pool stages[2] = {hsb_pool_stage(pool, 0, plan.route_end), hsb_pool_stage(pool, plan.route_end, 1)};
    const size_t cavity_count = plan.hidden != NULL ? plan.hidden->surfaces.cavity_count : 0;
    *response = (solid_response){.case_count = RIGID_COUNT + cavity_count, .hidden = plan.hidden};
    HSB_TRY(plan.route->run(&plan.problem, &stages[0], owner, &response->loose));
    if (plan.problem.props.count > 0) {
        HSB_TRY(hsb_remove_props(&plan.problem, owner, &response->loose.compliance));
    }
    HSB_TRY(hsb_answer_body_forces(&plan.problem, owner, response));
    if (plan.hidden != NULL) {
        HSB_TRY(hsb_attach_inclusions(&plan.problem, &stages[1], owner, response));
    }
    if (part->free_count == part->point_count) {
        HSB_TRY(hsb_relieve(part, owner, response));
    }
    hsb_finish_cases(part, response);
    return HSSBEM_OK;
}
