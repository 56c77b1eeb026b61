/* One solve of a scene: contacts and the extensions' links go to the joint solver, and forces come back. */
#ifndef HSB_SCENE_LINKS_H
#define HSB_SCENE_LINKS_H

#include "scene/scene.h"

/* The bodies that are switched on, as the solver lists them. */
typedef struct body_roster {
    size_t count;
    hssbem_body *bodies[MAX_BODIES];
    uint32_t places[MAX_BODIES]; /* of each slot */
} body_roster;

/* Makes the scene's links from the contacts that were found last, and lets the extensions add theirs. */
void hsb_gather_links(hssbem_scene *scene, const body_roster *roster);

/* Contacts can ask the impossible, as when two tools overlap on a vertex, and their forces then grow without bound.
 * The first tells that from the solved links. The second makes springs of them, which always have an answer. */
bool hsb_contacts_conflict(const hssbem_scene *scene);
void hsb_soften_contacts(hssbem_scene *scene);

/* Hands the forces in the links back to the contacts and the extensions. */
void hsb_scatter_forces(hssbem_scene *scene);

#endif
