/* Questions about colliders at their safe places. They must be bounded. */
#ifndef HSB_COLLISION_QUERIES_H
#define HSB_COLLISION_QUERIES_H

#include "collision/collider.h"
#include "mesh/queries.h"

/* The closest point of its triangles within a distance. */
surface_point hsb_collider_closest(const collider *of, vec3 point, double within);

/* The first hit of origin + t direction, for t from 0 to `within`. */
surface_point hsb_collider_cast_ray(const collider *of, vec3 origin, vec3 direction, double within);

/* Whether a point is inside a closed collider whose triangles face outwards. */
bool hsb_collider_contains(const collider *of, vec3 point);

/* Whether the surface of a deforming collider crosses, or lacks its skin against, another that is shifted so. The other
 * may be itself. Either may lie wholly inside the other without that. */
bool hsb_colliders_touch(const collider *first, const collider *second, vec3 shift);

/* Whether any triangle at a wound of a deforming collider crosses another of its own. */
bool hsb_wounds_cross(const collider *of);

#endif
