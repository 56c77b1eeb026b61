/* The shape of a cluster, as points spread evenly over it. Outlines tell which clusters are near each other, and
 * where to put the point forces that stand for those that are not. */
#ifndef HSB_PRECOMPUTE_HIERARCHICAL_OUTLINE_H
#define HSB_PRECOMPUTE_HIERARCHICAL_OUTLINE_H

#include <stdbool.h>

#include "bem/patch.h"
#include "kernel/point_forces.h"

enum { OUTLINE_POINTS = 192, FORCES_PER_POINT = 4 };

/* The solid as it carries fields between clusters that are far apart. */
typedef struct far_medium {
    const force_kernels *kernels;
    double poisson;
    double accuracy;       /* the relative accuracy of those fields */
    double reach_in_radii; /* of a cluster */
    size_t point_count;    /* how many points of an outline may carry forces */
} far_medium;

typedef struct outline_point {
    vec3 position;
    vec3 normal;
    double scale;   /* distances from it are measured in this unit */
    double spacing; /* squared, to the nearest point before it */
} outline_point;

typedef struct outline {
    outline_point points[OUTLINE_POINTS]; /* each is the farthest from those before it */
    vec3 centre;
    double radius;
    double reach; /* what lies beyond this distance from its points is far. It is no less than a child's. */
} outline;

/* Errors: MEMORY. */
hssbem_status hsb_outline_patch(const far_medium *medium, const patch *piece, outline *made);
void hsb_outline_join(const far_medium *medium, const outline *first, const outline *second, outline *made);

bool hsb_outlines_are_near(const outline *a, const outline *b);

/* Makes forces on a cluster, from which those that carry its far field can be chosen. Errors: MEMORY. */
hssbem_status hsb_inner_forces(const far_medium *medium, const outline *shape, arena *owner, force_set *made);

/* Makes forces on the clusters that are far from this one. Their fields on it are about equal, and of about unit energy
 * at the nearest. Errors: MEMORY. */
hssbem_status hsb_outer_forces(const far_medium *medium, const outline *shape, size_t far_count,
                               const outline *const *far, arena *owner, force_set *made);

#endif
