/* Cut models of a bar, against closed forms, references and new builds. */
#include <stdio.h>

#include "model/model.h"
#include "precompute/rebuilt.h"
#include "support/cases.h"
#include "support/model_cache.h"
#include "support/organ.h"

typedef enum filling { SOLID, TUMOUR, CAVITY } filling;

/* It is 8 x 2 x 2, about the origin. What it holds lies at x = 1.5. */
static hssbem_builder *bar_builder(double poisson, bool is_anchored, filling inside)
{
    hssbem_builder *const builder = make_builder(box_mesh((vec3){8, 2, 2}, 16, 4, 4),
                                                 (organ_recipe){poisson, is_anchored ? -3.99 : NO_ANCHORS, 0, NULL});
    ASSERT_OK(hssbem_builder_set_density(builder, 10));
    if (inside != SOLID) {
        hssbem_mesh *const ball = sphere_mesh(0.55, 80);
        hssbem_mesh *moved;
        ASSERT_OK(hssbem_mesh_transform(ball, (double[]){1, 0, 0, 1.5, 0, 1, 0, 0, 0, 0, 1, 0}, &moved));
        ASSERT_OK(inside == CAVITY ? hssbem_builder_add_cavity(builder, moved)
                                   : hssbem_builder_add_inclusion(builder, moved, 10 * ORGAN_YOUNG, 0.45, 30));
        hssbem_mesh_destroy(ball);
        hssbem_mesh_destroy(moved);
    }
    return builder;
}

static hssbem_model *build(hssbem_builder *builder)
{
    hssbem_model *const model = load_or_build_model(builder);
    hssbem_builder_destroy(builder);
    return model;
}

static const quad slit = {{0.2, -2, -0.2}, {{0.3, 4, 0}, {-0.2, 0, 2}}};
static const quad right_through = {{0.1, -2, -2}, {{0.4, 4, 0}, {-0.2, 0, 4}}};

static void assert_like_a_new_build(const hssbem_model *cut, size_t part, double kerf, double bound)
{
    uint64_t seed = 1;
    const rebuilt_part rebuilt = rebuild_part(cut, part, kerf);
    const double errors[3] = {error_under(&rebuilt, LOAD_GRAVITY, 0, &seed),
                              error_under(&rebuilt, LOAD_PATCH, 0, &seed),
                              error_under(&rebuilt, LOAD_PATCH, 0.6, &seed)};
    printf("part %zu: %.1f%% under gravity, %.1f%% under a patch, %.1f%% under a large one\n", part, 100 * errors[0],
           100 * errors[1], 100 * errors[2]);
    ck_assert_double_lt(fmax(errors[0], errors[1]), bound);
    ck_assert_double_lt(errors[2], 0.08);
    if (hssbem_model_cavity_count(rebuilt.model) > 0) {
        ck_assert_double_lt(error_under(&rebuilt, LOAD_CAVITY, 0, &seed), 0.08);
    }
    const mass_properties *const bulks[2] = {&cut->parts[part].bulk, &rebuilt.model->parts[0].bulk};
    ck_assert_double_eq_tol(bulks[0]->mass * pow(cut->parts[part].size / rebuilt.model->parts[0].size, 3) /
                                bulks[1]->mass,
                            1, kerf > 0 ? 0.01 : 1e-6);
    hssbem_model_destroy(rebuilt.model);
}

START_TEST(a_slit_is_like_a_thin_kerf)
{
    hssbem_model *const cut = cut_by_quad(build(bar_builder(_i == 0 ? 0.5 : 0.45, _i != 2, (filling)_i)), slit);
    assert_like_a_new_build(cut, 0, 0.02, 0.04);
    ck_assert(has_positive_compliance(cut));
    hssbem_model_destroy(cut);
}
END_TEST

START_TEST(a_piece_that_comes_off_is_like_a_new_build)
{
    hssbem_model *const cut = cut_by_quad(build(bar_builder(0.45, _i == 0, (filling)(_i + 1))), right_through);
    ck_assert_uint_eq(cut->part_count, 2);
    ck_assert_double_eq_tol(part_volume(cut, 0, NULL) + part_volume(cut, 1, NULL), 32, 1e-9);
    for (size_t part = 0; part < 2; part++) {
        assert_like_a_new_build(cut, part, 0, 0.03);
    }
    ck_assert(has_positive_compliance(cut));
    hssbem_model_destroy(cut);
}
END_TEST

START_TEST(a_cut_through_anchors_leaves_both_sides_held)
{
    hssbem_model *const whole = build(bar_builder(0.45, true, SOLID));
    const size_t anchor_count = whole->anchor_count;
    hssbem_model *const cut = cut_by_quad(whole, (quad){{-5, -2, 0.1}, {{10, 0, 0}, {0, 4, 0.2}}});
    ck_assert_uint_eq(cut->part_count, 2);
    ck_assert_uint_gt(cut->anchor_count, anchor_count);
    for (size_t node = 0; node < cut->node_count; node++) {
        ck_assert(model_node_is_anchor(cut, node) == (cut->node_positions[node].x < -3.99));
    }
    assert_like_a_new_build(cut, 1, 0, 0.05);
    hssbem_model_destroy(cut);
}
END_TEST

START_TEST(a_piece_that_keeps_a_line_of_anchors_comes_free)
{
    hssbem_builder *const builder = bar_builder(0.45, true, SOLID);
    const surface *const shape = &hssbem_builder_mesh(builder)->surface;
    for (uint32_t v = 0; v < shape->vertex_count; v++) {
        ASSERT_OK(hssbem_builder_fix(builder, vec3_distance(shape->vertices[v], (vec3){3.25, 0, 1}) < 0.3, &v));
    }
    hssbem_model *const cut = cut_by_quad(build(builder), right_through);
    ck_assert_uint_eq(cut->anchor_count, 25);
    assert_like_a_new_build(cut, part_anchor_count(&cut->parts[0]) > 0, 0, 0.03);
    ck_assert(has_positive_compliance(cut));
    hssbem_model_destroy(cut);
}
END_TEST

START_TEST(the_modes_are_those_of_the_cut_shape)
{
    enum { COUNT = 8 };
    hssbem_builder *const builder = bar_builder(0.45, true, SOLID);
    ASSERT_OK(hssbem_builder_set_mode_count(builder, COUNT));
    hssbem_model *const cut = cut_by_quad(build(builder), slit);
    const rebuilt_part rebuilt = rebuild_part(cut, 0, 0.02);
    double hertz[2][COUNT];
    ASSERT_OK(hssbem_model_get_frequencies(cut, COUNT, hertz[0]));
    ASSERT_OK(hssbem_model_get_frequencies(rebuilt.model, COUNT, hertz[1]));
    for (size_t k = 0; k < COUNT; k++) {
        ck_assert_double_eq_tol(hertz[0][k] / hertz[1][k], 1, 0.03);
    }
    hssbem_model_destroy(rebuilt.model);
    hssbem_model_destroy(cut);
}
END_TEST

/* The linear model would make it more than twice as long. */
START_TEST(a_flap_keeps_its_length_as_it_is_peeled_back)
{
    hssbem_model *cut = build(bar_builder(0.45, true, SOLID));
    for (int stroke = 1; stroke <= 3; stroke++) {
        cut = cut_by_quad(cut, (quad){{4 - 1.4 * stroke, -2, 0.35}, {{8, 0, 0}, {0, 4, 0}}});
    }
    organ bar = organ_of_model(cut);
    const uint32_t tip = nodes_nearest(&bar, (vec3){4, 0, 1})[0];
    for (int step = 1; step <= 20; step++) {
        hssbem_body_clear(bar.body);
        for (uint32_t node = 0; node < bar.count; node++) {
            const vec3 at = bar.positions[node];
            ASSERT_OK(
                hssbem_body_add_forces(bar.body, at.x > 3.99 && at.z > 0.99, &node, (double[]){0, 0, 1.0 * step}));
            ASSERT_OK(hssbem_body_set_displacements(bar.body, at.z < -0.99, &node, (double[3]){0}));
        }
        solve_organ(&bar);
    }
    double length = 0;
    for (int k = 0; k < 8; k++) {
        const uint32_t ends[2] = {nodes_nearest(&bar, (vec3){0.5 * k, 0, 1})[0],
                                  nodes_nearest(&bar, (vec3){0.5 * k + 0.5, 0, 1})[0]};
        length += vec3_distance(vec3_add(bar.positions[ends[0]], bar.displacements[ends[0]]),
                                vec3_add(bar.positions[ends[1]], bar.displacements[ends[1]]));
    }
    printf("the flap's tip rises by %.2f, and its length is %.2f\n", bar.displacements[tip].z, length);
    ck_assert_double_gt(bar.displacements[tip].z, 2.5);
    ck_assert_double_eq_tol(length / 4, 1, 0.1);
    ck_assert_double_eq_tol(part_volume(bar.model, 0, bar.displacements) / 32, 1, 0.02);
    destroy_organ(&bar);
}
END_TEST

static double slit_beam_drop(const hssbem_model *cut)
{
    const numbers lift = case_numbers("beam", "lift_forces", "");
    hssbem_body *body;
    ASSERT_OK(hssbem_body_create(cut, &body));
    ASSERT_OK(hssbem_body_set_large_rotation(body, 0));
    add_case_lift("beam", body);
    ASSERT_OK(hssbem_body_solve(body));
    double work = 0;
    double force = 0;
    for (const double *row = lift.values; row < lift.values + lift.count; row += 4) {
        double moved[3];
        ASSERT_OK(hssbem_body_get_node_displacements(body, 1, &(uint32_t){(uint32_t)row[0]}, moved));
        work += row[3] * moved[2];
        force += row[3];
    }
    hssbem_body_destroy(body);
    return work / force;
}

/* The model is linear, so a lift opens or closes the slit as much as its opposite. */
START_TEST(slit_beams_drop_as_the_references_do)
{
    static const double depths[2] = {0.01, 0.015};
    static const double drops[2] = {5.903e-3, 14.10e-3};
    static const double bounds[2] = {0.05, 0.08};
    hssbem_model *cut = build(case_builder("beam"));
    const size_t way = (size_t)_i / 2; /* It is cut at once, in two depths, or in three widths. */
    for (size_t stroke = 1; stroke <= way + 1; stroke++) {
        const double share = (double)stroke / (double)(way + 1);
        cut = cut_by_quad(cut, (quad){{0.05, -0.001, 0.02 - depths[_i % 2] * (way == 1 ? share : 1)},
                                      {{0, 0.022 * (way == 2 ? share : 1), 0}, {0, 0, 0.03}}});
    }
    const double error = slit_beam_drop(cut) / drops[_i % 2] - 1;
    printf("a slit of %g mm in %zu strokes: %+.1f%%\n", 1e3 * depths[_i % 2], way + 1, 100 * error);
    ck_assert_double_lt(fabs(error), bounds[_i % 2]);
    hssbem_model_destroy(cut);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_SWEEP(tests, a_slit_is_like_a_thin_kerf, 3, 0, 2);
    ADD_SWEEP(tests, a_piece_that_comes_off_is_like_a_new_build, 2, 0);
    tcase_add_test(tests, a_cut_through_anchors_leaves_both_sides_held);
    tcase_add_test(tests, a_piece_that_keeps_a_line_of_anchors_comes_free);
    tcase_add_test(tests, the_modes_are_those_of_the_cut_shape);
    tcase_add_test(tests, a_flap_keeps_its_length_as_it_is_peeled_back);
    if (have_shared_data("the slit beams")) {
        ADD_SWEEP(tests, slit_beams_drop_as_the_references_do, 6, 0, 3);
    }
}
