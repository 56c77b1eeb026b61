/* Strokes whose cuts arrive: at once, late, or from another thread. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "blades/board.h"
#include "model/model.h"

static const size_t delays[2] = {0, 30};

START_TEST(the_sheets_of_a_stroke_join_into_one_slit_with_no_jolt)
{
    board set = open_board(whole_block, BEFORE_BLOCK, delays[_i]);
    move_knife(&set, (vec3){0.003, 0.02, 0.001});
    ck_assert_uint_ge(set.cut_count, 1);
    ck_assert_double_lt(set.largest_jolt, 0.2 * CUTTING_FORCE);
    move_knife(&set, BEYOND_BLOCK);
    wait_for_cuts(&set);
    ck_assert_uint_ge(set.cut_count, 3);
    ck_assert_double_lt(set.largest_force, 1.3 * CUTTING_FORCE);
    ck_assert_double_eq_tol(wound_area(set.body), SLIT_AREA, 0.12 * SLIT_AREA);
    /* A notch right across leaves one piece with no handle, which a bridge between two slits would be. */
    const hssbem_model *const cut = hssbem_body_model(set.body);
    ck_assert_uint_eq(cut->part_count, 1);
    ck_assert_uint_eq(2 * cut->point_count, cut->mesh->surface.triangle_count + 4);
    close_board(&set);
}
END_TEST

START_TEST(a_blade_lies_in_its_wound_and_can_be_drawn_out)
{
    board set = open_board(whole_block, BEFORE_BLOCK, delays[1]);
    move_knife(&set, (vec3){0.003, 0.005, 0.001});
    wait_for_cuts(&set);
    ck_assert_double_lt(set.largest_jolt, 0.3 * CUTTING_FORCE);
    const double area = wound_area(set.body);
    ck_assert_double_gt(area, 0.4 * SLIT_AREA);
    move_knife(&set, (vec3){0.003, -0.005, 0.001});
    set.largest_force = 0;
    move_knife(&set, _i == 0 ? BEFORE_BLOCK : (vec3){0.003, -0.005, 0.02});
    wait_for_cuts(&set);
    ck_assert_double_lt(set.largest_force, 0.2 * CUTTING_FORCE);
    ck_assert(!hssbem_blade_is_in(set.blade, set.body));
    ck_assert_double_eq_tol(wound_area(set.body), area, 0.1 * area);
    close_board(&set);
}
END_TEST

START_TEST(a_curved_stroke_right_through_frees_a_piece)
{
    board set = open_board(whole_block, (vec3){0.012, -0.03, -0.025}, delays[1]);
    move_knife(&set, (vec3){0.012, -0.015, -0.025});
    for (size_t k = 1; k <= 8; k++) {
        const double angle = M_PI / 16 * (double)k;
        move_knife(&set, (vec3){0.027 - 0.015 * cos(angle), -0.015 + 0.015 * sin(angle), -0.025});
    }
    move_knife(&set, (vec3){0.05, 0, -0.025});
    wait_for_cuts(&set);
    ck_assert_uint_eq(hssbem_body_model(set.body)->part_count, 2);
    close_board(&set);
}
END_TEST

START_TEST(a_slit_stops_short_of_an_inclusion_and_goes_on_beyond_it)
{
    hssbem_builder *const builder = block_builder();
    hssbem_mesh *const lump = sphere_mesh(0.005, 80);
    hssbem_model *model = NULL;
    ASSERT_OK(hssbem_builder_add_inclusion(builder, lump, 10 * ORGAN_YOUNG, 0.45, 0));
    ASSERT_OK(hssbem_model_build(builder, &model));
    board set = open_board(model, BEFORE_BLOCK, delays[1]);
    move_knife(&set, BEYOND_BLOCK);
    wait_for_cuts(&set);
    ck_assert_double_gt(wound_area(set.body), 0.6 * SLIT_AREA);
    ck_assert_double_lt(wound_area(set.body), SLIT_AREA);
    close_board(&set);
    hssbem_model_destroy(model);
    hssbem_mesh_destroy(lump);
    hssbem_builder_destroy(builder);
}
END_TEST

static void open_jaws(hssbem_tool *scissors, double angle)
{
    for (size_t k = 0; k < 2; k++) {
        const quaternion turn = turn_about((vec3){1, 0, 0}, k == 0 ? angle : -angle);
        ASSERT_OK(hssbem_tool_move_part(scissors, k, (double[3]){0}, XYZ(turn)));
    }
}

START_TEST(scissors_divide_a_rod_only_as_they_close)
{
    organ rod = make_organ(box_mesh((vec3){0.04, 0.008, 0.008}, 10, 2, 2), (organ_recipe){0.45, -0.019, 0, NULL});
    board set = open_board(rod.model, (vec3){1, 1, 1}, 0);
    const vec3 ends[2] = {{0, 0, 0}, {0, 0, 0.03}};
    hssbem_tool *const jaw = capsule_tool(0.0005, ends[0], ends[1]);
    hssbem_tool *scissors = NULL;
    hssbem_blade *edges = NULL;
    ASSERT_OK(hssbem_tool_create_instrument(2, (hssbem_tool *[]){jaw, jaw}, &scissors));
    ASSERT_OK(hssbem_tool_set_friction(scissors, 0.5));
    open_jaws(scissors, 0.4);
    ASSERT_OK(hssbem_tool_teleport(scissors, (double[]){-0.005, 0, -0.018}, NULL));
    ASSERT_OK(hssbem_scene_add_tool(set.scene, scissors));
    ASSERT_OK(hssbem_blade_create_scissors(set.scene, scissors, 0, 1, XYZ(ends[0]), XYZ(ends[1]), 0.001, &edges));
    /* Open jaws that are pushed on to the rod only bend it. */
    for (size_t i = 0; i <= 32; i++) {
        const double push = 0.0005 * (16 - fabs((double)i - 16));
        ASSERT_OK(hssbem_tool_move(scissors, (double[]){-0.005, 0, -0.018 + 2 * push}, NULL));
        step_board(&set);
        ck_assert(i != 16 || vec3_length(tool_force(scissors)) > 0.004);
        ck_assert(!hssbem_blade_is_in(edges, set.body));
    }
    ASSERT_OK(hssbem_blade_set_cutting_force(edges, 0.02));
    for (size_t i = 0; i <= 20; i++) {
        open_jaws(scissors, 0.02 * (double)(20 - i));
        step_board(&set);
    }
    wait_for_cuts(&set);
    ck_assert_uint_eq(set.cut_count, 1);
    ck_assert_uint_eq(hssbem_body_model(set.body)->part_count, 2);
    ck_assert_double_eq_tol(wound_area(set.body), 64e-6, 6e-6);
    hssbem_blade_destroy(edges);
    hssbem_tool_destroy(scissors);
    hssbem_tool_destroy(jaw);
    close_board(&set);
    destroy_organ(&rod);
}
END_TEST

static void *run_cutter(void *cutter)
{
    return hssbem_cutter_run(cutter, NULL, NULL) == HSSBEM_OK ? cutter : NULL;
}

enum { MAX_STEPS = 100000, STROKE_STEPS = 60 };

/* With threads it notes after which steps a run was over. Without, it makes each run in line after that step. */
static vec3 play(bool has_threads, bool *ends_run)
{
    board set = open_board(whole_block, BEFORE_BLOCK, NEVER);
    pthread_t worker;
    bool is_working = false;
    size_t step = 0;
    for (; step < MAX_STEPS && (step < STROKE_STEPS || !hssbem_cutter_is_idle(set.cutter)); step++) {
        set.sent.y += step < STROKE_STEPS ? 0.0005 : 0;
        step_board(&set);
        if (!has_threads && ends_run[step]) {
            ASSERT_OK(hssbem_cutter_run(set.cutter, NULL, NULL));
        }
        const bool was_idle = hssbem_cutter_is_idle(set.cutter);
        hssbem_body *changed = NULL;
        int has_work = 0;
        ASSERT_OK(hssbem_cutter_update(set.cutter, &changed, &has_work));
        set.cut_count += changed != NULL;
        if (is_working && (changed != NULL || has_work || was_idle != hssbem_cutter_is_idle(set.cutter))) {
            void *result = NULL;
            pthread_join(worker, &result);
            ck_assert_ptr_nonnull(result);
            is_working = false;
            ends_run[step] = true;
        }
        if (has_threads && has_work) {
            ck_assert_int_eq(pthread_create(&worker, NULL, run_cutter, set.cutter), 0);
            is_working = true;
        }
        nanosleep(&(struct timespec){.tv_nsec = is_working ? 3000000 : 0}, NULL);
    }
    ck_assert(step < MAX_STEPS && set.cut_count > 0);
    step_board(&set);
    const vec3 last = node_position(set.body, (uint32_t)hssbem_body_model(set.body)->node_count - 1);
    close_board(&set);
    return last;
}

START_TEST(a_session_with_a_thread_replays_in_line_with_the_same_bits)
{
    bool *const ends_run = TEST_ARRAY(MAX_STEPS, bool);
    const vec3 threaded = play(true, ends_run);
    const vec3 replayed = play(false, ends_run);
    ck_assert_mem_eq(&threaded, &replayed, sizeof threaded);
}
END_TEST

static size_t allocations;
static size_t refused_allocation;

static void *counting_calloc(size_t count, size_t size)
{
    return ++allocations == refused_allocation ? NULL : calloc(count, size);
}

START_TEST(only_a_run_allocates_and_one_that_runs_out_of_memory_is_offered_again)
{
    board set = open_board(whole_block, BEFORE_BLOCK, NEVER);
    const allocator usual = hsb_allocator;
    hsb_allocator.allocate_zeroed = counting_calloc;
    for (size_t step = 0; step < 60; step++) {
        int has_work = 0;
        allocations = refused_allocation = 0;
        set.sent.y += 0.0005;
        step_board(&set);
        ASSERT_OK(hssbem_cutter_update(set.cutter, NULL, &has_work));
        ck_assert_uint_eq(allocations, 0);
        refused_allocation = step < 50 ? step : 0;
        if (has_work) {
            ck_assert_int_eq(hssbem_cutter_run(set.cutter, NULL, NULL), step < 50 ? HSSBEM_ERROR_MEMORY : HSSBEM_OK);
        }
    }
    hsb_allocator = usual;
    ck_assert_double_gt(wound_area(set.body), 0.25 * SLIT_AREA);
    close_board(&set);
}
END_TEST

START_TEST(a_cut_that_is_no_longer_wanted_never_arrives)
{
    board set = open_board(whole_block, BEFORE_BLOCK, NEVER);
    move_knife(&set, (vec3){0.003, -0.005, 0.001});
    int has_work = 0;
    hssbem_body *changed = NULL;
    ASSERT_OK(hssbem_cutter_update(set.cutter, NULL, &has_work));
    ck_assert(has_work);
    if (_i == 0) {
        hssbem_scene_reset(set.scene);
    } else {
        ASSERT_OK(hssbem_scene_remove_body(set.scene, set.body));
    }
    ASSERT_OK(hssbem_cutter_run(set.cutter, NULL, NULL));
    ASSERT_OK(hssbem_cutter_update(set.cutter, &changed, &has_work));
    ck_assert(changed == NULL && !has_work && hssbem_cutter_is_idle(set.cutter));
    ck_assert_ptr_eq(hssbem_body_model(set.body), whole_block);
    close_board(&set);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_unchecked_fixture(tests, build_block, destroy_block);
    tcase_add_loop_test(tests, the_sheets_of_a_stroke_join_into_one_slit_with_no_jolt, 0, 2);
    tcase_add_loop_test(tests, a_blade_lies_in_its_wound_and_can_be_drawn_out, 0, 2);
    tcase_add_test(tests, a_curved_stroke_right_through_frees_a_piece);
    tcase_add_test(tests, a_slit_stops_short_of_an_inclusion_and_goes_on_beyond_it);
    tcase_add_test(tests, scissors_divide_a_rod_only_as_they_close);
    tcase_add_test(tests, a_session_with_a_thread_replays_in_line_with_the_same_bits);
    tcase_add_test(tests, only_a_run_allocates_and_one_that_runs_out_of_memory_is_offered_again);
    tcase_add_loop_test(tests, a_cut_that_is_no_longer_wanted_never_arrives, 0, 2);
}
