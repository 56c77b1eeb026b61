/* Making a safe state where there is none: for what is new, was teleported, or did not collide before. */
#ifndef HSB_SCENE_CONTACT_PARTING_H
#define HSB_SCENE_CONTACT_PARTING_H

#include "scene/scene.h"

/* Whether a body has a safe place, and nothing but the scene has changed its solution since. */
bool hsb_is_caught_up(const scene_body *member);
/* If not, this takes its safe place from its solution. */
void hsb_catch_up(hssbem_scene *scene, uint32_t slot);

/* Whether a part of a tool, shifted so, overlaps a body or lacks its skin. Both must be bounded. */
bool hsb_part_is_in_body(const scene_body *member, const tool_part *part, vec3 shift);

/* Makes sure that each pair that meets is apart, as far as it can. */
void hsb_part_overlaps(hssbem_scene *scene);

/* Gives a body that has taken a cut model its safe place: the closed displacements plus the opening of the new faces.
 * If something is in the way, that opening is narrowed, or at worst also leads towards the unstrained displacements.
 * The next step parts whatever still overlaps. */
void hsb_open_cut(hssbem_scene *scene, uint32_t slot, const vec3 *closed, const vec3 *unstrained, vec3 *opening);

/* Puts a body at its solved place at once, if nothing overlaps it there. Returns whether it did. */
bool hsb_try_jump(hssbem_scene *scene, uint32_t slot);

/* Lets the shifts that parted things wear off for the length of the step. */
void hsb_wear_off_shifts(hssbem_scene *scene);

#endif
