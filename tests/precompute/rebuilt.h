/* Sheets to cut with, and new builds of what they leave, which are the reference for a cut model. */
#ifndef TESTS_PRECOMPUTE_REBUILT_H
#define TESTS_PRECOMPUTE_REBUILT_H

#include "mesh/mesh.h"
#include "support/support.h"

/* A parallelogram, from a corner along two sides. */
typedef struct quad {
    vec3 corner;
    vec3 sides[2];
} quad;

/* It destroys the model. */
hssbem_model *cut_by_quad(hssbem_model *model, quad sheet);

/* A stroke into a random triangle of a mesh, about at right angles to it. */
quad short_stroke(const hssbem_mesh *mesh, double length, double depth, uint64_t *seed);

typedef struct rebuilt_part {
    const hssbem_model *cut;
    hssbem_model *model;
    size_t count;
    uint32_t *nodes; /* Each of its nodes is one of the cut model's. */
} rebuilt_part;

/* Builds a part anew, with its inclusions and cavities, and with the faces of its cuts this far apart. */
rebuilt_part rebuild_part(const hssbem_model *cut, size_t part, double kerf);

typedef enum trial_load { LOAD_GRAVITY, LOAD_PATCH, LOAD_CAVITY } trial_load;

/* Loads both alike, and returns the relative error of the cut model's displacements. A free part is held at a random
 * end. With a reach of 0 the load is linear. Else the linear answer would move by that share of the part's radius. */
double error_under(const rebuilt_part *rebuilt, trial_load kind, double reach, uint64_t *seed);

/* Returns the volume of a part, under these displacements of all nodes or none. */
double part_volume(const hssbem_model *model, size_t part, const vec3 *displacements);

/* Whether the packed compliance of every part is positive definite for loads in balance. */
bool has_positive_compliance(const hssbem_model *model);

#endif
