/* How far the safe state should follow a solve. A solve holds the contacts' planes still, though they turn as the
 * tissue moves, so its answer is good only near the state that it came from. */
#ifndef HSB_SCENE_CONTACT_PACING_H
#define HSB_SCENE_CONTACT_PACING_H

#include "scene/scene.h"

/* Takes the bodies' solved places from their solutions, and sets the scene's pace. Returns false if any is not a
 * number. */
bool hsb_take_solved_places(hssbem_scene *scene);

/* Makes the safe places of a body its solved ones too, with no way left to go. */
void hsb_stop_body(scene_body *member);

/* Before a solve, it draws free bodies that the safe state has not followed back to it. Returns whether any was. */
bool hsb_draw_bodies_back(hssbem_scene *scene);

/* After a move that was not stopped, it notes what is still behind. Returns whether the move was to go all the way. */
bool hsb_note_backlog(hssbem_scene *scene, bool has_insisted);

/* Between these two, moves leave all that is behind as far behind as it is. */
void hsb_freeze_backlog(hssbem_scene *scene);
void hsb_thaw_backlog(hssbem_scene *scene);

#endif
