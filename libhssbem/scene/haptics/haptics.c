/* The haptics handle: the scene's side, the device's side, and the mailboxes between them. */
#include "hssbem/haptics.h"

#include "base/status.h"
#include "base/system/traps.h"
#include "scene/attachment.h"
#include "scene/haptics/device.h"
#include "scene/haptics/model_builder.h"

/* The coupling's share of the device's stiffness. The rest is left for the tank, whose gain changes with motion. */
static const double COUPLING_SHARE = 0.7;
/* Three late steps of a scene at 30 Hz are not yet a stall, and a fade of this length is not felt as a blow. */
static const double DEFAULT_PATIENCE = 0.1;
static const double DEFAULT_FADE = 0.2;

typedef struct pose_mailbox {
    mailbox post;
    pose slots[MAILBOX_SLOTS];
} pose_mailbox;

struct hssbem_haptics {
    attachment member;
    bool is_led; /* the tool has been given a pose of the proxy */
    model_builder builder;

    /* Other threads use all from here on, which is not part of a snapshot. */
    model_mailbox models;
    pose_mailbox for_scene;
    pose_mailbox for_drawing;

    haptic_device device;
    vec3 hand;
    double travels[2]; /* The length of the hand's path since the newest model came, and since the one before. */
};

static void begin_step(void *state, hssbem_scene *scene)
{
    hssbem_haptics *const haptics = state;
    if (haptics->member.tool_slot != HSB_NONE && mailbox_receive(&haptics->for_scene.post)) {
        double position[3];
        double rotation[4];
        hsb_store_pose(&haptics->for_scene.slots[haptics->for_scene.post.reading], position, rotation);
        hssbem_tool *const tool = scene->tools[haptics->member.tool_slot];
        const hssbem_status status = haptics->is_led ? hssbem_tool_move(tool, position, rotation)
                                                     : hssbem_tool_teleport(tool, position, rotation);
        haptics->is_led |= status == HSSBEM_OK;
    }
}

/* Without a tool, or before the device has led it, the model is empty. */
static void publish(void *state, hssbem_scene *scene)
{
    hssbem_haptics *const haptics = state;
    local_model *const model = &haptics->models.slots[haptics->models.post.writing];
    model->patch_count = 0;
    model->lag = (vec3){0, 0, 0};
    model->is_placed = haptics->is_led && haptics->member.tool_slot != HSB_NONE;
    if (model->is_placed) {
        hsb_build_local_model(&haptics->builder, scene, haptics->member.tool_slot, model);
    }
    mailbox_send(&haptics->models.post);
}

static void reset(void *state, hssbem_scene *scene)
{
    (void)scene;
    hsb_model_builder_forget(&((hssbem_haptics *)state)->builder);
}

static void remove_body(void *state, hssbem_scene *scene, uint32_t slot)
{
    (void)slot;
    reset(state, scene);
}

static void take_cut(void *state, hssbem_scene *scene, uint32_t slot, const model_transfer *transfer)
{
    (void)scene;
    const model_builder *const builder = &((hssbem_haptics *)state)->builder;
    for (size_t part = 0; part < builder->part_count; part++) {
        touch_history *const history = &builder->touches[slot * builder->part_count + part];
        site_take_cut(&history->search.nearest, slot, transfer);
        site_take_cut(&history->last.end, slot, transfer);
    }
}

static const scene_hooks HOOKS = {.begin_step = begin_step,
                                  .publish = publish,
                                  .remove_body = remove_body,
                                  .take_cut = take_cut,
                                  .reset = reset,
                                  .shared_offset = offsetof(hssbem_haptics, models),
                                  .shared_size = sizeof(hssbem_haptics) - offsetof(hssbem_haptics, models)};

static hssbem_status plan_device(double most_force, double most_stiffness, double most_torque,
                                 double most_angular_stiffness, haptic_device *device)
{
    HSB_TRY(hsb_check_positive("the device's greatest force", most_force));
    HSB_TRY(hsb_check_positive("the device's greatest stiffness", most_stiffness));
    double angular = 0;
    if (most_torque != 0 || most_angular_stiffness != 0) {
        HSB_TRY(hsb_check_positive("the greatest torque of a device with torque", most_torque));
        HSB_TRY(hsb_check_positive("the greatest angular stiffness of a device with torque", most_angular_stiffness));
        angular = 1 / (COUPLING_SHARE * most_angular_stiffness);
    }
    const double linear = 1 / (COUPLING_SHARE * most_stiffness);
    *device = (haptic_device){.spring = {{{linear, linear, linear, angular, angular, angular}}},
                              .most_force = most_force,
                              .most_torque = most_torque,
                              .patience = DEFAULT_PATIENCE,
                              .fade = DEFAULT_FADE};
    return HSSBEM_OK;
}

hssbem_status hssbem_haptics_create(hssbem_scene *scene, hssbem_tool *tool, double most_force, double most_stiffness,
                                    double most_torque, double most_angular_stiffness, hssbem_haptics **haptics)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(scene);
    HSB_REQUIRE(haptics);
    hssbem_haptics plan = {.member.hooks = &HOOKS};
    HSB_TRY(hsb_scene_find_tool(scene, tool, &plan.member.tool_slot));
    if (hsb_find_attachment(scene, &HOOKS, plan.member.tool_slot) != NULL) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the tool follows a device already");
    }
    HSB_TRY(plan_device(most_force, most_stiffness, most_torque, most_angular_stiffness, &plan.device));
    plan.builder.spring = plan.device.spring;
    for (size_t slot = 0; slot < MAILBOX_SLOTS; slot++) {
        plan.models.slots[slot].origin = plan.for_drawing.slots[slot] = tool->in_world.now;
    }
    attachment *member;
    const size_t tail = MAX_BODIES * tool->part_count * sizeof(touch_history);
    HSB_TRY(hsb_attachment_create(scene, &plan.member, sizeof plan, tail, &member));
    *haptics = (hssbem_haptics *)member;
    (*haptics)->builder.touches = (touch_history *)(*haptics + 1);
    (*haptics)->builder.part_count = tool->part_count;
    mailbox_open(&(*haptics)->models.post);
    mailbox_open(&(*haptics)->for_scene.post);
    mailbox_open(&(*haptics)->for_drawing.post);
    return HSSBEM_OK;
}

void hssbem_haptics_destroy(hssbem_haptics *haptics)
{
    if (haptics != NULL) {
        hsb_attachment_destroy(&haptics->member);
    }
}

hssbem_status hssbem_haptics_set_stall(hssbem_haptics *haptics, double patience, double fade)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(haptics);
    HSB_TRY(hsb_check_positive("the patience", patience));
    HSB_TRY(hsb_check_positive("the length of the fade", fade));
    haptics->device.patience = patience;
    haptics->device.fade = fade;
    return HSSBEM_OK;
}

hssbem_status hssbem_haptics_get_stall(const hssbem_haptics *haptics, double *patience, double *fade)
{
    HSB_REQUIRE(haptics);
    if (patience != NULL) {
        *patience = haptics->device.patience;
    }
    if (fade != NULL) {
        *fade = haptics->device.fade;
    }
    return HSSBEM_OK;
}

static void send_pose(pose_mailbox *poses, const pose *sent)
{
    poses->slots[poses->post.writing] = *sent;
    mailbox_send(&poses->post);
}

/* Only the scene knows that nothing is crossed. So the proxy is drawn no further from where that has the tool than
 * twice what the hand has gone since, however poor the model of a step that did not finish. */
static pose drawn_pose(const hssbem_haptics *haptics)
{
    const local_model *const model = &haptics->models.slots[haptics->models.post.reading];
    const pose *const proxy = &haptics->device.proxy;
    const vec3 advance = vec3_sub(proxy->position, model->origin.position);
    const double length = vec3_length(advance);
    const double reach = 2 * haptics->travels[1];
    const double excess = model->is_placed && length > reach ? 1 - reach / length : 0;
    return (pose){vec3_add_scaled(vec3_add(proxy->position, model->lag), -excess, advance), proxy->rotation};
}

static void follow_hand(hssbem_haptics *haptics, vec3 hand, bool has_new_model)
{
    const double way = vec3_distance(hand, haptics->hand);
    haptics->travels[1] = way + haptics->travels[has_new_model ? 0 : 1];
    haptics->travels[0] = way + (has_new_model ? 0 : haptics->travels[0]);
    haptics->hand = hand;
}

static hssbem_status take_tick(hssbem_haptics *haptics, double time, const double position[3],
                               const double rotation_wxyz[4])
{
    if (haptics == NULL) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "hssbem_haptics_update: haptics is NULL");
    }
    haptic_device *const device = &haptics->device;
    pose at;
    HSB_TRY(hsb_load_pose(position, rotation_wxyz, &at));
    if (!isfinite(time) || (device->has_ticked && time < device->time)) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the time is %g; it must be finite, and never run backwards", time);
    }
    const size_t last_slot = haptics->models.post.reading;
    hsb_device_tick(device, &haptics->models, time, &at);
    follow_hand(haptics, at.position, haptics->models.post.reading != last_slot);
    send_pose(&haptics->for_scene, &device->proxy);
    const pose drawn = drawn_pose(haptics);
    send_pose(&haptics->for_drawing, &drawn);
    return HSSBEM_OK;
}

hssbem_status hssbem_haptics_update(hssbem_haptics *haptics, double time, const double position[3],
                                    const double rotation_wxyz[4], double force[3], double torque[3])
{
    HSB_MASK_TRAPS;
    const hssbem_status status = take_tick(haptics, time, position, rotation_wxyz);
    const screw load = status == HSSBEM_OK ? haptics->device.load : (screw){0};
    vec3_store_if_wanted(vec3_load(load.at), force);
    vec3_store_if_wanted(vec3_load(load.at + 3), torque);
    return status;
}

hssbem_status hssbem_haptics_get_proxy(hssbem_haptics *haptics, double position[3], double rotation_wxyz[4])
{
    HSB_REQUIRE(haptics);
    mailbox_receive(&haptics->for_drawing.post);
    hsb_store_pose(&haptics->for_drawing.slots[haptics->for_drawing.post.reading], position, rotation_wxyz);
    return HSSBEM_OK;
}
