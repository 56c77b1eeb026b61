/* Inclusions and cavities whose effect is known in closed form. */
#include <stdio.h>

#include "inclusions/lumps.h"
#include "mesh/prepare/remesh.h"
#include "precompute/body_force.h"
#include "support/loadings.h"

static const double pressure = 100;
static const double poisson = 0.3;

enum { MOST_LAYERS = 3, TRIANGLES = 320 };

/* From the centre outwards; the last is the body. Only the first may be a cavity. */
typedef struct layered_sphere {
    size_t count;
    lump layers[MOST_LAYERS];
} layered_sphere;

typedef struct radial_state {
    double displacement;
    double stress;
} radial_state;

static relative_material material_of(lump layer)
{
    return (relative_material){shear_modulus(layer.contrast * ORGAN_YOUNG, layer.poisson),
                               fmin(layer.poisson, 0.5 - 1e-12), 0};
}

/* In a layer, u = A r + B / r^2 and the radial stress is 3 k A - 4 mu B / r^3. */
static radial_state carry_outwards(const layered_sphere *sphere, size_t last, radial_state state)
{
    for (size_t i = 1; i <= last; i++) {
        const relative_material material = material_of(sphere->layers[i]);
        const double k = 3 * bulk_modulus(material);
        const double mu = 4 * material.shear_modulus;
        const double from = sphere->layers[i - 1].radius;
        const double to = sphere->layers[i].radius;
        const double a = (state.stress + mu * state.displacement / from) / (k + mu);
        const double b = (state.displacement - a * from) * from * from;
        state = (radial_state){a * to + b / (to * to), k * a - mu * b / (to * to * to)};
    }
    return state;
}

/* On the outside of a layer, under a pressure on the body and one in its cavity. */
static radial_state solve_layers(const layered_sphere *sphere, size_t layer, double outside, double inside)
{
    const lump core = sphere->layers[0];
    const radial_state swollen = {core.radius, core.contrast > 0 ? 3 * bulk_modulus(material_of(core)) : 0};
    const radial_state pressed = {0, -inside};
    const double strain = -(outside + carry_outwards(sphere, sphere->count - 1, pressed).stress) /
                          carry_outwards(sphere, sphere->count - 1, swollen).stress;
    return carry_outwards(sphere, layer, (radial_state){strain * core.radius, strain * swollen.stress - inside});
}

static organ build_sphere(const layered_sphere *sphere)
{
    hssbem_builder *const builder =
        make_builder(sphere_mesh(1, TRIANGLES), (organ_recipe){poisson, NO_ANCHORS, 0, NULL});
    for (size_t i = 0; i + 1 < sphere->count; i++) {
        ASSERT_OK(add_lump(builder, sphere->layers[i]));
    }
    return build_organ(builder);
}

/* Springs of a millionth of the tissue's stiffness stop any drift. */
static void press(const organ *o, double outside)
{
    const surface *const shape = &o->model->mesh->surface;
    node_load *const loads = TEST_ARRAY(o->count, node_load);
    for (size_t k = 0; k < 3 * shape->triangle_count; k++) {
        node_load *const load = &loads[shape->triangles[k / 3].corners[k % 3]];
        load->force = vec3_add_scaled(load->force, -outside / 3, surface_area_normal(shape, k / 3));
        set_isotropic(load, 1e-6 * ORGAN_YOUNG);
    }
    solve_loads(o, loads);
}

/* Over the points at a radius. */
static double radial_error(size_t count, const vec3 *positions, const vec3 *displacements, double radius,
                           double expected)
{
    double square = 0;
    double found = 0;
    for (size_t i = 0; i < count; i++) {
        if (fabs(vec3_length(positions[i]) - radius) < 0.05) {
            square += vec3_squared_distance(displacements[i], vec3_scale(expected, vec3_unit(positions[i])));
            found++;
        }
    }
    return sqrt(square / found) / fabs(expected);
}

#define LAYER(radius, contrast, ratio)                                                                                 \
    {                                                                                                                  \
        radius, TRIANGLES, {0, 0, 0}, contrast, ratio, 0                                                               \
    }
#define BODY LAYER(1, 1, 0.3)

static const layered_sphere cored_spheres[] = {
    {2, {LAYER(0.6, 10, 0.3), BODY}},   {2, {LAYER(0.6, 0.1, 0.3), BODY}},
    {2, {LAYER(0.6, 1e4, 0.3), BODY}},  {2, {LAYER(0.6, 1e-3, 0.3), BODY}},
    {2, {LAYER(0.6, 1e-3, 0.5), BODY}}, {3, {LAYER(0.4, 0.01, 0.3), LAYER(0.7, 10, 0.45), BODY}},
};

START_TEST(a_sphere_with_a_core_matches_its_closed_form_under_pressure)
{
    const layered_sphere *const sphere = &cored_spheres[_i];
    organ o = build_sphere(sphere);
    press(&o, pressure);
    const double expected = solve_layers(sphere, sphere->count - 1, pressure, 0).displacement;
    const double without_core = -pressure * (1 - 2 * poisson) / ORGAN_YOUNG;
    ck_assert_double_gt(fabs(expected / without_core - 1), 0.25);
    const double error = radial_error(o.count, o.positions, o.displacements, 1, expected);
    printf("core %g times as stiff, Poisson ratio %g: %.2f%%\n", sphere->layers[0].contrast, sphere->layers[0].poisson,
           100 * error);
    ck_assert_double_lt(error, 0.02);
    destroy_organ(&o);
}
END_TEST

static double volume_of(lump ball)
{
    hssbem_mesh *const mesh = lump_mesh(ball);
    const double volume = hsb_enclosed_volume(&mesh->surface);
    hssbem_mesh_destroy(mesh);
    return volume;
}

/* Of a layer on the material outside it. An even pressure p does the work 3 p V on the displacement x. */
static double mean_pressure(const inner_state *state, lump layer)
{
    double work = 0;
    for (size_t i = 0; i < state->count; i++) {
        if (fabs(vec3_length(state->positions[i]) - layer.radius) < 0.05) {
            work += vec3_dot(state->forces[i], state->positions[i]);
        }
    }
    return work / (3 * volume_of(layer));
}

static const layered_sphere hollow_spheres[] = {{2, {LAYER(0.5, 0, 0), BODY}},
                                                {3, {LAYER(0.4, 0, 0), LAYER(0.7, 4, 0.3), BODY}}};

START_TEST(a_cavity_under_pressure_matches_lame)
{
    const layered_sphere *const sphere = &hollow_spheres[_i];
    organ o = build_sphere(sphere);
    ASSERT_OK(hssbem_body_set_cavity_pressure(o.body, 0, pressure));
    press(&o, 0);
    const inner_state inside = read_inner_state(&o, 0);
    double worst = radial_error(o.count, o.positions, o.displacements, 1,
                                solve_layers(sphere, sphere->count - 1, 0, pressure).displacement);
    for (size_t i = 0; i + 1 < sphere->count; i++) {
        const double radius = sphere->layers[i].radius;
        const radial_state expected = solve_layers(sphere, i, 0, pressure);
        worst = fmax(worst,
                     radial_error(inside.count, inside.positions, inside.displacements, radius, expected.displacement));
        worst = fmax(worst, fabs(mean_pressure(&inside, sphere->layers[i]) / expected.stress + 1));
    }
    double energy;
    ASSERT_OK(hssbem_body_get_strain_energy(o.body, &energy));
    const double stretch = solve_layers(sphere, 0, 0, pressure).displacement / sphere->layers[0].radius;
    const double work = pressure * 3 * stretch * volume_of(sphere->layers[0]) / 2;
    printf("a cavity under %zu layers: %.2f%%, energy %.2f%%\n", sphere->count - 1, 100 * worst,
           100 * (energy / work - 1));
    ck_assert_double_lt(worst, 0.02);
    ck_assert_double_eq_tol(energy, work, 0.02 * work);
    destroy_organ(&o);
}
END_TEST

/* Holds the nodes up to some x still, and solves under gravity alone. */
static void hang(const organ *o, double below, vec3 gravity)
{
    node_load *const loads = TEST_ARRAY(o->count, node_load);
    for (size_t i = 0; i < o->count; i++) {
        loads[i].is_given = !o->anchored[i] && o->positions[i].x <= below;
    }
    ASSERT_OK(hssbem_body_set_gravity(o->body, (double[]){gravity.x, gravity.y, gravity.z}));
    solve_loads(o, loads);
}

/* A bar is anchored, or floats and is held, at one end. */
START_TEST(a_dense_inclusion_and_a_cavity_change_the_weight)
{
    const lump stone = {0.3, 80, {0.5, 0, 0}, 30, 0.3, 5000};
    const lump bubble = {0.25, 40, {-0.3, 0, 0}, 0, 0, 0};
    const vec3 gravity = {0.02, 0, -0.01};
    organ organs[2];
    inner_state states[2];
    for (size_t k = 0; k < 2; k++) {
        hssbem_builder *const builder = make_builder(box_mesh((vec3){2, 1, 1}, 6, 3, 3),
                                                     (organ_recipe){0.45, k == 0 ? -0.99 : NO_ANCHORS, 1e-3, NULL});
        ASSERT_OK(add_lump(builder, stone));
        ASSERT_OK(add_lump(builder, bubble));
        ASSERT_OK(hssbem_builder_set_density(builder, 1000));
        organs[k] = build_organ(builder);
        hang(&organs[k], -0.99, gravity);
        states[k] = read_inner_state(&organs[k], 0);
        vec3 held = {0, 0, 0};
        vec3 carried = {0, 0, 0};
        for (size_t i = 0; i < organs[k].count; i++) {
            held = vec3_sub(held, organs[k].forces[i]);
        }
        for (size_t i = 0; i < states[k].count; i++) {
            carried = vec3_add(carried, states[k].forces[i]);
        }
        const double stone_volume = volume_of(stone);
        const vec3 weight = vec3_scale(1000 * (2 - volume_of(bubble)) + 4000 * stone_volume, gravity);
        const vec3 stone_weight = vec3_scale(5000 * stone_volume, gravity);
        ck_assert_double_lt(relative_error(3, &held.x, &weight.x), 1e-5);
        ck_assert_double_lt(relative_error(3, &carried.x, &stone_weight.x), 1e-4);
    }
    ck_assert_double_lt(relative_error(3 * organs[0].count, &organs[1].displacements->x, &organs[0].displacements->x),
                        2e-3);
    ck_assert_double_lt(relative_error(3 * states[0].count, &states[1].displacements->x, &states[0].displacements->x),
                        2e-3);
    ck_assert_double_lt(relative_error(3 * states[0].count, &states[1].forces->x, &states[0].forces->x), 2e-3);
    destroy_organ(&organs[0]);
    destroy_organ(&organs[1]);
}
END_TEST

/* With a Poisson ratio of 0, at s from the clamp it moves by (L s - s^2 / 2) density g / E. */
START_TEST(a_hanging_bar_carries_an_inclusion_of_its_own_material_along)
{
    hssbem_builder *const builder = make_builder(box_mesh((vec3){4, 1, 1}, 12, 3, 3), (organ_recipe){0, -2, 0, NULL});
    ASSERT_OK(hssbem_builder_set_density(builder, 1000));
    ASSERT_OK(hssbem_builder_set_refinement(builder, _i == 0 ? 0 : 0.02, 1000));
    ASSERT_OK(add_lump(builder, (lump){0.3, 80, {-0.5, 0, 0}, 1, 0, 0}));
    organ o = build_organ(builder);
    ck_assert_int_eq(o.model->parts->solved_triangle_count > o.model->mesh->surface.triangle_count, _i);
    hang(&o, -2, (vec3){0.01, 0, 0});
    const inner_state sides[2] = {{o.count, o.positions, o.displacements, NULL}, read_inner_state(&o, 0)};
    for (size_t k = 0; k < 2; k++) {
        vec3 *const expected = TEST_ARRAY(sides[k].count, vec3);
        for (size_t i = 0; i < sides[k].count; i++) {
            const double s = sides[k].positions[i].x + 2;
            expected[i].x = (4 * s - s * s / 2) * 1000 * 0.01 / ORGAN_YOUNG;
        }
        ck_assert_double_lt(relative_error(3 * sides[k].count, &sides[k].displacements->x, &expected->x), 0.01);
    }
    destroy_organ(&o);
}
END_TEST

START_TEST(an_inclusion_of_the_same_material_changes_nothing)
{
    const double ratio = _i == 0 ? 0.45 : 0.5;
    organ organs[2];
    for (size_t k = 0; k < 2; k++) {
        hssbem_builder *const builder = make_builder(crescent_mesh(500), (organ_recipe){ratio, -2.5, 0, NULL});
        if (k == 1) {
            ASSERT_OK(add_lump(builder, (lump){0.6, 160, {0, 0, 0}, 1, ratio, 0}));
        }
        ASSERT_OK(hssbem_builder_set_density(builder, 1000));
        organs[k] = build_organ(builder);
    }
    double worst = 0;
    for (loading kind = PUSH; kind < LOADING_COUNT; kind++) {
        const node_load *const loads = make_loading(&organs[0], kind, 0.1, kind);
        solve_loads(&organs[0], loads);
        solve_loads(&organs[1], loads);
        const answer_error error = compare_answers(&organs[1], &organs[0], loads);
        worst = fmax(worst, fmax(error.displacement, error.patch_force));
    }
    hang(&organs[0], -2.5, (vec3){0.01, 0.02, -0.03});
    hang(&organs[1], -2.5, (vec3){0.01, 0.02, -0.03});
    const double sag = relative_error(3 * organs[0].count, &organs[1].displacements->x, &organs[0].displacements->x);
    printf("the same material, Poisson ratio %g: %.2f%%, under gravity %.3f%%\n", ratio, 100 * worst, 100 * sag);
    ck_assert_double_lt(fmax(worst, sag), 0.01);
    destroy_organ(&organs[0]);
    destroy_organ(&organs[1]);
}
END_TEST

void add_tests(TCase *tests)
{
    use_linear_organs(tests);
    ADD_SWEEP(tests, a_sphere_with_a_core_matches_its_closed_form_under_pressure,
              sizeof cored_spheres / sizeof cored_spheres[0], 2, 4, 5);
    ADD_SWEEP(tests, a_cavity_under_pressure_matches_lame, 2, 1);
    tcase_add_test(tests, a_dense_inclusion_and_a_cavity_change_the_weight);
    tcase_add_loop_test(tests, a_hanging_bar_carries_an_inclusion_of_its_own_material_along, 0, 2);
    ADD_SWEEP(tests, an_inclusion_of_the_same_material_changes_nothing, 2, 1);
}
