/* A hand that holds a press, on a device that reports encoder counts: jitter costs no force, and excuses no activity.
 */
#include "base/box.h"
#include "base/random.h"
#include "scene/haptics/device.h"
#include "surgery/hand.h"

enum { SECOND = 1000, MINUTE = 60 * SECOND, SAMPLE_TICKS = 20 };

/* Lengths are in millimetres. */
typedef struct hold {
    double depth;
    double count;
    double tremor;
    double noise;
    double friction;
    double young;
    size_t delay;
} hold;

static const hold HOLDS[] = {
    {2, 0.055, 0.1, 0.01, 0, 5e3, 10}, {1, 0.1, 0.1, 0.03, 0, 5e3, 30},     {5, 0.01, 0.3, 0, 0.3, 5e3, 30},
    {8, 0.1, 0, 0.05, 0.8, 2e4, 16},   {2, 0.03, 0.03, 0.05, 0.8, 1e7, 20}, {3, 0.1, 0.1, 0.01, 0, 1e7, 5},
};
static const hold *held;

static vec3 reported(vec3 at, double seconds)
{
    uint64_t seed = (uint64_t)llround(seconds / TICK_SECONDS);
    seed = random_bits(&seed);
    double xyz[3];
    vec3_store(vec3_scale(1e3, at), xyz);
    for (size_t k = 0; k < 3; k++) {
        const double gauss = random_signed(&seed) + random_signed(&seed) + random_signed(&seed);
        xyz[k] += held->tremor * sin(2 * HSB_PI * (9 + 0.7 * (double)k) * seconds + (double)k) + held->noise * gauss;
        xyz[k] = held->count * round(xyz[k] / held->count);
    }
    return vec3_scale(1e-3, vec3_load(xyz));
}

static vec3 pressed_by(double share)
{
    return (vec3){0.035, 0.002, BALL_RADIUS + 0.002 - 1e-3 * (2 + held->depth) * share};
}

static pose press_and_hold(double seconds)
{
    return placed_at(reported(pressed_by((1 - cos(HSB_PI * fmin(seconds, 1))) / 2), seconds));
}

static hand_plan plan_of(hand_path path, size_t seconds)
{
    return (hand_plan){.path = path,
                       .round_ticks = SECOND,
                       .round_count = seconds,
                       .least_delay = held->delay,
                       .most_delay = held->delay,
                       .friction = held->friction,
                       .young = held->young,
                       .limits = {3.3, 400, 0, 0}};
}

/* Each second's mean is compared with that of a scene of its own, which follows the proxy. */
START_TEST(a_held_force_lasts_for_a_minute)
{
    held = &HOLDS[_i];
    organ slab = make_slab();
    const hand_plan plan = plan_of(press_and_hold, 1 + MINUTE / SECOND);
    const hand_tick *const ticks = follow_path(&slab, &plan);
    station reference = open_station(&slab, &plan);
    for (size_t first = 0; first <= MINUTE; first += SECOND) {
        double felt = 0;
        double expected = 0;
        for (size_t k = first; k < first + SECOND; k += SAMPLE_TICKS) {
            vec3 force;
            send_tool(reference.tool, ticks[k].proxy);
            take_steps(reference.scene, 1);
            ASSERT_OK(hssbem_tool_get_force(reference.tool, INTO(force), NULL));
            felt += ticks[k].force.z;
            expected += force.z;
        }
        if (first > 0) {
            ck_assert_double_eq_tol(felt, expected, 0.15 * expected);
        }
    }
    close_station(&reference);
    destroy_organ(&slab);
}
END_TEST

static pose poke(double seconds)
{
    return placed_at(reported(pressed_by((1 - cos(4 * HSB_PI * seconds)) / 2), seconds));
}

START_TEST(late_pokes_give_out_less_than_the_device_takes)
{
    static const hold poking = {6, 0.055, 0.1, 0.01, 0, 5e3, 30};
    held = &poking;
    organ slab = make_slab();
    const hand_plan plan = plan_of(poke, 3);
    const hand_tick *const ticks = follow_path(&slab, &plan);
    for (size_t first = 0; first < plan.round_count * SECOND; first += SECOND / 2) {
        double damped = 0;
        for (const hand_tick *tick = ticks + first; tick < ticks + first + SECOND / 2; tick++) {
            const double square = vec3_squared_distance(tick->device.position, tick[1].device.position);
            damped += tick->force.z > 0 ? plan.limits[1] * square / 2 : 0;
        }
        ck_assert_double_le(work_on_hand(ticks, first, first + SECOND / 2), damped / 2);
    }
    destroy_organ(&slab);
}
END_TEST

/* Sends a model that has a third of the stiffness of a wall at z = 0, and the force of a pose that is past. */
static void send_late_force(model_mailbox *models, const coupling *spring, vec3 was, double stiffness)
{
    local_model *const model = &models->slots[models->post.writing];
    *model = (local_model){.origin = placed_at(was), .patch_count = 1};
    tissue_patch *const patch = model->patches;
    for (size_t i = 0; i < 3; i++) {
        patch->lines[i].at[(i + 2) % 3] = 1;
        patch->compliance[i][i] = 3 / stiffness;
    }
    patch->forces[0] = fmax(0, -stiffness * was.z);
    hsb_patch_finish(patch, spring, fmax(0, was.z));
    mailbox_send(&models->post);
}

/* A mass on a soft arm presses a wall whose force comes late, with little damping and no friction. Returns
 * its swing in the last seconds, over the depth that the arm aims at. Without the tank it gets the coupling's whole
 * force. */
static double swing_under_delay(size_t delay, bool has_tank)
{
    const double mass = 0.15;
    const double arm = 100;
    const double wall = 150;
    const double aim = -0.01;
    const double stiffness = 280;
    const double damping = 0.5;
    haptic_device device = {
        .spring = {{{1 / stiffness, 1 / stiffness, 1 / stiffness}}}, .most_force = 100, .patience = 1, .fade = 1};
    model_mailbox *const models = TEST_ARRAY(1, model_mailbox);
    mailbox_open(&models->post);
    for (size_t slot = 0; slot < MAILBOX_SLOTS; slot++) {
        models->slots[slot].origin = pose_identity();
    }
    vec3 was = {0};
    box swept = box_empty();
    double z = 0;
    double speed = 0;
    for (size_t tick = 0; tick < MINUTE; tick++) {
        const double seconds = (double)tick * TICK_SECONDS;
        const pose at = placed_at(reported((vec3){0, 0, z}, seconds));
        hsb_device_tick(&device, models, seconds, &at);
        if (tick % delay == 0) {
            send_late_force(models, &device.spring, was, wall);
            was = device.proxy.position;
        }
        const double force = has_tank ? device.load.at[2] : stiffness * (device.proxy.position.z - at.position.z);
        for (size_t k = 0; k < 10; k++) {
            speed += TICK_SECONDS / 10 * (force + arm * (aim * fmin(seconds, 1) - z) - damping * speed) / mass;
            z += TICK_SECONDS / 10 * speed;
        }
        swept = tick > MINUTE - 2 * SECOND ? box_include(swept, (vec3){0, 0, z}) : swept;
    }
    return box_size(swept).z / fabs(aim);
}

START_TEST(an_oscillation_that_delay_feeds_is_still_stopped)
{
    static const hold exact = {.count = 1e-9};
    static const hold counted = {.count = 0.055, .noise = 0.01};
    const size_t delay = 10 * (size_t)(_i + 1);
    held = &exact;
    ck_assert_double_lt(swing_under_delay(delay, true), 0.01);
    held = &counted;
    ck_assert_double_lt(swing_under_delay(delay, true), 0.15);
    ck_assert_double_gt(swing_under_delay(delay, false), 1);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_SWEEP(tests, a_held_force_lasts_for_a_minute, sizeof HOLDS / sizeof *HOLDS, 2, 4);
    tcase_add_test(tests, late_pokes_give_out_less_than_the_device_takes);
    tcase_add_loop_test(tests, an_oscillation_that_delay_feeds_is_still_stopped, 0, 3);
}
