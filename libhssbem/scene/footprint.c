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
static const double MIN_REACH = 1.65;
/* The surface's own depth under those narrowest weights, where it is least: at the centre of a triangle. */
static const double MIN_DENT = 0.65;

/* Between these radii of contact the vertices take over, with a ripple of under 2%. */
static const double FADING_RADIUS = 2.2;
static const double RESOLVED_RADIUS = 3;
/* Below this strength the springs soften too, until they carry nothing. */
static const double SOFTENING_STRENGTH = 0.5;

/* A vertex counts less as its normal turns away, and not at all from 60 degrees on. */
static const double STEEPEST_COSINE = 0.5;
/* A contact is beneath the tip up to 70 degrees from the axis, and beside it from 80 on. */
static const double BENEATH_COSINE = 0.34;
static const double BESIDE_COSINE = 0.17;
/* In a dent of more than this many radii the triangles cannot wrap the tip, and would chatter if they had to. */
static const double DEEPEST_WRAP = 1.5;
/* From this radius of contact on, the longer triangles cut into a tip of radius R by about this over R. */
static const double WRAPPING_RADIUS = 1.3;
static const double WRAPPED_SAG = 0.08;
static const double MIN_WEIGHT = 1e-4;
/* A hollow makes a tip blunter by at most this factor. */
static const double MAX_BLUNTING = 4;
static const double SHALLOWEST_DENT = 1e-3; /* of the sinking; Hertz's compliance is infinite at first touch */

/* The points around the foot of a tip, at rest. */
typedef struct neighbourhood {
    vec3 centre;
    vec3 normal;
    double spacing;
    double squared_distances[MAX_FOOTPRINT_POINTS]; /* along the surface */
    double rises[MAX_FOOTPRINT_POINTS];             /* from each point to the smooth surface at the centre */
} neighbourhood;

/* Of the tip against the surface. */
static double relative_radius(const pressing_tip *tip, double curvature)
{
    return tip->moving.radius / fmax(1 + curvature * tip->moving.radius, 1 / MAX_BLUNTING);
}

bool hsb_tip_is_resolved(const hull *shape, const pressing_tip *tip, uint32_t point)
{
    const double resolved = RESOLVED_RADIUS * shape->mean_spacings[point];
    const double radius = relative_radius(tip, 1 / shape->model->parts[shape->model->point_parts[point]].size);
    return resolved < radius && 0.75 * tip->force * radius / tip->modulus > 2 * resolved * resolved * resolved;
}

/* The walls of a deep pit can overhang, and then the tip keeps the place that it had, while it is over that. */
static bool stay_in_pit(const hull *shape, const pressing_tip *tip, const footprint *print)
{
    const surface_site end = end_at_foot(0, shape, &print->foot);
    const vec3 offset = vec3_sub(tip->moving.centre, site_mean(&end, shape->positions));
    const double span = shape->spans[end.points[0]];
    return print->depth > span / 2 && vec3_length(vec3_cross(offset, print->axis)) < span;
}

/* A solve has centred the dent on the footprint, so the normal there is that of the surface without it. The whole
 * correction would overshoot, the more so on a convex surface. A tip that has just moved is off centre, and its axis
 * turns as the surface curves. */
static bool follow_tip(hull *shape, const pressing_tip *tip, footprint *print)
{
    const double curvature = fmax(print->curvature, 0);
    const double bluntness = curvature * tip->moving.radius;
    if (tip->follows_solve) {
        const vec3 normal = hsb_hull_patch_normal(shape, print->count, print->points, print->rest_normal);
        print->axis = vec3_unit(vec3_add_scaled(normal, 1 + 2 * bluntness, print->axis));
    } else {
        const vec3 along = vec3_add_scaled(tip->moving.motion, -vec3_dot(tip->moving.motion, print->axis), print->axis);
        print->axis = vec3_unit(vec3_add_scaled(print->axis, curvature / (1 + bluntness), along));
    }
    surface_point foot;
    if (!hsb_hull_walk(shape, print->foot.triangle, tip->moving.centre, print->axis, &foot)) {
        return stay_in_pit(shape, tip, print);
    }
    print->foot = foot;
    return true;
}

static bool find_foot(hull *shape, const pressing_tip *tip, footprint *print)
{
    if (print->count > 0 && tip->force > 0 && follow_tip(shape, tip, print)) {
        return true;
    }
    const ball_touch touch = hsb_ball_touch(shape, &tip->moving);
    print->foot = touch.foot;
    print->axis = touch.normal;
    print->curvature = 0;
    print->depth = touch.gap < 0 ? -touch.gap : 0;
    /* A tip that is already in a dent touches its walls too, and their normals are no guide. */
    surface_point foot;
    if (tip->force > 0 && touch.foot.triangle != HSB_NONE &&
        hsb_hull_walk(shape, touch.foot.triangle, tip->moving.centre, tip->against, &foot)) {
        print->foot = foot;
        print->axis = tip->against;
    }
    return touch.foot.triangle != HSB_NONE && touch.gap < touch.span;
}

static neighbourhood centre_on(const hull *shape, const surface_point *foot)
{
    const surface_site end = end_at_foot(0, shape, foot);
    neighbourhood around = {.centre = site_mean(&end, shape->rest.vertices),
                            .normal = hsb_hull_rest_normal(shape, foot)};
    for (size_t k = 0; k < 3; k++) {
        around.spacing += end.weights[k] * shape->mean_spacings[end.points[k]];
    }
    return around;
}

/* A chord of a smooth surface is square to the mean of the normals at its ends, which gives the rise. */
static void try_point(hull *shape, uint32_t point, double reach, neighbourhood *around, footprint *print)
{
    if (shape->visits[point] == shape->visit || print->count == MAX_FOOTPRINT_POINTS) {
        return;
    }
    shape->visits[point] = shape->visit;
    const vec3 offset = vec3_sub(around->centre, shape->rest.vertices[point]);
    const vec3 normal = shape->is_creased[point] ? around->normal : shape->rest_normals[point];
    const double cosine = vec3_dot(normal, around->normal);
    const double inside = 1 - vec3_dot(offset, offset) / (reach * reach);
    if (inside > MIN_WEIGHT && cosine > STEEPEST_COSINE) {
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
        try_point(shape, shape->rest.triangles[print->foot.triangle].corners[k], reach, around, print);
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
    vec3 places[MAX_FOOTPRINT_POINTS];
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

/* The dent under the last solve's force. */
static double loaded_depth(const pressing_tip *tip, const footprint *print, double spacing)
{
    const double load = tip->force / tip->modulus;
    const double radius = relative_radius(tip, print->curvature);
    const double by_hertz = fmax(cbrt(0.75 * 0.75 * load * load / radius), 0.75 * load / radius);
    return fmin(by_hertz, MIN_DENT * load / spacing + tip->sinking);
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

/* The force gives the depth if the rest of the body is soft, and the gaps give it if that is stiff. */
static double expected_depth(const hull *shape, const pressing_tip *tip, const footprint *print, double spacing,
                             double by_gaps)
{
    const double by_force = loaded_depth(tip, print, spacing);
    const uint32_t point = print->points[0];
    const double displacement = vec3_distance(shape->positions[point], shape->rest.vertices[point]);
    const double beyond_dent = fmax(displacement - MIN_DENT * tip->force / (tip->modulus * spacing), 0);
    return fmax(by_force + (by_gaps - by_force) * by_force / (by_force + beyond_dent), by_force / 4);
}

static void choose_springs(const hull *shape, const pressing_tip *tip, const neighbourhood *around, footprint *print)
{
    double dents[MAX_FOOTPRINT_POINTS];
    find_dents(shape, print, around->spacing, dents);
    double depth = 0;
    for (size_t i = 0; i < print->count; i++) {
        const vec3 offset = vec3_sub(tip->moving.centre, shape->positions[print->points[i]]);
        print->gaps[i] = vec3_dot(offset, print->axis) - tip->moving.radius - around->rises[i];
        depth += print->weights[i] * (dents[i] * tip->force / tip->modulus - print->gaps[i]);
    }
    print->depth = depth = tip->force > 0 ? expected_depth(shape, tip, print, around->spacing, depth) : depth;
    const double radius = contact_radius(tip, print);
    print->strength = fading(radius / around->spacing, FADING_RADIUS, RESOLVED_RADIUS);
    print->sinking = tip->sinking * fading(radius / around->spacing, 1, FADING_RADIUS);
    print->side_sinking = print->sinking + print->strength * fmax(depth - DEEPEST_WRAP * tip->moving.radius, 0) / 2;
    double compliance = 0.75 / radius;
    if (depth > tip->sinking) {
        compliance = fmin(compliance, MIN_DENT / around->spacing * depth / (depth - tip->sinking));
    }
    print->compliance = compliance;
    const double load = tip->force > 0 ? depth / compliance : 0;
    /* Fading, the springs draw back by more than the surface sags between vertices. Before that, they push on by the
     * part of the sag that would bring in other contacts, once the triangles wrap the tip. */
    const double squared_spacing = around->spacing * around->spacing;
    const double sag = fmax(WRAPPED_SAG * squared_spacing / tip->moving.radius - tip->sinking, 0);
    const double drawn_back = (1 - print->strength) * squared_spacing / (2 * relative_radius(tip, print->curvature)) -
                              print->strength * sag * (1 - fading(radius / around->spacing, 1, WRAPPING_RADIUS));
    /* In a deep dent or on uneven triangles, drawing back is not enough to unload them before they go. */
    const double softening = print->strength > 0 ? compliance * fmax(SOFTENING_STRENGTH / print->strength - 1, 0) : 0;
    for (size_t i = 0; i < print->count; i++) {
        /* A spring cannot be stiffer than rigid, so the vertex is pushed on by what it lacks. */
        const double spare = compliance - dents[i];
        print->gaps[i] += drawn_back + (spare < 0 ? spare * load : 0);
        print->compliances[i] = ((spare > 0 ? spare : 0) + softening) / (print->weights[i] * tip->modulus);
    }
}

void hsb_place_footprint(hull *shape, const pressing_tip *tip, footprint *print)
{
    if (!find_foot(shape, tip, print)) {
        print->count = 0;
        return;
    }
    neighbourhood around = centre_on(shape, &print->foot);
    print->rest_normal = around.normal;
    print->lowest = vec3_add_scaled(tip->moving.centre, -tip->moving.radius, print->axis);
    print->depth = tip->force > 0 ? loaded_depth(tip, print, around.spacing) : print->depth;
    const double radius = fmin(contact_radius(tip, print), RESOLVED_RADIUS * around.spacing);
    gather_points(shape, fmax(radius + EXTRA_REACH * around.spacing, MIN_REACH * around.spacing), &around, print);
    if (print->count > 0) {
        choose_springs(shape, tip, &around, print);
    }
}

void hsb_align_with_footprint(const hull *shape, const footprint *print, scene_contact *contact)
{
    const double cosine = -vec3_dot(contact->normal, print->axis);
    const double share = print->strength * (1 - fading(cosine, BESIDE_COSINE, BENEATH_COSINE));
    const vec3 normal = vec3_unit(vec3_add_scaled(vec3_scale(1 - share, contact->normal), -share, print->axis));
    /* The way out along a slant is longer, but need not lead past the lowest point of the tip. */
    const double past_tip =
        vec3_dot(print->axis, vec3_sub(print->lowest, site_mean(&contact->ends[0], shape->positions)));
    contact->gap = fmax(contact->gap / vec3_dot(normal, contact->normal), fmin(past_tip, contact->gap));
    contact->normal = normal;
}
