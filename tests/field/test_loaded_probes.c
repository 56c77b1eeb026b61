/* Probes under gravity, around inclusions, and in bodies that have moved far. */
#include "field/probing.h"
#include "inclusions/lumps.h"
#include "mesh/drafts.h"

static const double density = 2;
static const double gravity = 10;

/* With a Poisson ratio of 0, a column that stands on z = -1 has  stress zz = -w (1 - z). */
START_TEST(a_standing_column_has_the_stress_of_its_weight_and_the_same_with_a_lump_of_its_own_material)
{
    hssbem_mesh *const mesh = box_mesh((vec3){1, 1, 2}, 4, 4, 8);
    hssbem_builder *builder;
    ASSERT_OK(hssbem_builder_create(mesh, ORGAN_YOUNG, 0, &builder));
    for (uint32_t v = 0; v < mesh->surface.vertex_count; v++) {
        ASSERT_OK(hssbem_builder_fix(builder, mesh->surface.vertices[v].z < -0.99, &v));
    }
    hssbem_mesh_destroy(mesh);
    ASSERT_OK(hssbem_builder_set_density(builder, density));
    if (_i == 1) {
        ASSERT_OK(add_lump(builder, (lump){0.3, 200, {0, 0, 0.1}, 1, 0, 0}));
    }
    organ o = build_organ(builder);
    ASSERT_OK(hssbem_body_set_gravity(o.body, (double[]){0, 0, -gravity}));
    solve_organ(&o);
    enum { COUNT = 300 };
    const vec3 *const points = points_inside(o.model, COUNT);
    const readings read = probe_organ(&o, COUNT, points);
    vec3 displacements[COUNT];
    tensor stresses[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        const double depth = 1 - points[i].z;
        stresses[i] = (tensor){{0, 0, -density * gravity * depth}};
        displacements[i] = (vec3){0, 0, density * gravity / ORGAN_YOUNG * (depth * depth / 2 - 2)};
    }
    ck_assert_double_lt(relative_error((size_t)3 * COUNT, (double *)read.displacements, (double *)displacements), 0.01);
    ck_assert_double_lt(relative_error((size_t)6 * COUNT, (double *)read.stresses, (double *)stresses), 0.02);
    destroy_organ(&o);
}
END_TEST

typedef struct core {
    double contrast; /* 0 for a cavity */
    double poisson;
    double allowed; /* in displacement */
} core;

/* A cyst keeps its volume, so beside what little the ball then moves, its flat triangles count for more. */
static const core cores[] = {{10, 0.3, 0.02}, {0.1, 0.3, 0.02}, {0.001, 0.5, 0.03}, {0, 0, 0.02}};

/* Lame's solution is  u = (a + b / r^3) x,  with the radial stress 3 k a - 4 mu b / r^3, and uniform in the core. */
START_TEST(a_ball_under_pressure_has_its_closed_form_in_and_around_a_core)
{
    const core kind = cores[_i];
    const double poisson = 0.3;
    const double pressure = 10;
    const double radius = 0.5;
    hssbem_builder *const builder = make_builder(sphere_mesh(1, 600), (organ_recipe){poisson, NO_ANCHORS, 0, NULL});
    const lump ball = {radius, 400, {0, 0, 0}, kind.contrast, kind.poisson, 0};
    ASSERT_OK(add_lump(builder, ball));
    organ o = build_organ(builder);
    ASSERT_OK(hssbem_body_set_free_motions_held(o.body, 1));
    for (uint32_t t = 0; t < 600; t++) {
        ASSERT_OK(hssbem_body_add_pressure(o.body, 1, &t, &pressure));
    }
    solve_organ(&o);

    hssbem_mesh *const shell = lump_mesh(ball);
    const double inner_cube = enclosed_volume(shell->surface) * 3 / (4 * HSB_PI);
    const double outer_cube = enclosed_volume(hssbem_model_mesh(o.model)->surface) * 3 / (4 * HSB_PI);
    hssbem_mesh_destroy(shell);
    const double host = ORGAN_YOUNG / (1 - 2 * poisson); /* three times the bulk modulus */
    const double inner = kind.contrast * ORGAN_YOUNG / fmax(1 - 2 * kind.poisson, 1e-12);
    const double shear = 2 * ORGAN_YOUNG / (1 + poisson); /* four times the shear modulus */
    const double ratio = inner_cube * (host - inner) / (inner + shear);
    const double a = -pressure / (host - shear * ratio / outer_cube);
    const double b = ratio * a;
    const double core_stress = host * a - shear * b / inner_cube;

    enum { COUNT = 200 };
    vec3 points[COUNT];
    vec3 displacements[COUNT];
    tensor stresses[COUNT];
    uint64_t seed = 1;
    for (size_t i = 0; i < COUNT; i++) {
        const bool in_core = i % 2 == 0 && kind.contrast > 0;
        const double r = in_core ? 0.485 * (double)i / COUNT : radius + 0.485 * (double)i / COUNT;
        const vec3 direction = vec3_unit(random_point(&seed));
        const double falling = b / (in_core ? inner_cube : r * r * r);
        const double mean = in_core ? core_stress : host * a + shear * falling / 2;
        points[i] = vec3_scale(r, direction);
        displacements[i] = vec3_scale(a + falling, points[i]);
        stresses[i] = (tensor){{mean, mean, mean}};
        tensor_add_scaled(&stresses[i], in_core ? 0 : -1.5 * shear * falling, tensor_of_dyad(direction, direction));
    }
    const readings read = probe_organ(&o, COUNT, points);
    ck_assert_double_lt(relative_error((size_t)3 * COUNT, (double *)read.displacements, (double *)displacements),
                        kind.allowed);
    ck_assert_double_lt(relative_error((size_t)6 * COUNT, (double *)read.stresses, (double *)stresses), 0.02);
    ck_assert(probe_organ(&o, 1, &(vec3){0.1, 0, 0}).is_inside[0] == (kind.contrast > 0));
    destroy_organ(&o);
}
END_TEST

static void load_tip(const organ *o, vec3 force)
{
    for (uint32_t node = 0; node < o->count; node++) {
        ASSERT_OK(hssbem_body_add_forces(o->body, o->positions[node].x > 3.99, &node, (double *)&force));
    }
}

static organ make_beam(void)
{
    return make_organ(box_mesh((vec3){8, 1, 1}, 24, 3, 3), (organ_recipe){0.3, -3.99, 0, NULL});
}

START_TEST(fields_turn_with_the_pose)
{
    organ o = make_beam();
    enum { COUNT = 60 };
    const vec3 *const points = points_inside(o.model, COUNT);
    const vec3 force = {0.01, 0, 0.01};
    load_tip(&o, force);
    solve_organ(&o);
    const readings plain = probe_organ(&o, COUNT, points);
    const pose placed = {{30, 10, -20}, {0.6, {0, 0.48, 0.64}}};
    hssbem_body_reset(o.body);
    ASSERT_OK(hssbem_body_set_pose(o.body, (const double *)&placed.position, (const double *)&placed.rotation));
    load_tip(&o, quaternion_rotate(placed.rotation, force));
    solve_organ(&o);
    const readings posed = probe_organ(&o, COUNT, points);
    const vec3 normal = {0.6, 0.48, 0.64};
    vec3 tractions[2][COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        posed.displacements[i] = vec3_sub(pose_undo(&placed, vec3_add(points[i], posed.displacements[i])), points[i]);
        tractions[0][i] = tensor_times(&posed.stresses[i], quaternion_rotate(placed.rotation, normal));
        tractions[1][i] = quaternion_rotate(placed.rotation, tensor_times(&plain.stresses[i], normal));
    }
    ck_assert_double_lt(relative_error((size_t)3 * COUNT, (double *)posed.displacements, (double *)plain.displacements),
                        0.002);
    ck_assert_double_lt(relative_error((size_t)3 * COUNT, (double *)tractions[0], (double *)tractions[1]), 0.005);
    destroy_organ(&o);
}
END_TEST

/* The axis stays between the top and the bottom, and the fibres carry the moment of the force where it now acts. */
START_TEST(fields_follow_a_beam_that_is_bent_far)
{
    organ o = make_beam();
    const double force = 14;
    ASSERT_OK(hssbem_body_set_large_rotation(o.body, 1));
    load_tip(&o, (vec3){0, 0, force / 16});
    for (size_t round = 0; round < 10; round++) {
        solve_organ(&o);
    }
    const vec3 points[] = {{0, 1.0 / 6, 0}, {0, 1.0 / 6, 0.5}, {0, 1.0 / 6, -0.5}, {0, 1.0 / 6, -0.25}, {4, 0, 0}};
    const readings read = probe_organ(&o, 5, points);
    const vec3 *const moved = read.displacements;
    ck_assert_double_lt(vec3_distance(moved[1], o.displacements[nodes_nearest(&o, points[1])[0]]), 1e-4);
    ck_assert_double_lt(vec3_distance(moved[0], vec3_scale(0.5, vec3_add(moved[1], moved[2]))), 0.02);
    const vec3 across = vec3_unit(vec3_add((vec3){0, 0, 1}, vec3_sub(moved[1], moved[2])));
    const vec3 along = vec3_cross((vec3){0, 1, 0}, across);
    const double moment = force * (4 + moved[4].x - moved[0].x);
    const double expected = 3 * moment + force * along.z;
    ck_assert_double_gt(along.z, 0.5);
    ck_assert_double_eq_tol(vec3_dot(along, tensor_times(&read.stresses[3], along)) / expected, 1, 0.1);
    ck_assert_double_eq_tol(vec3_dot(across, tensor_times(&read.stresses[3], across)) / expected, 0, 0.05);
    destroy_organ(&o);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(
        tests, a_standing_column_has_the_stress_of_its_weight_and_the_same_with_a_lump_of_its_own_material, 0, 2);
    ADD_SWEEP(tests, a_ball_under_pressure_has_its_closed_form_in_and_around_a_core, sizeof cores / sizeof *cores, 0,
              3);
    tcase_add_test(tests, fields_turn_with_the_pose);
    tcase_add_test(tests, fields_follow_a_beam_that_is_bent_far);
}
