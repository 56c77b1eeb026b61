/* Each part of an instrument feels its own load, and together they feel the whole. */
#include "surgery/table.h"

static const double HALF_THICKNESS = 0.004;
static const double JAW_RADIUS = 0.004;
static const vec3 HOLD = {0.05, 0, 0};

typedef struct load {
    vec3 force;
    vec3 torque;
} load;

static organ add_lobe(hssbem_scene *scene)
{
    return add_block(scene, (vec3){0, -HALF_THICKNESS, -0.015}, (vec3){0.06, HALF_THICKNESS, 0.015}, (vec3){12, 1, 6},
                     0.45, 0);
}

static load load_on_part(const hssbem_tool *tool, size_t part)
{
    load felt;
    ASSERT_OK(hssbem_tool_get_part_force(tool, part, INTO(felt.force), INTO(felt.torque)));
    return felt;
}

static void assert_jaws_sum_to_whole(const hssbem_tool *forceps)
{
    const load jaws[2] = {load_on_part(forceps, 0), load_on_part(forceps, 1)};
    load whole;
    ASSERT_OK(hssbem_tool_get_force(forceps, INTO(whole.force), INTO(whole.torque)));
    ASSERT_NEAR(vec3_add(jaws[0].force, jaws[1].force), whole.force, 1e-12);
    ASSERT_NEAR(vec3_add(jaws[0].torque, jaws[1].torque), whole.torque, 1e-14);
}

START_TEST(only_the_jaw_that_touches_feels_the_anchors)
{
    hssbem_scene *const scene = new_scene();
    organ lobe = add_lobe(scene);
    hssbem_tool *const forceps = add_forceps(scene, JAW_RADIUS, 0.02, HOLD);
    send_tool(forceps, placed_at(vec3_add(HOLD, (vec3){0, 0.014, 0})));
    take_steps(scene, 5);
    read_organ(&lobe);
    const vec3 reaction = anchor_force(&lobe);
    ck_assert_double_lt(reaction.y, 0);
    ASSERT_NEAR(load_on_part(forceps, 1).force, reaction, 0.02 * vec3_length(reaction));
    ck_assert_double_eq(vec3_length(load_on_part(forceps, 0).force), 0);
    assert_jaws_sum_to_whole(forceps);

    ASSERT_OK(hssbem_tool_get_part_force(forceps, 1, NULL, NULL));
    ASSERT_FAILS(hssbem_tool_get_part_force(forceps, 2, NULL, NULL), HSSBEM_ERROR_ARGUMENT, "part 2");
    ASSERT_FAILS(hssbem_tool_get_part_force(NULL, 0, NULL, NULL), HSSBEM_ERROR_ARGUMENT, "NULL");
    hssbem_tool_destroy(forceps);
    destroy_organ(&lobe);
    hssbem_scene_destroy(scene);
}
END_TEST

START_TEST(jaws_share_a_pull_and_feel_opposite_squeezes)
{
    hssbem_scene *const scene = new_scene();
    organ lobe = add_lobe(scene);
    hssbem_tool *const forceps = add_forceps(scene, JAW_RADIUS, HALF_THICKNESS + JAW_RADIUS + 1e-4, HOLD);
    hssbem_grasp *grasp;
    ASSERT_OK(hssbem_grasp_create(scene, forceps, 0, 1, &grasp));
    ASSERT_OK(hssbem_grasp_attach(grasp));
    send_tool(forceps, placed_at(vec3_add(HOLD, (vec3){0.002, 0, 0})));
    take_steps(scene, 5);
    read_organ(&lobe);
    const double pull = anchor_force(&lobe).x;
    ck_assert_double_lt(pull, 0);
    for (size_t jaw = 0; jaw < 2; jaw++) {
        ck_assert_double_eq_tol(load_on_part(forceps, jaw).force.x, pull / 2, -0.1 * pull);
    }
    assert_jaws_sum_to_whole(forceps);

    set_jaws(forceps, HALF_THICKNESS + JAW_RADIUS - 0.001);
    take_steps(scene, 5);
    const double squeeze = load_on_part(forceps, 0).force.y;
    ck_assert_double_gt(squeeze, -0.5 * pull);
    ck_assert_double_eq_tol(load_on_part(forceps, 1).force.y, -squeeze, 0.05 * squeeze);
    assert_jaws_sum_to_whole(forceps);
    hssbem_grasp_destroy(grasp);
    hssbem_tool_destroy(forceps);
    destroy_organ(&lobe);
    hssbem_scene_destroy(scene);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, only_the_jaw_that_touches_feels_the_anchors);
    tcase_add_test(tests, jaws_share_a_pull_and_feel_opposite_squeezes);
}
