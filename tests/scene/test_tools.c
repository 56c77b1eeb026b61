/* Tools of every shape keep bodies out, however small or fast they are. */
#include "scene/stage.h"

static const double FACE = 0.5; /* of the block */

/* A square in the plane x = 0, of two triangles that are wound differently. */
static hssbem_mesh *square_mesh(double half_width)
{
    const double w = half_width;
    hssbem_mesh *mesh;
    ASSERT_OK(hssbem_mesh_create(4, (double[]){0, -w, -w, 0, w, -w, 0, w, w, 0, -w, w}, 2,
                                 (uint32_t[]){0, 1, 2, 0, 3, 2}, &mesh));
    return mesh;
}

/* Its tip is at the origin, and points to -x. */
static hssbem_mesh *spike_mesh(void)
{
    hssbem_mesh *mesh;
    ASSERT_OK(hssbem_mesh_create(4, (double[]){0, 0, 0, 2, 0.02, 0, 2, -0.01, 0.02, 2, -0.01, -0.02}, 4,
                                 (uint32_t[]){0, 1, 2, 0, 2, 3, 0, 3, 1, 1, 3, 2}, &mesh));
    return mesh;
}

static double distance_to_ball(void *radius, const double point[3], double gradient[3])
{
    vec3_store(vec3_load(point), gradient);
    return vec3_length(vec3_load(point)) - *(double *)radius;
}

static hssbem_tool *implicit_ball(double *radius)
{
    hssbem_tool *tool;
    ASSERT_OK(hssbem_tool_create_implicit(distance_to_ball, radius, *radius, &tool));
    return tool;
}

/* The x at which a ray along -x meets the body. */
static double surface_under(const stage *set, vec3 point)
{
    hssbem_body *body;
    double distance;
    ASSERT_OK(hssbem_scene_cast_ray(set->scene, (double[]){100, point.y, point.z}, (double[]){-1, 0, 0}, &body, NULL,
                                    NULL, &distance));
    return 100 - distance;
}

/* From the origin of the tool, where it has stopped, to the body along -x. */
static double clearance_under(const stage *set)
{
    return tool_position(set->tool).x - surface_under(set, tool_position(set->tool));
}

START_TEST(a_sphere_of_any_size_stays_outside)
{
    stage set = make_stage(make_ball(800), NULL); /* its edges are 0.19 long */
    static const double radii[] = {0.05, 0.1, 0.2, 0.3, 0.5, 1, 3};
    for (size_t i = 0; i < sizeof radii / sizeof *radii; i++) {
        const double radius = radii[i];
        replace_tool(&set, sphere_tool(radius), (vec3){5, 0, 0});
        for (size_t k = 0; k < 40; k++) {
            const double angle = 0.015 * (double)k;
            const double depth = fmin(0.005 * (double)(k + 1), fmin(0.12, radius));
            const vec3 centre = vec3_scale(1 + radius - depth, (vec3){cos(angle), 0.6 * sin(angle), 0.8 * sin(angle)});
            const vec3 force = move_tool(&set, centre, 1);
            const double distance = distance_to_organ(&set.subject, tool_position(set.tool));
            ck_assert_msg(distance > radius, "radius %g, step %zu: %g", radius, k, distance / radius);
            ck_assert(depth < 0.02 || vec3_dot(force, centre) > 0);
        }
    }
    destroy_stage(&set);
}
END_TEST

/* The sphere rests on edges and faces, whose lifted corners must not tip in. */
START_TEST(no_vertex_tips_into_a_sphere_in_a_deep_dent)
{
    stage set = make_stage(make_anchored(box_mesh((vec3){1, 2, 2}, 3, 8, 24), -0.45), NULL);
    replace_tool(&set, sphere_tool(0.6), (vec3){5, 0, 0});
    for (size_t k = 0; k < 40; k++) {
        const double angle = 0.2 * (double)k;
        const vec3 centre = {0.5 + 0.6 * 0.2, 0.2 * cos(angle), 0.2 * sin(angle)};
        move_tool(&set, centre, 1);
        ck_assert_double_gt(distance_to_organ(&set.subject, tool_position(set.tool)), 0.6);
    }
    destroy_stage(&set);
}
END_TEST

/* On triangles three times as long as they are wide, the contact grows out of its footprint on the way in. */
START_TEST(a_sphere_that_long_triangles_wrap_finishes_nine_steps_in_ten)
{
    stage set = make_stage(make_anchored(box_mesh((vec3){2, 2, 2}, 3, 8, 24), -0.95), NULL);
    static const double radii[] = {0.6075, 0.7425, 0.8775};
    for (size_t i = 0; i < 6; i++) {
        const double radius = radii[i / 2];
        replace_tool(&set, sphere_tool(radius), (vec3){5, 0, 0});
        ASSERT_OK(hssbem_tool_set_friction(set.tool, i % 2 == 0 ? 0 : 0.3));
        size_t unfinished = 0;
        for (size_t k = 0; k < 40; k++) {
            const double angle = 0.1 * (double)k;
            const double height = 1 + radius * (1 - fmin(0.1 * (double)(k + 1), 0.8));
            const vec3 centre = {height, 0.2 * height * cos(angle), 0.2 * height * sin(angle)};
            move_tool(&set, centre, 1);
            unfinished += !is_finished(set.scene);
            ck_assert_double_gt(distance_to_organ(&set.subject, tool_position(set.tool)), radius);
        }
        ck_assert_msg(unfinished <= 4, "case %zu: %zu steps", i, unfinished);
    }
    destroy_stage(&set);
}
END_TEST

START_TEST(a_gliding_sphere_feels_under_3_percent_of_ripple)
{
    stage set = make_stage(make_ball(1600), NULL); /* its edges are 0.135 long */
    static const double radii[] = {0.1, 0.2, 0.3, 0.5, 1, 2};
    static const double depths[] = {0.02, 0.05, 0.1, 0.2};
    for (size_t i = 0; i < 24; i++) {
        const double radius = radii[i / 4];
        replace_tool(&set, sphere_tool(radius), (vec3){5, 0, 0});
        double least = HUGE_VAL;
        double most = 0;
        for (size_t k = 0; k < 120; k++) { /* on a circle about the axis of the anchors */
            const double angle = 0.03 * (double)k;
            const vec3 outwards = {cos(0.3), sin(0.3) * cos(angle), sin(0.3) * sin(angle)};
            const vec3 force = move_tool(&set, vec3_scale(1 + radius - depths[i % 4], outwards), 1);
            least = k < 4 ? least : fmin(least, vec3_length(force));
            most = k < 4 ? most : fmax(most, vec3_length(force));
        }
        ck_assert_msg(least > 0 && most - least < 0.03 * least, "case %zu: from %g to %g", i, least, most);
    }
    destroy_stage(&set);
}
END_TEST

START_TEST(a_tip_smaller_than_a_triangle_pushes_the_place_beneath_it)
{
    stage set = make_stage(make_block(), NULL);
    double radius = 0.002;
    static const vec3 places[] = {{0, 0.13, 0.06}, {0, 0.1, 0}, {0, 0.2, 0.2}}; /* on a face, an edge and a vertex */
    for (size_t i = 0; i < 12; i++) {
        const vec3 place = places[i % 3];
        hssbem_tool *const tool = i / 3 == 0   ? sphere_tool(radius)
                                  : i / 3 == 1 ? capsule_tool(radius, (vec3){0}, (vec3){2, 0, 0})
                                  : i / 3 == 2 ? implicit_ball(&radius)
                                               : mesh_tool(spike_mesh(), HSSBEM_MESH_SOLID);
        replace_tool(&set, tool, (vec3){1, place.y, place.z});
        const vec3 tip = {FACE - 0.1, place.y, place.z};
        const vec3 force = move_tool(&set, (vec3){tip.x + (i / 3 < 3 ? radius : 0), tip.y, tip.z}, 10);
        const double clearance = clearance_under(&set) - (i / 3 < 3 ? radius : 0);
        ck_assert_msg(clearance > 0 && clearance < 0.009 && surface_under(&set, tip) < FACE, "case %zu: %g", i,
                      clearance);
        ck_assert_msg(force.x > 0 && hypot(force.y, force.z) < 0.2 * force.x, "case %zu", i);
    }
    destroy_stage(&set);
}
END_TEST

START_TEST(a_thin_rod_or_blade_between_vertices_pushes_the_edges)
{
    stage set = make_stage(make_block(), NULL);
    for (size_t i = 0; i < 3; i++) {
        hssbem_mesh *blade;
        ASSERT_OK(hssbem_mesh_create(3, (double[]){0, 0, -3, 0, 0, 3, 1, 0, 0}, 1, (uint32_t[]){0, 1, 2}, &blade));
        hssbem_tool *const tools[] = {
            capsule_tool(0.005, (vec3){0.005, 0, -3}, (vec3){0.005, 0, 3}),
            mesh_tool(shifted_mesh(box_mesh((vec3){1, 0.01, 6}, 1, 1, 1), (vec3){0.5, 0, 0}), HSSBEM_MESH_SOLID),
            mesh_tool(blade, HSSBEM_MESH_SHEET)};
        replace_tool(&set, tools[i], (vec3){1, 0.1, 0});
        hssbem_tool_destroy(tools[(i + 1) % 3]);
        hssbem_tool_destroy(tools[(i + 2) % 3]);
        ASSERT_OK(hssbem_tool_set_friction(set.tool, 0.5));
        const vec3 edge = {FACE - 0.05, 0.1, 0};
        ck_assert_double_gt(move_tool(&set, edge, 5).x, 0);
        ck_assert_msg(clearance_under(&set) > 0 && clearance_under(&set) < 0.006, "case %zu: %g", i,
                      clearance_under(&set));
        ck_assert_double_lt(surface_under(&set, edge),
                            i == 0 ? FACE - 0.01 : edge.x + 0.004); /* The rod's dent is mostly hidden. */
    }
    destroy_stage(&set);
}
END_TEST

START_TEST(the_same_shape_gives_the_same_force_in_every_form)
{
    stage set = make_stage(make_ball(600), NULL);
    double radius = 1.5;
    hssbem_mesh *const wall = shifted_mesh(box_mesh((vec3){6, 6, 6}, 2, 2, 2), (vec3){-3, 0, 0});
    hssbem_tool *const flat[] = {
        plane_tool(), mesh_tool(shifted_mesh(box_mesh((vec3){1, 6, 6}, 1, 1, 1), (vec3){0.5, 0, 0}), HSSBEM_MESH_SOLID),
        mesh_tool(wall, HSSBEM_MESH_HOLLOW), mesh_tool(square_mesh(3), HSSBEM_MESH_SHEET)};
    hssbem_tool *const round[] = {sphere_tool(radius), capsule_tool(radius, (vec3){0}, (vec3){1, 0, 0}),
                                  implicit_ball(&radius), mesh_tool(sphere_mesh(radius, 8000), HSSBEM_MESH_SOLID)};
    vec3 expected = {0, 0, 0};
    for (size_t i = 0; i < 8; i++) {
        const double offset = i < 4 ? 0 : radius;
        replace_tool(&set, i < 4 ? flat[i] : round[i - 4], (vec3){1.5 + offset, 0, 0});
        move_tool(&set, (vec3){0.8 + offset, 0.1, 0}, 4);
        const vec3 force = move_tool(&set, (vec3){0.8 + offset, 0, 0}, 10);
        expected = i == 0 || i == 4 || i == 6 ? force : expected; /* only spheres and capsules have footprints */
        ck_assert_msg(vec3_distance(force, expected) < 0.02 * expected.x, "shape %zu: %g, not %g", i, force.x,
                      expected.x);
        ck_assert_double_eq(vec3_length(move_tool(&set, (vec3){1.1 + offset, 0, 0}, 1)), 0);
    }
    destroy_stage(&set);
}
END_TEST

/* A lobe 0.06 thick, which lies across the way of the tools and is anchored at its rim. */
static organ make_lobe(void)
{
    hssbem_mesh *const mesh = box_mesh((vec3){0.06, 1.2, 1.2}, 1, 10, 10);
    const surface shape = mesh->surface;
    hssbem_builder *const builder =
        make_builder(mesh, (organ_recipe){.poisson = STAGE_POISSON, .anchored_below = NO_ANCHORS});
    for (uint32_t v = 0; v < shape.vertex_count; v++) {
        ASSERT_OK(hssbem_builder_fix(builder, fmax(fabs(shape.vertices[v].y), fabs(shape.vertices[v].z)) > 0.59, &v));
    }
    return build_organ(builder);
}

START_TEST(a_fast_tool_does_not_tunnel_through_a_thin_lobe)
{
    stage set = make_stage(make_lobe(), NULL);
    double radius = 0.01;
    for (size_t i = 0; i < 6; i++) {
        hssbem_tool *const tool = i == 0   ? sphere_tool(radius)
                                  : i == 1 ? sphere_tool(0.15)
                                  : i == 2 ? capsule_tool(radius, (vec3){0, -0.2, -0.1}, (vec3){0, 0.2, 0.1})
                                  : i == 3 ? implicit_ball(&radius)
                                  : i == 4 ? mesh_tool(square_mesh(0.2), HSSBEM_MESH_SHEET)
                                           : mesh_tool(spike_mesh(), HSSBEM_MESH_SOLID);
        replace_tool(&set, tool, (vec3){50, 0.03, 0.05});
        const vec3 beyond = {-0.3, 0.03, 0.05};
        ck_assert_msg(move_tool(&set, beyond, 1).x > 0, "tool %zu", i);
        ck_assert_msg(clearance_under(&set) > 0 && surface_under(&set, beyond) < beyond.x / 2, "tool %zu", i);
        ck_assert_msg(vec3_length(move_tool(&set, (vec3){50, 0.03, 0.05}, 1)) == 0, "tool %zu", i);
        ck_assert_double_eq(largest_displacement(&set.subject), 0);
    }
    replace_tool(&set, sphere_tool(radius), (vec3){1, 0, 0});
    step_stage(&set);
    ASSERT_OK(hssbem_tool_teleport(set.tool, (double[]){-0.3, 0, 0}, NULL));
    step_stage(&set);
    ck_assert_double_eq(largest_displacement(&set.subject), 0);
    destroy_stage(&set);
}
END_TEST

START_TEST(a_lobe_that_is_thrown_at_a_tool_does_not_tunnel_either)
{
    stage set = make_stage(make_lobe(), NULL);
    for (size_t i = 0; i < 3; i++) {
        const vec3 place = {0.3, 0.03, 0.05};
        replace_tool(&set, i < 2 ? sphere_tool(i == 0 ? 0.01 : 0.1) : mesh_tool(square_mesh(0.2), HSSBEM_MESH_SHEET),
                     place);
        step_stage(&set);
        shift_anchors(&set.subject, (vec3){0.6, 0, 0});
        step_stage(&set);
        ck_assert_msg(tool_force(set.tool).x > 0 && clearance_under(&set) > 0, "tool %zu", i);
    }
    destroy_stage(&set);
}
END_TEST

START_TEST(a_tool_that_is_pushed_far_does_not_pop_through)
{
    stage set = make_stage(make_block(), NULL);
    static const double radii[] = {0.005, 0.05, 0.15, 0.3};
    for (size_t i = 0; i < 8; i++) {
        const double radius = radii[i % 4];
        replace_tool(&set, sphere_tool(radius), (vec3){FACE + radius, 0.07, 0.03});
        ASSERT_OK(hssbem_tool_set_friction(set.tool, i < 4 ? 0 : 0.3));
        double before = 0;
        for (size_t k = 1; k <= 25; k++) {
            const vec3 centre = {FACE + radius - 0.03 * (double)k, 0.07, 0.03};
            const double force = move_tool(&set, centre, 1).x;
            ck_assert_msg(force > 0.6 * before && clearance_under(&set) > radius, "case %zu, step %zu: %g after %g", i,
                          k, force, before);
            before = fmax(before, force);
        }
        move_tool(&set, (vec3){2, 0.07, 0.03}, 10);
        ck_assert_msg(largest_displacement(&set.subject) == 0, "case %zu", i);
    }
    destroy_stage(&set);
}
END_TEST

/* It goes on far past the back of the block, where the anchors are. */
START_TEST(a_tool_that_crushes_tissue_on_its_anchors_stops_and_leaves_them_in_place)
{
    stage set = make_stage(make_block(), NULL);
    const double radius = 0.25;
    replace_tool(&set, sphere_tool(radius), (vec3){FACE + radius, 0.07, 0.03});
    for (size_t k = 1; k <= 100; k++) {
        move_tool(&set, (vec3){FACE + radius - 0.04 * (double)k, 0.07, 0.03}, 1);
        ck_assert_double_gt(tool_position(set.tool).x, radius - FACE);
        for (size_t node = 0; node < set.subject.count; node++) {
            ck_assert(!set.subject.anchored[node] || vec3_length(set.subject.displacements[node]) < 1e-6);
        }
    }
    destroy_stage(&set);
}
END_TEST

START_TEST(a_tool_that_is_teleported_into_a_body_pushes_it_out)
{
    stage set = make_stage(make_block(), NULL);
    static const double radii[] = {0.01, 0.15, 0.6};
    for (size_t i = 0; i < 3; i++) {
        const vec3 centre = {FACE + radii[i] - 0.2, 0.07, 0.03};
        replace_tool(&set, sphere_tool(radii[i]), centre);
        ck_assert_double_gt(move_tool(&set, centre, 3).x, 0);
        ck_assert_double_gt(clearance_under(&set), radii[i]);
        const double force = tool_force(set.tool).x;
        move_tool(&set, (vec3){2, centre.y, centre.z}, 1);
        ck_assert_double_eq_tol(force / move_tool(&set, centre, 20).x, 1, 0.02);
    }
    destroy_stage(&set);
}
END_TEST

START_TEST(an_instrument_feels_what_its_parts_would)
{
    stage set = make_stage(make_ball(600), NULL);
    const vec3 hinge = {2.5, 0, 0};
    hssbem_tool *jaws[2];
    for (size_t k = 0; k < 2; k++) {
        jaws[k] = capsule_tool(0.4, (vec3){0}, (vec3){-2.5, 0, 0});
        ASSERT_OK(hssbem_scene_add_tool(set.scene, jaws[k]));
    }
    hssbem_tool *instrument;
    ASSERT_OK(hssbem_tool_create_instrument(2, jaws, &instrument));
    vec3 totals[2][2] = {0}; /* force and torque */
    for (size_t run = 0; run < 2; run++) {
        for (size_t i = 0; i < 20; i++) {
            const size_t k = i % 2;
            const double half_angle = (k == 0 ? 0.52 : -0.5) * (1 - 0.025 * (double)(i - k));
            const double turn[4] = {cos(half_angle), 0, 0, sin(half_angle)};
            ASSERT_OK(run == 0 ? hssbem_tool_move(jaws[k], XYZ(hinge), turn)
                               : hssbem_tool_move_part(instrument, k, (double[]){0, 0, 0}, turn));
            if (k == 1) {
                step_stage(&set);
            }
        }
        for (size_t k = 0; k < 2 - run; k++) {
            vec3 own[2];
            ASSERT_OK(hssbem_tool_get_force(run == 0 ? jaws[k] : instrument, INTO(own[0]), INTO(own[1])));
            totals[run][0] = vec3_add(totals[run][0], own[0]);
            totals[run][1] = vec3_add(totals[run][1], own[1]);
        }
        for (size_t k = 0; k < 2 && run == 0; k++) {
            ASSERT_OK(hssbem_scene_remove_tool(set.scene, jaws[k]));
            hssbem_tool_destroy(jaws[k]);
        }
        if (run == 0) {
            replace_tool(&set, instrument, hinge);
            ASSERT_OK(hssbem_tool_set_enabled(instrument, 0));
            step_stage(&set);
            ASSERT_OK(hssbem_tool_set_enabled(instrument, 1));
        }
    }
    vec3 torque = {0, 0, 0};
    for (size_t node = 0; node < set.subject.count; node++) {
        const vec3 lever = vec3_sub(deformed_position(&set.subject, node), hinge);
        torque = vec3_add_scaled(torque, -!set.subject.anchored[node], vec3_cross(lever, set.subject.forces[node]));
    }
    ck_assert_double_gt(totals[0][0].x, 0);
    ck_assert_double_lt(relative_error(6, XYZ(totals[1][0]), XYZ(totals[0][0])), 0.01);
    ck_assert_double_lt(relative_error(3, XYZ(totals[1][1]), XYZ(torque)), 1e-4);
    destroy_stage(&set);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_sphere_of_any_size_stays_outside);
    tcase_add_test(tests, no_vertex_tips_into_a_sphere_in_a_deep_dent);
    tcase_add_test(tests, a_sphere_that_long_triangles_wrap_finishes_nine_steps_in_ten);
    tcase_add_test(tests, a_gliding_sphere_feels_under_3_percent_of_ripple);
    tcase_add_test(tests, a_tip_smaller_than_a_triangle_pushes_the_place_beneath_it);
    tcase_add_test(tests, a_thin_rod_or_blade_between_vertices_pushes_the_edges);
    tcase_add_test(tests, the_same_shape_gives_the_same_force_in_every_form);
    tcase_add_test(tests, a_fast_tool_does_not_tunnel_through_a_thin_lobe);
    tcase_add_test(tests, a_lobe_that_is_thrown_at_a_tool_does_not_tunnel_either);
    tcase_add_test(tests, a_tool_that_is_pushed_far_does_not_pop_through);
    tcase_add_test(tests, a_tool_that_crushes_tissue_on_its_anchors_stops_and_leaves_them_in_place);
    tcase_add_test(tests, a_tool_that_is_teleported_into_a_body_pushes_it_out);
    tcase_add_test(tests, an_instrument_feels_what_its_parts_would);
}
