/* Coulomb's law: contacts stick below the coefficient, and slide at it. */
#include "scene/stage.h"

static const double FRICTION = 0.3;

/* Flat, so that it slides long before it would tip. */
static hssbem_mesh *tile_mesh(size_t cells)
{
    return box_mesh((vec3){0.25, 1, 1}, 2, cells, cells);
}

static size_t sticking_count(const hssbem_scene *scene)
{
    size_t count = 0;
    for (size_t i = 0; i < hssbem_scene_contact_count(scene); i++) {
        int slides;
        ASSERT_OK(hssbem_scene_get_contact(scene, i, NULL, NULL, NULL, NULL, &slides));
        count += slides == 0;
    }
    return count;
}

static void assert_in_cones(const hssbem_scene *scene, double friction)
{
    for (size_t i = 0; i < hssbem_scene_contact_count(scene); i++) {
        vec3 normal;
        vec3 force;
        ASSERT_OK(hssbem_scene_get_contact(scene, i, NULL, INTO(normal), INTO(force), NULL, NULL));
        ck_assert_double_le(vec3_length(vec3_cross(force, normal)),
                            (1.001 * friction + 1e-9) * vec3_dot(force, normal));
    }
}

static double drag_ratio(vec3 force)
{
    return hypot(force.y, force.z) / force.x;
}

START_TEST(a_free_block_starts_to_slide_at_the_coefficient)
{
    stage set = make_stage(make_anchored(tile_mesh(6), NO_ANCHORS), plane_tool());
    const organ *const o = &set.subject;
    ASSERT_OK(hssbem_tool_teleport(set.tool, (double[]){0.125, 0, 0}, NULL));
    ASSERT_OK(hssbem_tool_set_friction(set.tool, FRICTION));
    double share = 0;
    for (size_t percent = 0; percent <= 110 && largest_displacement(o) < 0.01; percent++) {
        share = (double)percent / 100;
        hssbem_body_clear(o->body);
        for (uint32_t node = 0; node < o->count; node++) {
            const vec3 force = vec3_scale(10 * hssbem_model_node_areas(o->model)[node],
                                          (vec3){1, 0.6 * share * FRICTION, 0.8 * share * FRICTION});
            ASSERT_OK(hssbem_body_add_forces(o->body, 1, &node, XYZ(force)));
        }
        step_stage(&set);
        assert_in_cones(set.scene, FRICTION);
    }
    ck_assert_double_eq_tol(share, 1, 0.021);
    destroy_stage(&set);
}
END_TEST

START_TEST(a_dragged_plane_sticks_and_then_slides_at_the_coefficient)
{
    stage set = make_stage(make_anchored(tile_mesh(6), -0.12), NULL);
    replace_tool(&set, plane_tool(), (vec3){0.2, 0, 0});
    ASSERT_OK(hssbem_tool_set_friction(set.tool, FRICTION));
    move_tool(&set, (vec3){0.115, 0, 0}, 2);
    const uint32_t middle = nodes_nearest(&set.subject, (vec3){0.125, 0, 0})[0];
    const double start = set.subject.displacements[middle].y;

    /* Steps far smaller than the solver's tolerance must not let it creep. */
    const vec3 held = move_tool(&set, (vec3){0.115, 0.002, 0}, 200);
    ck_assert_double_eq_tol(set.subject.displacements[middle].y - start, 0.002, 1e-4);
    ck_assert(held.y < 0 && drag_ratio(held) < FRICTION / 2 && sticking_count(set.scene) > 0);

    const vec3 sliding = move_tool(&set, (vec3){0.115, 0.1, 0}, 50);
    ck_assert_double_eq_tol(-sliding.y / sliding.x, FRICTION, 0.02 * FRICTION);
    ck_assert_uint_eq(sticking_count(set.scene), 0);
    assert_in_cones(set.scene, FRICTION);
    ck_assert_double_eq_tol(drag_ratio(move_tool(&set, (vec3){0.115, 0.101, 0}, 100)), FRICTION, 0.02 * FRICTION);

    ASSERT_OK(hssbem_scene_set_tool_friction(set.scene, set.tool, set.subject.body, 0.1));
    const vec3 back = move_tool(&set, (vec3){0.115, 0, 0}, 20);
    ck_assert_double_eq_tol(back.y / back.x, 0.1, 0.002);
    ASSERT_OK(hssbem_scene_set_tool_friction(set.scene, set.tool, set.subject.body, 0));
    ck_assert_double_lt(drag_ratio(move_tool(&set, (vec3){0.115, 0.1, 0}, 1)), 1e-6); /* The proxy tilts a little. */
    destroy_stage(&set);
}
END_TEST

START_TEST(a_spinning_plane_feels_the_torque_of_its_friction)
{
    stage set = make_stage(make_anchored(tile_mesh(6), -0.12), NULL);
    replace_tool(&set, plane_tool(), (vec3){0.2, 0, 0});
    ASSERT_OK(hssbem_tool_set_friction(set.tool, FRICTION));
    for (size_t i = 0; i <= 20; i++) {
        const double half_angle = 0.02 * (double)i;
        ASSERT_OK(
            hssbem_tool_move(set.tool, (double[]){0.12, 0, 0}, (double[]){cos(half_angle), sin(half_angle), 0, 0}));
        step_stage(&set);
    }
    double expected = 0;
    for (size_t node = 0; node < set.subject.count; node++) {
        const vec3 at = deformed_position(&set.subject, node);
        expected += set.subject.anchored[node] ? 0 : FRICTION * set.subject.forces[node].x * hypot(at.y, at.z);
    }
    double torque[3];
    ASSERT_OK(hssbem_tool_get_force(set.tool, NULL, torque));
    ck_assert_double_eq_tol(torque[0] / expected, 1, 0.02);
    destroy_stage(&set);
}
END_TEST

START_TEST(a_body_slides_on_another_at_their_coefficient)
{
    stage set = make_stage(make_anchored(tile_mesh(7), -0.12), NULL);
    organ floor = make_anchored(shifted_mesh(box_mesh((vec3){0.25, 2, 2}, 1, 8, 8), (vec3){0.25, 0, 0}), 0.13);
    ASSERT_OK(hssbem_scene_add_body(set.scene, floor.body));
    ASSERT_OK(hssbem_scene_set_bodies_friction(set.scene, floor.body, set.subject.body, FRICTION));
    for (size_t i = 0; i <= 30; i++) {
        shift_anchors(&set.subject, (vec3){0.005, 0.01 * (double)i, 0});
        step_stage(&set);
    }
    const vec3 force = anchor_force(&set.subject);
    ck_assert_double_eq_tol(force.y / force.x, FRICTION, 0.02 * FRICTION);
    destroy_organ(&floor);
    destroy_stage(&set);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_free_block_starts_to_slide_at_the_coefficient);
    tcase_add_test(tests, a_dragged_plane_sticks_and_then_slides_at_the_coefficient);
    tcase_add_test(tests, a_spinning_plane_feels_the_torque_of_its_friction);
    tcase_add_test(tests, a_body_slides_on_another_at_their_coefficient);
}
