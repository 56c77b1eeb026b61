/* A hand that moves a device along a path at 1 kHz, beside a scene whose steps take time. All runs in one thread: the
 * ticks that fall within a step are made from inside it, after it has read the proxy and before it publishes. */
#ifndef TESTS_SURGERY_HAND_H
#define TESTS_SURGERY_HAND_H

#include "surgery/table.h"

#define TICK_SECONDS 1e-3

/* The device's pose after this many rounds of a closed path. */
typedef pose (*hand_path)(double rounds);

typedef struct hand_plan {
    hand_path path;
    size_t round_ticks;
    size_t round_count;
    size_t least_delay; /* of a step, in ticks */
    size_t most_delay;
    double friction;
    bool grasps; /* at the start of the path */
    double young;
    double limits[4]; /* the device's */
} hand_plan;

typedef struct hand_tick {
    pose device;
    pose proxy;
    vec3 force;
    vec3 torque;
} hand_tick;

/* A ball of 10 mm radius, and a block whose top is at z = 0 from x = 0 to 0.06, anchored at x = 0. */
typedef struct station {
    hssbem_scene *scene;
    hssbem_body *body;
    hssbem_tool *tool;
    hssbem_grasp *grasp;
} station;

#define BALL_RADIUS 0.01

organ make_slab(void);
station open_station(const organ *slab, const hand_plan *plan);
void close_station(station *place);

/* All ticks, and one more at the end of the last round. */
hand_tick *follow_path(const organ *slab, const hand_plan *plan);

/* What the device gave the hand between two ticks, holding each load until the next tick. */
double work_on_hand(const hand_tick *ticks, size_t first, size_t last);

/* Beside the largest, and against a scene of its own that follows the proxy with no delay. */
typedef struct rendering_error {
    double mean_force; /* root mean square */
    double worst_force;
    double mean_torque;
    double largest_force;
} rendering_error;

rendering_error compare_with_scene(const organ *slab, const hand_plan *plan, const hand_tick *ticks);

#endif
