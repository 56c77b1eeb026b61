/* A ball against the surface of a body: the tip of a tool or, with no radius, the vertex of another body.
 *
 * The ball presses on the point of the surface beneath it, along the smooth normal there. */
#ifndef HSB_SCENE_BALL_H
#define HSB_SCENE_BALL_H

#include "scene/contacts.h"
#include "scene/hull.h"

typedef struct ball {
    vec3 centre;
    vec3 motion; /* since the last search */
    vec3 sweep;  /* since the stride began, when it was last known to be outside */
    double radius;
    bool makes_pit;   /* it may press alone, and so deep that the normals beside it mean nothing */
    bool has_history; /* if not, its motion and its sweep mean nothing */

    uint32_t hint;       /* a triangle that it was near, or HSB_NONE */
    const vec3 *upwards; /* the normal of its contact with that, or NULL if it had none */
    bool keeps_normal;   /* it touches along that, or not at all */
    hull_filter filter;
    double within; /* how far to look */
} ball;

typedef struct ball_touch {
    surface_point foot; /* of no triangle, if the ball is over none */
    vec3 normal;        /* out of the surface */
    double gap;         /* with no foot, a distance by which it is clear */
    vec3 motion;        /* relative to the foot */
    double span;        /* of the edges there */
} ball_touch;

/* A ball that has passed into or through the body since the last search is found under the place where it went in. */
ball_touch hsb_ball_touch(hull *shape, const ball *moving);

/* How far it can move before it is near. A gap along a normal may be longer than the distance, so half is trusted. */
static inline double ball_clearance(const ball_touch *touch)
{
    return touch->foot.triangle != HSB_NONE ? touch->gap / 2 - KEPT_GAP * touch->span : touch->gap;
}

static inline surface_site end_at_foot(uint32_t body, const hull *shape, const surface_point *foot)
{
    const uint32_t *const corners = shape->rest.triangles[foot->triangle].corners;
    return (surface_site){
        body, {corners[0], corners[1], corners[2]}, {foot->weights[0], foot->weights[1], foot->weights[2]}};
}

#endif
