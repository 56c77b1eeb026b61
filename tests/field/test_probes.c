/* Probes against closed forms, and against the uncompressed identity. */
#include <stdlib.h>

#include "bem/interior.h"
#include "field/media.h"
#include "field/probing.h"
#include "mesh/drafts.h"

static const char *const targets[] = {"plain", "avx2", "best"};

static void check_linear_field(const organ *o, size_t count, const vec3 *points, double allowed)
{
    const double poisson = hssbem_model_poisson(o->model);
    const readings read = probe_organ(o, count, points);
    vec3 *const expected = TEST_ARRAY(count, vec3);
    for (size_t i = 0; i < count; i++) {
        expected[i] = linear_motion(points[i]);
        ck_assert(read.is_inside[i]);
    }
    ck_assert_double_lt(worst_distance(count, read.displacements, expected), 0.005 * tensor_norm(&uniform_strain));
    ck_assert_double_lt(worst_tensor_error(count, read.stresses, uniform_stress(poisson)), allowed);
    ck_assert_double_lt(worst_tensor_error(count, read.strains, uniform_strain), allowed);
}

START_TEST(a_linear_field_is_right_up_to_the_faces_edges_and_corners_of_a_box)
{
    const double poisson = _i == 0 ? 0.3 : 0.45;
    const double tolerance = _i == 2 ? 1e-4 : 0.01;
    organ o = make_organ(box_mesh((vec3){2, 1, 1}, 8, 4, 4), (organ_recipe){poisson, NO_ANCHORS, tolerance, NULL});
    impose(&o, linear_motion);
    const double depths[] = {0, 0.0025, 0.06, 0.2, 0.43}; /* the second is a hundredth of a triangle */
    enum { COUNT = 5 * 5 * 5 };
    vec3 points[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        points[i] = (vec3){1 - depths[i % 5], depths[i / 5 % 5] - 0.5, 0.5 - depths[i / 25]};
    }
    check_linear_field(&o, COUNT, points, 2 * tolerance);
    /* The model keeps its tolerance for the force on a patch, and a corner has only a node to go by. */
    check_linear_field(&o, o.count, o.positions, 3 * tolerance);
    destroy_organ(&o);
}
END_TEST

START_TEST(a_linear_field_is_right_in_two_pieces_with_seams_a_hollow_and_any_winding)
{
    const vec3 round = {1, 1, 1};
    draft shape = draft_join(draft_ellipsoid((vec3){0, 0, 0}, round, 240),
                             draft_ellipsoid((vec3){0.1, 0, 0}, vec3_scale(0.4, round), 80));
    shape = draft_unweld(draft_join(shape, draft_box((vec3){1.2, 0, 0}, (vec3){2, 0.7, 0.3}, 3)));
    for (size_t t = 0; t < shape.triangle_count; t += 3) {
        shape.triangles[t] = triangle_turned(shape.triangles[t]);
    }
    organ o = make_organ(draft_mesh(shape), (organ_recipe){0.3, NO_ANCHORS, 0, NULL});
    impose(&o, linear_motion);
    check_linear_field(&o, 200, points_inside(o.model, 200), 0.02);
    const readings read = probe_organ(&o, 4, (vec3[]){{0.1, 0, 0}, {0, 0.7, 0}, {1.1, 0.1, 0.1}, {1.5, 0.1, 0.1}});
    ck_assert_mem_eq(read.is_inside, ((uint8_t[]){0, 1, 0, 1}), 4);
    destroy_organ(&o);
}
END_TEST

START_TEST(a_point_outside_is_flagged_and_follows_the_nearest_surface)
{
    organ o = make_organ(box_mesh((vec3){1, 1, 1}, 2, 2, 2), (organ_recipe){0.3, NO_ANCHORS, 0, NULL});
    impose(&o, linear_motion);
    const readings read = probe_organ(&o, 4, (vec3[]){{0.501, 0.1, 0.2}, {0, 0, 0}, {1e6, 1e6, 1e6}, {0.5, 0.7, 0.5}});
    const vec3 expected[] = {linear_motion((vec3){0.5, 0.1, 0.2}), linear_motion((vec3){0, 0, 0}),
                             linear_motion((vec3){0.5, 0.5, 0.5}), linear_motion((vec3){0.5, 0.5, 0.5})};
    ck_assert_mem_eq(read.is_inside, ((uint8_t[]){0, 1, 0, 0}), 4);
    ck_assert_double_lt(worst_distance(4, read.displacements, expected), 1e-5);
    destroy_organ(&o);
}
END_TEST

START_TEST(pressure_is_right_in_an_incompressible_body_in_any_unit_and_place)
{
    const double unit = _i == 0 ? 1 : 1e-5;
    const draft shape =
        draft_place(draft_ellipsoid((vec3){0, 0, 0}, (vec3){2, 1, 0.7}, 300), 1, unit, (vec3){_i, 0, 0});
    organ o = make_organ(draft_mesh(shape), (organ_recipe){0.5, NO_ANCHORS, 0, NULL});
    const surface faces = draft_surface(shape);
    for (size_t i = 0; i < 3 * shape.triangle_count; i++) {
        const vec3 force = vec3_scale(-100.0 / 3, surface_area_normal(&faces, i / 3));
        ASSERT_OK(hssbem_body_add_forces(o.body, 1, &shape.triangles[i / 3].corners[i % 3], (const double *)&force));
    }
    for (uint32_t node = 0; node < o.count; node += 40) {
        const double soft = 1e-3 * ORGAN_YOUNG * unit;
        ASSERT_OK(
            hssbem_body_add_springs(o.body, 1, &node, (double[9]){soft, 0, 0, 0, soft, 0, 0, 0, soft}, (double[3]){0}));
    }
    solve_organ(&o);
    const readings read = probe_organ(&o, 100, points_inside(o.model, 100));
    ck_assert_double_lt(worst_tensor_error(100, read.stresses, (tensor){{-100, -100, -100}}), 0.005);
    destroy_organ(&o);
}
END_TEST

/* A unit square in section, held at x = -length / 2, with a unit force along z on its other end. */
static organ bend_cantilever(size_t length, size_t cells)
{
    const double end = (double)length / 2;
    organ o = make_organ(box_mesh((vec3){2 * end, 1, 1}, length * cells, cells, cells),
                         (organ_recipe){0.3, 1e-6 - end, 0, NULL});
    const double count = (double)((cells + 1) * (cells + 1));
    for (uint32_t node = 0; node < o.count; node++) {
        ASSERT_OK(hssbem_body_add_forces(o.body, o.positions[node].x > end - 1e-6, &node, (double[]){0, 0, 1 / count}));
    }
    solve_organ(&o);
    return o;
}

START_TEST(bending_stress_is_that_of_beam_theory_from_the_axis_to_the_surface_without_a_jump)
{
    organ o = bend_cantilever(5, 4);
    enum { COUNT = 201 };
    vec3 points[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        points[i] = (vec3){0.07, 0.1, 0.5 * (double)i / (COUNT - 1)};
    }
    const readings read = probe_organ(&o, COUNT, points);
    const double greatest = 6 * (2.5 - 0.07);
    for (size_t i = 0; i < COUNT; i++) {
        const double z = points[i].z;
        tensor error = {{-2 * greatest * z, 0, 0, 0, 0, 1.5 - 6 * z * z}};
        tensor_add_scaled(&error, -1, read.stresses[i]);
        ck_assert_double_lt(tensor_norm(&error), 0.04 * greatest);
        tensor step = read.stresses[i];
        tensor_add_scaled(&step, -1, read.stresses[i - (i > 0)]);
        ck_assert_double_lt(tensor_norm(&step), 2 * greatest / COUNT);
    }
    hssbem_probe *probe;
    tensor *const stresses = TEST_ARRAY(o.count, tensor);
    double *const von_mises = TEST_ARRAY(o.count, double);
    ASSERT_OK(hssbem_probe_create_on_surface(o.model, &probe));
    ASSERT_OK(hssbem_probe_get_stresses(probe, o.body, hssbem_probe_point_count(probe), (double *)stresses));
    ASSERT_OK(hssbem_stress_get_von_mises(o.count, (double *)stresses, von_mises));
    for (size_t node = 0; node < o.count; node++) {
        const vec3 x = o.positions[node];
        if (fabs(x.x) < 1.1 && fabs(x.z) > 0.49) {
            ck_assert_double_eq_tol(von_mises[node] / (6 * (2.5 - x.x)), 1, fabs(x.y) < 0.49 ? 0.03 : 0.07);
        }
    }
    hssbem_probe_destroy(probe);
    destroy_organ(&o);
}
END_TEST

/* Somigliana's identity with dense blocks, beside what the probe reads. */
static double compression_error(const organ *o, inner_field field, size_t count, const vec3 *points, const double *read)
{
    const size_t rows = field * count;
    const surface *const shape = &hssbem_model_mesh(o->model)->surface;
    arena memory = {0};
    const interior_blocks blocks = {
        matrix_allocate(&memory, rows, 3 * o->count), matrix_allocate(&memory, rows, 3 * o->count), {0}};
    wall around;
    ASSERT_OK(hsb_wall_create(shape, hssbem_model_poisson(o->model), &memory, &around));
    ASSERT_OK(hsb_interior_blocks(&around, field, count, points, blocks));
    const double modulus = shear_modulus(ORGAN_YOUNG, hssbem_model_poisson(o->model));
    double *const dense = TEST_ARRAY(rows, double);
    for (size_t j = 0; j < 3 * o->count; j++) {
        for (size_t i = 0; i < rows; i++) {
            dense[i] += (field == INNER_STRESS ? modulus : 1) *
                        (*matrix_at(blocks.of_displacements, i, j) * ((double *)o->displacements)[j] +
                         *matrix_at(blocks.of_forces, i, j) * ((double *)o->forces)[j] / modulus);
        }
    }
    hsb_arena_free(&memory);
    return relative_error(rows, read, dense);
}

START_TEST(compression_keeps_to_the_tolerance_in_a_slender_beam_on_any_instruction_set)
{
    organ o = bend_cantilever(20, 2);
    enum { COUNT = 300 };
    vec3 points[COUNT];
    uint64_t seed = 3;
    for (size_t i = 0; i < COUNT; i++) {
        const vec3 random = random_point(&seed);
        points[i] = (vec3){9 * random.x, 0.17 * random.y, 0.17 * random.z};
    }
    for (size_t t = 0; t < 3; t++) {
        setenv("HSSBEM_KERNELS", targets[t], 1);
        const readings read = probe_organ(&o, COUNT, points);
        ck_assert_double_lt(compression_error(&o, INNER_DISPLACEMENT, COUNT, points, (double *)read.displacements),
                            0.01);
        ck_assert_double_lt(compression_error(&o, INNER_STRESS, COUNT, points, (double *)read.stresses), 0.01);
    }
    unsetenv("HSSBEM_KERNELS");
    destroy_organ(&o);
}
END_TEST

START_TEST(von_mises_and_principal_stresses_are_those_of_a_turned_diagonal)
{
    const vec3 axes[3] = {turn((vec3){1, 0, 0}, 0.8), turn((vec3){0, 1, 0}, 0.8), turn((vec3){0, 0, 1}, 0.8)};
    const double expected[3] = {5, 1, -3};
    tensor stresses[2] = {{{0}}, {{0}}};
    for (size_t k = 0; k < 3; k++) {
        tensor_add_scaled(&stresses[1], expected[k], tensor_of_dyad(axes[k], axes[k]));
    }
    double von_mises[2];
    double values[2][3];
    vec3 directions[2][3];
    ASSERT_OK(hssbem_stress_get_von_mises(2, (double *)stresses, von_mises));
    ASSERT_OK(hssbem_stress_get_principal(2, (double *)stresses, (double *)values, (double *)directions));
    ck_assert(von_mises[0] == 0 && values[0][0] == 0);
    ck_assert_double_eq_tol(von_mises[1], sqrt(48), 1e-12);
    ck_assert_double_lt(relative_error(3, values[1], expected), 1e-12);
    for (size_t k = 0; k < 3; k++) {
        ck_assert_double_eq_tol(fabs(vec3_dot(directions[1][k], axes[k])), 1, 1e-12);
    }
    stresses[1].at[4] = (double)NAN;
    ASSERT_FAILS(hssbem_stress_get_von_mises(2, (double *)stresses, von_mises), HSSBEM_ERROR_ARGUMENT, "stress 1");
    ASSERT_FAILS(hssbem_stress_get_principal(1, (double *)stresses, NULL, NULL), HSSBEM_ERROR_ARGUMENT, "NULL");
}
END_TEST

static hssbem_status try_probe(void *context)
{
    double points[20][3] = {{0}};
    for (size_t i = 0; i < 20; i++) {
        points[i][i % 3] = 0.02 * (double)i;
    }
    hssbem_probe *probe = NULL;
    const hssbem_status status = hssbem_probe_create(context, 20, (double *)points, &probe);
    hssbem_probe_destroy(probe);
    return status;
}

START_TEST(bad_input_is_refused_and_reading_allocates_nothing)
{
    const organ_recipe recipe = {0.3, -0.4, 0, NULL};
    organ o = make_organ(box_mesh((vec3){1, 1, 1}, 1, 1, 1), recipe);
    organ other = make_organ(box_mesh((vec3){1, 1, 1}, 1, 1, 1), recipe);
    hssbem_builder *const builder = make_builder(box_mesh((vec3){1, 1, 1}, 1, 1, 1), recipe);
    ASSERT_OK(hssbem_builder_set_method(builder, HSSBEM_METHOD_COLLOCATION));
    organ constant = build_organ(builder);
    fail_each_allocation(try_probe, o.model);

    double values[6] = {0};
    hssbem_probe *probe = NULL;
    ASSERT_FAILS(hssbem_probe_create(constant.model, 1, values, &probe), HSSBEM_ERROR_UNSUPPORTED, "GALERKIN");
    ASSERT_FAILS(hssbem_probe_create(o.model, 1, (double[]){0, (double)NAN, 0}, &probe), HSSBEM_ERROR_ARGUMENT,
                 "point 0");
    ASSERT_FAILS(hssbem_probe_create(o.model, 1, (double[]){0, 1e300, 0}, &probe), HSSBEM_ERROR_ARGUMENT, "too far");
    ASSERT_FAILS(hssbem_probe_create(o.model, SIZE_MAX, values, &probe), HSSBEM_ERROR_CAPACITY, "at most");
    ASSERT_OK(hssbem_probe_create(o.model, 0, NULL, &probe));
    ASSERT_OK(hssbem_probe_get_stresses(probe, o.body, 0, NULL));
    hssbem_probe_destroy(probe);
    ASSERT_OK(hssbem_probe_create_for_displacements(o.model, 1, values, &probe));
    ASSERT_FAILS(hssbem_probe_get_strains(probe, o.body, 1, values), HSSBEM_ERROR_UNSUPPORTED, "displacements only");
    ASSERT_FAILS(hssbem_probe_get_displacements(probe, o.body, 2, values), HSSBEM_ERROR_ARGUMENT, "has 1");
    ASSERT_FAILS(hssbem_probe_get_displacements(probe, o.body, 1, NULL), HSSBEM_ERROR_ARGUMENT, "NULL");
    ASSERT_FAILS(hssbem_probe_get_displacements(probe, other.body, 1, values), HSSBEM_ERROR_ARGUMENT, "another model");
    hssbem_probe_destroy(probe);

    ASSERT_OK(hssbem_probe_create(o.model, 1, values, &probe));
    const allocator usual = hsb_allocator;
    hsb_allocator = (allocator){0};
    const hssbem_status statuses[] = {hssbem_probe_get_displacements(probe, o.body, 1, values),
                                      hssbem_probe_get_strains(probe, o.body, 1, values)};
    hsb_allocator = usual;
    ck_assert(statuses[0] == HSSBEM_OK && statuses[1] == HSSBEM_OK && values[0] == 0);
    destroy_organ(&o);
    destroy_organ(&other);
    destroy_organ(&constant);
    hssbem_probe_destroy(probe);
}
END_TEST

void add_tests(TCase *tests)
{
    use_linear_organs(tests);
    tcase_add_loop_test(tests, a_linear_field_is_right_up_to_the_faces_edges_and_corners_of_a_box, 0, 3);
    tcase_add_test(tests, a_linear_field_is_right_in_two_pieces_with_seams_a_hollow_and_any_winding);
    tcase_add_test(tests, a_point_outside_is_flagged_and_follows_the_nearest_surface);
    tcase_add_loop_test(tests, pressure_is_right_in_an_incompressible_body_in_any_unit_and_place, 0, 2);
    tcase_add_test(tests, bending_stress_is_that_of_beam_theory_from_the_axis_to_the_surface_without_a_jump);
    tcase_add_test(tests, compression_keeps_to_the_tolerance_in_a_slender_beam_on_any_instruction_set);
    tcase_add_test(tests, von_mises_and_principal_stresses_are_those_of_a_turned_diagonal);
    tcase_add_test(tests, bad_input_is_refused_and_reading_allocates_nothing);
}
