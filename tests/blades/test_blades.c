/* What a blade feels and sweeps while no cut arrives. */

#include "blades/board.h"
#include "mesh/mesh.h"

typedef struct sheet_summary {
    size_t count;
    double area; /* This is of what lies in the block. */
    box bounds;
} sheet_summary;

static sheet_summary summarize_sheet(const board *set)
{
    enum { SAMPLES = 8 };
    hssbem_mesh *sheet = NULL;
    ASSERT_OK(hssbem_cutter_copy_sheet(set->cutter, set->body, &sheet));
    sheet_summary found = {.count = hssbem_mesh_triangle_count(sheet), .bounds = box_empty()};
    const box whole = {vec3_scale(-0.5, BLOCK_SIZE), vec3_scale(0.5, BLOCK_SIZE)};
    for (size_t t = 0; t < found.count; t++) {
        const surface *const shape = &sheet->surface;
        for (size_t k = 0; k < 3 * (size_t)SAMPLES; k++) {
            const vec3 centre = surface_centroid(shape, t);
            const vec3 arm = vec3_sub(surface_corner(shape, t, k % 3), centre);
            const vec3 point = vec3_add_scaled(centre, (double)k / (3 * SAMPLES), arm);
            found.bounds = box_include(found.bounds, vec3_add(centre, arm));
            found.area +=
                box_squared_distance(whole, point) > 0 ? 0 : vec3_length(surface_area_normal(shape, t)) / (3 * SAMPLES);
        }
    }
    hssbem_mesh_destroy(sheet);
    return found;
}

START_TEST(it_dents_below_its_force_and_cuts_at_it)
{
    board set = open_board(whole_block, BEFORE_BLOCK, NEVER);
    move_knife(&set, (vec3){0.003, -0.0245, 0.001});
    ck_assert_double_gt(vec3_length(tool_force(set.knife)), 0);
    ck_assert(!hssbem_blade_is_in(set.blade, set.body));
    ck_assert_uint_eq(summarize_sheet(&set).count, 0);
    move_knife(&set, (vec3){0.003, -0.01, 0.001});
    for (size_t i = 0; i < 50; i++) {
        move_knife(&set, vec3_add(set.sent, (vec3){0, 0.0005, 0}));
        vec3 own;
        ASSERT_OK(hssbem_blade_get_force(set.blade, INTO(own)));
        ck_assert(hssbem_blade_is_in(set.blade, set.body));
        ASSERT_NEAR(tool_force(set.knife), ((vec3){0, -CUTTING_FORCE, 0}), 0.2 * CUTTING_FORCE);
        ASSERT_NEAR(own, tool_force(set.knife), 1e-12);
    }
    move_knife(&set, BEYOND_BLOCK);
    ck_assert(!hssbem_blade_is_in(set.blade, set.body));
    ck_assert_double_eq(vec3_length(tool_force(set.knife)), 0);
    ck_assert_double_lt(set.largest_force, 1.3 * CUTTING_FORCE);
    ck_assert_double_eq_tol(summarize_sheet(&set).area, SLIT_AREA, 0.1 * SLIT_AREA);
    close_board(&set);
}
END_TEST

START_TEST(a_blunt_blade_and_the_back_of_a_sharp_one_only_push)
{
    board set = open_board(whole_block, BEFORE_BLOCK, NEVER);
    if (_i == 0) {
        ASSERT_OK(hssbem_blade_set_cutting_force(set.blade, HUGE_VAL));
    } else {
        hssbem_blade_destroy(set.blade);
        ASSERT_OK(hssbem_blade_create(set.scene, set.knife, 0, (double[]){0, -0.01, 0},
                                      (double[]){0, -0.01, KNIFE_LENGTH}, CUTTING_FORCE, &set.blade));
    }
    move_knife(&set, (vec3){0.003, 0, 0.001});
    ck_assert_double_gt(vec3_length(tool_force(set.knife)), 1.5 * CUTTING_FORCE);
    ck_assert(!hssbem_blade_is_in(set.blade, set.body));
    ck_assert_uint_eq(summarize_sheet(&set).count, 0);
    close_board(&set);
}
END_TEST

/* It is a plate of 0.4 by 8 mm, with its edge along the side towards +y. */
START_TEST(a_mesh_cuts_with_its_edge)
{
    board set = open_board(whole_block, BEFORE_BLOCK, NEVER);
    hssbem_blade_destroy(set.blade);
    ASSERT_OK(hssbem_scene_remove_tool(set.scene, set.knife));
    hssbem_tool_destroy(set.knife);
    hssbem_mesh *const plate = box_mesh((vec3){0.0004, 0.008, KNIFE_LENGTH}, 1, 1, 1);
    set.knife = mesh_tool(shifted_mesh(plate, (vec3){0, -0.004, KNIFE_LENGTH / 2}), HSSBEM_MESH_SOLID);
    ASSERT_OK(hssbem_scene_add_tool(set.scene, set.knife));
    ASSERT_OK(hssbem_blade_create(set.scene, set.knife, 0, (double[3]){0}, (double[]){0, 0, KNIFE_LENGTH},
                                  CUTTING_FORCE, &set.blade));
    move_knife(&set, BEYOND_BLOCK);
    ck_assert(!hssbem_blade_is_in(set.blade, set.body));
    ck_assert_double_eq_tol(set.largest_force, CUTTING_FORCE, 0.3 * CUTTING_FORCE);
    ck_assert_double_eq_tol(summarize_sheet(&set).area, SLIT_AREA, 0.1 * SLIT_AREA);
    close_board(&set);
}
END_TEST

/* The body is turned and shifted, and the knife crosses it in two steps. */
START_TEST(a_cautery_sweeps_the_mesh_of_a_posed_body_with_no_force)
{
    const pose placed = {{0.3, -0.2, 0.1}, turn_about((vec3){0, 0, 1}, 1)};
    board set = open_board(whole_block, pose_apply(&placed, BEFORE_BLOCK), NEVER);
    ASSERT_OK(hssbem_body_set_pose(set.body, XYZ(placed.position), XYZ(placed.rotation)));
    ASSERT_OK(hssbem_blade_set_switched_on(set.blade, 1));
    move_knife(&set, pose_apply(&placed, (vec3){0.003, -0.024, 0.001}));
    for (size_t i = 0; i < 2; i++) {
        set.sent = pose_apply(&placed, (vec3){0.003, 0.04 * (double)i, 0.001});
        step_board(&set);
        ck_assert_double_eq(vec3_length(tool_force(set.knife)), 0);
    }
    const sheet_summary sheet = summarize_sheet(&set);
    ck_assert_double_eq_tol(sheet.area, SLIT_AREA, 0.03 * SLIT_AREA);
    ck_assert_double_eq_tol(sheet.bounds.low.x, 0.003, 2e-4);
    ck_assert_double_eq_tol(sheet.bounds.high.x, 0.003, 2e-4);
    ck_assert_double_eq_tol(sheet.bounds.low.z, 0.001, 2e-4);
    ck_assert(sheet.bounds.low.y < -0.025 && sheet.bounds.high.y > 0.025 && sheet.bounds.high.z > 0.015);
    close_board(&set);
}
END_TEST

/* The library's probes, which integrate over the boundary, say where each corner of the sheet now is. */
START_TEST(the_sheet_of_a_bent_body_is_the_material_that_was_passed)
{
    board set = open_board(whole_block, (vec3){0.008, -0.03, -0.007}, NEVER);
    for (uint32_t node = 0; node < hssbem_model_node_count(whole_block); node++) {
        if (hssbem_model_node_positions(whole_block)[3 * (size_t)node] > 0.029) {
            ASSERT_OK(hssbem_body_set_displacements(set.body, 1, &node, (double[]){0.008, 0, -0.015}));
        }
    }
    ASSERT_OK(hssbem_blade_set_switched_on(set.blade, 1));
    move_knife(&set, (vec3){0.008, 0.03, -0.007});
    hssbem_mesh *sheet = NULL;
    ASSERT_OK(hssbem_cutter_copy_sheet(set.cutter, set.body, &sheet));
    vec3 *const inner = TEST_ARRAY(sheet->surface.vertex_count, vec3);
    vec3 *const moved = TEST_ARRAY(sheet->surface.vertex_count, vec3);
    size_t count = 0;
    for (size_t v = 0; v < sheet->surface.vertex_count; v += 7) {
        inner[count] = sheet->surface.vertices[v];
        count += fabs(inner[count].y) < 0.024 && inner[count].z < 0.014;
    }
    ck_assert_uint_gt(count, 50);
    hssbem_probe *probe = NULL;
    ASSERT_OK(hssbem_probe_create(whole_block, count, XYZ(*inner), &probe));
    ASSERT_OK(hssbem_probe_get_displacements(probe, set.body, count, INTO(*moved)));
    for (size_t i = 0; i < count; i++) {
        ck_assert_double_gt(vec3_length(moved[i]), 0.005);
        ck_assert_double_eq_tol(inner[i].x + moved[i].x, 0.008, 7e-4);
    }
    hssbem_probe_destroy(probe);
    hssbem_mesh_destroy(sheet);
    close_board(&set);
}
END_TEST

/* It is drawn back along its slit, or straight up. */
START_TEST(a_blade_that_rests_or_is_drawn_out_cuts_no_more)
{
    board set = open_board(whole_block, BEFORE_BLOCK, NEVER);
    move_knife(&set, (vec3){0.003, 0.005, 0.001});
    const sheet_summary before = summarize_sheet(&set);
    take_steps(set.scene, 50);
    ck_assert_uint_eq(summarize_sheet(&set).count, before.count);
    ck_assert_double_eq_tol(vec3_length(tool_force(set.knife)), CUTTING_FORCE, 0.05 * CUTTING_FORCE);
    move_knife(&set, (vec3){0.003, -0.005, 0.001});
    ck_assert_double_eq(vec3_length(tool_force(set.knife)), 0);
    set.largest_force = 0;
    move_knife(&set, _i == 0 ? BEFORE_BLOCK : (vec3){0.003, -0.005, 0.02});
    ck_assert_double_eq(set.largest_force, 0);
    ck_assert(!hssbem_blade_is_in(set.blade, set.body));
    ck_assert_double_eq_tol(summarize_sheet(&set).area, before.area, 0.07 * before.area);
    close_board(&set);
}
END_TEST

START_TEST(a_stroke_ends_with_whatever_it_depends_on)
{
    board set = open_board(whole_block, BEFORE_BLOCK, NEVER);
    move_knife(&set, (vec3){0.003, -0.01, 0.001});
    ck_assert(hssbem_blade_is_in(set.blade, set.body));
    const size_t count = summarize_sheet(&set).count;
    switch (_i) {
    case 0:
        ASSERT_OK(hssbem_tool_teleport(set.knife, XYZ(BEYOND_BLOCK), NULL));
        break;
    case 1:
        ASSERT_OK(hssbem_tool_set_enabled(set.knife, 0));
        break;
    case 2:
        ASSERT_OK(hssbem_scene_remove_tool(set.scene, set.knife));
        break;
    case 3:
        hssbem_blade_destroy(set.blade);
        set.blade = NULL;
        break;
    case 4:
        ASSERT_OK(hssbem_scene_remove_body(set.scene, set.body));
        break;
    default:
        ASSERT_OK(hssbem_tool_move(set.knife, XYZ(BEFORE_BLOCK), NULL));
        hssbem_scene_reset(set.scene);
    }
    take_steps(set.scene, 3);
    ck_assert(!hssbem_blade_is_in(set.blade, set.body));
    ck_assert(_i < 4 ? summarize_sheet(&set).count == count : hssbem_cutter_is_idle(set.cutter));
    close_board(&set);
}
END_TEST

START_TEST(without_a_cutter_it_cuts_nothing)
{
    board set = open_board(whole_block, BEFORE_BLOCK, NEVER);
    hssbem_cutter_destroy(set.cutter);
    set.cutter = NULL;
    move_knife(&set, (vec3){0.003, 0, 0.001});
    ck_assert(!hssbem_blade_is_in(set.blade, set.body));
    close_board(&set);
}
END_TEST

START_TEST(a_device_feels_the_cutting_force)
{
    board set = open_board(whole_block, BEFORE_BLOCK, NEVER);
    hssbem_haptics *haptics = NULL;
    ASSERT_OK(hssbem_haptics_create(set.scene, set.knife, 8, 1500, 0, 0, &haptics));
    for (size_t tick = 0; tick < 800; tick++) {
        const vec3 place = vec3_add(BEFORE_BLOCK, (vec3){0, 5e-5 * (double)tick, 0});
        vec3 felt;
        ASSERT_OK(hssbem_haptics_update(haptics, 1e-3 * (double)tick, XYZ(place), NULL, INTO(felt), NULL));
        take_steps(set.scene, tick % 10 == 0);
        ck_assert(tick < 500 || vec3_distance(felt, (vec3){0, -CUTTING_FORCE, 0}) < 0.3 * CUTTING_FORCE);
    }
    hssbem_haptics_destroy(haptics);
    close_board(&set);
}
END_TEST

START_TEST(a_snapshot_replays_a_stroke)
{
    board set = open_board(whole_block, BEFORE_BLOCK, NEVER);
    const vec3 start = {0.003, -0.01, 0.001};
    move_knife(&set, start);
    hssbem_snapshot *snapshot = NULL;
    ASSERT_OK(hssbem_snapshot_create(set.scene, &snapshot));
    double areas[2];
    for (size_t k = 0; k < 2; k++) {
        ASSERT_OK(hssbem_snapshot_restore(snapshot));
        set.sent = start;
        move_knife(&set, (vec3){0.008, 0.005, 0});
        areas[k] = summarize_sheet(&set).area;
    }
    ck_assert_double_eq(areas[0], areas[1]);
    hssbem_snapshot_destroy(snapshot);
    close_board(&set);
}
END_TEST

START_TEST(settings_read_back_and_bad_input_is_refused)
{
    board set = open_board(whole_block, BEFORE_BLOCK, NEVER);
    const double *const origin = (double[3]){0};
    const double *const tip = (double[3]){0, 0, 1};
    double force = 0;
    int is_on = 1;
    ASSERT_OK(hssbem_blade_get_switched_on(set.blade, &is_on));
    ck_assert_int_eq(is_on, 0);
    ASSERT_OK(hssbem_blade_set_switched_on(set.blade, 7));
    ASSERT_OK(hssbem_blade_get_switched_on(set.blade, &is_on));
    ck_assert_int_eq(is_on, 1);
    ASSERT_FAILS(hssbem_blade_set_cutting_force(set.blade, (double)NAN), HSSBEM_ERROR_ARGUMENT, "cutting force");
    ASSERT_OK(hssbem_blade_get_cutting_force(set.blade, &force));
    ck_assert_double_eq(force, CUTTING_FORCE);

    hssbem_blade *made = NULL;
    hssbem_cutter *second = NULL;
    hssbem_tool *const stray = sphere_tool(1);
    hssbem_scene *const scene = set.scene;
    const hssbem_status bad = HSSBEM_ERROR_ARGUMENT;
    ASSERT_FAILS(hssbem_blade_create(scene, set.knife, 0, origin, tip, 1, &made), bad, "has an edge already");
    ASSERT_FAILS(hssbem_blade_create(scene, stray, 0, origin, tip, 1, &made), bad, "not in the scene");
    ASSERT_OK(hssbem_scene_add_tool(scene, stray));
    ASSERT_FAILS(hssbem_blade_create(scene, stray, 1, origin, tip, 1, &made), bad, "no part 1");
    ASSERT_FAILS(hssbem_blade_create(scene, stray, 0, tip, tip, 1, &made), bad, "length of the edge");
    ASSERT_FAILS(hssbem_blade_create(scene, stray, 0, NULL, tip, 1, &made), bad, "start of the edge");
    ASSERT_FAILS(hssbem_blade_create(scene, stray, 0, origin, tip, 0, &made), bad, "cutting force");
    ASSERT_FAILS(hssbem_blade_create_scissors(scene, stray, 0, 0, origin, tip, 1, &made), bad, "two parts");
    ASSERT_FAILS(hssbem_cutter_create(scene, &second), bad, "cutter already");
    ASSERT_FAILS(hssbem_cutter_run(set.cutter, NULL, NULL), bad, "no run is owed");
    ASSERT_FAILS(hssbem_cutter_update(set.cutter, NULL, NULL), bad, "has_work");
    ASSERT_FAILS(hssbem_cutter_copy_sheet(set.cutter, NULL, &(hssbem_mesh *){NULL}), bad, "body");
    ASSERT_FAILS(hssbem_blade_get_force(NULL, (double[3]){0}), bad, "blade");
    ck_assert(made == NULL && second == NULL && hssbem_cutter_is_idle(NULL) && !hssbem_blade_is_in(NULL, set.body));
    hssbem_tool_destroy(stray);
    close_board(&set);
}
END_TEST

static hssbem_status make_all(void *context)
{
    const board *const swept = context;
    hssbem_scene *scene = NULL;
    hssbem_tool *tool = NULL;
    hssbem_blade *blade = NULL;
    hssbem_cutter *cutter = NULL;
    hssbem_mesh *sheet = NULL;
    hssbem_status status;
    (void)((status = hssbem_scene_create(&scene)) || (status = hssbem_tool_create_sphere(1, &tool)) ||
           (status = hssbem_scene_add_tool(scene, tool)) ||
           (status = hssbem_blade_create(scene, tool, 0, (double[3]){0}, (double[3]){1}, 1, &blade)) ||
           (status = hssbem_cutter_create(scene, &cutter)) ||
           (status = hssbem_cutter_copy_sheet(swept->cutter, swept->body, &sheet)));
    hssbem_mesh_destroy(sheet);
    hssbem_cutter_destroy(cutter);
    hssbem_blade_destroy(blade);
    hssbem_tool_destroy(tool);
    hssbem_scene_destroy(scene);
    return status;
}

START_TEST(each_allocation_may_fail)
{
    board set = open_board(whole_block, BEFORE_BLOCK, NEVER);
    move_knife(&set, (vec3){0.003, -0.01, 0.001});
    fail_each_allocation(make_all, &set);
    close_board(&set);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_unchecked_fixture(tests, build_block, destroy_block);
    tcase_add_test(tests, it_dents_below_its_force_and_cuts_at_it);
    tcase_add_loop_test(tests, a_blunt_blade_and_the_back_of_a_sharp_one_only_push, 0, 2);
    tcase_add_test(tests, a_mesh_cuts_with_its_edge);
    tcase_add_test(tests, a_cautery_sweeps_the_mesh_of_a_posed_body_with_no_force);
    tcase_add_test(tests, the_sheet_of_a_bent_body_is_the_material_that_was_passed);
    tcase_add_loop_test(tests, a_blade_that_rests_or_is_drawn_out_cuts_no_more, 0, 2);
    tcase_add_loop_test(tests, a_stroke_ends_with_whatever_it_depends_on, 0, 6);
    tcase_add_test(tests, without_a_cutter_it_cuts_nothing);
    tcase_add_test(tests, a_device_feels_the_cutting_force);
    tcase_add_test(tests, a_snapshot_replays_a_stroke);
    tcase_add_test(tests, settings_read_back_and_bad_input_is_refused);
    tcase_add_test(tests, each_allocation_may_fail);
}
