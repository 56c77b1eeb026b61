/* The boundary of each material of a part. A material is named by the shell that it lies inside, or by HSB_NONE for the
 * main one. */
#ifndef HSB_MODEL_MATERIALS_H
#define HSB_MODEL_MATERIALS_H

#include "model/hidden.h"

/* The normals point out of the material. All boundaries of a part have the same vertices, of which each uses some:
 * those of the outer surface, and then the hidden ones. `hidden` may be NULL. Errors: MEMORY. */
hssbem_status hsb_material_boundary(const surface *outer, const hidden_surfaces *hidden, uint32_t shell, arena *owner,
                                    surface *boundary);

#endif
