/* What a scene keeps across a reset, how it judges a step, and what a host reads back from it. */
#include <string.h>

#include "base/pose.h"
#include "model/model.h"
#include "scene/stage.h"
#include "support/loadings.h"
#include "support/moving.h"

static const vec3 clear = {1.5, 0.1, 0.1};
static const vec3 pressed = {1.3, 0.15, 0.1};

START_TEST(a_reset_keeps_the_settings_and_replays_the_same_bits)
{
    stage set = make_stage(build_organ(bar_builder(2, 0.45, true, 4)), sphere_tool(0.4));
    hssbem_body *const body = set.subject.body;
    const double gravity[3] = {0, 1, -2};
    const double shift[3] = {0.01, 0.02, 0};
    ASSERT_OK(hssbem_body_set_young(body, 2000));
    ASSERT_OK(hssbem_body_set_gravity(body, gravity));
    ASSERT_OK(hssbem_body_set_pose(body, shift, NULL));
    ASSERT_OK(hssbem_body_set_damping(body, 0.5, 0.01));
    ASSERT_OK(hssbem_body_set_large_rotation(body, _i));
    ASSERT_OK(hssbem_tool_set_friction(set.tool, 0.4));
    const size_t size = set.subject.count * sizeof(vec3);
    vec3 *const first = TEST_ARRAY(set.subject.count, vec3);
    vec3 forces[2];
    for (size_t run = 0; run < 2; run++) {
        memcpy(first, set.subject.displacements, size);
        ASSERT_OK(hssbem_tool_move(set.tool, XYZ(clear), NULL));
        step_stage(&set);
        forces[run] = move_tool(&set, pressed, 6);
        ASSERT_OK(hssbem_tool_move(set.tool, XYZ(clear), NULL));
        hssbem_scene_reset(set.scene);
    }
    ck_assert_double_gt(forces[0].x, 0);
    ck_assert_mem_eq(&forces[0], &forces[1], sizeof(vec3));
    ck_assert_mem_eq(set.subject.displacements, first, size);

    double got[3];
    int is_on;
    ASSERT_OK(hssbem_body_get_young(body, got));
    ck_assert_double_eq(got[0], 2000);
    ASSERT_OK(hssbem_body_get_gravity(body, got));
    ck_assert_mem_eq(got, gravity, sizeof got);
    ASSERT_OK(hssbem_body_get_pose(body, got, NULL));
    ck_assert_mem_eq(got, shift, sizeof got);
    ASSERT_OK(hssbem_body_get_damping(body, got, got + 1));
    ck_assert(got[0] == 0.5 && got[1] == 0.01);
    ASSERT_OK(hssbem_body_get_large_rotation(body, &is_on));
    ck_assert_int_eq(is_on, _i);
    destroy_stage(&set);
}
END_TEST

/* The loose body has nothing to do, and must not excuse the strict one. It comes first in the scene, or last. */
START_TEST(a_step_is_judged_by_each_bodys_own_tolerance)
{
    const double tolerance = 1e-4;
    organ strict = make_organ(crescent_mesh(200), (organ_recipe){0.45, -2.5, tolerance, NULL});
    organ loose =
        make_organ(shifted_mesh(sphere_mesh(1, 40), (vec3){0, 0, 20}), (organ_recipe){0.45, -0.3, 0.05, NULL});
    make_linear(&strict);
    stage set = make_stage(_i ? loose : strict, NULL);
    ASSERT_OK(hssbem_scene_add_body(set.scene, _i ? strict.body : loose.body));
    const node_load *const loads = make_loading(&strict, DENT, 0.3, 4);
    const organ expected = solve_densely(&strict, dense_stiffness(&strict), loads);
    for (uint32_t node = 0; node < strict.count; node++) {
        ASSERT_OK(hssbem_body_set_displacements(strict.body, loads[node].is_given, &node, XYZ(loads[node].target)));
    }
    ASSERT_OK(hssbem_scene_set_budget(set.scene, 0, 1));
    bool has_passed_between = false;
    for (size_t step = 0; step == 0 || !is_finished(set.scene); step++) {
        ck_assert_uint_lt(step, 1000);
        step_stage(&set);
        double error;
        ASSERT_OK(hssbem_body_get_convergence(strict.body, NULL, &error));
        ck_assert(is_finished(set.scene) == (error <= tolerance));
        ck_assert(hssbem_body_has_converged(strict.body) == (error <= tolerance));
        ck_assert(hssbem_body_has_converged(loose.body));
        has_passed_between |= error > tolerance && error < 0.05;
    }
    ck_assert(has_passed_between);
    read_organ(&strict);
    ck_assert_double_le(compare_answers(&strict, &expected, loads).displacement, tolerance);
    destroy_organ(_i ? &strict : &loose);
    destroy_stage(&set);
}
END_TEST

START_TEST(a_body_is_in_one_scene_at_a_time)
{
    organ ball = make_ball(40);
    hssbem_scene *scenes[2];
    ASSERT_OK(hssbem_scene_create(&scenes[0]));
    ASSERT_OK(hssbem_scene_create(&scenes[1]));
    ASSERT_OK(hssbem_scene_add_body(scenes[0], ball.body));
    ASSERT_FAILS(hssbem_scene_add_body(scenes[1], ball.body), HSSBEM_ERROR_ARGUMENT, "already");
    ASSERT_OK(hssbem_scene_step(scenes[1], STAGE_SECONDS));
    ASSERT_OK(hssbem_scene_remove_body(scenes[0], ball.body));
    ASSERT_OK(hssbem_scene_add_body(scenes[1], ball.body));
    ASSERT_FAILS(hssbem_scene_add_body(scenes[0], ball.body), HSSBEM_ERROR_ARGUMENT, "already");
    hssbem_scene_destroy(scenes[1]);
    ASSERT_OK(hssbem_scene_add_body(scenes[0], ball.body));
    hssbem_scene_destroy(scenes[0]);
    destroy_organ(&ball);
}
END_TEST

/* The call writes this value through its last argument. */
#define ASSERT_GIVES(type, expected, call, ...)                                                                        \
    do {                                                                                                               \
        type got;                                                                                                      \
        ASSERT_OK(call(__VA_ARGS__, &got));                                                                            \
        ck_assert_msg(got == (expected), "%s does not give %s", #call, #expected);                                     \
    } while (0)

START_TEST(a_scenes_settings_are_read_back)
{
    stage set = make_stage(make_ball(40), sphere_tool(1));
    organ other = organ_of_model(hssbem_model_share(set.subject.model));
    hssbem_scene *const scene = set.scene;
    hssbem_body *const body = set.subject.body;
    ASSERT_FAILS(hssbem_scene_get_body_enabled(scene, other.body, &(int){0}), HSSBEM_ERROR_ARGUMENT, "scene");
    ASSERT_OK(hssbem_scene_add_body(scene, other.body));
    ASSERT_OK(hssbem_tool_set_friction(set.tool, 0.25));
    ASSERT_OK(hssbem_scene_set_body_enabled(scene, other.body, 0));
    ASSERT_OK(hssbem_scene_set_tool_collides(scene, set.tool, other.body, 0));
    ASSERT_OK(hssbem_scene_set_bodies_collide(scene, body, other.body, 0));
    ASSERT_OK(hssbem_scene_set_tool_friction(scene, set.tool, other.body, 0.5));
    ASSERT_OK(hssbem_scene_set_bodies_friction(scene, body, other.body, 0.75));
    ASSERT_OK(hssbem_scene_set_budget(scene, 2, 30));
    hssbem_scene_reset(scene);
    ASSERT_GIVES(int, 1, hssbem_scene_get_body_enabled, scene, body);
    ASSERT_GIVES(int, 0, hssbem_scene_get_body_enabled, scene, other.body);
    ASSERT_GIVES(int, 1, hssbem_scene_get_tool_collides, scene, set.tool, body);
    ASSERT_GIVES(int, 0, hssbem_scene_get_tool_collides, scene, set.tool, other.body);
    ASSERT_GIVES(int, 1, hssbem_scene_get_bodies_collide, scene, body, body);
    ASSERT_GIVES(int, 0, hssbem_scene_get_bodies_collide, scene, other.body, body);
    ASSERT_GIVES(double, 0.25, hssbem_scene_get_tool_friction, scene, set.tool, body);
    ASSERT_GIVES(double, 0.5, hssbem_scene_get_tool_friction, scene, set.tool, other.body);
    ASSERT_GIVES(double, 0, hssbem_scene_get_bodies_friction, scene, body, body);
    ASSERT_GIVES(double, 0.75, hssbem_scene_get_bodies_friction, scene, other.body, body);
    double seconds;
    ASSERT_GIVES(size_t, 30, hssbem_scene_get_budget, scene, &seconds);
    ck_assert_double_eq(seconds, 2);
    destroy_organ(&other);
    destroy_stage(&set);
}
END_TEST

START_TEST(a_tools_settings_are_read_back)
{
    hssbem_tool *const ball = sphere_tool(1);
    ASSERT_GIVES(double, 0, hssbem_tool_get_friction, ball);
    ASSERT_GIVES(int, 1, hssbem_tool_get_enabled, ball);
    ASSERT_GIVES(void *, NULL, hssbem_tool_get_user_data, ball);
    hssbem_tool *pair;
    ASSERT_OK(hssbem_tool_set_friction(ball, 0.25));
    ASSERT_OK(hssbem_tool_set_sinking(ball, 0.125));
    ASSERT_OK(hssbem_tool_set_enabled(ball, 0));
    ASSERT_OK(hssbem_tool_set_user_data(ball, (void *)&pair));
    ASSERT_GIVES(double, 0.25, hssbem_tool_get_friction, ball);
    ASSERT_GIVES(double, 0.125, hssbem_tool_get_sinking, ball);
    ASSERT_GIVES(int, 0, hssbem_tool_get_enabled, ball);
    ASSERT_GIVES(void *, (void *)&pair, hssbem_tool_get_user_data, ball);

    const double placed[7] = {1, 2, 3, 0.5, 0.5, -0.5, 0.5};
    double got[7];
    ASSERT_OK(hssbem_tool_teleport(ball, placed, placed + 3));
    ASSERT_OK(hssbem_tool_create_instrument(2, (hssbem_tool *[]){ball, ball}, &pair));
    ck_assert(hssbem_tool_part_count(NULL) == 0 && hssbem_tool_part_count(ball) == 1);
    ck_assert_uint_eq(hssbem_tool_part_count(pair), 2);
    ASSERT_OK(hssbem_tool_get_part_pose(pair, 1, got, got + 3));
    ck_assert_mem_eq(got, placed, sizeof got);
    ASSERT_FAILS(hssbem_tool_get_part_pose(pair, 2, NULL, NULL), HSSBEM_ERROR_ARGUMENT, "part 2");
    hssbem_tool_destroy(pair);
    hssbem_tool_destroy(ball);
}
END_TEST

START_TEST(all_contacts_at_once_are_the_single_ones_and_balance_the_anchors)
{
    stage set = make_stage(make_ball(200), plane_tool());
    ASSERT_OK(hssbem_scene_get_contacts(set.scene, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL));
    ASSERT_OK(hssbem_tool_teleport(set.tool, XYZ(clear), NULL));
    move_tool(&set, (vec3){0.85, 0, 0}, 5);
    const size_t count = hssbem_scene_contact_count(set.scene);
    ck_assert_uint_gt(count, 1);
    vec3 *const vectors = TEST_ARRAY(3 * count, vec3);
    double *const pressures = TEST_ARRAY(count, double);
    int *const slides = TEST_ARRAY(count, int);
    hssbem_body **const bodies = TEST_ARRAY(2 * count, hssbem_body *);
    hssbem_tool **const tools = TEST_ARRAY(count, hssbem_tool *);
    ASSERT_OK(hssbem_scene_get_contacts(set.scene, count, INTO(vectors[0]), INTO(vectors[count]),
                                        INTO(vectors[2 * count]), pressures, slides, bodies, tools, bodies + count));
    vec3 sum = anchor_force(&set.subject);
    for (size_t i = 0; i < count; i++) {
        vec3 single[3];
        double pressure;
        int does_slide;
        ASSERT_OK(hssbem_scene_get_contact(set.scene, i, INTO(single[0]), INTO(single[1]), INTO(single[2]), &pressure,
                                           &does_slide));
        for (size_t k = 0; k < 3; k++) {
            ck_assert_mem_eq(&vectors[k * count + i], &single[k], sizeof(vec3));
        }
        ck_assert(pressures[i] == pressure && slides[i] == does_slide);
        ck_assert(bodies[i] == set.subject.body && tools[i] == set.tool && bodies[count + i] == NULL);
        sum = vec3_add(sum, vectors[2 * count + i]);
    }
    ck_assert_double_le(vec3_length(sum), 1e-3 * vec3_length(anchor_force(&set.subject)));
    ASSERT_OK(hssbem_scene_get_contacts(set.scene, count, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL));
    ASSERT_FAILS(hssbem_scene_get_contacts(set.scene, count - 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
                 HSSBEM_ERROR_ARGUMENT, "contacts");
    destroy_stage(&set);
}
END_TEST

/* A step of a scene may solve several times, and the velocity is still that over the whole step. */
START_TEST(velocities_span_a_whole_step)
{
    stage set = make_stage(make_ball(200), plane_tool());
    const organ *const o = &set.subject;
    ASSERT_OK(hssbem_tool_teleport(set.tool, XYZ(clear), NULL));
    move_tool(&set, (vec3){0.95, 0, 0}, 2);
    vec3 *const expected = memcpy(TEST_ARRAY(o->count, vec3), o->displacements, o->count * sizeof(vec3));
    move_tool(&set, (vec3){0.6, 0, 0}, 1);
    for (size_t node = 0; node < o->count; node++) {
        expected[node] = vec3_scale(1 / STAGE_SECONDS, vec3_sub(o->displacements[node], expected[node]));
    }
    vec3 *const velocities = TEST_ARRAY(o->count, vec3);
    ASSERT_OK(hssbem_body_get_velocities(o->body, o->count, INTO(velocities[0])));
    ck_assert_double_le(relative_error(3 * o->count, XYZ(velocities[0]), XYZ(expected[0])), 1e-12);
    destroy_stage(&set);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_reset_keeps_the_settings_and_replays_the_same_bits, 0, 2);
    tcase_add_loop_test(tests, a_step_is_judged_by_each_bodys_own_tolerance, 0, 2);
    tcase_add_test(tests, a_body_is_in_one_scene_at_a_time);
    tcase_add_test(tests, a_scenes_settings_are_read_back);
    tcase_add_test(tests, a_tools_settings_are_read_back);
    tcase_add_test(tests, all_contacts_at_once_are_the_single_ones_and_balance_the_anchors);
    tcase_add_test(tests, velocities_span_a_whole_step);
}
