/* Tissue that pulls too hard slides through the jaws at the slip force, until none is left between them. */
#include "surgery/table.h"

static const double HALF_THICKNESS = 0.004;
static const double JAW_RADIUS = 0.004;
static const double LENGTH = 0.06;
static const double LIMIT = 0.05;
static const vec3 HOLD = {0.04, 0, 0};

typedef struct rig {
    hssbem_scene *scene;
    organ lobe;
    hssbem_tool *tool;
    hssbem_grasp *grasp;
} rig;

static rig make_lobe(void)
{
    rig r = {.scene = new_scene()};
    r.lobe = add_block(r.scene, (vec3){0, -HALF_THICKNESS, -0.015}, (vec3){LENGTH, HALF_THICKNESS, 0.015},
                       (vec3){12, 1, 6}, 0.45, 0);
    return r;
}

static void take_hold(rig *r, size_t other_jaw, double limit)
{
    ASSERT_OK(hssbem_grasp_create(r->scene, r->tool, 0, other_jaw, &r->grasp));
    ASSERT_OK(hssbem_grasp_set_slip_force(r->grasp, limit));
    ASSERT_OK(hssbem_grasp_attach(r->grasp));
    ck_assert_int_eq(state_of_grasp(r->grasp), HSSBEM_GRASP_HOLDING);
}

static rig lobe_in_jaws(double squeeze)
{
    rig r = make_lobe();
    r.tool = add_forceps(r.scene, JAW_RADIUS, HALF_THICKNESS + JAW_RADIUS + 1e-4, HOLD);
    take_hold(&r, 1, LIMIT);
    set_jaws(r.tool, HALF_THICKNESS + JAW_RADIUS + 1e-4 - squeeze);
    take_steps(r.scene, 2);
    read_organ(&r.lobe);
    return r;
}

static void take_down(rig *r)
{
    hssbem_grasp_destroy(r->grasp);
    hssbem_scene_destroy(r->scene);
    hssbem_tool_destroy(r->tool);
    destroy_organ(&r->lobe);
}

/* Returns the tension at the anchors, which the grasp's own code does not produce. */
static double pull_to(const rig *r, double x)
{
    send_tool(r->tool, placed_at((vec3){x, 0, 0}));
    take_steps(r->scene, 1);
    read_organ(&r->lobe);
    return -anchor_force(&r->lobe).x;
}

static double tip_of(const rig *r)
{
    return deformed_position(&r->lobe, nodes_nearest(&r->lobe, (vec3){LENGTH, 0, 0})[0]).x;
}

/* Jaws that squeeze also plough through the tissue, which adds to the force. */
static const struct {
    double stride;
    double squeeze;
    double limit;
    double error;
} PULLS[] = {{1e-4, 0, 0.05, 0.04}, {2e-3, 0, 0.05, 0.04}, {5e-4, 1e-3, 0.12, 0.25}};

START_TEST(tissue_slides_at_the_set_force_until_its_end_leaves_the_jaws)
{
    const double limit = PULLS[_i].limit;
    const double stretch = limit * HOLD.x / (ORGAN_YOUNG * 2 * HALF_THICKNESS * 0.03); /* F L / (E A) */
    rig r = lobe_in_jaws(PULLS[_i].squeeze);
    ASSERT_OK(hssbem_grasp_set_slip_force(r.grasp, limit));
    double x = HOLD.x;
    while (state_of_grasp(r.grasp) == HSSBEM_GRASP_HOLDING) {
        ck_assert_double_lt(x, tip_of(&r) + 1.5 * JAW_RADIUS);
        x += PULLS[_i].stride;
        const double tension = pull_to(&r, x);
        ck_assert_double_le(tension, (1 + PULLS[_i].error) * limit);
        if (x > HOLD.x + 2 * stretch) {
            ck_assert_double_ge(tension, (1 - PULLS[_i].error) * limit);
            ck_assert_double_eq_tol(-tool_force(r.tool).x, tension, 0.03 * limit);
        }
    }
    ck_assert_int_eq(state_of_grasp(r.grasp), HSSBEM_GRASP_SLIPPED);
    ck_assert_double_gt(x, tip_of(&r));
    pull_to(&r, x + 2 * JAW_RADIUS);
    ck_assert_double_eq(vec3_length(tool_force(r.tool)), 0);
    ck_assert_double_eq_tol(tip_of(&r), LENGTH, 1e-6);
    take_down(&r);
}
END_TEST

START_TEST(what_has_slid_stays_so_and_is_held_again)
{
    rig r = lobe_in_jaws(0);
    double x = HOLD.x;
    for (size_t k = 0; k < 20; k++) {
        x += 5e-4;
        pull_to(&r, x);
    }
    const double tension = pull_to(&r, x);
    const double tip = tip_of(&r);
    for (size_t k = 0; k < 200; k++) {
        ck_assert_double_eq_tol(pull_to(&r, x), tension, 0.01 * LIMIT);
    }
    ck_assert_double_eq_tol(tension, LIMIT, 0.06 * LIMIT);
    ck_assert_double_eq_tol(tip_of(&r), tip, 2e-5);

    /* Going back by the stretch unloads it, far from where it was first held. */
    ck_assert_double_eq_tol(pull_to(&r, x - (tip - LENGTH)), 0, 0.1 * LIMIT);
    ck_assert_int_eq(state_of_grasp(r.grasp), HSSBEM_GRASP_HOLDING);
    take_down(&r);
}
END_TEST

START_TEST(a_force_below_the_limit_leaves_no_slip)
{
    rig r = lobe_in_jaws(0);
    for (size_t k = 0; k < 20; k++) {
        const double tension = pull_to(&r, HOLD.x + 1.2e-3);
        ck_assert(tension > 0.5 * LIMIT && tension < LIMIT);
        ck_assert_double_eq_tol(pull_to(&r, HOLD.x), 0, 0.01 * LIMIT);
    }
    take_down(&r);
}
END_TEST

/* With a budget, a step may end between the solve that tries to hold and the one that slides. */
START_TEST(an_oblique_pull_slides_out_within_a_budget)
{
    rig r = lobe_in_jaws(0);
    ASSERT_OK(hssbem_scene_set_budget(r.scene, 0, ((size_t[]){0, 30, 5})[_i]));
    double greatest = 0;
    for (unsigned k = 1; k <= 200 && state_of_grasp(r.grasp) == HSSBEM_GRASP_HOLDING; k++) {
        send_tool(r.tool, placed_at(vec3_add_scaled(HOLD, 2e-4 * k, (vec3){0.7, 0.1, 0.7})));
        take_steps(r.scene, 1);
        greatest = fmax(greatest, vec3_length(tool_force(r.tool)));
    }
    ck_assert_double_eq_tol(greatest, LIMIT, 0.2 * LIMIT);
    ck_assert_int_eq(state_of_grasp(r.grasp), HSSBEM_GRASP_SLIPPED);
    take_down(&r);
}
END_TEST

START_TEST(a_sucker_comes_off_at_the_set_force)
{
    const double radius = 0.002;
    rig r = make_lobe();
    r.tool = sphere_tool(radius);
    ASSERT_OK(hssbem_tool_teleport(r.tool, (double[]){LENGTH + radius + 1e-4, 0, 0}, NULL));
    ASSERT_OK(hssbem_scene_add_tool(r.scene, r.tool));
    take_steps(r.scene, 1);
    take_hold(&r, 0, LIMIT);
    double greatest = 0;
    for (unsigned k = 1; k <= 100; k++) {
        greatest = fmax(greatest, pull_to(&r, LENGTH + radius + 1e-4 * (k + 1)));
    }
    ck_assert_double_eq_tol(greatest, LIMIT, 0.04 * LIMIT);
    ck_assert_int_eq(state_of_grasp(r.grasp), HSSBEM_GRASP_SLIPPED);
    ck_assert_double_eq(vec3_length(tool_force(r.tool)), 0);
    take_down(&r);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, tissue_slides_at_the_set_force_until_its_end_leaves_the_jaws, 0, 3);
    tcase_add_test(tests, what_has_slid_stays_so_and_is_held_again);
    tcase_add_test(tests, a_force_below_the_limit_leaves_no_slip);
    tcase_add_loop_test(tests, an_oblique_pull_slides_out_within_a_budget, 0, 3);
    tcase_add_test(tests, a_sucker_comes_off_at_the_set_force);
}
