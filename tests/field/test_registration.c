/* Registration to clouds and landmarks, whose truth is a finer mesh of another material under loads that it is not
 * told. */
#include "base/pose.h"
#include "base/random.h"
#include "field/probing.h"

enum { TARGETS = 60, MAX_POINTS = 4000 };
static const double NOISE = 0.005;
static const double RADII[3] = {1, 0.55, 0.25};

typedef struct operation {
    organ truth;
    organ fitted;
    hssbem_registration *registration;
    pose camera;
    const vec3 *targets;
    vec3 seen_targets[TARGETS];
    size_t count;
    vec3 *cloud;
} operation;

/* An ellipsoid that is bent and made lopsided, so that no rigid motion maps it on to itself. */
static hssbem_mesh *lobe_mesh(size_t triangle_count)
{
    hssbem_mesh *round;
    hssbem_mesh *lobe;
    ASSERT_OK(hssbem_mesh_create_ellipsoid(RADII, triangle_count, &round));
    const size_t count = hssbem_mesh_vertex_count(round);
    vec3 *const places = TEST_ARRAY(count, vec3);
    for (size_t v = 0; v < count; v++) {
        const vec3 p = vec3_load(hssbem_mesh_positions(round) + 3 * v);
        places[v] = (vec3){p.x, p.y * (1 + 0.4 * p.x) + 0.3 * p.x * p.x, p.z * (1 - 0.4 * p.x)};
    }
    ASSERT_OK(hssbem_mesh_create(count, (const double *)places, hssbem_mesh_triangle_count(round),
                                 hssbem_mesh_triangles(round), &lobe));
    hssbem_mesh_destroy(round);
    return lobe;
}

static operation prepare(bool knows_anchors)
{
    operation made = {.truth = make_organ(lobe_mesh(900), (organ_recipe){0.48, -0.7, 0, NULL}),
                      .fitted =
                          make_organ(lobe_mesh(600), (organ_recipe){0.45, knows_anchors ? -0.7 : NO_ANCHORS, 0, NULL}),
                      .camera = {{0.05, -0.04, 0.08}, quaternion_of_turn((vec3){0.08, -0.05, 0.12})},
                      .cloud = TEST_ARRAY(MAX_POINTS, vec3)};
    made.targets = points_inside(made.fitted.model, TARGETS);
    ASSERT_OK(hssbem_registration_create(made.fitted.model, &made.registration));
    return made;
}

static void finish(operation *done)
{
    hssbem_registration_destroy(done->registration);
    destroy_organ(&done->truth);
    destroy_organ(&done->fitted);
}

/* Lifts the tip from underneath, and takes a cloud of the top, in which every twentieth point is an outlier. */
static void lift_and_look(operation *done, double lift)
{
    const organ *const truth = &done->truth;
    hssbem_body_clear(truth->body);
    const uint32_t *const nearest = nodes_nearest(truth, (vec3){0.75, 0.15, -0.15});
    for (size_t i = 0; i < 6; i++) {
        ASSERT_OK(hssbem_body_add_springs(truth->body, 1, nearest + i, (double[9]){[8] = 100 * ORGAN_YOUNG},
                                          (double[3]){0, 0, lift}));
    }
    solve_organ(truth);
    const readings inside = probe_organ(truth, TARGETS, done->targets);
    for (size_t i = 0; i < TARGETS; i++) {
        done->seen_targets[i] = pose_apply(&done->camera, vec3_add(done->targets[i], inside.displacements[i]));
    }
    const hssbem_mesh *const mesh = hssbem_model_mesh(truth->model);
    uint64_t seed = 1;
    done->count = 0;
    for (size_t t = 0; t < hssbem_mesh_triangle_count(mesh); t++) {
        vec3 point = vec3_scale(1.7 * NOISE, (vec3){random_signed(&seed), random_signed(&seed), random_signed(&seed)});
        double height = 0;
        for (size_t k = 0; k < 3; k++) {
            const uint32_t node = hssbem_mesh_triangles(mesh)[3 * t + k];
            point = vec3_add_scaled(point, 1.0 / 3, vec3_add(truth->positions[node], truth->displacements[node]));
            height += truth->positions[node].z;
        }
        if (height > 0) {
            point.z += done->count % 20 == 0 ? 0.2 + 0.1 * random_signed(&seed) : 0;
            done->cloud[done->count++] = pose_apply(&done->camera, point);
        }
    }
}

static hssbem_status fit_cloud(const operation *done)
{
    ASSERT_OK(hssbem_registration_set_cloud(done->registration, done->count, (const double *)done->cloud, NOISE));
    return hssbem_registration_fit(done->registration, done->fitted.body);
}

static double mean_target_error(const operation *done)
{
    const readings found = probe_organ(&done->fitted, TARGETS, done->targets);
    double sum = 0;
    for (size_t i = 0; i < TARGETS; i++) {
        sum += vec3_distance(vec3_add(done->targets[i], found.displacements[i]), done->seen_targets[i]);
    }
    return sum / TARGETS;
}

/* A lift of 0.6 turns the tip by some 30 degrees. */
START_TEST(a_cloud_of_the_top_finds_the_points_inside)
{
    operation done = prepare(_i);
    lift_and_look(&done, 0.6);
    ASSERT_OK(fit_cloud(&done));
    ck_assert_double_lt(mean_target_error(&done), 0.03);
    ck_assert_str_eq(hssbem_registration_warnings(done.registration), "");
    ck_assert_double_eq_tol(hssbem_registration_inlier_share(done.registration), 0.93, 0.03);
    ck_assert_double_eq_tol(hssbem_registration_seen_share(done.registration), 0.5, 0.1);
    ck_assert_double_lt(hssbem_registration_mean_distance(done.registration),
                        0.8 * hssbem_registration_rigid_distance(done.registration));
    finish(&done);
}
END_TEST

START_TEST(later_clouds_follow_a_lift_and_a_restart_repeats_the_first_fit)
{
    operation done = prepare(false);
    lift_and_look(&done, 0.1);
    ASSERT_OK(fit_cloud(&done));
    const double first_error = mean_target_error(&done);
    for (int step = 2; step <= 10; step++) {
        lift_and_look(&done, 0.1 * step);
        ASSERT_OK(fit_cloud(&done));
        ck_assert_double_lt(mean_target_error(&done), 0.04);
    }
    hssbem_registration_restart(done.registration);
    hssbem_body_reset(done.fitted.body);
    ck_assert_double_eq(hssbem_registration_mean_distance(done.registration), 0);
    lift_and_look(&done, 0.1);
    ASSERT_OK(fit_cloud(&done));
    ck_assert_double_eq_tol(mean_target_error(&done), first_error, 1e-3);
    finish(&done);
}
END_TEST

START_TEST(landmarks_place_an_organ_from_any_pose)
{
    enum { MARKS = 8 };
    operation done = prepare(false);
    done.camera = (pose){{5, -3, 2}, quaternion_of_turn((vec3){2, 1, -1.5})};
    lift_and_look(&done, 0.4);
    ASSERT_OK(hssbem_registration_set_landmarks(done.registration, MARKS, (const double *)done.targets,
                                                (const double *)done.seen_targets, NOISE));
    done.count = _i ? done.count : 0;
    ASSERT_OK(fit_cloud(&done));
    ck_assert_double_lt(hssbem_registration_landmark_error(done.registration), 3 * NOISE);
    ck_assert_double_lt(mean_target_error(&done), _i ? 0.015 : 0.03);
    finish(&done);
}
END_TEST

START_TEST(a_known_pose_is_left_alone)
{
    operation done = prepare(true);
    pose kept;
    int is_known = 0;
    lift_and_look(&done, 0.4);
    ASSERT_OK(hssbem_body_set_pose(done.fitted.body, (double *)&done.camera.position, (double *)&done.camera.rotation));
    ASSERT_OK(hssbem_registration_set_pose_known(done.registration, 1));
    ASSERT_OK(hssbem_registration_get_pose_known(done.registration, &is_known));
    ck_assert_int_eq(is_known, 1);
    ASSERT_OK(fit_cloud(&done));
    ASSERT_OK(hssbem_body_get_pose(done.fitted.body, (double *)&kept.position, (double *)&kept.rotation));
    ck_assert_double_lt(relative_error(7, (double *)&kept, (double *)&done.camera), 1e-12);
    ck_assert_double_lt(mean_target_error(&done), 0.02);
    finish(&done);
}
END_TEST

START_TEST(a_surface_that_only_moved_leaves_the_organ_unbent)
{
    operation done = prepare(false);
    const hssbem_mesh *const rest = hssbem_model_mesh(done.fitted.model);
    const size_t count = hssbem_mesh_vertex_count(rest);
    for (size_t v = 0; v < count; v++) {
        done.cloud[v] = pose_apply(&done.camera, vec3_load(hssbem_mesh_positions(rest) + 3 * v));
    }
    hssbem_mesh *seen;
    ASSERT_OK(hssbem_mesh_create(count, (const double *)done.cloud, hssbem_mesh_triangle_count(rest),
                                 hssbem_mesh_triangles(rest), &seen));
    for (size_t i = 0; i < TARGETS; i++) {
        done.seen_targets[i] = pose_apply(&done.camera, done.targets[i]);
    }
    ASSERT_OK(hssbem_registration_set_surface(done.registration, seen, NOISE));
    ASSERT_OK(hssbem_registration_fit(done.registration, done.fitted.body));
    ck_assert_double_lt(mean_target_error(&done), NOISE / 5);
    ck_assert_double_gt(hssbem_registration_seen_share(done.registration), 0.95);
    hssbem_mesh_destroy(seen);
    finish(&done);
}
END_TEST

static hssbem_status fit_scaled_cloud(operation *done, vec3 factors)
{
    lift_and_look(done, 0.2);
    for (vec3 *point = done->cloud; point < done->cloud + done->count; point++) {
        *point = (vec3){factors.x * point->x, factors.y * point->y, factors.z * point->z};
    }
    return fit_cloud(done);
}

START_TEST(data_that_cannot_be_right_are_refused_or_doubted)
{
    operation done = prepare(false);
    hssbem_registration *const registration = done.registration;
    ASSERT_FAILS(hssbem_registration_fit(registration, done.fitted.body), HSSBEM_ERROR_ARGUMENT, "nothing to fit");
    ASSERT_FAILS(fit_scaled_cloud(&done, (vec3){10, 10, 10}), HSSBEM_ERROR_ARGUMENT, "another unit");
    ASSERT_FAILS(fit_scaled_cloud(&done, (vec3){0.1, 0.1, 0.1}), HSSBEM_ERROR_ARGUMENT, "another unit");
    ASSERT_FAILS(fit_scaled_cloud(&done, (vec3){-1, -1, 1}), HSSBEM_ERROR_ARGUMENT, "RAS");
    ASSERT_FAILS(hssbem_registration_fit(registration, done.truth.body), HSSBEM_ERROR_ARGUMENT, "model");
    ASSERT_FAILS(hssbem_registration_set_cloud(registration, 5, (double *)done.cloud, NOISE), HSSBEM_ERROR_ARGUMENT,
                 "at least 6");
    ASSERT_FAILS(hssbem_registration_set_cloud(registration, 9, (double *)done.cloud, 0), HSSBEM_ERROR_ARGUMENT,
                 "noise");
    done.cloud[3].y = NAN;
    ASSERT_FAILS(hssbem_registration_set_cloud(registration, 9, (double *)done.cloud, NOISE), HSSBEM_ERROR_ARGUMENT,
                 "point");
    ASSERT_FAILS(
        hssbem_registration_set_landmarks(registration, 1001, (double *)done.cloud, (double *)done.cloud, NOISE),
        HSSBEM_ERROR_CAPACITY, "1000");
    ASSERT_OK(fit_scaled_cloud(&done, (vec3){2.5, 2.5, 2.5}));
    ck_assert_str_ne(hssbem_registration_warnings(registration), "");
    finish(&done);
}
END_TEST

static hssbem_status register_to_landmarks(void *context)
{
    const organ *const o = context;
    const double points[2][3] = {{0.2, 0, 0}, {-0.2, 0, 0}};
    hssbem_registration *registration = NULL;
    hssbem_status status = hssbem_registration_create(o->model, &registration);
    if (status == HSSBEM_OK) {
        status = hssbem_registration_set_landmarks(registration, 2, points[0], points[0], NOISE);
    }
    hssbem_registration_destroy(registration);
    return status;
}

START_TEST(a_failed_allocation_leaks_nothing)
{
    organ o = make_organ(sphere_mesh(1, 40), (organ_recipe){0.45, NO_ANCHORS, 0, NULL});
    fail_each_allocation(register_to_landmarks, &o);
    destroy_organ(&o);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_cloud_of_the_top_finds_the_points_inside, 0, 2);
    tcase_add_test(tests, later_clouds_follow_a_lift_and_a_restart_repeats_the_first_fit);
    tcase_add_loop_test(tests, landmarks_place_an_organ_from_any_pose, 0, 2);
    tcase_add_test(tests, a_known_pose_is_left_alone);
    tcase_add_test(tests, a_surface_that_only_moved_leaves_the_organ_unbent);
    tcase_add_test(tests, data_that_cannot_be_right_are_refused_or_doubted);
    tcase_add_test(tests, a_failed_allocation_leaks_nothing);
}
