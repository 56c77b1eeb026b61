/* A planned resection: the block is cut right through ahead of time, and stitched. */
#include "blades/board.h"
#include "model/model.h"

/* Its cells are 5 mm. On the usual ones, three through its thickness, the stitched block is up to 10% too soft. */
static hssbem_model *planned;

static void plan_resection(void)
{
    hssbem_builder *const builder =
        make_builder(box_mesh(BLOCK_SIZE, 12, 10, 6), (organ_recipe){.poisson = 0.45, .anchored_below = -0.029});
    ASSERT_OK(hssbem_model_build(builder, &whole_block));
    hssbem_builder_destroy(builder);
    const double corners[12] = {0.003, -1, -1, 0.003, 1, -1, 0.003, 1, 1, 0.003, -1, 1};
    hssbem_mesh *sheet = NULL;
    ASSERT_OK(hssbem_mesh_create(4, corners, 2, (uint32_t[]){0, 1, 2, 0, 2, 3}, &sheet));
    ASSERT_OK(hssbem_model_cut(whole_block, sheet, &planned));
    hssbem_mesh_destroy(sheet);
}

static void drop_plan(void)
{
    hssbem_model_destroy(planned);
    destroy_block();
}

static board open_stitched(vec3 knife_position, hssbem_ties **stitches)
{
    board set = open_board(planned, knife_position, NEVER);
    ASSERT_OK(hssbem_ties_create_stitches(set.scene, set.body, 0, stitches));
    return set;
}

static void load_end(const board *set, vec3 force)
{
    const vec3 share = vec3_scale(1.0 / 77, force);
    for (uint32_t node = 0; node < whole_block->node_count; node++) {
        if (whole_block->node_positions[node].x > 0.029) {
            ASSERT_OK(hssbem_body_add_forces(set->body, 1, &node, XYZ(share)));
        }
    }
    take_steps(set->scene, 10);
}

static double widest_gap(const hssbem_ties *stitches)
{
    double widest = 0;
    for (size_t i = 0; i < hssbem_ties_count(stitches); i++) {
        vec3 ends[2];
        ASSERT_OK(hssbem_ties_get_tie(stitches, i, NULL, INTO(ends), NULL, NULL));
        widest = fmax(widest, vec3_distance(ends[0], ends[1]));
    }
    return widest;
}

START_TEST(a_stitched_body_bends_and_stretches_as_the_whole_one_does)
{
    static const vec3 loads[3] = {{0, 0, -0.02}, {0.5, 0, 0}, {0, 0, -0.15}};
    hssbem_ties *stitches = NULL;
    board sets[2] = {open_board(whole_block, (vec3){1, 1, 1}, NEVER), open_stitched((vec3){1, 1, 1}, &stitches)};
    vec3 *moved[2];
    for (size_t k = 0; k < 2; k++) {
        const size_t count = hssbem_body_model(sets[k].body)->node_count;
        moved[k] = TEST_ARRAY(count, vec3);
        load_end(&sets[k], loads[_i]);
        ck_assert(is_finished(sets[k].scene));
        ASSERT_OK(hssbem_body_get_displacements(sets[k].body, count, INTO(*moved[k])));
        close_board(&sets[k]);
    }
    ck_assert_double_lt(relative_error(3 * whole_block->node_count, XYZ(*moved[1]), XYZ(*moved[0])), 0.05);
    hssbem_ties_destroy(stitches);
}
END_TEST

/* The knife is about 1 mm off the plan, and the end is pulled. */
START_TEST(it_opens_under_a_blade_within_the_step)
{
    hssbem_ties *stitches = NULL;
    board set = open_stitched((vec3){0.005, -0.03, -0.025}, &stitches);
    load_end(&set, (vec3){0.2, 0, 0});
    ASSERT_OK(hssbem_blade_set_switched_on(set.blade, 1));
    move_knife(&set, (vec3){0.005, -0.022, -0.025});
    const double before = widest_gap(stitches);
    const size_t intact = hssbem_ties_intact_count(stitches);
    set.sent.y = -0.003;
    step_board(&set);
    ck_assert_uint_lt(hssbem_ties_intact_count(stitches), intact);
    ck_assert_double_gt(widest_gap(stitches), before + 0.001);
    ck_assert(hssbem_cutter_is_idle(set.cutter));
    hssbem_scene_reset(set.scene);
    ck_assert_uint_eq(hssbem_ties_intact_count(stitches), hssbem_ties_count(stitches));
    hssbem_ties_destroy(stitches);
    close_board(&set);
}
END_TEST

START_TEST(a_scalpel_needs_no_cutter_and_opens_only_as_deep_as_it_goes)
{
    hssbem_ties *stitches = NULL;
    board set = open_stitched((vec3){0.004, -0.03, 0.001}, &stitches);
    hssbem_cutter_destroy(set.cutter);
    set.cutter = NULL;
    move_knife(&set, (vec3){0.004, 0.045, 0.001});
    ck_assert(!hssbem_blade_is_in(set.blade, set.body));
    ck_assert_double_eq_tol(set.largest_force, CUTTING_FORCE, 0.3 * CUTTING_FORCE);
    for (size_t i = 0; i < hssbem_ties_count(stitches); i++) {
        hssbem_tie_state state;
        vec3 ends[2];
        ASSERT_OK(hssbem_ties_get_tie(stitches, i, &state, INTO(ends), NULL, NULL));
        ck_assert(state == HSSBEM_TIE_INTACT ? ends[0].z < 0 : ends[0].z > -0.006);
    }
    hssbem_ties_destroy(stitches);
    close_board(&set);
}
END_TEST

static hssbem_status stitch(void *context)
{
    hssbem_scene *scene = NULL;
    hssbem_ties *stitches = NULL;
    hssbem_status status;
    (void)((status = hssbem_scene_create(&scene)) || (status = hssbem_scene_add_body(scene, context)) ||
           (status = hssbem_ties_create_stitches(scene, context, 0, &stitches)));
    hssbem_ties_destroy(stitches);
    hssbem_scene_destroy(scene);
    return status;
}

START_TEST(bad_input_is_refused_and_each_allocation_may_fail)
{
    board set = open_board(whole_block, BEFORE_BLOCK, NEVER);
    hssbem_ties *made = NULL;
    ASSERT_FAILS(hssbem_ties_create_stitches(set.scene, set.body, 0, &made), HSSBEM_ERROR_ARGUMENT, "has no cut");
    ASSERT_FAILS(hssbem_ties_create_stitches(set.scene, set.body, -1, &made), HSSBEM_ERROR_ARGUMENT, "reach");
    ASSERT_FAILS(hssbem_ties_create_stitches(set.scene, NULL, 0, &made), HSSBEM_ERROR_ARGUMENT, "body");
    close_board(&set);
    hssbem_body *body = NULL;
    ASSERT_OK(hssbem_body_create(planned, &body));
    ASSERT_OK(stitch(body)); /* The body keeps the capacity that this gives it. */
    fail_each_allocation(stitch, body);
    hssbem_body_destroy(body);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_unchecked_fixture(tests, plan_resection, drop_plan);
    tcase_add_loop_test(tests, a_stitched_body_bends_and_stretches_as_the_whole_one_does, 0, 3);
    tcase_add_test(tests, it_opens_under_a_blade_within_the_step);
    tcase_add_test(tests, a_scalpel_needs_no_cutter_and_opens_only_as_deep_as_it_goes);
    tcase_add_test(tests, bad_input_is_refused_and_each_allocation_may_fail);
}
