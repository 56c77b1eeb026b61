/* The end of a step. */
#ifndef HSB_SCENE_OUTCOME_H
#define HSB_SCENE_OUTCOME_H

#include "scene/scene.h"

/* Leaves the shapes, the forces and the contacts for the host, and lets the attachments end the step. Returns whether
 * all that was shifted aside has come back. */
bool hsb_publish_step(hssbem_scene *scene);

#endif
