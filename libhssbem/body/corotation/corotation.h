/* Large rotation, as the stages of a pass see it. This is its only seam, besides a solution's placement.
 *
 * Its unknowns are the amplitudes of the first modes, and a pass is a step of Newton's method for them. About the shape
 * at rest that step is just the linear solve. So a part that has hardly turned is solved as linear, and keeps that
 * answer unless Newton's own estimate of the error is above the tolerance. */
#ifndef HSB_BODY_COROTATION_COROTATION_H
#define HSB_BODY_COROTATION_COROTATION_H

#include "body/solve/pass.h"

typedef struct corotation corotation;

/* Check the arena before using it. */
corotation *hsb_corotation_allocate(const model_part *part, arena *owner);
void hsb_corotation_forget(corotation *rotation);

/* Starts a solve, or a question, from the history. */
void hsb_corotation_begin(const part_pass *pass);

/* Sets the pass's corotated modes and the maps of its placement, and takes the turn of each group of anchors out of
 * their displacements. */
void hsb_corotation_place(part_pass *pass);

/* These give the corotated modes their stiffness, their rows at a point, and their load. `rows` start as the model's.
 */
void hsb_corotation_reduce(part_pass *pass);
void hsb_corotation_fill_rows(const part_pass *pass, uint32_t point, const mat3 *scaling, float *rows);
/* Takes the rigid motions out of an equation's reduced coordinates. They place the points only as the modes do, so they
 * would find a torque in two forces that in truth act at one place. */
void hsb_corotation_drop_rigid(const part_pass *pass, float *modes);
void hsb_corotation_load(const part_pass *pass);

typedef struct newton_step {
    double share; /* A step that would turn too far is shortened to this. */
    double error; /* What is left because the pass was linear. */
} newton_step;

/* Takes the step, and adds its share to the pass's rigid motion, which the caller takes. */
newton_step hsb_corotation_update(part_pass *pass);

/* Completes the solution's placement, and makes the solve history. */
void hsb_corotation_record(const part_pass *pass);

#endif
