/* Geometry in the plane of x and y, of points that also have a height. */
#ifndef HSB_MESH_CUT_FLAT_H
#define HSB_MESH_CUT_FLAT_H

#include <stdbool.h>

#include "base/vec3.h"

static inline vec3 flat(vec3 a)
{
    return (vec3){a.x, a.y, 0};
}

static inline vec3 point_between(vec3 a, vec3 b, double along)
{
    return vec3_add_scaled(a, along, vec3_sub(b, a));
}

static inline double flat_distance(vec3 a, vec3 b)
{
    return vec3_distance(flat(a), flat(b));
}

/* Returns twice the area of a triangle, which is positive if c lies to the left of the way from a to b. */
static inline double flat_turn(vec3 a, vec3 b, vec3 c)
{
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

/* Returns the unit vector to the left of the way from a to b. */
static inline vec3 flat_left(vec3 a, vec3 b)
{
    return vec3_unit((vec3){a.y - b.y, b.x - a.x, 0});
}

/* Returns how far along the line from a to b a point lies, from 0 at a to 1 at b. This one counts heights too. */
static inline double fraction_along(vec3 a, vec3 b, vec3 point)
{
    const double squared = vec3_squared_distance(a, b);
    return squared > 0 ? vec3_dot(vec3_sub(point, a), vec3_sub(b, a)) / squared : 0;
}

static inline double segment_distance(vec3 a, vec3 b, vec3 point)
{
    return vec3_distance(point, point_between(a, b, clamp(fraction_along(a, b, point), 0, 1)));
}

/* Returns the point of a segment whose shadow is nearest to that of a point. */
static inline vec3 flat_foot(vec3 a, vec3 b, vec3 point)
{
    return point_between(a, b, clamp(fraction_along(flat(a), flat(b), flat(point)), 0, 1));
}

static inline double flat_segment_distance(vec3 a, vec3 b, vec3 point)
{
    return segment_distance(flat(a), flat(b), flat(point));
}

/* Tells whether c and d lie on opposite sides of the line from a to b, by more than rounding. */
static inline bool flat_line_parts(vec3 a, vec3 b, vec3 c, vec3 d)
{
    const double margin = 1e-10 * vec3_squared_distance(flat(a), flat(b));
    return lesser(flat_turn(a, b, c), flat_turn(a, b, d)) < -margin &&
           greater(flat_turn(a, b, c), flat_turn(a, b, d)) > margin;
}

/* Tells whether the segment from a to b crosses that from c to d. Segments that only touch do not. */
static inline bool flat_segments_cross(vec3 a, vec3 b, vec3 c, vec3 d)
{
    return flat_line_parts(a, b, c, d) && flat_line_parts(c, d, a, b);
}

/* Does the same, and gives the point on the second segment where they cross. */
static inline bool flat_crossing(vec3 a, vec3 b, vec3 c, vec3 d, vec3 *at)
{
    if (!flat_segments_cross(a, b, c, d)) {
        return false;
    }
    *at = point_between(c, d, flat_turn(a, b, c) / (flat_turn(a, b, c) - flat_turn(a, b, d)));
    return true;
}

/* Returns the height at a point of the plane through three corners. */
static inline double flat_interpolate(const vec3 corners[3], vec3 point)
{
    return (flat_turn(corners[1], corners[2], point) * corners[0].z +
            flat_turn(corners[2], corners[0], point) * corners[1].z +
            flat_turn(corners[0], corners[1], point) * corners[2].z) /
           flat_turn(corners[0], corners[1], corners[2]);
}

/* Returns the sine of a triangle's smallest angle, in space. */
static inline double triangle_quality(vec3 a, vec3 b, vec3 c)
{
    const double ab = vec3_distance(a, b);
    const double bc = vec3_distance(b, c);
    const double ca = vec3_distance(c, a);
    const double product = greater(ab * bc, greater(bc * ca, ca * ab));
    return product > 0 ? 2 * vec3_length(vec3_area_normal(a, b, c)) / product : 0;
}

#endif
