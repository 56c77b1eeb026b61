/* Linear inequalities on a small rigid motion, and the nearest motion that obeys them. */
#ifndef HSB_MESH_MOTION_LIMITS_H
#define HSB_MESH_MOTION_LIMITS_H

#include "base/memory.h"
#include "base/rigid.h"

/* line . motion + slack >= 0 */
typedef struct motion_limit {
    screw line;
    double slack;
} motion_limit;

/* An empty list has only its owner set. */
typedef struct motion_limits {
    arena *owner;
    size_t count;
    size_t capacity;
    motion_limit *items;
} motion_limits;

/* Returns false if memory ran out, which the owner then reports. */
bool hsb_add_motion_limit(motion_limits *limits, screw line, double slack);

/* Replaces a motion by the nearest, in the 2-norm, that breaks no limit by more than the tolerance. Lines must have
 * lengths of about 1. Returns false if it finds none. */
bool hsb_project_motion(const motion_limits *limits, double tolerance, screw *motion);

#endif
