/* A part's last answer as a state of linear elasticity, from which fields inside it follow. */
#ifndef HSB_BODY_STRAINED_H
#define HSB_BODY_STRAINED_H

#include "body/body.h"

/* In the caller's units, and along the axes of the mesh: the body's pose and its large rotations are taken out. The
 * arrays belong to the body, and last until it is next solved. */
typedef struct strained_part {
    const vec3 *displacements; /* for each point of the part */
    const vec3 *forces;        /* the same, with the reactions, and with the inertia of vibration as surface forces */
    /* The share of the displacements that is not from the compliance or the load cases. It takes positions in the
     * part's own frame. */
    screw rigid_motion;
    double shear_modulus;
    vec3 weight;             /* of a unit volume of the main material */
    const double *pressures; /* in each of the part's hidden cavities */
    const placement *place;  /* takes this state into the world */
} strained_part;

/* For the Galerkin method. Frame-safe. */
strained_part hsb_body_strained_part(hssbem_body *body, size_t part);

#endif
