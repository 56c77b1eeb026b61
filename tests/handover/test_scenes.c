/* What a scene holds goes over with a body. Each scene is compared with a twin that is not cut. */
#include "handover/theatre.h"

typedef enum holding { GRASP, BALL, PADDLE, GLUE, HOLDING_COUNT } holding;

typedef struct rig {
    holding kind;
    hssbem_scene *scene;
    organ bar;
    organ lobe;
    hssbem_tool *tool;
    hssbem_grasp *grasp;
    hssbem_ties *ties[2];
    vec3 start;
    vec3 way; /* The tool goes so far in a step. */
} rig;

static void take_tool(rig *r, hssbem_tool *tool, vec3 start, vec3 way)
{
    r->tool = tool;
    r->start = start;
    r->way = way;
    ASSERT_OK(hssbem_tool_set_friction(tool, 0.3));
    ASSERT_OK(hssbem_tool_teleport(tool, XYZ(start), NULL));
    ASSERT_OK(hssbem_scene_add_tool(r->scene, tool));
}

static rig make_rig(const organ *bar, holding kind)
{
    rig r = {.kind = kind, .scene = new_scene(), .bar = make_twin(bar)};
    ASSERT_OK(hssbem_scene_add_body(r.scene, r.bar.body));
    if (kind == GRASP) {
        r.start = (vec3){0.85, 0, 0};
        r.way = (vec3){0.01, 0, 0.005};
        r.tool = add_forceps(r.scene, 0.1, 0.602, r.start);
        ASSERT_OK(hssbem_grasp_create(r.scene, r.tool, 0, 1, &r.grasp));
        ASSERT_OK(hssbem_grasp_attach(r.grasp));
    } else if (kind == BALL) {
        take_tool(&r, sphere_tool(0.15), (vec3){0.8, -0.1, -0.66}, (vec3){0, 0, 0.01});
    } else if (kind == PADDLE) { /* It lies across the slit. */
        take_tool(&r, mesh_tool(box_mesh((vec3){0.5, 1.4, 0.1}, 1, 1, 1), HSSBEM_MESH_SOLID), (vec3){0.2, 0, 0.56},
                  (vec3){0, 0, -0.005});
    } else { /* A lobe is glued across the slit, and a cord lifts the end. */
        r.lobe = add_block(r.scene, (vec3){-0.1, -0.3, 0.51}, (vec3){0.4, 0.3, 0.7}, (vec3){3, 4, 1}, 0.3, NO_ANCHORS);
        ASSERT_OK(hssbem_ties_create_adhesion(r.scene, r.lobe.body, r.bar.body, 0.05, 0, r.ties));
        ASSERT_OK(hssbem_ties_create_ligaments_to_world(r.scene, r.bar.body, 1, nodes_nearest(bar, (vec3){1, 0, 0.5}),
                                                        (double[]){1, 0, 2}, 1e4, 0.01, r.ties + 1));
        ASSERT_OK(hssbem_ties_set_lengths(r.ties[1], 1, (double[]){1.3}));
    }
    return r;
}

static void take_down(rig *r)
{
    hssbem_scene_destroy(r->scene);
    hssbem_ties_destroy(r->ties[0]);
    hssbem_ties_destroy(r->ties[1]);
    hssbem_grasp_destroy(r->grasp);
    hssbem_tool_destroy(r->tool);
    destroy_organ(&r->bar);
    destroy_organ(&r->lobe);
}

static vec3 force_of(const rig *r)
{
    vec3 force = r->tool != NULL ? tool_force(r->tool) : (vec3){0, 0, 0};
    if (r->tool == NULL) {
        ASSERT_OK(hssbem_ties_get_total(r->ties[1], INTO(force), NULL));
    }
    return force;
}

static void take_step(const rig *r, size_t step)
{
    if (r->tool != NULL) {
        send_tool(r->tool, placed_at(vec3_add_scaled(r->start, (double)step, r->way)));
    }
    take_steps(r->scene, 1);
    read_answer(&r->bar);
    if (r->kind == GLUE) {
        read_answer(&r->lobe);
    }
}

START_TEST(forces_and_shapes_go_on_through_a_cut_that_bears_little_load)
{
    organ bar = make_bar(0);
    rig rigs[2] = {make_rig(&bar, (holding)_i), make_rig(&bar, (holding)_i)};
    for (size_t step = 1; step <= 16; step++) {
        if (step == 13) {
            const size_t contact_count = hssbem_scene_contact_count(rigs->scene);
            cut_organ(rigs->scene, &rigs->bar, LENGTHWISE);
            ck_assert_uint_eq(hssbem_scene_contact_count(rigs->scene), contact_count);
            ck_assert_double_eq(largest_difference(&rigs[0].bar, &rigs[1].bar), 0);
            ck_assert(!organ_crosses_itself(&rigs->bar));
        }
        take_step(&rigs[0], step);
        take_step(&rigs[1], step);
        const vec3 force = force_of(&rigs[1]);
        const double size = largest_displacement(&rigs[1].bar);
        if (step >= 13) {
            ck_assert_double_gt(vec3_length(force), 1);
            ASSERT_NEAR(force_of(rigs), force, 0.02 * vec3_length(force));
            ck_assert_double_lt(largest_difference(&rigs[0].bar, &rigs[1].bar),
                                (_i == GRASP ? 0.08 : 0.03) * size); /* Jaws load the slit. */
            ;
            ck_assert_double_lt(largest_difference(&rigs[0].lobe, &rigs[1].lobe), 0.03 * size);
            ck_assert(!organ_crosses_itself(&rigs->bar));
        }
    }
    take_down(&rigs[0]);
    take_down(&rigs[1]);
    destroy_organ(&bar);
}
END_TEST

START_TEST(a_grasp_takes_away_the_piece_that_it_held)
{
    organ bar = make_bar(0);
    rig r = make_rig(&bar, GRASP);
    for (size_t step = 1; step <= 40; step++) {
        if (step == 10) {
            cut_organ(r.scene, &r.bar, THROUGH);
        }
        take_step(&r, step);
        ck_assert(!organ_crosses_itself(&r.bar));
    }
    ck_assert_int_eq(state_of_grasp(r.grasp), HSSBEM_GRASP_HOLDING);
    ASSERT_NEAR(mean_beyond(&r.bar, r.bar.displacements, 0.5), vec3_scale(40, r.way), 0.03);
    ck_assert_double_lt(vec3_length(r.bar.displacements[nodes_nearest(&r.bar, (vec3){0.3, 0.5, 0.5})[0]]), 1e-3);
    take_down(&r);
    destroy_organ(&bar);
}
END_TEST

START_TEST(a_device_feels_no_jolt)
{
    organ bar = make_bar(0);
    rig r = make_rig(&bar, BALL);
    hssbem_haptics *haptics = NULL;
    ASSERT_OK(hssbem_haptics_create(r.scene, r.tool, 100, 1e4, 0, 0, &haptics));
    vec3 before = {0, 0, 0};
    for (size_t tick = 0; tick < 700; tick++) {
        const vec3 hand = vec3_add_scaled(r.start, fmin((double)tick / 20, 12), r.way);
        vec3 force;
        ASSERT_OK(hssbem_haptics_update(haptics, 0.001 * (double)tick, XYZ(hand), NULL, INTO(force), NULL));
        if (tick == 600) {
            cut_organ(r.scene, &r.bar, LENGTHWISE);
            before = force;
            ck_assert_double_gt(vec3_length(force), 1);
        }
        if (tick % 10 == 0) {
            take_steps(r.scene, 1);
        }
        if (tick > 600) {
            ASSERT_NEAR(force, before, 0.02 * vec3_length(before));
        }
    }
    hssbem_haptics_destroy(haptics);
    take_down(&r);
    destroy_organ(&bar);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, forces_and_shapes_go_on_through_a_cut_that_bears_little_load, 0, HOLDING_COUNT);
    tcase_add_test(tests, a_grasp_takes_away_the_piece_that_it_held);
    tcase_add_test(tests, a_device_feels_no_jolt);
}
