/* ULV factors and deflation, on a singular matrix that couples points along a helix and is not quite symmetric. */
#include <string.h>

#include "base/lapack.h"
#include "base/random.h"
#include "hss/deflation.h"
#include "hss/ulv.h"
#include "support/support.h"

enum { LEAF_SIZE = 16, SHAPE_COUNT = 48 };

typedef struct example {
    arena memory;
    size_t count;
    cluster_tree tree;
    vec3 *points; /* in its order */
    matrix a;
    singular_pairs softest;
    ulv_factors factors;
    size_t *rows; /* in a padded vector */
    size_t padded_rows;
} example;

static void couple(const vec3 *points, matrix a)
{
    uint64_t seed = 1;
    for (size_t row = 0; row < a.rows; row++) {
        for (size_t column = 0; column < a.rows; column++) {
            const vec3 r = vec3_sub(points[row / 3], points[column / 3]);
            const double along = vec3_component(vec3_unit(r), row % 3) * vec3_component(vec3_unit(r), column % 3);
            const double spring =
                row / 3 == column / 3 ? 0 : ((row % 3 == column % 3) + along) / pow(vec3_length(r), 3);
            const double skewed = spring * (1 + 0.03 * random_signed(&seed));
            *matrix_at(a, row, column) -= skewed;
            *matrix_at(a, row, row / 3 * 3 + column % 3) += skewed;
        }
    }
}

/* The first `front` points are set apart from the others, so that a short leaf lies in the middle. */
static example *make_example(size_t count, size_t front)
{
    example *const e = TEST_ARRAY(1, example);
    vec3 *const points = TEST_ARRAY(count, vec3);
    bool *const apart = TEST_ARRAY(count, bool);
    uint32_t *const order = TEST_ARRAY(count, uint32_t);
    for (size_t i = 0; i < count; i++) {
        points[i] = (vec3){0.1 * (double)i, 1.5 * cos(0.66 * (double)i), 1.5 * sin(0.66 * (double)i)};
        apart[i] = i >= front;
    }
    ASSERT_OK(hsb_cluster_tree_build(count, points, apart, LEAF_SIZE, &e->memory, &e->tree, order));
    e->count = count;
    e->a = matrix_allocate(&e->memory, 3 * count, 3 * count);
    e->points = TEST_ARRAY(count, vec3);
    for (size_t i = 0; i < count; i++) {
        e->points[i] = points[order[i]];
    }
    couple(e->points, e->a);

    const size_t shape_count = size_min(SHAPE_COUNT, e->a.rows);
    ASSERT_OK(hsb_softest_pairs(e->a, shape_count, shape_count / 3, 1e-6,
                                matrix_allocate(&e->memory, e->a.rows, e->a.rows), &(thread_pool){0}, &e->memory,
                                &e->softest));
    const matrix shapes = matrix_allocate(&e->memory, e->a.rows, shape_count);
    double weights[SHAPE_COUNT];
    for (size_t j = 0; j < shape_count; j++) {
        weights[j] = 1 / e->softest.values[size_max(j, 3)];
    }
    hsb_matrix_copy(e->softest.right, shapes);
    hsb_matrix_scale(NULL, shapes, weights);
    ASSERT_OK(hsb_ulv_factor(e->a, &e->tree, shapes, 3, &e->memory, &e->factors));

    e->rows = TEST_ARRAY(e->a.rows, size_t);
    for (size_t row = 0; row < e->a.rows; row++) {
        const size_t leaf = e->factors.point_leaves[row / 3];
        e->rows[row] = e->factors.clusters[leaf].first_row + row - 3 * (size_t)e->tree.clusters[leaf].first;
    }
    e->padded_rows = size_round_up(e->rows[e->a.rows - 1] + 1, PANEL_ROWS);
    return e;
}

static float *padded(const example *e, const double *vector)
{
    float *const result = TEST_ARRAY(e->padded_rows, float);
    for (size_t row = 0; row < e->a.rows; row++) {
        result[e->rows[row]] = (float)vector[row];
    }
    return result;
}

static double *unpadded(const example *e, const float *vector)
{
    double *const result = TEST_ARRAY(e->a.rows, double);
    for (size_t row = 0; row < e->a.rows; row++) {
        result[row] = (double)vector[e->rows[row]];
    }
    return result;
}

static double *solve(const example *e, ulv_solver *solver, const double *b)
{
    float *const x = TEST_ARRAY(e->padded_rows, float);
    ck_assert(hsb_ulv_update(solver));
    hsb_ulv_solve(solver, padded(e, b), x);
    return unpadded(e, x);
}

static point_matrix spring_at(size_t point, float stiffness)
{
    const float skew = stiffness * (float)(point % 3) / 3;
    return (point_matrix){{{stiffness, skew, 0}, {skew, stiffness, 0}, {0, 0, 2 * stiffness}}};
}

/* a += factor K */
static void add_springs(const ulv_solver *solver, double factor, matrix a)
{
    for (size_t i = 0; i < 3 * a.rows; i++) {
        const size_t row = i / 3;
        *matrix_at(a, row, row / 3 * 3 + i % 3) += factor * (double)solver->diagonal[row / 3].entries[row % 3][i % 3];
    }
}

static matrix identity(example *e)
{
    const matrix result = matrix_allocate(&e->memory, e->a.rows, e->a.rows);
    for (size_t i = 0; i < result.rows; i++) {
        *matrix_at(result, i, i) = 1;
    }
    return result;
}

/* The coarse form M, as the inverse of what the solver does with springs everywhere, less those springs. */
static matrix recover_coarse_form(example *e)
{
    ulv_solver solver;
    ASSERT_OK(hsb_ulv_solver_allocate(&e->factors, CPU_PLAIN, &e->memory, &solver));
    for (size_t point = 0; point < e->count; point++) {
        const point_matrix k = spring_at(point, 1);
        hsb_ulv_set(&solver, point, &k);
    }
    const matrix form = identity(e);
    const matrix inverse = identity(e);
    for (size_t j = 0; j < form.rows; j++) {
        memcpy(matrix_at(inverse, 0, j), solve(e, &solver, matrix_at(form, 0, j)), form.rows * sizeof(double));
    }
    ASSERT_OK(hsb_solve_general(inverse, form));
    add_springs(&solver, -1, form);
    return form;
}

static double *random_vector(size_t size, uint64_t *seed)
{
    double *const vector = TEST_ARRAY(size, double);
    for (size_t i = 0; i < size; i++) {
        vector[i] = 0.5 + random_signed(seed);
    }
    return vector;
}

static double *solve_with_lapack(example *e, matrix a, const ulv_solver *solver, const double *b)
{
    const matrix system = matrix_allocate(&e->memory, a.rows, a.rows);
    double *const x = memcpy(TEST_ARRAY(a.rows, double), b, a.rows * sizeof(double));
    hsb_matrix_copy(a, system);
    add_springs(solver, 1, system);
    ASSERT_OK(hsb_solve_general(system, matrix_view(x, a.rows, 1)));
    return x;
}

static const size_t shapes_of_trees[][2] = {{3, 3}, {17, 17}, {40, 2}, {150, 131}};

START_TEST(updates_add_k_to_one_matrix_that_is_close_to_the_given_one)
{
    example *const e = make_example(shapes_of_trees[_i][0], shapes_of_trees[_i][1]);
    const matrix form = recover_coarse_form(e);
    for (cpu_target target = CPU_PLAIN; target <= hsb_cpu_target(); target++) {
        ulv_solver solver;
        ASSERT_OK(hsb_ulv_solver_allocate(&e->factors, target, &e->memory, &solver));
        uint64_t seed = 2;
        for (size_t frame = 0; frame < 4; frame++) {
            const size_t first = random_bits(&seed) % e->count;
            for (size_t point = 0; point < e->count; point++) {
                const point_matrix k = spring_at(point, point >= first && point <= first + 9 * frame ? 50 : 0);
                hsb_ulv_set(&solver, point, &k);
            }
            const double *const b = random_vector(form.rows, &seed);
            const double *const x = solve(e, &solver, b);
            ck_assert_double_lt(relative_error(form.rows, x, solve_with_lapack(e, form, &solver, b)), 1e-3);
            ck_assert_double_lt(relative_error(form.rows, x, solve_with_lapack(e, e->a, &solver, b)), 0.25);
        }
    }
    hsb_arena_free(&e->memory);
}
END_TEST

START_TEST(only_the_clusters_above_a_change_are_refactored_and_a_soft_spring_holds)
{
    example *const e = make_example(128, 128);
    ulv_solver solver;
    ASSERT_OK(hsb_ulv_solver_allocate(&e->factors, hsb_cpu_target(), &e->memory, &solver));
    ck_assert(!hsb_ulv_update(&solver));
    const point_matrix soft = spring_at(0, 1e-9F);
    const size_t expected_counts[] = {4, 0};
    for (size_t round = 0; round < 2; round++) {
        hsb_ulv_set(&solver, 70, &soft);
        uint64_t seed = 3;
        const double *const b = random_vector(e->a.rows, &seed);
        ck_assert_double_lt(relative_error(e->a.rows, solve(e, &solver, b), solve_with_lapack(e, e->a, &solver, b)),
                            0.1);
        ck_assert_uint_eq(solver.refactored_count, expected_counts[round]);
    }
    hsb_arena_free(&e->memory);
}
END_TEST

START_TEST(elimination_pivots_on_every_target)
{
    enum { SIZE = 32 };
    for (cpu_target target = CPU_PLAIN; target <= hsb_cpu_target(); target++) {
        const block a = float_block(TEST_ARRAY((size_t)SIZE * SIZE, float), SIZE, SIZE);
        for (size_t i = 0; i < SIZE; i++) {
            *float_block_at(&a, i, (5 * i + 3) % SIZE) = 4; /* a permutation, with zeros on the diagonal */
        }
        uint8_t order[SIZE];
        ck_assert(HSB_FOR_TARGET(hsb_float_block_kernels, target)->eliminate(&a, 0, order));
        for (size_t i = 0; i < (size_t)SIZE * SIZE; i++) {
            const bool is_entry = order[i / SIZE] == (5 * (i % SIZE) + 3) % SIZE;
            ck_assert(*float_block_at(&a, i / SIZE, i % SIZE) == (is_entry ? 0.25F : 0));
        }
    }
}
END_TEST

START_TEST(deflated_shapes_are_exact_under_a_crude_compression)
{
    enum { EXACT_COUNT = 15 };
    const double threshold = 0.5;
    example *const e = make_example(100, 90);
    const matrix original = matrix_allocate(&e->memory, e->a.rows, e->a.rows);
    const matrix last = {matrix_at(e->softest.right, 0, SHAPE_COUNT - 1), e->a.rows, 1, e->a.rows};
    hsb_multiply(1e3, last, AS_IS, last, TRANSPOSED, 1, e->a);
    hsb_matrix_copy(e->a, original);
    singular_pairs outlying;
    ASSERT_OK(hsb_outlying_pairs(e->a, &e->memory, &outlying));
    ck_assert_uint_eq(outlying.left.columns, 1);
    ASSERT_OK(hsb_softest_pairs(e->a, SHAPE_COUNT, EXACT_COUNT, 1e-6, identity(e), &(thread_pool){0}, &e->memory,
                                &e->softest));
    e->softest.left.columns = e->softest.right.columns = EXACT_COUNT;

    deflation exact;
    hss_matrix dense;
    packed_hss packed;
    ASSERT_OK(hsb_deflate(e->a, &e->tree, &e->softest, 3, &outlying, &e->memory, &exact));
    ASSERT_OK(hsb_hss_from_dense(e->a, false, &e->memory, &dense));
    ASSERT_OK(hsb_hss_pack(&dense, &e->tree, e->points, threshold, &(thread_pool){0}, &e->memory, &packed));
    hss_product product = hsb_product_allocate(&packed, hsb_cpu_target(), &e->memory);
    hsb_product_plan(&product, NULL, NULL);
    const matrix image = matrix_allocate(&e->memory, e->a.rows, 1);
    for (size_t j = 3; j <= EXACT_COUNT; j++) {
        const matrix shape = j < EXACT_COUNT ? matrix_columns(e->softest.right, j, 1) : outlying.right;
        float *const y = TEST_ARRAY(e->padded_rows, float);
        hsb_deflated_product(&exact, &product, padded(e, shape.data), y);
        hsb_multiply(1, original, AS_IS, shape, AS_IS, 0, image);
        ck_assert_double_lt(relative_error(image.rows, unpadded(e, y), image.data), 1e-4);
    }
    hsb_arena_free(&e->memory);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, updates_add_k_to_one_matrix_that_is_close_to_the_given_one, 0,
                        sizeof shapes_of_trees / sizeof shapes_of_trees[0]);
    tcase_add_test(tests, only_the_clusters_above_a_change_are_refactored_and_a_soft_spring_holds);
    tcase_add_test(tests, elimination_pivots_on_every_target);
    tcase_add_test(tests, deflated_shapes_are_exact_under_a_crude_compression);
}
