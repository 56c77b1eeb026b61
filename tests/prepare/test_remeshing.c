/* The new triangles: their number, their sizes, and how they follow the shape. */
#include "base/random.h"
#include "mesh/prepare/voxels.h"
#include "mesh/solids.h"
#include "prepare/verdict.h"

static const vec3 ORIGIN = {0, 0, 0};
static const vec3 ONES = {1, 1, 1};

START_TEST(a_ball_gets_any_number_of_triangles)
{
    static const size_t COUNTS[] = {20, 100, 1000, 10000};
    sketch shape = sketch_start(1);
    add_ellipsoid(&shape, ORIGIN, ONES, 5000);
    verdict result = prepare_sketch(&shape, COUNTS[_i]);
    assert_promises(&result, COUNTS[_i], 4 * HSB_PI / 3);
    assert_no_warning(&result);
    verdict_free(&result);
}
END_TEST

START_TEST(the_distances_are_those_from_the_ball)
{
    sketch shape = sketch_start(1);
    add_ellipsoid(&shape, ORIGIN, vec3_scale(50, ONES), 20000);
    verdict result = prepare_sketch(&shape, 200);
    double largest = 0;
    double sum = 0;
    enum { SAMPLES = 50 };
    for (size_t i = 0; i < SAMPLES * result.shape.triangle_count; i++) {
        const size_t t = i / SAMPLES;
        const double out = sqrt(sketch_random(&shape, 0, 1));
        const double across = sketch_random(&shape, 0, out);
        const vec3 corner = surface_corner(&result.shape, t, i % 3);
        vec3 point =
            vec3_add_scaled(vec3_scale(1 - out, corner), across, surface_corner(&result.shape, t, (i + 1) % 3));
        point = vec3_add_scaled(point, out - across, surface_corner(&result.shape, t, (i + 2) % 3));
        sum += fabs(vec3_length(point) - 50);
        largest = fmax(largest, fmax(fabs(vec3_length(corner) - 50), fabs(vec3_length(point) - 50)));
    }
    const double mean = sum / (double)(SAMPLES * result.shape.triangle_count);
    ck_assert_double_eq_tol(hssbem_preparation_mean_distance(result.account) / mean, 1, 0.1);
    ck_assert_double_eq_tol(hssbem_preparation_largest_distance(result.account) / largest, 1, 0.15);
    const surface ball = sketch_surface(&shape);
    ck_assert_double_eq_tol(hssbem_preparation_volume_change(result.account), result.volume / signed_volume(&ball) - 1,
                            1e-9);
    verdict_free(&result);
}
END_TEST

/* From 12 triangles, and from 10,800. */
START_TEST(a_box_keeps_its_edges_and_corners)
{
    const vec3 size = {5, 1, 2};
    sketch shape = sketch_start(1);
    add_box(&shape, ORIGIN, size, _i == 0 ? 1 : 30);
    verdict result = prepare_sketch(&shape, 1000);
    assert_promises(&result, 1000, 10);
    ck_assert_double_eq_tol(result.volume, 10, 1e-9);
    for (size_t v = 0; v < result.shape.vertex_count; v++) {
        const vec3 point = result.shape.vertices[v];
        const vec3 out = {fabs(point.x) / size.x, fabs(point.y) / size.y, fabs(point.z) / size.z};
        ck_assert_double_eq_tol(vec3_largest(out), 0.5, 1e-9);
    }
    verdict_free(&result);
}
END_TEST

START_TEST(edges_are_no_longer_than_a_thin_part_is_thick)
{
    const double thickness = 0.08;
    sketch shape = sketch_start(1);
    add_ellipsoid(&shape, ORIGIN, ONES, 3000);
    add_box(&shape, (vec3){1.3, 0, 0}, (vec3){1, 0.6, thickness}, 1);
    verdict result = prepare_sketch(&shape, 2000);
    double sums[2] = {0, 0};
    double counts[2] = {0, 0};
    for (size_t t = 0; t < result.shape.triangle_count; t++) {
        const double x = surface_centroid(&result.shape, t).x;
        if (x < 0 || x > 1.1) {
            sums[x > 0] += surface_longest_edge(&result.shape, t);
            counts[x > 0]++;
        }
    }
    ck_assert_double_lt(sums[1] / counts[1], thickness);
    ck_assert_double_gt(sums[0] / counts[0], 1.5 * thickness);
    verdict_free(&result);
}
END_TEST

START_TEST(a_wide_tunnel_stays_and_a_pinhole_closes)
{
    const double tube_radius = _i == 0 ? 0.5 : 0.99;
    sketch shape = sketch_start(1);
    add_torus(&shape, ORIGIN, 1, tube_radius, 50);
    verdict result = prepare_sketch(&shape, 500);
    assert_promises(&result, 500, 2 * HSB_PI * HSB_PI * tube_radius * tube_radius);
    ck_assert_int_eq(result.euler_number, _i == 0 ? 0 : 2);
    verdict_free(&result);
}
END_TEST

START_TEST(parts_that_nearly_touch_stay_apart)
{
    sketch shape = sketch_start(1);
    add_ellipsoid(&shape, ORIGIN, vec3_scale(0.495, ONES), 3000);
    add_ellipsoid(&shape, ORIGIN, vec3_scale(0.5, ONES), 3000);
    turn_triangles(&shape, shape.triangle_count / 2, shape.triangle_count);
    add_ellipsoid(&shape, ORIGIN, ONES, 3000);
    verdict result = prepare_sketch(&shape, 800);
    assert_promises(&result, 800, 4 * HSB_PI / 3);
    ck_assert_uint_eq(result.solid_count, 2);
    verdict_free(&result);
}
END_TEST

START_TEST(too_few_triangles_for_the_pieces_draw_a_warning)
{
    sketch shape = sketch_start(1);
    for (size_t i = 0; i < 12; i++) {
        add_ellipsoid(&shape, (vec3){10 * (double)i, 0, 0}, ONES, 200);
    }
    verdict result = prepare_sketch(&shape, 20);
    ck_assert_uint_eq(result.solid_count, 12);
    assert_warning(&result, "not the 20 asked for");
    verdict_free(&result);
}
END_TEST

START_TEST(a_thin_strand_is_kept_or_its_loss_is_told)
{
    sketch shape = sketch_start(1);
    add_ellipsoid(&shape, ORIGIN, ONES, 2000);
    add_tube(&shape, ORIGIN, (vec3){4, 0, 0}, _i == 0 ? 0.04 : 0.01, 12, 40);
    verdict result = prepare_sketch(&shape, _i == 0 ? 1500 : 100);
    const double reach = box_of_points(result.shape.vertex_count, result.shape.vertices).high.x;
    ck_assert_double_gt(hssbem_preparation_largest_distance(result.account), 0.95 * (4 - reach));
    if (_i == 0) {
        ck_assert_double_gt(reach, 3.9);
        assert_only_warning(&result, "is plugged"); /* The strand is a tube with open ends. */
    } else {
        assert_warning(&result, "is lost");
    }
    verdict_free(&result);
}
END_TEST

/* Noise has every pattern of corners, with the vertices at the extremes of their edges. */
START_TEST(the_contour_of_any_voxels_bounds_solids)
{
    enum { SIDE = 24 };
    uint8_t fill[SIDE * SIDE * SIDE] = {0};
    uint64_t seed = 1;
    for (size_t i = 0; i < sizeof fill; i++) {
        static const uint8_t FILLS[] = {0, VOXEL_FULL / 2 - 1, VOXEL_FULL / 2, VOXEL_FULL};
        const size_t at[3] = {i / SIDE / SIDE, i / SIDE % SIDE, i % SIDE};
        const bool is_border = at[0] % (SIDE - 1) == 0 || at[1] % (SIDE - 1) == 0 || at[2] % (SIDE - 1) == 0;
        fill[i] = is_border ? 0 : FILLS[random_bits(&seed) % 4];
    }
    arena memory = {0};
    soup contour = {.memory = &memory};
    ASSERT_OK(hsb_contour(&(voxels){.size = 1, .counts = {SIDE, SIDE, SIDE}, .fill = fill}, 0.5, &contour));
    const surface shape = soup_surface(&contour);
    solid_set found;
    ASSERT_OK(hsb_find_solids(&shape, &memory, &found));
    ck_assert_double_gt(signed_volume(&shape), 0.4 * pow(SIDE - 2, 3));
    hsb_arena_free(&memory);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_ball_gets_any_number_of_triangles, 0, 4);
    tcase_add_test(tests, the_distances_are_those_from_the_ball);
    tcase_add_loop_test(tests, a_box_keeps_its_edges_and_corners, 0, 2);
    tcase_add_test(tests, edges_are_no_longer_than_a_thin_part_is_thick);
    tcase_add_loop_test(tests, a_wide_tunnel_stays_and_a_pinhole_closes, 0, 2);
    tcase_add_test(tests, parts_that_nearly_touch_stay_apart);
    tcase_add_test(tests, too_few_triangles_for_the_pieces_draw_a_warning);
    tcase_add_loop_test(tests, a_thin_strand_is_kept_or_its_loss_is_told, 0, 2);
    tcase_add_test(tests, the_contour_of_any_voxels_bounds_solids);
}
