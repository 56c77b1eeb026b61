/* Points and vectors in space. An array of them has the layout of an xyz array. */
#ifndef TOOLS_VECTOR_H
#define TOOLS_VECTOR_H

#include <math.h>
#include <stddef.h>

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

static inline double distance_between(vector a, vector b)
{
    return length_of(plus(a, -1, b));
}

/* Turns a point about a centre. `by` is the axis times the tangent of half the angle. */
static inline vector turned_about(vector a, vector centre, vector by)
{
    const vector across = cross(by, plus(a, -1, centre));
    return plus(a, 2 / (1 + dot(by, by)), plus(across, 1, cross(by, across)));
}

#endif
