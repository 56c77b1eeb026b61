/* Finds the sharp corners of a mesh that are too coarse for a small tool. */
#ifndef TOOLS_CORNERS_H
#define TOOLS_CORNERS_H

#include <stdbool.h>

#include "geometry.h"

/* Returns whether the triangles around a vertex make a sharp corner, and have an edge that is longer than the width. */
bool is_coarse_corner(const hssbem_mesh *mesh, size_t vertex, double width);

#endif
