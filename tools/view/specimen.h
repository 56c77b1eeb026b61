/* The simulated organ: a body alone in a scene, and the switches that act on all of it. */
#ifndef VIEW_SPECIMEN_H
#define VIEW_SPECIMEN_H

#include "tools/command.h"
#include "tools/geometry.h"

typedef struct specimen {
    const arguments *given;
    hssbem_model *whole;
    const hssbem_model *model; /* This is the body's, with its cuts. */
    hssbem_body *body;
    hssbem_scene *scene;
    double size;
    vector gravity;
    bool has_large_rotation;
    double *displacements;
    double *still_displacements; /* The organ has stayed close to these for seconds_still. */
    double seconds_still;
} specimen;

specimen read_specimen(const arguments *given);
void free_specimen(specimen *organ);

/* Call it when the body has taken a cut. */
void follow_model(specimen *organ);

/* Puts the organ at rest, whole and without gravity. */
void reset_specimen(specimen *organ);

/* Each switch returns NULL, or the reason why this model cannot do it. */
const char *switch_gravity(specimen *organ, vector down);
const char *switch_large_rotation(specimen *organ);

/* Drops the conditions of the last step, for those of the next. */
void clear_specimen(specimen *organ);
void step_specimen(specimen *organ, double seconds);

bool is_at_rest(const specimen *organ);
vector largest_displacement(const specimen *organ);

#endif
