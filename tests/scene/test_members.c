/* Adding, removing and switching the members of a scene, bad input, and what is read off it. */
#include "scene/stage.h"

static const vec3 PRESSING = {0.9, 0, 0};

static stage pressed_ball(void)
{
    stage set = make_stage(make_ball(200), NULL);
    replace_tool(&set, plane_tool(), PRESSING);
    step_stage(&set);
    return set;
}

static void assert_force(const stage *set, double expected)
{
    step_stage(set);
    ck_assert_double_le(fabs(tool_force(set->tool).x - expected), 0.01 * expected);
    ck_assert((hssbem_scene_contact_count(set->scene) > 0) == (expected > 0));
}

START_TEST(what_is_switched_off_or_removed_touches_nothing)
{
    stage set = pressed_ball();
    hssbem_body *const body = set.subject.body;
    const double force = tool_force(set.tool).x;
    ck_assert_double_gt(force, 0);
    for (int is_on = 0; is_on < 2; is_on++) {
        ASSERT_OK(hssbem_tool_set_enabled(set.tool, is_on));
        assert_force(&set, is_on * force);
    }
    for (int is_on = 0; is_on < 2; is_on++) {
        ASSERT_OK(hssbem_scene_set_tool_collides(set.scene, set.tool, body, is_on));
        assert_force(&set, is_on * force);
    }
    for (int is_on = 0; is_on < 2; is_on++) {
        ASSERT_OK(hssbem_scene_set_body_enabled(set.scene, body, is_on));
        assert_force(&set, is_on * force);
    }
    ASSERT_OK(hssbem_scene_remove_tool(set.scene, set.tool));
    ck_assert_uint_eq(hssbem_scene_contact_count(set.scene), 0);
    assert_force(&set, 0);
    ck_assert_double_eq(largest_displacement(&set.subject), 0);
    ASSERT_OK(hssbem_scene_add_tool(set.scene, set.tool));
    assert_force(&set, force);
    ASSERT_OK(hssbem_scene_remove_body(set.scene, body));
    assert_force(&set, 0);
    solve_organ(&set.subject);
    ck_assert_double_eq(largest_displacement(&set.subject), 0);
    ASSERT_OK(hssbem_scene_add_body(set.scene, body));
    assert_force(&set, force);
    destroy_stage(&set);
}
END_TEST

START_TEST(a_scene_adds_to_the_callers_conditions_and_erases_none)
{
    stage set = pressed_ball();
    const organ *const o = &set.subject;
    const uint32_t node = nodes_nearest(o, (vec3){0, 1, 0})[0];
    const vec3 pull = {0, 30, 0};
    ASSERT_OK(hssbem_body_add_forces(o->body, 1, &node, XYZ(pull)));
    move_tool(&set, PRESSING, 3);
    const vec3 balance = vec3_sub(vec3_add(anchor_force(o), pull), tool_force(set.tool));
    ck_assert_double_lt(vec3_length(balance), 1e-4 * tool_force(set.tool).x);
    ck_assert_double_eq(o->forces[node].y, pull.y);
    destroy_stage(&set);
}
END_TEST

START_TEST(contacts_and_pressures_add_up_to_the_force_on_the_tool)
{
    stage set = pressed_ball();
    const organ *const o = &set.subject;
    double *const pressures = TEST_ARRAY(o->count, double);
    ASSERT_OK(hssbem_scene_get_pressures(set.scene, o->body, o->count, pressures));
    double sums[2] = {0, 0};
    for (size_t node = 0; node < o->count; node++) {
        sums[0] += pressures[node] * hssbem_model_node_areas(o->model)[node];
    }
    for (size_t i = 0; i < hssbem_scene_contact_count(set.scene); i++) {
        vec3 position;
        vec3 normal;
        vec3 force;
        double pressure;
        hssbem_body *bodies[2];
        hssbem_tool *tool;
        ASSERT_OK(hssbem_scene_get_contact(set.scene, i, INTO(position), INTO(normal), INTO(force), &pressure, NULL));
        ASSERT_OK(hssbem_scene_get_contact_pair(set.scene, i, &bodies[0], &tool, &bodies[1]));
        ck_assert(bodies[0] == o->body && tool == set.tool && bodies[1] == NULL);
        ck_assert(fabs(position.x - tool_position(set.tool).x) < 2e-3 && normal.x < -0.999999 && pressure > 0);
        sums[1] -= force.x;
    }
    ck_assert_double_eq_tol(sums[0] / tool_force(set.tool).x, 1, 1e-12);
    ck_assert_double_eq_tol(sums[1] / tool_force(set.tool).x, 1, 1e-12);
    destroy_stage(&set);
}
END_TEST

START_TEST(a_ray_meets_the_nearest_deformed_surface)
{
    stage set = pressed_ball();
    hssbem_mesh *const ball = shifted_mesh(sphere_mesh(1, 100), (vec3){-3, 0, 0});
    surface inside_out = ball->surface;
    triangle *const turned = TEST_ARRAY(inside_out.triangle_count, triangle);
    for (size_t t = 0; t < inside_out.triangle_count; t++) {
        turned[t] = triangle_turned(inside_out.triangles[t]);
    }
    inside_out.triangles = turned;
    hssbem_mesh *mesh;
    ASSERT_OK(hsb_mesh_from_surface(&inside_out, &mesh));
    hssbem_mesh_destroy(ball);
    organ behind = make_anchored(mesh, -3.3);
    ASSERT_OK(hssbem_scene_add_body(set.scene, behind.body));

    const vec3 origin = {5, 0.05, 0.02};
    hssbem_body *body;
    uint32_t t;
    double weights[3];
    double distance;
    for (size_t k = 0; k < 2; k++) {
        const organ *const o = k == 0 ? &set.subject : &behind;
        ASSERT_OK(hssbem_scene_cast_ray(set.scene, XYZ(origin), (double[]){-2, 0, 0}, &body, &t, weights, &distance));
        ck_assert_ptr_eq(body, o->body);
        ck_assert_double_eq_tol(origin.x - distance, k == 0 ? PRESSING.x : -2, k == 0 ? 1e-3 : 0.1);
        vec3 offset = {origin.x - distance, origin.y, origin.z};
        for (size_t c = 0; c < 3; c++) {
            offset =
                vec3_add_scaled(offset, -weights[c],
                                deformed_position(o, hssbem_model_mesh(o->model)->surface.triangles[t].corners[c]));
        }
        ck_assert_double_lt(vec3_length(offset), 1e-12);
        ASSERT_OK(hssbem_scene_set_body_enabled(set.scene, o->body, k == 1));
    }
    ASSERT_OK(hssbem_scene_cast_ray(set.scene, XYZ(origin), (double[]){1, 0, 0}, &body, NULL, NULL, &distance));
    ck_assert(body == NULL && distance == HUGE_VAL);
    destroy_organ(&behind);
    destroy_stage(&set);
}
END_TEST

START_TEST(bad_tools_are_refused)
{
    const hssbem_status argument = HSSBEM_ERROR_ARGUMENT;
    const double zero[4] = {0};
    hssbem_tool *tool = NULL;
    hssbem_mesh *open;
    ASSERT_OK(hssbem_mesh_create(3, (double[]){0, 0, 0, 1, 0, 0, 2, 0, 0}, 1, (uint32_t[]){0, 1, 2}, &open));
    ASSERT_FAILS(hssbem_tool_create_sphere(0, &tool), argument, "radius");
    ASSERT_FAILS(hssbem_tool_create_sphere((double)NAN, &tool), argument, "radius");
    ASSERT_FAILS(hssbem_tool_create_capsule(1, zero, NULL, &tool), argument, "NULL");
    ASSERT_FAILS(hssbem_tool_create_plane(zero, &tool), argument, "normal");
    ASSERT_FAILS(hssbem_tool_create_mesh(open, HSSBEM_MESH_HOLLOW, &tool), HSSBEM_ERROR_BAD_MESH, "not closed");
    ASSERT_FAILS(hssbem_tool_create_mesh(open, HSSBEM_MESH_SHEET, &tool), HSSBEM_ERROR_BAD_MESH, "area");
    ASSERT_FAILS(hssbem_tool_create_implicit(NULL, NULL, 1, &tool), argument, "NULL");
    ck_assert_ptr_null(tool);
    hssbem_mesh_destroy(open);

    hssbem_tool *parts[HSSBEM_MOST_TOOL_PARTS + 1] = {sphere_tool(1)};
    ASSERT_FAILS(hssbem_tool_create_instrument(2, parts, &tool), argument, "part 1 is NULL");
    ASSERT_FAILS(hssbem_tool_create_instrument(HSSBEM_MOST_TOOL_PARTS + 1, parts, &tool), HSSBEM_ERROR_CAPACITY,
                 "parts");
    parts[1] = parts[0];
    ASSERT_OK(hssbem_tool_create_instrument(2, parts, &parts[2]));
    ASSERT_FAILS(hssbem_tool_create_instrument(3, parts, &tool), argument, "instrument itself");
    ASSERT_FAILS(hssbem_tool_move(parts[2], (double[]){1, 2, 3}, zero), argument, "quaternion");
    ASSERT_FAILS(hssbem_tool_teleport(parts[2], (double[]){1, (double)INFINITY, 0}, NULL), argument, "position");
    ASSERT_FAILS(hssbem_tool_move_part(parts[2], 2, zero, NULL), argument, "part 2");
    ASSERT_FAILS(hssbem_tool_set_friction(parts[2], -1), argument, "friction");
    ASSERT_FAILS(hssbem_tool_set_sinking(parts[2], (double)NAN), argument, "sinking");
    ck_assert_double_eq(vec3_length(tool_position(parts[2])), 0);
    hssbem_tool_destroy(parts[0]);
    hssbem_tool_destroy(parts[2]);
}
END_TEST

START_TEST(bad_calls_on_a_scene_are_refused)
{
    const hssbem_status argument = HSSBEM_ERROR_ARGUMENT;
    const double zero[3] = {0};
    stage set = pressed_ball();
    hssbem_body *const body = set.subject.body;
    hssbem_body *stranger;
    double pressure;
    ASSERT_OK(hssbem_body_create(set.subject.model, &stranger));
    ASSERT_FAILS(hssbem_scene_add_body(set.scene, body), argument, "already");
    ASSERT_FAILS(hssbem_scene_add_tool(set.scene, set.tool), argument, "already");
    ASSERT_FAILS(hssbem_scene_remove_body(set.scene, stranger), argument, "not in the scene");
    ASSERT_FAILS(hssbem_scene_remove_tool(set.scene, NULL), argument, "NULL");
    ASSERT_FAILS(hssbem_scene_set_bodies_friction(set.scene, body, body, (double)NAN), argument, "friction");
    ASSERT_FAILS(hssbem_scene_set_budget(set.scene, -1, 0), argument, "budget");
    ASSERT_FAILS(hssbem_scene_step(set.scene, 0), argument, "positive");
    ASSERT_FAILS(hssbem_scene_reserve_contacts(set.scene, SIZE_MAX), HSSBEM_ERROR_CAPACITY, "limit");
    ASSERT_FAILS(hssbem_scene_get_contact(set.scene, 1000, NULL, NULL, NULL, NULL, NULL), argument, "out of range");
    ASSERT_FAILS(hssbem_scene_get_pressures(set.scene, body, 1, &pressure), argument, "nodes");
    ASSERT_FAILS(hssbem_scene_cast_ray(set.scene, zero, zero, &stranger, NULL, NULL, NULL), argument, "direction");
    hssbem_body_destroy(stranger);

    for (size_t count = 1; count <= HSSBEM_MOST_SCENE_TOOLS; count++) {
        hssbem_tool *const tool = sphere_tool(1);
        ck_assert_int_eq(hssbem_scene_add_tool(set.scene, tool),
                         count < HSSBEM_MOST_SCENE_TOOLS ? HSSBEM_OK : HSSBEM_ERROR_CAPACITY);
        hssbem_tool_destroy(tool);
    }
    for (size_t count = 1; count <= HSSBEM_MOST_SCENE_BODIES; count++) {
        ASSERT_OK(hssbem_body_create(set.subject.model, &stranger));
        ck_assert_int_eq(hssbem_scene_add_body(set.scene, stranger),
                         count < HSSBEM_MOST_SCENE_BODIES ? HSSBEM_OK : HSSBEM_ERROR_CAPACITY);
        hssbem_body_destroy(stranger);
    }
    hssbem_builder *const builder = make_builder(sphere_mesh(1, 40), (organ_recipe){.anchored_below = 0});
    ASSERT_OK(hssbem_builder_set_method(builder, HSSBEM_METHOD_COLLOCATION));
    organ paper = build_organ(builder);
    ASSERT_FAILS(hssbem_scene_add_body(set.scene, paper.body), HSSBEM_ERROR_UNSUPPORTED, "collocation");
    destroy_organ(&paper);
    destroy_stage(&set);
}
END_TEST

static hssbem_status assemble(void *context)
{
    const hssbem_model *const model = context;
    hssbem_body *bodies[2] = {NULL, NULL};
    hssbem_tool *tools[3] = {NULL, NULL, NULL};
    hssbem_scene *scene = NULL;
    hssbem_status status = hssbem_scene_create(&scene);
    status = status ? status : hssbem_tool_create_sphere(1, &tools[0]);
    status = status ? status : hssbem_tool_create_mesh(hssbem_model_mesh(model), HSSBEM_MESH_SOLID, &tools[1]);
    status = status ? status : hssbem_tool_create_instrument(2, tools, &tools[2]);
    for (size_t k = 0; k < 2; k++) {
        status = status ? status : hssbem_body_create(model, &bodies[k]);
        status = status ? status : hssbem_scene_add_body(scene, bodies[k]);
        status = status ? status : hssbem_scene_add_tool(scene, tools[2 * k]);
    }
    status = status ? status : hssbem_scene_reserve_contacts(scene, 500);
    hssbem_scene_destroy(scene);
    for (size_t k = 0; k < 3; k++) {
        hssbem_body_destroy(k < 2 ? bodies[k] : NULL);
        hssbem_tool_destroy(tools[k]);
    }
    return status;
}

START_TEST(running_out_of_memory_leaks_nothing)
{
    organ ball = make_ball(40);
    fail_each_allocation(assemble, ball.model);
    destroy_organ(&ball);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, what_is_switched_off_or_removed_touches_nothing);
    tcase_add_test(tests, a_scene_adds_to_the_callers_conditions_and_erases_none);

    tcase_add_test(tests, contacts_and_pressures_add_up_to_the_force_on_the_tool);
    tcase_add_test(tests, a_ray_meets_the_nearest_deformed_surface);
    tcase_add_test(tests, bad_tools_are_refused);
    tcase_add_test(tests, bad_calls_on_a_scene_are_refused);
    tcase_add_test(tests, running_out_of_memory_leaks_nothing);
}
