/* What a blade does to the stitches of a planned resection. */
#ifndef HSB_SCENE_BLADES_STITCHES_H
#define HSB_SCENE_BLADES_STITCHES_H

#include "scene/scene.h"

/* The greatest reach of any stitches of the body in this slot, or 0. */
double hsb_stitches_reach(const hssbem_scene *scene, uint32_t body);

/* Whether a stitch still holds within its reach and an edge of the mesh from an edge. */
bool hsb_stitches_are_near(const hssbem_scene *scene, uint32_t body, const vec3 ends[2]);

/* Releases those that an edge passes on its way between two places in the world. Returns whether there were any. */
bool hsb_stitches_release(const hssbem_scene *scene, uint32_t body, const vec3 from[2], const vec3 to[2]);

#endif
