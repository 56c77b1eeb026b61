/* The parts with which the hierarchical route measures its own error, the integrals that a build saves, and the
 * estimate of its cost. */
#include <stdlib.h>

#include "base/lapack.h"
#include "base/random.h"
#include "bem/galerkin.h"
#include "bem/galerkin_product.h"
#include "support/organ.h"

static matrix zeros(size_t rows, size_t columns)
{
    return matrix_view(TEST_ARRAY(rows * columns, double), rows, columns);
}

static matrix rows_of(const patch *piece, size_t kind, const matrix all[2])
{
    return kind == TRACTIONS ? matrix_point_rows(all[kind], piece->first_own, piece->own_count)
                             : matrix_point_rows(all[kind], piece->first_vertex, piece->vertex_count);
}

START_TEST(a_product_equals_that_of_the_assembled_blocks)
{
    enum { PATCH_COUNT = 3 };
    const double poisson = 0.3;
    arena memory = {0};
    hssbem_mesh *const mesh = crescent_mesh(300);
    const surface *const shape = &mesh->surface;
    patch patches[PATCH_COUNT] = {0};
    for (size_t p = 0; p < PATCH_COUNT; p++) {
        patches[p].first_vertex = p * shape->vertex_count / PATCH_COUNT;
        patches[p].vertex_count = (p + 1) * shape->vertex_count / PATCH_COUNT - patches[p].first_vertex;
    }
    ASSERT_OK(hsb_fill_patches(shape, PATCH_COUNT, patches, &memory));
    matrix x[2], got[2], expected[2];
    uint64_t seed = 1;
    for (size_t kind = 0; kind < 2; kind++) {
        x[kind] = zeros(3 * (kind == TRACTIONS ? shape->triangle_count : shape->vertex_count), PRODUCT_COLUMNS);
        got[kind] = zeros(x[kind].rows, PRODUCT_COLUMNS);
        expected[kind] = zeros(x[kind].rows, PRODUCT_COLUMNS);
        for (size_t i = 0; i < x[kind].rows * PRODUCT_COLUMNS; i++) {
            x[kind].data[i] = random_signed(&seed);
        }
    }
    for (size_t pair = 0; pair < (size_t)PATCH_COUNT * PATCH_COUNT; pair++) {
        const patch *const rows = &patches[pair / PATCH_COUNT];
        const patch *const columns = &patches[pair % PATCH_COUNT];
        galerkin_block block;
        for (size_t k = 0; k < 4; k++) {
            block.parts[k / 2][k % 2] = zeros(rows_of(rows, k / 2, x).rows, rows_of(columns, k % 2, x).rows);
        }
        hsb_galerkin_block(HSB_FOR_TARGET(hsb_pair_kernels, hsb_cpu_target()), poisson, rows, columns, &block);
        for (size_t k = 0; k < 4; k++) {
            hsb_multiply(1, block.parts[k / 2][k % 2], AS_IS, rows_of(columns, k % 2, x), AS_IS, 1,
                         rows_of(rows, k / 2, expected));
        }
    }
    /* The blocks integrated every pair afresh, and the product recalls the near ones. */
    ASSERT_OK(hsb_find_near_pairs(shape, &(thread_pool){0}, &memory, &patches[0].near));
    patches[1].near = patches[2].near = patches[0].near;
    ASSERT_OK(hsb_galerkin_product(poisson, PATCH_COUNT, patches, x, &(thread_pool){0}, got));
    for (size_t kind = 0; kind < 2; kind++) {
        ck_assert_double_lt(relative_error(x[kind].rows * PRODUCT_COLUMNS, got[kind].data, expected[kind].data), 1e-12);
    }
    hssbem_mesh_destroy(mesh);
    hsb_arena_free(&memory);
}
END_TEST

/* The triangles of this stretched box are long, so most are near each other. */
START_TEST(a_table_that_is_cut_short_still_gives_every_pair)
{
    arena memory = {0};
    hssbem_mesh *const mesh = box_mesh((vec3){1, 1, 1}, 12, 12, 12);
    surface shape = mesh->surface;
    vec3 *const points = TEST_ARRAY(shape.vertex_count, vec3);
    for (size_t v = 0; v < shape.vertex_count; v++) {
        points[v] = (vec3){4 * shape.vertices[v].x, shape.vertices[v].y, shape.vertices[v].z};
    }
    shape.vertices = points;
    near_pairs known;
    ASSERT_OK(hsb_find_near_pairs(&shape, &(thread_pool){0}, &memory, &known));
    const pair_kernels *const kernels = HSB_FOR_TARGET(hsb_pair_kernels, hsb_cpu_target());
    size_t near_count = 0;
    for (size_t i = 0; i < shape.triangle_count; i++) {
        const panel one = hsb_panel(&shape, i);
        for (size_t j = 0; j <= i; j++) {
            const panel other = hsb_panel(&shape, j);
            if (panels_are_near(&one, &other) && near_count++ % 97 == 0) {
                const pair_integrals got = hsb_near_pair(&known, kernels, &one, i, &other, j);
                const pair_integrals expected = hsb_integrate_near_pair(kernels, &one, &other);
                ck_assert_mem_eq(&got, &expected, sizeof got);
            }
        }
    }
    ck_assert_uint_lt(known.starts[shape.triangle_count], near_count);
    hssbem_mesh_destroy(mesh);
    hsb_arena_free(&memory);
}
END_TEST

START_TEST(far_points_see_a_panel_nearly_as_the_closed_forms_do)
{
    enum { GROUP_COUNT = 19 };
    const vec3 corners[3] = {{0, 0, 0}, {0.1, 0, 0.01}, {0.03, 0.07, 0}};
    const panel face = hsb_panel(&(surface){3, 1, corners, &(triangle){{0, 1, 2}}}, 0);
    point_group groups[GROUP_COUNT];
    uint64_t seed = 1;
    for (size_t k = 0; k < (size_t)GROUP_COUNT * GROUP_SIZE * 3; k++) {
        point_group *const group = &groups[k / 3 / GROUP_SIZE];
        /* The first group is near. */
        group->points[k % 3][k / 3 % GROUP_SIZE] = (group == groups ? 0.1 : 0.3) + 0.05 * random_signed(&seed);
        group->normals[k % 3][k / 3 % GROUP_SIZE] = 2 + random_signed(&seed);
    }
    const pair_kernels *const kernels = HSB_FOR_TARGET(hsb_pair_kernels, hsb_cpu_target());
    const point_integrals got = kernels->sum_points(&face, 5, GROUP_COUNT, groups);
    const point_integrals expected = kernels->sum_points(&face, HUGE_VAL, GROUP_COUNT, groups);
    for (size_t axis = 0; axis < 3; axis++) {
        const double error = relative_error(POINT_INTEGRAL_COUNT, got.of[axis], expected.of[axis]);
        ck_assert(error > 0 && error < 5e-7);
    }
}
END_TEST

typedef struct ledger {
    size_t held;
    size_t peak;
} ledger;

static void *lend(void *context, size_t size)
{
    ledger *const book = context;
    book->held += size;
    book->peak = book->held > book->peak ? book->held : book->peak;
    return malloc(size);
}

static void take_back(void *context, void *memory, size_t size)
{
    ((ledger *)context)->held -= size;
    free(memory);
}

START_TEST(the_estimate_foresees_the_memory_of_refinement)
{
    hssbem_builder *const builder =
        make_builder(box_mesh((vec3){1, 1, 0.05}, 4, 4, 1), (organ_recipe){0.3, -0.49, 0, NULL});
    size_t bytes, limited;
    ASSERT_OK(hssbem_builder_set_refinement(builder, 0.05, 600));
    ASSERT_OK(hssbem_builder_estimate(builder, NULL, &bytes));
    ledger book = {0};
    hssbem_model *model;
    ASSERT_OK(hssbem_set_allocator(lend, take_back, &book));
    ASSERT_OK(hssbem_model_build(builder, &model));
    ck_assert_uint_gt(hssbem_model_solved_triangle_count(model), 500);
    hssbem_model_destroy(model);
    ASSERT_OK(hssbem_set_allocator(NULL, NULL, NULL));
    ck_assert_msg(bytes < 2 * book.peak && book.peak < 2 * bytes, "%zu bytes against %zu", bytes, book.peak);

    /* Refinement stops where the memory ends, and so does its estimate. */
    ASSERT_OK(hssbem_builder_set_memory_limit(builder, bytes / 2));
    ASSERT_OK(hssbem_builder_estimate(builder, NULL, &limited));
    ck_assert_uint_le(limited, bytes / 2);
    hssbem_builder_destroy(builder);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_product_equals_that_of_the_assembled_blocks);
    tcase_add_test(tests, a_table_that_is_cut_short_still_gives_every_pair);
    tcase_add_test(tests, far_points_see_a_panel_nearly_as_the_closed_forms_do);
    tcase_add_test(tests, the_estimate_foresees_the_memory_of_refinement);
}
