/* Estimating and running a build, part after part. */
#include "base/lapack.h"
#include "base/status.h"
#include "base/system/traps.h"
#include "model/vibration.h"
#include "precompute/builder.h"
#include "precompute/machine.h"

/* Measured over whole builds: the flops that a large product of matrices does in the time of one of each kind. */
static const double blas_flop_price = 1.75;
static const double other_flop_price = 6;

static const build_method *const methods[METHOD_COUNT] = {
    [HSSBEM_METHOD_GALERKIN] = &hsb_galerkin_build,
    [HSSBEM_METHOD_COLLOCATION] = &hsb_collocation_build,
};

typedef struct build_plan {
    const build_method *method;
    hssbem_model *model;
    part_job *jobs;
    double *part_flops;
    double flops;
    double peak_bytes;
    double memory_limit;
    arena scratch;
} build_plan;

double hsb_cost_in_blas_flops(const route_cost *cost)
{
    return blas_flop_price * cost->blas_flops + other_flop_price * cost->other_flops;
}

static hssbem_status check_wishes(const model_settings *settings)
{
    if (hsb_model_method(settings)->nodes_are_triangles && settings->mode_count + settings->bone_count > 0) {
        return HSB_FAIL(HSSBEM_ERROR_UNSUPPORTED,
                        "modes and bones are unsupported with collocation: use HSSBEM_METHOD_GALERKIN");
    }
    if (settings->mode_count > 0 && settings->density == 0) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "modes of vibration need a density: call hssbem_builder_set_density");
    }
    return HSSBEM_OK;
}

/* The plan starts as {0}, and goes to drop_plan whatever happens. It foresees refinement if there is a pool for trials.
 * A build has no need of that, since refinement stops where the memory ends. */
static hssbem_status make_plan(const hssbem_builder *builder, const thread_pool *trial_pool, build_plan *plan)
{
    HSB_TRY(check_wishes(&builder->settings));
    HSB_TRY(hsb_start_blas());
    plan->method = methods[builder->settings.method];
    plan->memory_limit = builder->memory_limit > 0 ? (double)builder->memory_limit : hsb_available_memory();
    plan->part_flops = HSB_ALLOCATE(&plan->scratch, builder->solids.count, double);
    HSB_TRY(hsb_arena_status(&plan->scratch));
    HSB_TRY(hsb_model_allocate(&plan->model));
    HSB_TRY(hsb_plan_model(builder, plan->method->leaf_size, &plan->scratch, plan->model, &plan->jobs));
    double kept_bytes = (double)(plan->scratch.byte_count + plan->model->memory.byte_count);
    for (size_t p = 0; p < plan->model->part_count; p++) {
        route_cost cost;
        plan->jobs[p].memory_limit = plan->memory_limit - kept_bytes;
        plan->jobs[p].trial_pool = trial_pool;
        HSB_TRY(plan->method->predict(&plan->jobs[p], &plan->model->parts[p], &cost));
        plan->part_flops[p] = hsb_cost_in_blas_flops(&cost);
        plan->flops += plan->part_flops[p];
        plan->peak_bytes = fmax(plan->peak_bytes, kept_bytes + cost.peak_bytes);
        kept_bytes += cost.result_bytes;
    }
    return HSSBEM_OK;
}

static void drop_plan(build_plan *plan)
{
    hssbem_model_destroy(plan->model);
    hsb_arena_free(&plan->scratch);
}

static hssbem_status run_plan(const hssbem_builder *builder, const build_plan *plan)
{
    if (plan->peak_bytes > plan->memory_limit) {
        return HSB_FAIL(HSSBEM_ERROR_MEMORY,
                        "a mesh of %zu triangles is too large: building it takes about %.3g GB of memory, and there is "
                        "%.3g GB. Make it coarser with hssbem_mesh_prepare or `hssbem prepare`",
                        builder->mesh->surface.triangle_count, plan->peak_bytes / 1e9, plan->memory_limit / 1e9);
    }
    HSB_TRY(hsb_report(&builder->pool, 0));
    double done = 0;
    for (size_t p = 0; p < plan->model->part_count; p++) {
        const thread_pool stage =
            hsb_pool_stage(&builder->pool, done / plan->flops, (done + plan->part_flops[p]) / plan->flops);
        HSB_TRY(plan->method->build(&plan->jobs[p], &stage, &plan->model->memory, &plan->model->parts[p]));
        done += plan->part_flops[p];
    }
    HSB_TRY(hsb_model_list_modes(plan->model));
    return hsb_report(&builder->pool, 1);
}

hssbem_status hssbem_model_build(const hssbem_builder *builder, hssbem_model **model)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(builder);
    HSB_REQUIRE(model);
    build_plan plan = {0};
    hssbem_status status = make_plan(builder, NULL, &plan);
    if (status == HSSBEM_OK) {
        status = run_plan(builder, &plan);
    }
    if (status == HSSBEM_OK) {
        *model = hssbem_model_share(plan.model);
    }
    drop_plan(&plan);
    return status;
}

hssbem_status hssbem_builder_estimate(const hssbem_builder *builder, double *seconds, size_t *bytes)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(builder);
    build_plan plan = {0};
    double flops_per_second = 1;
    const thread_pool silent = {.parallel = builder->pool.parallel, .parallel_context = builder->pool.parallel_context};
    hssbem_status status = make_plan(builder, &silent, &plan);
    if (status == HSSBEM_OK && seconds != NULL) {
        status = hsb_measure_blas(&flops_per_second);
    }
    if (status == HSSBEM_OK && seconds != NULL) {
        *seconds = plan.flops / flops_per_second;
    }
    if (status == HSSBEM_OK && bytes != NULL) {
        *bytes = plan.peak_bytes < (double)SIZE_MAX ? (size_t)plan.peak_bytes : SIZE_MAX;
    }
    drop_plan(&plan);
    return status;
}
