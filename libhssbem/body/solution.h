/* A solution is all that a solve found. It refers to nothing that can change later, and it is all that the layers above
 * read of a body. Its two large arrays each take a product, so they are finished only when someone asks. */
#ifndef HSB_BODY_SOLUTION_H
#define HSB_BODY_SOLUTION_H

#include "body/placement.h"
#include "hss/leaf_set.h"
#include "hssbem/body.h"

/* The amounts of a part's modes, in the caller's unit of length. */
typedef struct modal_solution {
    bool are_used;      /* If not, the compliance has all of the modes, and the arrays mean nothing. */
    double *amplitudes; /* What is added to the product with the compliance. */
    double *forces;     /* The static force that holds each mode. */
    double *excesses;   /* What finite strain adds to that, as the mode's oscillator sees it. */
    double *transients; /* What vibration adds to the static amplitude. */
} modal_solution;

/* The linear problem of one part under the Galerkin method. */
typedef struct part_solution {
    placement place;
    screw rigid_motion; /* It is added to the linear displacements, and takes the part's own coordinates. */
    double shear_modulus;
    double force_unit; /* The caller's force for one of the operator's; displacements are alike in both. */

    /* The padded forces on the free points and displacements of the anchors, scaled, and divided by the magnitude. */
    float *load;
    leaf_set loaded;
    double magnitude;
    bool is_confined; /* It is nearly incompressible, and nearly all of it is loaded. */

    vec3 weight;      /* That of a unit volume, along the body's axes. */
    bool accelerates; /* No anchor holds it. */
    double *pressures;
    double *case_amounts;
    modal_solution modes;

    bool anchors_are_placed; /* If not, they are where the mesh has them. */
    vec3 *anchor_displacements;

    struct cell_solution *cells; /* They mean nothing if the placement is linear. */

    bool has_linear_state;
    vec3 *linear_displacements;
    vec3 *linear_forces;
    double *stressed_state; /* In a viscous solution, the numbers of the linear state that has its real stresses. */
} part_solution;

typedef struct pinned_point {
    uint32_t point;
    vec3 displacement;
} pinned_point;

typedef struct body_solution {
    const hssbem_model *model;
    double seconds; /* The length of its step, or 0 if it is static. */
    convergence reached;
    bool is_initial; /* Nothing has been solved since the body was made or restarted. */

    vec3 *displacements; /* One for each of the model's points. */
    vec3 *forces;
    bool is_viscous; /* Its shape would be held by the next array, and not by its forces. */
    vec3 *elastic_forces;
    bool has_displacements;
    bool has_reactions; /* The forces on the free points are always there. */

    /* A condition gives the displacements of these points better than a product does. */
    size_t pinned_count;
    pinned_point *pinned;
    /* These points may have a force. Once there are as many as the model has points, any may. */
    size_t loaded_count;
    uint32_t *loaded;

    part_solution *parts; /* NULL under collocation. */
} body_solution;

static inline const vec3 *solution_elastic_forces(const body_solution *solution)
{
    return solution->is_viscous ? solution->elastic_forces : solution->forces;
}

/* Its address lasts as long as the body. Finish it before reading its displacements. */
const body_solution *hsb_body_solution(const hssbem_body *body);

/* These are frame-safe, and cost nothing the second time. The first returns the displacements. */
const vec3 *hsb_body_finish_displacements(hssbem_body *body);
void hsb_body_finish_reactions(hssbem_body *body);

/* A part's solution as a state of linear elasticity, from which the fields inside it follow. It is in the caller's
 * units, and along the axes of the mesh. The arrays last until the body is next solved. */
typedef struct linear_state {
    const vec3 *displacements; /* One for each point of the part. */
    const vec3 *forces;        /* They include the reactions, and the inertia of vibration as forces on the surface. */
    screw rigid_motion;        /* The share of the displacements that strains nothing. */
    double shear_modulus;
    vec3 weight;                 /* That of a unit volume of the main material. */
    const double *pressures;     /* One for each of the part's hidden cavities. */
    const double *cell_stresses; /* Only hidden surfaces need them, and only at finite strain; otherwise NULL. */
    const placement *place;      /* It takes this state into the world. */
} linear_state;

/* The body's method must be Galerkin's. Frame-safe. */
linear_state hsb_body_linear_state(hssbem_body *body, size_t part);

/* The same, but for the state that has the real stresses. In a viscous body that is not its shape. */
linear_state hsb_body_stressed_state(hssbem_body *body, size_t part);

#endif
