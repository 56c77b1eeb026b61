/* Where tissue is crumpled, every search gives other contacts, and other answers that are all as good. So contacts that
 * have settled serve again and again, for as long as the tools stand still and their answer stays the same. */
#ifndef HSB_SCENE_CONTACT_KEEPING_H
#define HSB_SCENE_CONTACT_KEEPING_H

#include "scene/scene.h"

/* Begins to keep the solved contacts. */
void hsb_keep_contacts(hssbem_scene *scene);

/* Whether each body's solved places are within its tolerance of those of that time. */
bool hsb_kept_contacts_hold(const hssbem_scene *scene);

#endif
