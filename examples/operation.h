/* A made-up operation for examples/registration.c: a liver is tethered, pulled about, and seen by a range camera. Units
 * are metres, pascals and newtons. */
#ifndef EXAMPLES_OPERATION_H
#define EXAMPLES_OPERATION_H

#include <hssbem.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { CLOUD_POINTS = 1000, TARGET_COUNT = 200 };

typedef struct point {
    double x, y, z;
} point;

/* What lasts from one trial to the next. */
typedef struct patient {
    hssbem_model *truth;
    point centre;
    point front;   /* the way its broadest side faces */
    point tips[2]; /* of its two lobes */
    point targets[TARGET_COUNT];
    hssbem_probe *probe;
} patient;

/* In the camera's coordinates. */
typedef struct trial {
    point cloud[CLOUD_POINTS];
    point targets[TARGET_COUNT]; /* where they really went */
} trial;

/* It has fewer vertices than the triangles that are asked for, and at most half as many triangles again. */
hssbem_mesh *remesh(const hssbem_mesh *scan, size_t triangle_count);

/* A mesh file, or a generated liver for NULL, scaled to the length of a liver. */
hssbem_mesh *read_scan(const char *path);

void admit_patient(const hssbem_mesh *scan, patient *admitted);
void discharge_patient(patient *admitted);

/* The cloud covers 30% of the surface, with 1 mm of noise and 5% outliers, and is turned by 10 degrees. */
void operate(const patient *admitted, unsigned seed, trial *seen);

static inline void check(hssbem_status status)
{
    if (status != HSSBEM_OK) {
        fprintf(stderr, "registration: %s\n", hssbem_error_message());
        exit(EXIT_FAILURE);
    }
}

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
