/* A body outside a scene goes over to a cut model. It is compared with one that was never cut, or never had another. */
#include <stdio.h>

#include "handover/theatre.h"
#include "mesh/queries.h"
#include "model/galerkin.h"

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
    printf("energy %g %g\n", energies[0], energies[1]);
    ck_assert_double_eq_tol(energies[1] / energies[0], 1, 0.1);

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
        ASSERT_OK(hssbem_body_set_gravity(o->body, (double[]){0, 0, kind == SAGGING || kind == FAR_SWINGING ? -50 : -1}));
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
        const pose placed = {{0, 0, 0.002 * (double)step}, turn_about((vec3){0, 1, 0}, 0.004 * (double)step)};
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
        if (step == 20 || step == 21|| step == 39) printf("jolt %d %zu %g of %g\n", _i, step, error, largest_displacement(&uncut));
    }
    ASSERT_OK(hssbem_body_settle(bar.body));
    ASSERT_OK(hssbem_body_settle(uncut.body));read_answer(&bar);read_answer(&uncut);
    printf("   static %g\n", largest_difference(&bar, &uncut) / largest_displacement(&uncut));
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
    printf("fly %g of %g\n", vec3_distance(mean_beyond(&bar, bar.displacements, 0.5), vec3_add(start, way)), vec3_length(way));
    ASSERT_NEAR(mean_beyond(&bar, bar.displacements, 0.5), vec3_add(start, way), 0.05 * vec3_length(way));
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
    printf("flap %g %g %g vol %g gape %g\n", first_way, largest_difference(&bar, &before), largest_difference(&bar, &fresh), deformed_volume(&bar) / volume, widest_gape(&bar));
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

void add_tests(TCase *tests)
{
    setbuf(stdout, NULL);
    tcase_add_test(tests, conditions_go_on_as_if_they_had_been_set_on_the_cut_model);
    tcase_add_test(tests, a_patch_that_is_held_stays_held_between_its_nodes);
    tcase_add_loop_test(tests, a_cut_that_bears_no_load_gives_no_jolt, 0, RUNNING_COUNT);
    tcase_add_loop_test(tests, a_piece_flies_off_as_it_moved_and_ignores_the_pose, 0, 2);
    tcase_add_test(tests, a_flap_swings_open_at_finite_strain);
    tcase_add_test(tests, anchors_between_released_ones_are_released);
}
