/* A body with default settings: it is hyperelastic, and gives small loads the linear answer. */
#include <string.h>

#include "base/mat3.h"
#include "base/random.h"
#include "model/model.h"
#include "support/cases.h"
#include "support/loadings.h"
#include "support/moving.h"

static const double length = 5;
static const double bending_stiffness = ORGAN_YOUNG / 12;
/* At this force on its end, a cantilever turns by 60 degrees. */
static const double bending_force = 3.41 * ORGAN_YOUNG / 12 / 25;

static organ linear_twin(const organ *o)
{
    const organ twin = organ_of_model(hssbem_model_share(o->model));
    make_linear(&twin);
    return twin;
}

static double displacement_error(const organ *o, const vec3 *expected)
{
    return relative_error(3 * o->count, &o->displacements->x, &expected->x);
}

static node_load *scaled_loading(const organ *o, loading kind, double scale)
{
    node_load *const loads = make_loading(o, kind, 0.2, kind);
    for (size_t node = 0; node < o->count; node++) {
        loads[node].target = vec3_scale(scale, loads[node].target);
        loads[node].force = vec3_scale(scale, loads[node].force);
    }
    return loads;
}

static void assert_matches_dense(const organ *o, matrix stiffness, loading kind, double scale)
{
    const node_load *const loads = scaled_loading(o, kind, scale);
    const organ expected = solve_densely(o, stiffness, loads);
    solve_loads(o, loads);
    const answer_error error = compare_answers(o, &expected, loads);
    ck_assert_msg(hssbem_body_has_converged(o->body) && error.displacement <= 0.01 && error.patch_force <= 0.01,
                  "%s times %g: %g, %g", loading_names[kind], scale, error.displacement, error.patch_force);
}

START_TEST(a_far_bend_keeps_the_volume_unless_the_body_is_linear)
{
    organ o = build_organ(bar_builder(length, 0.45, true, 0));
    load_end(&o, (vec3){0, 0, bending_force});
    solve_organ(&o);
    ck_assert(hssbem_body_has_converged(o.body));
    ck_assert_double_eq_tol(deformed_volume(&o), length, 0.025 * length);
    make_linear(&o);
    solve_organ(&o);
    ck_assert_double_gt(deformed_volume(&o), 1.5 * length);
    destroy_organ(&o);
}
END_TEST

/* Anchored or held. The catalogue has anchors that move. */
START_TEST(small_loads_match_a_dense_solve)
{
    organ o = build_organ(bar_builder(3, 0.45, _i, 0));
    const matrix stiffness = dense_stiffness(&o);
    for (loading kind = PUSH; kind < LOADING_COUNT; kind++) {
        assert_matches_dense(&o, stiffness, kind, 1e-2);
        assert_matches_dense(&o, stiffness, kind, 1e-6);
    }
    destroy_organ(&o);
}
END_TEST

/* A small load is put on suddenly, with the bar anchored or free. */
START_TEST(small_loads_swing_as_in_the_linear_model)
{
    organ o = build_organ(bar_builder(length, 0.45, _i, 8));
    organ twin = linear_twin(&o);
    const vec3 force = vec3_scale(1e-3 * bending_force, (vec3){1, 0.5, 1});
    load_end(&o, force);
    load_end(&twin, force);
    for (size_t step = 0; step < 30; step++) {
        ASSERT_OK(hssbem_body_advance(o.body, 0.1));
        ASSERT_OK(hssbem_body_advance(twin.body, 0.1));
        read_answer(&o);
        read_answer(&twin);
        ck_assert_double_le(displacement_error(&o, twin.displacements), 0.01);
    }
    destroy_organ(&twin);
    destroy_organ(&o);
}
END_TEST

/* The bone at one end stretches, bends and twists the bar. */
START_TEST(a_bone_that_moves_a_little_matches_a_dense_solve)
{
    hssbem_builder *const builder = bar_builder(3, 0, true, 0);
    const surface *const shape = &hssbem_builder_mesh(builder)->surface;
    uint32_t *const end = TEST_ARRAY(shape->vertex_count, uint32_t);
    size_t count = 0;
    for (uint32_t v = 0; v < shape->vertex_count; v++) {
        end[count] = v;
        count += shape->vertices[v].x > 1.49;
    }
    ASSERT_OK(hssbem_builder_add_bone(builder, count, end));
    organ o = build_organ(builder);
    const pose placed = {{1e-3, 0, 2e-3}, quaternion_of_turn((vec3){1e-3, -2e-3, 0})};
    node_load *const loads = TEST_ARRAY(o.count, node_load);
    for (size_t i = 0; i < count; i++) {
        const vec3 rest = o.positions[end[i]];
        loads[end[i]] = (node_load){.is_given = true, .target = vec3_sub(pose_apply(&placed, rest), rest), .patch = 1};
    }
    const organ expected = solve_densely(&o, dense_stiffness(&o), loads);
    ASSERT_OK(hssbem_body_set_bone(o.body, 0, (const double *)&placed.position, (const double *)&placed.rotation));
    solve_organ(&o);
    const answer_error error = compare_answers(&o, &expected, loads);
    ck_assert_msg(error.displacement <= 0.01 && error.patch_force <= 0.01, "%g, %g", error.displacement,
                  error.patch_force);
    destroy_organ(&o);
}
END_TEST

/* By degrees, or at once and to next to nothing. */
START_TEST(a_load_that_grows_and_shrinks_returns_to_the_linear_answer)
{
    organ o = build_organ(bar_builder(length, 0.45, true, 0));
    const matrix stiffness = dense_stiffness(&o);
    static const double shares[] = {0.01, 0.1, 0.5, 1, 0.5, 0.1, 0.01};
    for (size_t k = 0; k < (_i == 0 ? sizeof shares / sizeof *shares : 4); k++) {
        hssbem_body_clear(o.body);
        load_end(&o, (vec3){0, 0, shares[k] * bending_force});
        solve_organ(&o);
        ck_assert(hssbem_body_has_converged(o.body));
    }
    assert_matches_dense(&o, stiffness, PULL, _i == 0 ? 1e-2 : 1e-30);
    destroy_organ(&o);
}
END_TEST

/* A push of P along a column multiplies its bend by about 1 / (1 - P / Euler's load), however slight that bend is. */
START_TEST(a_push_near_eulers_load_is_not_taken_for_linear)
{
    organ o = build_organ(bar_builder(length, 0.45, true, 0));
    const double euler = HSB_PI * HSB_PI * bending_stiffness / (4 * length * length);
    const double aside = 1e-3 * euler;
    load_end(&o, (vec3){0, 0, aside});
    solve_organ(&o);
    const double linear = end_displacement(&o).z;
    ck_assert_double_eq_tol(linear, aside * pow(length, 3) / (3 * bending_stiffness), 0.05 * linear);
    const double share = _i ? 0.75 : 0.25;
    load_end(&o, (vec3){-share * euler, 0, 0});
    solve_organ(&o);
    ck_assert(hssbem_body_has_converged(o.body));
    ck_assert_double_eq_tol(linear / end_displacement(&o).z, 1 - share, 0.06);
    destroy_organ(&o);
}
END_TEST

/* Over a section of the body this pressure is several times Euler's load, but it cannot buckle what it surrounds. */
START_TEST(an_even_pressure_matches_a_dense_solve)
{
    const double pressure = 0.03 * ORGAN_YOUNG;
    organ o = make_organ(crescent_mesh(300), (organ_recipe){.poisson = 0.45, .anchored_below = -2.5});
    const surface *const shape = &o.model->mesh->surface;
    node_load *const loads = TEST_ARRAY(o.count, node_load);
    for (uint32_t t = 0; t < shape->triangle_count; t++) {
        ASSERT_OK(hssbem_body_add_pressure(o.body, 1, &t, &pressure));
        for (size_t k = 0; k < 3; k++) {
            vec3 *const force = &loads[shape->triangles[t].corners[k]].force;
            *force = vec3_add_scaled(*force, -pressure / 3, surface_area_normal(shape, t));
        }
    }
    solve_organ(&o);
    ck_assert(hssbem_body_has_converged(o.body));
    ck_assert_double_le(displacement_error(&o, solve_densely(&o, dense_stiffness(&o), loads).displacements), 0.01);
    destroy_organ(&o);
}
END_TEST

/* A pressure under the last cells of the bar lifts it, and ends up square to the face that it has turned. */
START_TEST(a_pressure_follows_the_face_that_it_turns)
{
    organ o = build_organ(bar_builder(length, 0.45, true, 0));
    const surface *const shape = &o.model->mesh->surface;
    const double pressure = 2 * bending_force;
    uint32_t *const faces = TEST_ARRAY(shape->triangle_count, uint32_t);
    size_t count = 0;
    for (uint32_t t = 0; t < shape->triangle_count; t++) {
        const vec3 centroid = surface_centroid(shape, t);
        if (centroid.z < -0.49 && centroid.x > length / 2 - 1.0 / 3) {
            ASSERT_OK(hssbem_body_add_pressure(o.body, 1, &t, &pressure));
            faces[count++] = t;
        }
    }
    solve_organ(&o);
    ck_assert(hssbem_body_has_converged(o.body));
    vec3 expected = {0, 0, 0};
    for (size_t i = 0; i < count; i++) {
        vec3 corners[3];
        for (size_t k = 0; k < 3; k++) {
            const uint32_t node = shape->triangles[faces[i]].corners[k];
            corners[k] = vec3_add(o.positions[node], o.displacements[node]);
        }
        expected = vec3_add_scaled(expected, -pressure / 2,
                                   vec3_cross(vec3_sub(corners[1], corners[0]), vec3_sub(corners[2], corners[0])));
    }
    vec3 total = {0, 0, 0};
    for (size_t node = 0; node < o.count; node++) {
        total = vec3_add_scaled(total, !o.anchored[node], o.forces[node]);
    }
    ck_assert_double_lt(expected.x, -0.7 * vec3_length(expected));
    ck_assert_double_le(vec3_distance(total, expected), 0.05 * vec3_length(expected));
    destroy_organ(&o);
}
END_TEST

START_TEST(landmarks_that_turn_far_carry_a_free_body_rigidly)
{
    organ o = build_organ(bar_builder(2, 0.45, false, 0));
    const vec3 places[3] = {{-0.6, 0.2, -0.1}, {0.55, 0.05, 0}, {0.1, -0.3, 0.3}};
    const pose placed = {{0.3, -0.1, 0.2}, quaternion_of_turn((vec3){0.4, 0.6, -0.2})};
    vec3 *const expected = TEST_ARRAY(o.count, vec3);
    for (size_t i = 0; i < 3; i++) {
        expected[i] = vec3_sub(pose_apply(&placed, places[i]), places[i]);
    }
    hssbem_landmarks *landmarks;
    ASSERT_OK(hssbem_landmarks_create(o.model, 3, (const double *)places, &landmarks));
    ASSERT_OK(hssbem_body_reserve_landmarks(o.body, landmarks, 0));
    ASSERT_OK(hssbem_body_add_landmarks(o.body, landmarks, 3, NULL, NULL, &expected->x));
    solve_organ(&o);
    ck_assert(hssbem_body_has_converged(o.body));
    for (size_t node = 0; node < o.count; node++) {
        expected[node] = vec3_sub(pose_apply(&placed, o.positions[node]), o.positions[node]);
    }
    ck_assert_double_le(displacement_error(&o, expected), 1e-3);
    hssbem_landmarks_destroy(landmarks);
    destroy_organ(&o);
}
END_TEST

START_TEST(an_absurd_load_is_not_called_converged_and_the_body_recovers)
{
    organ o = build_organ(bar_builder(3, 0.45, true, 0));
    const uint32_t tip = nodes_nearest(&o, (vec3){2, 0, 0})[0];
    ASSERT_OK(hssbem_body_set_displacements(o.body, 1, &tip, (double[]){0, 0, _i ? 1e30 : 1e9}));
    solve_organ(&o);
    ck_assert(!hssbem_body_has_converged(o.body));
    for (size_t node = 0; node < o.count; node++) {
        ck_assert(isfinite(vec3_length(o.displacements[node]) + vec3_length(o.forces[node])));
    }
    hssbem_body_clear(o.body);
    for (size_t solves = 0; !hssbem_body_has_converged(o.body); solves++) {
        ck_assert_uint_lt(solves, 3);
        solve_organ(&o);
    }
    assert_matches_dense(&o, dense_stiffness(&o), PUSH, 1e-2);
    destroy_organ(&o);
}
END_TEST

static const double UNBEARABLE_PULLS[][2] = {{0, 10}, {0, 1e4}, {2, 1e12}};

/* Each row has a stiffening, and a force in Young's moduli. */
START_TEST(a_load_that_it_cannot_bear_leaves_it_stretched)
{
    organ o = build_organ(bar_builder(3, 0.45, true, 0));
    const uint32_t tip = nodes_nearest(&o, (vec3){2, 0, 0})[0];
    ASSERT_OK(hssbem_body_set_stiffening(o.body, UNBEARABLE_PULLS[_i][0]));
    load_end(&o, (vec3){0.3 * ORGAN_YOUNG, 0, 0});
    solve_organ(&o);
    ck_assert(hssbem_body_has_converged(o.body));
    const double borne = o.displacements[tip].x;
    hssbem_body_clear(o.body);
    load_end(&o, (vec3){UNBEARABLE_PULLS[_i][1] * ORGAN_YOUNG, 0, 0});
    for (size_t solves = 0; solves < 3; solves++) {
        solve_organ(&o);
        ck_assert(!hssbem_body_has_converged(o.body));
        ck_assert(o.displacements[tip].x > 2 * borne && o.displacements[tip].x < 9 * 3);
        ck_assert_double_gt(deformed_volume(&o), 0);
    }
    hssbem_body_clear(o.body);
    load_end(&o, (vec3){0.3 * ORGAN_YOUNG, 0, 0});
    for (size_t solves = 0; !hssbem_body_has_converged(o.body); solves++) {
        ck_assert_uint_lt(solves, 3);
        solve_organ(&o);
    }
    ck_assert_double_eq_tol(o.displacements[tip].x, borne, 0.01 * borne);
    destroy_organ(&o);
}
END_TEST

/* Holds the nodes on three faces to their planes, so that the bar contracts freely, and moves its end along it. */
static void stretch_bar(const organ *o, double bar_length, double stretch)
{
    hssbem_body_clear(o->body);
    for (uint32_t node = 0; node < o->count; node++) {
        const vec3 at = o->positions[node];
        const bool is_held[3] = {fabs(at.x) > bar_length / 2 - 0.01, at.y < -0.49, at.z < -0.49};
        for (size_t k = 0; k < 3; k++) {
            const double target = k == 0 ? (stretch - 1) * at.x : 0;
            ASSERT_OK(
                hssbem_body_add_rows(o->body, is_held[k], &node, NULL, &mat3_identity().columns[k].x, NULL, &target));
        }
    }
    solve_organ(o);
    ck_assert(hssbem_body_has_converged(o->body));
}

static vec3 force_beyond(const organ *o, double x)
{
    vec3 sum = {0, 0, 0};
    for (size_t node = 0; node < o->count; node++) {
        sum = vec3_add_scaled(sum, o->positions[node].x > x, o->forces[node]);
    }
    return sum;
}

/* The force, and Cauchy's stress and the strain inside, for both laws and at two ratios. */
START_TEST(a_bar_stretched_by_half_and_squeezed_by_a_third_has_the_force_of_its_law)
{
    const double poisson = _i ? 0.5 : 0.45;
    organ o = build_organ(bar_builder(2, poisson, false, 0));
    hssbem_probe *probe;
    ASSERT_OK(hssbem_probe_create(o.model, 1, (double[]){0.1, 0.05, -0.1}, &probe));
    for (size_t k = 0; k < 4; k++) {
        const double stretch = k % 2 ? 2.0 / 3 : 1.5;
        const double stiffening = k < 2 ? 0 : 2;
        ASSERT_OK(hssbem_body_set_stiffening(o.body, stiffening));
        stretch_bar(&o, 2, stretch);
        const double expected = bar_stress(stretch, poisson, stiffening);
        ck_assert_double_eq_tol(force_beyond(&o, 0.99).x / expected, 1, 0.03);
        double values[6];
        ASSERT_OK(hssbem_probe_get_stresses(probe, o.body, 1, values));
        ck_assert_double_eq_tol(values[0] * deformed_volume(&o) / (2 * stretch) / expected, 1, 0.03);
        ASSERT_OK(hssbem_probe_get_strains(probe, o.body, 1, values));
        ck_assert_double_eq_tol(values[0] / (stretch - 1), 1, 0.03);
        ck_assert(poisson < 0.5 || fabs(deformed_volume(&o) - 2) < 0.01);
    }
    hssbem_probe_destroy(probe);
    destroy_organ(&o);
}
END_TEST

static double twisting_torque(const organ *o, double angle)
{
    const quaternion turn = quaternion_of_turn((vec3){angle, 0, 0});
    for (uint32_t node = 0; node < o->count; node++) {
        const vec3 moved = vec3_sub(quaternion_rotate(turn, o->positions[node]), o->positions[node]);
        ASSERT_OK(hssbem_body_set_displacements(o->body, o->positions[node].x > length / 2 - 0.01, &node, &moved.x));
    }
    solve_organ(o);
    ck_assert(hssbem_body_has_converged(o->body));
    double torque = 0;
    for (size_t node = 0; node < o->count; node++) {
        const vec3 place = vec3_add(o->positions[node], o->displacements[node]);
        torque += o->positions[node].x > 0 ? vec3_cross(place, o->forces[node]).x : 0;
    }
    return torque;
}

/* In a neo-Hookean shaft the torque stays in proportion to the twist, as Rivlin found for a round one. */
START_TEST(a_bar_twisted_by_a_quarter_turn_has_a_torque_in_proportion)
{
    organ o = build_organ(bar_builder(length, _i ? 0.5 : 0.45, true, 0));
    const double stiffness = twisting_torque(&o, 1e-4) / 1e-4;
    ck_assert_double_eq_tol(stiffness * length / (0.1406 * ORGAN_YOUNG / 2.9), 1, 0.15); /* Saint-Venant's */
    double torque = 0;
    for (size_t step = 1; step <= 3; step++) {
        torque = twisting_torque(&o, (double)step * HSB_PI / 6);
    }
    ck_assert_double_eq_tol(torque / (stiffness * HSB_PI / 2), 1, 0.04);
    ck_assert_double_eq_tol(deformed_volume(&o), length, 0.02 * length);
    destroy_organ(&o);
}
END_TEST

/* Pinches the bar near its end, in the plane that it bends in. Returns the force, and how far each node there has sunk.
 */
static double pinch_end(const organ *o, double *depths)
{
    const uint32_t nodes[2] = {nodes_nearest(o, (vec3){2, 0.2, 0.5})[0], nodes_nearest(o, (vec3){2, 0.2, -0.5})[0]};
    const vec3 *const before = memcpy(TEST_ARRAY(o->count, vec3), o->displacements, o->count * sizeof(vec3));
    double rotation[9];
    ASSERT_OK(hssbem_body_get_rotations(o->body, 1, nodes, rotation));
    const vec3 normal = {rotation[2], rotation[5], rotation[8]};
    for (size_t round = 0; round < 10; round++) {
        const vec3 target = vec3_add_scaled(before[nodes[round % 2]], round % 2 ? 0.05 : -0.05, normal);
        ASSERT_OK(hssbem_body_set_displacements(o->body, 1, nodes + round % 2, &target.x));
        solve_organ(o);
    }
    for (size_t node = 0; node < o->count; node++) {
        const vec3 moved = vec3_scale(o->positions[node].x > 1.5, vec3_sub(o->displacements[node], before[node]));
        depths[node] = -vec3_dot(normal, moved);
    }
    return vec3_dot(normal, vec3_sub(o->forces[nodes[1]], o->forces[nodes[0]])) / 2;
}

/* A section before the end is held where it is, or where an arc of a quarter turn takes it. */
START_TEST(a_dent_in_a_lobe_that_has_turned_is_the_dent_at_rest)
{
    organ o = build_organ(bar_builder(length, 0.45, true, 0));
    const double arc = 10.0 / 3;
    const double radius = arc / (HSB_PI / 2);
    const pose bent = {{radius - length / 2, 0, radius}, quaternion_of_turn((vec3){0, -HSB_PI / 2, 0})};
    double *const depths[2] = {TEST_ARRAY(o.count, double), TEST_ARRAY(o.count, double)};
    double forces[2];
    for (size_t k = 0; k < 2; k++) {
        hssbem_body_restart(o.body);
        for (size_t round = 0; round < 5; round++) { /* The dent is as small as the tolerance of the bend. */
            for (uint32_t node = 0; node < o.count; node++) {
                const vec3 at = o.positions[node];
                const vec3 moved = vec3_scale((double)k, vec3_sub(pose_apply(&bent, (vec3){0, at.y, at.z}), at));
                ASSERT_OK(hssbem_body_set_displacements(o.body, fabs(at.x + length / 2 - arc) < 0.01, &node, &moved.x));
            }
            solve_organ(&o);
        }
        ck_assert(hssbem_body_has_converged(o.body));
        forces[k] = pinch_end(&o, depths[k]);
    }
    ck_assert_double_gt(end_displacement(&o).z, radius + 1.5);
    ck_assert_double_eq_tol(forces[1] / forces[0], 1, 0.1);
    for (size_t node = 0; node < o.count; node++) {
        ck_assert_double_eq_tol(depths[1][node], depths[0][node], 0.12 * 0.05); /* of the depth of the dent */
    }
    destroy_organ(&o);
}
END_TEST

START_TEST(no_load_turns_a_bar_inside_out)
{
    organ o = build_organ(bar_builder(2, _i ? 0.5 : 0.3, true, 0));
    uint64_t seed = 5;
    for (int power = 0; power < 24; power++) {
        hssbem_body_clear(o.body);
        ASSERT_OK(hssbem_body_set_stiffening(o.body, power % 3));
        const vec3 direction = {-1, random_signed(&seed), random_signed(&seed)};
        load_end(&o, vec3_scale(ORGAN_YOUNG * pow(power < 12 ? 2 : 10, power - 5), direction));
        solve_organ(&o);
        ck_assert_msg(deformed_volume(&o) > 0 && isfinite(deformed_volume(&o)), "%d: %g", power, deformed_volume(&o));
    }
    destroy_organ(&o);
}
END_TEST

/* The bar was anchored at both ends, and is let go by degrees. */
START_TEST(a_released_end_bends_as_far_as_one_that_was_never_held)
{
    organ never = build_organ(bar_builder(length, 0.45, true, 0));
    hssbem_builder *const builder = bar_builder(length, 0.45, true, 0);
    for (uint32_t node = 0; node < never.count; node++) {
        ASSERT_OK(hssbem_builder_fix(builder, never.positions[node].x > length / 2 - 0.01, &node));
    }
    organ o = build_organ(builder);
    ASSERT_OK(hssbem_body_reserve_releases(o.body, SIZE_MAX));
    const organ *const both[2] = {&never, &o};
    for (size_t k = 0; k < 2; k++) {
        ASSERT_OK(hssbem_body_set_gravity(both[k]->body, (double[]){0, bending_force / 10, 0}));
        load_end(both[k], (vec3){0, 0, bending_force});
        solve_organ(both[k]);
    }
    for (uint32_t node = 0; node < o.count; node++) {
        ASSERT_OK(hssbem_body_release_anchors(o.body, o.positions[node].x > 0, &node));
        solve_organ(&o);
    }
    ck_assert(hssbem_body_has_converged(o.body));
    ck_assert_double_le(displacement_error(&o, never.displacements), 0.02);
    ck_assert_double_le(relative_error(3 * o.count, &o.forces->x, &never.forces->x), 0.05);
    destroy_organ(&o);
    destroy_organ(&never);
}
END_TEST

/* Against quadratic finite elements, for both laws. */
START_TEST(a_curled_arm_and_a_lifted_liver_match_their_references)
{
    const char *const name = _i ? "../finite/liver" : "../finite/arm";
    organ o = build_organ(case_builder(name));
    const numbers forces = case_numbers(name, _i ? "lift_forces" : "curl_forces", "");
    const numbers answers = case_numbers(name, _i ? "lift_expected" : "curl_expected", "");
    for (const double *row = forces.values; row < forces.values + forces.count; row += 4) {
        ASSERT_OK(hssbem_body_add_forces(o.body, 1, &(uint32_t){(uint32_t)row[0]}, row + 1));
    }
    vec3 *const expected = TEST_ARRAY(o.count, vec3);
    for (size_t law = 0; law < 2; law++) {
        for (size_t node = 0; node < o.count; node++) {
            expected[node] = vec3_load(answers.values + 6 * node + 3 * law);
        }
        ASSERT_OK(hssbem_body_set_stiffening(o.body, 2 * (double)law));
        solve_organ(&o);
        ck_assert_double_le(displacement_error(&o, expected), 0.03);
    }
    destroy_organ(&o);
}
END_TEST

START_TEST(the_stiffening_is_checked_and_read_back)
{
    organ o = build_organ(bar_builder(1, 0.45, true, 0));
    ASSERT_OK(hssbem_body_set_stiffening(o.body, 2));
    ASSERT_FAILS(hssbem_body_set_stiffening(o.body, -1), HSSBEM_ERROR_ARGUMENT, "stiffening");
    ASSERT_FAILS(hssbem_body_set_stiffening(o.body, (double)NAN), HSSBEM_ERROR_ARGUMENT, "stiffening");
    double stiffening;
    hssbem_body_restart(o.body);
    ASSERT_OK(hssbem_body_get_stiffening(o.body, &stiffening));
    ck_assert_double_eq(stiffening, 2);
    hssbem_body_reset(o.body);
    ASSERT_OK(hssbem_body_get_stiffening(o.body, &stiffening));
    ck_assert_double_eq(stiffening, 0);
    destroy_organ(&o);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_bar_stretched_by_half_and_squeezed_by_a_third_has_the_force_of_its_law, 0, 2);
    tcase_add_loop_test(tests, a_bar_twisted_by_a_quarter_turn_has_a_torque_in_proportion, 0, 2);
    tcase_add_test(tests, a_dent_in_a_lobe_that_has_turned_is_the_dent_at_rest);
    tcase_add_loop_test(tests, no_load_turns_a_bar_inside_out, 0, 2);
    tcase_add_test(tests, a_released_end_bends_as_far_as_one_that_was_never_held);
    tcase_add_test(tests, the_stiffening_is_checked_and_read_back);
    if (have_shared_data("the references at finite strain")) {
        ADD_SWEEP(tests, a_curled_arm_and_a_lifted_liver_match_their_references, 2, 0);
    }
    tcase_add_test(tests, a_far_bend_keeps_the_volume_unless_the_body_is_linear);
    tcase_add_loop_test(tests, small_loads_match_a_dense_solve, 0, 2);
    tcase_add_loop_test(tests, small_loads_swing_as_in_the_linear_model, 0, 2);
    tcase_add_test(tests, a_bone_that_moves_a_little_matches_a_dense_solve);
    tcase_add_loop_test(tests, a_load_that_grows_and_shrinks_returns_to_the_linear_answer, 0, 2);
    tcase_add_loop_test(tests, a_push_near_eulers_load_is_not_taken_for_linear, 0, 2);
    tcase_add_test(tests, an_even_pressure_matches_a_dense_solve);
    tcase_add_test(tests, a_pressure_follows_the_face_that_it_turns);
    tcase_add_test(tests, landmarks_that_turn_far_carry_a_free_body_rigidly);
    tcase_add_loop_test(tests, a_load_that_it_cannot_bear_leaves_it_stretched, 0, 3);
    tcase_add_loop_test(tests, an_absurd_load_is_not_called_converged_and_the_body_recovers, 0, 2);
}
