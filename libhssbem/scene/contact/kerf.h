/* The two faces of a cut coincide, so nothing could tell which side of the other each is on. A scene therefore sets
 * each back into its material, by a kerf of a few skins. The solver's contacts close that gap like any other, and until
 * then a wound has none. */
#ifndef HSB_SCENE_CONTACT_KERF_H
#define HSB_SCENE_CONTACT_KERF_H

#include "body/handover/transfer.h"
#include "scene/relief.h"

/* Sets the kerf at the points of a surface's wounds, under some displacements or, with NULL, at rest. Unless the
 * transfer is NULL, only the faces that it opens count. Frame-safe. */
void hsb_find_kerf(const relief *shape, const vec3 *displacements, const model_transfer *newest, vec3 *kerf);

#endif
