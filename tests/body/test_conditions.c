/* What each call on a body means. */
#include <string.h>

#include "model/model.h"
#include "support/loadings.h"

static const double push[3] = {0.02, -0.05, 0.03};
static const organ_recipe anchored = {.poisson = 0.45, .anchored_below = -2.5, .tolerance = 1e-4};

static double difference(size_t count, const vec3 *a, const vec3 *b)
{
    return relative_error(3 * count, &a->x, &b->x);
}

static vec3 *copy_of(size_t count, const vec3 *values)
{
    return memcpy(TEST_ARRAY(count, vec3), values, count * sizeof(vec3));
}

static uint32_t tip_of(const organ *o)
{
    return nodes_nearest(o, (vec3){4, 2, 0})[0];
}

START_TEST(adding_accumulates_and_setting_replaces)
{
    organ o = make_organ(crescent_mesh(150), anchored);
    make_linear(&o);
    const uint32_t *const nodes = nodes_nearest(&o, (vec3){4, 2, 0});
    const double half_spring[9] = {50, 10, 0, 10, 80, 0, 0, 0, 20};
    node_load *const loads = TEST_ARRAY(o.count, node_load);
    loads[nodes[0]] = (node_load){.target = vec3_load(push), .stiffness = {100, 20, 0, 20, 160, 0, 0, 0, 40}};
    loads[nodes[5]].force = vec3_scale(2, vec3_load(push));
    loads[nodes[30]] = (node_load){.is_given = true, .target = vec3_load(push)};
    for (int k = 0; k < 2; k++) {
        ASSERT_OK(hssbem_body_add_springs(o.body, 1, &nodes[0], half_spring,
                                          k ? (double[]){0.04, -0.1, 0.06} : (double[3]){0}));
        ASSERT_OK(hssbem_body_add_forces(o.body, 1, &nodes[5], push));
        ASSERT_OK(hssbem_body_add_forces(o.body, 1, &nodes[30], push));
        ASSERT_OK(hssbem_body_set_displacements(o.body, 1, &nodes[30], k ? push : (double[]){9, 9, 9}));
    }
    solve_organ(&o);
    const organ expected = solve_densely(&o, dense_stiffness(&o), loads);
    ck_assert_double_lt(difference(o.count, o.displacements, expected.displacements), 1e-4);
    ck_assert_double_lt(difference(o.count, o.forces, expected.forces), 1e-3);
    ck_assert_double_eq(o.displacements[nodes[30]].y, push[1]);
    ck_assert_double_eq(o.forces[nodes[5]].y, 2 * push[1]);
    destroy_organ(&o);
}
END_TEST

START_TEST(surface_springs_are_per_unit_of_area)
{
    organ o = make_organ(crescent_mesh(150), anchored);
    const uint32_t tip = tip_of(&o);
    ASSERT_OK(hssbem_body_add_surface_springs(o.body, 1, &tip, (double[]){70, 0, 0, 0, 70, 0, 0, 0, 70}, push));
    solve_organ(&o);
    const vec3 law =
        vec3_scale(70 * hssbem_model_node_areas(o.model)[tip], vec3_sub(vec3_load(push), o.displacements[tip]));
    ck_assert_double_lt(difference(1, &o.forces[tip], &law), 1e-3);
    destroy_organ(&o);
}
END_TEST

START_TEST(the_answer_lasts_until_the_next_solve_and_reset_forgets_everything)
{
    organ o = make_organ(crescent_mesh(150), anchored);
    const node_load *const loads = make_loading(&o, MIXED, 0.3, 1);
    solve_loads(&o, loads);
    const vec3 *const first = copy_of(o.count, o.displacements);
    solve_organ(&o);
    ck_assert_double_eq(difference(o.count, o.displacements, first), 0);

    ASSERT_OK(hssbem_body_set_young(o.body, 1));
    ASSERT_OK(hssbem_body_set_budget(o.body, 0, 1));
    solve_loads(&o, make_loading(&o, SLIDING, 0.5, 2));
    hssbem_body_reset(o.body);
    ASSERT_OK(hssbem_body_get_displacements(o.body, o.count, &o.displacements->x));
    ck_assert_double_eq(vec3_length(o.displacements[tip_of(&o)]), 0);
    solve_loads(&o, loads);
    ck_assert_double_eq(difference(o.count, o.displacements, first), 0);

    const uint32_t tip = tip_of(&o);
    hssbem_body_clear(o.body);
    ASSERT_OK(hssbem_body_set_displacements(o.body, 1, &tip, push));
    ASSERT_OK(hssbem_body_solve(o.body));
    hssbem_body_clear(o.body);
    ASSERT_OK(hssbem_body_reserve_rows(o.body, 5000));
    ASSERT_OK(hssbem_body_get_displacements(o.body, o.count, &o.displacements->x));
    ck_assert_double_eq(o.displacements[tip].z, push[2]);
    solve_organ(&o);
    for (size_t i = 0; i < o.count; i++) {
        ck_assert(vec3_length(o.displacements[i]) == 0 && vec3_length(o.forces[i]) == 0);
    }
    destroy_organ(&o);
}
END_TEST

START_TEST(a_new_young_modulus_is_as_good_as_a_new_model)
{
    organ o = make_organ(crescent_mesh(150), anchored);
    make_linear(&o);
    const node_load *const loads = make_loading(&o, MIXED, 0.3, 1);
    const matrix stiffness = dense_stiffness(&o);
    for (size_t i = 0; i < stiffness.rows * stiffness.columns; i++) {
        stiffness.data[i] *= 7;
    }
    const organ expected = solve_densely(&o, stiffness, loads);
    ASSERT_OK(hssbem_body_set_young(o.body, 7 * ORGAN_YOUNG));
    solve_loads(&o, loads);
    const answer_error error = compare_answers(&o, &expected, loads);
    ck_assert(error.displacement < 1e-4 && error.patch_force < 1e-4);
    destroy_organ(&o);
}
END_TEST

START_TEST(a_solve_on_a_budget_tells_its_error_and_the_next_goes_on)
{
    organ o = make_organ(crescent_mesh(300), (organ_recipe){0.45, _i % 2 ? -2.5 : NO_ANCHORS, 1e-3, NULL});
    make_linear(&o);
    const node_load *const loads = make_loading(&o, DENT, 0.3, 4);
    const organ expected = solve_densely(&o, dense_stiffness(&o), loads);
    ASSERT_OK(_i < 2 ? hssbem_body_set_budget(o.body, 0, 1) : hssbem_body_set_budget(o.body, 1e-12, 0));
    size_t solves = 0;
    for (double estimate = 1; estimate > 1e-3; solves++) {
        size_t iterations;
        solve_loads(&o, loads);
        ASSERT_OK(hssbem_body_get_convergence(o.body, &iterations, &estimate));
        ck_assert_uint_le(iterations, 1);
        const answer_error error = compare_answers(&o, &expected, loads);
        ck_assert_double_le(fmin(1, fmax(error.displacement, error.patch_force)), fmax(estimate, 1e-3));
        ck_assert_uint_lt(solves, 200);
    }
    ck_assert_uint_gt(solves, 3);
    destroy_organ(&o);
}
END_TEST

START_TEST(anchors_that_move_rigidly_carry_the_body_without_force)
{
    organ o = make_organ(crescent_mesh(150), (organ_recipe){.poisson = 0.45, .anchored_below = -2.5});
    make_linear(&o);
    vec3 *const rigid = TEST_ARRAY(o.count, vec3);
    for (uint32_t i = 0; i < o.count; i++) {
        rigid[i] = vec3_add(vec3_load(push), vec3_cross((vec3){0.1, 0.2, -0.1}, o.positions[i]));
        ASSERT_OK(hssbem_body_set_displacements(o.body, o.anchored[i], &i, &rigid[i].x));
    }
    solve_organ(&o);
    ck_assert_double_lt(difference(o.count, o.displacements, rigid), 1e-12);
    for (size_t i = 0; i < o.count; i++) {
        ck_assert_double_lt(vec3_length(o.forces[i]), 1e-9);
    }
    destroy_organ(&o);
}
END_TEST

START_TEST(one_or_two_anchors_and_some_springs_hold_a_body)
{
    hssbem_builder *const builder = make_builder(crescent_mesh(150), (organ_recipe){0.3, NO_ANCHORS, 1e-3, NULL});
    ASSERT_OK(hssbem_builder_fix(builder, (size_t)_i, (uint32_t[]){3, 40}));
    organ o = build_organ(builder);
    const node_load *const loads = make_loading(&o, MIXED, 0.3, 5);
    const organ expected = solve_densely(&o, dense_stiffness(&o), loads);
    solve_loads(&o, loads);
    const answer_error error = compare_answers(&o, &expected, loads);
    ck_assert(error.displacement < 1e-3 && error.patch_force < 1e-3 && error.imbalance < 1e-5);
    destroy_organ(&o);
}
END_TEST

/* A body on one rigid pin and very soft springs turns about the pin. */
START_TEST(supports_may_differ_in_stiffness_by_nine_orders)
{
    organ o = make_organ(crescent_mesh(150), (organ_recipe){0.3, NO_ANCHORS, 1e-3, NULL});
    make_linear(&o);
    node_load *const loads = TEST_ARRAY(o.count, node_load);
    rigid_stiffness pins = {0};
    screw pull = {0};
    const uint32_t tip = tip_of(&o);
    for (size_t i = 0; i < o.count; i++) {
        const vec3 arm = vec3_sub(o.positions[i], o.positions[tip]);
        set_isotropic(&loads[i], 1e-9 * ORGAN_YOUNG);
        hsb_rigid_add_pin(&pins, arm);
        screw_add_scaled(&pull, -1, screw_of_force(arm, vec3_load(push)));
    }
    for (size_t k = 0; k < 3; k++) {
        pins.columns[k].at[k] *= 1e8;
    }
    const rigid_modes modes = hsb_rigid_modes(&pins);
    const screw turn = hsb_rigid_response(&modes, pull);
    vec3 *const expected = TEST_ARRAY(o.count, vec3);
    for (size_t i = 0; i < o.count; i++) {
        expected[i] = vec3_add(vec3_load(push), screw_displacement(&turn, vec3_sub(o.positions[i], o.positions[tip])));
    }
    loads[tip] = (node_load){.is_given = true, .target = vec3_load(push)};
    solve_loads(&o, loads);
    ck_assert_double_lt(difference(o.count, o.displacements, expected), 1e-3);
    destroy_organ(&o);
}
END_TEST

START_TEST(pieces_do_not_feel_each_other)
{
    organ alone = make_organ(crescent_mesh(150), anchored);
    organ both = make_organ(joined_mesh(crescent_mesh(150), sphere_mesh(1, 100), (vec3){0, 0, 2.05}), anchored);
    const node_load *const loads = make_loading(&alone, PUSH, 0.2, 1);
    node_load *const all_loads = memcpy(TEST_ARRAY(both.count, node_load), loads, alone.count * sizeof(node_load));
    ASSERT_FAILS(hssbem_body_solve(both.body), HSSBEM_ERROR_UNCONSTRAINED, "piece");
    for (size_t i = alone.count; i < alone.count + 5; i++) {
        all_loads[i] = (node_load){.is_given = true, .target = vec3_load(push)};
    }
    solve_loads(&alone, loads);
    solve_loads(&both, all_loads);
    ck_assert_double_lt(difference(alone.count, both.displacements, alone.displacements), 2e-4);
    ck_assert_double_lt(difference(1, &both.displacements[both.count - 1], (const vec3 *)push), 1e-4);
    destroy_organ(&alone);
    destroy_organ(&both);
}
END_TEST

/* The other mesh is inside out, in another unit, far away, and has an unused vertex and a seam at every triangle. */
START_TEST(the_answer_does_not_depend_on_how_the_mesh_is_written)
{
    const double unit = _i ? 1e3 : 1e-6;
    organ o = make_organ(crescent_mesh(150), anchored);
    const surface *const shape = &hssbem_model_mesh(o.model)->surface;
    const size_t count = 1 + 3 * shape->triangle_count;
    vec3 *const vertices = TEST_ARRAY(count, vec3);
    uint32_t *const corners = TEST_ARRAY(count, uint32_t);
    uint32_t *const originals = TEST_ARRAY(count, uint32_t);
    for (uint32_t v = 1; v < count; v++) {
        originals[v] = shape->triangles[(v - 1) / 3].corners[2 - (v - 1) % 3];
        vertices[v] = vec3_scale(unit, vec3_add(shape->vertices[originals[v]], (vec3){0, 1e6, -3e5}));
        corners[v - 1] = v;
    }
    hssbem_mesh *mesh;
    ASSERT_OK(hssbem_mesh_create(count, &vertices->x, shape->triangle_count, corners, &mesh));
    organ other = make_organ(mesh, (organ_recipe){0.45, -2.5 * unit, 1e-4, NULL});

    const uint32_t tip = tip_of(&o);
    ASSERT_OK(hssbem_body_set_displacements(o.body, 1, &tip, push));
    uint32_t first_copy = 0;
    uint32_t last_copy = 0;
    for (uint32_t v = 1; v < count; v++) {
        first_copy = first_copy == 0 && originals[v] == tip ? v : first_copy;
        last_copy = originals[v] == tip ? v : last_copy;
    }
    const vec3 scaled_push = vec3_scale(unit, vec3_load(push));
    ASSERT_OK(hssbem_body_set_displacements(other.body, 1, &last_copy, &scaled_push.x));
    ASSERT_FAILS(hssbem_body_add_forces(other.body, 1, &(uint32_t){0}, push), HSSBEM_ERROR_ARGUMENT, "no triangle");
    solve_organ(&o);
    solve_organ(&other);
    for (size_t v = 1; v < count; v++) {
        ck_assert_double_lt(vec3_distance(vec3_scale(1 / unit, other.displacements[v]), o.displacements[originals[v]]),
                            2e-5);
    }
    const vec3 force = vec3_scale(1 / (unit * unit), other.forces[first_copy]);
    ck_assert_double_lt(difference(1, &force, &o.forces[tip]), 2e-4);
    ck_assert(vec3_length(other.forces[last_copy]) == 0 && vec3_length(other.displacements[0]) == 0);
    destroy_organ(&o);
    destroy_organ(&other);
}
END_TEST

START_TEST(a_snapshot_keeps_an_answer_while_the_body_goes_on)
{
    organ o = make_organ(crescent_mesh(150), anchored);
    hssbem_body *snapshot;
    ASSERT_OK(hssbem_body_create(o.model, &snapshot));
    solve_loads(&o, make_loading(&o, PUSH, 0.2, 1));
    const vec3 *const displacements = copy_of(o.count, o.displacements);
    const vec3 *const forces = copy_of(o.count, o.forces);
    ASSERT_OK(hssbem_body_copy_answer(o.body, snapshot));
    solve_loads(&o, make_loading(&o, PULL, 0.2, 2));
    ASSERT_OK(hssbem_body_get_displacements(snapshot, o.count, &o.displacements->x));
    ASSERT_OK(hssbem_body_get_node_forces(snapshot, o.count, nodes_nearest(&o, o.positions[7]), &o.forces->x));
    ck_assert_double_eq(difference(o.count, o.displacements, displacements), 0);
    for (size_t i = 0; i < o.count; i += 5) {
        ck_assert_double_eq(o.forces[i].x, forces[nodes_nearest(&o, o.positions[7])[i]].x);
    }
    hssbem_body_destroy(snapshot);
    destroy_organ(&o);
}
END_TEST

START_TEST(a_tetrahedron_is_enough)
{
    hssbem_mesh *mesh;
    ASSERT_OK(hssbem_mesh_create(4, (double[]){0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1}, 4,
                                 (uint32_t[]){0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3}, &mesh));
    organ o = make_organ(mesh, (organ_recipe){.poisson = 0.25, .anchored_below = 0});
    ASSERT_OK(hssbem_body_add_forces(o.body, 1, &(uint32_t){1}, (double[]){1, 0, 0}));
    solve_organ(&o);
    ck_assert_double_eq_tol(o.displacements[1].x, 6 / (1.2 * ORGAN_YOUNG), 1e-5); /* uniaxial strain */
    destroy_organ(&o);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, adding_accumulates_and_setting_replaces);
    tcase_add_test(tests, surface_springs_are_per_unit_of_area);
    tcase_add_test(tests, the_answer_lasts_until_the_next_solve_and_reset_forgets_everything);
    tcase_add_test(tests, a_new_young_modulus_is_as_good_as_a_new_model);
    tcase_add_loop_test(tests, a_solve_on_a_budget_tells_its_error_and_the_next_goes_on, 0, 4);
    tcase_add_test(tests, anchors_that_move_rigidly_carry_the_body_without_force);
    tcase_add_loop_test(tests, one_or_two_anchors_and_some_springs_hold_a_body, 1, 3);
    tcase_add_test(tests, supports_may_differ_in_stiffness_by_nine_orders);
    tcase_add_test(tests, pieces_do_not_feel_each_other);
    tcase_add_loop_test(tests, the_answer_does_not_depend_on_how_the_mesh_is_written, 0, 2);
    tcase_add_test(tests, a_snapshot_keeps_an_answer_while_the_body_goes_on);
    tcase_add_test(tests, a_tetrahedron_is_enough);
}
