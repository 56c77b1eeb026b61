/* Which medium a point lies in, and from where its field is taken.
 *
 * Somigliana's identity shows the triangles to a point that is closer to them than their size. So such a point is put
 * on the line between a deep point and a foot on the boundary, and its field is interpolated between theirs. That is
 * exact for linear fields, and meets the surface's own values as the point nears it. */
#ifndef HSB_FIELD_LOCATION_H
#define HSB_FIELD_LOCATION_H

#include "field/media.h"
#include "mesh/queries.h"

/* A location is in the medium's own coordinates. */
typedef struct location {
    uint32_t medium; /* the one that holds the point, or else the nearest */
    bool is_inside;  /* true on the boundary too */
    vec3 position;
    surface_point nearest;
    double spacing; /* between the vertices near it */
} location;

/* Errors: ARGUMENT (the point is too far away for its distance to be a number). */
hssbem_status hsb_locate(const media *all, vec3 position, location *found);

/* Locates each of the model's points by its number, since its place does not tell the sides of a cut apart. */
void hsb_locate_points(const media *all, location *of_points);

/* Tells whether a point lies farther out than a coarse mesh can be from the surface that it stands for. */
static inline bool location_is_far_outside(const location *point)
{
    return !point->is_inside && point->nearest.distance > point->spacing;
}

typedef struct deep_point {
    vec3 position;
    double depth;
} deep_point;

/* Returns the closest place that is well under the surface, or as far under it as the medium's thickness allows. */
deep_point hsb_sink(const medium *in, const location *from);

/* Returns a place that tells which side of each cut a point is on, in the mesh's coordinates: its own, if that is under
 * the surface, and else a deep one. */
vec3 hsb_clear_position(const media *all, const location *point);

/* A footing is a blend of a triangle's corners and a deep point. The weights add up to 1. A point that is outside gets
 * its nearest point on the boundary. */
typedef struct footing {
    uint32_t corners[3];
    double weights[3];
    double deep_weight;
    vec3 deep;
} footing;

footing hsb_find_footing(const medium *in, const location *point);

/* Returns the point that a footing stands for. */
static inline vec3 footing_position(const medium *in, const footing *of)
{
    vec3 sum = vec3_scale(of->deep_weight, of->deep);
    for (size_t k = 0; k < 3; k++) {
        sum = vec3_add_scaled(sum, of->weights[k], in->boundary.vertices[of->corners[k]]);
    }
    return sum;
}

#endif
