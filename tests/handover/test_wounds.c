/* Contact between the faces of a cut. */
#include "handover/theatre.h"
#include "scene/scene.h"

static const stroke CROSSWISE = {{-0.4, 0.06, 0.1}, {{1, 0, 0}, {0, 0, 1}}};

static void step_uncrossed(const stage *set, size_t count)
{
    for (size_t step = 0; step < count; step++) {
        take_steps(set->scene, 1);
        ck_assert(!organ_crosses_itself(&set->subject));
    }
}

static void set_gravity(const stage *set, vec3 gravity)
{
    ASSERT_OK(hssbem_body_set_gravity(set->subject.body, XYZ(gravity)));
}

/* The body is cut while it runs, or starts with the cut model. Both are then carried through half a turn. */
START_TEST(a_wound_at_rest_is_open_and_makes_no_rows)
{
    organ bar = make_bar(0);
    if (_i == 1) {
        cut_organ(NULL, &bar, NOTCH);
        cut_organ(NULL, &bar, CROSSWISE);
    }
    stage set = make_stage(bar, NULL);
    take_steps(set.scene, 1);
    if (_i == 0) {
        cut_organ(set.scene, &set.subject, NOTCH);
        ck_assert(!organ_crosses_itself(&set.subject));
        cut_organ(set.scene, &set.subject, CROSSWISE);
        ck_assert(!organ_crosses_itself(&set.subject));
    }
    step_uncrossed(&set, 3);
    ck_assert_double_lt(largest_displacement(&set.subject), 0.01 * BAR_EDGE);
    ck_assert_uint_eq(set.scene->work.rows.count, 0);
    ck_assert(is_finished(set.scene));
    for (size_t step = 1; step <= 40; step++) {
        set_pose(&set.subject, &(pose){{0, 0, 0}, turn_about((vec3){0, 1, 0.2}, 0.08 * (double)step)});
        step_uncrossed(&set, 1);
        ck_assert_uint_eq(set.scene->work.rows.count, 0);
    }
    ck_assert(is_finished(set.scene));
    destroy_stage(&set);
}
END_TEST

/* Faces that are pressed together bear all that the uncut bar did, once the kerf has closed. */
START_TEST(a_wound_that_is_pressed_shut_bears_the_load_and_opens_again)
{
    stage set = make_stage(make_bar(0), NULL);
    set_gravity(&set, (vec3){-100, 0, 0});
    step_uncrossed(&set, 2);
    const vec3 whole = end_displacement(&set.subject);
    cut_organ(set.scene, &set.subject, NOTCH);
    if (_i == 1) {
        cut_organ(set.scene, &set.subject, CROSSWISE);
    }
    step_uncrossed(&set, 30);
    ck_assert(is_finished(set.scene));
    ck_assert_uint_gt(hssbem_scene_contact_count(set.scene), 3);
    ASSERT_NEAR(end_displacement(&set.subject), whole, 0.1 * vec3_length(whole));
    for (size_t step = 0; step < 60; step++) { /* This shears it and twists it, all round. */
        const double angle = 0.1 * (double)step;
        set_gravity(&set, (vec3){-100, 40 * sin(angle), 30 * sin(2 * angle)});
        step_uncrossed(&set, 1);
    }
    set_gravity(&set, (vec3){0, 0, 0});
    step_uncrossed(&set, 5);
    ck_assert(is_finished(set.scene));
    ck_assert_uint_eq(hssbem_scene_contact_count(set.scene), 0);
    ck_assert_double_lt(largest_displacement(&set.subject), 0.01 * BAR_EDGE);
    destroy_stage(&set);
}
END_TEST

/* It has a sharp edge along y at its origin, and widens towards +z. */
static hssbem_tool *wedge_tool(void)
{
    const vec3 corners[6] = {{0, -0.8, 0}, {0.06, -0.8, 0.8}, {-0.06, -0.8, 0.8},
                             {0, 0.8, 0},  {0.06, 0.8, 0.8},  {-0.06, 0.8, 0.8}};
    const uint32_t triangles[] = {0, 1, 2, 3, 5, 4, 0, 3, 4, 0, 4, 1, 1, 4, 5, 1, 5, 2, 2, 5, 3, 2, 3, 0};
    hssbem_mesh *mesh = NULL;
    ASSERT_OK(hssbem_mesh_create(6, XYZ(corners), 8, triangles, &mesh));
    return mesh_tool(mesh, HSSBEM_MESH_SOLID);
}

/* An edge finds its way into a wound that is shut. Round tools need one that gapes, and would rest on a lip. */
START_TEST(a_tool_enters_a_wound_and_parts_it)
{
    hssbem_tool *const tool = _i == 0   ? wedge_tool()
                              : _i == 1 ? capsule_tool(0.03, (vec3){0, -0.8, 0}, (vec3){0, 0.8, 0})
                                        : sphere_tool(0.03);
    stage set = make_stage(make_bar(0), tool);
    move_tool(&set, (vec3){NOTCH.corner.x, 0, 0.6}, 1);
    cut_organ(set.scene, &set.subject, NOTCH);
    set_gravity(&set, (vec3){_i > 0 ? 30 : 0, 0, 0});
    step_uncrossed(&set, 1);
    const double x = NOTCH.corner.x + mean_beyond(&set.subject, set.subject.displacements, -2).x;
    const double gape = widest_gape(&set.subject);
    for (size_t step = 1; step <= 40; step++) {
        move_tool(&set, (vec3){x, 0, 0.6 - 0.01 * (double)step}, 1);
        ck_assert(!organ_crosses_itself(&set.subject));
    }
    ASSERT_NEAR(tool_position(tool), ((vec3){x, 0, 0.2}), 0.02);
    ck_assert_double_gt(widest_gape(&set.subject), gape + 0.01);
    const uint32_t lip = nodes_nearest(&set.subject, (vec3){x, 0, 0.5})[0];
    ck_assert_double_gt(deformed_position(&set.subject, lip).z, 0.4);
    destroy_stage(&set);
}
END_TEST

/* Two jaws pinch the top of the piece, whose weight they then bear. */
static void lift_piece(stage *set, uint32_t top)
{
    const vec3 start = {0.3, 0, 0.551 + set->subject.displacements[top].z};
    set->tool = add_forceps(set->scene, 0.05, 0.05, start);
    hssbem_grasp *grasp = NULL;
    ASSERT_OK(hssbem_grasp_create(set->scene, set->tool, 0, 1, &grasp));
    ASSERT_OK(hssbem_grasp_attach(grasp));
    const double height = set->subject.displacements[top].z;
    for (size_t step = 1; step <= 40; step++) {
        move_tool(set, vec3_add(start, (vec3){0, 0, 0.01 * fmin((double)step, 20)}), 1);
        ck_assert(!organ_crosses_itself(&set->subject));
    }
    ck_assert_double_eq_tol(set->subject.displacements[top].z - height, 0.2, 0.02);
    const double weight = 2 * ORGAN_DENSITY * 0.42 * 0.42;
    ck_assert_double_eq_tol(tool_force(set->tool).z, -weight, 0.05 * weight);
    hssbem_grasp_destroy(grasp);
}

/* Two slopes cut a wedge out of the top. */
START_TEST(a_piece_lies_in_its_bed_until_it_falls_or_is_lifted_out)
{
    stage set = make_stage(make_bar(8), NULL);
    ASSERT_OK(hssbem_body_set_damping(set.subject.body, 30, 0.01));
    set_gravity(&set, (vec3){0, 0, -2});
    step_uncrossed(&set, 30);
    const uint32_t top = nodes_nearest(&set.subject, (vec3){0.33, 0.17, 0.5})[0];
    const vec3 start = set.subject.displacements[top];
    cut_organ(set.scene, &set.subject, (stroke){{0.4, -1, -0.02}, {{0, 2, 0}, {-0.8, 0, 0.8}}});
    cut_organ(set.scene, &set.subject, (stroke){{0.2, -1, -0.02}, {{0, 2, 0}, {0.8, 0, 0.8}}});
    ck_assert_uint_eq(set.subject.model->part_count, 2);
    step_uncrossed(&set, 40);
    ck_assert_uint_gt(hssbem_scene_contact_count(set.scene), 2);
    ASSERT_NEAR(set.subject.displacements[top], start, 0.1 * BAR_EDGE);
    if (_i == 0) {
        set_gravity(&set, (vec3){0, 0, 8});
        step_uncrossed(&set, 50);
        ck_assert_double_eq_tol(set.subject.displacements[top].z, 8 * 0.5 * 0.5 / 2, 0.05);
    } else {
        lift_piece(&set, top);
    }
    destroy_stage(&set);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_wound_at_rest_is_open_and_makes_no_rows, 0, 2);
    tcase_add_loop_test(tests, a_wound_that_is_pressed_shut_bears_the_load_and_opens_again, 0, 2);
    tcase_add_loop_test(tests, a_tool_enters_a_wound_and_parts_it, 0, 3);
    tcase_add_loop_test(tests, a_piece_lies_in_its_bed_until_it_falls_or_is_lifted_out, 0, 2);
}
