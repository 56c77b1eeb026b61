/* Making meshes that have cuts. */
#ifndef HSB_MESH_TWINS_H
#define HSB_MESH_TWINS_H

#include "mesh/mesh.h"

/* Creates a mesh with a checked copy of a surface, and of its twins, roots and first copies if it has them.
 * Errors: those of hsb_mesh_from_surface, and BAD_MESH if the cuts do not fit the surface. */
hssbem_status hsb_mesh_from_draft(const hssbem_mesh *draft, hssbem_mesh **mesh);

#endif
