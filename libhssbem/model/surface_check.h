/* What displays, probes and scenes take for granted in a model's mesh. A builder ensures it, and a file may not. */
#ifndef HSB_MODEL_SURFACE_CHECK_H
#define HSB_MODEL_SURFACE_CHECK_H

#include "model/model.h"

/* Refuses a derived model unless its mesh is closed, and its points are those of the mesh. Errors: MEMORY, CORRUPT. */
hssbem_status hsb_model_check_surface(const hssbem_model *model);

#endif
