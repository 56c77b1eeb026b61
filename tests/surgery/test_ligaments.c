/* Ligaments against springs in series, and the life of a set of ties. */
#include "surgery/table.h"

static const double YOUNG = 1e5;
static const double AREA = 1e-5;

typedef struct rig {
    hssbem_scene *scene;
    organ bar;
    uint32_t tip;
    vec3 hook;
    hssbem_ties *ties;
} rig;

/* A bar whose tip is tied to a hook this far beyond it. */
static rig tied_bar(double length)
{
    rig made = {.scene = new_scene(), .hook = {0.04 + length, 0, 0}};
    made.bar = add_block(made.scene, (vec3){0, -0.01, -0.01}, (vec3){0.04, 0.01, 0.01}, (vec3){4, 2, 2}, 0.3, 0);
    made.tip = nodes_nearest(&made.bar, made.hook)[0];
    ASSERT_OK(hssbem_ties_create_ligaments_to_world(made.scene, made.bar.body, 1, &made.tip, XYZ(made.hook), YOUNG,
                                                    AREA, &made.ties));
    return made;
}

static void take_down(rig *r)
{
    hssbem_scene_destroy(r->scene);
    destroy_organ(&r->bar);
    hssbem_ties_destroy(r->ties);
}

static double axial_compliance(const organ *o, uint32_t node)
{
    double compliance = 0;
    ASSERT_OK(hssbem_body_get_compliance(o->body, 1, &node, NULL, (double[]){1, 0, 0}, &compliance));
    return compliance;
}

static vec3 total_force(const hssbem_ties *ties)
{
    vec3 force;
    ASSERT_OK(hssbem_ties_get_total(ties, INTO(force), NULL));
    return force;
}

static hssbem_tie_state state_of(const hssbem_ties *ties)
{
    hssbem_tie_state state;
    ASSERT_OK(hssbem_ties_get_tie(ties, 0, &state, NULL, NULL, NULL));
    return state;
}

START_TEST(a_ligament_pulls_and_never_pushes)
{
    rig r = tied_bar(0.03);
    take_steps(r.scene, 1);
    ck_assert_double_le(vec3_length(total_force(r.ties)), 1e-9);

    ASSERT_OK(hssbem_ties_set_lengths(r.ties, 1, (double[]){0.028}));
    take_steps(r.scene, 3);
    const vec3 expected = {0.002 / (axial_compliance(&r.bar, r.tip) + 0.028 / (YOUNG * AREA)), 0, 0};
    ASSERT_NEAR(total_force(r.ties), expected, 0.01 * expected.x);

    ASSERT_OK(hssbem_ties_set_lengths(r.ties, 1, (double[]){0.032}));
    take_steps(r.scene, 1);
    ck_assert_double_eq(vec3_length(total_force(r.ties)), 0);
    take_down(&r);
}
END_TEST

/* Its tension over its length is many times the bar's stiffness in bending. */
START_TEST(a_short_taut_ligament_swings_to_rest_along_its_force)
{
    rig r = tied_bar(0.004);
    const double length = 0.001;
    ASSERT_OK(hssbem_ties_set_lengths(r.ties, 1, &length));
    ASSERT_OK(hssbem_body_add_forces(r.bar.body, 1, &r.tip, (double[]){0, 0.03, 0.02}));
    take_steps(r.scene, 20);
    vec3 ends[2];
    double stress;
    ASSERT_OK(hssbem_ties_get_tie(r.ties, 0, NULL, (double *)ends, NULL, &stress));
    const vec3 span = vec3_sub(ends[1], ends[0]);
    ck_assert_double_lt(vec3_unit(span).x, 0.98);
    ck_assert_double_eq_tol(stress, YOUNG * (vec3_length(span) / length - 1), 0.05 * stress);
    ASSERT_NEAR(total_force(r.ties), vec3_scale(stress * AREA, vec3_unit(span)), 0.02 * stress * AREA);
    take_down(&r);
}
END_TEST

START_TEST(a_ligament_joins_two_bodies_in_series)
{
    rig r = tied_bar(0.03);
    hssbem_ties_destroy(r.ties);
    organ other =
        add_block(r.scene, (vec3){-0.06, -0.01, -0.01}, (vec3){-0.02, 0.01, 0.01}, (vec3){4, 2, 2}, 0.3, -0.06);
    const uint32_t end = nodes_nearest(&other, (vec3){0})[0];
    ASSERT_OK(hssbem_ties_create_ligaments(r.scene, r.bar.body, other.body, 1, &r.tip, &end, YOUNG, AREA, &r.ties));
    ASSERT_OK(hssbem_ties_set_lengths(r.ties, 1, (double[]){0.058}));
    take_steps(r.scene, 3);
    const double give = axial_compliance(&r.bar, r.tip) + axial_compliance(&other, end) + 0.058 / (YOUNG * AREA);
    const vec3 pull = {0.002 / give, 0, 0};
    read_organ(&r.bar);
    read_organ(&other);
    ASSERT_NEAR(other.forces[end], pull, 0.01 * pull.x);
    ASSERT_NEAR(r.bar.forces[r.tip], vec3_scale(-1, pull), 0.01 * pull.x);

    ASSERT_OK(hssbem_scene_set_body_enabled(r.scene, other.body, 0));
    take_steps(r.scene, 1);
    ck_assert_double_eq(vec3_length(total_force(r.ties)), 0);
    ck_assert_int_eq(state_of(r.ties), HSSBEM_TIE_INTACT);

    ASSERT_OK(hssbem_scene_remove_body(r.scene, other.body));
    destroy_organ(&other);
    hssbem_scene_reset(r.scene);
    take_steps(r.scene, 1);
    double ends[6];
    ASSERT_OK(hssbem_ties_get_tie(r.ties, 0, NULL, ends, NULL, NULL));
    ck_assert_int_eq(state_of(r.ties), HSSBEM_TIE_RELEASED);
    ASSERT_FAILS(hssbem_ties_restore(r.ties), HSSBEM_ERROR_ARGUMENT, "left the scene");
    take_down(&r);
}
END_TEST

START_TEST(a_ligament_breaks_above_its_strength_until_a_reset)
{
    rig r = tied_bar(0.03);
    ASSERT_OK(hssbem_ties_set_lengths(r.ties, 1, (double[]){0.028}));
    take_steps(r.scene, 2);
    const vec3 force = total_force(r.ties);
    ASSERT_OK(hssbem_ties_set_strength(r.ties, 1.02 * force.x / AREA));
    take_steps(r.scene, 2);
    ck_assert_int_eq(state_of(r.ties), HSSBEM_TIE_INTACT);
    ASSERT_OK(hssbem_ties_set_strength(r.ties, 0.98 * force.x / AREA));
    take_steps(r.scene, 2);
    ck_assert_int_eq(state_of(r.ties), HSSBEM_TIE_BROKEN);
    read_organ(&r.bar);
    ck_assert_double_le(vec3_length(r.bar.displacements[r.tip]), 1e-9);

    ASSERT_OK(hssbem_ties_set_strength(r.ties, HUGE_VAL));
    hssbem_scene_reset(r.scene);
    take_steps(r.scene, 2);
    ASSERT_NEAR(total_force(r.ties), force, 0.01 * force.x);
    take_down(&r);
}
END_TEST

START_TEST(cautery_cuts_a_ligament_between_its_ends)
{
    rig r = tied_bar(0.03);
    hssbem_tool *const tip = sphere_tool(0.001);
    send_tool(tip, placed_at((vec3){0.057, 0.003, 0}));
    size_t released = 1;
    ASSERT_OK(hssbem_ties_release_near(r.ties, tip, 0, 0.0019, &released));
    ck_assert_uint_eq(released, 0);
    ASSERT_OK(hssbem_ties_release_near(r.ties, tip, 0, 0.0021, &released));
    ck_assert_uint_eq(released, 1);
    ck_assert_int_eq(state_of(r.ties), HSSBEM_TIE_RELEASED);
    ASSERT_FAILS(hssbem_ties_release_near(r.ties, tip, 1, 0, NULL), HSSBEM_ERROR_ARGUMENT, "part 1");
    ASSERT_FAILS(hssbem_ties_release_near(r.ties, tip, 0, -1, NULL), HSSBEM_ERROR_ARGUMENT, "distance");
    hssbem_tool_destroy(tip);
    take_down(&r);
}
END_TEST

START_TEST(bad_ligaments_are_refused)
{
    rig r = tied_bar(0.03);
    const uint32_t missing = 1000;
    const hssbem_status bad = HSSBEM_ERROR_ARGUMENT;
    hssbem_body *const body = r.bar.body;
    hssbem_ties *none = NULL;
    ASSERT_FAILS(hssbem_ties_create_ligaments(r.scene, body, body, 0, &r.tip, &r.tip, 1, 1, &none), bad, "no nodes");
    ASSERT_FAILS(hssbem_ties_create_ligaments(r.scene, body, body, 1, &r.tip, &missing, 1, 1, &none), bad, "1000");
    ASSERT_FAILS(hssbem_ties_create_ligaments(r.scene, body, body, 1, &r.tip, &r.tip, 1, 1, &none), bad, "one place");
    ASSERT_FAILS(hssbem_ties_create_ligaments(r.scene, body, NULL, 1, &r.tip, &r.tip, 1, 1, &none), bad, "NULL");
    ASSERT_FAILS(hssbem_ties_create_ligaments(r.scene, body, body, SIZE_MAX, &r.tip, &r.tip, 1, 1, &none),
                 HSSBEM_ERROR_CAPACITY, "limit");
    ASSERT_FAILS(hssbem_ties_create_ligaments_to_world(r.scene, body, 1, &r.tip, XYZ(r.hook), 0, 1, &none), bad,
                 "Young");
    ASSERT_FAILS(hssbem_ties_create_ligaments_to_world(r.scene, body, 1, &r.tip, XYZ(r.hook), 1, (double)NAN, &none),
                 bad, "area");
    ck_assert_ptr_null(none);
    ASSERT_FAILS(hssbem_ties_set_lengths(r.ties, 1, (double[]){-1}), bad, "length");
    ASSERT_FAILS(hssbem_ties_set_lengths(r.ties, 2, (double[]){1, 1}), bad, "2 lengths");
    ASSERT_FAILS(hssbem_ties_set_strength(r.ties, 0), bad, "strength");
    ASSERT_FAILS(hssbem_ties_release(r.ties, 2, (uint32_t[]){0, 1}), bad, "tie");
    ASSERT_FAILS(hssbem_ties_get_tie(r.ties, 1, NULL, NULL, NULL, NULL), bad, "no tie 1");
    ck_assert_uint_eq(hssbem_ties_intact_count(r.ties), 1);
    take_down(&r);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_ligament_pulls_and_never_pushes);
    tcase_add_test(tests, a_short_taut_ligament_swings_to_rest_along_its_force);
    tcase_add_test(tests, a_ligament_joins_two_bodies_in_series);
    tcase_add_test(tests, a_ligament_breaks_above_its_strength_until_a_reset);
    tcase_add_test(tests, cautery_cuts_a_ligament_between_its_ends);
    tcase_add_test(tests, bad_ligaments_are_refused);
}
