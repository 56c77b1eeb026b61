/* The call as a whole: on scans, real and random, and on what it must refuse. */
#include <string.h>

#include "mesh/prepare/voxels.h"
#include "prepare/verdict.h"

static const vec3 ORIGIN = {0, 0, 0};
static const char *const ORGANS[] = {
    "openhelp_kidney.stl",     "openhelp_spleen.stl",  "sksurgery_kidney.vtk",  "sksurgery_liver.ply",
    "sksurgery_liver.vtp",     "sksurgery_tumour.ply", "slicerheart_heart.vtp", "sofa_aneurysm.off",
    "sofa_liver.msh",          "sofa_liver.obj",       "sofa_liver2.obj",       "sofa_liver_smooth.obj",
    "sofaenv_gallbladder.stl", "spl_aorta.stl",        "spl_hippocampus.vtk",   "spl_liver_voxels.vtk"};

START_TEST(an_organ_gets_3000_good_triangles)
{
    hssbem_mesh *mesh = NULL;
    ASSERT_OK(hssbem_mesh_read(shared_path("organs/%s", ORGANS[_i]), &mesh));
    verdict result = prepare_mesh(mesh, 3000);
    assert_promises(&result, 3000, signed_volume(&mesh->surface));
    ck_assert_uint_eq(result.solid_count, strstr(ORGANS[_i], "tumour") != NULL ? 2 : 1);
    verdict_free(&result);
    hssbem_mesh_destroy(mesh);
}
END_TEST

START_TEST(a_random_dirty_scan_gets_good_triangles)
{
    const sketch shape = sketch_random_scan((uint64_t)_i);
    verdict result = prepare_sketch(&shape, 1000);
    assert_promises(&result, 1000, result.volume / (1 + hssbem_preparation_volume_change(result.account)));
    verdict_free(&result);
}
END_TEST

static sketch dirty_lobes(void)
{
    sketch shape = sketch_start(1);
    add_ellipsoid(&shape, ORIGIN, (vec3){1, 0.7, 0.5}, 500);
    add_box(&shape, (vec3){1, 0, 0}, (vec3){1, 0.5, 0.5}, 2);
    spoil_triangles(&shape, 0.02);
    return shape;
}

START_TEST(the_same_scan_gives_the_same_bits_in_another_binary_unit)
{
    sketch shape = dirty_lobes();
    verdict first = prepare_sketch(&shape, 300);
    for (size_t v = 0; v < shape.vertex_count; v++) {
        shape.vertices[v] = vec3_scale(1024, shape.vertices[v]);
    }
    verdict second = prepare_sketch(&shape, 300);
    ck_assert_uint_eq(first.shape.triangle_count, second.shape.triangle_count);
    ck_assert_mem_eq(first.shape.triangles, second.shape.triangles, first.shape.triangle_count * sizeof(triangle));
    for (size_t v = 0; v < first.shape.vertex_count; v++) {
        ck_assert_double_eq(vec3_distance(vec3_scale(1024, first.shape.vertices[v]), second.shape.vertices[v]), 0);
    }
    verdict_free(&first);
    verdict_free(&second);
}
END_TEST

START_TEST(a_scan_far_from_the_origin_stays_there)
{
    const vec3 centre = {1e7, -2e7, 3e7};
    sketch shape = sketch_start(1);
    add_ellipsoid(&shape, centre, (vec3){1, 1, 1}, 3000);
    verdict result = prepare_sketch(&shape, 500);
    assert_promises(&result, 500, 4 * HSB_PI / 3);
    for (size_t v = 0; v < result.shape.vertex_count; v++) {
        ck_assert_double_eq_tol(vec3_distance(result.shape.vertices[v], centre), 1, 0.02);
    }
    verdict_free(&result);
}
END_TEST

START_TEST(bad_arguments_and_flat_meshes_are_refused)
{
    sketch shape = sketch_start(1);
    add_triangle(&shape, ORIGIN, (vec3){1, 0, 0}, (vec3){0, 1, 1});
    hssbem_mesh *const flat = sketch_mesh(&shape);
    shape.triangle_count = 0;
    hssbem_mesh *const points = sketch_mesh(&shape);
    hssbem_mesh *prepared = NULL;
    hssbem_preparation *preparation = NULL;
    ASSERT_FAILS(hssbem_mesh_prepare(NULL, 100, &prepared, &preparation), HSSBEM_ERROR_ARGUMENT, "NULL");
    ASSERT_FAILS(hssbem_mesh_prepare(flat, 100, NULL, &preparation), HSSBEM_ERROR_ARGUMENT, "NULL");
    ASSERT_FAILS(hssbem_mesh_prepare(flat, 19, &prepared, &preparation), HSSBEM_ERROR_ARGUMENT, "20 to 1000000");
    ASSERT_FAILS(hssbem_mesh_prepare(flat, 1000001, &prepared, &preparation), HSSBEM_ERROR_ARGUMENT, "20 to 1000000");
    ASSERT_FAILS(hssbem_mesh_prepare(flat, 100, &prepared, &preparation), HSSBEM_ERROR_BAD_MESH, "encloses no volume");
    ASSERT_FAILS(hssbem_mesh_prepare(points, 100, &prepared, &preparation), HSSBEM_ERROR_BAD_MESH,
                 "encloses no volume");
    ck_assert_ptr_null(prepared);
    ck_assert_ptr_null(preparation);
    ck_assert_str_eq(hssbem_preparation_summary(NULL), "");
    hssbem_mesh_destroy(flat);
    hssbem_mesh_destroy(points);
}
END_TEST

static hssbem_status prepare_coarsely(void *mesh)
{
    hssbem_mesh *prepared = NULL;
    hssbem_preparation *preparation = NULL;
    const hssbem_status status = hssbem_mesh_prepare(mesh, 20, &prepared, &preparation);
    ck_assert((prepared != NULL) == (status == HSSBEM_OK));
    hssbem_mesh_destroy(prepared);
    hssbem_preparation_destroy(preparation);
    return status;
}

START_TEST(running_out_of_memory_leaks_nothing)
{
    sketch shape = sketch_start(1);
    add_box(&shape, ORIGIN, (vec3){1, 1, 1}, 1);
    shape.triangle_count--;
    hssbem_mesh *const mesh = sketch_mesh(&shape);
    fail_each_allocation_of_long_call(prepare_coarsely, mesh);
    hssbem_mesh_destroy(mesh);
}
END_TEST

static hssbem_status contour_coarsely(void *shape)
{
    arena memory = {0};
    account done = {0};
    scan clean;
    voxels grid;
    soup contour = {.memory = &memory};
    hssbem_status status = hsb_clean_scan(shape, &memory, &clean, &done);
    status = status == HSSBEM_OK ? hsb_fill_voxels(&clean, 0.1, &memory, &grid) : status;
    status = status == HSSBEM_OK ? hsb_thicken_sheets(&clean, &memory, &grid) : status;
    status = status == HSSBEM_OK ? hsb_contour(&grid, 0.5, &contour) : status;
    hsb_arena_free(&memory);
    return status;
}

START_TEST(running_out_of_memory_among_voxels_is_reported)
{
    const sketch lobes = dirty_lobes();
    surface shape = sketch_surface(&lobes);
    fail_each_allocation_of_long_call(contour_coarsely, &shape);
}
END_TEST

void add_tests(TCase *tests)
{
    if (have_shared_data("the preparation of organs")) {
        tcase_add_loop_test(tests, an_organ_gets_3000_good_triangles, 0, sizeof ORGANS / sizeof *ORGANS);
    }
    tcase_add_loop_test(tests, a_random_dirty_scan_gets_good_triangles, 0, 14);
    tcase_add_test(tests, the_same_scan_gives_the_same_bits_in_another_binary_unit);
    tcase_add_test(tests, a_scan_far_from_the_origin_stays_there);
    tcase_add_test(tests, bad_arguments_and_flat_meshes_are_refused);
    tcase_add_test(tests, running_out_of_memory_leaks_nothing);
    tcase_add_test(tests, running_out_of_memory_among_voxels_is_reported);
}
