/* Bodies in time, against the closed forms of a bar. */
#include "base/random.h"
#include "model/model.h"
#include "support/moving.h"

static const double length = 6;

/* Of the lowest wave along a bar that does not contract, with one end fixed. */
static double wave_frequency(void)
{
    return HSB_PI / (2 * length) * sqrt(ORGAN_YOUNG / ORGAN_DENSITY);
}

static double lowest_frequency(const organ *o)
{
    double hertz;
    ASSERT_OK(hssbem_model_get_frequencies(o->model, 1, &hertz));
    return 2 * HSB_PI * hertz;
}

static void advance(const organ *o, double seconds, size_t steps)
{
    for (size_t i = 0; i < steps; i++) {
        ASSERT_OK(hssbem_body_advance(o->body, seconds / (double)steps));
    }
    read_answer(o);
}

/* The end of a pulled bar that is let go moves back at an even speed, and the same in one step as in many. */
START_TEST(a_released_bar_rings_as_a_wave)
{
    organ o = build_organ(bar_builder(length, 0, true, _i ? 70 : 32));
    ASSERT_OK(hssbem_body_set_damping(o.body, 0, 0));
    load_end(&o, (vec3){10, 0, 0});
    ASSERT_OK(hssbem_body_settle(o.body));
    read_answer(&o);
    const double stretch = end_displacement(&o).x;
    advance(&o, 1, 3);
    ck_assert_double_eq_tol(end_displacement(&o).x, stretch, 1e-4 * stretch);
    hssbem_body_clear(o.body);
    const double eighth = HSB_PI / 4 / wave_frequency();
    /* The model's higher waves have 3.06, 5.3 and 7.8 times the lowest frequency, for a rod's 3, 5 and 7. By the third
     * eighth they are out of phase, and with 70 modes the end is off by 3.1%. A finer mesh does not change that. */
    for (size_t k = 1; k < 4; k++) {
        advance(&o, eighth, k == 2 ? 1 : 50);
        ck_assert_double_eq_tol(end_displacement(&o).x, stretch * (1 - 0.5 * (double)k),
                                (_i && k == 3 ? 0.04 : 0.03) * stretch);
    }
    ck_assert_double_eq_tol(resultant(&o, false).at[0], 10, 2.5); /* the wave has come back from the anchors */
    solve_organ(&o);
    ck_assert_double_eq(end_displacement(&o).x, 0);
    destroy_organ(&o);
}
END_TEST

/* Under, at and over critical damping. */
START_TEST(a_mode_decays_as_rayleigh_says)
{
    const double ratio = (double[]){0.05, 1, 4}[_i];
    organ o = build_organ(bar_builder(length, 0.3, true, 1));
    make_linear(&o);
    const double w = lowest_frequency(&o);
    ASSERT_OK(hssbem_body_set_damping(o.body, 0.5 * ratio * w, 1.5 * ratio / w));
    load_end(&o, (vec3){0, 1, 2});
    double first;
    double later;
    advance(&o, 1e-7 / w, 1);
    ASSERT_OK(hssbem_body_get_mode_amplitudes(o.body, 1, &first));
    advance(&o, 2 / w, 7);
    ASSERT_OK(hssbem_body_get_mode_amplitudes(o.body, 1, &later));
    const double beat = sqrt(fabs(1 - ratio * ratio));
    const double swing = ratio < 1   ? cos(2 * beat) + ratio * sin(2 * beat) / beat
                         : ratio > 1 ? cosh(2 * beat) + ratio * sinh(2 * beat) / beat
                                     : 3;
    ck_assert_double_eq_tol(later / first, exp(-2 * ratio) * swing, 1e-5);

    /* A shader that adds the shape gives the same surface. */
    vec3 *const shape = TEST_ARRAY(o.count, vec3);
    organ snapshot = organ_of_model(hssbem_model_share(o.model));
    ASSERT_OK(hssbem_model_get_mode_shape(o.model, 0, o.count, &shape->x));
    ASSERT_OK(hssbem_body_copy_answer(o.body, snapshot.body));
    ASSERT_OK(hssbem_body_remove_modes(snapshot.body, 1));
    read_answer(&snapshot);
    for (size_t node = 0; node < o.count; node++) {
        ck_assert_double_le(
            vec3_distance(vec3_add_scaled(snapshot.displacements[node], later, shape[node]), o.displacements[node]),
            1e-5 * fabs(first));
    }
    solve_organ(&o);
    ck_assert_double_le(relative_error(3 * o.count, &snapshot.displacements->x, &o.displacements->x), 1e-5);
    ASSERT_FAILS(hssbem_body_get_mode_amplitudes(o.body, 2, (double[2]){0}), HSSBEM_ERROR_ARGUMENT, "has 1 modes");
    ASSERT_FAILS(hssbem_body_advance(o.body, -1), HSSBEM_ERROR_ARGUMENT, "step");
    destroy_organ(&snapshot);
    destroy_organ(&o);
}
END_TEST

/* Anchors that speed up evenly load it as gravity does: by the pose, and by given displacements. */
START_TEST(anchors_that_accelerate_are_felt_as_weight)
{
    organ o = build_organ(bar_builder(length, 0.3, true, 16));
    const vec3 acceleration = {0, 0.01, 0.02};
    ASSERT_OK(hssbem_body_set_gravity(o.body, (double[]){0, -0.01, -0.02}));
    solve_organ(&o);
    const vec3 sag = end_displacement(&o);
    hssbem_body_reset(o.body);
    const double w = lowest_frequency(&o);
    ASSERT_OK(hssbem_body_set_damping(o.body, 0, 2 / w));
    vec3 moved = {0, 0, 0};
    for (size_t step = 0; step < 300; step++) {
        moved = vec3_scale(pow(0.05 / w * (double)step, 2) / 2, acceleration);
        if (_i == 0) {
            ASSERT_OK(hssbem_body_set_pose(o.body, (const double *)&moved, NULL));
        }
        for (uint32_t node = 0; _i == 1 && node < o.count; node++) {
            ASSERT_OK(hssbem_body_set_displacements(o.body, o.anchored[node], &node, &moved.x));
        }
        advance(&o, 0.05 / w, 1);
    }
    ck_assert_double_le(vec3_distance(vec3_sub(end_displacement(&o), moved), sag), 0.03 * vec3_length(sag));
    destroy_organ(&o);
}
END_TEST

/* A patch is held at a target, with no damping, at steps from far shorter than any period to far longer. */
START_TEST(held_nodes_stay_held_and_no_step_gains_energy)
{
    organ o = build_organ(bar_builder(length, 0.45, _i % 2, 40));
    ASSERT_OK(hssbem_body_set_large_rotation(o.body, _i >= 2));
    ASSERT_OK(hssbem_body_set_damping(o.body, 0, 0));
    const uint32_t *const patch = nodes_nearest(&o, (vec3){1, 0, 0.5});
    const double direction[3] = {0, 0, 1};
    for (uint32_t node = 0; _i % 2 == 0 && node < o.count; node++) {
        ASSERT_OK(
            hssbem_body_set_displacements(o.body, o.positions[node].x < 0.01 - length / 2, &node, (double[3]){0}));
    }
    for (size_t i = 0; i < 6; i++) {
        ASSERT_OK(hssbem_body_add_rows(o.body, 1, &patch[i], NULL, direction, NULL, &(double){-0.05}));
    }
    solve_organ(&o);
    const vec3 settled = end_displacement(&o);
    const double w = lowest_frequency(&o);
    uint64_t seed = 3;
    double farthest = 0;
    for (size_t step = 0; step < 600; step++) {
        advance(&o, pow(10, 3 * random_signed(&seed) - 1) / w, 1);
        ck_assert_double_eq_tol(o.displacements[patch[0]].z, -0.05, 0.001);
        farthest = fmax(farthest, vec3_distance(end_displacement(&o), settled));
    }
    ck_assert(farthest > 0.01 && farthest < 0.3);
    ck_assert_double_le(vec3_distance(end_displacement(&o), settled), 0.002);
    destroy_organ(&o);
}
END_TEST

START_TEST(a_lobe_let_go_from_far_keeps_its_volume_and_settles)
{
    organ o = build_organ(bar_builder(length, 0.45, true, 16));
    ASSERT_OK(hssbem_body_set_large_rotation(o.body, 1));
    load_end(&o, (vec3){0, 0, 3.4 * ORGAN_YOUNG / 12 / (length * length)});
    ASSERT_OK(hssbem_body_settle(o.body));
    hssbem_body_clear(o.body);
    const double w = lowest_frequency(&o);
    double lowest = 0;
    for (size_t step = 0; step < 100; step++) {
        advance(&o, 0.1 / w, 1);
        lowest = fmin(lowest, end_displacement(&o).z);
        ck_assert_double_eq_tol(deformed_volume(&o), length, 0.02 * length);
    }
    ck_assert_double_le(lowest, -0.4 * length);
    advance(&o, 100 / w, 10);
    ck_assert_double_le(vec3_length(end_displacement(&o)), 1e-3);
    destroy_organ(&o);
}
END_TEST

/* It falls without strain, and a brief couple sets it spinning, through many turns, at torque times time over inertia.
 */
START_TEST(a_free_body_obeys_newton)
{
    organ o = build_organ(bar_builder(2, 0.3, false, _i % 2 ? 8 : 0));
    /* The couple bends the bar enough to change its own arm, unless the model is linear or the bar is stiffer. */
    ASSERT_OK(_i < 2 ? hssbem_body_set_large_rotation(o.body, 0) : hssbem_body_set_young(o.body, 100 * ORGAN_YOUNG));
    ASSERT_OK(hssbem_body_set_gravity(o.body, (double[]){0, 0, -1}));
    const uint32_t ends[2] = {nodes_nearest(&o, (vec3){1, 0.5, 0.5})[0], nodes_nearest(&o, (vec3){-1, 0.5, 0.5})[0]};
    ASSERT_OK(hssbem_body_add_forces(o.body, 2, ends, (double[]){0, 100, 0, 0, -100, 0}));
    advance(&o, 0.01, 1);
    hssbem_body_clear(o.body);
    advance(&o, 9.99, 999);
    const vec3 span = vec3_add((vec3){2, 0, 0}, vec3_sub(o.displacements[ends[0]], o.displacements[ends[1]]));
    const double angle = 10 * (200 * 0.01) / (2 * ORGAN_DENSITY * 5 / 12);
    ck_assert_double_le(vec3_distance(span, (vec3){2 * cos(angle), 2 * sin(angle), 0}), 0.02);
    ck_assert_double_eq_tol(o.displacements[0].z, -50, 0.1);
    ck_assert_double_eq_tol(deformed_volume(&o), 2, 1e-3);
    destroy_organ(&o);
}
END_TEST

START_TEST(a_spinning_bar_stretches)
{
    organ o = build_organ(bar_builder(length, 0, true, 32));
    const double spin = 0.2 * lowest_frequency(&o);
    ASSERT_OK(hssbem_body_set_damping(o.body, 2 * lowest_frequency(&o), 0.01));
    pose placed = pose_identity();
    for (size_t step = 0; step < 400; step++) {
        placed.rotation = quaternion_of_turn((vec3){0, 0, 0.01 * (double)step});
        placed.position = quaternion_rotate(placed.rotation, (vec3){length / 2, 0, 0});
        set_pose(&o, &placed);
        advance(&o, 0.01 / spin, 1);
    }
    const double stretch = pose_undo(&placed, vec3_add((vec3){length / 2, 0, 0}, end_displacement(&o))).x - length / 2;
    ck_assert_double_eq_tol(stretch, ORGAN_DENSITY * spin * spin * pow(length, 3) / (3 * ORGAN_YOUNG), 0.05 * stretch);
    destroy_organ(&o);
}
END_TEST

START_TEST(a_pendulum_comes_to_hang_in_long_steps)
{
    organ o = build_organ(bar_builder(2, 0.3, false, 0));
    ASSERT_OK(hssbem_body_set_large_rotation(o.body, _i));
    const uint32_t *const nodes = nodes_nearest(&o, (vec3){1, 0.5, 0.5});
    ASSERT_OK(hssbem_body_set_displacements(o.body, 1, nodes, (double[3]){0}));
    ASSERT_OK(hssbem_body_set_gravity(o.body, (double[]){0, 0, -0.1}));
    advance(&o, 1, 10);
    advance(&o, 3000, 30);
    ck_assert_double_eq_tol(o.displacements[nodes[o.count - 1]].z, 1 - sqrt(6), 0.01);
    ck_assert_double_eq_tol(deformed_volume(&o), 2, 0.01);
    destroy_organ(&o);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_released_bar_rings_as_a_wave, 0, 2);
    tcase_add_loop_test(tests, a_mode_decays_as_rayleigh_says, 0, 3);
    tcase_add_loop_test(tests, anchors_that_accelerate_are_felt_as_weight, 0, 2);
    tcase_add_loop_test(tests, held_nodes_stay_held_and_no_step_gains_energy, 0, 4);
    tcase_add_test(tests, a_lobe_let_go_from_far_keeps_its_volume_and_settles);
    tcase_add_test(tests, a_spinning_bar_stretches);
    tcase_add_loop_test(tests, a_pendulum_comes_to_hang_in_long_steps, 0, 2);
    tcase_add_loop_test(tests, a_free_body_obeys_newton, 0, 4);
}
