/* Impact zones: the last resort of a move. Pairs that still hit, and share vertices, are made to move as one, so that
 * one tight spot does not hold back all the rest. */
#ifndef HSB_COLLISION_ZONES_H
#define HSB_COLLISION_ZONES_H

#include "collision/pairs.h"

typedef struct zone_motion {
    vec3 sum;
    double weight;
    const collider *rigid; /* Unless this is NULL, the zone goes with it. */
} zone_motion;

typedef struct impact_zones {
    pair_list held;
    uint32_t *parents; /* These two have one for each pair. */
    zone_motion *motions;
} impact_zones;

/* Check the arena before using them. */
impact_zones hsb_zones_allocate(size_t capacity, arena *owner);

/* Gives all vertices of each zone one motion: that of the anchors in it, or else of a rigid collider, or else their
 * mean. A rigid collider in a zone with anchors goes with them, and so do those of the list that share its carrier. */
void hsb_zones_hold(const impact_zones *zones, size_t collider_count, collider *const *colliders);

#endif
