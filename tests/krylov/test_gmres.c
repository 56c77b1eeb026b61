/* GMRES, against LAPACK and against what theory says of its steps. */
#include <math.h>

#include "base/lapack.h"
#include "base/random.h"
#include "krylov/gmres.h"
#include "support/support.h"

enum { SIZE = 80 };

/* A = D (I + a random matrix of low rank), with a badly scaled diagonal D, which is the preconditioner. */
typedef struct problem {
    double entries[SIZE * SIZE];
    float right_side[SIZE];
} problem;

static double diagonal(size_t row)
{
    return pow(10, (double)(row % 7) - 3);
}

static problem *make_problem(size_t rank)
{
    problem *const p = TEST_ARRAY(1, problem);
    uint64_t seed = 1;
    for (size_t k = 0; k < rank; k++) {
        double vectors[2][SIZE];
        for (size_t i = 0; i < 2 * (size_t)SIZE; i++) {
            vectors[i % 2][i / 2] = random_signed(&seed) / sqrt(SIZE);
        }
        for (size_t i = 0; i < (size_t)SIZE * SIZE; i++) {
            p->entries[i] += diagonal(i % SIZE) * vectors[0][i % SIZE] * vectors[1][i / SIZE];
        }
    }
    for (size_t i = 0; i < SIZE; i++) {
        p->entries[i * SIZE + i] += diagonal(i);
        p->right_side[i] = (float)(diagonal(i) * random_signed(&seed));
    }
    return p;
}

static void multiply(void *context, const float *x, float *y)
{
    const problem *const p = context;
    for (size_t i = 0; i < SIZE; i++) {
        double sum = 0;
        for (size_t j = 0; j < SIZE; j++) {
            sum += p->entries[j * SIZE + i] * (double)x[j];
        }
        y[i] = (float)sum;
    }
}

static void precondition(void *context, const float *y, float *x)
{
    (void)context;
    for (size_t i = 0; i < SIZE; i++) {
        x[i] = y[i] / (float)diagonal(i);
    }
}

static gmres *start(const problem *p, cpu_target target, arena *memory)
{
    gmres *const solver = TEST_ARRAY(1, gmres);
    hsb_gmres_allocate(SIZE, target, memory, solver);
    ASSERT_OK(hsb_arena_status(memory));
    float preconditioned[SIZE];
    precondition(NULL, p->right_side, preconditioned);
    hsb_gmres_start(solver, preconditioned);
    return solver;
}

static double true_residual(problem *p, const float *x)
{
    float y[SIZE];
    multiply(p, x, y);
    double sum = 0;
    for (size_t i = 0; i < SIZE; i++) {
        sum += pow((double)(p->right_side[i] - y[i]) / diagonal(i), 2);
    }
    return sqrt(sum);
}

START_TEST(the_identity_plus_rank_three_takes_four_steps_on_every_target)
{
    for (cpu_target target = CPU_PLAIN; target <= hsb_cpu_target(); target++) {
        arena memory = {0};
        problem *const p = make_problem(3);
        gmres *const solver = start(p, target, &memory);
        for (size_t step = 0; step < 4; step++) {
            hsb_gmres_step(solver, &(gmres_system){multiply, precondition, p});
        }
        float x[SIZE];
        hsb_gmres_collect(solver, x);
        double found[SIZE];
        double expected[SIZE];
        for (size_t i = 0; i < SIZE; i++) {
            found[i] = (double)x[i];
            expected[i] = (double)p->right_side[i];
        }
        ASSERT_OK(hsb_solve_general(matrix_view(p->entries, SIZE, SIZE), matrix_view(expected, SIZE, 1)));
        ck_assert_double_lt(relative_error(SIZE, found, expected), 1e-6);
        hsb_arena_free(&memory);
    }
}
END_TEST

START_TEST(the_residual_falls_and_is_that_of_the_collected_changes)
{
    arena memory = {0};
    problem *const p = make_problem(300);
    gmres *const solver = start(p, hsb_cpu_target(), &memory);
    float x[SIZE] = {0};
    while (gmres_can_step(solver)) {
        const double before = solver->residual;
        hsb_gmres_step(solver, &(gmres_system){multiply, precondition, p});
        float change[SIZE];
        hsb_gmres_collect(solver, change);
        for (size_t i = 0; i < SIZE; i++) {
            x[i] += change[i];
        }
        ck_assert_double_le(solver->residual, before);
        ck_assert_double_eq_tol(solver->residual, true_residual(p, x), 1e-5);
    }
    ck_assert_uint_eq(solver->step_count, GMRES_MAX_STEPS);
    hsb_arena_free(&memory);
}
END_TEST

START_TEST(a_zero_right_side_needs_no_step)
{
    arena memory = {0};
    ck_assert(!gmres_can_step(start(TEST_ARRAY(1, problem), hsb_cpu_target(), &memory)));
    hsb_arena_free(&memory);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_identity_plus_rank_three_takes_four_steps_on_every_target);
    tcase_add_test(tests, the_residual_falls_and_is_that_of_the_collected_changes);
    tcase_add_test(tests, a_zero_right_side_needs_no_step);
}
