/* Quadrature sums for pairs of panels: the inner loops, one copy for each instruction set. */
#ifndef HSB_KERNEL_PAIR_SUMS_H
#define HSB_KERNEL_PAIR_SUMS_H

#include "base/cpu.h"
#include "kernel/panel.h"
#include "kernel/rules.h"

/* Integrals over both panels of a pair. None depends on the material. */
typedef struct pair_integrals {
    double dyads[6]; /* of r r' / (4 pi |r|^3), as xx yy zz xy yz xz; the trace is Laplace's single layer */
    /* Laplace's double layer of the hat function of each corner of the first panel, and of the second. */
    double layers[2][3];
} pair_integrals;

enum { GROUP_SIZE = 8 }; /* the most lanes that any vector has */

/* Panels side by side, with the points of the short rule. */
typedef struct panel_group {
    double points[SHORT_RULE_POINTS][3][GROUP_SIZE];
    double normals[3][GROUP_SIZE];
    double areas[GROUP_SIZE];
} panel_group;

/* A triangle or a segment within a panel, by the hat functions at its corners. */
typedef struct panel_part {
    vec3 corners[3];
    double measure; /* what the weights of a rule on it add up to */
} panel_part;

typedef struct pair_kernels {
    /* Sums the short rule on both panels. The first of each pair is `one`. */
    void (*sum_far)(const panel *one, const panel_group *others, pair_integrals sums[GROUP_SIZE]);
    /* Adds a rule on a part of the first panel, with closed forms on the second. */
    void (*add_near)(const panel *first, const panel_part *part, const quadrature_rule *rule, const panel *second,
                     pair_integrals *sum);
} pair_kernels;

HSB_DECLARE_TARGETS(pair_kernels, hsb_pair_kernels);

#endif
