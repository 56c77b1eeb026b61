/* How much room a rigid surface has to move beside a fixed one. */
#ifndef HSB_MESH_CLEARANCE_H
#define HSB_MESH_CLEARANCE_H

#include "base/box_tree.h"
#include "base/pose.h"
#include "mesh/mesh.h"
#include "mesh/motion_limits.h"

typedef struct surface_pair {
    surface mover; /* in its own frame */
    surface bed;
    box_tree bed_tree;

    pose at;
    surface placed; /* the mover at that pose */
    vec3 *placed_vertices;
    box_tree placed_tree;
    double margin; /* by which the boxes of that tree are widened */
} surface_pair;

/* The surfaces must outlive the pair. Errors: MEMORY. */
hssbem_status hsb_surface_pair_build(const surface *mover, const surface *bed, arena *owner, surface_pair *pair);

/* Puts the mover at a pose. For each vertex and triangle, and each two edges, that are less than gap + reach apart, it
 * adds a limit that keeps them the gap apart, for motions about the pose's position. Returns false if the surfaces
 * cross or touch, or memory ran out. */
bool hsb_add_gap_limits(surface_pair *pair, const pose *at, double gap, double reach, motion_limits *limits);

/* Tells whether, at the last pose, a part of either surface lies inside the other. They must not cross. What is under
 * an open bed counts as inside it; `up` has unit length. */
bool hsb_surfaces_nest(const surface_pair *pair, vec3 up);

#endif
