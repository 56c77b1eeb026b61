/* Closest points and rays. */
#include "mesh/queries.h"

/* Rays hit triangles that are larger by this fraction, so that rounding lets none slip through an edge. */
static const double RAY_OVERLAP = 1e-9;

vec3 hsb_closest_on_triangle(vec3 point, vec3 a, vec3 b, vec3 c, double weights[3])
{
    const vec3 corners[3] = {vec3_sub(a, point), vec3_sub(b, point), vec3_sub(c, point)};
    const vec3 edges[3] = {vec3_sub(c, b), vec3_sub(a, c), vec3_sub(b, a)}; /* each faces the corner of its number */
    const vec3 normal = vec3_cross(edges[0], edges[1]);
    double shares[3];
    for (size_t k = 0; k < 3; k++) {
        shares[k] = vec3_dot(normal, vec3_cross(corners[(k + 1) % 3], edges[k]));
    }
    if (shares[0] > 0 && shares[1] > 0 && shares[2] > 0) {
        const double scale = 1 / (shares[0] + shares[1] + shares[2]);
        for (size_t k = 0; k < 3; k++) {
            weights[k] = scale * shares[k];
        }
    } else {
        double least = HUGE_VAL;
        weights[0] = 1;
        weights[1] = weights[2] = 0;
        for (size_t k = 0; k < 3; k++) {
            const vec3 start = corners[(k + 1) % 3];
            const double along = -vec3_dot(start, edges[k]);
            const double whole = vec3_dot(edges[k], edges[k]);
            const double fraction = along <= 0 ? 0 : along >= whole ? 1 : along / whole;
            const vec3 gap = vec3_add_scaled(start, fraction, edges[k]);
            if (vec3_dot(gap, gap) < least) {
                least = vec3_dot(gap, gap);
                weights[k] = 0;
                weights[(k + 1) % 3] = 1 - fraction;
                weights[(k + 2) % 3] = fraction;
            }
        }
    }
    const vec3 gap = vec3_add_scaled(vec3_scale(weights[0], corners[0]), weights[1], corners[1]);
    return vec3_add(point, vec3_add_scaled(gap, weights[2], corners[2]));
}

bool hsb_line_meets_plane(const surface *shape, uint32_t triangle_index, vec3 origin, vec3 direction,
                          surface_point *meeting)
{
    const vec3 corner = surface_corner(shape, triangle_index, 0);
    const vec3 first = vec3_sub(surface_corner(shape, triangle_index, 1), corner);
    const vec3 second = vec3_sub(surface_corner(shape, triangle_index, 2), corner);
    const vec3 normal = vec3_cross(first, second);
    const double approach = vec3_dot(normal, direction);
    if (approach == 0) {
        return false;
    }
    /* Cramer's rule on  origin + t direction = corner + u first + v second. */
    const vec3 offset = vec3_sub(corner, origin);
    const vec3 moment = vec3_cross(offset, direction);
    const double t = vec3_dot(normal, offset) / approach;
    const double u = vec3_dot(moment, second) / approach;
    const double v = -vec3_dot(moment, first) / approach;
    *meeting = (surface_point){triangle_index, {1 - u - v, u, v}, vec3_add_scaled(origin, t, direction), t};
    return true;
}

static box box_of_triangle(const void *shape, uint32_t triangle_index)
{
    return surface_triangle_box(shape, triangle_index);
}

hssbem_status hsb_surface_tree_build(const surface *shape, arena *owner, box_tree *tree)
{
    return hsb_box_tree_build(shape->triangle_count, box_of_triangle, shape, owner, tree);
}

void hsb_surface_tree_refit(const surface *shape, box_tree *tree)
{
    hsb_box_tree_refit(tree, box_of_triangle, shape);
}

typedef struct surface_search {
    const surface *shape;
    vec3 origin;
    vec3 direction;
    uint32_t skipped;
    surface_point best;
    triangle_filter admits; /* or NULL */
    const void *filter_context;
} surface_search;

double hsb_try_closest(const surface *shape, uint32_t triangle_index, vec3 point, double reach, surface_point *best)
{
    surface_point found = {.triangle = triangle_index};
    found.position = hsb_closest_on_triangle(point, surface_corner(shape, triangle_index, 0),
                                             surface_corner(shape, triangle_index, 1),
                                             surface_corner(shape, triangle_index, 2), found.weights);
    const vec3 gap = vec3_sub(found.position, point);
    if (vec3_dot(gap, gap) > reach) {
        return reach;
    }
    found.distance = vec3_length(gap);
    *best = found;
    return vec3_dot(gap, gap);
}

static double try_closest(void *context, uint32_t t, double reach)
{
    surface_search *const search = context;
    if (search->admits != NULL && !search->admits(search->filter_context, t)) {
        return reach;
    }
    return hsb_try_closest(search->shape, t, search->origin, reach, &search->best);
}

surface_point hsb_closest_point_among(const surface *shape, const box_tree *tree, vec3 point, double within,
                                      triangle_filter admits, const void *context)
{
    surface_search search = {
        .shape = shape, .origin = point, .best = surface_nowhere(), .admits = admits, .filter_context = context};
    hsb_box_tree_search_near(tree, point, within * within, try_closest, &search);
    return search.best;
}

surface_point hsb_closest_point(const surface *shape, const box_tree *tree, vec3 point, double within)
{
    return hsb_closest_point_among(shape, tree, point, within, NULL, NULL);
}

double hsb_try_hit(const surface *shape, uint32_t triangle_index, vec3 origin, vec3 direction, double reach,
                   surface_point *best)
{
    surface_point hit;
    if (hsb_line_meets_plane(shape, triangle_index, origin, direction, &hit) && hit.distance >= 0 &&
        hit.distance <= reach && hit.weights[0] >= -RAY_OVERLAP && hit.weights[1] >= -RAY_OVERLAP &&
        hit.weights[2] >= -RAY_OVERLAP) {
        *best = hit;
        return hit.distance;
    }
    return reach;
}

static double try_hit(void *context, uint32_t t, double reach)
{
    surface_search *const search = context;
    return t != search->skipped ? hsb_try_hit(search->shape, t, search->origin, search->direction, reach, &search->best)
                                : reach;
}

surface_point hsb_cast_ray(const surface *shape, const box_tree *tree, vec3 origin, vec3 direction, double within,
                           uint32_t skipped)
{
    surface_search search = {
        .shape = shape, .origin = origin, .direction = direction, .skipped = skipped, .best = surface_nowhere()};
    hsb_box_tree_search_ray(tree, origin, direction, within, try_hit, &search);
    return search.best;
}

/* The formula is Van Oosterom and Strackee's. */
double hsb_half_solid_angle(const surface *shape, size_t triangle_index, vec3 point)
{
    const vec3 a = vec3_unit(vec3_sub(surface_corner(shape, triangle_index, 0), point));
    const vec3 b = vec3_unit(vec3_sub(surface_corner(shape, triangle_index, 1), point));
    const vec3 c = vec3_unit(vec3_sub(surface_corner(shape, triangle_index, 2), point));
    return atan2(vec3_dot(a, vec3_cross(b, c)), 1 + vec3_dot(a, b) + vec3_dot(b, c) + vec3_dot(c, a));
}

bool hsb_surface_encloses(const surface *shape, vec3 point)
{
    double half_angles = 0;
    for (size_t t = 0; t < shape->triangle_count; t++) {
        half_angles += hsb_half_solid_angle(shape, t, point);
    }
    return half_angles > HSB_PI;
}
