/* The equations of one part under its present conditions, and an answer that is being improved. All is in the scaled
 * coordinates of collocation/operator.h. The answer always meets the conditions; what is left to solve is  A u = f.
 * Nothing here allocates, except hsb_system_allocate. */
#ifndef HSB_COLLOCATION_SYSTEM_H
#define HSB_COLLOCATION_SYSTEM_H

#include "collocation/operator.h"
#include "collocation/robin.h"
#include "krylov/gmres.h"

/* What errors are measured against. Those of the forces bound the error of their sum by the sum of their sizes. */
typedef struct answer_sizes {
    double displacement;
    double forces[REACTING_KINDS];
} answer_sizes;

typedef struct collocation_system {
    const collocation_operator *of;
    size_t point_count;
    vec3 *displacements;
    vec3 *forces;

    boundary_condition *conditions;
    robin_form *forms; /* set where there is a condition */
    bool changed;      /* since the last prediction */
    double load_size;  /* the largest entry of any f0; if it is 0, so is the answer */

    double mean_stiffness; /* the trace of K T, over all points */

    /* The points whose forces are unknown. */
    size_t reacting_count;
    uint32_t *reacting;
    weighted_robin *weighted;
    answer_sizes sizes; /* of the answer that was last weighed */

    hss_product product;
    ulv_solver preconditioner;
    float *scratch[2];
} collocation_system;

/* At rest, with no conditions. Errors: MEMORY. */
hssbem_status hsb_system_allocate(const collocation_operator *of, cpu_target target, arena *owner,
                                  collocation_system *system);

void hsb_system_set(collocation_system *system, size_t point, const boundary_condition *condition);

/* Makes the answer zero. */
void hsb_system_rest(collocation_system *system);

/* Updates the preconditioner, and moves the answer onto changed conditions as the coarse form would.
 * False, with the answer as it was, if they do not hold the part. */
bool hsb_system_predict(collocation_system *system);

answer_sizes hsb_system_measure(const collocation_system *system);

/* Chooses GMRES's unknowns so that their norm is an error relative to the present answer, which is not zero. Returns
 * the preconditioned residual in them, which lasts until the next call on the system. */
const float *hsb_system_residual(collocation_system *system);

gmres_system hsb_system_callbacks(collocation_system *system);

/* Adds a change in GMRES's unknowns to the answer. */
void hsb_system_correct(collocation_system *system, const float *change);

#endif
