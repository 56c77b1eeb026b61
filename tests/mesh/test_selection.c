/* Choosing vertices. */
#include "mesh/drafts.h"

static const double ZERO[3] = {0, 0, 0};
static const double UP[3] = {0, 0, 2};

static hssbem_selection *select_on(draft shape)
{
    hssbem_mesh *const mesh = draft_mesh(shape);
    hssbem_selection *selection = NULL;
    ASSERT_OK(hssbem_selection_create(mesh, &selection));
    hssbem_mesh_destroy(mesh);
    return selection;
}

/* Its vertices have whole coordinates from 0 to 4. */
static draft grid(void)
{
    return draft_box((vec3){0, 0, 0}, (vec3){4, 4, 4}, 4);
}

static draft ball(double x, size_t triangle_count)
{
    return draft_ellipsoid((vec3){x, 0, 0}, (vec3){1, 1, 1}, triangle_count);
}

START_TEST(regions_add_up_and_include_their_boundaries)
{
    draft unused = ball(0, 20);
    unused.triangle_count = 0;
    hssbem_selection *const selection = select_on(draft_join(grid(), draft_place(unused, 1, 0.5, (vec3){0, 0, 0})));
    ASSERT_OK(hssbem_selection_add_sphere(selection, ZERO, 1));
    ck_assert_uint_eq(hssbem_selection_count(selection), 4);
    ASSERT_OK(hssbem_selection_add_half_space(selection, (const double[]){9, 9, 3}, UP));
    ck_assert_uint_eq(hssbem_selection_count(selection), 4 + 25 + 16);
    ASSERT_OK(hssbem_selection_add_box(selection, ZERO, (const double[]){2, 1, 0}));
    ck_assert_uint_eq(hssbem_selection_count(selection), 4 + 25 + 16 + 3);
    const uint32_t *const vertices = hssbem_selection_vertices(selection);
    for (size_t i = 1; i < hssbem_selection_count(selection); i++) {
        ck_assert_uint_lt(vertices[i - 1], vertices[i]);
    }
    hssbem_selection_clear(selection);
    ASSERT_OK(hssbem_selection_add_vertices(selection, 3, (const uint32_t[]){7, 2, 7}));
    ck_assert(hssbem_selection_count(selection) == 2 && vertices[0] == 2 && vertices[1] == 7);
    hssbem_selection_destroy(selection);
}
END_TEST

START_TEST(copies_along_a_seam_are_selected_together)
{
    hssbem_selection *const selection = select_on(draft_unweld(ball(0, 8)));
    ASSERT_OK(hssbem_selection_add_vertices(selection, 1, (const uint32_t[]){17}));
    ck_assert_uint_eq(hssbem_selection_count(selection), 4);
    hssbem_selection_destroy(selection);
}
END_TEST

START_TEST(nearness_is_to_triangles_or_else_to_points)
{
    draft wall = draft_box((vec3){5, 0, 0}, (vec3){6, 4, 4}, 1);
    for (size_t with_triangles = 0; with_triangles < 2; with_triangles++) {
        wall.triangle_count = 12 * with_triangles;
        hssbem_mesh *const other = draft_mesh(wall);
        hssbem_selection *const selection = select_on(grid());
        ASSERT_OK(hssbem_selection_add_near(selection, other, 1.1));
        ck_assert_uint_eq(hssbem_selection_count(selection), with_triangles ? 25 : 4);
        hssbem_selection_destroy(selection);
        hssbem_mesh_destroy(other);
    }
}
END_TEST

START_TEST(a_cap_is_carried_to_within_an_edge)
{
    const draft target = draft_place(ball(0, _i == 0 ? 300 : 8000), 1, 1, (vec3){0, 0, 0});
    hssbem_selection *const from = select_on(ball(0, 2000));
    hssbem_selection *const to = select_on(target);
    ASSERT_OK(hssbem_selection_add_half_space(from, (const double[]){0, 0, 0.5}, UP));
    ASSERT_OK(hssbem_selection_add_selection(to, from));
    bool *const chosen = TEST_ARRAY(target.vertex_count, bool);
    for (size_t i = 0; i < hssbem_selection_count(to); i++) {
        chosen[hssbem_selection_vertices(to)[i]] = true;
    }
    for (size_t v = 0; v < target.vertex_count; v++) {
        ck_assert(chosen[v] == (target.vertices[v].z > 0.5) || fabs(target.vertices[v].z - 0.5) < 0.08);
    }
    hssbem_selection_destroy(to);
    hssbem_selection_destroy(from);
}
END_TEST

START_TEST(a_small_patch_survives_and_a_lost_part_does_not)
{
    const draft scan = draft_join(ball(0, 5000), ball(9, 20));
    const draft coarse = draft_place(ball(0, 50), 1, 1, (vec3){0, 0, 0});
    hssbem_selection *const from = select_on(scan);
    hssbem_selection *const to = select_on(coarse);
    ASSERT_OK(hssbem_selection_add_sphere(from, (const double[]){9, 0, 0}, 2));
    ASSERT_OK(hssbem_selection_add_vertices(from, 1, (const uint32_t[]){1000}));
    ASSERT_OK(hssbem_selection_add_selection(to, from));
    ck_assert_uint_eq(hssbem_selection_count(to), 1);
    ck_assert_double_lt(vec3_distance(coarse.vertices[hssbem_selection_vertices(to)[0]], scan.vertices[1000]), 0.55);
    hssbem_selection_destroy(to);
    hssbem_selection_destroy(from);
}
END_TEST

START_TEST(bad_arguments_change_nothing)
{
    hssbem_selection *const selection = select_on(grid());
    const hssbem_status bad = HSSBEM_ERROR_ARGUMENT;
    ASSERT_FAILS(hssbem_selection_add_vertices(selection, 2, (const uint32_t[]){0, 98}), bad, "vertex 98");
    ASSERT_FAILS(hssbem_selection_add_box(selection, UP, ZERO), bad, "above");
    ASSERT_FAILS(hssbem_selection_add_sphere(selection, ZERO, -1), bad, "radius");
    ASSERT_FAILS(hssbem_selection_add_sphere(selection, (const double[]){0, (double)NAN, 0}, 1), bad, "NaN");
    ASSERT_FAILS(hssbem_selection_add_half_space(selection, UP, ZERO), bad, "zero");
    ASSERT_FAILS(hssbem_selection_add_near(selection, NULL, 1), bad, "NULL");
    ASSERT_OK(hssbem_selection_add_vertices(selection, 0, NULL));
    ck_assert_uint_eq(hssbem_selection_count(selection), 0);
    hssbem_selection_destroy(selection);
}
END_TEST

static hssbem_status select_and_carry(void *mesh)
{
    hssbem_selection *selection = NULL;
    hssbem_status status = hssbem_selection_create(mesh, &selection);
    status = status != HSSBEM_OK ? status : hssbem_selection_add_near(selection, mesh, 1);
    status = status != HSSBEM_OK ? status : hssbem_selection_add_selection(selection, selection);
    hssbem_selection_destroy(selection);
    return status;
}

START_TEST(running_out_of_memory_leaks_nothing)
{
    hssbem_mesh *const mesh = draft_mesh(grid());
    fail_each_allocation(select_and_carry, mesh);
    hssbem_mesh_destroy(mesh);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, regions_add_up_and_include_their_boundaries);
    tcase_add_test(tests, copies_along_a_seam_are_selected_together);
    tcase_add_test(tests, nearness_is_to_triangles_or_else_to_points);
    tcase_add_loop_test(tests, a_cap_is_carried_to_within_an_edge, 0, 2);
    tcase_add_test(tests, a_small_patch_survives_and_a_lost_part_does_not);
    tcase_add_test(tests, bad_arguments_change_nothing);
    tcase_add_test(tests, running_out_of_memory_leaks_nothing);
}
