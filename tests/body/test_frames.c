/* What holds for every frame: no allocation, and one answer on any instruction set. */
#include <stdlib.h>

#include "model/model.h"
#include "support/loadings.h"

static size_t allocations;

/* A sanitizer needs its own malloc. GCC and clang say in different ways that there is one. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define IS_SANITIZED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define IS_SANITIZED
#endif
#endif

#if defined(__GLIBC__) && !defined(IS_SANITIZED)
/* These count what the C library and BLAS allocate, too. */
/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp,
 * readability-inconsistent-declaration-parameter-name) */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);

void *malloc(size_t size)
{
    allocations++;
    return __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
    allocations++;
    return __libc_calloc(count, size);
}

void *realloc(void *memory, size_t size)
{
    allocations++;
    return __libc_realloc(memory, size);
}
/* NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp,
 * readability-inconsistent-declaration-parameter-name) */
#endif

static void *counting_calloc(size_t count, size_t size)
{
    allocations++;
    return calloc(count, size);
}

/* Every frame-safe call. Check's own assertions allocate, so it returns whether all succeeded. */
static bool run_frame(const organ *o, hssbem_body *snapshot, const node_load *loads)
{
    hssbem_body *const body = o->body;
    const uint32_t nodes[3] = {60, 61, 62};
    const double direction[3] = {0, 0, 1};
    const double weights[3] = {0.2, 0.3, 0.5};
    double value = 0.01;
    unsigned failed = 0;
    hssbem_body_clear(body);
    for (uint32_t i = 0; i < o->count; i++) {
        failed |= hssbem_body_add_springs(body, 1, &i, loads[i].stiffness, &loads[i].target.x);
        failed |= hssbem_body_add_surface_springs(body, 1, &i, loads[i].stiffness, &loads[i].target.x);
        failed |= hssbem_body_add_forces(body, 1, &i, &loads[i].force.x);
        failed |= hssbem_body_set_displacements(body, loads[i].is_given, &i, &loads[i].target.x);
    }
    failed |= hssbem_body_add_rows(body, 1, nodes, weights, direction, &value, &value);
    failed |= hssbem_body_add_one_sided_rows(body, 1, nodes, NULL, direction, &value, &value);
    failed |= hssbem_body_set_young(body, 2 * ORGAN_YOUNG);
    failed |= hssbem_body_set_budget(body, 10, 100);
    failed |= hssbem_body_solve(body);
    failed |= hssbem_body_get_node_forces(body, 3, nodes, &o->forces->x);
    failed |= hssbem_body_get_node_displacements(body, 3, nodes, &o->displacements->x);
    failed |= hssbem_body_get_row_forces(body, 0, 1, &value);
    failed |= hssbem_body_get_displacements(body, o->count, &o->displacements->x);
    failed |= hssbem_body_get_forces(body, o->count, &o->forces->x);
    failed |= hssbem_body_get_strain_energy(body, &value);
    failed |= hssbem_body_get_convergence(body, NULL, &value);
    failed |= hssbem_body_copy_answer(body, snapshot);
    if (hssbem_model_anchor_count(o->model) > 0) {
        failed |= hssbem_body_get_compliance(body, 1, nodes, weights, direction, &value);
        failed |= hssbem_body_apply_compliance(body, 1, nodes, weights, direction, weights, &value);
    }
    hssbem_body_reset(snapshot);
    return failed == 0 && hssbem_body_add_forces(body, 1, nodes, (double[3]){(double)NAN}) == HSSBEM_ERROR_ARGUMENT;
}

static bool run_step(const organ *o, hssbem_body *snapshot)
{
    hssbem_body *const body = o->body;
    const uint32_t node = 60;
    double values[9] = {0.01, 0.02, 0.03, 1};
    unsigned failed = hssbem_body_set_pose(body, values, values);
    failed |= hssbem_body_set_gravity(body, values);
    failed |= hssbem_body_add_pressure(body, 1, &node, values);
    failed |= hssbem_body_set_large_rotation(body, 1);
    failed |= hssbem_body_set_free_motions_held(body, 1);
    failed |= hssbem_body_set_damping(body, 1, 0);
    failed |=
        hssbem_body_release_anchors(body, hssbem_model_anchor_count(o->model) / 2, hssbem_model_anchors(o->model));
    failed |= hssbem_body_settle(body);
    failed |= hssbem_body_advance(body, 0.01);
    failed |= hssbem_body_copy_answer(body, snapshot);
    failed |= hssbem_body_get_velocities(snapshot, o->count, &o->displacements->x);
    failed |= hssbem_body_get_anchored(body, 1, &node, &(uint8_t){0});
    failed |= hssbem_body_get_damping(body, values, values + 1);
    failed |= hssbem_body_get_pose(body, values, values + 3);
    failed |= hssbem_body_set_user_data(body, snapshot);
    failed |= hssbem_body_get_rotations(snapshot, 1, &node, values);
    failed |= hssbem_body_get_mode_amplitudes(snapshot, 4, values);
    failed |= hssbem_body_remove_modes(snapshot, 4);
    failed |= hssbem_body_get_strain_energy(snapshot, values);
    hssbem_body_restart(body);
    hssbem_body_reset(body);
    return failed == 0;
}

START_TEST(a_frame_allocates_nothing)
{
    hssbem_builder *const builder =
        make_builder(crescent_mesh(200), (organ_recipe){.poisson = 0.5, .anchored_below = _i ? -2.5 : NO_ANCHORS});
    ASSERT_OK(hssbem_builder_set_density(builder, 1));
    ASSERT_OK(hssbem_builder_set_mode_count(builder, 4));
    organ o = build_organ(builder);
    ASSERT_OK(hssbem_body_reserve_releases(o.body, SIZE_MAX));
    const allocator usual = hsb_allocator;
    hsb_allocator.allocate_zeroed = counting_calloc;
    hssbem_body *snapshot;
    allocations = 0;
    const hssbem_status created = hssbem_body_create(o.model, &snapshot);
    const size_t in_creation = allocations;
    ASSERT_OK(created);
    ck_assert_uint_gt(in_creation, 0); /* the counter works */

    for (loading kind = PUSH; kind < LOADING_COUNT; kind++) {
        const node_load *const loads = make_loading(&o, kind, kind % 2 ? 0.1 : 1, kind);
        allocations = 0;
        const bool succeeded = run_frame(&o, snapshot, loads) && run_step(&o, snapshot);
        const size_t in_frame = allocations;
        ck_assert_msg(succeeded, "%s", hssbem_error_message());
        ck_assert_uint_eq(in_frame, 0);
    }
    hsb_allocator = usual;
    hssbem_body_destroy(snapshot);
    destroy_organ(&o);
}
END_TEST

/* The whole frame, on each instruction set, against the plain kernels. At finite strain rounding changes the path
 * of Newton's method, so two answers may lie on opposite sides of the exact one. */
START_TEST(every_set_of_kernels_gives_the_same_answer)
{
    const bool is_finite = _i >= 2;
    organ o =
        make_organ(box_mesh((vec3){20, 1, 1}, 20, 2, 2), (organ_recipe){0.45, _i % 2 ? -10 : NO_ANCHORS, 1e-4, NULL});
    const node_load *const loads = make_loading(&o, MIXED, 0.4, 1);
    const cpu_target best = hsb_cpu_target();
    organ plain = {0};
    for (cpu_target target = CPU_PLAIN; target <= best; target++) {
        setenv("HSSBEM_KERNELS", hsb_cpu_target_name(target), 1);
        ck_assert_int_eq(hsb_cpu_target(), target);
        organ same = organ_of_model(hssbem_model_share(o.model));
        ASSERT_OK(hssbem_body_set_large_rotation(same.body, is_finite));
        solve_loads(&same, loads);
        plain = target == CPU_PLAIN ? same : plain;
        const answer_error error = compare_answers(&same, &plain, loads);
        ck_assert_double_lt(error.displacement, is_finite ? 2e-4 : 1e-4);
        ck_assert_double_lt(error.patch_force, 1e-4);
        destroy_organ(&same);
    }
    destroy_organ(&o);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_frame_allocates_nothing, 0, 2);
    tcase_add_loop_test(tests, every_set_of_kernels_gives_the_same_answer, 0, 4);
}
