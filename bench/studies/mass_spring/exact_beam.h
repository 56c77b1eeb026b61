/* A beam of 5 x 1 x 1 with a Young's modulus of 1, under four loads whose exact answers Saint-Venant gave. One end is
 * held at the exact displacements, and the rest of the surface carries the exact tractions. */
#ifndef MASS_SPRING_EXACT_BEAM_H
#define MASS_SPRING_EXACT_BEAM_H

#include "common.h"

enum { BEAM_LENGTH = 5, SAMPLES_PER_TRIANGLE = 3 };

typedef enum beam_load { STRETCH, BEND, TWIST, SQUEEZE, LOAD_COUNT } beam_load;

/* Returns the beam's mesh, centred on the origin and along x, with this many cells across. */
hssbem_mesh *beam_mesh(int cells);
bool is_held(triple position);

triple exact_displacement(beam_load load, double poisson, triple position);

/* The tractions on a triangle are given as forces at the points of a quadrature rule. */
typedef struct force_sample {
    triple weights; /* of the corners */
    triple position;
    triple force;
} force_sample;

force_sample sample_force(const hssbem_mesh *mesh, beam_load load, double poisson, size_t triangle, size_t sample);

/* Turns the displacements of the mesh's vertices into their errors, over the 2-norm of the exact ones. */
void subtract_exact(const hssbem_mesh *mesh, beam_load load, double poisson, triple *displacements);

#endif
