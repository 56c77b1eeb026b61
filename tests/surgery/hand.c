/* Driving haptics in simulated time. */
#include "surgery/hand.h"

#include "base/random.h"
#include "scene/attachment.h"

/* The reference scene is stepped this many times in a round. */
enum { REFERENCE_STEPS = 100 };

organ make_slab(void)
{
    return add_block(NULL, (vec3){0, -0.025, -0.03}, (vec3){0.06, 0.025, 0}, (vec3){10, 8, 3}, 0.45, 0);
}

station open_station(const organ *slab, const hand_plan *plan)
{
    station place = {.scene = new_scene()};
    ASSERT_OK(hssbem_body_create(slab->model, &place.body));
    ASSERT_OK(hssbem_body_set_young(place.body, plan->young));
    ASSERT_OK(hssbem_scene_add_body(place.scene, place.body));
    ASSERT_OK(hssbem_tool_create_sphere(BALL_RADIUS, &place.tool));
    ASSERT_OK(hssbem_tool_set_friction(place.tool, plan->friction));
    ASSERT_OK(hssbem_scene_add_tool(place.scene, place.tool));
    ASSERT_OK(hssbem_grasp_create(place.scene, place.tool, 0, 0, &place.grasp));
    send_tool(place.tool, plan->path(0));
    take_steps(place.scene, 1);
    if (plan->grasps) {
        ASSERT_OK(hssbem_grasp_attach(place.grasp));
        ck_assert(hssbem_grasp_holds(place.grasp, place.body));
    }
    return place;
}

void close_station(station *place)
{
    hssbem_grasp_destroy(place->grasp);
    hssbem_tool_destroy(place->tool);
    hssbem_body_destroy(place->body);
    hssbem_scene_destroy(place->scene);
}

typedef struct hand {
    const hand_plan *plan;
    hssbem_haptics *haptics;
    hand_tick *ticks;
    size_t done;
    size_t due;
    unsigned failures;
} hand;

typedef struct ticking {
    attachment member;
    hand *mover;
} ticking;

static void tick_until_due(void *state, hssbem_scene *scene)
{
    (void)scene;
    hand *const mover = ((ticking *)state)->mover;
    for (; mover->done < mover->due; mover->done++) {
        hand_tick *const tick = &mover->ticks[mover->done];
        double position[3];
        double rotation[4];
        tick->device = mover->plan->path((double)mover->done / (double)mover->plan->round_ticks);
        hsb_store_pose(&tick->device, position, rotation);
        mover->failures |= hssbem_haptics_update(mover->haptics, (double)mover->done * TICK_SECONDS, position, rotation,
                                                 INTO(tick->force), INTO(tick->torque));
        mover->failures |= hssbem_haptics_get_proxy(mover->haptics, position, rotation);
        mover->failures |= hsb_load_pose(position, rotation, &tick->proxy);
    }
}

hand_tick *follow_path(const organ *slab, const hand_plan *plan)
{
    static const scene_hooks hooks = {.end_step = tick_until_due};
    const size_t count = plan->round_count * plan->round_ticks + 1;
    station place = open_station(slab, plan);
    /* The device's proxy is then drawn where the scene's tool is sent, so that another scene can follow it. */
    ASSERT_OK(hssbem_tool_set_sinking(place.tool, 1));
    hand mover = {.plan = plan, .ticks = TEST_ARRAY(count, hand_tick), .due = 1};
    const double *const limits = plan->limits;
    ASSERT_OK(
        hssbem_haptics_create(place.scene, place.tool, limits[0], limits[1], limits[2], limits[3], &mover.haptics));
    attachment *ticker;
    ASSERT_OK(hsb_attachment_create(place.scene, &(ticking){{.hooks = &hooks, .tool_slot = HSB_NONE}, &mover}.member,
                                    sizeof(ticking), 0, &ticker));
    tick_until_due(ticker, place.scene);
    take_steps(place.scene, 1);
    uint64_t seed = 1;
    while (mover.done < count) {
        const size_t delay = plan->least_delay + random_bits(&seed) % (plan->most_delay - plan->least_delay + 1);
        mover.due = size_min(count, mover.done + delay);
        mover.failures |= hssbem_scene_step(place.scene, (double)delay * TICK_SECONDS);
    }
    ck_assert_uint_eq(mover.failures, 0);
    hsb_attachment_destroy(ticker);
    hssbem_haptics_destroy(mover.haptics);
    close_station(&place);
    return mover.ticks;
}

double work_on_hand(const hand_tick *ticks, size_t first, size_t last)
{
    double work = 0;
    for (const hand_tick *tick = ticks + first; tick < ticks + last; tick++) {
        work += vec3_dot(tick->force, vec3_sub(tick[1].device.position, tick->device.position)) +
                vec3_dot(tick->torque, hsb_turn_between(tick->device.rotation, tick[1].device.rotation));
    }
    return work;
}

rendering_error compare_with_scene(const organ *slab, const hand_plan *plan, const hand_tick *ticks)
{
    station place = open_station(slab, plan);
    const size_t count = plan->round_count * REFERENCE_STEPS;
    rendering_error error = {0};
    double largest_torque = 0;
    for (size_t k = 0; k < count; k++) {
        const hand_tick *const tick = &ticks[k * plan->round_ticks / REFERENCE_STEPS];
        vec3 force;
        vec3 torque;
        send_tool(place.tool, tick->proxy);
        take_steps(place.scene, 1);
        ASSERT_OK(hssbem_tool_get_force(place.tool, INTO(force), INTO(torque)));
        error.largest_force = fmax(error.largest_force, vec3_length(force));
        largest_torque = fmax(largest_torque, vec3_length(torque));
        error.worst_force = fmax(error.worst_force, vec3_distance(force, tick->force));
        error.mean_force += vec3_squared_distance(force, tick->force) / (double)count;
        error.mean_torque += vec3_squared_distance(torque, tick->torque) / (double)count;
    }
    close_station(&place);
    error.mean_force = sqrt(error.mean_force) / error.largest_force;
    error.worst_force /= error.largest_force;
    error.mean_torque = sqrt(error.mean_torque) / largest_torque;
    return error;
}
