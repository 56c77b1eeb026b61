/* Landmarks are material points, inside a body or on it, whose displacement can be made a condition: a fork of a vessel
 * that ultrasound has found, say. A set of them is immutable, and serves any body of its model on any thread. */
#ifndef HSSBEM_LANDMARKS_H
#define HSSBEM_LANDMARKS_H

#include <stddef.h>
#include <stdint.h>

#include "body.h"
#include "model.h"
#include "status.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct hssbem_landmarks hssbem_landmarks;

/* Up to 1,000 points, as xyz in the mesh's own coordinates. One that is outside by less than a triangle stands for the
 * nearest point on a surface; one that is farther is refused.
 * Errors: ARGUMENT, MEMORY, CAPACITY, UNSUPPORTED (collocation). */
hssbem_status hssbem_landmarks_create(const hssbem_model *model, size_t count, const double *points,
                                      hssbem_landmarks **landmarks);
void hssbem_landmarks_destroy(hssbem_landmarks *landmarks);

/* It is 0 for NULL. */
size_t hssbem_landmarks_count(const hssbem_landmarks *landmarks);

/* Gives a body the capacity for the whole set and for this many other rows. Errors: ARGUMENT, MEMORY, CAPACITY. */
hssbem_status hssbem_body_reserve_landmarks(hssbem_body *body, const hssbem_landmarks *landmarks, size_t other_rows);

/* Adds three rows for each of `count` landmarks, along x, y and z, with  displacement = target - compliance * force.
 * NULL `numbers` takes the first `count` of the set. A compliance of 0 is rigid, and NULL makes them all 0. The force
 * is spread over the surface.
 * Errors: ARGUMENT, CAPACITY. Frame-safe. */
hssbem_status hssbem_body_add_landmarks(hssbem_body *body, const hssbem_landmarks *landmarks, size_t count,
                                        const uint32_t *numbers, const double *compliances,
                                        const double *target_displacements);

#ifdef __cplusplus
}
#endif

#endif
