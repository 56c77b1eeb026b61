/* What the files of finite strain share. */
#ifndef HSB_BODY_STRAIN_STATE_H
#define HSB_BODY_STRAIN_STATE_H

#include "body/strain/cell_solution.h"
#include "body/strain/strain.h"
#include "body/strain/tangent.h"

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the members are grouped by how long they last. */
struct strain_state {
    /* The history. While the part is linear, only the gradients of its shape are kept. */
    bool is_strained;
    bool is_evaluated; /* The shape's energy is that of the present operator, and of this stiffening. */
    double stiffening;
    cell_shape shape;
    cell_tangent tangent;
    cell_vector last_step; /* These two serve only under loads that follow the surface. */
    double relaxation;

    /* Where the step of time began. The linear model does not keep that. */
    bool has_start;
    bool starts_strained;
    cell_vector start;
    quaternion start_turns[MAX_CELLS];
    cell_vector anchor_start;

    /* These belong to the present solve. */
    bool is_wanted;
    bool may_rest;                /* The linear answer has not been found wanting. */
    cell_tangent asked;           /* A question must not disturb the other one. */
    cell_vector anchor_loads;     /* Psi' times the anchors' displacements. */
    cell_vector anchor_gradients; /* K^-1 times that. */
    cell_pair spread_gradients;   /* H, for the levers of the rigid motions. */

    /* In a step, inertia puts the force  impulse - inertia * swing  on each mode, where the swing is how far it moves.
     */
    double *inertias;
    double *impulses;
    double *swings;
};

static inline const cell_operator *pass_cells(const part_pass *pass)
{
    return &pass->elastic->cells;
}

static inline cell_tangent *pass_tangent(const part_pass *pass)
{
    return pass->is_question ? &pass->state->strain->asked : &pass->state->strain->tangent;
}

/* Adds the forces on the free points of the solution's load to the cells. If the pass is not linear, it also sets the
 * solution's turned load and the gradients that go with it. */
void hsb_strain_gather(const part_pass *pass, cell_vector *loads);

/* Sets all loads on the cells in their present shape, but inertia, given those of the points. */
void hsb_strain_loads(const part_pass *pass, const cell_vector *point_loads, cell_vector *loads);

/* Finds the swings, and sets the residual of the present shape. */
void hsb_strain_residual(const part_pass *pass, const cell_vector *point_loads, cell_vector *residual);

/* Gives the solution these gradients, and this share of the remainder. */
void hsb_strain_propose(const part_pass *pass, const cell_vector *gradients, double share);

#endif
