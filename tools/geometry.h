/* A few measures of a mesh. */
#ifndef TOOLS_GEOMETRY_H
#define TOOLS_GEOMETRY_H

#include <hssbem.h>

#include "vector.h"

typedef struct bounds {
    vector low, high;
} bounds;

/* Returns the bounding box of the vertices that triangles use. */
bounds bounds_of(const hssbem_mesh *mesh);
bounds bounds_around(bounds first, bounds second);
double longest_side(bounds box);

/* These return an outward normal for each triangle or for each vertex, as long as the area that it stands for. The
 * caller frees them. */
double *triangle_normals(const hssbem_mesh *mesh);
double *vertex_normals(const hssbem_mesh *mesh);

/* Returns the length of each vector. The caller frees the array. */
double *lengths_of(size_t count, const double *xyz);

/* Returns the index of the longest vector. */
size_t longest_of(size_t count, const double *xyz);
size_t largest_of(size_t count, const double *values);

/* Returns a copy of the mesh with each vertex moved by a multiple of its displacement. The caller destroys it. */
hssbem_mesh *displaced(const hssbem_mesh *mesh, double factor, const double *displacements);

#endif
