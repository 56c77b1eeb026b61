/* A few measures of a mesh. */
#ifndef TOOLS_GEOMETRY_H
#define TOOLS_GEOMETRY_H

#include <hssbem.h>

#include "vector.h"

typedef struct bounds {
    vector low, high;
} bounds;

/* Around the vertices that triangles use. */
bounds bounds_of(const hssbem_mesh *mesh);
bounds bounds_around(bounds first, bounds second);
double longest_side(bounds box);

/* Outward normals as long as the area that each stands for, for each triangle or for each vertex. The caller frees
 * them. */
double *triangle_normals(const hssbem_mesh *mesh);
double *vertex_normals(const hssbem_mesh *mesh);

/* The caller frees them. */
double *lengths_of(size_t count, const double *xyz);

/* The index of the longest of some vectors. */
size_t longest_of(size_t count, const double *xyz);
size_t largest_of(size_t count, const double *values);

/* A copy with each vertex moved by a multiple of its displacement. The caller destroys it. */
hssbem_mesh *displaced(const hssbem_mesh *mesh, double factor, const double *displacements);

#endif
