/* Tethers keep the edges under a small tool from being drawn out without end.
 *
 * The material is hyperelastic only in the mean over a cell, so one point gives way in proportion to any force. Real
 * tissue locks. A tether is a contact between the two ends of an edge, which pulls once that has doubled, or sooner in
 * tissue that stiffens. */
#ifndef HSB_SCENE_CONTACT_TETHERS_H
#define HSB_SCENE_CONTACT_TETHERS_H

#include "scene/scene.h"

/* Adds those around the points that the last solve's rows loaded to the found contacts, with their forces. */
void hsb_find_tethers(hssbem_scene *scene);

/* The key of the tether between two points of a body, in either order. */
uint64_t hsb_tether_key(const hssbem_scene *scene, uint32_t body, uint32_t point, uint32_t other);

#endif
