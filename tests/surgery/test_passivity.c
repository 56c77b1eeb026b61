/* Round closed paths, under late and uneven steps: no energy comes out, and the force is still the scene's. */
#include "surgery/hand.h"

enum { ROUNDS = 3, FAST_TICKS = 400, SLOW_TICKS = 2000 };

static double rise(double rounds)
{
    return (1 - cos(2 * HSB_PI * rounds)) / 2;
}

static pose poke(double rounds)
{
    return placed_at((vec3){0.035, 0.002, BALL_RADIUS + 0.003 - 0.011 * rise(rounds)});
}

/* Down, along the surface, and up. */
static pose stroke(double rounds)
{
    return placed_at(vec3_add(poke(rounds).position, (vec3){0.012 * sin(2 * HSB_PI * rounds), 0, 0}));
}

static pose stroke_backwards(double rounds)
{
    return stroke(-rounds);
}

/* It goes down in the first round, and never leaves the tissue. */
static pose knead(double rounds)
{
    const double angle = 2 * HSB_PI * rounds;
    const double depth = 0.009 * rise(fmin(rounds, 0.5)) + 0.002 * sin(angle) - 0.003;
    return placed_at((vec3){0.035 + 0.006 * cos(angle), 0.004 * sin(angle), BALL_RADIUS - depth});
}

/* For a grasp: it lifts, swings and twists. */
static pose tug(double rounds)
{
    const double swing = sin(2 * HSB_PI * rounds);
    return (pose){{0.045 + 0.003 * swing, 0.002, BALL_RADIUS + 0.01 * rise(rounds)},
                  turn_about((vec3){1, 0, 2}, 0.2 * swing)};
}

static const hand_path PATHS[] = {poke, stroke, stroke_backwards, knead, tug};
static const size_t DELAYS[][2] = {{2, 2}, {10, 10}, {30, 30}, {1, 30}};
enum { PATH_COUNT = sizeof PATHS / sizeof *PATHS, DELAY_COUNT = sizeof DELAYS / sizeof *DELAYS };

static void assert_passive(const hand_plan *plan, const hand_tick *ticks)
{
    double given_out = 0;
    double most_given_out = 0;
    for (size_t k = 0; k < ROUNDS * plan->round_ticks; k++) {
        given_out += work_on_hand(ticks, k, k + 1);
        most_given_out = fmax(most_given_out, given_out);
    }
    ck_assert_double_eq(most_given_out, 0);
    for (size_t round = 0; round < ROUNDS; round++) {
        ck_assert_double_le(work_on_hand(ticks, round * plan->round_ticks, (round + 1) * plan->round_ticks), 0);
    }
}

/* Errors grow with the share of a round that a step takes. Steps of 30 ticks must not be felt as stairs. */
static void assert_faithful(const organ *slab, const hand_plan *plan, const hand_tick *ticks)
{
    const rendering_error error = compare_with_scene(slab, plan, ticks);
    const double allowed = 0.035 + 2 * (double)plan->most_delay / (double)plan->round_ticks;
    ck_assert_double_gt(error.largest_force, 0.1);
    ck_assert_double_le(error.mean_force, allowed);
    if (plan->friction > 0 || plan->grasps) {
        ck_assert_double_le(error.mean_torque, 1.5 * allowed);
    }
    const double stair = HSB_PI * 30 / (double)plan->round_ticks; /* of a held sine */
    double jump = 0;
    for (size_t k = 0; k < ROUNDS * plan->round_ticks && plan->most_delay == 30; k++) {
        jump = fmax(jump, vec3_distance(ticks[k].force, ticks[k + 1].force));
    }
    ck_assert_double_le(jump, error.largest_force * stair / 2);
}

/* For each path: fast and slow, without friction and then with it. A grasp needs none. */
enum { PACE_COUNT = 4, CASE_COUNT = PACE_COUNT * PATH_COUNT - 2 };

START_TEST(a_closed_path_gives_out_no_energy_and_feels_like_the_scene)
{
    organ slab = make_slab();
    const hand_path path = PATHS[_i / PACE_COUNT];
    hand_plan plan = {.path = path,
                      .round_ticks = _i % 2 == 0 ? FAST_TICKS : SLOW_TICKS,
                      .round_count = ROUNDS,
                      .friction = _i % PACE_COUNT < 2 ? 0 : 0.4,
                      .grasps = path == tug,
                      .young = ORGAN_YOUNG,
                      .limits = {8, 1500, 0.2, 4}};
    for (size_t k = 0; k < DELAY_COUNT; k++) {
        plan.least_delay = DELAYS[k][0];
        plan.most_delay = DELAYS[k][1];
        const hand_tick *const ticks = follow_path(&slab, &plan);
        assert_passive(&plan, ticks);
        assert_faithful(&slab, &plan, ticks);
    }
    destroy_organ(&slab);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_SWEEP(tests, a_closed_path_gives_out_no_energy_and_feels_like_the_scene, CASE_COUNT, 0, 1, 6, 8, 14, 16);
}
