/* Inclusions and cavities whose effect is known in closed form. */
#include <stdio.h>

#include "inclusions/lumps.h"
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
    printf("the same material, Poisson ratio %g: %.2f%%\n", ratio, 100 * worst);
    ck_assert_double_lt(worst, 0.01);
    destroy_organ(&organs[0]);
    destroy_organ(&organs[1]);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_sphere_with_a_core_matches_its_closed_form_under_pressure, 0,
                        sizeof cored_spheres / sizeof cored_spheres[0]);
    tcase_add_loop_test(tests, an_inclusion_of_the_same_material_changes_nothing, 0, 2);
}
