/* The skinning kernel of each instruction set, in each layout, against its formula in doubles. */
#include "base/random.h"
#include "field/skin.h"
#include "mesh/drafts.h"

enum { TRANSFORM_COUNT = 11, BLOCK_COUNT = 3, MAX_POINTS = BLOCK_COUNT * SKIN_BLOCK, BUFFER_FLOATS = 16 * MAX_POINTS };
static const float UNTOUCHED = 77;

/* The start and stride of positions, and of normals, in floats. A stride of 0 leaves them out. */
static const size_t LAYOUTS[][4] = {
    {0, 6, 3, 6}, {1, 8, 4, 8}, {0, 3, 3 * MAX_POINTS, 3}, {3, 6, 0, 6}, {0, 3, 0, 0}, {0, 0, 0, 3},
    {0, 4, 0, 0}, {0, 8, 4, 8}, {0, 3, 4 * MAX_POINTS, 5},
};

static void expect_point(const float *transforms, const skin_block *block, size_t lane, vec3 expected[2])
{
    double columns[4][3] = {{0}};
    for (size_t i = 0; i < 36; i++) {
        columns[i % 4][i / 4 % 3] +=
            (double)(block->weights[i / 12][lane] * transforms[block->transforms[i / 12][lane] + i % 12]);
    }
    expected[0] = vec3_load(columns[3]);
    expected[1] = (vec3){0, 0, 0};
    for (size_t k = 0; k < 3; k++) {
        const vec3 area = vec3_cross(vec3_load(columns[(k + 1) % 3]), vec3_load(columns[(k + 2) % 3]));
        expected[0] = vec3_add_scaled(expected[0], (double)block->levers[k][lane], vec3_load(columns[k]));
        expected[1] = vec3_add_scaled(expected[1], (double)block->normals[k][lane], area);
    }
    expected[1] = vec3_unit(expected[1]);
}

static void check_layout(const skin_kernel *kernel, const float *transforms, const skin_block *blocks, size_t count,
                         const size_t layout[4])
{
    float buffer[BUFFER_FLOATS];
    double expected[BUFFER_FLOATS];
    for (size_t i = 0; i < BUFFER_FLOATS; i++) {
        buffer[i] = UNTOUCHED;
        expected[i] = (double)UNTOUCHED;
    }
    strided_floats outputs[2];
    for (size_t k = 0; k < 2; k++) {
        outputs[k] = (strided_floats){layout[2 * k + 1] > 0 ? buffer + layout[2 * k] : NULL, layout[2 * k + 1]};
        for (size_t p = 0; p < count && outputs[k].data != NULL; p++) {
            vec3 point[2];
            expect_point(transforms, &blocks[p / SKIN_BLOCK], p % SKIN_BLOCK, point);
            vec3_store(point[k], expected + layout[2 * k] + p * outputs[k].stride);
        }
    }
    kernel->move(transforms, blocks, count, outputs[0], outputs[1]);
    size_t wrong = 0;
    for (size_t i = 0; i < BUFFER_FLOATS; i++) {
        wrong += !(fabs((double)buffer[i] - expected[i]) < 1e-5);
    }
    ck_assert_msg(wrong == 0, "%zu floats are wrong among %zu points", wrong, count);
}

START_TEST(every_kernel_writes_its_points_and_nothing_else)
{
    uint64_t seed = 5;
    float *const transforms = TEST_ARRAY(TRANSFORM_COUNT * TRANSFORM_FLOATS, float);
    for (size_t i = 0; i < TRANSFORM_COUNT * TRANSFORM_FLOATS; i++) {
        transforms[i] = (float)(random_signed(&seed) + (i % TRANSFORM_FLOATS % 5 == 0 ? 3 : 0));
    }
    skin_block *const blocks = TEST_ARRAY(BLOCK_COUNT, skin_block);
    for (size_t i = 0; i < 3 * MAX_POINTS; i++) {
        skin_block *const block = &blocks[i / 3 / SKIN_BLOCK];
        const size_t lane = i / 3 % SKIN_BLOCK;
        block->transforms[i % 3][lane] = (uint32_t)(random_bits(&seed) % TRANSFORM_COUNT) * TRANSFORM_FLOATS;
        block->weights[i % 3][lane] = (float)(0.5 + 0.3 * random_signed(&seed));
        block->levers[i % 3][lane] = (float)random_signed(&seed);
        block->normals[i % 3][lane] = (float)random_signed(&seed);
    }
    for (cpu_target target = CPU_PLAIN; target <= hsb_cpu_target(); target++) {
        for (size_t count = 0; count <= MAX_POINTS; count++) {
            check_layout(HSB_FOR_TARGET(hsb_skin_kernel, target), transforms, blocks, count, LAYOUTS[_i]);
        }
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_kernel_writes_its_points_and_nothing_else, 0, sizeof LAYOUTS / sizeof *LAYOUTS);
}
