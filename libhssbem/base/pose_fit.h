/* The pose that best takes some points to others. */
#ifndef HSB_BASE_POSE_FIT_H
#define HSB_BASE_POSE_FIT_H

#include "base/mat3.h"

/* A fit starts as {0}. */
typedef struct pose_fit {
    double count;
    vec3 origins[2]; /* the first pair, from which the sums count so that they do not cancel */
    vec3 sums[2];
    mat3 moments;
} pose_fit;

static inline void pose_fit_add(pose_fit *fit, vec3 from, vec3 to)
{
    if (fit->count++ == 0) {
        fit->origins[0] = from;
        fit->origins[1] = to;
    }
    const vec3 pair[2] = {vec3_sub(from, fit->origins[0]), vec3_sub(to, fit->origins[1])};
    fit->sums[0] = vec3_add(fit->sums[0], pair[0]);
    fit->sums[1] = vec3_add(fit->sums[1], pair[1]);
    mat3_add_dyad(&fit->moments, pair[1], pair[0]);
}

/* Returns the pose that fits by least squares. Where the points leave the rotation open, it takes the smallest one. */
pose hsb_fitted_pose(const pose_fit *fit);

#endif
