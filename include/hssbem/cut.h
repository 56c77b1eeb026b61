/* Cutting a model by a sheet. */
#ifndef HSSBEM_CUT_H
#define HSSBEM_CUT_H

#include "model.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Gives the model, cut wherever a sheet passes through it. The sheet is any mesh in the same coordinates, and may stick
 * out. Nodes and triangles keep their numbers, and new ones follow. If the sheet cuts nothing, the result is the same
 * model; destroy it all the same. Any thread may call this while bodies of the model run.
 * Errors: ARGUMENT, MEMORY, BAD_MESH, UNSUPPORTED (collocation, or a sheet that meets an inclusion or a hidden cavity).
 */
hssbem_status hssbem_model_cut(const hssbem_model *model, const hssbem_mesh *sheet, hssbem_model **cut);

#ifdef __cplusplus
}
#endif

#endif
