/* What is set on a body as a whole. It lasts until the body is reset. */
#ifndef HSB_BODY_SETTINGS_H
#define HSB_BODY_SETTINGS_H

#include "base/pose.h"
#include "model/model.h"

typedef struct body_settings {
    double young;
    double density;
    vec3 gravity;
    bool is_posed;
    pose placed;
    bool bone_is_set[MAX_BONES];
    pose bones[MAX_BONES];
    bool rotates; /* far, by regions */
    bool holds_free_motions;
    double mass_damping; /* Rayleigh's two factors */
    double stiffness_damping;
} body_settings;

/* Those of a new body. */
void hsb_default_settings(const hssbem_model *model, body_settings *settings);

#endif
