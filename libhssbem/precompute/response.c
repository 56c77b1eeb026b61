/* What to ask of a route, and which route to ask. */
#include "precompute/response.h"

#include "base/lapack.h"
#include "base/status.h"
#include "precompute/cell_cases.h"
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
    size_t main_cell_count;
    double slicing_end; /* of the progress */
    double route_end;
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
    plan->main_cell_count = job->is_trial ? 1 : hsb_main_cell_count(&plan->problem.boundary);
    plan->problem.loads.works.columns = CELL_ROWS * plan->main_cell_count;
    HSB_TRY(choose_route(job, &plan->problem, &plan->route, &plan->cost));
    const double solving_flops = hsb_cost_in_blas_flops(&plan->cost);
    hsb_add_cell_cost(plan->problem.boundary.triangle_count, plan->main_cell_count, &plan->cost);
    const double route_flops = hsb_cost_in_blas_flops(&plan->cost);
    if (plan->hidden != NULL) {
        HSB_TRY(hsb_add_attaching_cost(&plan->problem, &plan->hidden->surfaces, &plan->cost));
    }
    plan->slicing_end = (route_flops - solving_flops) / hsb_cost_in_blas_flops(&plan->cost);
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

static hssbem_status start_response(const response_plan *plan, const model_part *part, arena *owner,
                                    solid_response *response)
{
    *response = (solid_response){.cell_count = plan->main_cell_count,
                                 .main_cell_count = plan->main_cell_count,
                                 .case_count = RIGID_COUNT,
                                 .hidden = plan->hidden};
    for (size_t s = 0; plan->hidden != NULL && s < plan->hidden->surfaces.shell_count; s++) {
        response->cell_count += hsb_shell_cell_count(&plan->hidden->surfaces, s);
        response->case_count += shell_is_cavity(&plan->hidden->surfaces.shells[s]);
    }
    response->case_count += CELL_ROWS * response->cell_count;
    response->cells = HSB_ALLOCATE(owner, response->cell_count, part_cell);
    response->point_cells = HSB_ALLOCATE(owner, part->point_count, uint32_t);
    response->case_resultants = HSB_ALLOCATE(owner, response->case_count, screw);
    return hsb_arena_status(owner);
}

hssbem_status hsb_find_response(const part_job *job, const model_part *part, const thread_pool *pool, arena *owner,
                                solid_response *response)
{
    response_plan plan;
    HSB_TRY(make_plan(job, part, owner, &plan));
    const thread_pool stages[3] = {hsb_pool_stage(pool, 0, plan.slicing_end),
                                   hsb_pool_stage(pool, plan.slicing_end, plan.route_end),
                                   hsb_pool_stage(pool, plan.route_end, 1)};
    HSB_TRY(start_response(&plan, part, owner, response));
    response->is_trial = job->is_trial;
    material_cells cells = {.material = {1, job->poisson, 1}};
    HSB_TRY(hsb_slice_material(&plan.problem.boundary, plan.main_cell_count, &stages[0], owner, response, &cells));
    hsb_find_point_cells(&job->boundary, &cells.pieces, response->point_cells);
    response->plan = cells.pieces.plan;
    plan.problem.loads = cells.loads;
    plan.problem.near = cells.near;
    HSB_TRY(plan.route->run(&plan.problem, &stages[1], owner, &response->loose));
    hsb_drop_near_pairs(owner, &plan.problem.near);
    hsb_arena_drop(owner, cells.loads.tractions.data);
    hsb_arena_drop(owner, cells.loads.forces.data);
    if (plan.problem.props.count > 0) {
        HSB_TRY(hsb_remove_props(&plan.problem, owner, &response->loose));
    }
    HSB_TRY(hsb_answer_cases(&plan.problem, &cells, owner, response));
    if (plan.hidden != NULL) {
        HSB_TRY(hsb_attach_inclusions(&plan.problem, &stages[2], owner, response));
    }
    if (part->free_count == part->point_count) {
        HSB_TRY(hsb_relieve(part, owner, response));
    }
    hsb_finish_cases(part, response);
    return HSSBEM_OK;
}

hssbem_status hsb_find_boundary_states(const model_part *part, const solid_response *response, matrix loads,
                                       matrix answers, arena *owner, boundary_states *found)
{
    const size_t free_rows = ROWS_PER_POINT * part->free_count;
    const size_t hidden_rows =
        response->hidden != NULL ? ROWS_PER_POINT * response->hidden->surfaces.shape.vertex_count : 0;
    found->displacements = matrix_allocate(owner, loads.rows + hidden_rows, loads.columns);
    found->forces = matrix_allocate(owner, loads.rows + hidden_rows, loads.columns);
    const matrix readings = matrix_allocate(owner, response->fields.columns - response->case_count, loads.columns);
    HSB_TRY(hsb_arena_status(owner));
    hsb_matrix_copy(answers, matrix_rows(found->forces, 0, loads.rows));
    hsb_matrix_negate(found->forces);
    hsb_matrix_copy(matrix_rows(loads, 0, free_rows), matrix_rows(found->forces, 0, free_rows));
    hsb_matrix_copy(matrix_rows(answers, 0, free_rows), matrix_rows(found->displacements, 0, free_rows));
    if (response->hidden != NULL) {
        const matrix states = matrix_columns(response->hidden->states, response->case_count, readings.rows);
        hsb_multiply(1, matrix_columns(response->fields, response->case_count, readings.rows), TRANSPOSED, loads, AS_IS,
                     0, readings);
        hsb_multiply(1, matrix_rows(states, 0, hidden_rows), AS_IS, readings, AS_IS, 0,
                     matrix_rows(found->displacements, loads.rows, hidden_rows));
        hsb_multiply(1, matrix_rows(states, hidden_rows, hidden_rows), AS_IS, readings, AS_IS, 0,
                     matrix_rows(found->forces, loads.rows, hidden_rows));
    }
    return HSSBEM_OK;
}
