/* The packed kernels of every instruction set that this machine has. */
#include <math.h>
#include <string.h>

#include "base/block.h"
#include "base/random.h"
#include "base/sizes.h"
#include "support/support.h"

enum { ROWS = 112, COLUMNS = 28, FLOAT_COLUMNS = 8 };

typedef struct products {
    float added[ROWS];
    float w[COLUMNS];
} products;

static block pack(matrix entries, size_t float_columns)
{
    block a = {NULL, (uint16_t)size_divide_up(entries.rows, PANEL_ROWS), (uint16_t)entries.columns,
               (uint16_t)float_columns, 0};
    a.data = test_memory(a.panels, block_panel_bytes(&a));
    hsb_block_fill(entries, &a);
    return a;
}

static products run_kernels(cpu_target target, const block *a, block_corner used, const float *x)
{
    const block_kernels *const kernels = HSB_FOR_TARGET(hsb_block_kernels, target);
    products found = {0};
    kernels->multiply(a, used, x, found.added);
    kernels->add_product(a, used, x, found.added);
    kernels->add_transposed(a, used, x, found.w);
    return found;
}

/* Entries and x are small multiples of 1/8, so that every order of the sums is exact. */
static matrix make_entries(float x[ROWS])
{
    uint64_t seed = 1;
    const matrix entries = matrix_view(TEST_ARRAY(ROWS * COLUMNS, double), ROWS, COLUMNS);
    for (size_t i = 0; i < (size_t)ROWS * COLUMNS; i++) {
        entries.data[i] = round(32 * random_signed(&seed)) / 8;
        x[i % ROWS] = (float)round(32 * random_signed(&seed)) / 8;
    }
    return entries;
}

START_TEST(every_target_gives_the_exact_products_of_every_corner)
{
    float x[ROWS];
    const matrix entries = make_entries(x);
    const block a = pack(entries, FLOAT_COLUMNS);
    for (block_corner used = {PANEL_ROWS, 0}; used.rows <= ROWS; used.rows += PANEL_ROWS) {
        for (used.columns = 0; used.columns <= COLUMNS; used.columns += COLUMN_STEP) {
            products exact = {0};
            for (size_t i = 0; i < used.rows; i++) {
                for (size_t j = 0; j < used.columns; j++) {
                    exact.added[i] += 2 * (float)*matrix_at(entries, i, j) * x[j];
                    exact.w[j] += (float)*matrix_at(entries, i, j) * x[i];
                }
            }
            for (cpu_target target = CPU_PLAIN; target <= hsb_cpu_target(); target++) {
                const products found = run_kernels(target, &a, used, x);
                size_t wrong = 0;
                for (size_t i = 0; i < ROWS; i++) {
                    const size_t j = i % COLUMNS;
                    wrong += found.added[i] != exact.added[i] || found.w[j] != exact.w[j];
                }
                ck_assert_msg(wrong == 0, "%s: %zu x %zu", hsb_cpu_target_name(target), used.rows, used.columns);
            }
        }
    }
}
END_TEST

/* The step has the rows from the second panel on, and its columns start in single precision or in half. */
START_TEST(every_target_takes_a_step_on_a_part_of_a_block)
{
    float x[ROWS + COLUMNS] = {0};
    const matrix entries = make_entries(x);
    memcpy(x + ROWS, x, sizeof(float[COLUMNS]));
    const size_t first = COLUMN_STEP * (size_t)_i;
    const block part = block_from_panel(block_columns(pack(entries, FLOAT_COLUMNS), first, 12), 1);
    for (uint32_t end = ROWS; end > PANEL_ROWS; end--) {
        float exact[ROWS + COLUMNS] = {0};
        for (size_t i = PANEL_ROWS; i < end; i++) {
            for (size_t j = first; j < first + part.columns; j++) {
                exact[i] += (float)*matrix_at(entries, i, j) * x[ROWS + j];
                exact[ROWS + j] += (float)*matrix_at(entries, i, j) * x[i];
            }
        }
        const block_step step = {part, PANEL_ROWS, (uint32_t)(ROWS + first), end - PANEL_ROWS, STEP_BOTH};
        for (cpu_target target = CPU_PLAIN; target <= hsb_cpu_target(); target++) {
            float y[ROWS + COLUMNS] = {0};
            HSB_FOR_TARGET(hsb_block_kernels, target)->run(1, &step, x, y);
            size_t wrong = 0;
            for (size_t i = 0; i < ROWS + COLUMNS; i++) {
                wrong += y[i] != exact[i] && !(i >= end && i < size_round_up(end, PANEL_ROWS));
            }
            ck_assert_msg(wrong == 0, "%s: up to row %u", hsb_cpu_target_name(target), end);
        }
        x[end - 1] = 0;
    }
}
END_TEST

START_TEST(half_precision_rounds_to_nearest_over_its_whole_range)
{
    double given[PANEL_ROWS * COLUMN_STEP] = {1 + 0x1p-11 + 0x1p-20, -(1 + 0x1p-12), 65504,   0x1p-14, 3.2 * 0x1p-24,
                                              -1023 * 0x1p-24,       1e-9,           2047.75, 0};
    const float expected[PANEL_ROWS] = {1 + 0x1p-10F, -1, 65504, 0x1p-14F, 3 * 0x1p-24F, -1023 * 0x1p-24F, 0, 2048, 0};
    const block a = pack(matrix_view(given, PANEL_ROWS, COLUMN_STEP), 0);
    const float first_column[ROWS] = {1};
    for (cpu_target target = CPU_PLAIN; target <= hsb_cpu_target(); target++) {
        const products found = run_kernels(target, &a, (block_corner){PANEL_ROWS, COLUMN_STEP}, first_column);
        for (size_t i = 0; i < PANEL_ROWS; i++) {
            ck_assert_msg(found.added[i] == 2 * expected[i], "%s: entry %zu", hsb_cpu_target_name(target), i);
        }
    }
}
END_TEST

START_TEST(columns_that_matter_stay_in_single_precision)
{
    double entries[8] = {0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1};
    const double weights[8] = {1e4, 1e3, 1, 1, 1, 1, 1, 1};
    ck_assert_uint_eq(hsb_block_float_columns(matrix_view(entries, 1, 8), weights, 1e-3), 4);
    ck_assert_uint_eq(hsb_block_float_columns(matrix_view(entries, 1, 8), NULL, 1e-3), 0);
    entries[5] = 1e5;
    ck_assert_uint_eq(hsb_block_float_columns(matrix_view(entries, 1, 8), NULL, 1e3), 8);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, every_target_gives_the_exact_products_of_every_corner);
    tcase_add_loop_test(tests, every_target_takes_a_step_on_a_part_of_a_block, 0, 5);
    tcase_add_test(tests, half_precision_rounds_to_nearest_over_its_whole_range);
    tcase_add_test(tests, columns_that_matter_stay_in_single_precision);
}
