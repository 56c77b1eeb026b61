/* One solve of a scene: its contacts and its attachments become rows, and their forces come back. */
#ifndef HSB_SCENE_CONTACT_CONTACT_ROWS_H
#define HSB_SCENE_CONTACT_CONTACT_ROWS_H

#include "scene/scene.h"

/* The found contacts become the solved ones, and the scene's rows. Then the attachments add theirs. */
void hsb_gather_rows(hssbem_scene *scene);

/* Hands the forces in the rows back to the contacts and the attachments. */
void hsb_scatter_forces(hssbem_scene *scene);

#endif
