/* A made-up operation for the registration: a liver is tethered, pulled about, and seen by a range camera. Units
 * are metres, pascals and newtons. */
#ifndef REGISTRATION_OPERATION_H
#define REGISTRATION_OPERATION_H

#include <hssbem.h>
#include <stdio.h>
#include <stdlib.h>

#include "tools/vector.h"

enum { CLOUD_POINTS = 1000, TARGET_COUNT = 200 };

/* A patient holds what lasts from one trial to the next. */
typedef struct patient {
    hssbem_model *truth;
    vector centre;
    vector front;   /* the way its broadest side faces */
    vector tips[2]; /* of its two lobes */
    vector targets[TARGET_COUNT];
    hssbem_probe *probe;
} patient;

/* A trial's points are in the camera's coordinates. */
typedef struct trial {
    vector cloud[CLOUD_POINTS];
    vector targets[TARGET_COUNT]; /* where they really went */
} trial;

/* The new mesh has at most half as many triangles again as are asked for. */
hssbem_mesh *remesh(const hssbem_mesh *scan, size_t triangle_count);

/* Reads a mesh file, or generates a liver if the path is NULL, and scales it to the length of a liver. */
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

#endif
