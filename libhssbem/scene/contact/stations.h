/* The footprints of a scene's spheres, capsules and sharp points. */
#ifndef HSB_SCENE_CONTACT_STATIONS_H
#define HSB_SCENE_CONTACT_STATIONS_H

#include "scene/scene.h"

/* Adds them to the found contacts, with the forces of the solved ones. */
void hsb_find_footprints(hssbem_scene *scene);

#endif
