/* Somigliana's identity against fields that are known in closed form. */
#include <stdlib.h>

#include "bem/interior.h"
#include "support/organ.h"

enum { POINT_COUNT = 19 };

static const double poissons[] = {0.3, 0.5};
static const char *const targets[] = {"plain", "avx2", "best"};

/* A rigid motion, a shear, and the particular solution for a weight b, whose stress is -(b.x) I. */
typedef struct known_field {
    double poisson;
    vec3 weight;
} known_field;

static const double shear[3][3] = {{0.2, 0.5, -0.1}, {0.5, -0.7, 0.3}, {-0.1, 0.3, 0.5}};

static vec3 shear_times(vec3 v)
{
    return (vec3){vec3_dot(vec3_load(shear[0]), v), vec3_dot(vec3_load(shear[1]), v), vec3_dot(vec3_load(shear[2]), v)};
}

static vec3 displacement_at(known_field known, vec3 x)
{
    const double give = (1 - 2 * known.poisson) / (2 * (1 + known.poisson));
    const vec3 sag = vec3_add_scaled(vec3_scale(-vec3_dot(known.weight, x), x), vec3_dot(x, x) / 2, known.weight);
    const vec3 rigid = vec3_add((vec3){1, -2, 0.5}, vec3_cross((vec3){0.3, 2, -1}, x));
    return vec3_add_scaled(vec3_add_scaled(rigid, 0.5, shear_times(x)), give, sag);
}

static void add_nodal_forces(known_field known, const surface *shape, vec3 *forces)
{
    for (size_t t = 0; t < shape->triangle_count; t++) {
        const vec3 normal = surface_area_normal(shape, t);
        for (size_t k = 0; k < 3; k++) {
            const vec3 x =
                vec3_add_scaled(vec3_scale(0.75, surface_centroid(shape, t)), 0.25, surface_corner(shape, t, k));
            vec3 *const force = &forces[shape->triangles[t].corners[k]];
            *force = vec3_add_scaled(*force, 1.0 / 3,
                                     vec3_add_scaled(shear_times(normal), -vec3_dot(known.weight, x), normal));
        }
    }
}

static matrix block_of(size_t rows, size_t columns)
{
    return matrix_view(TEST_ARRAY(rows * columns, double), rows, columns);
}

static void add_product(matrix block, const void *vector, double *sum)
{
    for (size_t j = 0; j < block.columns; j++) {
        for (size_t i = 0; i < block.rows; i++) {
            sum[i] += *matrix_at(block, i, j) * ((const double *)vector)[j];
        }
    }
}

static double *field_at(const surface *shape, known_field known, inner_field field, const vec3 *points)
{
    const size_t count = shape->vertex_count;
    vec3 *const displacements = TEST_ARRAY(count, vec3);
    vec3 *const forces = TEST_ARRAY(count, vec3);
    for (size_t v = 0; v < count; v++) {
        displacements[v] = displacement_at(known, shape->vertices[v]);
    }
    add_nodal_forces(known, shape, forces);
    const size_t rows = (size_t)field * POINT_COUNT;
    const interior_blocks blocks = {block_of(rows, 3 * count), block_of(rows, 3 * count), block_of(rows, 3)};
    arena memory = {0};
    wall around;
    ASSERT_OK(hsb_wall_create(shape, known.poisson, &memory, &around));
    ASSERT_OK(hsb_interior_blocks(&around, field, POINT_COUNT, points, blocks));
    hsb_arena_free(&memory);
    double *const values = TEST_ARRAY(rows, double);
    add_product(blocks.of_displacements, displacements, values);
    add_product(blocks.of_forces, forces, values);
    add_product(blocks.of_weight, &known.weight, values);
    return values;
}

START_TEST(a_sheared_turned_and_heavy_ball_has_its_closed_form_inside)
{
    setenv("HSSBEM_KERNELS", targets[_i / 2], 1);
    const known_field known = {poissons[_i % 2], {0.4, -1, 0.7}};
    hssbem_mesh *const mesh = sphere_mesh(1, 1200);
    vec3 points[POINT_COUNT];
    vec3 displacements[POINT_COUNT];
    double stresses[POINT_COUNT][6];
    for (size_t i = 0; i < POINT_COUNT; i++) {
        points[i] = vec3_scale(0.88 * (double)i / (POINT_COUNT - 1), mesh->surface.vertices[31 * i]);
        displacements[i] = displacement_at(known, points[i]);
        for (size_t k = 0; k < 3; k++) {
            stresses[i][k] = shear[k][k] - vec3_dot(known.weight, points[i]);
            stresses[i][3 + k] = shear[k][(k + 1) % 3];
        }
    }
    const double *const moved = field_at(&mesh->surface, known, INNER_DISPLACEMENT, points);
    const double *const stressed = field_at(&mesh->surface, known, INNER_STRESS, points);
    ck_assert_double_lt(relative_error((size_t)3 * POINT_COUNT, moved, (double *)displacements), 5e-4);
    ck_assert_double_lt(relative_error((size_t)6 * POINT_COUNT, stressed, (double *)stresses), 5e-3);
    hssbem_mesh_destroy(mesh);
    unsetenv("HSSBEM_KERNELS");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_sheared_turned_and_heavy_ball_has_its_closed_form_inside, 0, 6);
}
