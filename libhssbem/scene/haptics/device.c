/* One tick of a device. */
#include "scene/haptics/device.h"

#include <string.h>

/* A new model takes over during this share of the time since the last, so that it is mostly done before the next
 * comes. Both models follow the device meanwhile, so only their disagreement is delayed. */
static const double BLEND_SHARE = 0.75;
/* After a long wait, a slow blend would only keep a stale model alive. */
static const double LONGEST_BLEND_SECONDS = 0.02;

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

void hsb_device_tick(haptic_device *device, model_mailbox *models, double time, const pose *at)
{
    if (!device->has_ticked) {
        device->has_ticked = true;
        device->time = device->arrival = time;
        device->at = *at;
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
    const tank_tick tick = {.seconds = seconds,
                            .work_done = screw_dot(&device->load, &motion),
                            .work_wanted = screw_dot(&wanted.load, &motion),
                            .stored = wanted.energy};
    device->load = scaled(hsb_tank_allow(&device->tank, &tick), wanted.load);
    device->time = time;
    device->at = *at;
}
