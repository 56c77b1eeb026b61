/* A body's settings and what a host reads back: they last, and the order of calls does not matter. */
#include <string.h>

#include "model/model.h"
#include "support/loadings.h"
#include "support/moving.h"

static const pose placed = {{3, -2, 1}, {0.5, {0.5, -0.5, 0.5}}};
static const pose bone_placed = {{3.02, -2, 1.01}, {0.5, {0.5, -0.5, 0.5}}};
static const double gravity[3] = {1, -2, 3};
static const vec3 places[2] = {{-0.1, 0.2, -0.1}, {0.1, -0.2, 0.4}};

static hssbem_mesh *ball_at(double x)
{
    hssbem_mesh *const centred = sphere_mesh(0.2, 20);
    hssbem_mesh *moved;
    ASSERT_OK(hssbem_mesh_transform(centred, (double[]){1, 0, 0, x, 0, 1, 0, 0, 0, 0, 1, 0}, &moved));
    hssbem_mesh_destroy(centred);
    return moved;
}

/* A bar with anchors at one end, a bone at the other, an inclusion, a cavity and modes. */
static organ make_limb(double young)
{
    hssbem_mesh *const meshes[3] = {box_mesh((vec3){2, 1, 1}, 4, 2, 2), ball_at(0.5), ball_at(-0.5)};
    hssbem_builder *builder;
    ASSERT_OK(hssbem_builder_create(meshes[0], young, 0.45, &builder));
    const surface *const shape = &meshes[0]->surface;
    uint32_t *const end = TEST_ARRAY(shape->vertex_count, uint32_t);
    size_t count = 0;
    for (uint32_t v = 0; v < shape->vertex_count; v++) {
        ASSERT_OK(hssbem_builder_fix(builder, shape->vertices[v].x < -0.99, &v));
        end[count] = v;
        count += shape->vertices[v].x > 0.99;
    }
    ASSERT_OK(hssbem_builder_add_bone(builder, count, end));
    ASSERT_OK(hssbem_builder_add_inclusion(builder, meshes[1], 20 * young, 0.3, 0));
    ASSERT_OK(hssbem_builder_add_cavity(builder, meshes[2]));
    ASSERT_OK(hssbem_builder_set_density(builder, ORGAN_DENSITY));
    ASSERT_OK(hssbem_builder_set_mode_count(builder, 4));
    ASSERT_OK(hssbem_builder_set_refinement(builder, 0, 0));
    ASSERT_OK(hssbem_builder_set_tolerance(builder, 1e-3));
    for (size_t k = 0; k < 3; k++) {
        hssbem_mesh_destroy(meshes[k]);
    }
    return build_organ(builder);
}

static vec3 *copy_displacements(const organ *o)
{
    return memcpy(TEST_ARRAY(o->count, vec3), o->displacements, o->count * sizeof(vec3));
}

static double displacement_error(const organ *o, const vec3 *expected)
{
    return relative_error(3 * o->count, &o->displacements->x, &expected->x);
}

/* It holds only doubles, so that two can be compared byte by byte. */
typedef struct all_settings {
    double young;
    double gravity[3];
    double cavity_pressure;
    double are_held;
    double seconds;
    double iterations;
    double pose[7];
    double bone[7];
    double has_large_rotation;
    double damping[2];
} all_settings;

static all_settings read_settings(const hssbem_body *body)
{
    all_settings got;
    int flags[2];
    size_t iterations;
    ASSERT_OK(hssbem_body_get_young(body, &got.young));
    ASSERT_OK(hssbem_body_get_gravity(body, got.gravity));
    ASSERT_OK(hssbem_body_get_cavity_pressure(body, 0, &got.cavity_pressure));
    ASSERT_OK(hssbem_body_get_free_motions_held(body, &flags[0]));
    ASSERT_OK(hssbem_body_get_budget(body, &got.seconds, &iterations));
    ASSERT_OK(hssbem_body_get_pose(body, got.pose, got.pose + 3));
    ASSERT_OK(hssbem_body_get_bone(body, 0, got.bone, got.bone + 3));
    ASSERT_OK(hssbem_body_get_large_rotation(body, &flags[1]));
    ASSERT_OK(hssbem_body_get_damping(body, &got.damping[0], &got.damping[1]));
    got.are_held = flags[0];
    got.has_large_rotation = flags[1];
    got.iterations = (double)iterations;
    return got;
}

static void apply_settings(hssbem_body *body, const all_settings *wanted)
{
    ASSERT_OK(hssbem_body_set_young(body, wanted->young));
    ASSERT_OK(hssbem_body_set_gravity(body, wanted->gravity));
    ASSERT_OK(hssbem_body_set_cavity_pressure(body, 0, wanted->cavity_pressure));
    ASSERT_OK(hssbem_body_set_free_motions_held(body, (int)wanted->are_held));
    ASSERT_OK(hssbem_body_set_budget(body, wanted->seconds, (size_t)wanted->iterations));
    ASSERT_OK(hssbem_body_set_pose(body, wanted->pose, wanted->pose + 3));
    ASSERT_OK(hssbem_body_set_bone(body, 0, wanted->bone, wanted->bone + 3));
    ASSERT_OK(hssbem_body_set_large_rotation(body, (int)wanted->has_large_rotation));
    ASSERT_OK(hssbem_body_set_damping(body, wanted->damping[0], wanted->damping[1]));
}

static void assert_settings(const hssbem_body *body, const all_settings *expected)
{
    const all_settings got = read_settings(body);
    for (size_t k = 0; k < sizeof got / sizeof(double); k++) {
        ck_assert_double_eq_tol(((const double *)&got)[k], ((const double *)expected)[k], 1e-9);
    }
}

static all_settings unusual_settings(bool has_large_rotation)
{
    return (all_settings){.young = 3000,
                          .gravity = {1, -2, 3},
                          .cavity_pressure = 40,
                          .are_held = 1,
                          .seconds = 1e6,
                          .iterations = 90,
                          .pose = {3, -2, 1, 0.5, 0.5, -0.5, 0.5},
                          .bone = {3.3, -2, 1.2, 0.5, 0.5, -0.5, 0.5},
                          .has_large_rotation = has_large_rotation,
                          .damping = {0.3, 0.002}};
}

START_TEST(settings_are_read_back_until_a_reset)
{
    organ o = make_limb(ORGAN_YOUNG);
    double hertz;
    ASSERT_OK(hssbem_model_get_frequencies(o.model, 1, &hertz));
    const all_settings usual = {.young = ORGAN_YOUNG,
                                .pose = {[3] = 1},
                                .bone = {[3] = 1},
                                .has_large_rotation = 1,
                                .damping = {0.1 * 2 * HSB_PI * hertz, 0.1 / (2 * HSB_PI * hertz)}};
    const all_settings unusual = unusual_settings(false);
    void *data = &o;
    ASSERT_OK(hssbem_body_get_user_data(o.body, &data));
    ck_assert_ptr_null(data);
    ASSERT_OK(hssbem_body_set_user_data(o.body, &hertz));
    assert_settings(o.body, &usual);
    apply_settings(o.body, &unusual);
    hssbem_body_clear(o.body);
    hssbem_body_restart(o.body);
    assert_settings(o.body, &unusual);
    hssbem_body_reset(o.body);
    assert_settings(o.body, &usual);
    ASSERT_OK(hssbem_body_get_user_data(o.body, &data));
    ck_assert_ptr_eq(data, &hertz);

    set_pose(&o, &placed);
    const all_settings posed = read_settings(o.body);
    ck_assert_mem_eq(posed.bone, &placed, sizeof posed.bone);
    ASSERT_OK(hssbem_body_get_budget(o.body, NULL, NULL));
    ASSERT_OK(hssbem_body_get_pose(o.body, NULL, NULL));
    ASSERT_OK(hssbem_body_get_damping(o.body, NULL, NULL));
    ASSERT_FAILS(hssbem_body_get_young(o.body, NULL), HSSBEM_ERROR_ARGUMENT, "young");
    ASSERT_FAILS(hssbem_body_get_gravity(NULL, (double[3]){0}), HSSBEM_ERROR_ARGUMENT, "body");
    ASSERT_FAILS(hssbem_body_get_bone(o.body, 1, NULL, NULL), HSSBEM_ERROR_ARGUMENT, "bone 1");
    ASSERT_FAILS(hssbem_body_get_cavity_pressure(o.body, 1, &hertz), HSSBEM_ERROR_ARGUMENT, "cavity 1");
    destroy_organ(&o);
}
END_TEST

static void play_exercise(const organ *o)
{
    const uint32_t node = nodes_nearest(o, (vec3){0, 0, 1})[0];
    for (size_t step = 0; step < 8; step++) {
        hssbem_body_clear(o->body);
        ASSERT_OK(hssbem_body_add_springs(o->body, 1, &node, (double[9]){50, [4] = 50, [8] = 50},
                                          (double[]){3, -2, 0.1 * (double)step}));
        ASSERT_OK(hssbem_body_release_anchors(o->body, step == 4 ? 3 : 0, hssbem_model_anchors(o->model)));
        ASSERT_OK(hssbem_body_advance(o->body, 0.02));
    }
    read_answer(o);
}

START_TEST(a_restart_replays_the_same_bits)
{
    organ o = make_limb(ORGAN_YOUNG);
    const all_settings unusual = unusual_settings(_i);
    ASSERT_OK(hssbem_body_reserve_releases(o.body, 3));
    apply_settings(o.body, &unusual);
    play_exercise(&o);
    const vec3 *const first = copy_displacements(&o);
    hssbem_body_restart(o.body);
    play_exercise(&o);
    ck_assert_mem_eq(o.displacements, first, o.count * sizeof(vec3));
    destroy_organ(&o);
}
END_TEST

enum { CALL_COUNT = 7 };

static void make_call(const organ *o, const hssbem_landmarks *landmarks, size_t call)
{
    vec3 targets[2];
    switch (call) {
    case 0:
        ASSERT_OK(hssbem_body_add_pressure(o->body, 3, (uint32_t[]){20, 40, 60}, (double[]){100, 200, 300}));
        break;
    case 1:
        for (size_t i = 0; i < 2; i++) {
            targets[i] = vec3_sub(pose_apply(&bone_placed, places[i]), places[i]);
        }
        ASSERT_OK(hssbem_body_add_landmarks(o->body, landmarks, 2, NULL, (double[]){0, 1e-3}, (double *)targets));
        break;
    case 2:
        set_pose(o, &placed);
        break;
    case 3:
        ASSERT_OK(hssbem_body_set_bone(o->body, 0, (const double *)&bone_placed.position,
                                       (const double *)&bone_placed.rotation));
        break;
    case 4:
        ASSERT_OK(hssbem_body_set_young(o->body, 0.3 * ORGAN_YOUNG));
        break;
    case 5:
        ASSERT_OK(hssbem_body_set_gravity(o->body, gravity));
        break;
    default:
        ASSERT_OK(hssbem_body_set_cavity_pressure(o->body, 0, 50));
    }
}

static hssbem_landmarks *mark(const organ *o)
{
    hssbem_landmarks *landmarks;
    ASSERT_OK(hssbem_landmarks_create(o->model, 2, (const double *)places, &landmarks));
    ASSERT_OK(hssbem_body_reserve_landmarks(o->body, landmarks, 0));
    return landmarks;
}

/* The count of calls is prime, so each stride through them is another order, and each pair comes both ways round. */
START_TEST(the_order_of_calls_does_not_change_the_answer)
{
    organ o = make_limb(ORGAN_YOUNG);
    hssbem_landmarks *const landmarks = mark(&o);
    const vec3 *first = NULL;
    for (size_t stride = 1; stride < CALL_COUNT; stride++) {
        hssbem_body_reset(o.body);
        for (size_t k = 0; k < CALL_COUNT; k++) {
            make_call(&o, landmarks, (k + (stride > 1)) * stride % CALL_COUNT);
        }
        ASSERT_OK(_i ? hssbem_body_advance(o.body, 0.01) : hssbem_body_solve(o.body));
        read_answer(&o);
        first = first != NULL ? first : copy_displacements(&o);
        ck_assert_mem_eq(o.displacements, first, o.count * sizeof(vec3));
    }
    hssbem_landmarks_destroy(landmarks);
    destroy_organ(&o);
}
END_TEST

/* With no contraction, the end moves along the bar by p L / E. */
START_TEST(a_pressure_that_is_added_before_half_a_turn_still_pushes)
{
    organ o = build_organ(bar_builder(2, 0, true, 0));
    const surface *const shape = &o.model->mesh->surface;
    for (uint32_t t = 0; t < shape->triangle_count; t++) {
        ASSERT_OK(hssbem_body_add_pressure(o.body, surface_centroid(shape, t).x > 0.99, &t, &(double){10}));
    }
    ASSERT_OK(hssbem_body_set_pose(o.body, (double[3]){0}, (double[]){0, 0, 0, 1}));
    solve_organ(&o);
    ck_assert_double_eq_tol(end_displacement(&o).x + 2, 20 / ORGAN_YOUNG, 0.01 * 20 / ORGAN_YOUNG);
    destroy_organ(&o);
}
END_TEST

/* The other model has all its moduli four times as high, and so its own default damping. */
START_TEST(a_new_modulus_scales_the_inclusions_and_the_default_damping)
{
    organ organs[2] = {make_limb(ORGAN_YOUNG), make_limb(4 * ORGAN_YOUNG)};
    const uint32_t node = nodes_nearest(&organs[0], (vec3){0.5, 0, 1})[0];
    for (size_t k = 0; k < 2; k++) {
        ASSERT_OK(hssbem_body_add_forces(organs[k].body, 1, &node, (double[]){0, 0, -10}));
    }
    ASSERT_OK(hssbem_body_set_young(organs[0].body, 4 * ORGAN_YOUNG));
    const all_settings expected = read_settings(organs[1].body);
    assert_settings(organs[0].body, &expected);
    for (size_t step = 0; step < 20; step++) {
        for (size_t k = 0; k < 2; k++) {
            ASSERT_OK(hssbem_body_advance(organs[k].body, 0.01));
            read_answer(&organs[k]);
        }
        ck_assert_double_le(displacement_error(&organs[0], organs[1].displacements), 1e-4);
    }
    destroy_organ(&organs[0]);
    destroy_organ(&organs[1]);
}
END_TEST

START_TEST(conditions_survive_a_greater_capacity)
{
    organ o = make_limb(ORGAN_YOUNG);
    hssbem_landmarks *const landmarks = mark(&o);
    const uint32_t *const nodes = nodes_nearest(&o, (vec3){0, 0, -1});
    const double along[3] = {0, 1, 0};
    const vec3 *first = NULL;
    double forces[2][8];
    for (size_t k = 0; k < 2; k++) {
        hssbem_body_reset(o.body);
        for (size_t call = 0; call < CALL_COUNT; call++) {
            make_call(&o, landmarks, call);
        }
        const vec3 moved = vec3_sub(pose_apply(&placed, o.positions[nodes[0]]), o.positions[nodes[0]]);
        ASSERT_OK(hssbem_body_set_displacements(o.body, 1, nodes, &moved.x));
        ASSERT_OK(hssbem_body_add_forces(o.body, 1, nodes + 1, gravity));
        ASSERT_OK(hssbem_body_add_springs(o.body, 1, nodes + 2, (double[9]){5, [4] = 7, [8] = 9}, gravity));
        ASSERT_OK(hssbem_body_add_rows(o.body, 1, nodes + 1, (double[]){0.2, 0.3, 0.5}, along, along + 1, gravity));
        ASSERT_OK(hssbem_body_add_one_sided_rows(o.body, 1, nodes + 3, NULL, along, along + 1, gravity));
        ASSERT_OK(hssbem_body_reserve_rows(o.body, k * 1000));
        solve_organ(&o);
        ASSERT_OK(hssbem_body_reserve_rows(o.body, k * 2000));
        ASSERT_OK(hssbem_body_get_row_forces(o.body, 0, 8, forces[k]));
        first = first != NULL ? first : copy_displacements(&o);
    }
    ck_assert_mem_eq(o.displacements, first, o.count * sizeof(vec3));
    ck_assert_mem_eq(forces[0], forces[1], sizeof forces[0]);
    hssbem_landmarks_destroy(landmarks);
    destroy_organ(&o);
}
END_TEST

START_TEST(a_body_says_whether_it_converged)
{
    organ o = make_organ(crescent_mesh(300), (organ_recipe){0.45, -2.5, 1e-3, NULL});
    make_linear(&o);
    ck_assert(hssbem_body_has_converged(o.body) && !hssbem_body_has_converged(NULL));
    const node_load *const loads = make_loading(&o, DENT, 0.3, 4);
    const organ expected = solve_densely(&o, dense_stiffness(&o), loads);
    ASSERT_OK(hssbem_body_set_budget(o.body, 0, 1));
    solve_loads(&o, loads);
    ck_assert(!hssbem_body_has_converged(o.body));
    ck_assert_double_gt(displacement_error(&o, expected.displacements), 1e-3);
    organ snapshot = organ_of_model(hssbem_model_share(o.model));
    ASSERT_OK(hssbem_body_copy_answer(o.body, snapshot.body));
    ck_assert(!hssbem_body_has_converged(snapshot.body));
    hssbem_body_restart(snapshot.body);
    ck_assert(hssbem_body_has_converged(snapshot.body));
    ASSERT_OK(hssbem_body_set_budget(o.body, 0, 0));
    solve_organ(&o);
    ck_assert(hssbem_body_has_converged(o.body));
    ck_assert_double_le(displacement_error(&o, expected.displacements), 1e-3);
    destroy_organ(&snapshot);
    destroy_organ(&o);
}
END_TEST

/* Rows that contradict each other: two-sided or one-sided, with finite strain or without. */
START_TEST(a_solve_with_no_limit_ends_where_it_has_no_answer)
{
    organ o = build_organ(bar_builder(3, 0.45, true, 0));
    ASSERT_OK(hssbem_body_set_large_rotation(o.body, _i & 1));
    const uint32_t node = nodes_nearest(&o, (vec3){2, 0, 0})[0];
    ASSERT_OK((_i & 2 ? hssbem_body_add_one_sided_rows : hssbem_body_add_rows)(
        o.body, 2, (uint32_t[]){node, node}, NULL, (double[]){0, 0, 1, 0, 0, -1}, NULL, (double[]){0.02, -0.01}));
    solve_organ(&o);
    size_t iterations;
    ASSERT_OK(hssbem_body_get_convergence(o.body, &iterations, NULL));
    ck_assert_uint_lt(iterations, 2000);
    ck_assert(isfinite(vec3_length(o.displacements[node])));
    destroy_organ(&o);
}
END_TEST

/* The answer is not read before the query, so the body has yet to finish it. The load is small, or bends it far. */
START_TEST(a_compliance_query_changes_neither_this_answer_nor_the_next)
{
    organ organs[2] = {build_organ(bar_builder(4, 0.45, true, 8))};
    organs[1] = organ_of_model(hssbem_model_share(organs[0].model));
    const uint32_t *const nodes = nodes_nearest(&organs[0], (vec3){1, 0, 1});
    const double axes[9] = {1, 0, 0, 0, 1, 0, 0, 0, 1};
    for (size_t frame = 1; frame <= 4; frame++) {
        for (size_t k = 0; k < 2; k++) {
            hssbem_body *const body = organs[k].body;
            hssbem_body_clear(body);
            const vec3 push = {0, 0, (_i & 1 ? 0.3 : 1e-4) * (double)frame};
            ASSERT_OK(hssbem_body_set_displacements(body, 3, nodes + 1, (const double *)(vec3[]){push, push, push}));
            ASSERT_OK(hssbem_body_set_gravity(body, (const double *)&push));
            ASSERT_OK(_i & 2 ? hssbem_body_advance(body, 0.05) : hssbem_body_solve(body));
        }
        double entries[9];
        ASSERT_OK(hssbem_body_get_compliance(organs[1].body, 3, nodes, NULL, axes, entries));
        ASSERT_OK(hssbem_body_apply_compliance(organs[1].body, 3, nodes, NULL, axes, gravity, entries));
        read_answer(&organs[0]);
        read_answer(&organs[1]);
        ck_assert_mem_eq(organs[0].displacements, organs[1].displacements, organs[0].count * sizeof(vec3));
        ck_assert_mem_eq(organs[0].forces, organs[1].forces, organs[0].count * sizeof(vec3));
    }
    destroy_organ(&organs[0]);
    destroy_organ(&organs[1]);
}
END_TEST

START_TEST(listed_nodes_have_the_displacements_of_a_dense_solve)
{
    organ o = build_organ(bar_builder(2, 0.45, true, 0));
    const uint32_t *const near = nodes_nearest(&o, (vec3){1, 0, 1});
    const uint32_t nodes[4] = {near[5], hssbem_model_anchors(o.model)[0], near[0], near[5]};
    node_load *const loads = TEST_ARRAY(o.count, node_load);
    loads[near[0]].force = vec3_scale(0.01, vec3_load(gravity));
    const organ dense = solve_densely(&o, dense_stiffness(&o), loads);
    ASSERT_OK(hssbem_body_add_forces(o.body, 1, near, &loads[near[0]].force.x));
    ASSERT_OK(hssbem_body_solve(o.body));
    vec3 got[4];
    ASSERT_OK(hssbem_body_get_node_displacements(o.body, 4, nodes, (double *)got));
    for (size_t i = 0; i < 4; i++) {
        ck_assert_double_le(vec3_distance(got[i], dense.displacements[nodes[i]]), 0.01 * vec3_length(got[i]));
    }
    ASSERT_OK(hssbem_body_get_node_displacements(o.body, 0, NULL, NULL));
    ASSERT_FAILS(hssbem_body_get_node_displacements(o.body, 1, &(uint32_t){(uint32_t)o.count}, (double *)got),
                 HSSBEM_ERROR_ARGUMENT, "node");
    destroy_organ(&o);
}
END_TEST

static void assert_velocity(const organ *o, vec3 expected)
{
    vec3 *const velocities = TEST_ARRAY(o->count, vec3);
    ASSERT_OK(hssbem_body_get_velocities(o->body, o->count, &velocities->x));
    for (size_t node = 0; node < o->count; node++) {
        ck_assert_double_le(vec3_distance(velocities[node], expected), 1e-3 * vec3_length(expected));
    }
}

/* From the mesh's place or from a pose. No answer is read in the steps between. */
START_TEST(a_falling_body_has_the_velocity_g_t)
{
    organ o = build_organ(bar_builder(2, 0.3, false, 0));
    organ snapshot = organ_of_model(hssbem_model_share(o.model));
    if (_i) {
        set_pose(&o, &placed);
    }
    assert_velocity(&o, (vec3){0, 0, 0});
    ASSERT_OK(hssbem_body_set_gravity(o.body, gravity));
    ASSERT_OK(hssbem_body_advance(o.body, 0.1));
    assert_velocity(&o, vec3_scale(0.1, vec3_load(gravity)));
    for (size_t step = 0; step < 4; step++) {
        ASSERT_OK(hssbem_body_advance(o.body, 0.05));
    }
    ASSERT_OK(hssbem_body_copy_answer(o.body, snapshot.body));
    ASSERT_OK(hssbem_body_advance(o.body, 0.1));
    assert_velocity(&snapshot, vec3_scale(0.3, vec3_load(gravity)));
    assert_velocity(&o, vec3_scale(0.4, vec3_load(gravity)));
    ASSERT_OK(hssbem_body_set_free_motions_held(o.body, 1));
    ASSERT_OK(hssbem_body_solve(o.body));
    assert_velocity(&o, (vec3){0, 0, 0});
    ASSERT_FAILS(hssbem_body_get_velocities(o.body, 1, &o.displacements->x), HSSBEM_ERROR_ARGUMENT, "nodes");
    destroy_organ(&snapshot);
    destroy_organ(&o);
}
END_TEST

START_TEST(a_released_anchor_is_not_anchored_until_a_restart)
{
    organ o = build_organ(bar_builder(1, 0.45, true, 0));
    const uint32_t *const anchors = hssbem_model_anchors(o.model);
    const uint32_t nodes[3] = {anchors[0], anchors[1], nodes_nearest(&o, (vec3){1, 0, 0})[0]};
    uint8_t is_anchored[3];
    ASSERT_OK(hssbem_body_reserve_releases(o.body, 1));
    ASSERT_OK(hssbem_body_release_anchors(o.body, 1, nodes + 1));
    ASSERT_OK(hssbem_body_get_anchored(o.body, 3, nodes, is_anchored));
    ck_assert_mem_eq(is_anchored, ((uint8_t[]){1, 0, 0}), 3);
    hssbem_body_restart(o.body);
    ASSERT_OK(hssbem_body_get_anchored(o.body, 3, nodes, is_anchored));
    ck_assert_mem_eq(is_anchored, ((uint8_t[]){1, 1, 0}), 3);
    ASSERT_FAILS(hssbem_body_get_anchored(o.body, 3, nodes, NULL), HSSBEM_ERROR_ARGUMENT, "is_anchored");
    destroy_organ(&o);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, settings_are_read_back_until_a_reset);
    tcase_add_loop_test(tests, a_restart_replays_the_same_bits, 0, 2);
    tcase_add_loop_test(tests, the_order_of_calls_does_not_change_the_answer, 0, 2);
    tcase_add_test(tests, a_pressure_that_is_added_before_half_a_turn_still_pushes);
    tcase_add_test(tests, a_new_modulus_scales_the_inclusions_and_the_default_damping);
    tcase_add_test(tests, conditions_survive_a_greater_capacity);
    tcase_add_test(tests, a_body_says_whether_it_converged);
    tcase_add_loop_test(tests, a_solve_with_no_limit_ends_where_it_has_no_answer, 0, 4);
    tcase_add_loop_test(tests, a_compliance_query_changes_neither_this_answer_nor_the_next, 0, 4);
    tcase_add_test(tests, listed_nodes_have_the_displacements_of_a_dense_solve);
    tcase_add_loop_test(tests, a_falling_body_has_the_velocity_g_t, 0, 2);
    tcase_add_test(tests, a_released_anchor_is_not_anchored_until_a_restart);
}
