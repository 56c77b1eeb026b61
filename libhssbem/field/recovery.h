/* The stress at the vertices of a medium's boundary.
 *
 * It is the uniform stress that best explains the stretch of the edges around a vertex and the forces there. So linear
 * fields are met exactly, on creases too. The pressure comes from the forces, and stays right as the material nears
 * incompressibility. */
#ifndef HSB_FIELD_RECOVERY_H
#define HSB_FIELD_RECOVERY_H

#include "field/media.h"
#include "field/tensor.h"

/* What the x, y and z of a vertex add to the stress at a neighbour, or at itself. */
typedef struct recovery_term {
    uint32_t vertex;
    float of_shift[3][TENSOR_SIZE]; /* its displacement, relative to the other's */
    float of_force[3][TENSOR_SIZE];
} recovery_term;

typedef struct recovery {
    const uint32_t *first_terms; /* where each vertex's terms start, with its own first */
    recovery_term *terms;
} recovery;

/* Errors: MEMORY. */
hssbem_status hsb_recovery_create(const medium *in, arena *owner, recovery *made);

/* Returns the stress at a vertex, for the medium's present state. Frame-safe. */
tensor hsb_recover_stress(const recovery *fits, const medium *in, size_t vertex);

#endif
