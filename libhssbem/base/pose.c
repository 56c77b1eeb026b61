/* Turns between poses, and poses as callers give them. */
#include "base/pose.h"

#include "base/status.h"

vec3 hsb_turn_between(quaternion from, quaternion to)
{
    const quaternion turn = quaternion_product(to, quaternion_inverse(from));
    const double sine = vec3_length(turn.v);
    return sine > 0 ? vec3_scale(copysign(2 * atan2(sine, fabs(turn.w)) / sine, turn.w), turn.v) : turn.v;
}

pose hsb_pose_between(const pose *from, const pose *to, double fraction)
{
    if (fraction >= 1) {
        return *to;
    }
    const vec3 turn = hsb_turn_between(from->rotation, to->rotation);
    const quaternion part = quaternion_of_turn(vec3_scale(fraction, turn));
    return (pose){vec3_add_scaled(from->position, fraction, vec3_sub(to->position, from->position)),
                  quaternion_product(part, from->rotation)};
}

hssbem_status hsb_load_pose(const double position[3], const double rotation_wxyz[4], pose *loaded)
{
    static const double no_rotation[4] = {1, 0, 0, 0};
    const double *const given = rotation_wxyz != NULL ? rotation_wxyz : no_rotation;
    HSB_TRY(hsb_check_load("position", 1, 3, position));
    HSB_TRY(hsb_check_load("rotation", 1, 4, given));
    const vec3 v = vec3_load(given + 1);
    const double length = sqrt(given[0] * given[0] + vec3_dot(v, v));
    if (!(length > 0)) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the rotation is a quaternion of length 0: no rotation is 1, 0, 0, 0");
    }
    *loaded = (pose){vec3_load(position), {given[0] / length, vec3_scale(1 / length, v)}};
    return HSSBEM_OK;
}

void hsb_store_pose(const pose *placed, double position[3], double rotation_wxyz[4])
{
    if (position != NULL) {
        vec3_store(placed->position, position);
    }
    if (rotation_wxyz != NULL) {
        rotation_wxyz[0] = placed->rotation.w;
        vec3_store(placed->rotation.v, rotation_wxyz + 1);
    }
}
