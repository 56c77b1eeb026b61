/* Meshes whose triangles are shares of another's. */
#ifndef HSB_MESH_SHARES_H
#define HSB_MESH_SHARES_H

#include "mesh/mesh.h"

/* Creates a mesh from a draft, in the space of `whole` and with its texture. Each triangle of the draft lies in its
 * source. One that has HSB_NONE for that, as a face of a cut has, is at 0, 0 in the texture. Errors: those of
 * hsb_mesh_from_draft. */
hssbem_status hsb_mesh_from_shares(const hssbem_mesh *whole, const hssbem_mesh *draft, const uint32_t *sources,
                                   arena *scratch, hssbem_mesh **mesh);

#endif
