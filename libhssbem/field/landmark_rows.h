/* The displacement at a material point as a weighted sum of those at the points of its part.
 *
 * Somigliana's identity gives it as a . displacements + b . forces. The forces are S displacements, with S the
 * stiffness (the Steklov-Poincaré operator), which is symmetric. So the weights are a + S b, and S b are the forces
 * that hold the surface at b. */
#ifndef HSB_FIELD_LANDMARK_ROWS_H
#define HSB_FIELD_LANDMARK_ROWS_H

#include "body/embedded.h"
#include "field/location.h"

/* Errors: ARGUMENT, if the landmark of this number is far outside the material. */
hssbem_status hsb_locate_landmark(const media *all, size_t number, vec3 position, location *found);

/* Finds the rows for a location. They are exact for rigid motions, and in a part of one material for all linear fields.
 * They leave out what gravity and the pressure in cavities add. `body` is a new body of the model, and is left with
 * conditions. Errors: MEMORY. */
hssbem_status hsb_landmark_rows(const media *all, const location *at, hssbem_body *body, arena *owner,
                                embedded_point *made);

#endif
