/* A hyperelastic solver that shares nothing with the library's: trilinear hexahedra on a grid, with the surface
 * embedded in them. It makes the true deformations that registration is measured against. */
#ifndef BENCH_REGISTRATION_HEXAHEDRA_H
#define BENCH_REGISTRATION_HEXAHEDRA_H

#include "harness/bench.h"
#include "mesh/mesh.h"

/* A spring draws a vertex of the surface towards a displacement. */
typedef struct vertex_spring {
    double stiffness;
    vec3 target;
} vertex_spring;

/* The shear modulus is 1, and the law is that of hssbem_body_set_stiffening. */
typedef struct hyperelastic_problem {
    const surface *shape; /* It faces outwards. */
    double bulk_modulus;
    double stiffening;
    const vertex_spring *springs; /* There is one for each vertex. */
    vec3 sag;                     /* Gravity acts along this, and is scaled to move the organ about as far. */
} hyperelastic_problem;

/* Finds where some points of the material go. Returns false if CHOLMOD is missing. */
bool solve_hexahedra(const hyperelastic_problem *problem, size_t count, const vec3 *points, vec3 *moved);

#endif
