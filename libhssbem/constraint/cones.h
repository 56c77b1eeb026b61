/* Contact and Coulomb friction, as a preconditioner that is not linear.
 *
 * It solves the whole contact problem, with the preconditioner's model in place of the true compliance. That takes no
 * product, so which contacts are open, stuck or sliding is decided anew in each iteration. Once that stays the same,
 * the iteration is plain conjugate gradients on the rows that are left. */
#ifndef HSB_CONSTRAINT_CONES_H
#define HSB_CONSTRAINT_CONES_H

#include "constraint/preconditioner.h"

typedef enum cone_state { CONE_OPEN, CONE_STUCK, CONE_SLIDING } cone_state;

/* A cone's law near one force. */
typedef struct cone_fit {
    cone_state state;
    float bound;   /* The friction is no greater than this. */
    float slip[2]; /* the direction of the friction, if it slides */
    float across;  /* the share of a trial force across that direction that it then takes */
} cone_fit;

typedef struct cone_solver {
    const row_system *system;
    const preconditioner *inverse;
    cone_fit *fits;     /* The laws at the last forces. */
    cone_fit *factored; /* those that the capacitance was factored for */
    bool is_factored;
    size_t rounds; /* Newton's method has taken this many in this solve. */
    float *slack;  /* what the cones leave of each row's residual: a gap, or a slip */

    /* These describe the last correction. */
    double energy;
    double forced_energy; /* the share of that on rows whose force the cones dictate */
    double slack_work;    /* what it gains by closing gaps and by slip, beyond its energy */
    bool leaves_no_force;

    float *trial;
    float *shift;
    float *weights;
    mode_rows *modes;
    const float **rows; /* for each solid */
    float *turned_modes;
    double *misfit;
    double *step;
} cone_solver;

/* Check the arena before using it. */
cone_solver hsb_cones_allocate(system_capacity capacity, arena *owner);

/* Begins with a residual that has no slack taken out. The preconditioner is prepared. */
void hsb_cones_start(cone_solver *c, const row_system *system, const preconditioner *inverse);

/* As hsb_preconditioner_apply. Forces plus correction lie nearly in the cones, and the slack leaves the residual. */
void hsb_cones_correct(cone_solver *c, const float *forces, float *residual, float *correction, double *amounts);

/* Puts such forces in their cones, and tells those whether they slide. */
void hsb_cones_clip(const cone_solver *c, float *forces);

#endif
