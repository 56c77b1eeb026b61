/* A scene that is restored goes on with the bits that it would have had. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "surgery/table.h"

enum { SAVED_STEP = 12, LAST_STEP = 40, RELEASES = 4 };

static const vec3 HOLD = {0.062, 0, 0};
static const double JAW_RADIUS = 0.003;

/* Forceps tear a lobe off the end of a swinging bar, while a ball rubs along the bar and its anchors are freed. */
typedef struct rig {
    hssbem_scene *scene;
    organ bar;
    organ lobe;
    hssbem_tool *forceps;
    hssbem_tool *ball;
    hssbem_ties *glue;
    hssbem_grasp *grasp;
} rig;

static organ add_heavy_block(hssbem_scene *scene, vec3 size, vec3 centre, double anchored_below)
{
    hssbem_builder *const builder = make_builder(shifted_mesh(box_mesh(size, 4, 3, 3), centre),
                                                 (organ_recipe){.poisson = 0.45, .anchored_below = anchored_below});
    ASSERT_OK(hssbem_builder_set_density(builder, 1000));
    ASSERT_OK(hssbem_builder_set_mode_count(builder, 8));
    const organ block = build_organ(builder);
    ASSERT_OK(hssbem_body_set_gravity(block.body, (double[]){0, 0, -1}));
    ASSERT_OK(hssbem_scene_add_body(scene, block.body));
    return block;
}

static rig make_rig(void)
{
    rig r = {.scene = new_scene(), .ball = sphere_tool(0.006)};
    r.bar = add_heavy_block(r.scene, (vec3){0.04, 0.03, 0.03}, (vec3){0.02, 0, 0}, 1e-9);
    r.lobe = add_heavy_block(r.scene, (vec3){0.03, 0.012, 0.02}, (vec3){0.056, 0, 0}, NO_ANCHORS);
    ASSERT_OK(hssbem_body_reserve_releases(r.bar.body, RELEASES));
    ASSERT_OK(hssbem_ties_create_adhesion(r.scene, r.lobe.body, r.bar.body, 0.002, 0, &r.glue));
    ASSERT_OK(hssbem_ties_set_strength(r.glue, 1500));
    r.forceps = add_forceps(r.scene, JAW_RADIUS, 0.0062 + JAW_RADIUS, HOLD);
    ASSERT_OK(hssbem_grasp_create(r.scene, r.forceps, 0, 1, &r.grasp));
    ASSERT_OK(hssbem_grasp_attach(r.grasp));
    ASSERT_OK(hssbem_tool_set_friction(r.ball, 0.5));
    ASSERT_OK(hssbem_tool_teleport(r.ball, (double[]){0.015, 0, 0.022}, NULL));
    ASSERT_OK(hssbem_scene_add_tool(r.scene, r.ball));
    return r;
}

static void take_down(rig *r)
{
    hssbem_scene_destroy(r->scene);
    hssbem_ties_destroy(r->glue);
    hssbem_grasp_destroy(r->grasp);
    hssbem_tool_destroy(r->forceps);
    hssbem_tool_destroy(r->ball);
    destroy_organ(&r->bar);
    destroy_organ(&r->lobe);
}

static void act(const rig *r, uint32_t step)
{
    const uint32_t *const corner = nodes_nearest(&r->bar, (vec3){-1, 0.015, 0.015});
    if (step == SAVED_STEP / 2 || step == SAVED_STEP + 4) {
        ASSERT_OK(hssbem_body_release_anchors(r->bar.body, RELEASES / 2, corner + (step > SAVED_STEP ? 2 : 0)));
    }
    if (step == LAST_STEP - 5) {
        ASSERT_OK(hssbem_grasp_release(r->grasp));
    }
    send_tool(r->forceps, (pose){vec3_add(HOLD, (vec3){5e-4 * step, 0, 0}), turn_about((vec3){1, 0, 0}, 0.01 * step)});
    send_tool(r->ball, placed_at((vec3){0.015 + 3e-4 * step, 1e-4 * step, fmax(0.022 - 1e-3 * step, 0.017)}));
    take_steps(r->scene, 1);
}

static uint64_t mix(uint64_t hash, const void *data, size_t size)
{
    for (const unsigned char *byte = data; size-- > 0; byte++) {
        hash = (hash ^ *byte) * UINT64_C(0x100000001b3); /* This is the prime of the FNV hash. */
    }
    return hash;
}

/* A hash of the bits that a host can read. */
static uint64_t observe(const rig *r)
{
    uint64_t hash = 1;
    for (size_t k = 0; k < 2; k++) {
        const organ *const o = k == 0 ? &r->bar : &r->lobe;
        const hssbem_tool *const tool = k == 0 ? r->ball : r->forceps;
        read_organ(o);
        hash = mix(mix(hash, o->displacements, o->count * sizeof(vec3)), o->forces, o->count * sizeof(vec3));
        hash = mix(hash, (vec3[]){tool_force(tool), tool_position(tool)}, 2 * sizeof(vec3));
    }
    size_t counts[4] = {hssbem_scene_contact_count(r->scene), hssbem_ties_intact_count(r->glue),
                        state_of_grasp(r->grasp)};
    ASSERT_OK(hssbem_scene_get_convergence(r->scene, &counts[3], NULL, NULL));
    return mix(hash, counts, sizeof counts);
}

START_TEST(replays_have_the_bits_of_a_run_that_was_never_saved)
{
    const size_t iterations = _i == 0 ? 0 : 10;
    uint64_t expected[LAST_STEP + 1];
    rig plain = make_rig();
    ASSERT_OK(hssbem_scene_set_budget(plain.scene, 0, iterations));
    for (uint32_t step = 1; step <= LAST_STEP; step++) {
        act(&plain, step);
        expected[step] = observe(&plain);
    }
    take_down(&plain);

    rig r = make_rig();
    ASSERT_OK(hssbem_scene_set_budget(r.scene, 0, iterations));
    hssbem_snapshot *snapshot;
    ASSERT_OK(hssbem_snapshot_create(r.scene, &snapshot));
    for (uint32_t step = 1; step <= SAVED_STEP; step++) {
        act(&r, step);
        ck_assert_uint_eq(observe(&r), expected[step]);
    }
    ASSERT_OK(hssbem_snapshot_save(snapshot));
    const size_t intact = hssbem_ties_intact_count(r.glue);
    ck_assert_int_eq(state_of_grasp(r.grasp), HSSBEM_GRASP_HOLDING);
    ck_assert_double_lt(tool_force(r.ball).x, -0.1 * tool_force(r.ball).z);
    for (size_t run = 0; run < 3; run++) {
        for (uint32_t step = SAVED_STEP + 1; step <= LAST_STEP; step++) {
            act(&r, step);
            ck_assert_msg(observe(&r) == expected[step], "run %zu differs in step %u", run, step);
        }
        ck_assert_uint_lt(hssbem_ties_intact_count(r.glue), intact);
        if (run == 1) {
            hssbem_scene_reset(r.scene);
            hssbem_body_reset(r.bar.body);
            ASSERT_OK(hssbem_body_add_forces(r.bar.body, 1, nodes_nearest(&r.bar, HOLD), (double[]){0, 0.1, 0}));
            ASSERT_OK(hssbem_tool_set_enabled(r.ball, 0));
            take_steps(r.scene, 2);
        }
        ASSERT_OK(hssbem_snapshot_restore(snapshot));
        ck_assert_uint_eq(observe(&r), expected[SAVED_STEP]);
    }
    take_down(&r);
    hssbem_snapshot_destroy(snapshot);
}
END_TEST

/* The force on a device that presses a little deeper than the ball, after a detour of the scene has been undone. */
static vec3 felt_after_detour(uint32_t detour_steps)
{
    rig r = make_rig();
    hssbem_haptics *haptics;
    hssbem_snapshot *snapshot;
    ASSERT_OK(hssbem_haptics_create(r.scene, r.ball, 30, 4000, 0, 0, &haptics));
    ASSERT_OK(hssbem_snapshot_create(r.scene, &snapshot));
    ASSERT_OK(hssbem_haptics_update(haptics, 0, (double[]){0.015, 0, 0.022}, NULL, NULL, NULL));
    for (uint32_t step = 1; step <= SAVED_STEP; step++) {
        act(&r, step);
    }
    ASSERT_OK(hssbem_snapshot_save(snapshot));
    for (uint32_t step = 1; step <= detour_steps; step++) {
        act(&r, SAVED_STEP + step);
    }
    if (detour_steps > 0) {
        ASSERT_OK(hssbem_snapshot_restore(snapshot));
    }
    act(&r, SAVED_STEP + 1);
    vec3 force;
    const vec3 deeper = {0.019, 0.001, 0.016};
    for (unsigned tick = 1; tick <= 50; tick++) {
        ASSERT_OK(hssbem_haptics_update(haptics, 1e-3 * tick, XYZ(deeper), NULL, INTO(force), NULL));
    }
    ASSERT_OK(hssbem_snapshot_restore(snapshot));
    ASSERT_FAILS(hssbem_haptics_update(haptics, 0.01, XYZ(deeper), NULL, NULL, NULL), HSSBEM_ERROR_ARGUMENT,
                 "backwards");
    hssbem_snapshot_destroy(snapshot);
    hssbem_haptics_destroy(haptics);
    take_down(&r);
    return force;
}

START_TEST(haptics_forget_a_detour_and_the_device_keeps_its_time)
{
    const vec3 expected = felt_after_detour(0);
    const vec3 felt = felt_after_detour(10);
    ck_assert_double_gt(expected.z, 0);
    ASSERT_NEAR(felt, expected, 0);
}
END_TEST

START_TEST(what_the_host_owns_is_not_put_back)
{
    rig r = make_rig();
    hssbem_snapshot *first;
    hssbem_snapshot *second;
    ASSERT_OK(hssbem_snapshot_create(r.scene, &first));
    ASSERT_OK(hssbem_snapshot_create(r.scene, &second));
    ASSERT_OK(hssbem_body_set_user_data(r.bar.body, &r));
    ASSERT_OK(hssbem_tool_set_user_data(r.ball, &r));
    /* A count of owners that came back would leak these two, and free the scene under the second snapshot. */
    hssbem_tool_destroy(r.forceps);
    hssbem_body_destroy(r.lobe.body);
    r.forceps = NULL;
    r.lobe.body = NULL;
    ASSERT_OK(hssbem_snapshot_restore(first));
    void *data[2];
    ASSERT_OK(hssbem_body_get_user_data(r.bar.body, &data[0]));
    ASSERT_OK(hssbem_tool_get_user_data(r.ball, &data[1]));
    ck_assert(data[0] == &r && data[1] == &r);
    hssbem_snapshot_destroy(first);
    take_down(&r);
    ASSERT_FAILS(hssbem_snapshot_restore(second), HSSBEM_ERROR_ARGUMENT, "have changed");
    hssbem_snapshot_destroy(second);
}
END_TEST

START_TEST(a_scene_that_is_made_up_otherwise_is_refused)
{
    rig r = make_rig();
    hssbem_snapshot *snapshot;
    ASSERT_OK(hssbem_snapshot_create(r.scene, &snapshot));
    switch (_i) {
    case 0:
        ASSERT_OK(hssbem_scene_remove_tool(r.scene, r.ball));
        break;
    case 1:
        ASSERT_OK(hssbem_scene_remove_body(r.scene, r.lobe.body));
        ASSERT_OK(hssbem_scene_add_body(r.scene, r.lobe.body));
        break;
    case 2:
        ASSERT_OK(hssbem_scene_reserve_contacts(r.scene, 50));
        break;
    case 3:
        ASSERT_OK(hssbem_body_reserve_releases(r.bar.body, RELEASES + 1));
        break;
    default: /* The new grasp is as large as the old, and is likely to lie where that did. */
        hssbem_grasp_destroy(r.grasp);
        ASSERT_OK(hssbem_grasp_create(r.scene, r.ball, 0, 0, &r.grasp));
    }
    ASSERT_FAILS(hssbem_snapshot_restore(snapshot), HSSBEM_ERROR_ARGUMENT, "have changed");
    ASSERT_FAILS(hssbem_snapshot_save(snapshot), HSSBEM_ERROR_ARGUMENT, "have changed");
    ASSERT_FAILS(hssbem_snapshot_restore(NULL), HSSBEM_ERROR_ARGUMENT, "NULL");
    take_steps(r.scene, 1);
    hssbem_snapshot_destroy(snapshot);
    take_down(&r);
}
END_TEST

static hssbem_status make_and_destroy(void *scene)
{
    hssbem_snapshot *snapshot = NULL;
    const hssbem_status status = hssbem_snapshot_create(scene, &snapshot);
    hssbem_snapshot_destroy(snapshot);
    return status;
}

static size_t allocations;

static void *counting_calloc(size_t count, size_t size)
{
    allocations++;
    return calloc(count, size);
}

START_TEST(only_making_a_snapshot_allocates)
{
    rig r = make_rig();
    fail_each_allocation(make_and_destroy, r.scene);
    hssbem_snapshot *snapshot;
    ASSERT_OK(hssbem_snapshot_create(r.scene, &snapshot));
    ck_assert_uint_gt(hssbem_snapshot_byte_count(snapshot), r.bar.count * sizeof(vec3));
    ck_assert_uint_eq(hssbem_snapshot_byte_count(NULL), 0);
    const allocator usual = hsb_allocator;
    hsb_allocator.allocate_zeroed = counting_calloc;
    const unsigned failures = hssbem_snapshot_save(snapshot) | hssbem_snapshot_restore(snapshot);
    hsb_allocator = usual;
    ck_assert_uint_eq(failures, 0);
    ck_assert_uint_eq(allocations, 0);
    hssbem_snapshot_destroy(snapshot);
    take_down(&r);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, replays_have_the_bits_of_a_run_that_was_never_saved, 0, 2);
    tcase_add_test(tests, haptics_forget_a_detour_and_the_device_keeps_its_time);
    tcase_add_test(tests, what_the_host_owns_is_not_put_back);
    tcase_add_loop_test(tests, a_scene_that_is_made_up_otherwise_is_refused, 0, 5);
    tcase_add_test(tests, only_making_a_snapshot_allocates);
}
