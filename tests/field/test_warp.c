/* A warp takes the world back to the mesh: checked by closed forms, and by a probe, which goes the other way. */
#include "field/probing.h"
#include "inclusions/lumps.h"

enum { COUNT = 200 };

static organ make_block(double anchored_below)
{
    return make_organ(box_mesh((vec3){2, 1, 1}, 8, 4, 4), (organ_recipe){0.45, anchored_below, 0, NULL});
}

static hssbem_warp *warp_of(const organ *o)
{
    hssbem_warp *warp;
    ASSERT_OK(hssbem_warp_create(o->body, &warp));
    return warp;
}

static vec3 taken_back(const hssbem_warp *warp, vec3 point)
{
    vec3 back;
    ASSERT_OK(hssbem_warp_get_displacements(warp, 1, (const double *)&point, (double *)&back));
    return vec3_add(point, back);
}

START_TEST(a_pose_is_undone_everywhere_after_the_body_is_gone)
{
    organ o = make_block(-0.99);
    const pose placed = {{3, 1, -2}, {0.6, {0, 0.48, 0.64}}};
    ASSERT_OK(hssbem_body_set_pose(o.body, (const double *)&placed.position, (const double *)&placed.rotation));
    solve_organ(&o);
    hssbem_warp *const warp = warp_of(&o);
    destroy_organ(&o);
    const vec3 points[] = {{0, 0, 0}, {1, 0.5, 0.5}, {1.3, -0.7, 0}, {40, -20, 10}};
    for (size_t i = 0; i < sizeof points / sizeof *points; i++) {
        ck_assert_double_lt(vec3_distance(taken_back(warp, pose_apply(&placed, points[i])), points[i]), 1e-4);
    }
    hssbem_warp_destroy(warp);
}
END_TEST

static vec3 stretch(vec3 position)
{
    return (vec3){0.2 * position.x, -0.1 * position.y, -0.05 * position.z};
}

/* The forward field with its sign changed would miss by up to 0.04. */
START_TEST(a_uniform_stretch_is_inverted_and_fades_outside)
{
    organ o = make_block(NO_ANCHORS);
    make_linear(&o);
    impose(&o, stretch);
    hssbem_warp *const warp = warp_of(&o);
    const vec3 *const points = points_inside(o.model, COUNT);
    for (size_t i = 0; i < COUNT; i++) {
        ck_assert_double_lt(vec3_distance(taken_back(warp, vec3_add(points[i], stretch(points[i]))), points[i]), 0.002);
    }
    vec3 last = taken_back(warp, (vec3){1, 0, 0});
    for (int step = 1; step <= 900; step++) {
        const vec3 next = taken_back(warp, (vec3){1 + 0.01 * step, 0, 0});
        ck_assert_double_eq_tol(next.x - last.x, 0.01, 0.005);
        last = next;
    }
    ck_assert_double_lt(vec3_distance(last, (vec3){10, 0, 0}), 0.01);
    hssbem_warp_destroy(warp);
    destroy_organ(&o);
}
END_TEST

START_TEST(a_far_bend_with_a_lump_is_the_reverse_of_a_probe)
{
    hssbem_builder *const builder =
        make_builder(box_mesh((vec3){2, 1, 1}, 10, 5, 5), (organ_recipe){0.45, -0.99, 0, NULL});
    ASSERT_OK(hssbem_builder_set_density(builder, 1));
    ASSERT_OK(add_lump(builder, (lump){0.25, 120, {0.3, 0, 0}, 8, 0.3, 1}));
    organ o = build_organ(builder);
    ASSERT_OK(hssbem_body_set_gravity(o.body, (double[]){0, 0, -150}));
    solve_organ(&o);
    hssbem_warp *const warp = warp_of(&o);
    const vec3 *const points = points_inside(o.model, COUNT);
    const vec3 *const moved = probe_organ(&o, COUNT, points).displacements;
    double largest = 0;
    double worst = 0;
    for (size_t i = 0; i < COUNT; i++) {
        largest = fmax(largest, vec3_length(moved[i]));
        worst = fmax(worst, vec3_distance(taken_back(warp, vec3_add(points[i], moved[i])), points[i]));
    }
    ck_assert_double_gt(largest, 0.5);
    ck_assert_double_lt(worst, 0.01 * largest);
    hssbem_warp_destroy(warp);
    destroy_organ(&o);
}
END_TEST

static hssbem_status create_and_destroy(void *body)
{
    hssbem_warp *warp = NULL;
    const hssbem_status status = hssbem_warp_create(body, &warp);
    hssbem_warp_destroy(warp);
    return status;
}

START_TEST(each_allocation_may_fail)
{
    /* A thin needle holds few samples, so each attempt is quick. */
    organ o = make_organ(box_mesh((vec3){200, 1, 1}, 4, 1, 1), (organ_recipe){0.45, -99, 0, NULL});
    solve_organ(&o);
    fail_each_allocation(create_and_destroy, o.body);
    destroy_organ(&o);
}
END_TEST

START_TEST(bad_input_is_refused)
{
    organ o = make_block(-0.99);
    hssbem_warp *const warp = warp_of(&o);
    double xyz[3];
    ASSERT_FAILS(hssbem_warp_create(o.body, NULL), HSSBEM_ERROR_ARGUMENT, "warp");
    ASSERT_FAILS(hssbem_warp_get_displacements(warp, 1, (double[]){0, NAN, 0}, xyz), HSSBEM_ERROR_ARGUMENT, "point");
    ASSERT_FAILS(hssbem_warp_get_displacements(warp, 1, (double[3]){0}, NULL), HSSBEM_ERROR_ARGUMENT, "xyz");
    ASSERT_OK(hssbem_warp_get_displacements(warp, 0, NULL, NULL));
    hssbem_warp_destroy(warp);
    destroy_organ(&o);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_pose_is_undone_everywhere_after_the_body_is_gone);
    tcase_add_test(tests, a_uniform_stretch_is_inverted_and_fades_outside);
    tcase_add_test(tests, a_far_bend_with_a_lump_is_the_reverse_of_a_probe);
    tcase_add_test(tests, each_allocation_may_fail);
    tcase_add_test(tests, bad_input_is_refused);
}
