/* Models with inclusions against one dense system over all surfaces. */
#include "base/lapack.h"
#include "bem/dense_stiffness.h"
#include "inclusions/lumps.h"
#include "support/loadings.h"

typedef struct example {
    const compliance_route *route;
    double anchored_below;
    double contrast;
    double gap; /* between the large inclusion and the surface, whose edges are 0.25 long */
} example;

static const example examples[] = {
    {&hsb_dense_route, -0.99, 10, 0.15},          {&hsb_hierarchical_route, -0.99, 1e3, 0.02},
    {&hsb_dense_route, NO_ANCHORS, 1e-3, 0.15},   {&hsb_hierarchical_route, NO_ANCHORS, 0.1, 0.1},
    {&hsb_hierarchical_route, HUGE_VAL, 10, 0.1},
};

static const double poisson = 0.45;

/* The first has the second as its core. The last is a cavity. */
enum { LUMP_COUNT = 4 };
static const size_t parents[LUMP_COUNT] = {LUMP_COUNT, 0, LUMP_COUNT, LUMP_COUNT};

/* The surfaces of the lumps, and last the body's, whose vertices are numbered first. */
typedef struct whole_system {
    hssbem_mesh *meshes[LUMP_COUNT + 1];
    size_t first_vertices[LUMP_COUNT + 1];
    size_t vertex_count;
    vec3 *positions;
    matrix stiffness;
    matrix outside; /* the rows of each lump's vertices, from the material around it alone */
} whole_system;

static matrix test_matrix(size_t rows, size_t columns)
{
    return matrix_view(TEST_ARRAY(rows * columns, double), rows, columns);
}

static void add_material(const whole_system *system, size_t region, double young, double ratio)
{
    vec3 *const vertices = TEST_ARRAY(system->vertex_count, vec3);
    size_t *const numbers = TEST_ARRAY(system->vertex_count, size_t);
    bool *const is_inner = TEST_ARRAY(system->vertex_count, bool);
    triangle *const triangles = TEST_ARRAY(2 * system->vertex_count, triangle);
    surface boundary = {0, 0, vertices, triangles};
    for (size_t s = 0; s <= LUMP_COUNT; s++) {
        const surface *const shape = &system->meshes[s]->surface;
        if (s != region && (s == LUMP_COUNT || parents[s] != region)) {
            continue;
        }
        for (size_t t = 0; t < shape->triangle_count; t++) {
            const triangle moved = triangle_shifted(shape->triangles[t], (uint32_t)boundary.vertex_count);
            triangles[boundary.triangle_count++] = s == region ? moved : triangle_turned(moved);
        }
        for (size_t v = 0; v < shape->vertex_count; v++) {
            numbers[boundary.vertex_count] = system->first_vertices[s] + v;
            is_inner[boundary.vertex_count] = s != region;
            vertices[boundary.vertex_count++] = shape->vertices[v];
        }
    }
    const matrix own = test_matrix(3 * boundary.vertex_count, 3 * boundary.vertex_count);
    ASSERT_OK(hsb_dense_stiffness(&boundary, ratio, &(thread_pool){0}, own));
    for (size_t j = 0; j < own.columns; j++) {
        for (size_t i = 0; i < own.rows; i++) {
            const double entry = shear_modulus(young, ratio) * *matrix_at(own, i, j);
            *matrix_at(system->stiffness, 3 * numbers[i / 3] + i % 3, 3 * numbers[j / 3] + j % 3) += entry;
            *matrix_at(system->outside, 3 * numbers[i / 3] + i % 3, 3 * numbers[j / 3] + j % 3) +=
                is_inner[i / 3] ? entry : 0;
        }
    }
}

static whole_system assemble(const organ *o, const lump lumps[LUMP_COUNT])
{
    whole_system system = {.meshes[LUMP_COUNT] = hssbem_mesh_share(o->model->mesh), .vertex_count = o->count};
    for (size_t s = 0; s < LUMP_COUNT; s++) {
        system.meshes[s] = lump_mesh(lumps[s]);
        system.first_vertices[s] = system.vertex_count;
        system.vertex_count += system.meshes[s]->surface.vertex_count;
    }
    system.stiffness = test_matrix(3 * system.vertex_count, 3 * system.vertex_count);
    system.outside = test_matrix(3 * system.vertex_count, 3 * system.vertex_count);
    system.positions = TEST_ARRAY(system.vertex_count, vec3);
    add_material(&system, LUMP_COUNT, ORGAN_YOUNG, poisson);
    for (size_t s = 0; s + 1 < LUMP_COUNT; s++) {
        add_material(&system, s, lumps[s].contrast * ORGAN_YOUNG, lumps[s].poisson);
    }
    for (size_t s = 0; s <= LUMP_COUNT; s++) {
        for (size_t v = 0; v < system.meshes[s]->surface.vertex_count; v++) {
            system.positions[system.first_vertices[s] + v] = system.meshes[s]->surface.vertices[v];
        }
        hssbem_mesh_destroy(system.meshes[s]);
    }
    return system;
}

/* The displacements of all vertices under a unit displacement of each row of the body's surface. */
static matrix find_extension(const whole_system *system, size_t outer_rows)
{
    const size_t rows = system->stiffness.rows - outer_rows;
    const matrix extension = test_matrix(system->stiffness.rows, outer_rows);
    const matrix inner = test_matrix(rows, rows);
    hsb_matrix_copy(matrix_block(system->stiffness, outer_rows, outer_rows, rows, rows), inner);
    hsb_matrix_add(-1, matrix_block(system->stiffness, outer_rows, 0, rows, outer_rows),
                   matrix_rows(extension, outer_rows, rows));
    ASSERT_OK(hsb_solve_general(inner, matrix_rows(extension, outer_rows, rows)));
    for (size_t i = 0; i < outer_rows; i++) {
        *matrix_at(extension, i, i) = 1;
    }
    return extension;
}

/* The errors of the hidden displacements and forces, beside the 2-norms of those of all vertices. */
static void compare_inside(const organ *o, const whole_system *system, matrix extension, const organ *expected,
                           double errors[2])
{
    const matrix displacements = test_matrix(extension.rows, 1);
    const matrix forces = test_matrix(extension.rows, 1);
    hsb_multiply(1, extension, AS_IS, matrix_view(&expected->displacements->x, 3 * o->count, 1), AS_IS, 0,
                 displacements);
    hsb_multiply(1, system->outside, AS_IS, displacements, AS_IS, 0, forces);
    hsb_matrix_copy(matrix_view(&expected->forces->x, 3 * o->count, 1), forces);
    const inner_state state = read_inner_state(o, 0);
    ck_assert_uint_eq(state.count, system->vertex_count - o->count);
    errors[0] = errors[1] = 0;
    for (size_t i = 0; i < state.count; i++) {
        size_t v = o->count;
        while (v + 1 < system->vertex_count && vec3_distance(system->positions[v], state.positions[i]) > 1e-9) {
            v++;
        }
        errors[0] += vec3_squared_distance(state.displacements[i], vec3_load(displacements.data + 3 * v));
        errors[1] += vec3_squared_distance(state.forces[i], vec3_load(forces.data + 3 * v));
    }
    errors[0] = sqrt(errors[0] / hsb_matrix_square(displacements));
    errors[1] = sqrt(errors[1] / hsb_matrix_square(forces));
}

START_TEST(every_load_is_within_the_tolerance_inside_and_out)
{
    const example *const e = &examples[_i];
    const vec3 centre = {0.3, 0, 0.2 - e->gap};
    const lump lumps[LUMP_COUNT] = {{0.3, 80, centre, e->contrast, 0.49, 0},
                                    {0.12, 20, centre, 3, 0.2, 0},
                                    {0.15, 32, {-0.4, 0.2, 0}, 0.3, 0.3, 0},
                                    {0.15, 20, {-0.4, -0.2, -0.2}, 0, 0, 0}};
    hssbem_builder *const builder =
        make_builder(box_mesh((vec3){2, 1, 1}, 8, 4, 4), (organ_recipe){poisson, e->anchored_below, 0, e->route});
    for (size_t s = 0; s < LUMP_COUNT; s++) {
        ASSERT_OK(add_lump(builder, lumps[_i % 2 == 0 ? s : LUMP_COUNT - 1 - s]));
    }
    organ o = build_organ(builder);
    const whole_system system = assemble(&o, lumps);
    const matrix extension = find_extension(&system, 3 * o.count);
    const matrix stiffness = test_matrix(3 * o.count, 3 * o.count);
    hsb_multiply(1, matrix_rows(system.stiffness, 0, 3 * o.count), AS_IS, extension, AS_IS, 0, stiffness);

    const double tolerance = hssbem_model_tolerance(o.model);
    for (loading kind = e->anchored_below > 1 ? ANCHORS_STRAIN : PUSH; kind < LOADING_COUNT; kind++) {
        for (size_t seed = 0; seed < 2; seed++) {
            const node_load *const loads = make_loading(&o, kind, seed == 0 ? 0.03 : 0.6, 2 * kind + seed);
            const organ expected = solve_densely(&o, stiffness, loads);
            solve_loads(&o, loads);
            const answer_error error = compare_answers(&o, &expected, loads);
            double inside[2];
            compare_inside(&o, &system, extension, &expected, inside);
            ck_assert_msg(fmax(error.displacement, error.patch_force) < tolerance &&
                              fmax(inside[0], inside[1]) < tolerance,
                          "%s: displacement %g, force %g; inside %g and %g", loading_names[kind], error.displacement,
                          error.patch_force, inside[0], inside[1]);
        }
    }
    destroy_organ(&o);
}
END_TEST

/* The points over it are far stiffer than those over a cavity would be. */
START_TEST(a_rigid_block_just_under_the_surface_keeps_the_tolerance)
{
    hssbem_mesh *const block_mesh = box_mesh((vec3){1.7, 0.98, 0.98}, 8, 4, 4);
    organ organs[2];
    for (size_t k = 0; k < 2; k++) {
        hssbem_builder *const builder = make_builder(box_mesh((vec3){2, 1, 1}, 10, 5, 5),
                                                     (organ_recipe){poisson, -0.99, k == 0 ? 1e-2 : 1e-5, NULL});
        ASSERT_OK(hssbem_builder_add_inclusion(builder, block_mesh, 1e4 * ORGAN_YOUNG, 0.3, 0));
        organs[k] = build_organ(builder);
    }
    for (loading kind = PUSH; kind < LOADING_COUNT; kind++) {
        const node_load *const loads = make_loading(&organs[0], kind, 0.4, kind);
        solve_loads(&organs[0], loads);
        solve_loads(&organs[1], loads);
        const answer_error error = compare_answers(&organs[0], &organs[1], loads);
        ck_assert_msg(fmax(error.displacement, error.patch_force) < 1e-2, "%s: displacement %g, force %g",
                      loading_names[kind], error.displacement, error.patch_force);
    }
    destroy_organ(&organs[0]);
    destroy_organ(&organs[1]);
    hssbem_mesh_destroy(block_mesh);
}
END_TEST

void add_tests(TCase *tests)
{
    use_linear_organs(tests);
    ADD_SWEEP(tests, every_load_is_within_the_tolerance_inside_and_out, sizeof examples / sizeof examples[0], 1, 2);
    tcase_add_test(tests, a_rigid_block_just_under_the_surface_keeps_the_tolerance);
}
