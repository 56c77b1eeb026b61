/* Learning how far tissue gives under a tool, from how the force changed over the scene's last step. No formula would
 * do: the answer depends on ties, other organs and the width of the contact as much as on the body itself. */
#ifndef HSB_SCENE_HAPTICS_GIVE_H
#define HSB_SCENE_HAPTICS_GIVE_H

#include "base/mat3.h"

/* A positive definite compliance, in world coordinates. */
typedef struct tissue_give {
    mat3 compliance;
    double first_size; /* of the first guess, which bounds all later ones */
} tissue_give;

/* One step's evidence. */
typedef struct give_sample {
    vec3 motion;       /* of the tool, where it meets the tissue */
    vec3 force;        /* on the tissue */
    vec3 force_change; /* over the step */
    double stray;      /* the size of other motions, which may have changed the force too */
} give_sample;

static inline vec3 give_under(const tissue_give *give, vec3 force)
{
    return mat3_apply(&give->compliance, force);
}

static inline tissue_give give_isotropic(double compliance)
{
    return (tissue_give){{{{compliance, 0, 0}, {0, compliance, 0}, {0, 0, compliance}}}, compliance};
}

/* Takes a better guess. A direction in which that does not give, as at an anchor, is kept within the bounds. */
void hsb_give_replace(tissue_give *give, const double entries[9]);

/* For tissue that moved with the tool. */
void hsb_give_learn(tissue_give *give, const give_sample *sample);
/* For tissue that moved with it only along a unit normal. The compliance keeps its shape. */
void hsb_give_learn_along(tissue_give *give, vec3 normal, const give_sample *sample);

#endif
