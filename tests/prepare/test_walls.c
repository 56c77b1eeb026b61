/* Single walls: given a thickness, they have the volume of a closed form, and without one they draw a warning. */
#include <string.h>

#include "prepare/verdict.h"

static const vec3 ORIGIN = {0, 0, 0};

static verdict prepare_wall(const sketch *input, double thickness, size_t triangle_count)
{
    hssbem_mesh *const sheet = sketch_mesh(input);
    hssbem_mesh *wall = NULL;
    ASSERT_OK(hssbem_mesh_thicken(sheet, thickness, &wall));
    const verdict result = prepare_mesh(wall, triangle_count);
    hssbem_mesh_destroy(wall);
    hssbem_mesh_destroy(sheet);
    return result;
}

static sketch square(double side)
{
    sketch sheet = sketch_start(0);
    add_triangle(&sheet, ORIGIN, (vec3){side, 0, 0}, (vec3){side, side, 0});
    add_triangle(&sheet, ORIGIN, (vec3){0, side, 0}, (vec3){side, side, 0});
    return sheet;
}

START_TEST(a_square_becomes_a_plate_about_it)
{
    const sketch sheet = square(20);
    verdict plate = prepare_wall(&sheet, 1.5, 600);
    assert_promises(&plate, 600, 20 * 20 * 1.5);
    assert_no_warning(&plate);
    for (size_t v = 0; v < plate.shape.vertex_count; v++) {
        ck_assert_double_le(fabs(plate.shape.vertices[v].z), 0.76);
    }
    verdict_free(&plate);
}
END_TEST

/* The second time, its triangles are apart and face both ways. */
START_TEST(a_bowel_keeps_its_lumen)
{
    sketch bowel = sketch_start(1);
    add_tube(&bowel, ORIGIN, (vec3){20, 20, 10}, 8, 48, 20);
    if (_i == 1) {
        turn_triangles(&bowel, 300, 900);
        unweld(&bowel);
    }
    verdict wall = prepare_wall(&bowel, 2, 1200);
    assert_promises(&wall, 1200, 2 * HSB_PI * 8 * 30 * 2);
    ck_assert_int_eq(wall.euler_number, 0);
    assert_no_warning(&wall);
    verdict_free(&wall);
}
END_TEST

START_TEST(a_bladder_is_hollow)
{
    sketch bladder = sketch_start(2);
    add_ellipsoid(&bladder, ORIGIN, (vec3){20, 20, 20}, 3000);
    verdict wall = prepare_wall(&bladder, 3, 1500);
    assert_promises(&wall, 1500, 4 * HSB_PI / 3 * (pow(21.5, 3) - pow(18.5, 3)));
    ck_assert_uint_eq(wall.solid_count, 1);
    ck_assert_int_eq(wall.euler_number, 4);
    assert_no_warning(&wall);
    verdict_free(&wall);
}
END_TEST

/* The inner copy would pass through the axis and turn inside out. */
START_TEST(a_wall_thicker_than_its_lumen_fills_it)
{
    sketch ring = sketch_start(3);
    add_torus(&ring, ORIGIN, 10, 1, 96);
    verdict wall = prepare_wall(&ring, 6, 1000);
    assert_promises(&wall, 1000, 2 * HSB_PI * 10 * HSB_PI * 4 * 4);
    ck_assert_int_eq(wall.euler_number, 0);
    verdict_free(&wall);
}
END_TEST

START_TEST(a_wall_with_no_thickness_is_not_plugged_in_silence)
{
    sketch sheet = sketch_start(4);
    if (_i < 2) {
        add_tube(&sheet, ORIGIN, (vec3){_i == 0 ? 6 : 100, 0, 0}, 8, 24, 20);
    } else {
        add_ellipsoid(&sheet, ORIGIN, (vec3){20, 20, 20}, 1000);
        punch_hole(&sheet, (vec3){0, 0, 20}, _i == 2 ? 8 : 35);
    }
    verdict plug = prepare_sketch(&sheet, 500);
    assert_warning(&plug, "give it a thickness");
    verdict_free(&plug);
}
END_TEST

START_TEST(the_summary_tells_of_a_small_cap)
{
    sketch bladder = sketch_start(4);
    add_ellipsoid(&bladder, ORIGIN, (vec3){20, 20, 20}, 1000);
    punch_hole(&bladder, (vec3){0, 0, 20}, 2.5);
    verdict solid = prepare_sketch(&bladder, 500);
    assert_no_warning(&solid);
    ck_assert_ptr_nonnull(strstr(hssbem_preparation_summary(solid.account), "give it a thickness"));
    verdict_free(&solid);
}
END_TEST

typedef struct request {
    hssbem_mesh *sheet;
    double thickness;
} request;

static hssbem_status thicken(void *context)
{
    const request *const asked = context;
    hssbem_mesh *wall = NULL;
    const hssbem_status status = hssbem_mesh_thicken(asked->sheet, asked->thickness, &wall);
    hssbem_mesh_destroy(wall);
    return status;
}

START_TEST(bad_walls_are_refused_and_nothing_leaks)
{
    sketch shape = square(20);
    hssbem_mesh *const flat = sketch_mesh(&shape);
    hssbem_mesh *prepared = NULL;
    ASSERT_FAILS(hssbem_mesh_prepare(flat, 100, &prepared, NULL), HSSBEM_ERROR_BAD_MESH, "needs a thickness");
    ASSERT_FAILS(thicken(&(request){flat, 0}), HSSBEM_ERROR_ARGUMENT, "thickness");
    ASSERT_FAILS(thicken(&(request){flat, (double)NAN}), HSSBEM_ERROR_ARGUMENT, "thickness");
    ASSERT_FAILS(thicken(&(request){flat, 1500}), HSSBEM_ERROR_ARGUMENT, "check its unit");
    ASSERT_FAILS(thicken(&(request){NULL, 1}), HSSBEM_ERROR_ARGUMENT, "sheet");
    fail_each_allocation(thicken, &(request){flat, 1});
    hssbem_mesh_destroy(flat);

    shape = sketch_start(5);
    add_tube(&shape, ORIGIN, (vec3){4, 0, 0}, 1, 6, 2);
    hssbem_mesh *const narrow = sketch_mesh(&shape);
    fail_each_allocation(thicken, &(request){narrow, 4});
    hssbem_mesh_destroy(narrow);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_square_becomes_a_plate_about_it);
    tcase_add_loop_test(tests, a_bowel_keeps_its_lumen, 0, 2);
    tcase_add_test(tests, a_bladder_is_hollow);
    tcase_add_test(tests, a_wall_thicker_than_its_lumen_fills_it);
    tcase_add_loop_test(tests, a_wall_with_no_thickness_is_not_plugged_in_silence, 0, 4);
    tcase_add_test(tests, the_summary_tells_of_a_small_cap);
    tcase_add_test(tests, bad_walls_are_refused_and_nothing_leaks);
}
