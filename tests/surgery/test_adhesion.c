/* Two bars with meshes that do not match, glued end to end, against one bar. */
#include "surgery/table.h"

static const double HALF = 0.01; /* of a bar's width */
static const double LENGTH = 0.04;
static const double STRESS = 50;

typedef struct rig {
    hssbem_scene *scene;
    organ root;
    organ end; /* it has no anchors */
    hssbem_ties *ties;
} rig;

static rig glued_bars(double root_cells, double end_cells, double gap, double stiffness)
{
    rig made = {.scene = new_scene()};
    made.root = add_block(made.scene, (vec3){0, -HALF, -HALF}, (vec3){LENGTH, HALF, HALF},
                          (vec3){6, root_cells, root_cells}, 0, 0);
    made.end = add_block(made.scene, (vec3){LENGTH + gap, -HALF, -HALF}, (vec3){2 * LENGTH + gap, HALF, HALF},
                         (vec3){6, end_cells, end_cells}, 0, NO_ANCHORS);
    ASSERT_OK(hssbem_ties_create_adhesion(made.scene, made.end.body, made.root.body, fabs(gap) + 1e-3, stiffness,
                                          &made.ties));
    return made;
}

static void take_down(rig *r)
{
    hssbem_ties_destroy(r->ties);
    hssbem_scene_destroy(r->scene);
    destroy_organ(&r->root);
    destroy_organ(&r->end);
}

/* Replaces the load by a traction on the far face, and returns a node of that face. */
static uint32_t load_far_face(const organ *bar, vec3 traction)
{
    const hssbem_mesh *const mesh = hssbem_model_mesh(bar->model);
    hssbem_body_clear(bar->body);
    for (size_t t = 0; t < hssbem_mesh_triangle_count(mesh); t++) {
        const uint32_t *const corners = hssbem_mesh_triangles(mesh) + 3 * t;
        const vec3 *const at = bar->positions;
        const vec3 force = vec3_scale(vec3_area_normal(at[corners[0]], at[corners[1]], at[corners[2]]).x / 3, traction);
        for (size_t k = 0; k < 3 && vec3_dot(force, traction) > 0; k++) {
            ASSERT_OK(hssbem_body_add_forces(bar->body, 1, &corners[k], XYZ(force)));
        }
    }
    return nodes_nearest(bar, (vec3){1, 1, 1})[0];
}

static vec3 deflection(const rig *r, vec3 traction)
{
    const uint32_t corner = load_far_face(&r->end, traction);
    take_steps(r->scene, 3);
    read_organ(&r->end);
    return r->end.displacements[corner];
}

static const double CELLS[][2] = {{3, 5}, {5, 3}, {4, 4}};

START_TEST(glued_bars_stretch_and_bend_as_one)
{
    rig r = glued_bars(CELLS[_i][0], CELLS[_i][1], 0, 0);
    const double side = fmax(CELLS[_i][0], CELLS[_i][1]) + 1;
    ck_assert_uint_eq(hssbem_ties_count(r.ties), (size_t)(side * side));
    const double stretch = 2 * LENGTH * STRESS / ORGAN_YOUNG;
    ck_assert_double_eq_tol(deflection(&r, (vec3){STRESS, 0, 0}).x, stretch, 0.02 * stretch);

    vec3 force;
    double area;
    ASSERT_OK(hssbem_ties_get_total(r.ties, INTO(force), &area));
    ck_assert_double_eq_tol(area, 4 * HALF * HALF, 1e-12);
    ASSERT_NEAR(force, ((vec3){-STRESS * area, 0, 0}), 0.01 * STRESS * area);
    for (size_t i = 0; i < hssbem_ties_count(r.ties); i++) {
        double stress;
        ASSERT_OK(hssbem_ties_get_tie(r.ties, i, NULL, NULL, NULL, &stress));
        ck_assert_double_eq_tol(stress, STRESS, 0.25 * STRESS);
    }

    organ whole = add_block(NULL, (vec3){0, -HALF, -HALF}, (vec3){2 * LENGTH, HALF, HALF}, (vec3){12, 4, 4}, 0, 0);
    const uint32_t corner = load_far_face(&whole, (vec3){0, 0, 1});
    solve_organ(&whole);
    const vec3 bent = whole.displacements[corner];
    ASSERT_NEAR(deflection(&r, (vec3){0, 0, 1}), bent, 0.03 * vec3_length(bent));
    destroy_organ(&whole);
    take_down(&r);
}
END_TEST

START_TEST(a_soft_layer_gives_by_stress_over_stiffness)
{
    const double stiffness = 2e4;
    rig r = glued_bars(2, 3, 0, stiffness);
    const double stretch = STRESS * (2 * LENGTH / ORGAN_YOUNG + 1 / stiffness);
    ck_assert_double_eq_tol(deflection(&r, (vec3){STRESS, 0, 0}).x, stretch, 0.01 * stretch);
    take_down(&r);
}
END_TEST

START_TEST(a_gap_or_an_overlap_is_free_of_stress)
{
    rig r = glued_bars(2, 3, _i == 0 ? 0.003 : -0.001, 0);
    ck_assert_uint_eq(hssbem_ties_count(r.ties), 16);
    if (_i == 0) {
        ck_assert_double_le(vec3_length(deflection(&r, (vec3){0})), 1e-9);
        ck_assert_uint_eq(hssbem_scene_contact_count(r.scene), 0);
    } else { /* The free bar is pushed out of the overlap as a whole. */
        ASSERT_NEAR(deflection(&r, (vec3){0}), ((vec3){0.001, 0, 0}), 5e-5);
    }
    take_down(&r);
}
END_TEST

START_TEST(adhesion_tears_under_tension_and_not_under_pressure)
{
    rig r = glued_bars(3, 3, 0, 0);
    ASSERT_OK(hssbem_ties_set_strength(r.ties, STRESS));
    deflection(&r, (vec3){-3 * STRESS, 0, 0});
    deflection(&r, (vec3){0.9 * STRESS, 0, 0});
    ck_assert_uint_eq(hssbem_ties_intact_count(r.ties), 16);
    load_far_face(&r.end, (vec3){1.1 * STRESS, 0, 0});
    take_steps(r.scene, 1);
    ck_assert_uint_eq(hssbem_ties_intact_count(r.ties), 0);

    hssbem_scene_reset(r.scene);
    const double stretch = LENGTH * STRESS / ORGAN_YOUNG;
    ck_assert_double_eq_tol(deflection(&r, (vec3){STRESS / 2, 0, 0}).x, stretch, 0.02 * stretch);
    take_down(&r);
}
END_TEST

START_TEST(cautery_frees_what_is_near_and_contact_takes_over)
{
    rig r = glued_bars(2, 3, 0, 0);
    hssbem_tool *const tip = sphere_tool(0.002);
    const vec3 centre = {LENGTH, HALF, 0.002};
    send_tool(tip, placed_at(centre));
    size_t released;
    ASSERT_OK(hssbem_ties_release_near(r.ties, tip, 0, 0.007, &released));
    ck_assert_uint_eq(released, 5);
    for (size_t i = 0; i < hssbem_ties_count(r.ties); i++) {
        vec3 ends[2];
        hssbem_tie_state state;
        ASSERT_OK(hssbem_ties_get_tie(r.ties, i, &state, (double *)ends, NULL, NULL));
        ck_assert_int_eq(state == HSSBEM_TIE_RELEASED, vec3_distance(ends[0], centre) < 0.009);
    }
    ASSERT_OK(hssbem_ties_release_near(r.ties, tip, 0, 1, NULL));
    const double squeeze = 2 * LENGTH * STRESS / ORGAN_YOUNG;
    ck_assert_double_eq_tol(deflection(&r, (vec3){-STRESS, 0, 0}).x, -squeeze, 0.15 * squeeze);
    hssbem_tool_destroy(tip);
    take_down(&r);
}
END_TEST

START_TEST(adhesion_to_the_world_holds_like_anchors)
{
    rig r = glued_bars(2, 3, 0.01, 0);
    hssbem_ties_destroy(r.ties);
    const uint32_t *const near_face = nodes_nearest(&r.end, (vec3){-100, 0, 0});
    ASSERT_OK(hssbem_ties_create_adhesion_to_world(r.scene, r.end.body, 16, near_face, 0, &r.ties));
    const double stretch = LENGTH * STRESS / ORGAN_YOUNG;
    ck_assert_double_eq_tol(deflection(&r, (vec3){STRESS, 0, 0}).x, stretch, 0.02 * stretch);
    take_down(&r);
}
END_TEST

START_TEST(a_gap_turns_with_the_bodies)
{
    rig r = glued_bars(2, 3, 0.004, 0);
    ASSERT_OK(hssbem_body_set_large_rotation(r.end.body, 1));
    pose turned = pose_identity();
    for (unsigned k = 1; k <= 30; k++) {
        double rotation[4];
        turned.rotation = turn_about((vec3){1, 2, 3}, 0.05 * k);
        hsb_store_pose(&turned, NULL, rotation);
        ASSERT_OK(hssbem_body_set_pose(r.root.body, INTO(turned.position), rotation));
        take_steps(r.scene, 1);
    }
    take_steps(r.scene, 10);
    read_organ(&r.end);
    for (size_t i = 0; i < r.end.count; i++) {
        const vec3 rest = r.end.positions[i];
        ASSERT_NEAR(vec3_add(rest, r.end.displacements[i]), pose_apply(&turned, rest), 1e-4);
    }
    take_down(&r);
}
END_TEST

/* The bar is held at its face x = 0, whose nodes are 10 mm apart. */
START_TEST(cautery_releases_anchors_until_a_reset)
{
    rig r = glued_bars(2, 2, 0, 0);
    hssbem_tool *const tip = sphere_tool(0.001);
    send_tool(tip, placed_at((vec3){0, HALF, HALF}));
    size_t released = 0;
    ASSERT_OK(hssbem_body_reserve_releases(r.root.body, 2));
    ASSERT_FAILS(hssbem_body_release_anchors_near(r.root.body, tip, 0, 0.01, &released), HSSBEM_ERROR_CAPACITY,
                 "3 anchors");
    ASSERT_OK(hssbem_body_reserve_releases(r.root.body, 3));
    for (size_t expected = 3, k = 0; k < 2; k++, expected = 0) {
        ASSERT_OK(hssbem_body_release_anchors_near(r.root.body, tip, 0, 0.01, &released));
        ck_assert_uint_eq(released, expected);
    }
    const uint32_t corner = nodes_nearest(&r.root, (vec3){0, HALF, HALF})[0];
    deflection(&r, (vec3){STRESS, 0, 0});
    read_organ(&r.root);
    ck_assert_double_gt(r.root.displacements[corner].x, 0.1 * HALF * STRESS / ORGAN_YOUNG);
    hssbem_scene_reset(r.scene);
    deflection(&r, (vec3){STRESS, 0, 0});
    read_organ(&r.root);
    ck_assert_double_eq(r.root.displacements[corner].x, 0);
    hssbem_tool_destroy(tip);
    take_down(&r);
}
END_TEST

START_TEST(bad_adhesion_is_refused)
{
    rig r = glued_bars(1, 2, 0.01, 0);
    const hssbem_status bad = HSSBEM_ERROR_ARGUMENT;
    hssbem_ties *none = NULL;
    ASSERT_FAILS(hssbem_ties_create_adhesion(r.scene, r.end.body, r.root.body, 0.005, 0, &none), bad, "nowhere");
    ASSERT_FAILS(hssbem_ties_create_adhesion(r.scene, r.end.body, r.end.body, 1, 0, &none), bad, "different");
    ASSERT_FAILS(hssbem_ties_create_adhesion(r.scene, r.end.body, r.root.body, (double)NAN, 0, &none), bad, "distance");
    ASSERT_FAILS(hssbem_ties_create_adhesion(r.scene, r.end.body, r.root.body, 1, -1, &none), bad, "stiffness");
    ASSERT_FAILS(hssbem_ties_set_lengths(r.ties, 1, (double[]){1}), bad, "only ligaments");
    ck_assert_ptr_null(none);
    take_down(&r);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, glued_bars_stretch_and_bend_as_one, 0, sizeof CELLS / sizeof *CELLS);
    tcase_add_test(tests, a_soft_layer_gives_by_stress_over_stiffness);
    tcase_add_loop_test(tests, a_gap_or_an_overlap_is_free_of_stress, 0, 2);
    tcase_add_test(tests, adhesion_tears_under_tension_and_not_under_pressure);
    tcase_add_test(tests, cautery_frees_what_is_near_and_contact_takes_over);
    tcase_add_test(tests, adhesion_to_the_world_holds_like_anchors);
    tcase_add_test(tests, a_gap_turns_with_the_bodies);
    tcase_add_test(tests, cautery_releases_anchors_until_a_reset);
    tcase_add_test(tests, bad_adhesion_is_refused);
}
