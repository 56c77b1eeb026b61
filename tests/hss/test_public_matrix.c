/* The public HSS calls, against the dense matrix. */
#include <math.h>

#include "base/lapack.h"
#include "base/random.h"
#include "base/status.h"
#include "base/vec3.h"
#include "support/support.h"

typedef struct kernel {
    size_t count;
    size_t width;
    bool symmetric;
    double scale;
    double coupling; /* between different points */
    double tolerance;
    vec3 *points;
    size_t call_count;
} kernel;

static const kernel kernels[] = {{500, 1, true, 1, 1, 1e-6, NULL, 0},     {401, 1, false, 1e-120, 1, 1e-2, NULL, 0},
                                 {200, 2, false, 1e60, 1, 1e-4, NULL, 0}, {150, 3, true, 1, 1, 1e-3, NULL, 0},
                                 {61, 7, false, 1, 1, 1e-3, NULL, 0},     {1, 1, false, 1, 1, 0.5, NULL, 0},
                                 {200, 1, false, 1, 0, 1e-3, NULL, 0},    {20, 16, true, 1, 1, 1e-3, NULL, 0}};

/* A softened 1 / r, and a diagonal of either sign. */
static double entry(const kernel *k, size_t row, size_t column)
{
    const vec3 offset = vec3_sub(k->points[row / k->width], k->points[column / k->width]);
    const double skew = k->symmetric ? 0 : offset.x + 0.1 * (double)(row % k->width);
    const double smooth = (cos((double)(row % k->width + column % k->width)) + skew) / (0.1 + vec3_length(offset));
    return k->scale * (k->coupling * smooth + (row != column ? 0 : row % 2 == 0 ? 30 : -30));
}

static hssbem_status get_block(void *context, size_t row_point, size_t column_point, double *block)
{
    kernel *const k = context;
    k->call_count++;
    for (size_t i = 0; i < k->width * k->width; i++) {
        block[i] = entry(k, row_point * k->width + i / k->width, column_point * k->width + i % k->width);
    }
    return HSSBEM_OK;
}

static hssbem_status cancel(void *context, size_t row_point, size_t column_point, double *block)
{
    get_block(context, row_point, column_point, block);
    return HSSBEM_ERROR_CANCELLED;
}

/* The points lie in random order on a helix. */
static kernel with_points(kernel k)
{
    k.points = TEST_ARRAY(k.count, vec3);
    uint64_t seed = 2;
    for (size_t i = 0; i < k.count; i++) {
        const double angle = 5 * random_signed(&seed);
        k.points[i] = (vec3){cos(angle), sin(angle), 0.3 * angle};
    }
    return k;
}

static hssbem_status create(kernel *k, hssbem_hss **hss)
{
    return hssbem_hss_create(k->count, &k->points->x, k->width, k->symmetric, get_block, k, k->tolerance, hss);
}

static matrix square(size_t rows)
{
    return matrix_view(TEST_ARRAY(rows * rows, double), rows, rows);
}

static double two_norm(matrix a)
{
    const matrix gram = square(a.rows);
    double *const values = TEST_ARRAY(a.rows, double);
    hsb_gram(1, a, AS_IS, 0, gram);
    ASSERT_OK(hsb_eigen(gram, values));
    return sqrt(values[0]);
}

/* The compressed matrix, over the kernel's scale. */
static matrix written_out(const kernel *k, const hssbem_hss *hss)
{
    const matrix a = square(k->count * k->width);
    for (size_t i = 0; i < a.rows; i++) {
        *matrix_at(a, i, i) = 1;
    }
    ASSERT_OK(hssbem_hss_multiply(hss, a.rows, a.columns, a.data, a.data));
    for (size_t i = 0; i < a.rows * a.columns; i++) {
        a.data[i] /= k->scale;
    }
    return a;
}

START_TEST(the_error_is_within_the_tolerance)
{
    kernel k = with_points(kernels[_i]);
    hssbem_hss *hss;
    ASSERT_OK(create(&k, &hss));
    ck_assert_uint_eq(k.call_count, k.symmetric ? k.count * (k.count + 1) / 2 : k.count * k.count);
    const matrix error = written_out(&k, hss);
    const matrix dense = square(error.rows);
    for (size_t i = 0; i < dense.rows * dense.columns; i++) {
        dense.data[i] = entry(&k, i % dense.rows, i / dense.rows) / k.scale;
        error.data[i] -= dense.data[i];
    }
    ck_assert_double_le(two_norm(error), k.tolerance * two_norm(dense));
    if (k.count > 400) {
        ck_assert_uint_lt(hssbem_hss_byte_count(hss), dense.rows * dense.columns * sizeof(double) / 3);
    }
    hssbem_hss_destroy(hss);
}
END_TEST

START_TEST(a_solve_inverts_the_compressed_matrix_plus_its_blocks)
{
    kernel k = with_points(kernels[_i]);
    hssbem_hss *hss;
    ASSERT_OK(create(&k, &hss));
    ASSERT_OK(hssbem_hss_factor(hss));
    const matrix sum = written_out(&k, hss);
    double *const blocks = TEST_ARRAY(sum.rows * k.width, double);
    uint64_t seed = 3;
    for (size_t i = 0; i < sum.rows * k.width; i++) {
        const size_t row = i / k.width;
        blocks[i] = 5 * k.scale * random_signed(&seed);
        *matrix_at(sum, row, row - row % k.width + i % k.width) += blocks[i] / k.scale;
    }
    ASSERT_OK(hssbem_hss_add_block_diagonal(hss, k.count, blocks));
    ck_assert_double_lt(relative_error(sum.rows * sum.rows, written_out(&k, hss).data, sum.data), 1e-14);

    const matrix expected = matrix_view(TEST_ARRAY(2 * sum.rows, double), sum.rows, 2);
    double *const x = TEST_ARRAY(2 * sum.rows, double);
    for (size_t i = 0; i < 2 * sum.rows; i++) {
        expected.data[i] = random_signed(&seed);
        x[i] = k.scale * expected.data[i];
    }
    ASSERT_FAILS(hssbem_hss_solve(hss, sum.rows, 2, x, x), HSSBEM_ERROR_ARGUMENT, "call hssbem_hss_factor");
    ASSERT_OK(hssbem_hss_factor(hss));
    ASSERT_OK(hssbem_hss_solve(hss, sum.rows, 2, x, x));
    ASSERT_OK(hsb_solve_general(sum, expected));
    ck_assert_double_lt(relative_error(2 * sum.rows, x, expected.data), 1e-11);
    hssbem_hss_destroy(hss);
}
END_TEST

START_TEST(bad_input_is_refused)
{
    kernel k = with_points((kernel){.count = 100, .width = 1, .scale = 0, .tolerance = 0.01});
    const double *const xyz = &k.points->x;
    double x[100] = {0};
    hssbem_hss *hss = NULL;
    ASSERT_FAILS(hssbem_hss_create(0, xyz, 1, 0, get_block, &k, 0.01, &hss), HSSBEM_ERROR_ARGUMENT, "one point");
    ASSERT_FAILS(hssbem_hss_create(9, xyz, 17, 0, get_block, &k, 0.01, &hss), HSSBEM_ERROR_ARGUMENT, "1 to 16");
    ASSERT_FAILS(hssbem_hss_create(10001, xyz, 3, 0, get_block, &k, 0.01, &hss), HSSBEM_ERROR_CAPACITY, "30000");
    ASSERT_FAILS(hssbem_hss_create(9, xyz, 1, 0, get_block, &k, 0, &hss), HSSBEM_ERROR_ARGUMENT, "tolerance");
    ASSERT_FAILS(hssbem_hss_create(9, NULL, 1, 0, get_block, &k, 0.01, &hss), HSSBEM_ERROR_ARGUMENT, "point");
    ck_assert_int_eq(hssbem_hss_create(9, xyz, 1, 0, cancel, &k, 0.01, &hss), HSSBEM_ERROR_CANCELLED);
    k.coupling = (double)NAN;
    ASSERT_FAILS(create(&k, &hss), HSSBEM_ERROR_ARGUMENT, "between points");
    ck_assert_ptr_null(hss);

    k.coupling = 1;
    ASSERT_OK(create(&k, &hss));
    ASSERT_FAILS(hssbem_hss_factor(hss), HSSBEM_ERROR_ARGUMENT, "singular");
    ASSERT_FAILS(hssbem_hss_multiply(hss, 99, 1, x, x), HSSBEM_ERROR_ARGUMENT, "has 100");
    ASSERT_FAILS(hssbem_hss_add_block_diagonal(hss, 99, x), HSSBEM_ERROR_ARGUMENT, "has 100");
    x[7] = (double)INFINITY;
    ASSERT_FAILS(hssbem_hss_add_block_diagonal(hss, 100, x), HSSBEM_ERROR_ARGUMENT, "block 7");

    /* The zero matrix plus a diagonal is regular, however small that is. */
    double diagonal[100];
    for (size_t i = 0; i < 100; i++) {
        x[i] = diagonal[i] = 1e-30;
    }
    ASSERT_OK(hssbem_hss_add_block_diagonal(hss, 100, diagonal));
    ASSERT_OK(hssbem_hss_factor(hss));
    ASSERT_OK(hssbem_hss_solve(hss, 100, 1, x, x));
    ck_assert_double_eq_tol(x[99], 1, 1e-12);
    hssbem_hss_destroy(hss);
}
END_TEST

static hssbem_status use_every_call(void *context)
{
    double x[60] = {1};
    hssbem_hss *hss = NULL;
    HSB_TRY(create(context, &hss));
    hssbem_status status = hssbem_hss_multiply(hss, 60, 1, x, x);
    status = status == HSSBEM_OK ? hssbem_hss_factor(hss) : status;
    status = status == HSSBEM_OK ? hssbem_hss_solve(hss, 60, 1, x, x) : status;
    hssbem_hss_destroy(hss);
    return status;
}

START_TEST(running_out_of_memory_leaks_nothing)
{
    kernel k = with_points((kernel){.count = 60, .width = 1, .scale = 1, .coupling = 1, .tolerance = 0.01});
    fail_each_allocation(use_every_call, &k);
}
END_TEST

void add_tests(TCase *tests)
{
    const int count = sizeof kernels / sizeof kernels[0];
    tcase_add_loop_test(tests, the_error_is_within_the_tolerance, 0, count);
    tcase_add_loop_test(tests, a_solve_inverts_the_compressed_matrix_plus_its_blocks, 0, count);
    tcase_add_test(tests, bad_input_is_refused);
    tcase_add_test(tests, running_out_of_memory_leaks_nothing);
}
