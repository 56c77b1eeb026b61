/* Compression and the packed product, against the dense matrix that they stand for. */
#include <math.h>
#include <string.h>

#include "base/lapack.h"
#include "base/random.h"
#include "base/status.h"
#include "hss/product.h"
#include "support/support.h"

enum { POINTS = 301, SIZE = ROWS_PER_POINT * POINTS, LEAF_SIZE = 16 };
static const double threshold = 1e-3;
static const thread_pool pool = {0};

typedef struct example {
    arena memory;
    vec3 points[POINTS];
    cluster_tree tree;
    hss_matrix dense;
    double x[SIZE];
} example;

/* A smooth kernel between points on a helix. Every seventh point is set apart. */
static example *make_example(bool symmetric)
{
    example *const e = TEST_ARRAY(1, example);
    vec3 helix[POINTS];
    bool apart[POINTS];
    uint32_t order[POINTS];
    for (size_t i = 0; i < POINTS; i++) {
        helix[i] = (vec3){cos(0.05 * (double)i), sin(0.05 * (double)i), 0.02 * (double)i};
        apart[i] = i % 7 == 0;
    }
    ASSERT_OK(hsb_cluster_tree_build(POINTS, helix, apart, LEAF_SIZE, &e->memory, &e->tree, order));
    for (size_t i = 0; i < POINTS; i++) {
        e->points[i] = helix[order[i]];
    }
    const matrix dense = matrix_view(TEST_ARRAY(SIZE * SIZE, double), SIZE, SIZE);
    uint64_t seed = 7;
    for (size_t j = 0; j < SIZE; j++) {
        for (size_t i = 0; i < SIZE; i++) {
            const vec3 r = vec3_sub(e->points[i / 3], e->points[j / 3]);
            const double outer = vec3_component(r, i % 3) * vec3_component(r, j % 3) / (0.1 + vec3_dot(r, r));
            *matrix_at(dense, i, j) = ((i % 3 == j % 3) + outer + (symmetric ? 0 : r.x)) / sqrt(0.1 + vec3_dot(r, r));
        }
        e->x[j] = random_signed(&seed);
    }
    ASSERT_OK(hsb_hss_from_dense(dense, symmetric, &e->memory, &e->dense));
    return e;
}

static double root_mean_square(size_t count, const double *a, const double *b)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += (a[i] - b[i]) * (a[i] - b[i]);
    }
    return sqrt(sum / (double)count);
}

static double *exact_product(example *e)
{
    double *const y = TEST_ARRAY(SIZE, double);
    hsb_multiply(1, e->dense.nodes[0].diagonal, AS_IS, matrix_view(e->x, SIZE, 1), AS_IS, 0, matrix_view(y, SIZE, 1));
    return y;
}

static double error_of(const hss_matrix *a, example *e)
{
    double y[SIZE];
    ASSERT_OK(hsb_hss_multiply(a, matrix_view(e->x, SIZE, 1), matrix_view(y, SIZE, 1)));
    return root_mean_square(SIZE, y, exact_product(e));
}

static packed_hss compress_and_pack(example *e)
{
    packed_hss packed;
    ASSERT_OK(hsb_hss_pack(&e->dense, &e->tree, e->points, threshold, &pool, &e->memory, &packed));
    return packed;
}

static double *packed_product(example *e, const packed_hss *packed, cpu_target target, const leaf_set *sources,
                              const leaf_set *targets)
{
    hss_product product = hsb_product_allocate(packed, target, &e->memory);
    float *const x = TEST_ARRAY(packed->padded_rows, float);
    float *const y = TEST_ARRAY(packed->padded_rows, float);
    for (size_t i = 0; i < SIZE; i++) {
        x[packed->point_rows[i / 3] + i % 3] = (float)e->x[i];
    }
    hsb_product_plan(&product, NULL, NULL);
    hsb_product(&product, x, y); /* leaves stale values everywhere */
    hsb_product_plan(&product, sources, targets);
    hsb_product(&product, x, y);
    double *const result = TEST_ARRAY(SIZE, double);
    for (size_t i = 0; i < SIZE; i++) {
        result[i] = (double)y[packed->point_rows[i / 3] + i % 3];
    }
    return result;
}

START_TEST(the_tree_fills_its_leaves_and_keeps_marked_points_apart)
{
    example *const e = make_example(true);
    ck_assert_uint_eq(e->tree.clusters[e->tree.clusters[0].children[1]].count, POINTS / 7);
    size_t partial_leaves = 0;
    for (size_t c = 0; c < e->tree.cluster_count; c++) {
        const cluster *const node = &e->tree.clusters[c];
        ck_assert(cluster_is_leaf(node) == (node->count <= LEAF_SIZE));
        partial_leaves += node->count < LEAF_SIZE;
    }
    ck_assert_uint_eq(partial_leaves, 2);
    hsb_arena_free(&e->memory);
}
END_TEST

START_TEST(compression_is_small_and_within_its_threshold)
{
    example *const e = make_example(_i);
    hss_matrix fine;
    hss_matrix coarse;
    ASSERT_OK(hsb_hss_compress(&e->dense, &e->tree, threshold, &pool, &e->memory, &fine));
    ck_assert_double_lt(error_of(&fine, e), threshold);
    ASSERT_OK(hsb_hss_compress(&fine, &e->tree, 30 * threshold, &pool, &e->memory, &coarse));
    ck_assert_double_lt(error_of(&coarse, e), 30 * threshold);
    ck_assert_uint_lt(hss_rank(&coarse, 2, HSS_ROWS), hss_rank(&fine, 2, HSS_ROWS));
    ck_assert_uint_lt(hss_rank(&fine, 2, HSS_ROWS), SIZE / 8);
    hsb_arena_free(&e->memory);
}
END_TEST

START_TEST(a_scaled_form_with_large_leaves_is_compressed_onto_small_ones)
{
    example *const e = make_example(_i);
    const cluster *const root = &e->tree.clusters[0];
    cluster top[3] = {{0, POINTS, HSB_NONE, {1, 2}}};
    for (size_t k = 0; k < 2; k++) {
        const cluster *const child = &e->tree.clusters[root->children[k]];
        top[1 + k] = (cluster){child->first, child->count, 0, {HSB_NONE, HSB_NONE}};
    }
    hss_matrix loose;
    ASSERT_OK(hsb_hss_compress(&e->dense, &(cluster_tree){3, top}, 1e-5, &pool, &e->memory, &loose));
    double factors[SIZE];
    double blocks[3 * SIZE] = {0};
    for (size_t i = 0; i < SIZE; i++) {
        blocks[3 * i + i % 3] = factors[i] = 1 + 0.5 * sin(0.01 * (double)i);
    }
    hsb_hss_transform(&loose, blocks);
    hsb_matrix_scale(factors, e->dense.nodes[0].diagonal, factors);
    hss_matrix compressed;
    ASSERT_OK(hsb_hss_compress(&loose, &e->tree, threshold, &pool, &e->memory, &compressed));
    ck_assert_double_lt(error_of(&compressed, e), threshold);
    hsb_arena_free(&e->memory);
}
END_TEST

START_TEST(the_packed_product_is_small_and_within_its_threshold_on_every_target)
{
    example *const e = make_example(_i);
    const packed_hss packed = compress_and_pack(e);
    const double *const exact = exact_product(e);
    for (cpu_target target = CPU_PLAIN; target <= hsb_cpu_target(); target++) {
        ck_assert_double_lt(root_mean_square(SIZE, packed_product(e, &packed, target, NULL, NULL), exact), threshold);
    }
    ck_assert_uint_lt(packed.byte_count, sizeof(float) * SIZE * SIZE / 2);
    hsb_arena_free(&e->memory);
}
END_TEST

START_TEST(a_pruned_product_reads_its_sources_and_fills_its_targets)
{
    example *const e = make_example(_i % 2);
    const packed_hss packed = compress_and_pack(e);
    leaf_set sources = hsb_leaf_set_allocate(&packed, &e->memory);
    leaf_set targets = hsb_leaf_set_allocate(&packed, &e->memory);
    uint64_t seed = (uint64_t)_i;
    double sparse[SIZE] = {0};
    bool is_target[POINTS] = {false};
    for (int k = 0; k <= _i * _i; k++) {
        const size_t source = random_bits(&seed) % POINTS;
        const size_t target = k % 2 ? source : random_bits(&seed) % POINTS;
        leaf_set_add(&sources, source);
        leaf_set_add(&targets, target);
        memcpy(sparse + 3 * source, e->x + 3 * source, sizeof(double[3]));
        is_target[target] = true;
    }
    for (size_t i = 0; i < SIZE; i++) {
        e->x[i] = sources.holds[packed.point_leaves[i / 3]] ? sparse[i] : e->x[i];
    }
    const double *const y = packed_product(e, &packed, hsb_cpu_target(), &sources, &targets);
    memcpy(e->x, sparse, sizeof sparse);
    const double *const exact = exact_product(e);
    for (size_t i = 0; i < SIZE; i++) {
        ck_assert(!is_target[i / 3] || fabs(y[i] - exact[i]) < 4 * threshold);
    }
    hsb_arena_free(&e->memory);
}
END_TEST

static hssbem_status compress_a_corner(void *context)
{
    const example *const e = context;
    enum { FEW = 20 };
    arena memory = {0};
    uint32_t order[FEW];
    cluster_tree tree;
    hss_matrix forms[2];
    packed_hss packed;
    const matrix dense = matrix_block(e->dense.nodes[0].diagonal, 0, 0, 3 * FEW, 3 * FEW);
    hssbem_status status = hsb_cluster_tree_build(FEW, e->points, NULL, 8, &memory, &tree, order);
    status = status != HSSBEM_OK ? status : hsb_hss_from_dense(dense, false, &memory, &forms[0]);
    status = status != HSSBEM_OK ? status : hsb_hss_compress(&forms[0], &tree, threshold, &pool, &memory, &forms[1]);
    status =
        status != HSSBEM_OK ? status : hsb_hss_pack(&forms[1], &tree, e->points, threshold, &pool, &memory, &packed);
    hsb_arena_free(&memory);
    return status;
}

START_TEST(any_allocation_may_fail)
{
    example *const e = make_example(false);
    fail_each_allocation(compress_a_corner, e);
    hsb_arena_free(&e->memory);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_tree_fills_its_leaves_and_keeps_marked_points_apart);
    tcase_add_loop_test(tests, compression_is_small_and_within_its_threshold, 0, 2);
    tcase_add_loop_test(tests, a_scaled_form_with_large_leaves_is_compressed_onto_small_ones, 0, 2);
    tcase_add_loop_test(tests, the_packed_product_is_small_and_within_its_threshold_on_every_target, 0, 2);
    tcase_add_loop_test(tests, a_pruned_product_reads_its_sources_and_fills_its_targets, 0, 8);
    tcase_add_test(tests, any_allocation_may_fail);
}
