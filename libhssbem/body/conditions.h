/* The conditions on one part of a body, in the caller's units. Points are numbered from 0 within the part. */
#ifndef HSB_BODY_CONDITIONS_H
#define HSB_BODY_CONDITIONS_H

#include "body/support.h"

enum { HAS_SPRING = 1, HAS_FORCE = 2, HAS_DISPLACEMENT = 4 };

/* All that is set on one point. Members are valid only under their flags, and a displacement excludes the others.
 * On an anchor the others do nothing until it is released. */
typedef struct point_condition {
    uint32_t point;
    uint32_t flags;
    vec3 displacement;
    vec3 force;
    vec3 pull;           /* stiffness times target: the force of the springs at zero displacement */
    double stiffness[6]; /* xx yy zz xy yz xz */
} point_condition;

typedef struct row_term {
    uint32_t point;
    vec3 weight;
} row_term;

/* the sum of weight . displacement = target - compliance * force */
typedef struct row_condition {
    uint32_t part;
    size_t first_term;
    size_t term_count;
    double compliance;
    double target;
} row_condition;

/* The same for a spring, along one direction. */
typedef struct spring_row {
    vec3 direction;
    double compliance;
    double target;
} spring_row;

typedef struct part_conditions {
    uint32_t part;
    part_support support;
    size_t count;
    point_condition *points;
    uint32_t *slots; /* for each point of the part, its place in `points` or HSB_NONE */
    /* No entry of a given displacement or target, or of a given force, is larger than these. */
    double largest_displacement;
    double largest_force;
} part_conditions;

/* The rows of all parts of a body. */
typedef struct row_list {
    size_t count;
    row_condition *rows;
    size_t term_count;
    row_term *terms;
} row_list;

static inline const point_condition *condition_on(const part_conditions *conditions, size_t point)
{
    return conditions->slots[point] != HSB_NONE ? &conditions->points[conditions->slots[point]] : NULL;
}

static inline bool spring_is_isotropic(const double stiffness[6])
{
    return stiffness[0] == stiffness[1] && stiffness[0] == stiffness[2] && stiffness[3] == 0 && stiffness[4] == 0 &&
           stiffness[5] == 0;
}

/* The principal directions in which a point's springs are stiff. Returns how many there are. */
size_t hsb_spring_rows(const point_condition *on, spring_row rows[3]);

/* The rigid motions that neither the anchors nor the conditions stop, for a body that is turned so. */
rigid_modes hsb_loose_motions(const part_conditions *conditions, const row_list *rows, quaternion rotation);

/* Fails with UNCONSTRAINED, and says how the part can move, if there are any. */
hssbem_status hsb_check_held(const hssbem_model *model, const part_conditions *conditions, const row_list *rows,
                             quaternion rotation);

#endif
