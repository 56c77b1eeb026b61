/* One solve of a scene: its contacts and its attachments become rows, and their forces come back. */
#ifndef HSB_SCENE_CONTACT_ROWS_H
#define HSB_SCENE_CONTACT_ROWS_H

#include "scene/scene.h"

/* Makes the scene's rows from the contacts that were found last, and lets the attachments add theirs. */
void hsb_gather_rows(hssbem_scene *scene);

/* Contacts can ask the impossible, as when two tools overlap on a vertex, and their forces then grow without bound.
 * The first tells that from the solved rows. The second makes springs of them, which always have an answer. */
bool hsb_contacts_conflict(const hssbem_scene *scene);
void hsb_soften_contacts(hssbem_scene *scene);

/* Hands the forces in the rows back to the contacts and the attachments. */
void hsb_scatter_forces(hssbem_scene *scene);

#endif
