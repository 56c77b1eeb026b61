/* The builder: its checks, progress, threads and estimate. */
#include <string.h>

#include "base/sizes.h"
#include "base/status.h"
#include "precompute/builder.h"
#include "support/organ.h"

static const organ_recipe usual = {.poisson = 0.45, .anchored_below = -2.5};

START_TEST(bad_settings_are_refused_by_name)
{
    const hssbem_status argument = HSSBEM_ERROR_ARGUMENT;
    hssbem_mesh *const mesh = crescent_mesh(100);
    hssbem_builder *builder = NULL;
    ASSERT_FAILS(hssbem_builder_create(mesh, -1, 0.3, &builder), argument, "Young");
    ASSERT_FAILS(hssbem_builder_create(mesh, (double)NAN, 0.3, &builder), argument, "Young");
    ASSERT_FAILS(hssbem_builder_create(mesh, 1, -1, &builder), argument, "Poisson");
    ASSERT_FAILS(hssbem_builder_create(mesh, 1, 0.501, &builder), argument, "Poisson");
    ASSERT_FAILS(hssbem_builder_create(NULL, 1, 0.3, &builder), argument, "mesh is NULL");
    ck_assert_ptr_null(builder);

    builder = make_builder(hssbem_mesh_share(mesh), (organ_recipe){.anchored_below = NO_ANCHORS});
    ASSERT_FAILS(hssbem_builder_fix(builder, 2, (uint32_t[]){0, 100000}), argument, "out of range");
    ASSERT_FAILS(hssbem_builder_set_tolerance(builder, 0), argument, "tolerance");
    ASSERT_FAILS(hssbem_builder_set_tolerance(builder, (double)NAN), argument, "tolerance");
    ASSERT_FAILS(hssbem_builder_set_method(builder, (hssbem_method)7), argument, "method");
    ASSERT_FAILS(hssbem_builder_set_unit(builder, -1), argument, "unit");
    organ o = build_organ(builder);
    ck_assert_uint_eq(hssbem_model_anchor_count(o.model), 0);
    ck_assert_double_eq(hssbem_model_tolerance(o.model), 0.01);
    destroy_organ(&o);

    hssbem_mesh *open;
    ASSERT_OK(hssbem_mesh_create(hssbem_mesh_vertex_count(mesh), hssbem_mesh_positions(mesh),
                                 hssbem_mesh_triangle_count(mesh) - 1, hssbem_mesh_triangles(mesh), &open));
    ASSERT_FAILS(hssbem_builder_create(open, 1, 0.3, &builder), HSSBEM_ERROR_BAD_MESH, "open");
    hssbem_mesh_destroy(open);
    hssbem_mesh_destroy(mesh);
}
END_TEST

START_TEST(a_model_gives_back_what_it_was_built_from)
{
    organ o = make_organ(box_mesh((vec3){6, 1, 2}, 6, 1, 2), (organ_recipe){0.2, -3, 0.02, NULL});
    double area = 0;
    for (size_t i = 0; i < o.count; i++) {
        area += hssbem_model_node_areas(o.model)[i];
        ck_assert(o.anchored[i] == (o.positions[i].x == -3));
    }
    ck_assert_double_eq_tol(area, 40, 1e-12);
    ck_assert_uint_eq(o.count, hssbem_mesh_vertex_count(hssbem_model_mesh(o.model)));
    ck_assert(hssbem_model_young(o.model) == ORGAN_YOUNG && hssbem_model_poisson(o.model) == 0.2 &&
              hssbem_model_tolerance(o.model) == 0.02 && hssbem_model_method(o.model) == HSSBEM_METHOD_GALERKIN);
    destroy_organ(&o);
}
END_TEST

typedef struct progress_log {
    size_t calls;
    size_t cancel_at;
    double last;
    bool fell;
} progress_log;

static int log_progress(void *context, double fraction)
{
    progress_log *const log = context;
    log->fell |= fraction < log->last - 1e-12 || fraction > 1 + 1e-12;
    log->last = fraction;
    return ++log->calls == log->cancel_at;
}

START_TEST(progress_rises_to_one_and_any_report_can_cancel)
{
    hssbem_builder *const builder =
        make_builder(joined_mesh(crescent_mesh(100), sphere_mesh(1, 40), (vec3){0, 0, 3}), usual);
    ASSERT_OK(hssbem_builder_set_refinement(builder, 0.05, 120));
    progress_log log = {0};
    hssbem_model *model = NULL;
    ASSERT_OK(hssbem_builder_set_progress(builder, log_progress, &log));
    ASSERT_OK(hssbem_model_build(builder, &model));
    hssbem_model_destroy(model);
    ck_assert(log.calls > 5 && log.last == 1 && !log.fell);
    const size_t stride = runs_all_cases() ? 1 : 7; /* Each case builds anew, up to its report. */
    for (size_t calls = log.calls; calls > 0; calls -= size_min(stride, calls)) {
        log = (progress_log){.cancel_at = calls};
        model = NULL;
        ASSERT_FAILS(hssbem_model_build(builder, &model), HSSBEM_ERROR_CANCELLED, "cancelled");
        ck_assert(model == NULL && log.calls == calls);
    }
    hssbem_builder_destroy(builder);
}
END_TEST

static void run_backwards(void *context, size_t count, hssbem_task task, void *job)
{
    *(size_t *)context += count;
    while (count-- > 0) {
        task(job, count);
    }
}

static char *saved_bytes(const hssbem_builder *builder, size_t *size)
{
    hssbem_model *model;
    ASSERT_OK(hssbem_model_build(builder, &model));
    *size = hssbem_model_saved_size(model);
    char *const bytes = TEST_ARRAY(*size, char);
    ASSERT_OK(hssbem_model_save_to_memory(model, *size, bytes));
    hssbem_model_destroy(model);
    return bytes;
}

START_TEST(the_hosts_threads_give_the_same_bits_in_any_order)
{
    hssbem_builder *const builder = make_builder(
        crescent_mesh(600), (organ_recipe){0.45, -2.5, 0, _i ? &hsb_hierarchical_route : &hsb_dense_route});
    size_t sizes[2];
    size_t tasks = 0;
    const char *const own = saved_bytes(builder, &sizes[0]);
    ASSERT_OK(hssbem_builder_set_parallel(builder, run_backwards, &tasks));
    const char *const hosted = saved_bytes(builder, &sizes[1]);
    ck_assert_uint_gt(tasks, 1);
    ck_assert(sizes[0] == sizes[1] && memcmp(own, hosted, sizes[0]) == 0);
    hssbem_builder_destroy(builder);
}
END_TEST

START_TEST(the_estimate_counts_the_modes_of_vibration)
{
    hssbem_builder *const builder = make_builder(crescent_mesh(500), usual);
    size_t plain, vibrating;
    ASSERT_OK(hssbem_builder_set_density(builder, 1));
    ASSERT_OK(hssbem_builder_estimate(builder, NULL, &plain));
    ASSERT_OK(hssbem_builder_set_mode_count(builder, 256));
    ASSERT_OK(hssbem_builder_estimate(builder, NULL, &vibrating));
    ck_assert_uint_gt(vibrating, plain);
    hssbem_builder_destroy(builder);
}
END_TEST

START_TEST(a_build_that_cannot_fit_is_refused_before_any_work)
{
    hssbem_builder *const builder = make_builder(crescent_mesh(20000), usual);
    progress_log log = {.cancel_at = 1};
    ASSERT_OK(hssbem_builder_set_progress(builder, log_progress, &log));
    ASSERT_OK(hssbem_builder_set_memory_limit(builder, 100 << 20));
    double seconds;
    size_t bytes;
    ASSERT_OK(hssbem_builder_estimate(builder, &seconds, &bytes));
    ck_assert(seconds > 0 && bytes > 100 << 20);
    hssbem_model *model;
    ASSERT_FAILS(hssbem_model_build(builder, &model), HSSBEM_ERROR_MEMORY, "too large");
    ck_assert_uint_eq(log.calls, 0);
    ASSERT_OK(hssbem_builder_set_memory_limit(builder, bytes + 1));
    ASSERT_FAILS(hssbem_model_build(builder, &model), HSSBEM_ERROR_CANCELLED, "cancelled");
    hssbem_builder_destroy(builder);
}
END_TEST

START_TEST(a_mesh_past_the_limit_is_refused)
{
    hssbem_mesh *const mesh = box_mesh((vec3){1, 1, 1}, 205, 205, 205);
    hssbem_builder *builder = NULL;
    ASSERT_FAILS(hssbem_builder_create(mesh, 1, 0.3, &builder), HSSBEM_ERROR_CAPACITY, "504300 triangles");
    hssbem_mesh_destroy(mesh);
}
END_TEST

static hssbem_status make_everything(void *context)
{
    hssbem_builder *builder = NULL;
    hssbem_model *model = NULL;
    hssbem_body *body = NULL;
    hssbem_status status = hssbem_builder_create(context, 1, 0.5, &builder);
    status = status != HSSBEM_OK ? status : hssbem_builder_fix(builder, 4, (uint32_t[]){0, 1, 2, 3});
    status = status != HSSBEM_OK ? status : hssbem_builder_set_tolerance(builder, 1e-5);
    status = status != HSSBEM_OK ? status : hssbem_builder_set_refinement(builder, 0, 0);
    status = status != HSSBEM_OK ? status : hssbem_model_build(builder, &model);
    status = status != HSSBEM_OK ? status : hssbem_body_create(model, &body);
    status = status != HSSBEM_OK ? status : hssbem_body_reserve_rows(body, 100);
    hssbem_builder_destroy(builder);
    hssbem_model_destroy(model);
    hssbem_body_destroy(body);
    return status;
}

START_TEST(any_allocation_may_fail)
{
    hssbem_mesh *const mesh = box_mesh((vec3){5, 1, 1}, 5, 1, 1);
    fail_each_allocation_of_long_call(make_everything, mesh);
    hssbem_mesh_destroy(mesh);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, bad_settings_are_refused_by_name);
    tcase_add_test(tests, a_model_gives_back_what_it_was_built_from);
    tcase_add_test(tests, progress_rises_to_one_and_any_report_can_cancel);
    tcase_add_loop_test(tests, the_hosts_threads_give_the_same_bits_in_any_order, 0, 2);
    tcase_add_test(tests, the_estimate_counts_the_modes_of_vibration);
    tcase_add_test(tests, a_build_that_cannot_fit_is_refused_before_any_work);
    tcase_add_test(tests, a_mesh_past_the_limit_is_refused);
    tcase_add_test(tests, any_allocation_may_fail);
}
