/* Joining the copies of a vertex, and dropping vertices that nothing uses. */
#ifndef HSB_MESH_WELD_H
#define HSB_MESH_WELD_H

#include "mesh/mesh.h"

/* Returns, for each point, the lowest number of a point with exactly the same coordinates. The result is NULL if memory
 * runs out. */
uint32_t *hsb_first_copies(size_t count, const vec3 *points, arena *owner);

/* Gives the same vertices and triangles, under the same numbers, but each triangle uses the first copy of its corners.
 * `first_copies` may be NULL. Errors: MEMORY. */
hssbem_status hsb_weld(const surface *shape, arena *owner, surface *welded, const uint32_t **first_copies);

/* Does the same, but never joins the two sides of a cut. */
hssbem_status hsb_weld_mesh(const hssbem_mesh *mesh, arena *owner, surface *welded, const uint32_t **first_copies);

/* Gives the same triangles on the vertices that they use, which keep their order. `new_numbers`, which may be NULL,
 * gets HSB_NONE for the others. Errors: MEMORY. */
hssbem_status hsb_drop_unused_vertices(const surface *shape, arena *owner, surface *compact,
                                       const uint32_t **new_numbers);

#endif
