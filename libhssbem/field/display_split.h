/* Cutting a display's mesh. An edge is split where the way between its vertices' feet passes a cut, so no triangle
 * spans one, however dirty the mesh and however far it is from the model's surface. */
#ifndef HSB_FIELD_DISPLAY_SPLIT_H
#define HSB_FIELD_DISPLAY_SPLIT_H

#include "field/display_draft.h"
#include "field/slits.h"

/* Splits a mesh on the surface along the model's lips. Errors: MEMORY. */
hssbem_status hsb_split_skin(const coarse_surface *coarse, display_draft *draft);

/* Adds the model's cut faces to a skin that has been split, and joins them to its border. Errors: MEMORY. */
hssbem_status hsb_add_wound(const coarse_surface *coarse, display_draft *draft);

/* Splits a mesh in the material, whose feet are well inside it, and leaves it open there. Errors: MEMORY. */
hssbem_status hsb_split_inner_mesh(const slit_set *slits, display_draft *draft);

#endif
