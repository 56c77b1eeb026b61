/* Round inclusions for tests, and their state. */
#ifndef TESTS_INCLUSIONS_LUMPS_H
#define TESTS_INCLUSIONS_LUMPS_H

#include "model/hidden.h"
#include "support/organ.h"

typedef struct lump {
    double radius;
    size_t triangle_count;
    vec3 centre;
    double contrast; /* its Young's modulus over ORGAN_YOUNG; 0 makes a cavity */
    double poisson;
    double density;
} lump;

hssbem_mesh *lump_mesh(lump ball);
hssbem_status add_lump(hssbem_builder *builder, lump ball);

/* For each hidden vertex of a part, in the caller's units. */
typedef struct inner_state {
    size_t count;
    const vec3 *positions;
    vec3 *displacements;
    vec3 *forces;
} inner_state;

/* After the last solve. */
inner_state read_inner_state(const organ *o, size_t part);

#endif
