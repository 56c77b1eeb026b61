/* Triangles that were crumpled can hook each other, and stay so once the load has gone. Tissue has no such latches, so
 * now and then the scene tries whether a body would be clear without its contacts between near neighbours. */
#ifndef HSB_SCENE_CONTACT_LATCHES_H
#define HSB_SCENE_CONTACT_LATCHES_H

#include "scene/scene.h"

/* Returns a bit for the slot of each body whose only contacts may be latches, if it is time to try. It then leaves
 * those out of the next solve. */
uint32_t hsb_drop_latches(hssbem_scene *scene);

/* After that solve, it takes back the contacts of all but the bodies that have been freed, and searches again. */
void hsb_restore_latches(hssbem_scene *scene, uint32_t freed);

#endif
