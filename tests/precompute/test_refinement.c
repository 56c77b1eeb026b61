/* Refinement: its answers and estimates against closed forms, what it must keep exact, and its limits. */
#include <stdio.h>

#include "inclusions/lumps.h"
#include "precompute/builder.h"
#include "support/loadings.h"

static const double default_goal = 0.05;

static hssbem_builder *refining_builder(hssbem_mesh *mesh, organ_recipe recipe, double goal, size_t most_triangles)
{
    hssbem_builder *const builder = make_builder(mesh, recipe);
    ASSERT_OK(hssbem_builder_set_refinement(builder, goal, most_triangles));
    return builder;
}

/* 44 triangles, which are a third too stiff. */
static hssbem_builder *coarse_beam(double goal, size_t most_triangles)
{
    return refining_builder(box_mesh((vec3){5, 1, 1}, 5, 1, 1), (organ_recipe){0.45, -2.5, 0, NULL}, goal,
                            most_triangles);
}

/* By what fraction a box that is held at its low x bends less than Timoshenko's beam, under an even traction on its
 * other end. With a Poisson ratio of 0 that holds for a sheet too. It destroys the organ. */
static double bending_shortfall(organ *o, vec3 size)
{
    const surface *const shape = &o->model->mesh->surface;
    node_load *const loads = TEST_ARRAY(o->count, node_load);
    for (size_t t = 0; t < shape->triangle_count; t++) {
        for (size_t k = 0; k < 3; k++) {
            loads[shape->triangles[t].corners[k]].force.z +=
                fmax(surface_area_normal(shape, t).x, 0) / (3 * size.y * size.z);
        }
    }
    solve_loads(o, loads);
    double deflection = 0;
    for (size_t i = 0; i < o->count; i++) {
        deflection += loads[i].force.z * o->displacements[i].z;
    }
    const double slenderness = size.x / size.z;
    destroy_organ(o);
    return 1 - deflection * ORGAN_YOUNG * size.y / (4 * pow(slenderness, 3) + 2.4 * slenderness);
}

START_TEST(a_thin_sheet_bends_as_it_should)
{
    const size_t cells_across = _i ? 10 : 3;
    const vec3 size = {1, (double)cells_across / 10, 0.05};
    organ o = build_organ(
        refining_builder(box_mesh(size, 10, cells_across, 1), (organ_recipe){0, -0.5, 0, NULL}, default_goal, 0));
    const double estimate = hssbem_model_error_estimate(o.model);
    printf("sheet: %zu triangles, estimate %.1f%%, ", hssbem_model_solved_triangle_count(o.model), 100 * estimate);
    const double error = bending_shortfall(&o, size);
    printf("error %.1f%%\n", 100 * error);
    ck_assert_double_le(estimate, default_goal);
    ck_assert_double_lt(fabs(error), 0.06);
}
END_TEST

START_TEST(estimates_are_within_a_factor_of_two)
{
    static const struct {
        vec3 size;
        size_t cells[3];
        double goal;
    } examples[] = {{{1, 1, 0.05}, {10, 10, 1}, 0}, {{8, 1, 1}, {8, 1, 1}, 0},    {{8, 1, 1}, {16, 2, 2}, 0},
                    {{8, 1, 1}, {8, 1, 1}, 0.05},   {{8, 1, 1}, {4, 1, 1}, 0.02}, {{6, 1, 0.5}, {6, 2, 1}, 0.05}};
    const size_t *const cells = examples[_i].cells;
    const vec3 size = examples[_i].size;
    organ o = build_organ(refining_builder(box_mesh(size, cells[0], cells[1], cells[2]),
                                           (organ_recipe){0, -size.x / 2, 0, NULL}, examples[_i].goal, 0));
    const double estimate = hssbem_model_error_estimate(o.model);
    const double error = bending_shortfall(&o, size);
    ck_assert_msg(estimate < 2 * error && error < 2 * estimate, "estimate %g, error %g", estimate, error);
    ck_assert(examples[_i].goal == 0 || estimate <= examples[_i].goal);
}
END_TEST

START_TEST(a_mesh_that_is_good_enough_is_left_alone)
{
    organ organs[2];
    for (int on = 0; on < 2; on++) {
        organs[on] = build_organ(refining_builder(box_mesh((vec3){3, 1, 1}, 12, 4, 4),
                                                  (organ_recipe){0.3, -1.5, 0, NULL}, on * default_goal, 0));
        solve_loads(&organs[on], make_loading(&organs[on], PULL, 0.1, 1));
    }
    ck_assert_uint_eq(hssbem_model_solved_triangle_count(organs[1].model),
                      organs[1].model->mesh->surface.triangle_count);
    ck_assert_mem_eq(organs[0].displacements, organs[1].displacements, organs[0].count * sizeof(vec3));
    destroy_organ(&organs[0]);
    destroy_organ(&organs[1]);
}
END_TEST

/* A pressure p gives u = -p x (1 - 2 nu) / E. Any shear that the spreading of its forces left would swamp that. */
START_TEST(an_even_pressure_shrinks_a_refined_solid_evenly)
{
    const double poisson = 0.49;
    organ o = build_organ(refining_builder(crescent_mesh(60), (organ_recipe){poisson, -2, 1e-4, NULL}, 0.001, 300));
    const surface *const shape = &o.model->mesh->surface;
    node_load *const loads = TEST_ARRAY(o.count, node_load);
    for (size_t k = 0; k < 3 * shape->triangle_count; k++) {
        const uint32_t i = shape->triangles[k / 3].corners[k % 3];
        loads[i].force = vec3_add_scaled(loads[i].force, -1.0 / 3, surface_area_normal(shape, k / 3));
    }
    vec3 *const expected = TEST_ARRAY(o.count, vec3);
    vec3 *const forces = TEST_ARRAY(o.count, vec3);
    for (size_t i = 0; i < o.count; i++) {
        expected[i] = vec3_scale(-(1 - 2 * poisson) / ORGAN_YOUNG, o.positions[i]);
        forces[i] = loads[i].force;
        loads[i] = o.anchored[i] ? (node_load){.is_given = true, .target = expected[i]} : loads[i];
    }
    solve_loads(&o, loads);
    ck_assert_uint_gt(hssbem_model_solved_triangle_count(o.model), 250);
    ck_assert_double_lt(relative_error(3 * o.count, &o.displacements->x, &expected->x), 2e-3);
    ck_assert_double_lt(relative_error(3 * o.count, &o.forces->x, &forces->x), 2e-3);
    destroy_organ(&o);
}
END_TEST

/* Against a far tighter tolerance, on the same refined surface. */
START_TEST(a_refined_model_keeps_its_tolerance_and_its_balance)
{
    organ organs[2];
    for (int tight = 0; tight < 2; tight++) {
        const organ_recipe recipe = {0.49, _i ? NO_ANCHORS : -2.5, tight ? 1e-5 : 0, &hsb_dense_route};
        organs[tight] = build_organ(refining_builder(crescent_mesh(200), recipe, 0.001, 500));
    }
    for (loading kind = PUSH; kind < LOADING_COUNT; kind++) {
        const node_load *const loads = make_loading(&organs[0], kind, 0.2, kind);
        solve_loads(&organs[0], loads);
        solve_loads(&organs[1], loads);
        const answer_error error = compare_answers(&organs[0], &organs[1], loads);
        ck_assert_msg(error.displacement <= 0.01 && error.patch_force <= 0.01 && error.imbalance <= 1e-5,
                      "%s: displacement %g, force %g, imbalance %g", loading_names[kind], error.displacement,
                      error.patch_force, error.imbalance);
    }
    destroy_organ(&organs[0]);
    destroy_organ(&organs[1]);
}
END_TEST

static size_t bytes_without_refinement(hssbem_builder *builder)
{
    double goal;
    size_t cap, bytes;
    ASSERT_OK(hssbem_builder_get_refinement(builder, &goal, &cap));
    ASSERT_OK(hssbem_builder_set_refinement(builder, 0, cap));
    ASSERT_OK(hssbem_builder_estimate(builder, NULL, &bytes));
    ASSERT_OK(hssbem_builder_set_refinement(builder, goal, cap));
    return bytes;
}

START_TEST(the_cap_and_the_memory_stop_it_without_a_failure)
{
    hssbem_builder *const builder = coarse_beam(0.001, _i ? 0 : 150);
    const size_t bytes = bytes_without_refinement(builder);
    ASSERT_OK(hssbem_builder_set_memory_limit(builder, _i ? bytes + (20 << 20) : 0));
    organ o = build_organ(builder);
    const size_t count = hssbem_model_solved_triangle_count(o.model);
    ck_assert_msg(count > 100 && count <= (_i ? 500 : 150), "%zu triangles", count);
    ck_assert_double_gt(hssbem_model_error_estimate(o.model), 0.01);
    ck_assert_uint_eq(o.count, 24);
    destroy_organ(&o);
}
END_TEST

START_TEST(lone_anchors_are_not_chased)
{
    const size_t cells = _i ? 4 : 1;
    hssbem_builder *const builder = refining_builder(box_mesh((vec3){1, 1, 1}, cells, cells, cells),
                                                     (organ_recipe){0.45, NO_ANCHORS, 0, NULL}, default_goal, 800);
    ASSERT_OK(hssbem_builder_fix(builder, 3, (uint32_t[]){1, _i ? 32 : 2, _i ? 49 : 4}));
    organ o = build_organ(builder);
    ck_assert_uint_lt(hssbem_model_solved_triangle_count(o.model), 500);
    destroy_organ(&o);
}
END_TEST

/* The work of an even shear on the faces that look up. */
static double shearing_work(const organ *o)
{
    const surface *const shape = &o->model->mesh->surface;
    node_load *const loads = TEST_ARRAY(o->count, node_load);
    for (size_t k = 0; k < 3 * shape->triangle_count; k++) {
        loads[shape->triangles[k / 3].corners[k % 3]].force.y += fmax(surface_area_normal(shape, k / 3).z, 0) / 3;
    }
    solve_loads(o, loads);
    double work = 0;
    for (size_t i = 0; i < o->count; i++) {
        work += loads[i].force.y * o->displacements[i].y;
    }
    return work;
}

/* A box stands on four points, or on two lines. */
START_TEST(the_estimate_tells_how_lone_anchors_give_on_a_finer_mesh)
{
    double works[2];
    double estimate = 0;
    for (size_t finer = 0; finer < 2; finer++) {
        const size_t cells = finer ? 6 : 3;
        hssbem_builder *const builder = make_builder(box_mesh((vec3){2, 2, 1}, 2 * cells, 2 * cells, cells),
                                                     (organ_recipe){0.45, NO_ANCHORS, 0, NULL});
        for (uint32_t v = 0; v < builder->mesh->surface.vertex_count; v++) {
            const vec3 p = builder->mesh->surface.vertices[v];
            const double past = fabs(p.y) - 2.0 / 3;
            if (p.z < -0.49 && fabs(fabs(p.x) - 2.0 / 3) < 0.01 && (_i ? past : fabs(past)) < 0.01) {
                ASSERT_OK(hssbem_builder_fix(builder, 1, &v));
            }
        }
        organ o = build_organ(builder);
        works[finer] = shearing_work(&o);
        estimate = finer ? estimate : hssbem_model_error_estimate(o.model);
        destroy_organ(&o);
    }
    const double error = 1 - works[0] / works[1];
    ck_assert_msg(error < estimate && estimate < 2 * error, "estimate %g, error %g", estimate, error);
}
END_TEST

/* A bar of 4 x 1 x 1, held at its low x, around a box that leaves a wall of 0.1. */
static hssbem_builder *filled_bar(size_t inner_cells, double contrast, double goal, size_t most_triangles)
{
    hssbem_builder *const builder =
        refining_builder(box_mesh((vec3){4, 1, 1}, 8, 2, 2), (organ_recipe){0.3, -2, 0, NULL}, goal, most_triangles);
    hssbem_mesh *const inner = box_mesh((vec3){3.8, 0.8, 0.8}, 2 * inner_cells, inner_cells, inner_cells);
    ASSERT_OK(contrast > 0 ? hssbem_builder_add_inclusion(builder, inner, contrast * ORGAN_YOUNG, 0.3, 0)
                           : hssbem_builder_add_cavity(builder, inner));
    hssbem_mesh_destroy(inner);
    return builder;
}

/* The inner box has 20 triangles, and is a cavity, a soft filling or a stiff core. The reference is given 320. */
START_TEST(coarse_hidden_shells_are_estimated_and_refined)
{
    const double contrast = (double[]){0, 0.01, 5}[_i];
    organ organs[3] = {build_organ(filled_bar(1, contrast, 0, 0)),
                       build_organ(filled_bar(1, contrast, default_goal, 900)),
                       build_organ(filled_bar(4, contrast, 0, 0))};
    const double works[3] = {shearing_work(&organs[0]), shearing_work(&organs[1]), shearing_work(&organs[2])};
    const double error = 1 - works[0] / fmax(works[1], works[2]);
    const double estimate = hssbem_model_error_estimate(organs[0].model);
    printf("filled bar: estimate %.1f%%, error %.1f%%; refined, %.1f%% and %.2f of the reference\n", 100 * estimate,
           100 * error, 100 * hssbem_model_error_estimate(organs[1].model), works[1] / works[2]);
    ck_assert_msg(estimate < 2 * error && error < 2 * estimate, "estimate %g, error %g", estimate, error);
    ck_assert_double_gt(works[1], 0.95 * works[2]);
    ck_assert_uint_le(hssbem_model_solved_triangle_count(organs[1].model), 900);
    ck_assert_uint_eq(organs[1].model->parts->hidden->shape.triangle_count, 20);
    for (size_t k = 0; k < 3; k++) {
        destroy_organ(&organs[k]);
    }
}
END_TEST

/* Two nested inclusions of the bar's own material leave a tension t uniform. So u = t (x + 2) / E, and the force on the
 * material around a shell is minus t times the x of its area normal. */
START_TEST(refined_shells_give_their_state_on_the_given_vertices)
{
    hssbem_builder *const builder =
        refining_builder(box_mesh((vec3){4, 1, 1}, 8, 2, 2), (organ_recipe){0, -2, 1e-3, NULL}, 0.01, 500);
    for (size_t k = 0; k < 2; k++) {
        hssbem_mesh *const inner = box_mesh(vec3_scale(k ? 0.5 : 0.8, (vec3){4, 1, 1}), 1, 1, 1);
        ASSERT_OK(hssbem_builder_add_inclusion(builder, inner, ORGAN_YOUNG, 0, 0));
        hssbem_mesh_destroy(inner);
    }
    organ o = build_organ(builder);
    ck_assert_uint_lt(hssbem_model_solved_triangle_count(o.model), 490); /* so the shells took some of the cap */
    const surface *const outer = &o.model->mesh->surface;
    node_load *const loads = TEST_ARRAY(o.count, node_load);
    for (size_t k = 0; k < 3 * outer->triangle_count; k++) {
        loads[outer->triangles[k / 3].corners[k % 3]].force.x += fmax(surface_area_normal(outer, k / 3).x, 0) / 3;
    }
    solve_loads(&o, loads);
    const inner_state state = read_inner_state(&o, 0);
    surface shells = o.model->parts->hidden->shape;
    shells.vertices = state.positions;
    vec3 *const displacements = TEST_ARRAY(state.count, vec3);
    vec3 *const forces = TEST_ARRAY(state.count, vec3);
    for (size_t k = 0; k < 3 * shells.triangle_count; k++) {
        const uint32_t v = shells.triangles[k / 3].corners[k % 3];
        displacements[v].x = (state.positions[v].x + 2) / ORGAN_YOUNG;
        forces[v].x -= surface_area_normal(&shells, k / 3).x / 3;
    }
    ck_assert_double_lt(relative_error(3 * state.count, &state.displacements->x, &displacements->x), 0.01);
    ck_assert_double_lt(relative_error(3 * state.count, &state.forces->x, &forces->x), 0.01);
    destroy_organ(&o);
}
END_TEST

START_TEST(the_memory_stops_the_shells_without_a_failure)
{
    hssbem_builder *const builder = filled_bar(1, 0, 0.001, 0);
    const size_t bytes = bytes_without_refinement(builder);
    ASSERT_OK(hssbem_builder_set_memory_limit(builder, bytes + (60 << 20)));
    organ o = build_organ(builder);
    const size_t count = hssbem_model_solved_triangle_count(o.model);
    ck_assert_msg(count > 144 && count < 1000, "%zu triangles", count);
    destroy_organ(&o);
}
END_TEST

START_TEST(collocation_has_no_estimate_and_is_not_refined)
{
    hssbem_builder *const builder = coarse_beam(default_goal, 0);
    ASSERT_FAILS(hssbem_builder_set_refinement(builder, 5, 0), HSSBEM_ERROR_ARGUMENT, "fraction");
    ASSERT_FAILS(hssbem_builder_set_refinement(builder, (double)NAN, 0), HSSBEM_ERROR_ARGUMENT, "fraction");
    ASSERT_OK(hssbem_builder_set_method(builder, HSSBEM_METHOD_COLLOCATION));
    organ o = build_organ(builder);
    ck_assert(isnan(hssbem_model_error_estimate(o.model)) && hssbem_model_solved_triangle_count(o.model) == 44);
    destroy_organ(&o);
}
END_TEST

static hssbem_status build_once(void *builder)
{
    hssbem_model *model = NULL;
    const hssbem_status status = hssbem_model_build(builder, &model);
    hssbem_model_destroy(model);
    return status;
}

START_TEST(any_allocation_may_fail)
{
    hssbem_builder *const builder = refining_builder(box_mesh((vec3){2, 1, 1}, 1, 1, 1),
                                                     (organ_recipe){0.3, -1, 0, NULL}, default_goal, _i ? 32 : 16);
    if (_i) {
        ASSERT_OK(add_lump(builder, (lump){0.4, 20, {0, 0, 0}, 0, 0, 0}));
    }
    fail_each_allocation_of_long_call(build_once, builder);
    hssbem_builder_destroy(builder);
}
END_TEST

void add_tests(TCase *tests)
{
    use_linear_organs(tests);
    ADD_SWEEP(tests, a_thin_sheet_bends_as_it_should, 2, 0);
    tcase_add_loop_test(tests, estimates_are_within_a_factor_of_two, 0, 6);
    tcase_add_test(tests, a_mesh_that_is_good_enough_is_left_alone);
    tcase_add_test(tests, an_even_pressure_shrinks_a_refined_solid_evenly);
    tcase_add_loop_test(tests, a_refined_model_keeps_its_tolerance_and_its_balance, 0, 2);
    tcase_add_loop_test(tests, the_cap_and_the_memory_stop_it_without_a_failure, 0, 2);
    tcase_add_loop_test(tests, lone_anchors_are_not_chased, 0, 2);
    ADD_SWEEP(tests, the_estimate_tells_how_lone_anchors_give_on_a_finer_mesh, 2, 0);
    ADD_SWEEP(tests, coarse_hidden_shells_are_estimated_and_refined, 3, 1);
    tcase_add_test(tests, refined_shells_give_their_state_on_the_given_vertices);
    tcase_add_test(tests, the_memory_stops_the_shells_without_a_failure);
    tcase_add_test(tests, collocation_has_no_estimate_and_is_not_refined);
    tcase_add_loop_test(tests, any_allocation_may_fail, 0, 2);
}
