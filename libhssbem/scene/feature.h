/* A vertex or an edge of a body against a rigid shape, in the shape's frame. */
#ifndef HSB_SCENE_FEATURE_H
#define HSB_SCENE_FEATURE_H

#include "mesh/mesh.h"
#include "scene/shape.h"

/* A vertex has only a first end. */
typedef struct feature {
    bool is_edge;
    vec3 now[2];
    vec3 before[2]; /* when it was last known to be on its proper side */
    double slack;   /* a distance that is too small to matter */
} feature;

/* Where a feature comes nearest to a shape, or is deepest in it. */
typedef struct approach {
    double fraction; /* of the way along an edge */
    shape_distance found;
} approach;

static inline vec3 feature_point(const vec3 ends[2], double fraction)
{
    return fraction > 0 ? vec3_add_scaled(ends[0], fraction, vec3_sub(ends[1], ends[0])) : ends[0];
}

static inline bool approach_has_normal(const approach *at)
{
    return vec3_dot(at->found.normal, at->found.normal) > 0;
}

/* Of an edge whose ends have been measured. Between the ends, the normal is square to the edge. It is zero if the edge
 * runs through a plate, where no way out is better than another. */
approach hsb_approach_edge(const tool_shape *shape, const vec3 ends[2], const shape_distance at_ends[2], double slack);

/* The nearest place can be the wrong one: a feature that went deep into the shape, or through it, must come back the
 * way that it went in. These correct an approach for that. */

/* For a feature that was kept in front of a plane, and may be behind it by `leeway` without having crossed it. */
approach hsb_approach_from_plane(const tool_shape *shape, const feature *moving, approach now, const plane *kept,
                                 double leeway);
/* For one that was not. False if it was inside already, so that there is no telling. */
bool hsb_approach_from_afar(const tool_shape *shape, const feature *moving, approach *now);

#endif
