/* Psi and the turns R at the points, in scaled coordinates. A point's R is its blend of the cells' turns. */
#ifndef HSB_BODY_STRAIN_POINT_KERNELS_H
#define HSB_BODY_STRAIN_POINT_KERNELS_H

#include "base/pose.h"
#include "model/galerkin.h"

/* Three rows of one width, one after another, act on two vectors at once, since reading them is what takes time. */
typedef struct point_pair {
    float at[2][3];
} point_pair;

typedef struct turned_points {
    const galerkin_operator *data;
    const float *shapes; /* Psi */
    const quaternion *turns;
    size_t count;
    const uint32_t *list; /* NULL stands for the first points. */
} turned_points;

typedef struct remainder_load {
    float share;
    vec3 gravity;                 /* The remainder is local, so each point takes this along its own turned axes. */
    const float *gravity_answers; /* A padded vector for each axis. Without gravity it is not read. */
} remainder_load;

typedef struct point_kernels {
    /* The two vectors of `sums` gain the weighted rows of a point. */
    void (*gather)(size_t width, const float *rows, const point_pair *weights, float *sums);
    point_pair (*spread)(size_t width, const float *rows, const float *vectors);
    /* Multiplies a point's rows by a matrix with rows of MAX_MODES. */
    void (*spread_modes)(size_t width, const float *rows, const float *modes, float *product);

    /* Sets  turned = R' forces  at the points. The sums gain  Psi' forces  and  Psi' turned. */
    void (*gather_turned)(const turned_points *points, const float *forces, float *turned, float *sums);
    /* For the vectors a and b, each point's answer becomes  Psi a + share R (answer + that to gravity - Psi b). */
    void (*place)(const turned_points *points, const float *vectors, const remainder_load *load, float *answers);
} point_kernels;

HSB_DECLARE_TARGETS(point_kernels, hsb_point_kernels);

#endif
