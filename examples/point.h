/* Points and vectors in space. An array of them has the layout of an xyz array. */
#ifndef EXAMPLES_POINT_H
#define EXAMPLES_POINT_H

#include <math.h>

typedef struct point {
    double x, y, z;
} point;

/* a + factor b */
static inline point add(point a, double factor, point b)
{
    return (point){a.x + factor * b.x, a.y + factor * b.y, a.z + factor * b.z};
}

static inline point times(double factor, point a)
{
    return add((point){0, 0, 0}, factor, a);
}

static inline double dot(point a, point b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline point cross(point a, point b)
{
    return (point){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double distance(point a, point b)
{
    return sqrt(dot(add(a, -1, b), add(a, -1, b)));
}

/* Turns a point about a centre, by a vector that is the axis times the tangent of half the angle. */
static inline point turn(point a, point centre, point by)
{
    const point across = cross(by, add(a, -1, centre));
    return add(a, 2 / (1 + dot(by, by)), add(across, 1, cross(by, across)));
}

#endif
