/* One tick of a device. */
#include "scene/haptics/device.h"

#include <string.h>

/* A new model takes over during this share of the time since the last, so that it is mostly done before the next
 * comes. Both models follow the device meanwhile, so only their disagreement is delayed. */
static const double BLEND_SHARE = 0.75;
/* After a long wait, a slow blend would only keep a stale model alive. */
static const double LONGEST_BLEND_SECONDS = 0.02;
/* A path that crosses a ball, turns and comes back is at most this many radii long. A longer one is jitter. */
static const double JITTER_RADII = 4;
/* A hold ends below this share of its depth, while the tank still has time to turn the force down gently. */
static const double LETTING_GO = 0.5;
/* No hand changes its velocity by this share within a tick, except as it turns back. Counts and noise do. */
static const double ABRUPT = 0.5;
/* The device can render at least this many times the coupling's stiffness. */
static const double HEADROOM = 1.4;
/* An abrupt step earns at most this many times what holding the load for a tick gives out. The surplus refills the
 * tank; more would let noise, which moves nothing and so is not damped, pay for a real oscillation. */
static const double MAX_PER_LEAK = 3;

static void receive_model(haptic_device *device, model_mailbox *models, double time)
{
    if (device->outgoing_share == 0 && mailbox_has_news(&models->post)) {
        const local_model *const last = &models->slots[models->post.reading];
        memcpy(&device->outgoing, last, offsetof(local_model, patches) + last->patch_count * sizeof *last->patches);
        mailbox_receive(&models->post);
        device->outgoing_share = 1;
        device->blend_seconds = fmin(BLEND_SHARE * (time - device->arrival), LONGEST_BLEND_SECONDS);
        device->arrival = time;
    }
}

static proxy_load blend_models(haptic_device *device, model_mailbox *models, double seconds, const pose *at)
{
    const double left = device->outgoing_share * device->blend_seconds - seconds;
    device->outgoing_share = left > 0 ? left / device->blend_seconds : 0;
    proxy_load blend = hsb_local_model_solve(&models->slots[models->post.reading], &device->spring, at);
    if (device->outgoing_share > 0) {
        proxy_load change = hsb_local_model_solve(&device->outgoing, &device->spring, at);
        screw_add_scaled(&change.load, -1, blend.load);
        screw_add_scaled(&blend.load, device->outgoing_share, change.load);
        blend.energy += device->outgoing_share * (change.energy - blend.energy);
    }
    return blend;
}

static screw scaled(double factor, screw a)
{
    screw product = {0};
    screw_add_scaled(&product, factor, a);
    return product;
}

/* Force and torque shrink together, so that the load keeps its line. A device without torque is given none. */
static proxy_load within_limits(const haptic_device *device, proxy_load wanted)
{
    const vec3 force = vec3_load(wanted.load.at);
    const vec3 torque = device->most_torque > 0 ? vec3_load(wanted.load.at + 3) : (vec3){0};
    double share = 1;
    if (vec3_dot(force, force) > device->most_force * device->most_force) {
        share = device->most_force / vec3_length(force);
    }
    if (vec3_dot(torque, torque) > device->most_torque * device->most_torque) {
        share = fmin(share, device->most_torque / vec3_length(torque));
    }
    /* The energy of a spring whose force levels off at this share of its last value. */
    return (proxy_load){scaled(share, screw_of(force, torque)), share * (2 - share) * wanted.energy};
}

static pose proxy_pose(const haptic_device *device, const pose *at, const screw *load)
{
    const screw stretch = coupling_stretch(&device->spring, load);
    const vec3 half_turn = vec3_scale(0.5, vec3_load(stretch.at + 3));
    const double w = 1 / sqrt(1 + vec3_dot(half_turn, half_turn));
    return (pose){vec3_add(at->position, vec3_load(stretch.at)),
                  quaternion_product((quaternion){w, vec3_scale(w, half_turn)}, at->rotation)};
}

/* sqrt(motion' K motion), for the coupling's stiffness K, which makes turns and shifts comparable. */
static double coupling_norm(const coupling *spring, screw motion)
{
    double square = 0;
    for (size_t k = 0; k < RIGID_COUNT; k++) {
        square += spring->compliance.at[k] > 0 ? motion.at[k] * motion.at[k] / spring->compliance.at[k] : 0;
    }
    return sqrt(square);
}

/* Follows the hand for a step of this length, and tells whether it only jitters, within the depth of its press. */
static bool track_hold(haptic_device *device, const pose *at, double step, const proxy_load *wanted)
{
    const coupling *const spring = &device->spring;
    device->hold_travel += step;
    const double stretch = coupling_norm(spring, coupling_stretch(spring, &wanted->load));
    const double depth = stretch > 0 ? 2 * wanted->energy / stretch : 0;
    const bool lets_go = depth < LETTING_GO * device->hold_radius;
    if (lets_go || coupling_norm(spring, motion_between(&device->hold_centre, at)) >= device->hold_radius) {
        device->hold_centre = *at;
        device->hold_radius = depth;
        device->hold_travel = 0;
    }
    return device->hold_travel > JITTER_RADII * device->hold_radius;
}

/* Returns K dx^2 / 2, for the device's stiffness K, if the motion is jitter, and otherwise 0. */
static double damped_in_jitter(const haptic_device *device, screw motion, screw wanted, bool is_holding)
{
    const double step = coupling_norm(&device->spring, motion);
    const double damped = HEADROOM * step * step / 2;
    screw change = motion;
    screw_add_scaled(&change, -1, device->motion);
    if (coupling_norm(&device->spring, change) <= ABRUPT * step) {
        return is_holding ? damped : 0;
    }
    screw_add_scaled(&wanted, -1, device->wanted);
    const double leak = fabs(screw_dot(&wanted, &motion)) / 2;
    return fmin(damped, MAX_PER_LEAK * leak);
}

void hsb_device_tick(haptic_device *device, model_mailbox *models, double time, const pose *at)
{
    if (!device->has_ticked) {
        device->has_ticked = true;
        device->time = device->arrival = time;
        device->at = device->hold_centre = *at;
    }
    const double seconds = time - device->time;
    receive_model(device, models, time);
    proxy_load wanted = blend_models(device, models, seconds, at);

    const double drift = time - device->arrival > device->patience ? seconds : -seconds;
    device->absence = fmin(1, fmax(0, device->absence + drift / device->fade));
    wanted = (proxy_load){scaled(1 - device->absence, wanted.load), (1 - device->absence) * wanted.energy};
    device->proxy = proxy_pose(device, at, &wanted.load);

    wanted = within_limits(device, wanted);
    const screw motion = motion_between(&device->at, at);
    const bool is_holding = track_hold(device, at, coupling_norm(&device->spring, motion), &wanted);
    const tank_tick tick = {.seconds = seconds,
                            .work_done = screw_dot(&device->load, &motion),
                            .work_wanted = screw_dot(&wanted.load, &motion),
                            .damped = damped_in_jitter(device, motion, wanted.load, is_holding),
                            .stored = wanted.energy,
                            .is_holding = is_holding};
    device->load = scaled(hsb_tank_allow(&device->tank, &tick), wanted.load);
    device->time = time;
    device->at = *at;
    device->motion = motion;
    device->wanted = wanted.load;
}
