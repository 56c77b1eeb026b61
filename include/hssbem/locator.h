/* A locator finds the closest points on the deformed surface of a body, as registration needs. One thread updates it at
 * a time; between updates any number may ask it. */
#ifndef HSSBEM_LOCATOR_H
#define HSSBEM_LOCATOR_H

#include <stddef.h>
#include <stdint.h>

#include "body.h"
#include "model.h"
#include "status.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct hssbem_locator hssbem_locator;

/* This stands for the triangle of a point that has no closest one within reach. */
#define HSSBEM_NO_TRIANGLE UINT32_MAX

/* A new locator has the surface at rest. Errors: ARGUMENT, MEMORY, UNSUPPORTED (collocation). */
hssbem_status hssbem_locator_create(const hssbem_model *model, hssbem_locator **locator);
void hssbem_locator_destroy(hssbem_locator *locator);

/* Takes the surface of the last answer of any body of the model. Errors: ARGUMENT, UNSUPPORTED. Frame-safe. */
hssbem_status hssbem_locator_update(hssbem_locator *locator, hssbem_body *body);

/* Writes, for each point, the closest triangle of the model's mesh, the weights of its three corners, the closest
 * position, the triangle's outward unit normal, and the distance. Any of these arrays may be NULL. `within` may be
 * INFINITY; a point that is farther gets HSSBEM_NO_TRIANGLE, an infinite distance, and zeros. Errors: ARGUMENT.
 * Frame-safe. */
hssbem_status hssbem_locator_get_closest_points(const hssbem_locator *locator, size_t count, const double *points,
                                                double within, uint32_t *triangles, double *weights, double *positions,
                                                double *normals, double *distances);

#ifdef __cplusplus
}
#endif

#endif
