/* The public CG and GMRES, against LAPACK and against what theory says of their steps. */
#include <math.h>
#include <string.h>

#include "base/lapack.h"
#include "base/random.h"
#include "support/support.h"

enum { SIZE = 75, RESTART = 10, CG = 0, GMRES = 1 };

typedef struct problem {
    matrix a;
    double b[SIZE];
    double x[SIZE];
    double expected[SIZE];
    hssbem_krylov *solver;
    size_t products_left; /* before the callback cancels */
} problem;

static hssbem_status multiply(void *context, const double *x, double *y)
{
    problem *const p = context;
    for (size_t i = 0; i < SIZE; i++) {
        y[i] = 0;
        for (size_t j = 0; j < SIZE; j++) {
            y[i] += *matrix_at(p->a, i, j) * x[j];
        }
    }
    return p->products_left-- > 0 ? HSSBEM_OK : HSSBEM_ERROR_CANCELLED;
}

static hssbem_status divide_by_diagonal(void *context, const double *x, double *y)
{
    const problem *const p = context;
    for (size_t i = 0; i < SIZE; i++) {
        y[i] = x[i] / *matrix_at(p->a, i, i);
    }
    return HSSBEM_OK;
}

static hssbem_status create(int method, hssbem_krylov **solver)
{
    return method == CG ? hssbem_krylov_create_cg(SIZE, solver) : hssbem_krylov_create_gmres(SIZE, RESTART, solver);
}

/* A diagonal from 1 to `spread`, and random entries beside it, which are symmetric for CG. */
static problem *make_problem(int method, double spread, double coupling)
{
    problem *const p = TEST_ARRAY(1, problem);
    p->a = matrix_view(TEST_ARRAY(SIZE * SIZE, double), SIZE, SIZE);
    p->products_left = SIZE_MAX;
    uint64_t seed = 1;
    for (size_t i = 0; i < SIZE; i++) {
        p->expected[i] = p->b[i] = random_signed(&seed);
        for (size_t j = 0; j < SIZE; j++) {
            *matrix_at(p->a, i, j) =
                pow(spread, (double)(i + j) / (2 * SIZE)) * (i == j ? 1 : coupling * random_signed(&seed));
        }
    }
    if (method == CG) {
        hsb_matrix_mirror(p->a);
    }
    const matrix copy = matrix_view(TEST_ARRAY(SIZE * SIZE, double), SIZE, SIZE);
    hsb_matrix_copy(p->a, copy);
    ASSERT_OK(hsb_solve_general(copy, matrix_view(p->expected, SIZE, 1)));
    ASSERT_OK(create(method, &p->solver));
    return p;
}

static hssbem_status attempt(problem *p)
{
    return hssbem_krylov_solve(p->solver, multiply, p, SIZE, p->b, p->x);
}

/* Returns the iterations, after checking the residual that is reported. */
static size_t solve(problem *p, double *residual)
{
    size_t iterations;
    double image[SIZE];
    ASSERT_OK(attempt(p));
    ASSERT_OK(hssbem_krylov_get_convergence(p->solver, &iterations, residual));
    ASSERT_OK(multiply(p, p->x, image));
    ck_assert_double_eq_tol(*residual, relative_error(SIZE, image, p->b), 1e-14);
    return iterations;
}

START_TEST(answers_match_lapack_and_a_preconditioner_saves_steps)
{
    problem *const p = make_problem(_i, 100, 0.05);
    double residual;
    ASSERT_OK(hssbem_krylov_set_tolerance(p->solver, 1e-13));
    const size_t plain = solve(p, &residual);
    ck_assert_double_le(residual, 1e-13);
    ck_assert_double_lt(relative_error(SIZE, p->x, p->expected), 1e-11);
    ck_assert_uint_eq(solve(p, &residual), 0);

    memset(p->x, 0, sizeof p->x);
    ASSERT_OK(hssbem_krylov_set_preconditioner(p->solver, divide_by_diagonal, p));
    ck_assert_uint_lt(solve(p, &residual), plain / 2);
    ck_assert_double_lt(relative_error(SIZE, p->x, p->expected), 1e-11);
    hssbem_krylov_destroy(p->solver);
}
END_TEST

START_TEST(it_takes_a_step_for_each_distinct_eigenvalue)
{
    problem *const p = make_problem(_i, 1, 0);
    for (size_t i = 0; i < SIZE; i++) {
        *matrix_at(p->a, i, i) = (double)(1 + i % 5) * (_i == GMRES && i % 5 == 2 ? -1 : 1);
    }
    double residual;
    ck_assert_uint_eq(solve(p, &residual), 5);
    hssbem_krylov_destroy(p->solver);
}
END_TEST

START_TEST(the_scale_of_the_right_side_does_not_matter)
{
    problem *const p = make_problem(_i, 10, 0.05);
    hsb_matrix_scale(NULL, matrix_view(p->b, SIZE, 1), &(double){1e-200});
    ASSERT_OK(attempt(p));
    hsb_matrix_scale(NULL, matrix_view(p->x, SIZE, 1), &(double){1e200});
    ck_assert_double_lt(relative_error(SIZE, p->x, p->expected), 1e-6);
    memset(p->b, 0, sizeof p->b);
    ASSERT_OK(attempt(p));
    ck_assert_double_eq(hsb_matrix_square(matrix_view(p->x, SIZE, 1)), 0);
    hssbem_krylov_destroy(p->solver);
}
END_TEST

START_TEST(a_solve_that_runs_out_tells_how_far_it_got)
{
    problem *const p = make_problem(_i, 100, 0.05);
    double residual;
    ASSERT_OK(hssbem_krylov_set_budget(p->solver, 13));
    ck_assert_uint_eq(solve(p, &residual), 13);
    ck_assert(residual > 1e-3 && residual < 0.5);
    hssbem_krylov_destroy(p->solver);
}
END_TEST

/* On a cyclic shift, GMRES gains nothing until its last step. */
START_TEST(stalled_gmres_stops)
{
    problem *const p = make_problem(GMRES, 1, 0);
    hsb_matrix_zero(p->a);
    for (size_t i = 0; i < SIZE; i++) {
        *matrix_at(p->a, (i + 1) % SIZE, i) = 1;
        p->b[i] = i == 0;
    }
    double residual;
    ck_assert_uint_eq(solve(p, &residual), RESTART);
    hssbem_krylov_destroy(p->solver);
    ASSERT_OK(hssbem_krylov_create_gmres(SIZE, 1000, &p->solver));
    ck_assert_uint_eq(solve(p, &residual), SIZE);
    ck_assert_double_eq_tol(p->x[SIZE - 1], 1, 1e-12);
    hssbem_krylov_destroy(p->solver);
}
END_TEST

START_TEST(a_failure_changes_nothing)
{
    problem *const p = make_problem(_i, 10, 0.05);
    p->products_left = 3;
    ck_assert_int_eq(attempt(p), HSSBEM_ERROR_CANCELLED);
    const double first = p->a.data[0];
    p->a.data[0] = (double)NAN;
    ASSERT_FAILS(attempt(p), HSSBEM_ERROR_ARGUMENT, "not finite");
    if (_i == CG) {
        p->a.data[0] = -100;
        ASSERT_FAILS(attempt(p), HSSBEM_ERROR_ARGUMENT, "not positive definite");
    }
    p->a.data[0] = first;
    ASSERT_FAILS(hssbem_krylov_solve(p->solver, multiply, p, 3, p->b, p->x), HSSBEM_ERROR_ARGUMENT, "75 unknowns");
    ASSERT_FAILS(hssbem_krylov_solve(p->solver, NULL, p, SIZE, p->b, p->x), HSSBEM_ERROR_ARGUMENT, "multiply");
    ASSERT_FAILS(hssbem_krylov_solve(p->solver, multiply, p, SIZE, p->b, NULL), HSSBEM_ERROR_ARGUMENT, "guess");
    ASSERT_FAILS(hssbem_krylov_set_tolerance(p->solver, (double)NAN), HSSBEM_ERROR_ARGUMENT, "tolerance");
    ASSERT_FAILS(hssbem_krylov_create_cg(0, &p->solver), HSSBEM_ERROR_ARGUMENT, "unknowns");
    ASSERT_FAILS(hssbem_krylov_create_gmres(SIZE, 0, &p->solver), HSSBEM_ERROR_ARGUMENT, "restarts");
    ck_assert_double_eq(hsb_matrix_square(matrix_view(p->x, SIZE, 1)), 0);
    ASSERT_OK(attempt(p));
    ck_assert_double_lt(relative_error(SIZE, p->x, p->expected), 1e-6);
    hssbem_krylov_destroy(p->solver);
}
END_TEST

static hssbem_status create_and_destroy(void *method)
{
    hssbem_krylov *solver = NULL;
    const hssbem_status status = create(*(int *)method, &solver);
    hssbem_krylov_destroy(solver);
    return status;
}

START_TEST(running_out_of_memory_leaks_nothing)
{
    fail_each_allocation(create_and_destroy, &(int){_i});
}
END_TEST

static hssbem_status copy_one(void *context, const double *x, double *y)
{
    (void)context;
    *y = *x;
    return HSSBEM_OK;
}

START_TEST(settings_read_as_their_defaults_and_then_as_set)
{
    hssbem_krylov *solver = NULL;
    ASSERT_OK(hssbem_krylov_create_cg(1, &solver));
    double tolerance = 0;
    size_t budget = 1;
    hssbem_product_callback callback = copy_one;
    void *context = &budget;

    ASSERT_OK(hssbem_krylov_get_tolerance(solver, &tolerance));
    ck_assert(tolerance == 1e-8);
    ASSERT_OK(hssbem_krylov_set_tolerance(solver, 0.125));
    ASSERT_OK(hssbem_krylov_get_tolerance(solver, &tolerance));
    ck_assert(tolerance == 0.125);
    ASSERT_FAILS(hssbem_krylov_get_tolerance(NULL, &tolerance), HSSBEM_ERROR_ARGUMENT, "solver is NULL");
    ASSERT_FAILS(hssbem_krylov_get_tolerance(solver, NULL), HSSBEM_ERROR_ARGUMENT, "is NULL");

    ASSERT_OK(hssbem_krylov_get_budget(solver, &budget));
    ck_assert(budget == 0);
    ASSERT_OK(hssbem_krylov_set_budget(solver, 7));
    ASSERT_OK(hssbem_krylov_get_budget(solver, &budget));
    ck_assert(budget == 7);
    ASSERT_FAILS(hssbem_krylov_get_budget(NULL, &budget), HSSBEM_ERROR_ARGUMENT, "solver is NULL");
    ASSERT_FAILS(hssbem_krylov_get_budget(solver, NULL), HSSBEM_ERROR_ARGUMENT, "is NULL");

    ASSERT_OK(hssbem_krylov_get_preconditioner(solver, &callback, &context));
    ck_assert(callback == NULL && context == NULL);
    ASSERT_OK(hssbem_krylov_set_preconditioner(solver, copy_one, &budget));
    ASSERT_OK(hssbem_krylov_get_preconditioner(solver, &callback, NULL));
    ASSERT_OK(hssbem_krylov_get_preconditioner(solver, NULL, &context));
    ck_assert(callback == copy_one && context == &budget);
    ASSERT_FAILS(hssbem_krylov_get_preconditioner(NULL, NULL, NULL), HSSBEM_ERROR_ARGUMENT, "solver is NULL");
    hssbem_krylov_destroy(solver);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, answers_match_lapack_and_a_preconditioner_saves_steps, CG, GMRES + 1);
    tcase_add_loop_test(tests, it_takes_a_step_for_each_distinct_eigenvalue, CG, GMRES + 1);
    tcase_add_loop_test(tests, the_scale_of_the_right_side_does_not_matter, CG, GMRES + 1);
    tcase_add_loop_test(tests, a_solve_that_runs_out_tells_how_far_it_got, CG, GMRES + 1);
    tcase_add_test(tests, stalled_gmres_stops);
    tcase_add_loop_test(tests, a_failure_changes_nothing, CG, GMRES + 1);
    tcase_add_loop_test(tests, running_out_of_memory_leaks_nothing, CG, GMRES + 1);
    tcase_add_test(tests, settings_read_as_their_defaults_and_then_as_set);
}
