/* Vectors, and a few measures of a mesh. */
#ifndef CLI_GEOMETRY_H
#define CLI_GEOMETRY_H

#include <hssbem.h>
#include <math.h>

typedef struct vector {
    double x, y, z;
} vector;

static inline vector vector_at(const double *xyz, size_t index)
{
    return (vector){xyz[3 * index], xyz[3 * index + 1], xyz[3 * index + 2]};
}

static inline void vector_put(double *xyz, size_t index, vector a)
{
    xyz[3 * index] = a.x;
    xyz[3 * index + 1] = a.y;
    xyz[3 * index + 2] = a.z;
}

static inline vector scaled(double factor, vector a)
{
    return (vector){factor * a.x, factor * a.y, factor * a.z};
}

/* a + factor b */
static inline vector plus(vector a, double factor, vector b)
{
    return (vector){a.x + factor * b.x, a.y + factor * b.y, a.z + factor * b.z};
}

static inline double dot(vector a, vector b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline vector cross(vector a, vector b)
{
    return (vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double length_of(vector a)
{
    return sqrt(dot(a, a));
}

/* The zero vector stays zero. */
static inline vector direction_of(vector a)
{
    const double length = length_of(a);
    return length > 0 ? scaled(1 / length, a) : a;
}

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
