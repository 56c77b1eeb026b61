/* A revised matrix, against the same sum written out densely. */
#include "base/lapack.h"
#include "base/random.h"
#include "hss/revised.h"
#include "support/support.h"

enum { OLD_COUNT = 400, LEAF_SIZE = 16, RANK = 5, FIRST_ANCHOR = 360 };
static const double threshold = 1e-4;

typedef struct revision {
    arena memory;
    vec3 points[OLD_COUNT];
    cluster_tree tree;
    packed_hss old;
    revised_hss a;
    matrix dense;
} revision;

/* The points lie on a helix, along which they are numbered. */
static vec3 point_at(double place)
{
    return (vec3){cos(place / 20), sin(place / 20), place / 100};
}

static double kernel(vec3 a, vec3 b, size_t i, size_t j)
{
    const vec3 r = vec3_sub(a, b);
    const double square = vec3_dot(r, r) + 0.01;
    return ((i == j) + vec3_component(r, i) * vec3_component(r, j) / square) / sqrt(square);
}

static void pack_old(revision *made)
{
    const matrix dense = matrix_allocate(&made->memory, 3 * OLD_COUNT, 3 * OLD_COUNT);
    for (size_t j = 0; j < dense.columns; j++) {
        const size_t point = j / 3;
        made->points[point] = point_at((double)point);
        for (size_t i = 0; i < dense.rows; i++) {
            const size_t other = i / 3;
            *matrix_at(dense, i, j) = size_min(i, j) < 3 * FIRST_ANCHOR
                                          ? kernel(point_at((double)other), made->points[point], i % 3, j % 3)
                                          : 0;
        }
    }
    hss_matrix loose;
    ASSERT_OK(hsb_cluster_tree_of_order(OLD_COUNT, FIRST_ANCHOR, LEAF_SIZE, &made->memory, &made->tree));
    ASSERT_OK(hsb_hss_from_dense(dense, true, &made->memory, &loose));
    ASSERT_OK(hsb_hss_pack(&loose, &made->tree, made->points, threshold, &(thread_pool){0}, &made->memory, &made->old));
}

/* It drops a long run of points, and puts new ones between those of another, among the anchors too. The kernel between
 * all of them is then the same again, and the term of low rank is smooth. */
static void revise(revision *made)
{
    vec3 points[OLD_COUNT];
    bool apart[OLD_COUNT];
    uint32_t formers[OLD_COUNT], leaves[OLD_COUNT], order[OLD_COUNT];
    size_t count = 0;
    for (uint32_t k = 0; k < 2 * OLD_COUNT; k++) {
        if (k % 2 == 0 ? k < 150 || k > 420 : k > 680 && k < 740) {
            points[count] = point_at(k / 2.0);
            apart[count] = k / 2 >= FIRST_ANCHOR;
            formers[count] = k % 2 == 0 ? k / 2 : HSB_NONE;
            leaves[count++] = made->old.point_leaves[k / 2];
        }
    }
    arena *const memory = &made->memory;
    ASSERT_OK(
        hsb_cluster_tree_regrow(&made->old.tree, count, points, apart, leaves, LEAF_SIZE, memory, &made->tree, order));
    ck_assert(hsb_cluster_tree_is_valid(&made->tree, count));
    uint32_t *const old_points = HSB_ALLOCATE(memory, count, uint32_t);
    uint32_t *const border = HSB_ALLOCATE(memory, count, uint32_t);
    revised_hss *const a = &made->a;
    *a = (revised_hss){.old = &made->old,
                       .point_count = count,
                       .old_points = old_points,
                       .border = border,
                       .transforms = HSB_ALLOCATE(memory, count, mat3)};
    for (uint32_t i = 0; i < count; i++) {
        made->points[i] = points[order[i]];
        old_points[i] = formers[order[i]];
        a->transforms[i] = mat3_identity();
        a->free_count += !apart[order[i]];
        border[a->border_count] = i;
        a->border_count += old_points[i] == HSB_NONE;
    }
    made->dense = matrix_allocate(memory, 3 * count, 3 * count);
    a->columns = matrix_allocate(memory, 3 * count, 3 * a->border_count);
    a->between_anchors = matrix_allocate(memory, 3 * (count - a->free_count), 3 * (count - a->free_count));
    a->factor = matrix_columns(made->dense, 0, 0);
    for (size_t j = 0, column = 0; j < 3 * count; column += old_points[j++ / 3] == HSB_NONE) {
        for (size_t i = 0; i < 3 * count; i++) {
            const double entry = *matrix_at(made->dense, i, j) =
                kernel(made->points[i / 3], made->points[j / 3], i % 3, j % 3);
            if (old_points[j / 3] == HSB_NONE) {
                *matrix_at(a->columns, i, column) = old_points[i / 3] == HSB_NONE ? entry / 2 : entry;
            } else if (old_points[i / 3] != HSB_NONE && size_min(i, j) >= 3 * a->free_count) {
                *matrix_at(a->between_anchors, i - 3 * a->free_count, j - 3 * a->free_count) = entry;
            }
        }
    }
}

static void subtract_and_transform(revision *made)
{
    uint64_t seed = 1;
    const matrix u = matrix_allocate(&made->memory, made->dense.rows, RANK);
    const matrix middle = matrix_allocate(&made->memory, RANK, RANK);
    for (size_t k = 0; k < RANK; k++) {
        *matrix_at(middle, k, k) = k % 2 ? 3 : -2;
        for (size_t i = 0; i < u.rows; i++) {
            *matrix_at(u, i, k) = sin((double)(k + 1) * vec3_component(made->points[i / 3], i % 3));
        }
        hsb_multiply(-*matrix_at(middle, k, k), matrix_columns(u, k, 1), AS_IS, matrix_columns(u, k, 1), TRANSPOSED, 1,
                     made->dense);
    }
    ASSERT_OK(hsb_revised_subtract(&made->a, u, middle, &made->memory));
    double *const blocks = TEST_ARRAY(3 * u.rows, double);
    for (size_t k = 0; k < 3 * u.rows; k++) {
        blocks[k] = (k % 9 % 4 == 0) + 0.2 * random_signed(&seed);
    }
    hsb_revised_transform(&made->a, blocks);
    hsb_transform_rows(blocks, made->dense);
    hsb_transform_columns(made->dense, blocks);
}

/* Returns the root mean square of the errors of the columns. */
static double error_of(revision *made, const revised_hss *a)
{
    const matrix identity = matrix_allocate(&made->memory, made->dense.rows, made->dense.rows);
    const matrix found = matrix_allocate(&made->memory, made->dense.rows, made->dense.rows);
    for (size_t k = 0; k < identity.rows; k++) {
        *matrix_at(identity, k, k) = 1;
    }
    ASSERT_OK(hsb_revised_multiply(a, identity, found));
    hsb_matrix_add(-1, made->dense, found);
    return sqrt(hsb_matrix_square(found) / (double)found.columns);
}

START_TEST(a_revision_and_its_packed_form_give_the_dense_sum)
{
    revision *const made = TEST_ARRAY(1, revision);
    pack_old(made);
    revise(made);
    subtract_and_transform(made);
    ck_assert_double_lt(error_of(made, &made->a), 2 * threshold);

    packed_hss packed;
    revised_hss same = {.old = &packed,
                        .point_count = made->a.point_count,
                        .free_count = made->a.free_count,
                        .transforms = TEST_ARRAY(OLD_COUNT, mat3),
                        .factor = matrix_columns(made->dense, 0, 0),
                        .columns = matrix_columns(made->dense, 0, 0)};
    uint32_t numbers[OLD_COUNT];
    for (uint32_t i = 0; i < OLD_COUNT; i++) {
        numbers[i] = i;
        same.transforms[i] = mat3_identity();
    }
    same.old_points = numbers;
    ASSERT_OK(hsb_revised_pack(&made->a, &made->tree, made->points, threshold, &made->memory, &packed));
    ASSERT_OK(hsb_revised_anchor_block(&made->a, &made->memory, &same.between_anchors));
    ck_assert_double_lt(error_of(made, &same), 3 * threshold);
    ck_assert_uint_lt(packed.byte_count, made->old.byte_count);
    hsb_arena_free(&made->memory);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_revision_and_its_packed_form_give_the_dense_sum);
}
