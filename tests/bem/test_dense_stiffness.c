/* The dense stiffness, against fields whose forces are known. */
#include <string.h>

#include "base/lapack.h"
#include "bem/dense_stiffness.h"
#include "mesh/solids.h"
#include "support/organ.h"

/* It destroys the mesh. */
static surface boundary_of(hssbem_mesh *mesh)
{
    arena memory = {0};
    solid_set found;
    ASSERT_OK(hsb_find_solids(&mesh->surface, &memory, &found));
    const surface made = found.solids[0].boundary;
    const surface copy = {
        made.vertex_count, made.triangle_count,
        memcpy(TEST_ARRAY(made.vertex_count, vec3), made.vertices, made.vertex_count * sizeof(vec3)),
        memcpy(TEST_ARRAY(made.triangle_count, triangle), made.triangles, made.triangle_count * sizeof(triangle))};
    hsb_arena_free(&memory);
    hssbem_mesh_destroy(mesh);
    return copy;
}

static surface bar(vec3 size, size_t along, size_t across)
{
    return boundary_of(box_mesh(size, along, across, across));
}

static surface hollow_cube(void)
{
    return boundary_of(
        joined_mesh(box_mesh((vec3){1, 1, 1}, 3, 3, 3), box_mesh((vec3){0.9, 0.5, 0.3}, 2, 2, 2), (vec3){0, 0.1, 0}));
}

static matrix test_matrix(size_t rows, size_t columns)
{
    return matrix_view(TEST_ARRAY(rows * columns, double), rows, columns);
}

static matrix stiffness_of(const surface *shape, double poisson)
{
    const matrix stiffness = test_matrix(3 * shape->vertex_count, 3 * shape->vertex_count);
    ASSERT_OK(hsb_dense_stiffness(shape, poisson, &(thread_pool){0}, stiffness));
    return stiffness;
}

/* A rigid motion, a shear and the stretch of a bar, whose stress is known at any Poisson ratio. */
static double linear_field_error(surface shape, double poisson)
{
    const size_t rows = 3 * shape.vertex_count;
    const matrix displacements = test_matrix(rows, 1);
    for (size_t v = 0; v < shape.vertex_count; v++) {
        const vec3 x = shape.vertices[v];
        const vec3 rigid = vec3_add((vec3){3, -2, 1}, vec3_cross((vec3){1, 2, -1}, x));
        vec3_store(vec3_add(rigid, (vec3){x.x + x.y, -poisson * x.y + 2 * x.z, -poisson * x.z}),
                   displacements.data + 3 * v);
    }
    vec3 *const expected = TEST_ARRAY(shape.vertex_count, vec3);
    for (size_t k = 0; k < 3 * shape.triangle_count; k++) {
        const vec3 n = surface_area_normal(&shape, k / 3);
        vec3 *const force = &expected[shape.triangles[k / 3].corners[k % 3]];
        *force = vec3_add_scaled(*force, 1.0 / 3, (vec3){2 * (1 + poisson) * n.x + n.y, n.x + 2 * n.z, 2 * n.y});
    }
    const matrix forces = test_matrix(rows, 1);
    hsb_multiply(1, stiffness_of(&shape, poisson), AS_IS, displacements, AS_IS, 0, forces);
    return relative_error(rows, forces.data, (const double *)expected);
}

START_TEST(linear_fields_on_a_cube_are_exact)
{
    static const double ratios[] = {-0.5, 0, 0.45, 0.4999};
    ck_assert_double_lt(linear_field_error(bar((vec3){1, 1, 1}, 6, 5), ratios[_i]), 3e-7);
}
END_TEST

START_TEST(so_they_are_on_slivers_thin_sheets_and_cavities)
{
    ck_assert_double_lt(linear_field_error(bar((vec3){60, 3, 3}, 1, 3), 0.45), 1e-7);
    ck_assert_double_lt(linear_field_error(bar((vec3){0.02, 1, 1}, 1, 4), 0.45), 1e-7);
    ck_assert_double_lt(linear_field_error(hollow_cube(), 0.45), 3e-7);
}
END_TEST

START_TEST(only_rigid_motions_take_no_energy)
{
    const surface shape = hollow_cube();
    const matrix stiffness = stiffness_of(&shape, 0.3);
    double *const energies = TEST_ARRAY(stiffness.rows, double);
    ASSERT_OK(hsb_eigen(stiffness, energies));
    ck_assert_double_gt(energies[stiffness.rows - 7], 1e-3 * energies[0]);
    ck_assert_double_lt(energies[stiffness.rows - 6], 1e-8 * energies[0]);
    ck_assert_double_gt(energies[stiffness.rows - 1], -1e-8 * energies[0]);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, linear_fields_on_a_cube_are_exact, 0, 4);
    tcase_add_test(tests, so_they_are_on_slivers_thin_sheets_and_cavities);
    tcase_add_test(tests, only_rigid_motions_take_no_energy);
}
