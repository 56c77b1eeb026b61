/* The tool handle, from inside. */
#ifndef HSB_SCENE_TOOL_H
#define HSB_SCENE_TOOL_H

#include "base/pose.h"
#include "scene/shape.h"

/* A pose on its way. */
typedef struct moving_pose {
    pose now;
    pose goal;
} moving_pose;

typedef struct tool_part {
    tool_shape *shape;
    moving_pose in_tool;
    pose placed; /* in the world, now */
} tool_part;

/* A tool that is not an instrument has one part. */
struct hssbem_tool {
    moving_pose in_world;
    size_t part_count;
    tool_part parts[HSSBEM_MOST_TOOL_PARTS];
    double friction;
    double sinking; /* that the caller allows its round tips */
    bool is_enabled;
    bool has_jumped; /* it is new, or was teleported or switched off, since the end of the last step that it was in */
    bool has_start;  /* a pose that it can sweep from */
    bool is_in_scene;
    void *user_data;

    vec3 force; /* on it */
    vec3 torque;

    reference_count *references;
    arena memory;
};

/* Another owner's handle to the same tool, for hssbem_tool_destroy. */
hssbem_tool *hsb_tool_share(const hssbem_tool *tool);

/* Takes the tool and its parts a fraction of the way to their goals. */
void hsb_tool_advance(hssbem_tool *tool, double fraction);

/* It has lost touch, and its next move is a jump. */
static inline void tool_withdraw(hssbem_tool *tool)
{
    tool->has_jumped = true;
    tool->has_start = false;
    tool->force = tool->torque = (vec3){0, 0, 0};
}

/* Errors: ARGUMENT. */
hssbem_status hsb_check_friction(double friction);
hssbem_status hsb_check_tool_part(const hssbem_tool *tool, size_t part);

/* From a point of the world to one part as it is now, with the normal in world coordinates. */
static inline shape_distance tool_part_measure(const tool_part *part, vec3 point)
{
    const shape_distance found = shape_measure(part->shape, pose_undo(&part->placed, point));
    return (shape_distance){found.distance, quaternion_rotate(part->placed.rotation, found.normal)};
}

/* A force on the tool, at a point of the world. */
static inline void tool_add_force(hssbem_tool *tool, vec3 point, vec3 force)
{
    tool->force = vec3_add(tool->force, force);
    tool->torque = vec3_add(tool->torque, vec3_cross(vec3_sub(point, tool->in_world.now.position), force));
}

#endif
