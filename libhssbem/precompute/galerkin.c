/* Building a part by the Galerkin method: its response, and then the operator that a model keeps. */
#include "base/status.h"
#include "precompute/cell_cases.h"
#include "precompute/cell_operator.h"
#include "precompute/galerkin_operator.h"
#include "precompute/refinement/rounds.h"
#include "precompute/vibration.h"

enum { LEAF_SIZE = 16 }; /* three full panels */

/* Fitted to the liver at three sizes: compression's flops for each point^1.5, and the bytes for each point that it
 * keeps, and for each point^1.25 that it needs. */
static const double compression_flops = 8e5;
static const double operator_bytes = 5e3;
static const double compression_bytes = 2.1e4;

static double bytes_to_compress(const model_part *part)
{
    return compression_bytes * pow((double)part->point_count, 1.25);
}

/* Adds what follows the response: the modes of vibration, and compression. */
static route_cost with_operator(route_cost cost, const part_job *job, const model_part *part)
{
    if (job->settings->mode_count > 0) {
        const route_cost modes = hsb_vibration_cost(part, &cost, job->settings->mode_count);
        cost.blas_flops += modes.blas_flops;
        cost.other_flops += modes.other_flops;
        cost.peak_bytes = fmax(cost.peak_bytes, cost.result_bytes + modes.peak_bytes);
    }
    const double points = (double)part->point_count;
    cost.blas_flops += compression_flops * pow(points, 1.5);
    const route_cost cells = hsb_cell_operator_cost(part, hsb_main_cell_count(&job->boundary));
    cost.blas_flops += cells.blas_flops;
    const double compressing = bytes_to_compress(part) + 3 * cells.result_bytes; /* with Psi in both precisions */
    cost.peak_bytes = fmax(cost.peak_bytes, cost.result_bytes + fmax(compressing, cells.peak_bytes));
    cost.result_bytes = operator_bytes * points + cells.result_bytes;
    return cost;
}

static hssbem_status predict(const part_job *job, const model_part *part, route_cost *cost)
{
    HSB_TRY(job->trial_pool != NULL ? hsb_predict_refined_response(job, part, bytes_to_compress(part), cost)
                                    : hsb_predict_response(job, part, cost));
    *cost = with_operator(*cost, job, part);
    return HSSBEM_OK;
}

static hssbem_status build_with(const part_job *job, const thread_pool *pool, arena *scratch, arena *owner,
                                model_part *part)
{
    route_cost cost;
    part_job first;
    HSB_TRY(hsb_first_job(job, part, &first, &cost));
    const route_cost whole = with_operator(cost, job, part);
    const double route_end = hsb_cost_in_blas_flops(&cost) / hsb_cost_in_blas_flops(&whole);
    const thread_pool route_stage = hsb_pool_stage(pool, 0, route_end);
    thread_pool last_stage = hsb_pool_stage(pool, route_end, 1);

    solid_response response;
    HSB_TRY(hsb_find_response(&first, part, &route_stage, scratch, &response));
    HSB_TRY(hsb_refine_response(job, bytes_to_compress(part), &last_stage, scratch, part, &response));
    return hsb_galerkin_operator(job, &response, &last_stage, scratch, owner, part);
}

static hssbem_status build(const part_job *job, const thread_pool *pool, arena *owner, model_part *part)
{
    arena scratch = {0};
    const hssbem_status status = build_with(job, pool, &scratch, owner, part);
    hsb_arena_free(&scratch);
    return status;
}

const build_method hsb_galerkin_build = {LEAF_SIZE, predict, build};
