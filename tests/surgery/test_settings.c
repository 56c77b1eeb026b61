/* Ties, grasps and haptics: their settings are read back, and firm ones follow a modulus that changes. */
#include "surgery/table.h"

static const vec3 HOLD = {0.05, 0, 0};
static const double STIFFER = 1000;

static organ add_lobe(hssbem_scene *scene, double anchored_below)
{
    return add_block(scene, (vec3){0, -0.004, -0.015}, (vec3){0.06, 0.004, 0.015}, (vec3){12, 1, 6}, 0, anchored_below);
}

/* Returns how many nodes lie at this x. */
static size_t find_section(const organ *o, double x, uint32_t *nodes)
{
    size_t count = 0;
    for (uint32_t node = 0; node < o->count; node++) {
        nodes[count] = node;
        count += fabs(o->positions[node].x - x) < 1e-9;
    }
    return count;
}

/* The far end is glued, to the world or to a second lobe, and the anchors pull away: the force is E A d / L. */
static double pull_on_firm_ties(bool joins_bodies, bool is_stiffened_first)
{
    hssbem_scene *const scene = new_scene();
    organ lobes[2] = {add_lobe(scene, 0), add_block(joins_bodies ? scene : NULL, (vec3){0.06, -0.004, -0.015},
                                                    (vec3){0.07, 0.004, 0.015}, (vec3){1, 1, 3}, 0, 1)};
    uint32_t *const nodes = TEST_ARRAY(lobes[0].count, uint32_t);
    const size_t count = find_section(&lobes[0], 0.06, nodes);
    hssbem_ties *ties = NULL;
    for (size_t call = 0; call < 2; call++) {
        if (call != is_stiffened_first) {
            ASSERT_OK(hssbem_body_set_young(lobes[0].body, STIFFER * ORGAN_YOUNG));
            ASSERT_OK(hssbem_body_set_young(lobes[1].body, STIFFER * ORGAN_YOUNG));
        } else if (joins_bodies) {
            ASSERT_OK(hssbem_ties_create_adhesion(scene, lobes[0].body, lobes[1].body, 1e-4, 0, &ties));
        } else {
            ASSERT_OK(hssbem_ties_create_adhesion_to_world(scene, lobes[0].body, count, nodes, 0, &ties));
        }
    }
    shift_anchors(&lobes[0], (vec3){-1e-4, 0, 0});
    take_steps(scene, 2);
    vec3 force;
    ASSERT_OK(hssbem_ties_get_total(ties, INTO(force), NULL));
    hssbem_ties_destroy(ties);
    hssbem_scene_destroy(scene);
    destroy_organ(&lobes[0]);
    destroy_organ(&lobes[1]);
    return force.x;
}

START_TEST(firm_ties_follow_a_modulus_that_is_set_after_them)
{
    const double expected = STIFFER * ORGAN_YOUNG * 0.008 * 0.03 * 1e-4 / 0.06;
    const double force = pull_on_firm_ties(_i, false);
    ck_assert_double_eq_tol(force, expected, 0.02 * expected);
    ck_assert_double_eq_tol(force, pull_on_firm_ties(_i, true), 1e-6 * expected);
}
END_TEST

/* Under a given motion, the force is proportional to the modulus. */
START_TEST(a_grasp_follows_a_modulus_that_is_set_while_it_holds)
{
    hssbem_scene *const scene = new_scene();
    organ lobe = add_lobe(scene, 0);
    hssbem_tool *const forceps = add_forceps(scene, 0.004, 0.0081, HOLD);
    hssbem_grasp *grasp;
    ASSERT_OK(hssbem_grasp_create(scene, forceps, 0, 1, &grasp));
    ASSERT_OK(hssbem_grasp_attach(grasp));
    send_tool(forceps, placed_at(vec3_add(HOLD, (vec3){1e-4, 0, 0})));
    take_steps(scene, 2);
    const vec3 expected = vec3_scale(STIFFER, tool_force(forceps));
    ck_assert_double_lt(expected.x, 0);
    ASSERT_OK(hssbem_body_set_young(lobe.body, STIFFER * ORGAN_YOUNG));
    take_steps(scene, 2);
    ASSERT_NEAR(tool_force(forceps), expected, 0.01 * vec3_length(expected));
    hssbem_grasp_destroy(grasp);
    hssbem_tool_destroy(forceps);
    hssbem_scene_destroy(scene);
    destroy_organ(&lobe);
}
END_TEST

/* Three ligaments of a length of 0.1 at rest are taut, slack and released. A taut one bears E (l / l0 - 1). */
START_TEST(all_ties_are_read_at_once)
{
    enum { COUNT = 3 };
    const double young = 1e4;
    const double area = 1e-6;
    hssbem_scene *const scene = new_scene();
    organ lobe = add_lobe(scene, 1);
    const uint32_t nodes[COUNT] = {0, 1, 2};
    vec3 points[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        points[i] = vec3_add(lobe.positions[i], (vec3){0, 0.1, 0});
    }
    hssbem_ties *ties;
    ASSERT_OK(hssbem_ties_create_ligaments_to_world(scene, lobe.body, COUNT, nodes, XYZ(points), young, area, &ties));
    const double wanted[COUNT] = {0.08, 0.2, 0.08};
    double lengths[COUNT];
    ASSERT_OK(hssbem_ties_get_lengths(ties, COUNT, lengths));
    ck_assert_double_eq_tol(lengths[1], 0.1, 1e-12);
    ASSERT_OK(hssbem_ties_set_lengths(ties, COUNT, wanted));
    ASSERT_OK(hssbem_ties_get_lengths(ties, COUNT, lengths));
    ck_assert_double_eq(relative_error(COUNT, lengths, wanted), 0);
    ASSERT_OK(hssbem_ties_release(ties, 1, nodes + 2));
    take_steps(scene, 2);

    hssbem_tie_state states[COUNT];
    vec3 ends[COUNT][2];
    vec3 forces[COUNT];
    double stresses[COUNT];
    ASSERT_OK(hssbem_ties_get_ties(ties, COUNT, states, INTO(ends), INTO(forces), stresses));
    for (size_t i = 0; i < COUNT; i++) {
        const double stress = i == 0 ? 0.25 * young : 0;
        ck_assert((states[i] == HSSBEM_TIE_INTACT) == (i < 2));
        ck_assert_double_eq_tol(stresses[i], stress, 1e-3 * young);
        ASSERT_NEAR(forces[i], ((vec3){0, stress * area, 0}), 1e-3 * young * area);
        ASSERT_NEAR(ends[i][0], lobe.positions[i], 1e-12);
        ASSERT_NEAR(ends[i][1], points[i], 1e-12);
    }
    ASSERT_OK(hssbem_ties_get_ties(ties, COUNT, NULL, NULL, NULL, NULL));
    ASSERT_FAILS(hssbem_ties_get_ties(ties, COUNT - 1, states, NULL, NULL, NULL), HSSBEM_ERROR_ARGUMENT, "ties");
    hssbem_ties_destroy(ties);
    hssbem_scene_destroy(scene);
    destroy_organ(&lobe);
}
END_TEST

START_TEST(settings_are_read_back_after_a_reset)
{
    hssbem_scene *const scene = new_scene();
    organ lobe = add_lobe(scene, 0);
    hssbem_tool *const forceps = add_forceps(scene, 0.004, 0.0081, HOLD);
    hssbem_ties *ties;
    hssbem_grasp *grasp;
    hssbem_haptics *haptics;
    ASSERT_OK(hssbem_ties_create_adhesion_to_world(scene, lobe.body, 1, &(uint32_t){0}, 0, &ties));
    ASSERT_OK(hssbem_grasp_create(scene, forceps, 0, 1, &grasp));
    ASSERT_OK(hssbem_haptics_create(scene, forceps, 8, 1500, 0, 0, &haptics));
    const double expected[2][4] = {{HUGE_VAL, HUGE_VAL, 0.1, 0.2}, {300, 2, 0.5, 0.25}};
    for (size_t k = 0; k < 2; k++) {
        double got[4];
        ASSERT_OK(hssbem_ties_get_strength(ties, got));
        ASSERT_OK(hssbem_grasp_get_slip_force(grasp, got + 1));
        ASSERT_OK(hssbem_haptics_get_stall(haptics, got + 2, got + 3));
        for (size_t i = 0; i < 4; i++) {
            ck_assert_double_eq(got[i], expected[k][i]);
        }
        ASSERT_OK(hssbem_ties_set_strength(ties, 300));
        ASSERT_OK(hssbem_grasp_set_slip_force(grasp, 2));
        ASSERT_OK(hssbem_haptics_set_stall(haptics, 0.5, 0.25));
        hssbem_scene_reset(scene);
    }
    hssbem_haptics_destroy(haptics);
    hssbem_grasp_destroy(grasp);
    hssbem_ties_destroy(ties);
    hssbem_tool_destroy(forceps);
    hssbem_scene_destroy(scene);
    destroy_organ(&lobe);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, firm_ties_follow_a_modulus_that_is_set_after_them, 0, 2);
    tcase_add_test(tests, a_grasp_follows_a_modulus_that_is_set_while_it_holds);
    tcase_add_test(tests, all_ties_are_read_at_once);
    tcase_add_test(tests, settings_are_read_back_after_a_reset);
}
