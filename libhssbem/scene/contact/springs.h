/* The springs that hold each tool's proxy to the pose that it was sent to, and each moving part to its own. */
#ifndef HSB_SCENE_CONTACT_SPRINGS_H
#define HSB_SCENE_CONTACT_SPRINGS_H

#include "scene/scene.h"

/* The rows of a solve are added between these two. */
void hsb_springs_begin(hssbem_scene *scene);
void hsb_springs_end(hssbem_scene *scene);

/* Puts a row, whose terms are set, on a tool at a position of the world. It moves with a part, unless that is HSB_NONE.
 * Returns where that point of the tool would be with the springs at rest, to first order about the safe state. */
vec3 hsb_row_on_tool(hssbem_scene *scene, constraint_row *row, uint32_t slot, uint32_t part, vec3 position);

/* Finds the tools' solved poses from the rows' forces. */
void hsb_springs_stretch(hssbem_scene *scene);

/* Fits the springs to the found contacts. Returns whether that leaves the solved poses as they are. */
bool hsb_springs_adapt(hssbem_scene *scene);

#endif
