/* The nearest place along an edge, and the first touch along a motion. */
#include "scene/feature.h"

enum {
    MAX_CUTS = 8,   /* of an edge; each halves it at least, on a convex shape */
    MAX_TRACES = 64 /* along a motion */
};

/* Normals within 45 degrees belong to the same side of a shape, and those past 120 to opposite sides. */
static const double SAME_SIDE = 0.7;
static const double OPPOSITE_SIDE = -0.5;
/* A cut stays this far inside its interval, in case the shape is not convex. */
static const double CUT_MARGIN = 0.05;
/* The two faces of a wedge of 12 degrees have a mean normal of this length. Thinner ones are taken for that. */
static const double THINNEST_WEDGE = 0.1;
static const double PARALLEL_FACES = 0.01;

approach hsb_approach_edge(const tool_shape *shape, const vec3 ends[2], const shape_distance at_ends[2], double slack)
{
    const vec3 edge = vec3_sub(ends[1], ends[0]);
    approach sides[2] = {{0, at_ends[0]}, {1, at_ends[1]}};
    double slopes[2] = {vec3_dot(at_ends[0].normal, edge), vec3_dot(at_ends[1].normal, edge)};
    if (slopes[0] >= 0 || slopes[1] <= 0) {
        return sides[at_ends[1].distance < at_ends[0].distance];
    }
    /* Cuts where the tangents of the distance meet, which is exact at a sharp ridge. */
    double fraction = 0;
    double distance = 0;
    for (size_t cut = 0; cut < MAX_CUTS; cut++) {
        const double width = sides[1].fraction - sides[0].fraction;
        const double meeting =
            (sides[0].found.distance - sides[1].found.distance + slopes[1] * width) / (slopes[1] - slopes[0]);
        const double along = fmin(fmax(meeting, CUT_MARGIN * width), (1 - CUT_MARGIN) * width);
        const double bound = sides[0].found.distance + slopes[0] * meeting;
        fraction = sides[0].fraction + along;
        const approach middle = {fraction, shape_measure(shape, feature_point(ends, fraction))};
        const double slope = vec3_dot(middle.found.normal, edge);
        sides[slope > 0] = middle;
        slopes[slope > 0] = slope;
        distance = middle.found.distance;
        if (distance - bound <= slack / 4) {
            break;
        }
    }
    const double share = slopes[0] / (slopes[0] - slopes[1]);
    const vec3 mean = vec3_add_scaled(vec3_scale(1 - share, sides[0].found.normal), share, sides[1].found.normal);
    const double length = vec3_length(mean);
    if (length < PARALLEL_FACES) {
        return (approach){fraction, {.distance = distance}};
    }
    return (approach){fraction, {distance < 0 ? distance / fmax(length, THINNEST_WEDGE) : distance, vec3_unit(mean)}};
}

static approach approach_to_plane(const feature *moving, double fraction, const plane *kept)
{
    const vec3 offset = vec3_sub(feature_point(moving->now, fraction), kept->point);
    return (approach){fraction, {vec3_dot(kept->normal, offset), kept->normal}};
}

approach hsb_approach_from_plane(const tool_shape *shape, const feature *moving, approach now, const plane *kept,
                                 double leeway)
{
    const double agreement = vec3_dot(now.found.normal, kept->normal);
    if (agreement >= SAME_SIDE) {
        return now;
    }
    const approach behind = approach_to_plane(moving, now.fraction, kept);
    if (agreement > OPPOSITE_SIDE) {
        return behind.found.distance < -leeway || !approach_has_normal(&now) ? behind : now;
    }
    if (shape->is_sheet && agreement <= -SAME_SIDE) {
        return (approach){now.fraction, {-now.found.distance, vec3_scale(-1, now.found.normal)}};
    }
    return behind;
}

/* At a fraction of the time from before to now. `touched` gets the plane that it would touch. */
static approach approach_at(const tool_shape *shape, const feature *moving, double time, plane *touched)
{
    vec3 ends[2];
    shape_distance at_ends[2];
    for (size_t k = 0; k < (moving->is_edge ? 2U : 1U); k++) {
        ends[k] = vec3_add_scaled(moving->before[k], time, vec3_sub(moving->now[k], moving->before[k]));
        at_ends[k] = shape_measure(shape, ends[k]);
    }
    const approach then =
        moving->is_edge ? hsb_approach_edge(shape, ends, at_ends, moving->slack) : (approach){0, at_ends[0]};
    *touched = (plane){vec3_add_scaled(feature_point(ends, then.fraction), -then.found.distance, then.found.normal),
                       then.found.normal};
    return then;
}

bool hsb_approach_from_afar(const tool_shape *shape, const feature *moving, approach *now)
{
    const double motion = fmax(vec3_distance(moving->before[0], moving->now[0]),
                               moving->is_edge ? vec3_distance(moving->before[1], moving->now[1]) : 0);
    if (now->found.distance >= motion) {
        return true;
    }
    plane touched;
    approach then = approach_at(shape, moving, 0, &touched);
    if (then.found.distance < 0) {
        return false;
    }
    if (vec3_dot(then.found.normal, now->found.normal) >= SAME_SIDE) {
        return true;
    }
    /* It cannot touch before it has moved as far as it is away. It stops short, where the side is still clear. */
    const double touching = fmax(moving->slack, motion / MAX_TRACES);
    for (double time = 0; then.found.distance > touching;) {
        time += (then.found.distance - touching / 2) / motion;
        if (time >= 1) {
            return true;
        }
        then = approach_at(shape, moving, time, &touched);
    }
    *now = approach_to_plane(moving, then.fraction, &touched);
    return true;
}
