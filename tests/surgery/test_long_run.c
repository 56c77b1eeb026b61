/* Ties, a grasp and haptics together: their memory, and minutes of rough handling. */
#include <stdlib.h>

#include "base/random.h"
#include "surgery/table.h"

enum { STEPS_PER_SECOND = 25, TICKS_PER_STEP = 10, SECONDS_PER_RESET = 40 };

/* A bar, and a loose lobe that is glued to its end and slung from its top. */
typedef struct rig {
    organ bar;
    organ lobe;
    hssbem_scene *scene;
    hssbem_tool *forceps;
    hssbem_ties *ties[4];
    hssbem_grasp *grasp;
    hssbem_haptics *haptics;
} rig;

static const vec3 PARKED = {0.06, 0, 0.05};
static const double JAW_RADIUS = 0.003;

static rig make_organs(void)
{
    return (rig){
        .bar = add_block(NULL, (vec3){0, -0.015, -0.015}, (vec3){0.04, 0.015, 0.015}, (vec3){3, 3, 3}, 0.45, 0),
        .lobe =
            add_block(NULL, (vec3){0.041, -0.01, -0.01}, (vec3){0.07, 0.01, 0.01}, (vec3){4, 3, 3}, 0.45, NO_ANCHORS)};
}

static hssbem_status attach_all(rig *r)
{
    hssbem_body *const bar = r->bar.body;
    hssbem_body *const lobe = r->lobe.body;
    const uint32_t nodes[2] = {0, 1};
    const double hooks[6] = {0.05, 0, 0.04, 0.05, 0, -0.04};
    hssbem_status status;
    (void)((status = hssbem_ties_create_adhesion(r->scene, lobe, bar, 0.002, 0, &r->ties[0])) ||
           (status = hssbem_ties_create_ligaments(r->scene, lobe, bar, 2, nodes, nodes, 1e4, 1e-5, &r->ties[1])) ||
           (status = hssbem_ties_create_ligaments_to_world(r->scene, lobe, 2, nodes, hooks, 1e4, 1e-5, &r->ties[2])) ||
           (status = hssbem_ties_create_adhesion_to_world(r->scene, lobe, 1, nodes, 1e5, &r->ties[3])) ||
           (status = hssbem_grasp_create(r->scene, r->forceps, 0, 1, &r->grasp)) ||
           (status = hssbem_haptics_create(r->scene, r->forceps, 3, 1000, 0.1, 2, &r->haptics)));
    return status;
}

static void detach_all(const rig *r)
{
    hssbem_scene_destroy(r->scene);
    for (size_t k = 0; k < 4; k++) {
        hssbem_ties_destroy(r->ties[k]);
    }
    hssbem_grasp_destroy(r->grasp);
    hssbem_haptics_destroy(r->haptics);
    hssbem_tool_destroy(r->forceps);
}

static hssbem_status make_and_destroy_all(void *context)
{
    rig r = *(const rig *)context;
    r.bar.body = r.lobe.body = NULL;
    hssbem_tool *ball = NULL;
    hssbem_status status;
    (void)((status = hssbem_scene_create(&r.scene)) || (status = hssbem_body_create(r.bar.model, &r.bar.body)) ||
           (status = hssbem_body_create(r.lobe.model, &r.lobe.body)) ||
           (status = hssbem_scene_add_body(r.scene, r.bar.body)) ||
           (status = hssbem_scene_add_body(r.scene, r.lobe.body)) || (status = hssbem_tool_create_sphere(1, &ball)) ||
           (status = hssbem_tool_create_instrument(2, (hssbem_tool *[]){ball, ball}, &r.forceps)) ||
           (status = hssbem_scene_add_tool(r.scene, r.forceps)) || (status = attach_all(&r)));
    hssbem_tool_destroy(ball);
    hssbem_body_destroy(r.bar.body);
    hssbem_body_destroy(r.lobe.body);
    detach_all(&r);
    return status;
}

START_TEST(failed_allocations_leak_nothing)
{
    rig r = make_organs();
    fail_each_allocation_of_long_call(make_and_destroy_all, &r);
    destroy_organ(&r.bar);
    destroy_organ(&r.lobe);
}
END_TEST

static size_t allocations;

static void *counting_calloc(size_t count, size_t size)
{
    allocations++;
    return calloc(count, size);
}

typedef struct run_log {
    size_t tick_count;
    pose device;
    vec3 force;
    vec3 torque;
    double work; /* on the hand */
    double most_work;
    double largest_force;
    size_t holding_steps;
    size_t slips;
    size_t broken_ties;
    size_t released_ties;
    unsigned failures;
} run_log;

static void tick_towards(const rig *r, const pose *goal, double share, run_log *log)
{
    const pose next = hsb_pose_between(&log->device, goal, share);
    log->work += vec3_dot(log->force, vec3_sub(next.position, log->device.position)) +
                 vec3_dot(log->torque, hsb_turn_between(log->device.rotation, next.rotation));
    log->most_work = fmax(log->most_work, log->work);
    log->device = next;
    double position[3];
    double rotation[4];
    hsb_store_pose(&next, position, rotation);
    const double time = (double)log->tick_count++ / (STEPS_PER_SECOND * TICKS_PER_STEP);
    log->failures |= hssbem_haptics_update(r->haptics, time, position, rotation, INTO(log->force), INTO(log->torque));
    log->largest_force = fmax(log->largest_force, vec3_length(log->force));
}

/* For one second. */
static void move_towards(const rig *r, pose goal, double half_opening, run_log *log)
{
    log->failures |= hssbem_tool_move_part(r->forceps, 0, (double[]){0, half_opening, 0}, NULL);
    log->failures |= hssbem_tool_move_part(r->forceps, 1, (double[]){0, -half_opening, 0}, NULL);
    for (size_t step = 0; step < STEPS_PER_SECOND; step++) {
        for (size_t tick = 0; tick < TICKS_PER_STEP; tick++) {
            tick_towards(r, &goal, 0.02, log);
        }
        log->failures |= hssbem_scene_step(r->scene, 1.0 / STEPS_PER_SECOND);
        log->holding_steps += state_of_grasp(r->grasp) == HSSBEM_GRASP_HOLDING;
    }
}

static vec3 random_vector(uint64_t *seed)
{
    const double x = random_signed(seed);
    const double y = random_signed(seed);
    return (vec3){x, y, random_signed(seed)};
}

static void act_at_random(const rig *r, uint64_t *seed, run_log *log)
{
    const uint64_t action = random_bits(seed) % 8;
    size_t released = 0;
    log->failures |= action < 3   ? hssbem_grasp_attach(r->grasp)
                     : action < 6 ? hssbem_grasp_release(r->grasp)
                                  : hssbem_ties_release_near(r->ties[0], r->forceps, 0, 0.008, &released);
    log->released_ties += released;
    const vec3 position = vec3_add_scaled((vec3){0.06, 0, 0.005}, 0.018, random_vector(seed));
    const pose goal = {position, turn_about(random_vector(seed), 0.5)};
    const size_t intact = hssbem_ties_intact_count(r->ties[0]);
    move_towards(r, goal, JAW_RADIUS * (2 + random_signed(seed)), log);
    log->broken_ties += intact - hssbem_ties_intact_count(r->ties[0]);
    log->slips += state_of_grasp(r->grasp) == HSSBEM_GRASP_SLIPPED;
}

static void assert_at_rest(const organ *o)
{
    read_organ(o);
    for (size_t i = 0; i < o->count; i++) {
        ASSERT_NEAR(o->displacements[i], (vec3){0}, 1e-6);
    }
}

START_TEST(minutes_at_random_end_at_rest)
{
    rig r = make_organs();
    r.scene = new_scene();
    ASSERT_OK(hssbem_scene_add_body(r.scene, r.bar.body));
    ASSERT_OK(hssbem_scene_add_body(r.scene, r.lobe.body));
    r.forceps = add_forceps(r.scene, JAW_RADIUS, JAW_RADIUS, PARKED);
    ASSERT_OK(attach_all(&r));
    ASSERT_OK(hssbem_tool_set_friction(r.forceps, 0.2));
    ASSERT_OK(hssbem_ties_set_strength(r.ties[0], 2000));
    ASSERT_OK(hssbem_grasp_set_slip_force(r.grasp, 0.3));
    ASSERT_OK(hssbem_scene_set_budget(r.scene, 0, 30));

    const allocator usual = hsb_allocator;
    hsb_allocator.allocate_zeroed = counting_calloc;
    run_log log = {.device = placed_at(PARKED)};
    uint64_t seed = 1;
    const size_t seconds = _i ? 600 : 160;
    for (size_t second = 1; second <= seconds; second++) {
        act_at_random(&r, &seed, &log);
        if (second % SECONDS_PER_RESET == 0 && second < seconds) {
            hssbem_scene_reset(r.scene);
        }
    }
    log.failures |= hssbem_tool_set_enabled(r.forceps, 0);
    log.failures |= hssbem_ties_set_strength(r.ties[0], HUGE_VAL) | hssbem_ties_restore(r.ties[0]);
    move_towards(&r, placed_at(PARKED), JAW_RADIUS, &log);
    hsb_allocator = usual;

    ck_assert_uint_eq(log.failures, 0);
    ck_assert_uint_eq(allocations, 0);
    ck_assert(log.holding_steps > 500 && log.slips > 0 && log.broken_ties > 0 && log.released_ties > 0);
    ck_assert_double_le(log.largest_force, 3 + 1e-9);
    ck_assert_double_lt(log.work, 0);
    ck_assert_double_le(log.most_work, -1e-3 * log.work);
    assert_at_rest(&r.bar);
    assert_at_rest(&r.lobe);
    detach_all(&r);
    destroy_organ(&r.bar);
    destroy_organ(&r.lobe);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, failed_allocations_leak_nothing);
    ADD_SWEEP(tests, minutes_at_random_end_at_rest, 2, 0);
}
