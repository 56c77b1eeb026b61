/* The closest points of two simplices, each a vertex, an edge or a triangle, and those of a simplex and a distance
 * field. */
#ifndef HSB_COLLISION_SIMPLEX_H
#define HSB_COLLISION_SIMPLEX_H

#include <stdbool.h>
#include <stdint.h>

#include "base/vec3.h"

/* The nearest point of the surface is  point - distance * normal. */
typedef struct shape_distance {
    double distance; /* It is negative inside. */
    vec3 normal;     /* It points outwards, and has unit length. */
} shape_distance;

/* A rigid shape that is known only by its distance, which may be too small but never too large. */
typedef struct distance_field distance_field;
struct distance_field {
    shape_distance (*measure)(const distance_field *field, vec3 point);
    double reach; /* It lies within this of the origin, which may be HUGE_VAL. */
    bool is_flat; /* It is a half space, so only vertices can touch it. */
};

/* Two simplices have four corners between them at the most: those of the first, and then those of the second. */
enum { PAIR_CORNERS = 4 };

typedef struct closest_points {
    double distance;
    vec3 normal;                  /* It points from the second to the first, and is zero if they touch. */
    double weights[PAIR_CORNERS]; /* Those of each simplex add up to 1, and are exactly 0 off the closest feature. */
} closest_points;

/* For a vertex and a triangle in either order, or two edges. */
closest_points hsb_closest_points(const vec3 corners[PAIR_CORNERS], uint32_t first_count);

/* For corners in the field's coordinates, and a triangle that faces it. The distance is HUGE_VAL unless it is least in
 * the interior of the simplex, since its edges and corners answer for the rest. */
closest_points hsb_closest_to_field(const distance_field *field, const vec3 *corners, uint32_t count);

/* Whether a segment passes through a triangle. */
bool hsb_segment_pierces(vec3 start, vec3 end, const vec3 corners[3]);

#endif
