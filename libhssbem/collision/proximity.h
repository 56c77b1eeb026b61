/* A proximity is a pair that is near, or that would hit, made linear: a plane between two weighted points. Which side
 * each is on is known from the safe state that it came from, and never from the normal of a surface. */
#ifndef HSB_COLLISION_PROXIMITY_H
#define HSB_COLLISION_PROXIMITY_H

#include "collision/pairs.h"

typedef struct proximity {
    simplex_pair pair; /* Its normal points from the second collider to the first. */
    double weights[PAIR_CORNERS];
    vec3 on_rigid; /* If the second is rigid, this is its closest point, less its radius, in its own coordinates. */
    double gap;    /* That between their surfaces when it was measured. */
    uint64_t key;  /* It names the two closest features, which several pairs may share. */
} proximity;

/* Measures a pair at its safe place, and returns whether its gap is less than `within`. */
bool hsb_pair_is_near(simplex_pair *pair, double within, proximity *found);

/* Returns a time up to which a pair keeps some of its skin, on its way from the safe place at 0 to the target at 1. If
 * that is less than 1, it measures the pair there. */
double hsb_pair_impact(simplex_pair *pair, proximity *found);

/* False if a feature beside one of the two is nearer. The plane of such a pair would be a step in a smooth surface. */
bool hsb_proximity_is_least(const proximity *near);

/* The closest point of one of its two simplices, without the radius, at the safe places or at the targets. */
vec3 hsb_proximity_point(const proximity *near, size_t side, bool at_target);

/* The gap along its normal at the targets. */
static inline double proximity_target_gap(const proximity *near)
{
    const vec3 offset = vec3_sub(hsb_proximity_point(near, 0, true), hsb_proximity_point(near, 1, true));
    return vec3_dot(near->pair.normal, offset) - near->pair.colliders[1]->radius;
}

#endif
