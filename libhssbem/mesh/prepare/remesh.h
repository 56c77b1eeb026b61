/* Remeshing, and its steps. A step that returns a status can fail with MEMORY. */
#ifndef HSB_MESH_PREPARE_REMESH_H
#define HSB_MESH_PREPARE_REMESH_H

#include "mesh/prepare/editable.h"

/* Edges are split above this multiple of their size and collapsed below the next, as in Botsch and Kobbelt's
 * remeshing: a half or a merger of such edges is nearer to the size than they were. */
#define LONGEST_EDGE (4.0 / 3)
#define SHORTEST_EDGE 0.8
/* The smallest size, as a fraction of the size of an even mesh. What is thinner than that is taken for noise. */
#define FINEST_SIZE 0.25
/* The sine of 22 degrees. No edit for the sake of the shape leaves a smaller angle, unless there was one. */
#define FAIR_QUALITY 0.375

typedef struct remesh_goal {
    size_t triangle_count;
    double volume;
    double size; /* the edge length of an even mesh */
} remesh_goal;

/* Remeshes towards the goal, and leaves the mesh compact. */
hssbem_status hsb_remesh(editable *mesh, const remesh_goal *goal, size_t *cut_handles);

/* Marks the sharp edges that are long and have flat faces at this size, which noise and voxel steps have not. */
hssbem_status hsb_find_creases(editable *mesh, double size);
void hsb_release_creases(editable *mesh, uint32_t vertex);

/* How a vertex can move without changing the creases, in rising order of constraint. */
typedef enum mobility { MOVES_FREELY, MOVES_ALONG_CREASE, STAYS } mobility;
/* `along` gets the two sides of a crease that it can move along. */
mobility hsb_vertex_mobility(const editable *mesh, uint32_t vertex, uint32_t along[2]);

/* Sets the sizes by the thickness of the body, for about this many triangles. The mesh must be compact. */
hssbem_status hsb_choose_sizes(editable *mesh, double triangle_count);

/* Splits until no edge is too long. Compact the mesh before any other edit. */
hssbem_status hsb_split_long_edges(editable *mesh);
/* Each of these makes one sweep over the mesh. */
void hsb_collapse_short_edges(editable *mesh);
void hsb_flip_edges(editable *mesh);
void hsb_relax_vertices(editable *mesh);

/* Whether flipping an edge would spare the creases, and not take the surface much farther from the scan. */
bool hsb_flip_keeps_shape(const editable *mesh, uint32_t side);

/* Closes tunnels and cuts bridges that are too narrow for a triangle, but never parts a solid. Adds to `count`. */
hssbem_status hsb_cut_handles(editable *mesh, size_t *count);

/* Raises the angles that are below this many degrees. With `at_any_cost`, creases and the shape give way. */
hssbem_status hsb_polish(editable *mesh, double degrees, bool at_any_cost);

/* Moves the vertices off the scan, so that the triangles lie as much outside it as inside. The mesh must be compact. */
hssbem_status hsb_fit_to_scan(editable *mesh);
/* Moves all vertices along their normals. The mesh must be compact. */
void hsb_restore_volume(editable *mesh, double volume);

/* Opens gaps and thickens sheets that are far narrower than an edge. The mesh must be compact. */
hssbem_status hsb_part_walls(editable *mesh);
/* Moves a vertex by as much of a small step as leaves the mesh sound. */
void hsb_nudge_vertex(editable *mesh, uint32_t vertex, vec3 step);

double hsb_enclosed_volume(const surface *shape);

#endif
