/* Learning how far tissue gives under a tool, from how the force changed over the scene's last step. No formula would
 * do: the answer depends on ties, other organs and the width of the contact as much as on the body itself. */
#ifndef HSB_SCENE_HAPTICS_SECANT_H
#define HSB_SCENE_HAPTICS_SECANT_H

#include "base/mat3.h"

/* A positive definite compliance, in world coordinates. */
typedef struct tissue_compliance {
    mat3 compliance;
    double first_size; /* of the first guess, which bounds all later ones */
} tissue_compliance;

/* One step's evidence. */
typedef struct secant_sample {
    vec3 motion;       /* of the tool, where it meets the tissue */
    vec3 force;        /* on the tissue */
    vec3 force_change; /* over the step */
    double stray;      /* the size of other motions, which may have changed the force too */
} secant_sample;

static inline vec3 displacement_under(const tissue_compliance *tissue, vec3 force)
{
    return mat3_apply(&tissue->compliance, force);
}

static inline tissue_compliance isotropic_compliance(double compliance)
{
    return (tissue_compliance){{{{compliance, 0, 0}, {0, compliance, 0}, {0, 0, compliance}}}, compliance};
}

/* Takes a better guess. A direction in which that does not tissue, as at an anchor, is kept within the bounds. */
void hsb_compliance_replace(tissue_compliance *tissue, const double entries[9]);

/* For tissue that moved with the tool. */
void hsb_secant_update(tissue_compliance *tissue, const secant_sample *sample);
/* For tissue that moved with it only along a unit normal. The compliance keeps its shape. */
void hsb_secant_update_along(tissue_compliance *tissue, vec3 normal, const secant_sample *sample);

#endif
