/* The store of rows, and how long their solver goes on. */
#include "constraint/rows.h"
#include "constraint/solver.h"
#include "support/support.h"

enum { CAPACITY = 100 };

/* These keys differ only in their high bits, as those of numbered rows do. */
static uint64_t key_of(size_t i)
{
    return (uint64_t)i << 32 | 7;
}

static constraint_row *add_row(row_store *store, size_t i)
{
    return hsb_rows_add(store, key_of(i), ROW_BILATERAL, 1, 2);
}

static row_store solved_store(arena *owner)
{
    row_store store = hsb_rows_allocate(CAPACITY, (size_t)2 * CAPACITY, owner);
    ASSERT_OK(hsb_arena_status(owner));
    for (size_t i = 0; i < CAPACITY; i++) {
        constraint_row *const row = add_row(&store, i);
        ck_assert_double_eq(vec3_length(row->force), 0);
        row->force = (vec3){(double)i + 1, 0, 0};
    }
    store.is_solved = true;
    return store;
}

/* It adds rows backwards, and half of them are new. */
static void assert_remembers(row_store *store)
{
    for (size_t i = CAPACITY + CAPACITY / 2; i-- > CAPACITY / 2;) {
        ck_assert_double_eq(add_row(store, i)->force.x, i < CAPACITY ? (double)i + 1 : 0);
    }
}

START_TEST(a_row_starts_from_the_force_that_its_key_had_in_the_last_solve)
{
    arena memory = {0};
    row_store store = solved_store(&memory);
    hsb_rows_clear(&store);
    assert_remembers(&store);
    store.rows[CAPACITY - 1].force.x = -1;
    hsb_rows_clear(&store); /* Those rows were never solved, so they leave no trace. */
    assert_remembers(&store);

    store.is_solved = true;
    hsb_rows_clear(&store);
    ck_assert_double_eq(add_row(&store, 0)->force.x, 0);
    ck_assert_double_eq(add_row(&store, CAPACITY - 1)->force.x, CAPACITY);
    hsb_rows_forget(&store);
    ck_assert_uint_eq(store.count, 0);
    ck_assert_double_eq(add_row(&store, CAPACITY - 1)->force.x, 0);
    hsb_arena_free(&memory);
}
END_TEST

START_TEST(a_copy_has_the_rows_and_the_memory_of_a_store_that_is_gone)
{
    arena memories[2] = {0};
    row_store store = solved_store(&memories[0]);
    hsb_rows_clear(&store);
    add_row(&store, 3);
    add_row(&store, 4)->terms[1] = (row_term){1, 2, 0.5};
    row_store copy = hsb_rows_allocate((size_t)3 * CAPACITY, (size_t)6 * CAPACITY, &memories[1]);
    ASSERT_OK(hsb_arena_status(&memories[1]));
    hsb_rows_copy(&store, &copy);
    hsb_arena_free(&memories[0]);
    ck_assert(copy.count == 2 && copy.rows[1].force.x == 5 && copy.rows[1].terms == copy.terms + 2);
    ck_assert(copy.rows[1].terms[1].point == 2 && copy.rows[1].terms[1].weight == 0.5);
    assert_remembers(&copy);
    hsb_arena_free(&memories[1]);
}
END_TEST

enum { UNKNOWN_COUNT = 4096 };

/* A diagonal operator with a condition number of 1e5, on which conjugate gradients are slow but steady. */
static double diagonal_entry(size_t i)
{
    return 1e-5 + pow((double)i / UNKNOWN_COUNT, 2);
}

static void multiply(void *context, const float *forces, float *displacements)
{
    (void)context;
    for (size_t i = 0; i < UNKNOWN_COUNT; i++) {
        displacements[i] = (float)diagonal_entry(i) * forces[i];
    }
}

START_TEST(a_solve_with_no_limit_goes_on_while_it_makes_progress)
{
    arena memory = {0};
    row_solver solver =
        hsb_row_solver_allocate((system_capacity){.rows = UNKNOWN_COUNT, .substructures = 1}, CPU_PLAIN, &memory);
    ASSERT_OK(hsb_arena_status(&memory));
    row_system *const system = &solver.system;
    system->count = UNKNOWN_COUNT;
    system->multiply = multiply;
    system->known_displacement = HUGE_VALF;
    system->substructure_count = 1;
    substructure *const solid = system->substructures;
    solid->width = FEW_MODES;
    solid->values = hsb_no_modes;
    for (size_t k = 0; k < MAX_MODES; k++) {
        solid->stiffness.at[k] = 1;
    }
    for (size_t i = 0; i < UNKNOWN_COUNT; i++) {
        solid->modes[i] = hsb_no_modes;
        system->targets[i] = 1;
    }
    const solve_budget budget = budget_from_now(0, 0);
    const convergence reached = hsb_solve_rows(&solver, 1e-4, &budget);
    ck_assert(reached.has_converged);
    ck_assert_uint_gt(reached.iterations, 500);
    for (size_t i = 0; i < UNKNOWN_COUNT; i++) {
        ck_assert_double_eq_tol((double)system->forces[i] * diagonal_entry(i), 1, 0.01);
    }
    hsb_arena_free(&memory);
}
END_TEST

START_TEST(an_iteration_stagnates_once_its_residual_stops_halving)
{
    stagnation_test progress = stagnation_after(10);
    for (int k = 0; k < 2000; k++) {
        ck_assert(!has_stagnated(&progress, pow(0.9, k)));
    }
    progress = stagnation_after(10);
    for (int k = 0; k <= 10; k++) {
        ck_assert(has_stagnated(&progress, k % 2 ? (double)NAN : 1 - 0.01 * k) == (k == 10));
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_row_starts_from_the_force_that_its_key_had_in_the_last_solve);
    tcase_add_test(tests, a_copy_has_the_rows_and_the_memory_of_a_store_that_is_gone);
    tcase_add_test(tests, a_solve_with_no_limit_goes_on_while_it_makes_progress);
    tcase_add_test(tests, an_iteration_stagnates_once_its_residual_stops_halving);
}
