/* Haptics join a force-feedback device to a tool. The device's thread gives poses and gets forces at its own rate, from
 * a small model of the tissue that each step of the scene renews. Neither thread ever waits for the other.
 *
 * A spring, the coupling, joins the device to a proxy, which the tissue holds back. Each step moves the tool to the
 * proxy. All is in the scene's units and coordinates. */
#ifndef HSSBEM_HAPTICS_H
#define HSSBEM_HAPTICS_H

#include "scene.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct hssbem_haptics hssbem_haptics;

/* ---- In the scene's thread, while no other uses the handle ---- */

/* For a tool in the scene, and a device with these limits. The angular stiffness is torque per radian. For a device
 * without torque, the last two are 0. The handle keeps the scene alive. Errors: ARGUMENT, MEMORY. */
hssbem_status hssbem_haptics_create(hssbem_scene *scene, hssbem_tool *tool, double most_force, double most_stiffness,
                                    double most_torque, double most_angular_stiffness, hssbem_haptics **haptics);
void hssbem_haptics_destroy(hssbem_haptics *haptics);

/* Every call below is frame-safe, and can fail with ARGUMENT. */

/* ---- In the device's thread ---- */

/* When no step has ended for `patience` seconds, the force fades out over `fade` seconds. It comes back as slowly.
 * At first they are 0.1 and 0.2. */
hssbem_status hssbem_haptics_set_stall(hssbem_haptics *haptics, double patience, double fade);
/* Either output may be NULL. */
hssbem_status hssbem_haptics_get_stall(const hssbem_haptics *haptics, double *patience, double *fade);

/* One tick: takes the device's pose at a time, in seconds on any clock that never runs backwards, and gives the force
 * and the torque about its position, for the device to hold until the next tick. Either output may be NULL. If the call
 * fails they are 0. */
hssbem_status hssbem_haptics_update(hssbem_haptics *haptics, double time, const double position[3],
                                    const double rotation_wxyz[4], double force[3], double torque[3]);

/* ---- In any one thread, such as the one that draws ---- */

/* The proxy's pose at the newest tick, or the tool's before the first. Either output may be NULL. */
hssbem_status hssbem_haptics_get_proxy(hssbem_haptics *haptics, double position[3], double rotation_wxyz[4]);

#ifdef __cplusplus
}
#endif

#endif
