/* Kelvin's solution for point forces, for a shear modulus of 1: one copy for each instruction set. */
#ifndef HSB_KERNEL_POINT_FORCES_H
#define HSB_KERNEL_POINT_FORCES_H

#include "base/matrix.h"
#include "kernel/pair_sums.h"

/* A force, and a centre of contraction, whose counterpart is pressure. Forces alone cannot stand for a change of volume
 * in a solid that is nearly incompressible. */
typedef struct point_force {
    vec3 position;
    vec3 force;
    double sink;
} point_force;

typedef struct force_set {
    size_t count;
    point_force *forces;
} force_set;

/* Integrals over a panel of the field of a force. */
typedef struct panel_moments {
    vec3 displacement;
    vec3 tractions[3]; /* times the hat function of each corner */
} panel_moments;

typedef struct force_kernels {
    /* Finds the work that each force of one set does on the field of each of another. */
    void (*interact)(double poisson, force_set rows, force_set columns, matrix work);
    /* Finds the moments of up to GROUP_SIZE forces, which lie several radii from the panel. */
    void (*integrate)(double poisson, const panel *face, force_set sources, panel_moments moments[GROUP_SIZE]);
} force_kernels;

HSB_DECLARE_TARGETS(force_kernels, hsb_force_kernels);

#endif
