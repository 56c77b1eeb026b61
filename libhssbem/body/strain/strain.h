/* Finite strain, as the stages of a pass see it. This is its only seam, besides a solution's cells.
 *
 * The energy is the linear one, plus each cell's excess. The cells' gradients H are the unknowns, and a pass is a step
 * of Newton's method for them. The points follow H through Psi. What is left of the compliance C while H is held, the
 * remainder, stays linear and turns with the nearest cells, by R. So with the tangent T, rows see the compliance
 *
 *     Psi T^-1 Psi' + R (C - Psi K^-1 Psi') R'.
 *
 * About the shape at rest that is just C. So a part that is hardly strained is solved as linear, and keeps that answer
 * unless the excess would change it by more than the tolerance. */
#ifndef HSB_BODY_STRAIN_STRAIN_H
#define HSB_BODY_STRAIN_STRAIN_H

#include "body/solve/pass.h"

typedef struct strain_state strain_state;

/* Check the arena before using it. */
strain_state *hsb_strain_allocate(const cell_operator *cells, arena *owner);
void hsb_strain_forget(strain_state *strain);
/* The next step of time starts from the last solve's shape. */
void hsb_strain_commit(strain_state *strain);
/* The next solve goes on from where the step began. */
void hsb_strain_retract(strain_state *strain);

/* Starts a solve, or a question, from the history. */
void hsb_strain_begin(const part_pass *pass);

/* Gives the pass's placement the cells' turns, unless the pass is linear. */
void hsb_strain_place(part_pass *pass);

/* About the largest share of its stiffness that a mode has lost. */
double hsb_strain_softening(const part_pass *pass);

/* The next five are for a pass that is not linear. This one is the largest displacement across the part. */
double hsb_strain_magnitude(const part_pass *pass);
/* Makes the tangent ready. Its soft shapes take the place of the model's modes. */
void hsb_strain_reduce(part_pass *pass);
/* Sets a point's rows of the basis, and returns where the cells put it, in the part's own coordinates. */
vec3 hsb_strain_find_basis(part_pass *pass, uint32_t point, float *rows);
/* Sets the operator's image, on the rows' points, to their displacements if the rows bear no force. */
void hsb_strain_respond(const part_pass *pass, row_system *system);
/* Sets it to the tangent compliance times the operator's trial vector. */
void hsb_strain_apply(const part_pass *pass);

/* Takes in the anchors' displacements, once they are in the solution's load. */
void hsb_strain_load(const part_pass *pass);

typedef struct newton_step {
    double share; /* A step that would go too far is shortened to this. */
    double error; /* What is left because the pass was linear. */
} newton_step;

/* Takes no more than a share of the step, once the solution has the pass's load and modes. */
newton_step hsb_strain_update(const part_pass *pass, double longest);

/* Completes the solution's placement. */
void hsb_strain_record(const part_pass *pass);

#endif
