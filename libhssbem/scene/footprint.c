/* Placing a footprint, and choosing its springs. Compliances are for a modulus of 1 until the end. */
#include "scene/footprint.h"

/* Lengths are in the hull's spacings. */

/* The compliance of a half space on an even mesh, as measured on a fine sphere: at a vertex, and at distances in steps
 * of a quarter. Farther away it is Boussinesq's 1 / (pi r). */
static const double OWN_COMPLIANCE = 2.6;
static const double MUTUAL_COMPLIANCES[] = {0.075, 0.075, 0.075, 0.075, 0.075, 0.09, 0.24, 0.29, 0.17, 0.13, 0.127};
enum { STEPS_PER_SPACING = 4, LAST_STEP = sizeof MUTUAL_COMPLIANCES / sizeof *MUTUAL_COMPLIANCES - 1 };

/* The weights are (1 - r^2 / reach^2)^1.5. With this much added to the contact's radius, they have the second moment of
 * Hertz's pressure as the vertices receive it. With less than the least reach they would change abruptly. */
static const double EXTRA_REACH = 0.5;
static const double LEAST_REACH = 1.65;
/* The surface's own depth under those narrowest weights, where it is least: at the centre of a triangle. */
static const double LEAST_DENT = 0.65;

/* Between these radii of contact the vertices take over, with a ripple of under 2%. */
static const double FADING_RADIUS = 2.2;
static const double RESOLVED_RADIUS = 3;

/* A vertex counts less as its normal turns away, and not at all from 60 degrees on. */
static const double STEEPEST_COSINE = 0.5;
static const double LEAST_WEIGHT = 1e-4;
/* A hollow makes a tip blunter by at most this factor. */
static const double MOST_BLUNTING = 4;
static const double SHALLOWEST_DENT = 1e-3; /* of the sinking; Hertz's compliance is infinite at first touch */

/* The points around the foot of a tip, at rest. */
typedef struct neighbourhood {
    vec3 centre;
    vec3 normal;
    double spacing;
    double squared_distances[MOST_FOOTPRINT_POINTS]; /* along the surface */
    double rises[MOST_FOOTPRINT_POINTS];             /* from each point to the smooth surface at the centre */
} neighbourhood;

/* Of the tip against the surface. */
static double relative_radius(const pressing_tip *tip, double curvature)
{
    return tip->moving.radius / fmax(1 + curvature * tip->moving.radius, 1 / MOST_BLUNTING);
}

bool hsb_tip_is_resolved(const hull *shape, const pressing_tip *tip, uint32_t point)
{
    const double resolved = RESOLVED_RADIUS * shape->mean_spacings[point];
    const double radius = relative_radius(tip, 1 / shape->model->parts[shape->model->point_parts[point]].size);
    return resolved < radius && 0.75 * tip->force * radius / tip->modulus > 2 * resolved * resolved * resolved;
}

/* A solve has centred the dent on the footprint, so the normal there is that of the surface without it. A tip that
 * has just moved is off centre, and keeps its axis. On a convex surface the correction would overshoot. */
static bool follow_tip(hull *shape, const pressing_tip *tip, footprint *print, surface_point *foot)
{
    if (tip->follows_solve) {
        const vec3 normal = hsb_hull_patch_normal(shape, print->count, print->points, print->rest_normal);
        print->axis = vec3_unit(vec3_add_scaled(normal, fmax(print->curvature, 0) * tip->moving.radius, print->axis));
    }
    return hsb_hull_walk(shape, print->triangle, tip->moving.centre, print->axis, foot);
}

static bool find_foot(hull *shape, const pressing_tip *tip, footprint *print, surface_point *foot)
{
    if (print->count > 0 && tip->force > 0 && follow_tip(shape, tip, print, foot)) {
        return true;
    }
    const ball_touch touch = hsb_ball_touch(shape, &tip->moving);
    *foot = touch.foot;
    print->axis = touch.normal;
    print->curvature = 0;
    print->depth = touch.gap < 0 ? -touch.gap : 0;
    return touch.foot.triangle != HSB_NONE && touch.gap < touch.span;
}

static neighbourhood centre_on(const hull *shape, const surface_point *foot)
{
    const link_end end = end_at_foot(0, shape, foot);
    neighbourhood around = {.centre = link_end_mean(&end, shape->rest.vertices),
                            .normal = hsb_hull_rest_normal(shape, foot)};
    for (size_t k = 0; k < 3; k++) {
        around.spacing += end.weights[k] * shape->mean_spacings[end.points[k]];
    }
    return around;
}

/* A chord of a smooth surface is square to the mean of the normals at its ends, which gives the rise. */
static void try_point(hull *shape, uint32_t point, double reach, neighbourhood *around, footprint *print)
{
    if (shape->visits[point] == shape->visit || print->count == MOST_FOOTPRINT_POINTS) {
        return;
    }
    shape->visits[point] = shape->visit;
    const vec3 offset = vec3_sub(around->centre, shape->rest.vertices[point]);
    const vec3 normal = shape->is_creased[point] ? around->normal : shape->rest_normals[point];
    const double cosine = vec3_dot(normal, around->normal);
    const double inside = 1 - vec3_dot(offset, offset) / (reach * reach);
    if (inside > LEAST_WEIGHT && cosine > STEEPEST_COSINE) {
        const double height = vec3_dot(offset, around->normal);
        const vec3 across = vec3_add_scaled(offset, -height, around->normal);
        around->squared_distances[print->count] = vec3_dot(across, across);
        around->rises[print->count] = shape->is_creased[point] ? height : -vec3_dot(normal, across) / (1 + cosine);
        print->weights[print->count] = shape->areas[point] * inside * sqrt(inside) * (cosine - STEEPEST_COSINE);
        print->points[print->count++] = point;
    }
}

/* Spreads from the triangle under the tip, and stops at creases. */
static void gather_points(hull *shape, double reach, neighbourhood *around, footprint *print)
{
    shape->visit++;
    print->count = 0;
    for (size_t k = 0; k < 3; k++) {
        try_point(shape, shape->rest.triangles[print->triangle].corners[k], reach, around, print);
    }
    double total = 0;
    for (size_t i = 0; i < print->count; i++) {
        const uint32_t point = print->points[i];
        const uint32_t *const first = shape->links.first_leaving + point;
        for (uint32_t k = first[0]; k < first[1] && !shape->is_creased[point]; k++) {
            try_point(shape, side_end(&shape->rest, shape->links.leaving[k]), reach, around, print);
        }
        total += print->weights[i];
    }
    double rise = 0;
    double spread = 0;
    for (size_t i = 0; i < print->count; i++) {
        print->weights[i] /= total;
        rise += print->weights[i] * around->rises[i];
        spread += print->weights[i] * around->squared_distances[i];
    }
    print->curvature = spread > 0 ? 2 * rise / spread : 0;
}

static double mutual_compliance(double distance)
{
    const double steps = STEPS_PER_SPACING * distance;
    if (steps >= LAST_STEP) {
        return 1 / (HSB_PI * distance);
    }
    const int below = (int)steps;
    return MUTUAL_COMPLIANCES[below] + (steps - below) * (MUTUAL_COMPLIANCES[below + 1] - MUTUAL_COMPLIANCES[below]);
}

/* G w */
static void find_dents(const hull *shape, const footprint *print, double spacing, double *dents)
{
    const double per_spacing = 1 / spacing;
    vec3 places[MOST_FOOTPRINT_POINTS];
    for (size_t i = 0; i < print->count; i++) {
        places[i] = shape->rest.vertices[print->points[i]];
        dents[i] = print->weights[i] * OWN_COMPLIANCE / shape->spacings[print->points[i]];
        for (size_t j = 0; j < i; j++) {
            const double mutual = mutual_compliance(vec3_distance(places[i], places[j]) * per_spacing) * per_spacing;
            dents[i] += mutual * print->weights[j];
            dents[j] += mutual * print->weights[i];
        }
    }
}

static double contact_radius(const pressing_tip *tip, const footprint *print)
{
    const double radius = relative_radius(tip, print->curvature);
    return sqrt(radius * fmin(fmax(print->depth, SHALLOWEST_DENT * tip->sinking), radius));
}

/* From 1 at the start to 0 at the end. */
static double fading(double value, double start, double end)
{
    return value <= start ? 1 : value >= end ? 0 : (end - value) / (end - start);
}

static void choose_springs(const hull *shape, const pressing_tip *tip, const neighbourhood *around, footprint *print)
{
    double dents[MOST_FOOTPRINT_POINTS];
    find_dents(shape, print, around->spacing, dents);
    double depth = 0;
    for (size_t i = 0; i < print->count; i++) {
        const vec3 offset = vec3_sub(tip->moving.centre, shape->positions[print->points[i]]);
        print->gaps[i] = vec3_dot(offset, print->axis) - tip->moving.radius - around->rises[i];
        depth += print->weights[i] * (dents[i] * tip->force / tip->modulus - print->gaps[i]);
    }
    print->depth = depth;
    const double radius = contact_radius(tip, print);
    print->strength = fading(radius / around->spacing, FADING_RADIUS, RESOLVED_RADIUS);
    print->sinking = tip->sinking * fading(radius / around->spacing, 1, FADING_RADIUS);
    double compliance = 0.75 / radius;
    if (depth > tip->sinking) {
        compliance = fmin(compliance, LEAST_DENT / around->spacing * depth / (depth - tip->sinking));
    }
    const double load = fmax(fmin(depth / compliance, tip->force / tip->modulus), 0);
    /* Fading, the springs draw back by more than the surface sags between vertices. */
    const double drawn_back =
        (1 - print->strength) * around->spacing * around->spacing / (2 * relative_radius(tip, print->curvature));
    for (size_t i = 0; i < print->count; i++) {
        /* A spring cannot be stiffer than rigid, so the vertex is pushed on by what it lacks. */
        const double spare = compliance - dents[i];
        print->gaps[i] += drawn_back + (spare < 0 ? spare * load : 0);
        print->compliances[i] = spare > 0 ? spare / (print->weights[i] * tip->modulus) : 0;
    }
}

void hsb_place_footprint(hull *shape, const pressing_tip *tip, footprint *print)
{
    surface_point foot;
    if (!find_foot(shape, tip, print, &foot)) {
        print->count = 0;
        return;
    }
    print->triangle = foot.triangle;
    neighbourhood around = centre_on(shape, &foot);
    print->rest_normal = around.normal;
    const double radius = fmin(contact_radius(tip, print), RESOLVED_RADIUS * around.spacing);
    gather_points(shape, fmax(radius + EXTRA_REACH * around.spacing, LEAST_REACH * around.spacing), &around, print);
    if (print->count > 0) {
        choose_springs(shape, tip, &around, print);
    }
}
