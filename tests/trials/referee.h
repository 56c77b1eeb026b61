/* Geometry by brute force. It sees only what a host sees, and shares no code with the library's collision detection. */
#ifndef TESTS_TRIALS_REFEREE_H
#define TESTS_TRIALS_REFEREE_H

#include <hssbem.h>
#include <stdbool.h>

#include "tools/vector.h"

#define COORDINATES(v) ((const double[]){(v).x, (v).y, (v).z})

/* Turns a vector by a unit quaternion. */
static inline vector rotated(const double wxyz[4], vector a)
{
    const vector twice = scaled(2, cross(vector_at(wxyz + 1, 0), a));
    return plus(plus(a, wxyz[0], twice), 1, cross(vector_at(wxyz + 1, 0), twice));
}

/* An outline is a closed mesh with its vertices at these places. */
typedef struct outline {
    const hssbem_mesh *mesh;
    const double *places;
} outline;

static inline outline outline_at_rest(const hssbem_mesh *mesh)
{
    return (outline){mesh, hssbem_mesh_positions(mesh)};
}

/* This is the farthest that any vertex is from its place in another list. */
double largest_shift(outline shape, const double *places);

double enclosed_volume(outline shape);
bool encloses(outline shape, vector point);

/* This is the distance from a segment to the solid, which is 0 if any of the segment is inside. */
double distance_to_segment(outline shape, vector start, vector end);

/* Triangles that share a vertex are not tested against each other. */
bool crosses_itself(outline shape);
/* Two solids overlap if their triangles cross, or if one is within the other. */
bool overlap(outline first, outline second);

#endif
