/* A body outside a scene goes over to a cut model. It is compared with one that was never cut, or never had another. */
#include "handover/theatre.h"
#include "mesh/queries.h"
#include "model/model.h"

static const double SECONDS = 0.005; /* The bar swings once in 0.35. */

static void advance(const organ *o, size_t count)
{
    for (size_t k = 0; k < count; k++) {
        ASSERT_OK(hssbem_body_advance(o->body, SECONDS));
    }
    read_answer(o);
}

static uint32_t node_at(const organ *o, vec3 place)
{
    return nodes_nearest(o, place)[0];
}

/* A pressure on the top, which the notch crosses, and a row on whichever triangle holds a point beside it. */
static void set_conditions(const organ *o)
{
    ASSERT_OK(hssbem_body_set_young(o->body, 7000));
    ASSERT_OK(hssbem_body_set_gravity(o->body, (double[]){0, 3, 0}));
    ASSERT_OK(hssbem_body_set_pose(o->body, (double[]){0.01, 0, 0}, NULL));
    const uint32_t nodes[3] = {node_at(o, (vec3){1, 0.5, 0.5}), node_at(o, (vec3){1, -0.5, -0.5}),
                               node_at(o, (vec3){0.66, 0.5, -0.5})};
    ASSERT_OK(hssbem_body_add_forces(o->body, 1, nodes, (double[]){3, 0, -2}));
    ASSERT_OK(hssbem_body_add_springs(o->body, 1, nodes + 1, (double[]){90, 0, 0, 0, 50, 0, 0, 0, 70},
                                      (double[]){0.1, 0, 0}));
    ASSERT_OK(hssbem_body_set_displacements(o->body, 1, nodes + 2, (double[]){0.01, 0.01, -0.02}));
    const surface *const shape = &o->model->mesh->surface;
    bool has_row = false;
    for (uint32_t t = 0; t < shape->triangle_count; t++) {
        if (surface_centroid(shape, t).z > 0.4999) {
            ASSERT_OK(hssbem_body_add_pressure(o->body, 1, &t, (double[]){20}));
        }
        const vec3 place = {0.21, 0.03, 0.5};
        double weights[3];
        const vec3 foot = hsb_closest_on_triangle(place, surface_corner(shape, t, 0), surface_corner(shape, t, 1),
                                                  surface_corner(shape, t, 2), weights);
        if (!has_row && vec3_distance(foot, place) < 1e-9) {
            has_row = true;
            ASSERT_OK(hssbem_body_add_rows(o->body, 1, shape->triangles[t].corners, weights, (double[]){1, 0, 0},
                                           (double[]){1e-3}, (double[]){0.05}));
        }
    }
    ck_assert(has_row);
}

START_TEST(conditions_go_on_as_if_they_had_been_set_on_the_cut_model)
{
    organ bar = make_bar(0);
    set_conditions(&bar);
    solve_organ(&bar);
    const organ before = bar;
    double forces[3];
    double energies[2];
    ASSERT_OK(hssbem_body_get_row_forces(bar.body, 0, 1, forces));
    ASSERT_OK(hssbem_body_get_strain_energy(bar.body, energies));
    cut_organ(NULL, &bar, NOTCH);
    ck_assert_uint_gt(bar.count, before.count);
    ck_assert_double_eq(largest_difference(&bar, &before), 0);
    ck_assert_double_eq(widest_gape(&bar), 0);
    ck_assert_double_eq(relative_error(3 * before.count, XYZ(*bar.forces), XYZ(*before.forces)), 0);
    ASSERT_OK(hssbem_body_get_row_forces(bar.body, 0, 1, forces + 1));
    ck_assert_double_eq(forces[1], forces[0]);
    ASSERT_OK(hssbem_body_get_strain_energy(bar.body, energies + 1));
    ck_assert_double_eq_tol(energies[1] / energies[0], 1, 0.02);

    organ fresh = make_twin(&bar);
    set_conditions(&fresh);
    solve_organ(&fresh);
    solve_organ(&bar);
    ck_assert_double_lt(largest_difference(&bar, &fresh), 0.01 * largest_displacement(&fresh));
    ck_assert_double_gt(largest_difference(&bar, &before), 0.1 * largest_displacement(&fresh));
    ASSERT_OK(hssbem_body_get_row_forces(bar.body, 0, 1, forces + 1));
    ASSERT_OK(hssbem_body_get_row_forces(fresh.body, 0, 1, forces + 2));
    ck_assert_double_eq_tol(forces[1] / forces[2], 1, 0.01);
    destroy_organ(&fresh);
    destroy_organ(&bar);
}
END_TEST

START_TEST(a_patch_that_is_held_stays_held_between_its_nodes)
{
    organ bar = make_bar(0);
    const vec3 shift = {0.05, 0, 0.02};
    for (uint32_t node = 0; node < bar.count; node++) {
        if (fabs(bar.positions[node].x) > 0.999) {
            ASSERT_OK(hssbem_body_set_displacements(bar.body, 1, &node,
                                                    XYZ(*(vec3[]){vec3_scale(bar.positions[node].x, shift)})));
        }
    }
    solve_organ(&bar);
    const size_t former_count = bar.count;
    cut_organ(NULL, &bar, (stroke){{-2, 0.06, 0.04}, {{4, 0, 0}, {0, 0, 1}}});
    solve_organ(&bar);
    size_t held_count = 0;
    for (size_t node = former_count; node < bar.count; node++) {
        if (fabs(bar.positions[node].x) > 0.999) {
            ASSERT_NEAR(bar.displacements[node], vec3_scale(bar.positions[node].x, shift), 1e-12);
            held_count++;
        }
    }
    ck_assert_uint_ge(held_count, 6);
    destroy_organ(&bar);
}
END_TEST

typedef enum running { LINEAR, SAGGING, SWINGING, FAR_SWINGING, CREEPING, SHAKEN, RELEASED, RUNNING_COUNT } running;

static void run_to(const organ *o, running kind, size_t first, size_t end)
{
    if (first == 0) {
        ASSERT_OK(hssbem_body_set_large_rotation(o->body, kind != LINEAR));
        ASSERT_OK(hssbem_body_set_damping(o->body, 1, 0.002));
        ASSERT_OK(
            hssbem_body_set_gravity(o->body, (double[]){0, 0, kind == SAGGING || kind == FAR_SWINGING ? -50 : -1}));
        ASSERT_OK(hssbem_body_set_relaxation(o->body, kind == CREEPING, (double[]){2}, (double[]){0.3}));
        ASSERT_OK(hssbem_body_reserve_releases(o->body, 4));
        for (uint32_t node = 0; kind == RELEASED && node < o->count; node++) {
            ASSERT_OK(hssbem_body_release_anchors(o->body, o->anchored[node] && o->positions[node].z > 0.4, &node));
        }
        if (kind == LINEAR || kind == SAGGING || kind == RELEASED) {
            ASSERT_OK(hssbem_body_settle(o->body));
        }
    }
    for (size_t step = first; step < end; step++) {
        const double share = (double)(step * step) / 400;
        const pose placed = {{0, 0, 0.04 * share}, turn_about((vec3){0, 1, 0}, 0.08 * share)};
        if (kind == SHAKEN) {
            set_pose(o, &placed);
        }
        advance(o, 1);
    }
}

START_TEST(a_cut_that_bears_no_load_gives_no_jolt)
{
    organ bar = make_bar(16);
    organ uncut = make_twin(&bar);
    run_to(&bar, (running)_i, 0, 20);
    run_to(&uncut, (running)_i, 0, 20);
    cut_organ(NULL, &bar, LENGTHWISE);
    for (size_t step = 20; step < 40; step++) {
        run_to(&bar, (running)_i, step, step + 1);
        run_to(&uncut, (running)_i, step, step + 1);
        const double error = largest_difference(&bar, &uncut) / largest_displacement(&uncut);
        ck_assert_double_lt(error, step == 20 ? bar.model->settings.tolerance : 0.03);
    }
    destroy_organ(&uncut);
    destroy_organ(&bar);
}
END_TEST

static vec3 end_velocity(const organ *o)
{
    vec3 *const velocities = TEST_ARRAY(o->count, vec3);
    ASSERT_OK(hssbem_body_get_velocities(o->body, o->count, INTO(*velocities)));
    return mean_beyond(o, velocities, 0.5);
}

START_TEST(a_piece_flies_off_as_it_moved_and_ignores_the_pose)
{
    organ bar = make_bar(16);
    ASSERT_OK(hssbem_body_set_large_rotation(bar.body, _i));
    const vec3 gravity = {0, 0, -5};
    ASSERT_OK(hssbem_body_set_gravity(bar.body, XYZ(gravity)));
    for (size_t step = 0; step < 100; step++) {
        set_pose(&bar, &(pose){{0.01 * (double)step, 0, 0}, turn_about((vec3){0, 0, 1}, 0.01 * (double)step)});
        advance(&bar, 1);
    }
    const vec3 velocity = end_velocity(&bar);
    const vec3 start = mean_beyond(&bar, bar.displacements, 0.5);
    cut_organ(NULL, &bar, THROUGH);
    ASSERT_NEAR(end_velocity(&bar), velocity, 1e-9);
    for (size_t step = 0; step < 10; step++) {
        set_pose(&bar, &(pose){{-1, (double)step, 0}, turn_about((vec3){1, 0, 0}, (double)step)});
        advance(&bar, 1);
    }
    const double time = 10 * SECONDS;
    const vec3 way = vec3_add_scaled(vec3_scale(time, velocity), time * (time + SECONDS) / 2, gravity);
    ASSERT_NEAR(mean_beyond(&bar, bar.displacements, 0.5), vec3_add(start, way), 0.02 * vec3_length(way));
    destroy_organ(&bar);
}
END_TEST

/* A linear flap would grow as it swung. */
START_TEST(a_flap_swings_open_at_finite_strain)
{
    organ bar = make_bar(16);
    ASSERT_OK(hssbem_body_set_damping(bar.body, 20, 0));
    ASSERT_OK(hssbem_body_set_gravity(bar.body, (double[]){0, 0, -40}));
    ASSERT_OK(hssbem_body_settle(bar.body));
    read_answer(&bar);
    const organ before = bar;
    const double volume = deformed_volume(&bar);
    cut_organ(NULL, &bar, (stroke){{-0.2, -1, -0.2}, {{0, 2, 0}, {0, 0, 1}}});
    advance(&bar, 1);
    const double first_way = largest_difference(&bar, &before);
    advance(&bar, 300);
    organ fresh = make_twin(&bar);
    ASSERT_OK(hssbem_body_set_gravity(fresh.body, (double[]){0, 0, -40}));
    solve_organ(&fresh);
    ck_assert_double_gt(widest_gape(&bar), 0.3);
    ck_assert_double_lt(first_way, 0.1 * largest_difference(&bar, &before));
    ck_assert_double_lt(largest_difference(&bar, &fresh), 0.03 * largest_displacement(&fresh));
    ck_assert_double_eq_tol(deformed_volume(&bar) / volume, 1, 0.03);
    destroy_organ(&fresh);
    destroy_organ(&bar);
}
END_TEST

START_TEST(anchors_between_released_ones_are_released)
{
    organ bar = make_bar(0);
    ASSERT_OK(hssbem_body_reserve_releases(bar.body, 8));
    for (uint32_t node = 0; node < bar.count; node++) {
        ASSERT_OK(hssbem_body_release_anchors(bar.body, bar.anchored[node] && bar.positions[node].z > 0, &node));
    }
    cut_organ(NULL, &bar, (stroke){{-2, 0.06, -1}, {{1.6, 0, 0}, {0, 0, 2}}});
    size_t counts[2] = {0, 0};
    for (uint32_t node = 0; node < bar.count; node++) {
        uint8_t holds;
        ASSERT_OK(hssbem_body_get_anchored(bar.body, 1, &node, &holds));
        ck_assert(holds == (bar.anchored[node] && bar.positions[node].z < -0.1666));
        counts[holds] += bar.anchored[node];
    }
    ck_assert_uint_gt(counts[0], 8);
    ck_assert_uint_gt(counts[1], 8);
    destroy_organ(&bar);
}
END_TEST

/* The cut takes the cavity off with the end of the bar, so it becomes another part's. */
START_TEST(a_cavity_keeps_its_pressure)
{
    hssbem_builder *const builder = bar_builder(2, STAGE_POISSON, true, 0);
    for (size_t k = 0; k < 2; k++) {
        hssbem_mesh *const cavity = shifted_mesh(sphere_mesh(0.15, 20), (vec3){k == 0 ? 0.5 : -0.5, 0, 0});
        ASSERT_OK(hssbem_builder_add_cavity(builder, cavity));
        hssbem_mesh_destroy(cavity);
    }
    organ bar = build_organ(builder);
    const double pressures[2] = {300, 100};
    ASSERT_OK(hssbem_body_set_cavity_pressure(bar.body, 0, pressures[0]));
    ASSERT_OK(hssbem_body_set_cavity_pressure(bar.body, 1, pressures[1]));
    ASSERT_OK(hssbem_body_set_relaxation(bar.body, 1, (double[]){2}, (double[]){0.3}));
    advance(&bar, 20);
    cut_organ(NULL, &bar, (stroke){{0.08, -1, -1}, {{0, 2, 0}, {0, 0, 2}}});
    organ fresh = make_twin(&bar);
    ASSERT_OK(hssbem_body_set_relaxation(fresh.body, 1, (double[]){2}, (double[]){0.3}));
    for (size_t k = 0; k < 2; k++) {
        double pressure;
        ASSERT_OK(hssbem_body_get_cavity_pressure(bar.body, k, &pressure));
        ck_assert_double_eq(pressure, pressures[k]);
        ASSERT_OK(hssbem_body_set_cavity_pressure(fresh.body, k, pressure));
    }
    advance(&fresh, 21);
    advance(&bar, 1);
    ck_assert_double_eq_tol((deformed_volume(&bar) - 2) / (deformed_volume(&fresh) - 2), 1, 0.01);
    destroy_organ(&fresh);
    destroy_organ(&bar);
}
END_TEST

/* Each half goes with its bone, and neither is strained any more. */
START_TEST(a_bar_between_two_bones_falls_into_their_poses)
{
    hssbem_mesh *const mesh = box_mesh((vec3){2, 1, 1}, 6, 3, 3);
    uint32_t ends[2][16];
    size_t counts[2] = {0, 0};
    for (uint32_t v = 0; v < mesh->surface.vertex_count; v++) {
        const double x = mesh->surface.vertices[v].x;
        if (fabs(x) > 0.999) {
            ends[x > 0][counts[x > 0]++] = v;
        }
    }
    hssbem_builder *const builder = make_builder(mesh, (organ_recipe){STAGE_POISSON, NO_ANCHORS, 0, NULL});
    ASSERT_OK(hssbem_builder_add_bone(builder, counts[0], ends[0]));
    ASSERT_OK(hssbem_builder_add_bone(builder, counts[1], ends[1]));
    ASSERT_OK(hssbem_builder_set_density(builder, ORGAN_DENSITY));
    ASSERT_OK(hssbem_builder_set_mode_count(builder, 8));
    organ bar = build_organ(builder);
    const pose bone = {{0.1, 0, 0}, turn_about((vec3){0, 1, 0}, 0.3)};
    ASSERT_OK(hssbem_body_set_bone(bar.body, 1, XYZ(bone.position), XYZ(bone.rotation)));
    ASSERT_OK(hssbem_body_set_damping(bar.body, 60, 0));
    ASSERT_OK(hssbem_body_settle(bar.body));
    read_answer(&bar);
    const organ before = bar;
    cut_organ(NULL, &bar, (stroke){{0.1, -1, -1}, {{0, 2, 0}, {0, 0, 2}}});
    advance(&bar, 80);
    for (size_t node = 0; node < before.count; node++) {
        const vec3 rest = bar.positions[node];
        ASSERT_NEAR(deformed_position(&bar, node), rest.x > 0.1 ? pose_apply(&bone, rest) : rest, 1e-3);
    }
    destroy_organ(&bar);
}
END_TEST

/* The first cut leaves the landmark's solid in one piece, and the second does not. */
START_TEST(a_landmark_holds_until_its_solid_falls_apart)
{
    organ bar = make_bar(0);
    const double place[3] = {0.8, 0, 0};
    hssbem_landmarks *landmarks = NULL;
    ASSERT_OK(hssbem_landmarks_create(bar.model, 1, place, &landmarks));
    ASSERT_OK(hssbem_body_reserve_landmarks(bar.body, landmarks, 0));
    ASSERT_OK(hssbem_body_add_landmarks(bar.body, landmarks, 1, NULL, NULL, (double[]){0, 0, -0.05}));
    ASSERT_OK(hssbem_body_set_free_motions_held(bar.body, 1));
    hssbem_landmarks_destroy(landmarks);
    solve_organ(&bar);
    const organ before = bar;
    cut_organ(NULL, &bar, LENGTHWISE);
    solve_organ(&bar);
    ck_assert_double_lt(largest_difference(&bar, &before), 0.02 * largest_displacement(&before));
    cut_organ(NULL, &bar, THROUGH);
    solve_organ(&bar);
    vec3 force;
    ASSERT_OK(hssbem_body_get_row_forces(bar.body, 0, 3, INTO(force)));
    ck_assert_double_eq(vec3_length(force), 0);
    destroy_organ(&bar);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, conditions_go_on_as_if_they_had_been_set_on_the_cut_model);
    tcase_add_test(tests, a_patch_that_is_held_stays_held_between_its_nodes);
    ADD_SWEEP(tests, a_cut_that_bears_no_load_gives_no_jolt, RUNNING_COUNT, LINEAR, FAR_SWINGING, CREEPING, SHAKEN,
              RELEASED);
    tcase_add_loop_test(tests, a_piece_flies_off_as_it_moved_and_ignores_the_pose, 0, 2);
    tcase_add_test(tests, a_flap_swings_open_at_finite_strain);
    tcase_add_test(tests, anchors_between_released_ones_are_released);
    tcase_add_test(tests, a_landmark_holds_until_its_solid_falls_apart);
    tcase_add_test(tests, a_cavity_keeps_its_pressure);
    tcase_add_test(tests, a_bar_between_two_bones_falls_into_their_poses);
}
