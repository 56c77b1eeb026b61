/* Modes of vibration, against closed forms and finite elements. */
#include <string.h>

#include "base/lapack.h"
#include "precompute/builder.h"
#include "precompute/inner_points.h"
#include "precompute/vibration.h"
#include "support/organ.h"

enum { MODE_COUNT = 32 };

typedef struct vibrating_part {
    hssbem_model *model;
    part_job *job;
    solid_response response;
    arena memory;
    matrix forces;
    double squares[MODE_COUNT];
} vibrating_part;

static hssbem_status find_modes(void *context)
{
    vibrating_part *const v = context;
    return hsb_vibration_modes(v->job, v->model->parts, &v->response, &(thread_pool){0}, v->forces, v->squares);
}

/* It destroys the builder. */
static vibrating_part *vibrate(hssbem_builder *builder)
{
    vibrating_part *const v = TEST_ARRAY(1, vibrating_part);
    ASSERT_OK(hsb_model_allocate(&v->model));
    ASSERT_OK(hsb_plan_model(builder, hsb_galerkin_build.leaf_size, &v->memory, v->model, &v->job));
    ASSERT_OK(hsb_find_response(v->job, v->model->parts, &(thread_pool){0}, &v->memory, &v->response));
    v->forces = matrix_allocate(&v->memory, 3 * v->model->point_count, MODE_COUNT);
    ASSERT_OK(find_modes(v));
    hssbem_builder_destroy(builder);
    return v;
}

static vibrating_part *vibrate_mesh(hssbem_mesh *mesh, double poisson, double anchored_below)
{
    return vibrate(make_builder(mesh, (organ_recipe){poisson, anchored_below, 0, NULL}));
}

static void release(vibrating_part *v)
{
    hssbem_model_destroy(v->model);
    hsb_arena_free(&v->memory);
}

/* In the mesh's units, where shear waves have a speed of 1. */
static double angular_frequency(const vibrating_part *v, size_t mode)
{
    return sqrt(v->squares[mode]) / v->model->parts->size;
}

static void assert_frequency(const vibrating_part *v, size_t mode, double expected, double tolerance)
{
    ck_assert_double_eq_tol(angular_frequency(v, mode) / expected, 1, tolerance);
}

static matrix shapes_of(vibrating_part *v)
{
    const matrix shapes = matrix_allocate(&v->memory, v->forces.rows, MODE_COUNT);
    ASSERT_OK(hsb_hss_multiply(&v->response.loose.compliance, v->forces, shapes));
    return shapes;
}

/* The mode that stretches a bar along x the most. */
static size_t stretching_mode(vibrating_part *v)
{
    const matrix shapes = shapes_of(v);
    size_t best = 0;
    double most = 0;
    for (size_t k = 0; k < MODE_COUNT; k++) {
        double stretch = 0;
        for (size_t i = 0; i < v->model->point_count; i++) {
            stretch += v->model->parts->points[i].x * *matrix_at(shapes, 3 * i, k);
        }
        best = fabs(stretch) > most ? k : best;
        most = fmax(most, fabs(stretch));
    }
    return best;
}

/* Bending by Euler and Bernoulli, less Goens's share for shear and rotary inertia; and a half wave along the bar. */
START_TEST(a_free_bar_bends_and_stretches_as_theory_says)
{
    const double length = 10;
    const double young = 2;
    const compliance_route *const route = _i == 0 ? &hsb_dense_route : &hsb_hierarchical_route;
    vibrating_part *const v =
        vibrate(make_builder(box_mesh((vec3){length, 1, 1}, 30, 3, 3), (organ_recipe){0, NO_ANCHORS, 0, route}));
    const double slender = pow(4.7300 / length, 2) * sqrt(young / 12);
    const double bending = slender / sqrt(1 + (49.48 + 12.30 * 1.2 * young) / (12 * length * length));
    assert_frequency(v, 0, bending, 0.02);
    assert_frequency(v, 1, bending, 0.02);
    assert_frequency(v, stretching_mode(v), HSB_PI / length * sqrt(young), 0.01);
    release(v);
}
END_TEST

/* Lamb's lowest modes are five that twist, at 2.501 over the radius. The static twist, r^2 for r j_2(r), has sqrt(7).
 */
START_TEST(a_free_ball_twists_as_its_static_shape_does)
{
    vibrating_part *const v = vibrate_mesh(sphere_mesh(1, 600), 0.3, NO_ANCHORS);
    const double radius = cbrt(v->response.bulk.mass * 3 / (4 * HSB_PI)) * v->model->parts->size;
    for (size_t k = 0; k < 5; k++) {
        assert_frequency(v, k, sqrt(7) / radius, 0.02);
        assert_frequency(v, k, 2.501 / radius, 0.08);
    }
    release(v);
}
END_TEST

/* Most of the points then lie at one corner, where each is far softer than any elsewhere. */
START_TEST(a_finely_meshed_corner_changes_nothing)
{
    const organ_recipe recipe = {0.45, -1.5, 0, NULL};
    vibrating_part *const even = vibrate(make_builder(box_mesh((vec3){3, 1, 1}, 9, 3, 3), recipe));
    hssbem_builder *const builder = make_builder(box_mesh((vec3){3, 1, 1}, 9, 3, 3), recipe);
    ASSERT_OK(hssbem_builder_refine_region(builder, (double[]){1.5, 0.5, 0.5}, 0.01, 0.0015));
    vibrating_part *const graded = vibrate(builder);
    ck_assert_uint_gt(graded->model->point_count, 2 * even->model->point_count);
    for (size_t k = 0; k < 16; k++) {
        assert_frequency(graded, k, angular_frequency(even, k), 0.02);
    }
    release(even);
    release(graded);
}
END_TEST

START_TEST(an_inclusion_of_the_same_material_changes_nothing)
{
    const organ_recipe recipe = {0.45, -1.5, 0, NULL};
    vibrating_part *const plain = vibrate(make_builder(box_mesh((vec3){3, 1, 1}, 9, 3, 3), recipe));
    hssbem_builder *const builder = make_builder(box_mesh((vec3){3, 1, 1}, 9, 3, 3), recipe);
    hssbem_mesh *const core = box_mesh((vec3){2, 0.6, 0.6}, 8, 3, 3);
    ASSERT_OK(hssbem_builder_add_inclusion(builder, core, ORGAN_YOUNG, recipe.poisson, 0));
    vibrating_part *const filled = vibrate(builder);
    for (size_t k = 0; k < 8; k++) { /* higher ones feel the coarse mesh, in different ways */
        assert_frequency(filled, k, angular_frequency(plain, k), 0.015);
    }
    hssbem_mesh_destroy(core);
    release(plain);
    release(filled);
}
END_TEST

/* A free bar with a core, which has a bore. Rayleigh's quotient for a half wave sums over the cross-section; the solid
 * ends add only mass. */
START_TEST(a_stiff_heavy_core_and_its_cavity_count)
{
    const double length = 16;
    const double stiffer = 12;
    const double heavier = 8;
    const vec3 sizes[2] = {{15.6, 0.6, 0.6}, {15.2, 0.3, 0.3}};
    hssbem_builder *const builder =
        make_builder(box_mesh((vec3){length, 1, 1}, 24, 2, 2), (organ_recipe){0, NO_ANCHORS, 0, NULL});
    hssbem_mesh *const core = box_mesh(sizes[0], 24, 2, 2);
    hssbem_mesh *const bore = box_mesh(sizes[1], 24, 1, 1);
    ASSERT_OK(hssbem_builder_set_density(builder, 1000));
    ASSERT_OK(hssbem_builder_add_inclusion(builder, core, stiffer * ORGAN_YOUNG, 0, heavier * 1000));
    ASSERT_OK(hssbem_builder_add_cavity(builder, bore));
    vibrating_part *const v = vibrate(builder);
    const double areas[2] = {sizes[0].y * sizes[0].z, sizes[1].y * sizes[1].z};
    const double stiffness = 2 * (1 + (stiffer - 1) * areas[0] - stiffer * areas[1]) * length / 2;
    const double mass = length / 2 + (heavier - 1) * areas[0] * (sizes[0].x - length / 2) -
                        heavier * areas[1] * (sizes[1].x - length / 2);
    assert_frequency(v, stretching_mode(v), HSB_PI / length * sqrt(stiffness / mass), 0.02);
    hssbem_mesh_destroy(core);
    hssbem_mesh_destroy(bore);
    release(v);
}
END_TEST

/* A held bar, a free one, one on a hinge, and a box with fewer modes than are asked for. */
START_TEST(patterns_have_unit_energy_and_are_in_balance)
{
    const size_t cells = _i == 3 ? 1 : 2;
    hssbem_mesh *const mesh = box_mesh((vec3){3, 1, 1}, cells * cells, cells, cells);
    const surface shape = mesh->surface;
    hssbem_builder *const builder = make_builder(mesh, (organ_recipe){0.5, _i == 0 ? -1.5 : NO_ANCHORS, 0, NULL});
    for (uint32_t i = 0; _i == 2 && i < shape.vertex_count; i++) {
        ASSERT_OK(hssbem_builder_fix(builder, shape.vertices[i].x == -1.5 && shape.vertices[i].y == 0.5, &i));
    }
    vibrating_part *const v = vibrate(builder);
    const model_part *const part = v->model->parts;
    ck_assert_uint_eq(part->anchor_modes.free_count, ((size_t[]){0, 6, 1, 6})[_i]);
    const size_t count = _i == 3 ? 3 * 8 - 6 : MODE_COUNT;
    const matrix works = matrix_allocate(&v->memory, MODE_COUNT, MODE_COUNT);
    hsb_multiply(1, v->forces, TRANSPOSED, shapes_of(v), AS_IS, 0, works);
    ck_assert_double_eq(
        hsb_matrix_square(matrix_rows(v->forces, 3 * part->free_count, 3 * (part->point_count - part->free_count))), 0);
    for (size_t k = 0; k < MODE_COUNT; k++) {
        ck_assert(k < count ? v->squares[k] > (k > 0 ? v->squares[k - 1] : 0) : v->squares[k] == 0);
        *matrix_at(works, k, k) -= k < count;
        screw resultant = {0};
        for (size_t i = 0; i < part->free_count; i++) {
            screw_add_scaled(&resultant, 1, screw_of_force(part->points[i], vec3_load(matrix_at(v->forces, 3 * i, k))));
        }
        for (size_t m = 0; m < part->anchor_modes.free_count; m++) {
            ck_assert_double_eq_tol(screw_dot(&resultant, &part->anchor_modes.motions[m]), 0, 1e-9);
        }
    }
    ck_assert_double_lt(sqrt(hsb_matrix_square(works)), 1e-7);
    release(v);
}
END_TEST

START_TEST(a_part_that_is_all_anchors_has_no_modes)
{
    vibrating_part *const v = vibrate_mesh(box_mesh((vec3){1, 1, 1}, 1, 1, 1), 0.3, HUGE_VAL);
    ck_assert_double_eq(v->squares[0], 0);
    ck_assert_double_eq(hsb_matrix_square(v->forces), 0);
    release(v);
}
END_TEST

/* Rejection from its bounding box would keep one point in a thousand. */
START_TEST(points_fill_a_thin_slanted_sheet_evenly)
{
    enum { COUNT = 1024 };
    const vec3 size = {2, 1, 0.001};
    const double turn[12] = {2.0 / 3,  -1.0 / 3, 2.0 / 3,  0,       2.0 / 3, 2.0 / 3,
                             -1.0 / 3, 0,        -1.0 / 3, 2.0 / 3, 2.0 / 3, 0};
    hssbem_mesh *const flat = box_mesh(size, 100, 50, 1);
    hssbem_mesh *sheet;
    ASSERT_OK(hssbem_mesh_transform(flat, turn, &sheet));
    vec3 points[COUNT];
    ASSERT_OK(hsb_inner_points(&sheet->surface, COUNT, points));
    for (size_t axis = 0; axis < 3; axis++) {
        double variance = 0;
        for (size_t i = 0; i < COUNT; i++) {
            const double along =
                vec3_dot(points[i], (vec3){turn[axis], turn[4 + axis], turn[8 + axis]}) / vec3_component(size, axis);
            ck_assert_double_lt(fabs(along), 0.5);
            variance += along * along / COUNT;
        }
        ck_assert_double_eq_tol(12 * variance, 1, axis < 2 ? 0.01 : 0.1); /* plain random points: 0.03 */
    }
    hssbem_mesh_destroy(flat);
    hssbem_mesh_destroy(sheet);
}
END_TEST

START_TEST(running_out_of_memory_leaks_nothing)
{
    vibrating_part *const v = vibrate_mesh(box_mesh((vec3){1, 1, 1}, 1, 1, 1), 0.3, NO_ANCHORS);
    fail_each_allocation_of_long_call(find_modes, v);
    release(v);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_free_bar_bends_and_stretches_as_theory_says, 0, 2);
    tcase_add_test(tests, a_free_ball_twists_as_its_static_shape_does);
    tcase_add_test(tests, a_finely_meshed_corner_changes_nothing);
    tcase_add_test(tests, an_inclusion_of_the_same_material_changes_nothing);
    tcase_add_test(tests, a_stiff_heavy_core_and_its_cavity_count);
    tcase_add_loop_test(tests, patterns_have_unit_energy_and_are_in_balance, 0, 4);
    tcase_add_test(tests, a_part_that_is_all_anchors_has_no_modes);
    tcase_add_test(tests, points_fill_a_thin_slanted_sheet_evenly);
    tcase_add_test(tests, running_out_of_memory_leaks_nothing);
}
