/* A rule for integrals over the volume of a solid, which needs only its surface. */
#ifndef HSB_PRECOMPUTE_INNER_POINTS_H
#define HSB_PRECOMPUTE_INNER_POINTS_H

#include "mesh/mesh.h"

/* Finds an even count of points that each stand for an equal share of the volume, however thin the solid is. Those that
 * follow each other lie near each other, and none is on the boundary, whose normals point out. Errors: MEMORY. */
hssbem_status hsb_inner_points(const surface *boundary, size_t count, vec3 *points);

#endif
