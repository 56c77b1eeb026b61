/* What is attached to a scene may outlive it, and holds on to nothing that was in it. */
#include "surgery/table.h"

START_TEST(members_of_a_destroyed_scene_join_another)
{
    hssbem_scene *const first = new_scene();
    organ bar = add_block(first, (vec3){0, -0.004, -0.01}, (vec3){0.04, 0.004, 0.01}, (vec3){4, 1, 2}, 0.45, 0);
    hssbem_tool *const forceps = add_forceps(first, 0.004, 0.0081, (vec3){0.03, 0, 0});
    hssbem_ties *glue;
    hssbem_grasp *grasp;
    hssbem_haptics *haptics;
    const uint32_t *const tip = nodes_nearest(&bar, (vec3){0.04, 0, 0});
    ASSERT_OK(hssbem_ties_create_adhesion_to_world(first, bar.body, 1, tip, 0, &glue));
    ASSERT_OK(hssbem_grasp_create(first, forceps, 0, 1, &grasp));
    ASSERT_OK(hssbem_haptics_create(first, forceps, 3, 400, 0, 0, &haptics));
    ASSERT_OK(hssbem_grasp_attach(grasp));
    ck_assert_int_eq(state_of_grasp(grasp), HSSBEM_GRASP_HOLDING);
    take_steps(first, 1);
    hssbem_scene_destroy(first);

    hssbem_scene *const second = new_scene();
    ASSERT_OK(hssbem_scene_add_body(second, bar.body));
    ASSERT_OK(hssbem_scene_add_tool(second, forceps));
    take_steps(second, 1);
    ck_assert_uint_eq(hssbem_ties_intact_count(glue), 0);
    vec3 ends[2];
    ASSERT_OK(hssbem_ties_get_tie(glue, 0, NULL, INTO(ends), NULL, NULL));
    ASSERT_NEAR(ends[1], bar.positions[*tip], 1e-12);
    ck_assert_int_eq(state_of_grasp(grasp), HSSBEM_GRASP_EMPTY);
    ASSERT_FAILS(hssbem_grasp_attach(grasp), HSSBEM_ERROR_ARGUMENT, "left the scene");
    ASSERT_OK(hssbem_haptics_update(haptics, 0, (double[]){0, 0, 1}, NULL, NULL, NULL));

    hssbem_ties_destroy(glue);
    hssbem_grasp_destroy(grasp);
    hssbem_haptics_destroy(haptics);
    ASSERT_FAILS(hssbem_scene_add_body(second, bar.body), HSSBEM_ERROR_ARGUMENT, "in a scene already");
    hssbem_scene_destroy(second);
    hssbem_tool_destroy(forceps);
    destroy_organ(&bar);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, members_of_a_destroyed_scene_join_another);
}
