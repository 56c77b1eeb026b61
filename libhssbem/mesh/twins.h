/* Meshes that have cuts. */
#ifndef HSB_MESH_TWINS_H
#define HSB_MESH_TWINS_H

#include "mesh/mesh.h"

/* Creates a mesh with a checked copy of a surface, and of the space, the texture and the cuts if it has them.
 * Errors: those of hsb_mesh_from_surface, and BAD_MESH if the cuts do not fit the surface. */
hssbem_status hsb_mesh_from_draft(const hssbem_mesh *draft, hssbem_mesh **mesh);

/* Refuses a mesh that has been cut, with UNSUPPORTED. `use` says what it was to become. */
hssbem_status hsb_refuse_cut_mesh(const hssbem_mesh *mesh, const char *use);

/* Returns the corner of a triangle that lies at a point, or 3 if none does. */
size_t hsb_corner_at(const surface *shape, size_t triangle_index, vec3 point);

#endif
