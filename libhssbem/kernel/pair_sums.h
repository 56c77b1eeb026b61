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

/* Points side by side, each with the area and the normal that it stands for. */
typedef struct point_group {
    double points[3][GROUP_SIZE];
    double normals[3][GROUP_SIZE]; /* as long as the area */
} point_group;

enum { POINT_INTEGRAL_COUNT = 9 };

/* A panel's six dyads and its three double layers, summed over points with each component of their normals. */
typedef struct point_integrals {
    double of[3][POINT_INTEGRAL_COUNT];
} point_integrals;

enum { PRODUCT_COLUMNS = 4 };

/* What a panel brings to a product with the Galerkin system, in the notation of bem/galerkin_product.c. */
typedef struct panel_sources {
    double density[3][PRODUCT_COLUMNS]; /* s */
    double curls[9][PRODUCT_COLUMNS];   /* K */
    double traction[3][PRODUCT_COLUMNS];
    double displacements[9][PRODUCT_COLUMNS]; /* of each corner */
} panel_sources;

/* What it gathers from all panels. */
typedef struct panel_fields {
    double dyads[3][PRODUCT_COLUMNS];          /* [W_ij] s */
    double potential[3][PRODUCT_COLUMNS];      /* W s */
    double curls[9][PRODUCT_COLUMNS];          /* W K */
    double double_layer[3][PRODUCT_COLUMNS];   /* L u */
    double adjoint_layers[9][PRODUCT_COLUMNS]; /* L' t, for each corner */
} panel_fields;

typedef struct pair_kernels {
    /* Sums the short rule on both panels. The first of each pair is `one`. */
    void (*sum_far)(const panel *one, const panel_group *others, pair_integrals sums[GROUP_SIZE]);
    /* Adds a rule on a part of the first panel, with closed forms on the second. */
    void (*add_near)(const panel *first, const panel_part *part, const quadrature_rule *rule, const panel *second,
                     pair_integrals *sum);
    /* Sums closed forms on a panel over points. A group that lies beyond `clearance` radii of the panel gets the short
     * rule in single precision instead, which is ten times as fast. Its error is about 0.005 / clearance^6. */
    point_integrals (*sum_points)(const panel *face, double clearance, size_t count, const point_group *groups);
    /* Gives them at each point of a group. */
    void (*view_points)(const panel *face, const point_group *group,
                        double integrals[GROUP_SIZE][POINT_INTEGRAL_COUNT]);
    /* Lets one panel, which is the first of each pair, act on a run of others, and them on it. */
    void (*exchange)(size_t count, const pair_integrals *pairs, const panel_sources *sources, panel_fields *fields,
                     const panel_sources *other_sources, panel_fields *other_fields);
} pair_kernels;

HSB_DECLARE_TARGETS(pair_kernels, hsb_pair_kernels);

#endif
