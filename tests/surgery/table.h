/* Blocks and instruments for the tests of ties, grasps and haptics, in metres and pascals. */
#ifndef TESTS_SURGERY_TABLE_H
#define TESTS_SURGERY_TABLE_H

#include "base/pose.h"
#include "scene/stage.h"

#define ASSERT_NEAR(actual, expected, within)                                                                          \
    ck_assert_msg(vec3_distance(actual, expected) <= (within), "%s is off by %g, more than %g", #actual,               \
                  vec3_distance(actual, expected), (double)(within))

hssbem_scene *new_scene(void);
void take_steps(hssbem_scene *scene, size_t count);

/* A box between two corners, anchored where x is at most `anchored_below`, and put in the scene unless that is NULL. */
organ add_block(hssbem_scene *scene, vec3 low, vec3 high, vec3 cells, double poisson, double anchored_below);

/* Two balls on the y axis, this far from its origin, as parts 0 and 1 of a tool that has been through a step. */
hssbem_tool *add_forceps(hssbem_scene *scene, double radius, double half_opening, vec3 position);
void set_jaws(hssbem_tool *forceps, double half_opening);
hssbem_grasp_state state_of_grasp(const hssbem_grasp *grasp);

void send_tool(hssbem_tool *tool, pose to);
quaternion turn_about(vec3 axis, double angle);

static inline pose placed_at(vec3 position)
{
    return (pose){position, {.w = 1}};
}

#endif
