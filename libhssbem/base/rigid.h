/* Small rigid motions, and which of them a set of supports stops. */
#ifndef HSB_BASE_RIGID_H
#define HSB_BASE_RIGID_H

#include <stdbool.h>

#include "base/vec3.h"

enum { RIGID_COUNT = 6 };

/* A motion u(x) = t + w x x as (t, w), or a load as (force, torque about the origin). Their dot product is work. */
typedef struct screw {
    double at[RIGID_COUNT];
} screw;

static inline screw screw_of_force(vec3 point, vec3 force)
{
    const vec3 torque = vec3_cross(point, force);
    return (screw){{force.x, force.y, force.z, torque.x, torque.y, torque.z}};
}

static inline vec3 screw_displacement(const screw *motion, vec3 point)
{
    return vec3_add(vec3_load(motion->at), vec3_cross(vec3_load(motion->at + 3), point));
}

static inline double screw_dot(const screw *a, const screw *b)
{
    double sum = 0;
    for (size_t k = 0; k < RIGID_COUNT; k++) {
        sum += a->at[k] * b->at[k];
    }
    return sum;
}

static inline void screw_add_scaled(screw *sum, double factor, screw a)
{
    for (size_t k = 0; k < RIGID_COUNT; k++) {
        sum->at[k] += factor * a.at[k];
    }
}

/* The stiffness of a rigid body on springs. With no springs it is {0}. */
typedef struct rigid_stiffness {
    screw columns[RIGID_COUNT];
} rigid_stiffness;

/* Adds a spring along the line of a unit force. */
void hsb_rigid_add_line(rigid_stiffness *sum, double stiffness, const screw *line);
/* Adds springs of stiffness 1 along all three axes. */
void hsb_rigid_add_pin(rigid_stiffness *sum, vec3 point);

/* The principal motions of such a body, of unit length, softest first. Nothing holds the first free_count. */
typedef struct rigid_modes {
    size_t free_count;
    screw motions[RIGID_COUNT];
    double stiffnesses[RIGID_COUNT];
} rigid_modes;

/* Finds the principal motions. The springs' points must lie within a distance of about 1 from the origin. */
rigid_modes hsb_rigid_modes(const rigid_stiffness *stiffness);

/* Tells whether no motion is free, many times faster than finding the modes does. */
bool hsb_rigid_is_held(const rigid_stiffness *stiffness);

/* Returns the motion under a load, leaving out the free motions. */
screw hsb_rigid_response(const rigid_modes *modes, screw load);

#endif
