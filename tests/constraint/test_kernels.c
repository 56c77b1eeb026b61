/* The kernels on modes and on arrays, for every instruction set, against sums written out in full. */
#include <math.h>

#include "base/array_kernels.h"
#include "base/random.h"
#include "compliance/mode_kernels.h"
#include "support/support.h"

enum { ROWS = 80 };

typedef struct example {
    float entries[ROWS][MAX_MODES];
    const float *rows[ROWS];
    float weights[ROWS];
    float x[ROWS];
    mode_rows modes;
} example;

static example *make_example(size_t width)
{
    example *const e = TEST_ARRAY(1, example);
    uint64_t seed = 5;
    for (size_t i = 0; i < ROWS; i++) {
        for (size_t k = 0; k < MAX_MODES; k++) {
            e->entries[i][k] = (float)random_signed(&seed);
        }
        e->rows[ROWS - 1 - i] = e->entries[i];
        e->weights[i] = (float)(1.5 + random_signed(&seed));
        e->x[i] = (float)random_signed(&seed);
    }
    e->modes = (mode_rows){e->rows, ROWS, width};
    return e;
}

/* What a least-squares fit leaves is orthogonal to every mode. It takes five of the kernels. */
START_TEST(every_target_fits_modes_by_least_squares)
{
    const example *const e = make_example(_i % 2 ? MAX_MODES : FEW_MODES);
    for (cpu_target target = CPU_PLAIN; target <= hsb_cpu_target(); target++) {
        const mode_kernels *const kernels = HSB_FOR_TARGET(hsb_mode_kernels, target);
        const mode_sums *const sums = _i < 2 ? &kernels->sums : HSB_FOR_TARGET(hsb_single_mode_sums, target);
        double gram[MAX_MODES * MAX_MODES] = {0};
        mode_vector amounts;
        float left[ROWS];
        sums->gram(&e->modes, &e->modes, e->weights, e->modes.width, gram);
        kernels->factor(e->modes.width, gram);
        sums->project(&e->modes, e->weights, e->x, amounts.at);
        kernels->solve(e->modes.width, gram, amounts.at);
        sums->expand(&e->modes, e->weights, e->x, -1, amounts.at, left);
        double overlaps[MAX_MODES] = {0};
        for (size_t i = 0; i < ROWS; i++) {
            double expected = (double)e->x[i];
            for (size_t k = 0; k < e->modes.width; k++) {
                expected -= (double)e->rows[i][k] * amounts.at[k];
                overlaps[k] += (double)e->rows[i][k] * (double)left[i];
            }
            ck_assert(fabs((double)left[i] - (double)e->weights[i] * expected) < 1e-6);
        }
        for (size_t k = 0; k < e->modes.width; k++) {
            ck_assert(fabs(overlaps[k]) < 1e-5);
        }
    }
}
END_TEST

START_TEST(every_target_combines_arrays)
{
    const example *const e = make_example(FEW_MODES);
    for (cpu_target target = CPU_PLAIN; target <= hsb_cpu_target(); target++) {
        const array_kernels *const kernels = HSB_FOR_TARGET(hsb_array_kernels, target);
        float z[ROWS];
        kernels->multiply_add(ROWS, e->weights, e->x, e->weights, z);
        kernels->combine(ROWS, 2, e->x, -3, z);
        float sum = 0;
        for (size_t i = 0; i < ROWS; i++) {
            ck_assert(fabsf(z[i] - (2 * e->x[i] - 3 * e->weights[i] * (e->x[i] + 1))) < 1e-5F);
            sum += e->x[i] * z[i];
        }
        ck_assert(fabsf(kernels->dot(ROWS, e->x, z) - sum) < 1e-4F);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_target_fits_modes_by_least_squares, 0, 4);
    tcase_add_test(tests, every_target_combines_arrays);
}
