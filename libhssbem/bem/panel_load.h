/* What a load inside a solid does on one panel, in the terms of bem/inner_loads.h. */
#ifndef HSB_BEM_PANEL_LOAD_H
#define HSB_BEM_PANEL_LOAD_H

#include "kernel/pair_sums.h"

typedef struct panel_load {
    vec3 field;     /* This is g. */
    vec3 forces[3]; /* These are the corners' shares of f. */
    vec3 potential; /* This is the integral of Laplace's single layer of the load. */
} panel_load;

/* The load is of forces along an axis, at weighted points. `sums` are the panel's integrals over those. */
static inline panel_load load_of_forces(double poisson, const panel *face, const double sums[POINT_INTEGRAL_COUNT],
                                        size_t axis)
{
    static const size_t entries[3][3] = {{0, 3, 5}, {3, 1, 4}, {5, 4, 2}};
    const vec3 along = {axis == 0, axis == 1, axis == 2};
    const vec3 dyads = {sums[entries[axis][0]], sums[entries[axis][1]], sums[entries[axis][2]]};
    panel_load load = {.potential = vec3_scale(sums[0] + sums[1] + sums[2], along)};
    load.field = vec3_scale(0.25 / (1 - poisson), vec3_add_scaled(dyads, 3 - 4 * poisson, load.potential));
    const vec3 h = vec3_sub(vec3_scale(2, load.field), load.potential);
    for (size_t k = 0; k < 3; k++) {
        load.forces[k] = vec3_add_scaled(vec3_cross(h, panel_curl(face, k)), -sums[6 + k], along);
    }
    return load;
}

/* The field of a pressure in a closed layer is this factor times Laplace's single layer of the normal. */
static inline double pressure_factor(double poisson)
{
    return (1 - 2 * poisson) / (2 - 2 * poisson);
}

#endif
