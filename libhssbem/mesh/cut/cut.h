/* Cutting the solids of a closed mesh by a sheet. The cut has no width: each of its triangles is there twice, once for
 * the material on either side, and each vertex has a copy for each fan of material around it. */
#ifndef HSB_MESH_CUT_CUT_H
#define HSB_MESH_CUT_CUT_H

#include "mesh/mesh.h"

/* A new vertex lies at this weighted mean of former ones. Parents that are not needed are HSB_NONE, with no weight, and
 * come last. A copy of a former vertex has that as its one parent. A vertex inside the material has none. */
typedef struct vertex_origin {
    uint32_t parents[3];
    double weights[3];
} vertex_origin;

/* Former vertices keep their numbers and their places. A former triangle's number goes to one of its shares. */
typedef struct cut_lineage {
    size_t former_vertex_count;
    size_t former_triangle_count;
    const vertex_origin *origins;     /* Each new vertex has one. */
    const uint32_t *former_triangles; /* Each triangle lies in one, or has HSB_NONE if it is a face of this cut. */
} cut_lineage;

/* `faces_inwards` is nonzero for each triangle whose normal points into the material. A share of a triangle faces as
 * that did, and the faces of the cut face out of their material. If the sheet cuts nothing, the result is the same
 * mesh. The lineage is in the arena. Errors: MEMORY, BAD_MESH. */
hssbem_status hsb_cut_mesh(const hssbem_mesh *mesh, const uint8_t *faces_inwards, const surface *sheet, arena *owner,
                           hssbem_mesh **cut, cut_lineage *lineage);

#endif
