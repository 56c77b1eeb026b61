/* A compliance that is exact for uniform pressure.
 *
 * A nearly incompressible solid that is loaded all over has one tiny eigenvalue, which compression would swamp. With p
 * that pressure and r its exact response, this is  (I - p p') C (I - p p') + r p' + p r' - (p' r) p p'.  A product
 * visits every leaf, whatever the plan. */
#ifndef HSB_COMPLIANCE_CONFINED_H
#define HSB_COMPLIANCE_CONFINED_H

#include "compliance/compliance.h"

/* `pressure` has unit length. The two padded vectors must outlast the result. Check the arena before using it. */
compliance_operator *hsb_confined_compliance(compliance_operator *packed, size_t padded_rows, const float *pressure,
                                             const float *response, arena *owner);

#endif
