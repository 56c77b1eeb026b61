/* What must not cross in a step. */
#ifndef HSB_SCENE_CONTACT_MEETINGS_H
#define HSB_SCENE_CONTACT_MEETINGS_H

#include "scene/scene.h"

/* Parts all that overlaps, and lists what meets. Returns whether that has changed the world. */
bool hsb_arrange_meetings(hssbem_scene *scene);

#endif
