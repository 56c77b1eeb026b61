/* What the files of corotation share. */
#ifndef HSB_BODY_COROTATION_STATE_H
#define HSB_BODY_COROTATION_STATE_H

#include "body/corotation/corotation.h"
#include "body/corotation/regions.h"

typedef enum corotation_stage {
    COROTATION_OFF,   /* The model is linear. */
    COROTATION_TRIAL, /* The pass is linearised at rest, so it is the linear one. */
    COROTATION_ON
} corotation_stage;

struct corotation {
    /* The history is these four, and the forces that the regions have tallied. */
    bool has_turned;
    double *last_drivers;
    double damping; /* Newton's method adds this many times each mode's own stiffness, while its steps go to and fro. */
    double last_step[COROTATED_MODES];

    corotation_stage stage;
    bool may_try_again; /* The solve is static, and has not yet had a linear pass. */
    corotated_regions regions;
    bool regions_rest; /* Their motions and rates are those of the shape at rest, whatever the drivers are. */

    /* These belong to the present pass. */
    double loads[COROTATED_MODES]; /* All but those of the forces on points. */
    float values[MAX_MODES];       /* The squared lengths of the reduced coordinates. */
    bool may_buckle;               /* Newton's method takes the part for stiffer than it is. */
    double stress_share;           /* The most that the forces add to the stiffness of a mode, beside its own. */
    bool may_rest;                 /* The step ended so near rest that the next solve can try the linear one. */
    /* How much of each rigid motion goes with each mode, before and after they are mixed. */
    double follows[RIGID_COUNT][COROTATED_MODES];
    float mixed_follows[RIGID_COUNT][COROTATED_MODES];
};

/* A pass leaves errors of about the angle that it turns by, over this. */
static const double angle_per_error = 2;

#endif
