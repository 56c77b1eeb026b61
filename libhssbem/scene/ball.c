/* Finding the place where a ball presses on a hull. */
#include "scene/ball.h"

/* A ball that is this many edges away from the box around the body is not searched for. */
static const double FAR_FROM_BOX = 4;

static double span_at(const hull *shape, uint32_t triangle_index)
{
    return shape->spans[shape->rest.triangles[triangle_index].corners[0]];
}

/* A motion, less that of a place on the surface since its points were somewhere. */
static vec3 relative_to(const hull *shape, const surface_point *at, vec3 motion, const vec3 *before)
{
    const surface_site end = end_at_foot(0, shape, at);
    return vec3_sub(motion, vec3_sub(site_mean(&end, shape->positions), site_mean(&end, before)));
}

static vec3 sweep_over(const hull *shape, const ball *moving, const surface_point *at)
{
    return moving->has_history ? relative_to(shape, at, moving->sweep, shape->start) : (vec3){0, 0, 0};
}

static ball_touch touch_at(const hull *shape, const ball *moving, const surface_point *foot, vec3 normal)
{
    const vec3 motion =
        moving->has_history ? relative_to(shape, foot, moving->motion, shape->previous) : (vec3){0, 0, 0};
    return (ball_touch){*foot, normal, foot->distance - moving->radius, motion, span_at(shape, foot->triangle)};
}

static ball_touch clear_by(double distance)
{
    return (ball_touch){.foot = surface_nowhere(), .gap = distance};
}

static vec3 normal_at(hull *shape, const ball *moving, const surface_point *at)
{
    return moving->makes_pit ? hsb_hull_patch_normal(shape, 3, shape->rest.triangles[at->triangle].corners,
                                                     hsb_hull_rest_normal(shape, at))
                             : hsb_hull_smooth_normal(shape, at);
}

/* Improves a guess at the triangle and the normal. In its own dent, a large ball is on every normal, so it keeps more
 * of the guess. */
static bool settle(hull *shape, const ball *moving, uint32_t start, vec3 guess, ball_touch *touch)
{
    surface_point foot;
    if (!hsb_hull_walk(shape, start, moving->centre, guess, &foot)) {
        return false;
    }
    const double kept = moving->radius > 0 ? moving->radius / span_at(shape, foot.triangle) : 0;
    const vec3 normal = vec3_unit(vec3_add_scaled(normal_at(shape, moving, &foot), kept, guess));
    if (!hsb_hull_walk(shape, foot.triangle, moving->centre, normal, &foot)) {
        return false;
    }
    *touch = touch_at(shape, moving, &foot, normal);
    return true;
}

static bool follow_hint(hull *shape, const ball *moving, ball_touch *touch)
{
    if (moving->hint == HSB_NONE) {
        return false;
    }
    surface_point foot;
    if (moving->keeps_normal) {
        const bool is_over = hsb_hull_walk(shape, moving->hint, moving->centre, *moving->upwards, &foot);
        *touch = is_over ? touch_at(shape, moving, &foot, *moving->upwards) : clear_by(0);
        return true;
    }
    if (moving->upwards != NULL) {
        return settle(shape, moving, moving->hint, *moving->upwards, touch) && touch->gap < touch->span;
    }
    return settle(shape, moving, moving->hint, vec3_unit(hull_area_normal(shape, moving->hint)), touch) &&
           hsb_hull_admits(shape, &moving->filter, touch->foot.triangle) && touch->gap > vec3_length(touch->motion) &&
           touch->gap < touch->span;
}

/* Whether its centre went in through the surface, which is taken to have moved as its nearest point did. */
static bool find_entry(hull *shape, const ball *moving, const surface_point *nearest, ball_touch *touch)
{
    const vec3 motion = sweep_over(shape, moving, nearest);
    if (vec3_length(motion) <= fabs(nearest->distance)) {
        return false;
    }
    /* It may have been a little inside already, next to a tip that was held. */
    const double stretch = 1 + KEPT_GAP * span_at(shape, nearest->triangle) / vec3_length(motion);
    surface_point entry = hsb_hull_cast_ray(shape, vec3_add_scaled(moving->centre, -stretch, motion), motion, stretch,
                                            moving->filter.skipped_part);
    if (entry.triangle == HSB_NONE || vec3_dot(motion, hull_area_normal(shape, entry.triangle)) >= 0 ||
        !hsb_hull_admits(shape, &moving->filter, entry.triangle)) {
        return false;
    }
    /* From deep down, a line along the normal may come out anywhere. */
    const vec3 normal = normal_at(shape, moving, &entry);
    entry.distance = vec3_dot(normal, vec3_sub(moving->centre, entry.position));
    if (entry.distance < -span_at(shape, entry.triangle) || !settle(shape, moving, entry.triangle, normal, touch)) {
        *touch = touch_at(shape, moving, &entry, normal);
    }
    return touch->gap < 0;
}

/* Inside a thin lobe the nearest side may be the far one. A ball belongs to the side that it touched, or came from. */
static hull_filter side_to_touch(const hull *shape, const ball *moving, const surface_point *nearest)
{
    hull_filter filter = moving->filter;
    if (nearest->distance < 0 && vec3_dot(filter.facing, filter.facing) == 0) {
        filter.facing = moving->upwards != NULL ? vec3_scale(-1, *moving->upwards) : sweep_over(shape, moving, nearest);
    }
    return filter;
}

ball_touch hsb_ball_touch(hull *shape, const ball *moving)
{
    ball_touch touch;
    if (follow_hint(shape, moving, &touch)) {
        return touch;
    }
    const double from_box = sqrt(box_squared_distance(hsb_hull_patches(shape)->nodes[0].bounds, moving->centre));
    const double swept = moving->has_history ? vec3_length(moving->sweep) + shape->odometer - shape->start_odometer : 0;
    if (from_box - moving->radius > FAR_FROM_BOX * shape->mean_span + swept) {
        return clear_by(from_box - moving->radius);
    }
    const double within = moving->within + swept;
    surface_point nearest =
        hsb_hull_closest(shape, moving->centre, within, (hull_filter){.skipped_part = moving->filter.skipped_part});
    if (nearest.triangle == HSB_NONE) {
        return clear_by(within - moving->radius);
    }
    if (find_entry(shape, moving, &nearest, &touch)) {
        return touch;
    }
    const double clearance = nearest.distance - moving->radius;
    const double span = span_at(shape, nearest.triangle);
    if (moving->has_history && moving->upwards == NULL &&
        nearest.distance - fmin(moving->radius, 0) < -span - vec3_length(sweep_over(shape, moving, &nearest))) {
        return clear_by(0); /* it cannot have come this deep, so the surface has folded over it */
    }
    const hull_filter filter = side_to_touch(shape, moving, &nearest);
    if (clearance < span && !hsb_hull_admits(shape, &filter, nearest.triangle)) {
        const bool is_inside = nearest.distance < 0;
        nearest = hsb_hull_closest(shape, moving->centre, fabs(nearest.distance) + span, filter);
        if (nearest.triangle == HSB_NONE || (!is_inside && nearest.distance < -span / 2)) {
            return clear_by(clearance);
        }
    }
    if (clearance < span && settle(shape, moving, nearest.triangle, normal_at(shape, moving, &nearest), &touch)) {
        return touch;
    }
    if (nearest.distance < 0) { /* under a groove */
        return touch_at(shape, moving, &nearest, vec3_unit(vec3_sub(nearest.position, moving->centre)));
    }
    return clear_by(clearance);
}
