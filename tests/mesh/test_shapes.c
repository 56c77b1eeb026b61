/* Generated shapes, subdivision and transformations. */
#include <string.h>

#include "mesh/drafts.h"

static const double ONES[3] = {1, 1, 1};
static const double CIGAR[3] = {4, 1, 1};

/* Returns the smallest angle. */
static double assert_sound(const hssbem_mesh *mesh, double volume, double tolerance)
{
    hssbem_report *report = NULL;
    ASSERT_OK(hssbem_report_create(mesh, &report));
    ASSERT_OK(hssbem_report_check(report));
    ck_assert_uint_eq(hssbem_report_vertex_count(report), hssbem_mesh_vertex_count(mesh));
    ck_assert_double_eq_tol(enclosed_volume(mesh->surface) / volume, 1, tolerance);
    const double angle = hssbem_report_smallest_angle(report);
    hssbem_report_destroy(report);
    return angle;
}

START_TEST(a_box_has_its_cells_and_volume)
{
    hssbem_mesh *mesh = NULL;
    ASSERT_OK(hssbem_mesh_create_box((const double[]){5, 0.7, 2}, (const size_t[]){7, 1, 3}, &mesh));
    ck_assert_uint_eq(hssbem_mesh_triangle_count(mesh), 4 * (7 + 3 + 21));
    assert_sound(mesh, 7, 1e-14);
    hssbem_mesh_destroy(mesh);
}
END_TEST

/* Three radii and a curvature. Bending keeps the volume, by Pappus's theorem. */
static const double ROUND_SHAPES[][4] = {{1, 1, 1, 0},    {4, 1, 1, 0},     {1, 4, 1, 0},
                                         {4, 4, 1, 0},    {1, 4, 4, 0},     {3, 2, 1, 0},
                                         {4, 1, 1, 0.25}, {4, 1, 1, -0.25}, {4e-6, 1e-6, 1e-6, 4e5}};

START_TEST(round_shapes_have_the_count_asked_for_and_even_triangles)
{
    const double *const shape = ROUND_SHAPES[_i];
    for (size_t count = 144; count <= 10000; count *= 4) {
        hssbem_mesh *mesh = NULL;
        ASSERT_OK(hssbem_mesh_create_crescent(shape, shape[3], count, &mesh));
        ck_assert_uint_eq(hssbem_mesh_triangle_count(mesh), count);
        const double volume = 4 * HSB_PI / 3 * shape[0] * shape[1] * shape[2];
        ck_assert_double_gt(assert_sound(mesh, volume, 30 / (double)count), 28);
        double least = HUGE_VAL;
        double most = 0;
        for (size_t t = 0; t < count; t++) {
            least = fmin(least, vec3_length(surface_area_normal(&mesh->surface, t)));
            most = fmax(most, vec3_length(surface_area_normal(&mesh->surface, t)));
        }
        ck_assert_double_lt(most / least, 3);
        hssbem_mesh_destroy(mesh);
    }
}
END_TEST

START_TEST(every_small_count_gives_a_sound_ellipsoid)
{
    for (size_t count = 8; count < 100; count++) {
        const draft shape = draft_ellipsoid((vec3){0, 0, 0}, (vec3){_i % 2 ? 4 : 1, _i / 2 ? 4 : 1, 1}, count);
        ck_assert_uint_eq(shape.triangle_count, count - count % 2);
        hssbem_mesh *const mesh = draft_mesh(shape);
        assert_sound(mesh, 4 * HSB_PI / 3 * (_i % 2 ? 4 : 1) * (_i / 2 ? 4 : 1), 0.75);
        hssbem_mesh_destroy(mesh);
    }
}
END_TEST

START_TEST(a_crescent_unbends_into_its_ellipsoid)
{
    hssbem_mesh *mesh = NULL;
    ASSERT_OK(hssbem_mesh_create_crescent(CIGAR, 0.5, 200, &mesh));
    for (size_t v = 0; v < mesh->surface.vertex_count; v++) {
        const vec3 p = mesh->surface.vertices[v]; /* the centre of the arc is (0, 2) */
        const vec3 unit = {2 * atan2(p.x, 2 - p.y) / 4, 2 - hypot(p.x, 2 - p.y), p.z};
        ck_assert_double_eq_tol(vec3_length(unit), 1, 1e-12);
    }
    hssbem_mesh_destroy(mesh);
}
END_TEST

START_TEST(subdividing_keeps_the_surface_and_the_old_vertices)
{
    hssbem_mesh *const coarse = draft_mesh(draft_ellipsoid((vec3){1, 2, 3}, (vec3){3, 2, 1}, 100));
    hssbem_mesh *fine = NULL;
    ASSERT_OK(hssbem_mesh_subdivide(coarse, &fine));
    ck_assert_uint_eq(hssbem_mesh_triangle_count(fine), 400);
    ck_assert_mem_eq(hssbem_mesh_positions(fine), hssbem_mesh_positions(coarse), 52 * sizeof(vec3));
    assert_sound(fine, enclosed_volume(coarse->surface), 1e-13);
    hssbem_mesh_destroy(fine);
    hssbem_mesh_destroy(coarse);
}
END_TEST

START_TEST(moved_copies_still_face_out)
{
    hssbem_mesh *const cube = draft_mesh(draft_box((vec3){1, 1, 1}, (vec3){2, 2, 2}, 2));
    hssbem_mesh *moved[3] = {NULL};
    ASSERT_OK(hssbem_mesh_scale(cube, 1e-3, &moved[0]));
    ASSERT_OK(hssbem_mesh_transform(cube, (const double[]){0, 2, 0, 5, 3, 1, 0, 6, 0, 0, 1, 7}, &moved[1]));
    ASSERT_OK(hssbem_mesh_mirror(cube, (const double[]){4, 0, 9}, (const double[]){-2, -2, 0}, &moved[2]));
    const double volumes[3] = {1e-9, 6, 1};
    for (size_t i = 0; i < 3; i++) {
        assert_sound(moved[i], volumes[i], 1e-13);
        for (size_t v = 0; v < cube->surface.vertex_count; v++) {
            const vec3 p = cube->surface.vertices[v];
            const vec3 expected[3] = {
                vec3_scale(1e-3, p), {2 * p.y + 5, 3 * p.x + p.y + 6, p.z + 7}, {4 - p.y, 4 - p.x, p.z}};
            ck_assert_double_lt(vec3_distance(moved[i]->surface.vertices[v], expected[i]), 1e-14);
        }
        hssbem_mesh_destroy(moved[i]);
    }
    hssbem_mesh_destroy(cube);
}
END_TEST

START_TEST(bad_arguments_are_refused)
{
    hssbem_mesh *const cube = draft_mesh(draft_box((vec3){0, 0, 0}, (vec3){1, 1, 1}, 1));
    hssbem_mesh *mesh = NULL;
    const hssbem_status bad = HSSBEM_ERROR_ARGUMENT;
    ASSERT_FAILS(hssbem_mesh_create_crescent(CIGAR, 0.8, 100, &mesh), bad, "would fold");
    ASSERT_FAILS(hssbem_mesh_create_crescent(ONES, -1, 100, &mesh), bad, "would fold");
    ASSERT_FAILS(hssbem_mesh_create_crescent(ONES, (double)NAN, 100, &mesh), bad, "curvature");
    ASSERT_FAILS(hssbem_mesh_create_ellipsoid(ONES, 7, &mesh), bad, "at least 8");
    ASSERT_FAILS(hssbem_mesh_create_ellipsoid((const double[]){1, 0, 1}, 100, &mesh), bad, "radius 1");
    ASSERT_FAILS(hssbem_mesh_create_ellipsoid(ONES, SIZE_MAX, &mesh), HSSBEM_ERROR_CAPACITY, "limit");
    ASSERT_FAILS(hssbem_mesh_create_box(ONES, (const size_t[]){1, 1, 0}, &mesh), bad, "axis 2");
    ASSERT_FAILS(hssbem_mesh_create_box(ONES, (const size_t[]){SIZE_MAX, 2, 2}, &mesh), HSSBEM_ERROR_CAPACITY, "limit");
    ASSERT_FAILS(hssbem_mesh_scale(cube, 0, &mesh), bad, "positive");
    ASSERT_FAILS(hssbem_mesh_transform(cube, (const double[]){1, 2, 3, 0, 4, 5, 6, 0, 7, 8, 9, 0}, &mesh), bad,
                 "singular");
    ASSERT_FAILS(hssbem_mesh_mirror(cube, ONES, (const double[]){0, 0, 0}, &mesh), bad, "zero");
    ASSERT_FAILS(hssbem_mesh_create(1, (const double[]){0, (double)NAN, 0}, 0, NULL, &mesh), bad, "vertex 0 is NaN");
    ASSERT_FAILS(hssbem_mesh_create(1, ONES, 1, (const uint32_t[]){0, 0, 1}, &mesh), bad, "out of range");
    ck_assert_ptr_null(mesh);
    hssbem_mesh_destroy(cube);
}
END_TEST

static hssbem_status make_each_shape(void *context)
{
    (void)context;
    hssbem_mesh *meshes[4] = {NULL};
    hssbem_status status = hssbem_mesh_create_box(ONES, (const size_t[]){1, 2, 3}, &meshes[0]);
    status = status != HSSBEM_OK ? status : hssbem_mesh_create_ellipsoid(ONES, 20, &meshes[1]);
    status = status != HSSBEM_OK ? status : hssbem_mesh_subdivide(meshes[0], &meshes[2]);
    status = status != HSSBEM_OK ? status : hssbem_mesh_scale(meshes[0], 2, &meshes[3]);
    for (size_t i = 0; i < 4; i++) {
        hssbem_mesh_destroy(meshes[i]);
    }
    return status;
}

START_TEST(running_out_of_memory_leaks_nothing)
{
    fail_each_allocation(make_each_shape, NULL);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_box_has_its_cells_and_volume);
    tcase_add_loop_test(tests, round_shapes_have_the_count_asked_for_and_even_triangles, 0,
                        sizeof ROUND_SHAPES / sizeof *ROUND_SHAPES);
    tcase_add_loop_test(tests, every_small_count_gives_a_sound_ellipsoid, 0, 4);
    tcase_add_test(tests, a_crescent_unbends_into_its_ellipsoid);
    tcase_add_test(tests, subdividing_keeps_the_surface_and_the_old_vertices);
    tcase_add_test(tests, moved_copies_still_face_out);
    tcase_add_test(tests, bad_arguments_are_refused);
    tcase_add_test(tests, running_out_of_memory_leaks_nothing);
}
