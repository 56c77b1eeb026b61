/* Each kind of dirt is repaired, and accounted for. */
#include "prepare/verdict.h"

enum { COUNT = 600, BALL_TRIANGLES = 4000 };
static const vec3 ORIGIN = {0, 0, 0};
static const vec3 ONES = {1, 1, 1};
static const double BALL = 4 * HSB_PI / 3;

static sketch ball(void)
{
    sketch shape = sketch_start(1);
    add_ellipsoid(&shape, ORIGIN, ONES, BALL_TRIANGLES);
    return shape;
}

static verdict prepare_solids(const sketch *shape, double volume, size_t solid_count, long euler_number)
{
    const verdict result = prepare_sketch(shape, COUNT);
    assert_promises(&result, COUNT, volume);
    ck_assert_uint_eq(result.solid_count, solid_count);
    ck_assert_int_eq(result.euler_number, euler_number);
    return result;
}

/* The result is one solid with no cavity or handle, and draws no warning. */
static void assert_repaired(const sketch *shape, double volume, hssbem_repair repair, size_t count)
{
    verdict result = prepare_solids(shape, volume, 1, 2);
    ck_assert_uint_eq(repairs(&result, repair), count);
    assert_no_warning(&result);
    verdict_free(&result);
}

/* A wide hole may be the opening of a single wall, so it draws a warning. */
START_TEST(holes_are_capped)
{
    sketch shape = ball();
    punch_hole(&shape, (vec3){1, 0, 0}, 0.15);
    punch_hole(&shape, (vec3){0, -1, 0}, 0.15);
    assert_repaired(&shape, BALL, HSSBEM_REPAIR_CAPPED_HOLES, 2);

    punch_hole(&shape, (vec3){1, 0, 0}, 0.3);
    verdict result = prepare_solids(&shape, BALL, 1, 2);
    ck_assert_uint_eq(repairs(&result, HSSBEM_REPAIR_CAPPED_HOLES), 2);
    assert_only_warning(&result, "is plugged");
    verdict_free(&result);
}
END_TEST

START_TEST(an_open_vessel_gets_flat_ends)
{
    sketch shape = sketch_start(1);
    add_tube(&shape, ORIGIN, (vec3){0, 0, 8}, 1, 200, 1);
    verdict result = prepare_solids(&shape, 8 * HSB_PI, 1, 2);
    ck_assert_uint_eq(repairs(&result, HSSBEM_REPAIR_CAPPED_HOLES), 2);
    for (size_t v = 0; v < result.shape.vertex_count; v++) {
        ck_assert_double_eq_tol(result.shape.vertices[v].z, 4, 4.05);
    }
    verdict_free(&result);
}
END_TEST

START_TEST(a_vessel_with_an_inner_wall_stays_hollow)
{
    sketch shape = sketch_start(1);
    add_tube(&shape, ORIGIN, (vec3){1, 2, 2}, 0.6, 60, 10);
    turn_triangles(&shape, 0, shape.triangle_count);
    add_tube(&shape, ORIGIN, (vec3){1, 2, 2}, 1, 60, 10);
    verdict result = prepare_solids(&shape, 3 * HSB_PI * (1 - 0.36), 1, 0);
    verdict_free(&result);
}
END_TEST

START_TEST(triangles_that_face_inwards_are_turned)
{
    sketch shape = ball();
    turn_triangles(&shape, 100, shape.triangle_count);
    assert_repaired(&shape, BALL, HSSBEM_REPAIR_TURNED_TRIANGLES, shape.triangle_count - 100);
}
END_TEST

START_TEST(a_surface_with_both_windings_counts_once)
{
    sketch shape = ball();
    const size_t count = shape.triangle_count;
    add_ellipsoid(&shape, ORIGIN, ONES, BALL_TRIANGLES);
    turn_triangles(&shape, 0, count);
    add_triangle(&shape, ONES, ONES, ORIGIN);
    assert_repaired(&shape, BALL, HSSBEM_REPAIR_DROPPED_TRIANGLES, count + 1);
}
END_TEST

START_TEST(copies_of_a_vertex_that_differ_by_rounding_are_welded)
{
    sketch shape = ball();
    const size_t vertex_count = shape.vertex_count;
    unweld(&shape);
    shake_vertices(&shape, 1e-5);
    assert_repaired(&shape, BALL, HSSBEM_REPAIR_WELDED_VERTICES, shape.vertex_count - vertex_count);
}
END_TEST

START_TEST(faces_whose_vertices_do_not_match_are_stitched)
{
    sketch shape = sketch_start(1);
    for (unsigned axis = 0; axis < 3; axis++) {
        sketch cube = sketch_start(1);
        add_box(&cube, ORIGIN, ONES, 2 + 3 * axis);
        const surface faces = sketch_surface(&cube);
        for (size_t t = 0; t < faces.triangle_count; t++) {
            if (fabs(vec3_component(surface_centroid(&faces, t), axis)) > 0.499) {
                add_triangle(&shape, surface_corner(&faces, t, 0), surface_corner(&faces, t, 1),
                             surface_corner(&faces, t, 2));
            }
        }
    }
    assert_repaired(&shape, 1, HSSBEM_REPAIR_CAPPED_HOLES, 0);
}
END_TEST

START_TEST(islands_bubbles_and_fins_are_dropped)
{
    sketch shape = ball();
    const uint32_t *const edge = shape.triangles[0].corners;
    add_triangle(&shape, shape.vertices[edge[0]], shape.vertices[edge[1]], vec3_scale(1.1, shape.vertices[edge[0]]));
    add_ellipsoid(&shape, ORIGIN, vec3_scale(0.05, ONES), 80);
    add_ellipsoid(&shape, vec3_scale(1e4, ONES), vec3_scale(0.05, ONES), 80);
    assert_repaired(&shape, BALL, HSSBEM_REPAIR_DROPPED_SPECKS, 3);
}
END_TEST

START_TEST(a_large_sheet_is_dropped_with_a_warning)
{
    sketch shape = ball();
    add_triangle(&shape, (vec3){3, 0, 0}, (vec3){6, 0, 0}, (vec3){3, 3, 0});
    verdict result = prepare_solids(&shape, BALL, 1, 2);
    ck_assert_uint_eq(repairs(&result, HSSBEM_REPAIR_DROPPED_PARTS), 1);
    assert_warning(&result, "near (4, 1, ");
    verdict_free(&result);
}
END_TEST

START_TEST(a_small_part_stays)
{
    sketch shape = ball();
    add_ellipsoid(&shape, (vec3){2, 0, 0}, vec3_scale(0.15, ONES), 300);
    verdict result = prepare_solids(&shape, BALL, 2, 4);
    assert_no_warning(&result);
    verdict_free(&result);
}
END_TEST

/* By bits: whether the cavity faces inwards, and whether a lobe makes the scan go through voxels. */
START_TEST(a_cavity_stays_whichever_way_it_faces)
{
    sketch shape = sketch_start(1);
    add_ellipsoid(&shape, ORIGIN, vec3_scale(0.5, ONES), 1000);
    turn_triangles(&shape, 0, _i & 1 ? shape.triangle_count : 0);
    add_ellipsoid(&shape, ORIGIN, ONES, BALL_TRIANGLES);
    if (_i & 2) {
        add_ellipsoid(&shape, (vec3){0.9, 0, 0}, vec3_scale(0.15, ONES), 300);
    }
    verdict result = prepare_solids(&shape, BALL * 7 / 8, 1, 4);
    verdict_free(&result);
}
END_TEST

START_TEST(shells_that_overlap_are_united)
{
    sketch shape = ball();
    add_ellipsoid(&shape, (vec3){1, 0, 0}, ONES, BALL_TRIANGLES);
    const double lens = 5 * HSB_PI / 12;
    verdict result = prepare_solids(&shape, 2 * BALL - lens, 1, 2);
    ck_assert_double_lt(hssbem_preparation_largest_distance(result.account), 0.1); /* buried walls do not count */
    verdict_free(&result);
}
END_TEST

/* With other triangles on its two sides, and with the same. */
START_TEST(a_wall_between_two_regions_is_removed)
{
    sketch shape = sketch_start(1);
    add_box(&shape, ORIGIN, ONES, 1 + (size_t)_i);
    add_box(&shape, (vec3){1, 0, 0}, ONES, 2);
    verdict result = prepare_solids(&shape, 2, 1, 2);
    ck_assert_uint_eq(repairs(&result, HSSBEM_REPAIR_DROPPED_PARTS), _i == 1); /* otherwise the voxels unite them */
    verdict_free(&result);
}
END_TEST

START_TEST(frayed_voxels_become_one_smooth_solid)
{
    sketch shape = sketch_start(1);
    const double volume = add_voxel_ball(&shape, 40, 0.05);
    verdict result = prepare_solids(&shape, volume, 1, 2);
    ck_assert_uint_gt(repairs(&result, HSSBEM_REPAIR_NON_MANIFOLD_EDGES), 0);
    verdict_free(&result);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, holes_are_capped);
    tcase_add_test(tests, an_open_vessel_gets_flat_ends);
    tcase_add_test(tests, a_vessel_with_an_inner_wall_stays_hollow);
    tcase_add_test(tests, triangles_that_face_inwards_are_turned);
    tcase_add_test(tests, a_surface_with_both_windings_counts_once);
    tcase_add_test(tests, copies_of_a_vertex_that_differ_by_rounding_are_welded);
    tcase_add_test(tests, faces_whose_vertices_do_not_match_are_stitched);
    tcase_add_test(tests, islands_bubbles_and_fins_are_dropped);
    tcase_add_test(tests, a_large_sheet_is_dropped_with_a_warning);
    tcase_add_test(tests, a_small_part_stays);
    tcase_add_loop_test(tests, a_cavity_stays_whichever_way_it_faces, 0, 4);
    tcase_add_test(tests, shells_that_overlap_are_united);
    tcase_add_loop_test(tests, a_wall_between_two_regions_is_removed, 0, 2);
    tcase_add_test(tests, frayed_voxels_become_one_smooth_solid);
}
