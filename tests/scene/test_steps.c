/* What holds for every step: its budget, its room, its bits, and no allocation. */
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "scene/stage.h"

enum { TOOL_COUNT = 3 };

/* Two balls that nearly touch, and tools that wander among them. */
typedef struct theatre {
    stage set;
    organ other;
    hssbem_tool *tools[TOOL_COUNT];
    vec3 positions[TOOL_COUNT];
    vec3 velocities[TOOL_COUNT];
    uint64_t seed;
} theatre;

static theatre open_theatre(void)
{
    theatre play = {.set = make_stage(make_ball(240), NULL),
                    .other = make_anchored(shifted_mesh(sphere_mesh(0.8, 160), (vec3){0, 1.8, 0}), -0.3),
                    .tools = {sphere_tool(0.5), capsule_tool(0.05, (vec3){0}, (vec3){1.5, 0, 0}),
                              mesh_tool(box_mesh((vec3){0.4, 0.3, 0.6}, 1, 1, 1), HSSBEM_MESH_SOLID)}};
    ASSERT_OK(hssbem_scene_add_body(play.set.scene, play.other.body));
    ASSERT_OK(hssbem_scene_set_bodies_friction(play.set.scene, play.other.body, play.set.subject.body, 0.1));
    for (size_t k = 0; k < TOOL_COUNT; k++) {
        ASSERT_OK(hssbem_tool_set_friction(play.tools[k], 0.2 * (double)k));
        ASSERT_OK(hssbem_scene_add_tool(play.set.scene, play.tools[k]));
    }
    return play;
}

static void close_theatre(theatre *play)
{
    destroy_stage(&play->set);
    destroy_organ(&play->other);
    for (size_t k = 0; k < TOOL_COUNT; k++) {
        hssbem_tool_destroy(play->tools[k]);
    }
}

static vec3 home_of(size_t tool)
{
    return (vec3){tool == 0 ? 1.5 : 1.1, 0.6 * (double)tool - 0.4, tool == 1 ? 0.4 : -0.2};
}

static void rewind_theatre(theatre *play)
{
    hssbem_scene_reset(play->set.scene);
    play->seed = 1;
    for (size_t k = 0; k < TOOL_COUNT; k++) {
        play->positions[k] = vec3_add(home_of(k), (vec3){1, 0, 0});
        play->velocities[k] = (vec3){0, 0, 0};
    }
}

/* Check's own assertions allocate, so it returns the sum of the sizes of the forces, or NaN if a call fails. */
static double wander(theatre *play, double seconds)
{
    unsigned failed = 0;
    for (size_t k = 0; k < TOOL_COUNT; k++) {
        double kick[3];
        for (size_t axis = 0; axis < 3; axis++) {
            kick[axis] = 0.04 * random_signed(&play->seed);
        }
        const vec3 pull = vec3_add_scaled(vec3_load(kick), 0.03, vec3_sub(home_of(k), play->positions[k]));
        play->velocities[k] = vec3_add_scaled(pull, 0.85, play->velocities[k]);
        const vec3 at = play->positions[k] = vec3_add(play->positions[k], play->velocities[k]);
        failed |= hssbem_tool_move(play->tools[k], XYZ(at), (double[]){1, at.x, 0.3 * at.z, 0.1 * at.y});
    }
    failed |= hssbem_scene_step(play->set.scene, seconds);
    double sum = 0;
    for (size_t k = 0; k < TOOL_COUNT; k++) {
        vec3 felt[2];
        failed |= hssbem_tool_get_force(play->tools[k], INTO(felt[0]), INTO(felt[1]));
        sum += vec3_length(felt[0]) + vec3_length(felt[1]);
    }
    return failed == 0 ? sum : (double)NAN;
}

static size_t allocations;

static void *counting_calloc(size_t count, size_t size)
{
    allocations++;
    return calloc(count, size);
}

START_TEST(minutes_of_random_motion_allocate_nothing_and_end_at_rest)
{
    const size_t step_count = _i ? 6000 : 1200; /* That is ten minutes, or two. */
    theatre play = open_theatre();
    rewind_theatre(&play);
    const allocator usual = hsb_allocator;
    hsb_allocator.allocate_zeroed = counting_calloc;
    size_t touching = 0;
    double largest = 0;
    for (size_t i = 0; i < step_count; i++) {
        const double felt = wander(&play, 0.1);
        read_organ(&play.set.subject);
        ck_assert_msg(isfinite(felt), "step %zu", i);
        touching += felt > 0;
        largest = fmax(largest, largest_displacement(&play.set.subject));
    }
    hsb_allocator = usual;
    ck_assert_uint_eq(allocations, 0);
    ck_assert_uint_gt(touching, step_count / 2);
    ck_assert_double_lt(largest, 2); /* no more than the tools have gone in */
    for (size_t k = 0; k < TOOL_COUNT; k++) {
        ASSERT_OK(hssbem_tool_move(play.tools[k], (double[]){10, play.positions[k].y, play.positions[k].z}, NULL));
    }
    step_stage(&play.set);
    read_organ(&play.other);
    ck_assert_double_lt(largest_displacement(&play.set.subject) + largest_displacement(&play.other), 1e-9);
    close_theatre(&play);
}
END_TEST

START_TEST(a_replay_under_a_budget_of_iterations_gives_the_same_bits)
{
    enum { STEP_COUNT = 150, BUDGET = 12 };
    double felt[3][STEP_COUNT];
    theatre plays[2] = {open_theatre(), open_theatre()};
    for (size_t run = 0; run < 3; run++) {
        theatre *const play = &plays[run % 2]; /* a new scene, another, and the first after a reset */
        rewind_theatre(play);
        ASSERT_OK(hssbem_scene_set_budget(play->set.scene, 0, BUDGET));
        for (size_t i = 0; i < STEP_COUNT; i++) {
            size_t iterations;
            felt[run][i] = wander(play, STAGE_SECONDS);
            ASSERT_OK(hssbem_scene_get_convergence(play->set.scene, &iterations, NULL, NULL));
            ck_assert_uint_le(iterations, BUDGET);
            ck_assert_double_eq(felt[run][i], felt[0][i]);
        }
    }
    close_theatre(&plays[0]);
    close_theatre(&plays[1]);
}
END_TEST

START_TEST(steps_that_run_out_of_their_budget_go_on_to_the_same_answer)
{
    stage set = make_stage(make_ball(400), NULL);
    const vec3 goal = {1.3, 0.1, 0};
    replace_tool(&set, sphere_tool(0.6), (vec3){3, 0.1, 0});
    const vec3 expected = move_tool(&set, goal, 1);
    const vec3 stopped = tool_position(set.tool);
    ck_assert(is_finished(set.scene));

    replace_tool(&set, sphere_tool(0.6), (vec3){3, 0.1, 0});
    ASSERT_OK(hssbem_scene_set_budget(set.scene, _i == 0 ? 1e-9 : 0, _i == 0 ? 0 : 2));
    move_tool(&set, goal, 1);
    ck_assert(!is_finished(set.scene));
    for (size_t i = 0; i < 200 && !is_finished(set.scene); i++) {
        step_stage(&set);
    }
    ck_assert(is_finished(set.scene) && vec3_distance(tool_position(set.tool), stopped) < 0.005);
    ck_assert_double_lt(vec3_distance(tool_force(set.tool), expected), 0.02 * expected.x);
    destroy_stage(&set);
}
END_TEST

START_TEST(a_step_with_too_little_capacity_is_late_and_never_wrong)
{
    stage set = make_stage(make_ball(400), NULL);
    const vec3 goal = {0.8, 0, 0};
    replace_tool(&set, plane_tool(), goal);
    const double whole = move_tool(&set, goal, 1).x;
    ck_assert_uint_gt(hssbem_scene_contact_count(set.scene), 8);

    ASSERT_OK(hssbem_scene_reserve_contacts(set.scene, 6));
    hssbem_scene_reset(set.scene);
    const double part = move_tool(&set, goal, 3).x;
    ck_assert(!is_finished(set.scene) && hssbem_scene_contact_count(set.scene) <= 6);
    ck_assert(part > 0 && part < whole);
    const uint32_t top = nodes_nearest(&set.subject, (vec3){1, 0, 0})[0];
    ck_assert_double_lt(deformed_position(&set.subject, top).x, tool_position(set.tool).x);

    ASSERT_OK(hssbem_scene_reserve_contacts(set.scene, 0));
    ck_assert_double_eq_tol(move_tool(&set, goal, 1).x / whole, 1, 0.01);
    destroy_stage(&set);
}
END_TEST

START_TEST(two_planes_that_pass_each_other_leave_a_bounded_answer)
{
    stage set = make_stage(make_ball(200), NULL);
    hssbem_tool *planes[2];
    ASSERT_OK(hssbem_scene_set_budget(set.scene, 0, _i == 0 ? 0 : 20));
    if (_i == 1) { /* Newton's method, cut short on a body that is crushed flat, does not keep to this bound. */
        make_linear(&set.subject);
    }
    for (size_t k = 0; k < 2; k++) {
        ASSERT_OK(hssbem_tool_create_plane((double[]){0, k == 0 ? 1 : -1, 0}, &planes[k]));
        ASSERT_OK(hssbem_scene_add_tool(set.scene, planes[k]));
    }
    for (size_t i = 0; i <= 60; i++) {
        const double gap = fmax(fabs(0.05 * (double)i - 1.5) - 0.4, -0.2);
        ASSERT_OK(hssbem_tool_move(planes[0], (double[]){0, -gap, 0}, NULL));
        ASSERT_OK(hssbem_tool_move(planes[1], (double[]){0, gap, 0}, NULL));
        step_stage(&set);
        ck_assert_msg(largest_displacement(&set.subject) < 10, "step %zu: %g", i, largest_displacement(&set.subject));
    }
    step_stage(&set);
    ck_assert_double_eq(largest_displacement(&set.subject), 0);
    hssbem_tool_destroy(planes[0]);
    hssbem_tool_destroy(planes[1]);
    destroy_stage(&set);
}
END_TEST

START_TEST(the_answer_does_not_depend_on_the_unit_or_the_place)
{
    double forces[2];
    for (size_t k = 0; k < 2; k++) {
        const double unit = k == 0 ? 1 : 1e-3;
        const vec3 centre = k == 0 ? (vec3){0, 0, 0} : (vec3){50, -20, 10};
        stage set =
            make_stage(make_anchored(shifted_mesh(sphere_mesh(unit, 300), centre), centre.x - 0.3 * unit), NULL);
        replace_tool(&set, sphere_tool(0.3 * unit), vec3_add_scaled(centre, unit, (vec3){2, 0, 0}));
        ASSERT_OK(hssbem_tool_set_friction(set.tool, 0.2));
        forces[k] = move_tool(&set, vec3_add_scaled(centre, unit, (vec3){1.1, 0.2, 0}), 10).x / (unit * unit);
        destroy_stage(&set);
    }
    ck_assert_double_eq_tol(forces[1] / forces[0], 1, 0.01);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_SWEEP(tests, minutes_of_random_motion_allocate_nothing_and_end_at_rest, 2, 0);
    tcase_add_test(tests, a_replay_under_a_budget_of_iterations_gives_the_same_bits);
    tcase_add_loop_test(tests, steps_that_run_out_of_their_budget_go_on_to_the_same_answer, 0, 2);
    tcase_add_test(tests, a_step_with_too_little_capacity_is_late_and_never_wrong);
    tcase_add_loop_test(tests, two_planes_that_pass_each_other_leave_a_bounded_answer, 0, 2);
    tcase_add_test(tests, the_answer_does_not_depend_on_the_unit_or_the_place);
}
