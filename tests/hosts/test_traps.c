/* A host that traps floating-point exceptions gets no signal from the library, and finds its traps on in its callbacks
 * and after each call. A signal ends the test, which fails it. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): for feenableexcept */
#include <fenv.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "support/support.h"

#if defined(__GLIBC__) && defined(__x86_64__)
enum { TRAPS = FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW | FE_UNDERFLOW, MXCSR_MASK_SHIFT = 7, STEPS = 6, POINTS = 40 };

static const double radii[3] = {0.06, 0.04, 0.03};
static size_t callback_count;

/* fegetexcept reads only the masks of x87. */
static bool traps_are_on(void)
{
    return fegetexcept() == TRAPS && (~__builtin_ia32_stmxcsr() >> MXCSR_MASK_SHIFT & FE_ALL_EXCEPT) == TRAPS;
}

static void turn_traps_on(void)
{
    feclearexcept(FE_ALL_EXCEPT);
    feenableexcept(TRAPS);
    callback_count = 0;
}

static void expect_traps_and_turn_them_off(void)
{
    const bool were_on = traps_are_on();
    fedisableexcept(TRAPS);
    ck_assert(were_on);
}

static void enter_callback(void)
{
    if (!traps_are_on()) {
        ck_abort_msg("a callback ran without the host's traps");
    }
    callback_count++;
}

static hssbem_builder *make_builder(hssbem_method method)
{
    hssbem_mesh *scan = NULL;
    hssbem_mesh *mesh = NULL;
    hssbem_selection *anchors = NULL;
    hssbem_builder *builder = NULL;
    ASSERT_OK(hssbem_mesh_create_ellipsoid(radii, 500, &scan));
    ASSERT_OK(hssbem_mesh_prepare(scan, 120, &mesh, NULL));
    ASSERT_OK(hssbem_selection_create(mesh, &anchors));
    ASSERT_OK(hssbem_selection_add_box(anchors, (double[]){-1, -1, -1}, (double[]){1, 1, -0.015}));
    ASSERT_OK(hssbem_builder_create(mesh, 5000, 0.45, &builder));
    ASSERT_OK(hssbem_builder_fix(builder, hssbem_selection_count(anchors), hssbem_selection_vertices(anchors)));
    ASSERT_OK(hssbem_builder_set_method(builder, method));
    if (method == HSSBEM_METHOD_GALERKIN) {
        ASSERT_OK(hssbem_builder_set_refinement(builder, 0, 0));
        ASSERT_OK(hssbem_builder_set_density(builder, 1000));
        ASSERT_OK(hssbem_builder_set_mode_count(builder, 4));
    }
    hssbem_selection_destroy(anchors);
    hssbem_mesh_destroy(mesh);
    hssbem_mesh_destroy(scan);
    return builder;
}

static hssbem_body *make_body(hssbem_builder *builder)
{
    hssbem_model *model = NULL;
    hssbem_body *body = NULL;
    ASSERT_OK(hssbem_model_build(builder, &model));
    ASSERT_OK(hssbem_body_create(model, &body));
    hssbem_model_destroy(model);
    hssbem_builder_destroy(builder);
    return body;
}

static double *displacements_of(hssbem_body *body)
{
    const size_t count = hssbem_model_node_count(hssbem_body_model(body));
    double *const xyz = TEST_ARRAY(3 * count, double);
    ASSERT_OK(hssbem_body_get_displacements(body, count, xyz));
    return xyz;
}

static void read_fields(hssbem_body *body)
{
    const hssbem_model *const model = hssbem_body_model(body);
    const size_t count = hssbem_model_node_count(model);
    hssbem_probe *probe = NULL;
    hssbem_display *display = NULL;
    ASSERT_OK(hssbem_probe_create(model, 1, (double[]){0, 0, 0}, &probe));
    ASSERT_OK(hssbem_probe_get_stresses(probe, body, 1, TEST_ARRAY(6, double)));
    ASSERT_OK(hssbem_display_create(model, hssbem_model_mesh(model), &display));
    ASSERT_OK(hssbem_display_get_vertices(display, body, count, TEST_ARRAY(3 * count, float), 0,
                                          TEST_ARRAY(3 * count, float), 0));
    hssbem_display_destroy(display);
    hssbem_probe_destroy(probe);
}

static void press_and_cut(hssbem_body *body, hssbem_tool *tool)
{
    hssbem_scene *scene = NULL;
    hssbem_haptics *haptics = NULL;
    ASSERT_OK(hssbem_scene_create(&scene));
    ASSERT_OK(hssbem_scene_add_body(scene, body));
    ASSERT_OK(hssbem_scene_add_tool(scene, tool));
    ASSERT_OK(hssbem_tool_set_friction(tool, 0.2));
    ASSERT_OK(hssbem_haptics_create(scene, tool, 10, 500, 0, 0, &haptics));
    for (int step = 0; step < STEPS; step++) {
        const double position[3] = {0, 0, 0.052 - 0.002 * step};
        ASSERT_OK(hssbem_haptics_update(haptics, 0.01 * step, position, NULL, (double[3]){0}, NULL));
        ASSERT_OK(hssbem_scene_step(scene, 0.01));
    }
    ck_assert_uint_gt(hssbem_scene_contact_count(scene), 0);
    hssbem_haptics_destroy(haptics);
    read_fields(body);

    const double corners[] = {0.03, -0.1, 0.01, 0.03, 0.1, 0.01, 0.031, 0, 0.2};
    hssbem_mesh *sheet = NULL;
    hssbem_model *cut = NULL;
    hssbem_handover *handover = NULL;
    ASSERT_OK(hssbem_mesh_create(3, corners, 1, (uint32_t[]){0, 1, 2}, &sheet));
    ASSERT_OK(hssbem_model_cut(hssbem_body_model(body), sheet, &cut));
    ASSERT_OK(hssbem_handover_create(scene, body, cut, &handover));
    ASSERT_OK(hssbem_handover_apply(handover));
    ASSERT_OK(hssbem_scene_step(scene, 0.01));
    hssbem_handover_destroy(handover);
    hssbem_model_destroy(cut);
    hssbem_mesh_destroy(sheet);
    hssbem_scene_destroy(scene);
    hssbem_tool_destroy(tool);
}

static double *operate(size_t *node_count)
{
    hssbem_body *const body = make_body(make_builder(HSSBEM_METHOD_GALERKIN));
    hssbem_tool *ball = NULL;
    ASSERT_OK(hssbem_tool_create_sphere(0.02, &ball));
    press_and_cut(body, ball);
    *node_count = hssbem_model_node_count(hssbem_body_model(body));
    double *const xyz = displacements_of(body);
    hssbem_body_destroy(body);
    return xyz;
}

START_TEST(an_operation_gives_the_same_bits_with_traps_as_without)
{
    size_t count = 0;
    size_t expected_count = 0;
    const double *const trapping = operate(&count);
    ck_assert(traps_are_on());
    fedisableexcept(TRAPS);
    const double *const expected = operate(&expected_count);
    turn_traps_on();
    ck_assert_uint_eq(count, expected_count);
    ck_assert_mem_eq(trapping, expected, 3 * count * sizeof(double));
}
END_TEST

START_TEST(no_load_and_bad_loads_raise_nothing)
{
    hssbem_body *const body = make_body(make_builder(_i == 0 ? HSSBEM_METHOD_GALERKIN : HSSBEM_METHOD_COLLOCATION));
    ASSERT_OK(hssbem_body_solve(body));
    ck_assert_double_eq(displacements_of(body)[0], 0);
    ck_assert_int_eq(hssbem_body_set_young(body, (double)NAN), HSSBEM_ERROR_ARGUMENT);
    ck_assert_int_eq(hssbem_body_add_forces(body, 1, (uint32_t[]){0}, (double[]){1e300, (double)NAN, HUGE_VAL}),
                     HSSBEM_ERROR_ARGUMENT);
    hssbem_body_destroy(body);
}
END_TEST

static int note_progress(void *context, double fraction)
{
    (void)context;
    enter_callback();
    return fraction > 1;
}

typedef struct host_loop {
    size_t count;
    hssbem_task task;
    void *job;
} host_loop;

static void *run_tasks(void *context)
{
    const host_loop *const loop = context;
    for (size_t i = 0; i < loop->count; i++) {
        loop->task(loop->job, i);
        enter_callback();
    }
    return NULL;
}

static void run_on_a_new_thread(void *context, size_t count, hssbem_task task, void *job)
{
    (void)context;
    host_loop loop = {count, task, job};
    pthread_t thread;
    ck_assert(pthread_create(&thread, NULL, run_tasks, &loop) == 0 && pthread_join(thread, NULL) == 0);
}

static void *allocate(void *context, size_t size)
{
    (void)context;
    return traps_are_on() ? malloc(size) : NULL;
}

static void release(void *context, void *memory, size_t size)
{
    (void)context;
    (void)size;
    enter_callback();
    free(memory);
}

/* It calls the library in turn. */
static double measure_ball(void *context, const double point[3], double gradient[3])
{
    enter_callback();
    ASSERT_OK(hssbem_tool_set_friction(context, 0.1));
    enter_callback();
    memcpy(gradient, point, 3 * sizeof(double));
    return hypot(point[0], hypot(point[1], point[2])) - 0.02;
}

START_TEST(the_callbacks_of_a_build_and_a_scene_have_the_traps)
{
    ASSERT_OK(hssbem_set_allocator(allocate, release, NULL));
    hssbem_builder *const builder = make_builder(HSSBEM_METHOD_GALERKIN);
    ASSERT_OK(hssbem_builder_set_progress(builder, note_progress, NULL));
    ASSERT_OK(hssbem_builder_set_parallel(builder, run_on_a_new_thread, NULL));
    hssbem_body *const body = make_body(builder);
    ASSERT_OK(hssbem_set_allocator(NULL, NULL, NULL));
    hssbem_tool *other = NULL;
    hssbem_tool *ball = NULL;
    ASSERT_OK(hssbem_tool_create_sphere(1, &other));
    ASSERT_OK(hssbem_tool_create_implicit(measure_ball, other, 0.02, &ball));
    press_and_cut(body, ball);
    hssbem_tool_destroy(other);
    hssbem_body_destroy(body);
    ck_assert_uint_gt(callback_count, 0);
}
END_TEST

static hssbem_status get_twice_identity(void *context, size_t row, size_t column, double *block)
{
    (void)context;
    enter_callback();
    *block = row == column ? 2 : 0;
    return HSSBEM_OK;
}

static hssbem_status multiply(void *context, const double *x, double *y)
{
    enter_callback();
    return hssbem_hss_multiply(context, POINTS, 1, x, y);
}

START_TEST(the_callbacks_of_the_solvers_have_the_traps)
{
    double points[3 * POINTS] = {0};
    double x[POINTS] = {0};
    hssbem_hss *hss = NULL;
    hssbem_krylov *solver = NULL;
    ASSERT_OK(hssbem_hss_create(POINTS, points, 1, 1, get_twice_identity, NULL, 1e-3, &hss));
    ASSERT_OK(hssbem_krylov_create_gmres(POINTS, 5, &solver));
    ASSERT_OK(hssbem_krylov_solve(solver, multiply, hss, POINTS, (double[POINTS]){6}, x));
    ck_assert_double_eq_tol(x[0], 3, 1e-12);
    hssbem_krylov_destroy(solver);
    hssbem_hss_destroy(hss);
}
END_TEST

START_TEST(the_rounding_and_the_other_flags_stay)
{
    hssbem_tool *ball = NULL;
    fesetround(FE_UPWARD);
    volatile long double third = 1;
    third /= 3;
    ASSERT_OK(hssbem_tool_create_sphere(1, &ball));
    feclearexcept(FE_INEXACT);
    third /= 7;
    ASSERT_OK(hssbem_tool_set_friction(ball, 0));
    ck_assert_int_eq(fetestexcept(FE_ALL_EXCEPT), FE_INEXACT);
    ck_assert_int_eq(fegetround(), FE_UPWARD);
    fesetround(FE_TONEAREST);
    hssbem_tool_destroy(ball);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, turn_traps_on, expect_traps_and_turn_them_off);
    tcase_add_test(tests, an_operation_gives_the_same_bits_with_traps_as_without);
    tcase_add_loop_test(tests, no_load_and_bad_loads_raise_nothing, 0, 2);
    tcase_add_test(tests, the_callbacks_of_a_build_and_a_scene_have_the_traps);
    tcase_add_test(tests, the_callbacks_of_the_solvers_have_the_traps);
    tcase_add_test(tests, the_rounding_and_the_other_flags_stay);
}
#else
/* Only glibc can turn traps on, and most Arm processors have none. */
void add_tests(TCase *tests)
{
    (void)tests;
    exit(77); /* Automake reports this as skipped. */
}
#endif
