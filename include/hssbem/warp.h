/* A warp is the deformation of a body as a smooth map of all space, from where things are now to where they were in the
 * mesh. That is the direction in which an image is resampled. It is immutable: any number of threads may read it. */
#ifndef HSSBEM_WARP_H
#define HSSBEM_WARP_H

#include <stddef.h>

#include "body.h"
#include "status.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct hssbem_warp hssbem_warp;

/* Creates the warp of the body's last answer. Outside the organ it fades smoothly into a rigid motion. It does not open
 * at a cut. Errors: ARGUMENT, MEMORY, UNSUPPORTED (collocation). */
hssbem_status hssbem_warp_create(hssbem_body *body, hssbem_warp **warp);
void hssbem_warp_destroy(hssbem_warp *warp);

/* Writes, for each xyz point in the world, its place in the mesh less the point, which is what ITK and 3D Slicer call a
 * displacement field. Errors: ARGUMENT. Frame-safe. */
hssbem_status hssbem_warp_get_displacements(const hssbem_warp *warp, size_t count, const double *points, double *xyz);

#ifdef __cplusplus
}
#endif

#endif
