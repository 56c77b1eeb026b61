/* How a condition ties a point's displacement u to the force f on it, in scaled coordinates.
 *
 * Springs range from soft to rigid, so neither u nor f makes a good unknown. Their mix  w = u - f / c  does, where c is
 * well above the body's own stiffness. Any condition  f = g - K u,  held points included, then reads
 *
 *     u = u0 + T w       f = f0 - K T w       with T = (I + K / c)^-1
 *
 * and the system is  (A T + K T) w = f0 - A u0.  On a held point T is 0, which masks it out of A. K T is the spring in
 * series with c, so it is never stiffer than that, and A + K T is a good preconditioner even in single precision. */
#ifndef HSB_COLLOCATION_ROBIN_H
#define HSB_COLLOCATION_ROBIN_H

#include "base/float_block.h"
#include "base/vec3.h"

/* This is c. The preconditioner is off by the diagonal of A over it, and its rounding grows with it. */
static const double hold_stiffness = 200;

/* The forces on the points of each of the first kinds are unknown, and are measured together. */
typedef enum boundary_kind {
    BOUNDARY_ANCHOR,
    BOUNDARY_HELD,
    BOUNDARY_SPRING,
    BOUNDARY_FORCE,
    BOUNDARY_NONE
} boundary_kind;
enum { REACTING_KINDS = BOUNDARY_FORCE };

typedef struct symmetric3 {
    double xx, yy, zz, xy, yz, xz;
} symmetric3;

static inline vec3 symmetric3_apply(const symmetric3 *a, vec3 v)
{
    return (vec3){a->xx * v.x + a->xy * v.y + a->xz * v.z, a->xy * v.x + a->yy * v.y + a->yz * v.z,
                  a->xz * v.x + a->yz * v.y + a->zz * v.z};
}

/* shift I + factor a */
static inline symmetric3 symmetric3_shifted(double shift, double factor, const symmetric3 *a)
{
    return (symmetric3){shift + factor * a->xx, shift + factor * a->yy, shift + factor * a->zz,
                        factor * a->xy,         factor * a->yz,         factor * a->xz};
}

typedef struct boundary_condition {
    boundary_kind kind;
    symmetric3 stiffness; /* K, of a spring; otherwise zero */
    vec3 value;           /* the displacement of an anchor or a held point; otherwise g */
} boundary_condition;

typedef struct robin_form {
    symmetric3 yield;     /* T */
    symmetric3 stiffness; /* K T */
    vec3 displacement;    /* u0 */
    vec3 force;           /* f0 */
} robin_form;

robin_form hsb_robin_form(const boundary_condition *condition);

/* GMRES works on  y = (I + weight K T) w,  whose size counts the errors of both displacement and force. */
typedef struct weighted_robin {
    point_matrix weigh;     /* from w to y */
    point_matrix yield;     /* from y to u */
    point_matrix stiffness; /* from y to -f */
    symmetric3 unweigh;     /* from y to w */
} weighted_robin;

weighted_robin hsb_weighted_robin(const robin_form *form, double weight);

point_matrix hsb_point_matrix(const symmetric3 *a);

#endif
