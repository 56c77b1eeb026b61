/* Bodies whose answers are known in closed form. */
#include "mesh/mesh.h"
#include "support/organ.h"

static const double ratios[] = {-0.5, 0, 0.45, 0.5};
enum { RATIO_COUNT = sizeof ratios / sizeof ratios[0] };

static const double pressure = 100;

static vec3 times(const double tensor[9], vec3 x)
{
    return (vec3){vec3_dot(vec3_load(tensor), x), vec3_dot(vec3_load(tensor + 3), x),
                  vec3_dot(vec3_load(tensor + 6), x)};
}

/* A third of the outward area of each triangle round a node, of those that lie within a radius. */
static vec3 *area_normals(const organ *o, double radius)
{
    const surface *const shape = &hssbem_model_mesh(o->model)->surface;
    vec3 *const normals = TEST_ARRAY(o->count, vec3);
    for (size_t k = 0; k < 3 * shape->triangle_count; k++) {
        const uint32_t v = shape->triangles[k / 3].corners[k % 3];
        const bool is_inside = vec3_length(shape->vertices[v]) < radius;
        normals[v] = vec3_add_scaled(normals[v], is_inside / 3.0, surface_area_normal(shape, k / 3));
    }
    return normals;
}

typedef struct linear_field {
    vec3 *displacements;
    vec3 *forces;
    double energy;
} linear_field;

/* A uniform stress in a unit cube, its strain by Hooke's law, and a rigid motion. */
static linear_field make_field(const organ *o, double poisson)
{
    static const double stress[9] = {30, 10, -20, 10, -50, 15, -20, 15, 40};
    const double trace = stress[0] + stress[4] + stress[8];
    linear_field field = {TEST_ARRAY(o->count, vec3), area_normals(o, HUGE_VAL), 0};
    double strain[9];
    for (size_t k = 0; k < 9; k++) {
        strain[k] = ((1 + poisson) * stress[k] - (k % 4 == 0) * fmin(poisson, 0.4999) * trace) / ORGAN_YOUNG;
        field.energy += strain[k] * stress[k] / 2;
    }
    for (size_t i = 0; i < o->count; i++) {
        const vec3 rigid = vec3_add((vec3){0.01, 0, -0.02}, vec3_cross((vec3){0.01, 0.02, 0}, o->positions[i]));
        field.displacements[i] = vec3_add(rigid, times(strain, o->positions[i]));
        field.forces[i] = times(stress, field.forces[i]);
    }
    return field;
}

/* One face follows the field, as moving anchors or as given displacements, and the rest carry its tractions. */
START_TEST(a_cube_takes_on_a_linear_field)
{
    const double poisson = ratios[_i % RATIO_COUNT];
    organ o = make_organ(box_mesh((vec3){1, 1, 1}, 4, 4, 4),
                         (organ_recipe){poisson, _i < RATIO_COUNT ? -0.5 : NO_ANCHORS, 1e-4, NULL});
    const linear_field field = make_field(&o, poisson);
    node_load *const loads = TEST_ARRAY(o.count, node_load);
    for (size_t i = 0; i < o.count; i++) {
        loads[i] = (node_load){o.positions[i].x == -0.5, field.displacements[i], .force = field.forces[i]};
    }
    solve_loads(&o, loads);
    double energy;
    ASSERT_OK(hssbem_body_get_strain_energy(o.body, &energy));
    ck_assert_double_lt(relative_error(3 * o.count, &o.displacements->x, &field.displacements->x), 2e-4);
    ck_assert_double_lt(relative_error(3 * o.count, &o.forces->x, &field.forces->x), 5e-4);
    ck_assert_double_eq_tol(energy / field.energy, 1, 5e-4);
    destroy_organ(&o);
}
END_TEST

START_TEST(a_cube_of_nothing_but_anchors_gives_the_tractions_of_a_linear_field)
{
    organ o = make_organ(box_mesh((vec3){1, 1, 1}, 4, 4, 4), (organ_recipe){.poisson = 0.3, .anchored_below = 1});
    const linear_field field = make_field(&o, 0.3);
    for (uint32_t i = 0; i < o.count; i++) {
        ASSERT_OK(hssbem_body_set_displacements(o.body, 1, &i, &field.displacements[i].x));
    }
    solve_organ(&o);
    ck_assert_double_lt(relative_error(3 * o.count, &o.forces->x, &field.forces->x), 0.01);
    destroy_organ(&o);
}
END_TEST

/* Pushes the surface within a radius outwards. Springs of a millionth of the tissue's stiffness stop any drift. */
static void inflate(const organ *o, double radius)
{
    const vec3 *const normals = area_normals(o, radius);
    node_load *const loads = TEST_ARRAY(o->count, node_load);
    for (size_t i = 0; i < o->count; i++) {
        loads[i].force = vec3_scale(pressure, normals[i]);
        set_isotropic(&loads[i], 1e-6 * ORGAN_YOUNG);
    }
    solve_loads(o, loads);
}

START_TEST(a_sphere_under_pressure_changes_its_volume_by_the_bulk_modulus)
{
    organ o = make_organ(sphere_mesh(1, 300), (organ_recipe){.poisson = ratios[_i], .anchored_below = NO_ANCHORS});
    inflate(&o, HUGE_VAL);
    const double strain = pressure * (1 - 2 * ratios[_i]) / ORGAN_YOUNG;
    double square = 0;
    for (size_t i = 0; i < o.count; i++) {
        square += pow(vec3_distance(o.displacements[i], vec3_scale(strain, o.positions[i])), 2);
    }
    /* A ratio of 0.5 is computed as 0.4999, which leaves a strain of 2e-4 pressure / young. */
    ck_assert_double_lt(sqrt(square / (double)o.count),
                        ratios[_i] < 0.5 ? 0.01 * strain : 3e-4 * pressure / ORGAN_YOUNG);
    destroy_organ(&o);
}
END_TEST

/* The radius of the ball with the volume of a mesh. */
static double mean_radius(const hssbem_mesh *mesh)
{
    double volume = 0;
    for (size_t t = 0; t < mesh->surface.triangle_count; t++) {
        volume += vec3_dot(surface_centroid(&mesh->surface, t), surface_area_normal(&mesh->surface, t)) / 3;
    }
    return cbrt(3 * volume / (4 * HSB_PI));
}

/* Lame:  u = p a^3 / (E (b^3 - a^3)) ((1 - 2 nu) r + (1 + nu) b^3 / (2 r^2)). Both shells are given facing outwards. */
START_TEST(a_hollow_sphere_under_inner_pressure_follows_lame)
{
    const double nu = ratios[_i];
    hssbem_mesh *const outer = sphere_mesh(1, 300);
    hssbem_mesh *const inner = sphere_mesh(0.5, 500);
    const size_t outer_count = hssbem_mesh_vertex_count(outer);
    const double a = mean_radius(inner);
    const double b = mean_radius(outer);
    organ o = make_organ(joined_mesh(outer, inner, (vec3){0, 0, 0}),
                         (organ_recipe){.poisson = nu, .anchored_below = NO_ANCHORS});
    inflate(&o, 0.75);
    vec3 *const expected = TEST_ARRAY(o.count, vec3);
    for (size_t i = 0; i < o.count; i++) {
        const double r = i < outer_count ? b : a;
        const double u = pressure * pow(a, 3) / (ORGAN_YOUNG * (pow(b, 3) - pow(a, 3))) *
                         ((1 - 2 * nu) * r + (1 + nu) * pow(b, 3) / (2 * r * r));
        expected[i] = vec3_scale(u, vec3_unit(o.positions[i]));
    }
    ck_assert_double_lt(relative_error(3 * o.count, &o.displacements->x, &expected->x), 0.02);
    destroy_organ(&o);
}
END_TEST

/* Both ends are anchors, so the force comes from the anchors' own block: 12 E I / L^3, less 2.4% for shear. */
START_TEST(a_beam_whose_ends_are_moved_apart_sideways_pushes_back_like_one)
{
    hssbem_mesh *const mesh = box_mesh((vec3){10, 1, 1}, 40, 3, 3);
    hssbem_builder *const builder = make_builder(hssbem_mesh_share(mesh), (organ_recipe){.anchored_below = -5});
    uint32_t far_end[16];
    size_t count = 0;
    for (uint32_t v = 0; v < mesh->surface.vertex_count; v++) {
        if (mesh->surface.vertices[v].x == 5) {
            far_end[count++] = v;
        }
    }
    ASSERT_OK(hssbem_builder_fix(builder, count, far_end));
    organ o = build_organ(builder);
    for (size_t i = 0; i < count; i++) {
        ASSERT_OK(hssbem_body_set_displacements(o.body, 1, &far_end[i], (double[]){0, 0.1, 0}));
    }
    solve_organ(&o);
    double force = 0;
    for (size_t i = 0; i < count; i++) {
        force += o.forces[far_end[i]].y;
    }
    ck_assert_double_eq_tol(force / (0.1 * ORGAN_YOUNG / 1000 / 1.024), 1, 0.05);
    hssbem_mesh_destroy(mesh);
    destroy_organ(&o);
}
END_TEST

void add_tests(TCase *tests)
{
    use_linear_organs(tests);
    tcase_add_loop_test(tests, a_cube_takes_on_a_linear_field, 0, 2 * RATIO_COUNT);
    tcase_add_test(tests, a_cube_of_nothing_but_anchors_gives_the_tractions_of_a_linear_field);
    tcase_add_loop_test(tests, a_sphere_under_pressure_changes_its_volume_by_the_bulk_modulus, 0, RATIO_COUNT);
    ADD_SWEEP(tests, a_hollow_sphere_under_inner_pressure_follows_lame, RATIO_COUNT, RATIO_COUNT - 1);
    tcase_add_test(tests, a_beam_whose_ends_are_moved_apart_sideways_pushes_back_like_one);
}
