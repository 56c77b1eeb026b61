/* Every manoeuvre keeps the scene's promises, on generated organs, with a verdict on each step. */
#include "support/support.h"
#include "trials/manoeuvres.h"

enum { ORGAN_TRIANGLES = 500, NEIGHBOUR_TRIANGLES = 240, SEED_COUNT = 2, SCANT_ITERATIONS = 3 };
enum { DROP = 10, DROP_COUNT = 24 }; /* The first is its place among the manoeuvres. */

static hssbem_model *organ;
static specimens cast;

static void build_specimens(void)
{
    hssbem_mesh *neighbour = NULL;
    ASSERT_OK(generate_organ(ORGAN_TRIANGLES, &organ));
    ASSERT_OK(generate_neighbour(NEIGHBOUR_TRIANGLES, &neighbour));
    cast = (specimens){.organ = organ};
    ASSERT_OK(open_specimens(&cast, neighbour));
    hssbem_mesh_destroy(neighbour);
}

static void destroy_specimens(void)
{
    close_specimens(&cast);
    hssbem_model_destroy(organ);
}

/* Each pass through the manoeuvres takes the next seed. */
static void assert_no_fault(int index, trial_plan plan)
{
    const manoeuvre *const which = &manoeuvres[index % MANOEUVRE_COUNT];
    plan.cast = &cast;
    plan.seed += (uint64_t)(index / MANOEUVRE_COUNT);
    plan.steps_per_verdict = 1;
    const trial run = run_trial(which, &plan);
    ck_assert_msg(run.fault[0] == '\0', "%s, seed %u, step %zu: %s", which->name, (unsigned)plan.seed, run.step_count,
                  run.fault);
}

START_TEST(promises_hold_in_short_steps)
{
    assert_no_fault(_i, (trial_plan){.seed = 100, .step_seconds = 0.004});
}
END_TEST

START_TEST(promises_hold_in_the_steps_of_a_display)
{
    assert_no_fault(_i, (trial_plan){.seed = 200, .step_seconds = 1.0 / 60});
}
END_TEST

START_TEST(promises_hold_in_steps_of_a_tenth_of_a_second)
{
    assert_no_fault(_i, (trial_plan){.seed = 300, .step_seconds = 0.1});
}
END_TEST

/* In one step they fall by many edges, so the first solve has them far beyond what they land on. */
START_TEST(organs_that_land_within_a_long_step_keep_their_volume)
{
    assert_no_fault(DROP + _i * MANOEUVRE_COUNT, (trial_plan){.seed = 301, .step_seconds = 0.1});
}
END_TEST

START_TEST(nothing_crosses_under_a_scant_budget)
{
    assert_no_fault(_i, (trial_plan){.seed = 400, .step_seconds = 0.01, .budget_iterations = SCANT_ITERATIONS});
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_unchecked_fixture(tests, build_specimens, destroy_specimens);
    ADD_SWEEP(tests, promises_hold_in_short_steps, MANOEUVRE_COUNT, 0, 5, 9);
    ADD_SWEEP(tests, promises_hold_in_the_steps_of_a_display, SEED_COUNT * MANOEUVRE_COUNT, 0, 1, 2, 3, 4, 5, 6, 7, 8,
              9, 10, 11, 12);
    ADD_SWEEP(tests, promises_hold_in_steps_of_a_tenth_of_a_second, MANOEUVRE_COUNT, 1, 3, 6, 11);
    ADD_SWEEP(tests, organs_that_land_within_a_long_step_keep_their_volume, DROP_COUNT, 0, 1, 2, 3);
    ADD_SWEEP(tests, nothing_crosses_under_a_scant_budget, MANOEUVRE_COUNT, 2, 4, 7, 8);
}
