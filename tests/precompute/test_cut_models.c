/* A cut model is an ordinary one, however it was cut. */
#include <stdio.h>
#include <stdlib.h>

#include "base/box.h"
#include "model/model.h"
#include "precompute/rebuilt.h"
#include "support/organ.h"

static const quad slit = {{0.2, -2, -0.1}, {{0.1, 4, 0}, {0, 0, 2}}};
static const quad right_through = {{0.6, -2, -2}, {{0.1, 4, 0}, {0, 0, 4}}};

static hssbem_model *build(hssbem_builder *builder)
{
    hssbem_model *model;
    ASSERT_OK(hssbem_builder_set_density(builder, 1000));
    ASSERT_OK(hssbem_model_build(builder, &model));
    hssbem_builder_destroy(builder);
    return model;
}

static hssbem_builder *small_bar(void)
{
    return make_builder(box_mesh((vec3){3, 1, 1}, 6, 2, 2), (organ_recipe){0.45, -1.49, 0, NULL});
}

static char *saved_bytes(const hssbem_model *model)
{
    char *const bytes = TEST_ARRAY(hssbem_model_saved_size(model), char);
    ASSERT_OK(hssbem_model_save_to_memory(model, hssbem_model_saved_size(model), bytes));
    return bytes;
}

START_TEST(a_loaded_model_is_cut_to_the_same_bits)
{
    hssbem_model *models[2] = {cut_by_quad(build(small_bar()), right_through)};
    ASSERT_OK(hssbem_model_load_from_memory(hssbem_model_saved_size(models[0]), saved_bytes(models[0]), &models[1]));
    for (size_t k = 0; k < 2; k++) {
        models[k] = cut_by_quad(models[k], (quad){{-0.7, -2, -0.1}, {{0.1, 4, 0}, {0, 0, 2}}});
    }
    ck_assert_uint_eq(models[0]->part_count, 2);
    ck_assert_uint_eq(hssbem_model_saved_size(models[0]), hssbem_model_saved_size(models[1]));
    ck_assert_mem_eq(saved_bytes(models[0]), saved_bytes(models[1]), hssbem_model_saved_size(models[0]));
    hssbem_model_destroy(models[0]);
    hssbem_model_destroy(models[1]);
}
END_TEST

START_TEST(nodes_keep_their_numbers_and_a_miss_changes_nothing)
{
    hssbem_model *const whole = build(small_bar());
    hssbem_model *const missed = cut_by_quad(hssbem_model_share(whole), (quad){{0, 0, 3}, {{1, 0, 0}, {0, 1, 0}}});
    ck_assert_ptr_eq(missed, whole);
    hssbem_model *const cut = cut_by_quad(missed, slit);
    ck_assert_uint_gt(cut->node_count, whole->node_count);
    ck_assert_mem_eq(cut->node_positions, whole->node_positions, whole->node_count * sizeof(vec3));
    hssbem_model_destroy(whole);
    hssbem_model_destroy(cut);
}
END_TEST

static hssbem_mesh *triangle_at(double x)
{
    hssbem_mesh *sheet;
    ASSERT_OK(hssbem_mesh_create(3, (double[]){x, -3, -0.1, x, 3, -0.1, x, 0, 3}, 1, (uint32_t[]){0, 1, 2}, &sheet));
    return sheet;
}

START_TEST(what_cannot_be_cut_is_refused)
{
    static const char *const words[3] = {"inclusion 0", "in the model's mesh", "collocation"};
    hssbem_builder *const builder = small_bar();
    hssbem_mesh *const ball = sphere_mesh(0.3, 20);
    ASSERT_OK(_i == 0   ? hssbem_builder_add_inclusion(builder, ball, ORGAN_YOUNG, 0.3, 0)
              : _i == 1 ? hssbem_builder_add_cavity(builder, ball)
                        : hssbem_builder_set_method(builder, HSSBEM_METHOD_COLLOCATION));
    hssbem_model *const model = build(builder);
    hssbem_mesh *const sheet = triangle_at(0.1);
    hssbem_model *cut = NULL;
    ASSERT_FAILS(hssbem_model_cut(model, sheet, &cut), HSSBEM_ERROR_UNSUPPORTED, words[_i]);
    ASSERT_FAILS(hssbem_model_cut(model, NULL, &cut), HSSBEM_ERROR_ARGUMENT, "sheet");
    ck_assert_ptr_null(cut);
    hssbem_mesh_destroy(sheet);
    hssbem_mesh_destroy(ball);
    hssbem_model_destroy(model);
}
END_TEST

typedef struct attempt {
    hssbem_model *model;
    hssbem_mesh *sheet;
} attempt;

static hssbem_status try_to_cut(void *context)
{
    const attempt *const given = context;
    hssbem_model *cut = NULL;
    const hssbem_status status = hssbem_model_cut(given->model, given->sheet, &cut);
    hssbem_model_destroy(cut);
    return status;
}

START_TEST(a_cut_that_runs_out_of_memory_leaks_nothing)
{
    attempt given = {build(make_builder(box_mesh((vec3){2, 1, 1}, 1, 1, 1), (organ_recipe){0.45, -0.99, 0, NULL})),
                     NULL};
    ASSERT_OK(
        hssbem_mesh_create(3, (double[]){0.1, -9, -3, 0.1, 9, -3, 0.1, 0, 9}, 1, (uint32_t[]){0, 1, 2}, &given.sheet));
    fail_each_allocation_of_long_call(try_to_cut, &given);
    hssbem_mesh_destroy(given.sheet);
    hssbem_model_destroy(given.model);
}
END_TEST

START_TEST(a_model_of_the_first_format_is_cut)
{
    hssbem_model *model;
    char path[4096];
    snprintf(path, sizeof path, "%s/tests/model/format-1-galerkin.hssbem",
             getenv("HSSBEM_SOURCE") != NULL ? getenv("HSSBEM_SOURCE") : ".");
    ASSERT_OK(hssbem_model_load(path, &model));
    const size_t count = model->node_count;
    model = cut_by_quad(model, (quad){{1.6, -1, 0}, {{0, 2, 0}, {0, 0, 2}}});
    ck_assert_uint_gt(model->node_count, count);
    ck_assert(has_positive_compliance(model));
    hssbem_model_destroy(model);
}
END_TEST

static hssbem_model *real_organ(const char *file)
{
    hssbem_mesh *scan;
    hssbem_mesh *prepared;
    ASSERT_OK(hssbem_mesh_read(shared_path("organs/%s", file), &scan));
    ASSERT_OK(hssbem_mesh_prepare(scan, 500, &prepared, NULL));
    hssbem_mesh_destroy(scan);
    const box bounds = box_of_points(prepared->surface.vertex_count, prepared->surface.vertices);
    return build(make_builder(prepared, (organ_recipe){0.45, 0.8 * bounds.low.x + 0.2 * bounds.high.x, 0, NULL}));
}

START_TEST(strokes_on_a_real_organ_leave_it_like_a_new_build)
{
    hssbem_model *model = real_organ(_i == 0 ? "openhelp_kidney.stl" : "openhelp_spleen.stl");
    hssbem_mesh *const whole = hssbem_mesh_share(model->mesh);
    const double size = model->parts[0].size;
    const double volume = part_volume(model, 0, NULL);
    uint64_t seed = 1;
    for (size_t stroke = 0; stroke < 4; stroke++) {
        model = cut_by_quad(model, short_stroke(whole, 0.5 * size, 0.25 * size, &seed));
    }
    double sum = 0;
    for (size_t part = 0; part < model->part_count; part++) {
        sum += part_volume(model, part, NULL);
    }
    ck_assert_double_eq_tol(sum / volume, 1, 1e-9);
    ck_assert(has_positive_compliance(model));
    const rebuilt_part rebuilt = rebuild_part(model, 0, 0.005 * size);
    ck_assert_double_lt(error_under(&rebuilt, LOAD_GRAVITY, 0, &seed), 0.08);
    ck_assert_double_lt(error_under(&rebuilt, LOAD_PATCH, 0, &seed), 0.08);
    ck_assert_double_lt(error_under(&rebuilt, LOAD_PATCH, 0.6, &seed), 0.08);
    hssbem_model_destroy(rebuilt.model);
    hssbem_model_destroy(model);
    hssbem_mesh_destroy(whole);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_loaded_model_is_cut_to_the_same_bits);
    tcase_add_test(tests, nodes_keep_their_numbers_and_a_miss_changes_nothing);
    tcase_add_loop_test(tests, what_cannot_be_cut_is_refused, 0, 3);
    tcase_add_test(tests, a_cut_that_runs_out_of_memory_leaks_nothing);
    tcase_add_test(tests, a_model_of_the_first_format_is_cut);
    if (have_shared_data("strokes on real organs")) {
        ADD_SWEEP(tests, strokes_on_a_real_organ_leave_it_like_a_new_build, 2, 0);
    }
}
