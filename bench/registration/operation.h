/* Made-up operations: an organ is held and pulled about in ways that registration is not told, and a range camera sees
 * part of it. Units are metres. */
#ifndef BENCH_REGISTRATION_OPERATION_H
#define BENCH_REGISTRATION_OPERATION_H

#include "base/pose.h"
#include "harness/bench.h"
#include "mesh/mesh.h"

enum { CLOUD_POINTS = 1000, TARGET_COUNT = 200 };

typedef enum operation_kind { RETRACTED, PACKED, SAGGING, PRESSED, OPERATION_KINDS } operation_kind;
extern const char *const operation_names[OPERATION_KINDS];

typedef struct patient {
    const char *name;
    hssbem_mesh *scan; /* The truth has this surface. */
    double length;
    vec3 centre;
    vec3 front;   /* Its broadest side faces this way. */
    vec3 tips[2]; /* These are the ends of its two lobes. */
    vec3 hilum;   /* The tether that registration may be told of lies around this. */
    vec3 targets[TARGET_COUNT];
} patient;

typedef struct operation {
    operation_kind kind;
    bool has_known_tether;
    double seen_share;
    double noise;
    uint64_t seed;
    vec3 sight;
    pose camera;
    vec3 *moved; /* These are the scan's vertices, and then the targets. */
} operation;

/* A generated shape stands in for a file that is missing. The organ is scaled to the length. */
patient admit_patient(const settings *run, const char *file, double length);

bool is_under_tether(const patient *subject, vec3 point);

/* Returns false if the truth cannot be computed. */
bool deform_patient(const settings *run, const patient *subject, uint64_t seed, arena *owner, operation *done);

/* Takes a new cloud, in the camera's coordinates, when the organ has come a share of the way. */
void photograph(const patient *subject, operation *done, double progress, vec3 cloud[CLOUD_POINTS]);

#endif
