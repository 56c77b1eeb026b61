/* What a builder is told can be read back. */
#include "support/organ.h"

static hssbem_builder *new_builder(hssbem_mesh *mesh)
{
    hssbem_builder *builder = NULL;
    ASSERT_OK(hssbem_builder_create(mesh, 5000, 0.5, &builder));
    hssbem_mesh_destroy(mesh);
    return builder;
}

START_TEST(settings_read_as_their_defaults_and_then_as_set)
{
    hssbem_builder *const builder = new_builder(sphere_mesh(9, 80));
    double number = 0;
    double poisson = 0;
    size_t count = 1;
    hssbem_method method = HSSBEM_METHOD_COLLOCATION;
    ASSERT_OK(hssbem_builder_get_material(builder, &number, NULL));
    ASSERT_OK(hssbem_builder_get_material(builder, NULL, &poisson));
    ck_assert(number == 5000 && poisson == 0.5);

    ASSERT_OK(hssbem_builder_get_tolerance(builder, &number));
    ck_assert(number == 0.01);
    ASSERT_OK(hssbem_builder_set_tolerance(builder, 0.125));
    ASSERT_OK(hssbem_builder_get_tolerance(builder, &number));
    ck_assert(number == 0.125);
    ASSERT_FAILS(hssbem_builder_get_tolerance(NULL, &number), HSSBEM_ERROR_ARGUMENT, "builder is NULL");
    ASSERT_FAILS(hssbem_builder_get_tolerance(builder, NULL), HSSBEM_ERROR_ARGUMENT, "is NULL");

    ASSERT_OK(hssbem_builder_get_unit(builder, &number));
    ck_assert(number == 0);
    ASSERT_OK(hssbem_builder_set_unit(builder, 0.001));
    ASSERT_OK(hssbem_builder_get_unit(builder, &number));
    ck_assert(number == 0.001);
    ASSERT_FAILS(hssbem_builder_get_unit(NULL, &number), HSSBEM_ERROR_ARGUMENT, "builder is NULL");
    ASSERT_FAILS(hssbem_builder_get_unit(builder, NULL), HSSBEM_ERROR_ARGUMENT, "is NULL");

    ASSERT_OK(hssbem_builder_get_density(builder, &number));
    ck_assert(number == 0);
    ASSERT_OK(hssbem_builder_set_density(builder, 1060));
    ASSERT_OK(hssbem_builder_get_density(builder, &number));
    ck_assert(number == 1060);
    ASSERT_FAILS(hssbem_builder_get_density(NULL, &number), HSSBEM_ERROR_ARGUMENT, "builder is NULL");
    ASSERT_FAILS(hssbem_builder_get_density(builder, NULL), HSSBEM_ERROR_ARGUMENT, "is NULL");

    ASSERT_OK(hssbem_builder_get_mode_count(builder, &count));
    ck_assert(count == 0);
    ASSERT_OK(hssbem_builder_set_mode_count(builder, 12));
    ASSERT_OK(hssbem_builder_get_mode_count(builder, &count));
    ck_assert(count == 12);
    ASSERT_FAILS(hssbem_builder_get_mode_count(NULL, &count), HSSBEM_ERROR_ARGUMENT, "builder is NULL");
    ASSERT_FAILS(hssbem_builder_get_mode_count(builder, NULL), HSSBEM_ERROR_ARGUMENT, "is NULL");

    ASSERT_OK(hssbem_builder_get_memory_limit(builder, &count));
    ck_assert(count == 0);
    ASSERT_OK(hssbem_builder_set_memory_limit(builder, 123456));
    ASSERT_OK(hssbem_builder_get_memory_limit(builder, &count));
    ck_assert(count == 123456);
    ASSERT_FAILS(hssbem_builder_get_memory_limit(NULL, &count), HSSBEM_ERROR_ARGUMENT, "builder is NULL");
    ASSERT_FAILS(hssbem_builder_get_memory_limit(builder, NULL), HSSBEM_ERROR_ARGUMENT, "is NULL");

    ASSERT_OK(hssbem_builder_get_refinement(builder, &number, &count));
    ck_assert(number == 0.05 && count == 8000);
    ASSERT_OK(hssbem_builder_set_refinement(builder, 0.25, 500));
    ASSERT_OK(hssbem_builder_get_refinement(builder, &number, NULL));
    ASSERT_OK(hssbem_builder_get_refinement(builder, NULL, &count));
    ck_assert(number == 0.25 && count == 500);
    ASSERT_FAILS(hssbem_builder_get_refinement(NULL, NULL, NULL), HSSBEM_ERROR_ARGUMENT, "builder is NULL");
    ASSERT_OK(hssbem_builder_set_refinement(builder, 0, 0));
    ASSERT_OK(hssbem_builder_get_refinement(builder, &number, &count));
    ck_assert(number == 0 && count == 8000);

    ASSERT_OK(hssbem_builder_set_mode_count(builder, 0)); /* Collocation has no modes. */
    ASSERT_OK(hssbem_builder_get_method(builder, &method));
    ck_assert(method == HSSBEM_METHOD_GALERKIN);
    ASSERT_OK(hssbem_builder_set_method(builder, HSSBEM_METHOD_COLLOCATION));
    ASSERT_OK(hssbem_builder_get_method(builder, &method));
    ck_assert(method == HSSBEM_METHOD_COLLOCATION);
    ASSERT_FAILS(hssbem_builder_get_method(NULL, &method), HSSBEM_ERROR_ARGUMENT, "builder is NULL");
    ASSERT_FAILS(hssbem_builder_get_method(builder, NULL), HSSBEM_ERROR_ARGUMENT, "is NULL");
    hssbem_builder_destroy(builder);
}
END_TEST

static int never_cancel(void *context, double fraction)
{
    (void)context;
    (void)fraction;
    return 0;
}

static void run_in_turn(void *context, size_t count, hssbem_task task, void *job)
{
    (void)context;
    for (size_t i = 0; i < count; i++) {
        task(job, i);
    }
}

START_TEST(callbacks_read_back_with_their_contexts)
{
    hssbem_builder *const builder = new_builder(sphere_mesh(9, 80));
    int contexts[2];
    void *context = contexts;
    hssbem_progress_callback progress = never_cancel;
    hssbem_parallel_callback parallel = run_in_turn;

    ASSERT_OK(hssbem_builder_get_progress(builder, &progress, &context));
    ck_assert(progress == NULL && context == NULL);
    ASSERT_OK(hssbem_builder_set_progress(builder, never_cancel, &contexts[0]));
    ASSERT_OK(hssbem_builder_get_progress(builder, &progress, NULL));
    ASSERT_OK(hssbem_builder_get_progress(builder, NULL, &context));
    ck_assert(progress == never_cancel && context == &contexts[0]);
    ASSERT_FAILS(hssbem_builder_get_progress(NULL, NULL, NULL), HSSBEM_ERROR_ARGUMENT, "builder is NULL");

    ASSERT_OK(hssbem_builder_get_parallel(builder, &parallel, &context));
    ck_assert(parallel == NULL && context == NULL);
    ASSERT_OK(hssbem_builder_set_parallel(builder, run_in_turn, &contexts[1]));
    ASSERT_OK(hssbem_builder_get_parallel(builder, &parallel, NULL));
    ASSERT_OK(hssbem_builder_get_parallel(builder, NULL, &context));
    ck_assert(parallel == run_in_turn && context == &contexts[1]);
    ASSERT_FAILS(hssbem_builder_get_parallel(NULL, NULL, NULL), HSSBEM_ERROR_ARGUMENT, "builder is NULL");
    hssbem_builder_destroy(builder);
}
END_TEST

START_TEST(fixed_vertices_include_bones_and_copies_but_no_unused_vertex)
{
    /* This is a tetrahedron in which vertex 4 is unused and vertex 5 is a copy of vertex 1. */
    const double positions[] = {0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 7, 7, 7, 1, 0, 0};
    const uint32_t triangles[] = {0, 2, 1, 0, 1, 3, 0, 3, 2, 5, 2, 3};
    hssbem_mesh *mesh = NULL;
    ASSERT_OK(hssbem_mesh_create(6, positions, 4, triangles, &mesh));
    hssbem_builder *const builder = new_builder(mesh);
    ck_assert(hssbem_builder_fixed_count(builder) == 0 && hssbem_builder_fixed_count(NULL) == 0);
    ck_assert(hssbem_builder_bone_count(builder) == 0 && hssbem_builder_bone_count(NULL) == 0);
    ASSERT_OK(hssbem_builder_get_fixed(builder, 0, NULL));

    ASSERT_OK(hssbem_builder_fix(builder, 3, (uint32_t[]){4, 1, 1}));
    ASSERT_OK(hssbem_builder_add_bone(builder, 2, (uint32_t[]){3, 0}));
    uint32_t fixed[4];
    ck_assert_uint_eq(hssbem_builder_fixed_count(builder), 4);
    ASSERT_OK(hssbem_builder_get_fixed(builder, 4, fixed));
    ck_assert(fixed[0] == 0 && fixed[1] == 1 && fixed[2] == 3 && fixed[3] == 5);
    ASSERT_FAILS(hssbem_builder_get_fixed(builder, 3, fixed), HSSBEM_ERROR_ARGUMENT, "has 4");
    ASSERT_FAILS(hssbem_builder_get_fixed(builder, 4, NULL), HSSBEM_ERROR_ARGUMENT, "vertices is NULL");

    size_t count = 0;
    const uint32_t *bone = NULL;
    ck_assert_uint_eq(hssbem_builder_bone_count(builder), 1);
    ASSERT_OK(hssbem_builder_get_bone(builder, 0, &count, NULL));
    ASSERT_OK(hssbem_builder_get_bone(builder, 0, NULL, &bone));
    ck_assert(count == 2 && bone[0] == 3 && bone[1] == 0);
    ASSERT_FAILS(hssbem_builder_get_bone(builder, 1, &count, &bone), HSSBEM_ERROR_ARGUMENT, "out of range");
    hssbem_builder_destroy(builder);
}
END_TEST

START_TEST(inclusions_and_cavities_read_back_in_the_order_added)
{
    hssbem_builder *const builder = new_builder(sphere_mesh(9, 80));
    ck_assert(hssbem_builder_inclusion_count(builder) == 0 && hssbem_builder_cavity_count(builder) == 0);
    ck_assert(hssbem_builder_inclusion_count(NULL) == 0 && hssbem_builder_cavity_mesh(NULL, 0) == NULL);
    hssbem_mesh *const meshes[3] = {sphere_mesh(3, 80), sphere_mesh(1, 20), sphere_mesh(6, 60)};
    ASSERT_OK(hssbem_builder_add_inclusion(builder, meshes[0], 100, 0.5, 0));
    ASSERT_OK(hssbem_builder_add_cavity(builder, meshes[1]));
    ASSERT_OK(hssbem_builder_add_inclusion(builder, meshes[2], 200, 0.25, 900));
    for (size_t i = 0; i < 3; i++) {
        hssbem_mesh_destroy(meshes[i]);
    }
    ck_assert(hssbem_builder_inclusion_count(builder) == 2 && hssbem_builder_cavity_count(builder) == 1);
    ck_assert_uint_eq(hssbem_mesh_triangle_count(hssbem_builder_inclusion_mesh(builder, 0)), 80);
    ck_assert_uint_eq(hssbem_mesh_triangle_count(hssbem_builder_inclusion_mesh(builder, 1)), 60);
    ck_assert_uint_eq(hssbem_mesh_triangle_count(hssbem_builder_cavity_mesh(builder, 0)), 20);
    ck_assert(hssbem_builder_inclusion_mesh(builder, 2) == NULL && hssbem_builder_cavity_mesh(builder, 1) == NULL);

    double young = 0;
    double poisson = 0;
    double density = 1;
    ASSERT_OK(hssbem_builder_get_inclusion_material(builder, 0, &young, &poisson, &density));
    ck_assert(young == 100 && poisson == 0.5 && density == 0);
    ASSERT_OK(hssbem_builder_get_inclusion_material(builder, 1, &young, NULL, &density));
    ck_assert(young == 200 && density == 900);
    ASSERT_FAILS(hssbem_builder_get_inclusion_material(builder, 2, NULL, NULL, NULL), HSSBEM_ERROR_ARGUMENT, "has 2");
    hssbem_builder_destroy(builder);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, settings_read_as_their_defaults_and_then_as_set);
    tcase_add_test(tests, callbacks_read_back_with_their_contexts);
    tcase_add_test(tests, fixed_vertices_include_bones_and_copies_but_no_unused_vertex);
    tcase_add_test(tests, inclusions_and_cavities_read_back_in_the_order_added);
}
