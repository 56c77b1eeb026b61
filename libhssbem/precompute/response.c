/* What to ask of a route, and which route to ask. */
#include "precompute/response.h"

#include "base/status.h"
#include "precompute/load_cases.h"

static const double route_share = 0.5; /* of the tolerance */

/* Below this tolerance, the noise of the hierarchical route can exceed its share. */
static const double tightest_hierarchical = 1e-4;

static const compliance_route *const routes[] = {&hsb_dense_route, &hsb_hierarchical_route};

/* Stops each free motion in turn at the row that it moves most, and keeps the others from moving that row. */
static void choose_supports(const model_part *part, compliance_problem *problem)
{
    rigid_modes left = part->anchor_modes;
    problem->support_count = left.free_count;
    for (size_t k = 0; k < left.free_count; k++) {
        double largest = 0;
        for (uint32_t row = 0; row < ROWS_PER_POINT * part->free_count; row++) {
            const double moved = vec3_component(screw_displacement(&left.motions[k], part->points[row / 3]), row % 3);
            if (fabs(moved) > fabs(largest)) {
                largest = moved;
                problem->supports[k] = row;
            }
        }
        const uint32_t row = problem->supports[k];
        for (size_t j = k + 1; j < left.free_count; j++) {
            const double moved = vec3_component(screw_displacement(&left.motions[j], part->points[row / 3]), row % 3);
            screw_add_scaled(&left.motions[j], -moved / largest, left.motions[k]);
        }
    }
}

static compliance_problem pose_problem(const part_job *job, const model_part *part)
{
    compliance_problem problem = {.boundary = job->boundary,
                                  .tree = job->tree,
                                  .free_count = part->free_count,
                                  .poisson = job->poisson,
                                  .tolerance = route_share * job->tolerance};
    choose_supports(part, &problem);
    return problem;
}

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

hssbem_status hsb_predict_response(const part_job *job, const model_part *part, route_cost *cost)
{
    const compliance_problem problem = pose_problem(job, part);
    const compliance_route *route;
    return choose_route(job, &problem, &route, cost);
}

hssbem_status hsb_find_response(const part_job *job, const model_part *part, const workers *crew, arena *owner,
                                solid_response *response)
{
    const compliance_problem problem = pose_problem(job, part);
    const compliance_route *route;
    route_cost cost;
    HSB_TRY(choose_route(job, &problem, &route, &cost));
    *response = (solid_response){.case_count = RIGID_COUNT};
    HSB_TRY(route->run(&problem, crew, owner, &response->loose));
    HSB_TRY(hsb_answer_body_forces(&problem, owner, response));
    if (part->free_count == part->point_count) {
        HSB_TRY(hsb_relieve(part, owner, response));
    }
    hsb_finish_cases(part, response);
    return HSSBEM_OK;
}
