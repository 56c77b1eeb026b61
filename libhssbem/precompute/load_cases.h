/* The steps that give a response its load cases. Until the last, the cases start with the turning body forces. */
#ifndef HSB_PRECOMPUTE_LOAD_CASES_H
#define HSB_PRECOMPUTE_LOAD_CASES_H

#include "precompute/body_force.h"
#include "precompute/response.h"

struct material_cells;

/* Returns the diagonal entry of the stiffness in a row. */
static inline double row_stiffness(const double *vertex_stiffness, size_t row)
{
    return vertex_stiffness[3 * row + row % 3];
}

/* Adds about the energy of some displacements that vary from vertex to vertex, which it overwrites. */
void hsb_add_rough_energy(const double *vertex_stiffness, matrix displacements, matrix energies);

/* Starts the cases of a response that has the problem's compliance. The body forces and the main material's cells are
 * answered, and the other cases are left zero. Errors: MEMORY. */
hssbem_status hsb_answer_cases(const compliance_problem *problem, const struct material_cells *cells, arena *owner,
                               solid_response *response);

/* Takes a part without anchors off its supports, so that its inertia meets any load that is out of balance.
 * Errors: MEMORY, BAD_MESH. */
hssbem_status hsb_relieve(const model_part *part, arena *owner, solid_response *response);

/* Reads the bulk off the cases, puts their reactions in balance, and drops those that turn. */
void hsb_finish_cases(const model_part *part, solid_response *response);

#endif
