/* Whether triangles are degenerate, and whether they cross or touch.
 *
 * Exact predicates would pass a gap of one rounding error, which no integral survives, and their verdict on triangles
 * that touch would change as the mesh is turned. So points count as touching within a margin: a tiny fraction of the
 * triangle's size, plus the rounding error of its coordinates. */
#ifndef HSB_MESH_CROSSING_H
#define HSB_MESH_CROSSING_H

#include "base/box_tree.h"
#include "mesh/mesh.h"

/* Tells whether a triangle's corners lie on a line. */
bool hsb_triangle_is_degenerate(const vec3 *vertices, triangle corners);

/* Whether two triangles have a point in common besides the vertices, and the edge, that they share by number. Neither
 * may be degenerate. Copies of one triangle cross. */
bool hsb_triangles_cross(const vec3 *vertices, triangle a, triangle b);

/* Builds a box tree of the triangles, each widened by its margin. It serves mesh/queries.h too. Errors: MEMORY. */
hssbem_status hsb_crossing_tree_build(const surface *welded, arena *owner, box_tree *tree);

/* Visits each pair of triangles that cross, the lower number first. Degenerate triangles cross nothing. */
bool hsb_visit_crossings(const surface *welded, const box_tree *tree, box_pair_visitor visit, void *context);

#endif
