/* The device's side of haptics: from a pose and the newest local model to a load that is smooth, passive and within
 * the device's limits. */
#ifndef HSB_SCENE_HAPTICS_DEVICE_H
#define HSB_SCENE_HAPTICS_DEVICE_H

#include "scene/haptics/local_model.h"
#include "scene/haptics/mailbox.h"
#include "scene/haptics/tank.h"

typedef struct model_mailbox {
    mailbox post;
    local_model slots[MAILBOX_SLOTS];
} model_mailbox;

typedef struct haptic_device {
    coupling spring;
    double most_force;
    double most_torque;
    double patience; /* in seconds */
    double fade;

    bool has_ticked;
    double time; /* of the last tick */
    pose at;
    screw motion; /* that led there */
    screw wanted; /* before the tank turned it down */
    screw load;
    pose proxy;

    double arrival;       /* of the newest model */
    local_model outgoing; /* the one before */
    double outgoing_share;
    double blend_seconds;
    double absence; /* from 0 to 1, as the scene stalls */
    energy_tank tank;
    pose hold_centre;   /* the pose that the hand has stayed near */
    double hold_radius; /* the depth of the press there */
    double hold_travel; /* the length of its path meanwhile, in the coupling's norm */
} haptic_device;

/* Sets the load and the proxy. */
void hsb_device_tick(haptic_device *device, model_mailbox *models, double time, const pose *at);

#endif
