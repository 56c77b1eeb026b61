/* Finding places on a hull: through its tree, or by a walk from a place that is known. */
#include "base/sizes.h"
#include "scene/hull.h"

enum { LONGEST_WALK = 24 }; /* triangles; from farther away the tree is quicker */

/* A walk ends at a crease if it would pass it by no more than this share of a triangle, so that a body can rest on
 * another of the same width. */
static const double OVERHANG = 0.1;
/* Surfaces that are within 12 degrees of square to each other graze, and do not face each other. */
static const double FACING_COSINE = 0.2;
static const double ON_THE_EDGE = 1e-9; /* in weights: rounding must not send a walk to and fro */

typedef struct hull_search {
    hull *shape;
    vec3 origin;
    vec3 direction;
    hull_filter filter;
    surface_point best;
} hull_search;

static size_t patch_end(const hull *shape, uint32_t patch)
{
    return size_min(((size_t)patch + 1) * PATCH_TRIANGLES, shape->now.triangle_count);
}

bool hsb_hull_admits(hull *shape, const hull_filter *filter, uint32_t triangle_index)
{
    if (shape->model->point_parts[shape->now.triangles[triangle_index].corners[0]] == filter->skipped_part) {
        return false;
    }
    const double length = vec3_length(filter->facing);
    const vec3 normal = length > 0 ? hull_area_normal(shape, triangle_index) : filter->facing;
    return vec3_dot(filter->facing, normal) <= -FACING_COSINE * length * vec3_length(normal);
}

static double try_closest(void *context, uint32_t patch, double reach)
{
    hull_search *const search = context;
    const surface *const now = &search->shape->now;
    for (size_t i = (size_t)patch * PATCH_TRIANGLES; i < patch_end(search->shape, patch); i++) {
        const uint32_t t = search->shape->patch_triangles[i];
        if (box_squared_distance(surface_triangle_box(now, t), search->origin) <= reach &&
            hsb_hull_admits(search->shape, &search->filter, t)) {
            reach = hsb_try_closest(now, t, search->origin, reach, &search->best);
        }
    }
    return reach;
}

/* The side of a point that is nearest to an edge or a corner is told by the triangles that meet there. */
static vec3 normal_for_sign(hull *shape, const surface_point *at)
{
    vec3 sum = vec3_unit(hull_area_normal(shape, at->triangle));
    for (uint32_t k = 0; k < 3; k++) {
        if (at->weights[k] == 1) {
            return hsb_hull_point_normal(shape, shape->now.triangles[at->triangle].corners[k]);
        }
        if (at->weights[k] == 0) {
            const uint32_t across = shape->links.twins[3 * at->triangle + (k + 1) % 3] / 3;
            sum = vec3_add(sum, vec3_unit(hull_area_normal(shape, across)));
        }
    }
    return sum;
}

surface_point hsb_hull_closest(hull *shape, vec3 point, double within, hull_filter filter)
{
    hull_search search = {.shape = shape, .origin = point, .filter = filter, .best = surface_nowhere()};
    hsb_box_tree_search_near(hsb_hull_patches(shape), point, within * within, try_closest, &search);
    surface_point *const best = &search.best;
    if (best->triangle != HSB_NONE && vec3_dot(vec3_sub(point, best->position), normal_for_sign(shape, best)) < 0) {
        best->distance = -best->distance;
    }
    return *best;
}

static double try_hit(void *context, uint32_t patch, double reach)
{
    hull_search *const search = context;
    for (size_t i = (size_t)patch * PATCH_TRIANGLES; i < patch_end(search->shape, patch); i++) {
        const uint32_t t = search->shape->patch_triangles[i];
        if (hsb_hull_admits(search->shape, &search->filter, t)) {
            reach = hsb_try_hit(&search->shape->now, t, search->origin, search->direction, reach, &search->best);
        }
    }
    return reach;
}

surface_point hsb_hull_cast_ray(hull *shape, vec3 origin, vec3 direction, double within, uint32_t skipped_part)
{
    hull_search search = {shape, origin, direction, {.skipped_part = skipped_part}, surface_nowhere()};
    hsb_box_tree_search_ray(hsb_hull_patches(shape), origin, direction, within, try_hit, &search);
    return search.best;
}

static void clamp_weights(double weights[3])
{
    double sum = 0;
    for (size_t k = 0; k < 3; k++) {
        weights[k] = weights[k] > 0 ? weights[k] : 0;
        sum += weights[k];
    }
    for (size_t k = 0; k < 3; k++) {
        weights[k] /= sum;
    }
}

bool hsb_hull_walk(hull *shape, uint32_t start, vec3 point, vec3 upwards, surface_point *foot)
{
    uint32_t t = start;
    for (size_t step = 0; step < LONGEST_WALK; step++) {
        if (!(vec3_dot(hull_area_normal(shape, t), upwards) > 0) ||
            !hsb_line_meets_plane(&shape->now, t, point, vec3_scale(-1, upwards), foot)) {
            return false;
        }
        const double *const w = foot->weights;
        const uint32_t least = w[0] <= w[1] && w[0] <= w[2] ? 0 : w[1] <= w[2] ? 1 : 2;
        if (w[least] >= 0) {
            return true;
        }
        const uint32_t side = 3 * t + (least + 1) % 3;
        if (w[least] >= -ON_THE_EDGE || hsb_hull_is_crease(shape, side)) {
            const bool is_close = w[least] >= -OVERHANG;
            clamp_weights(foot->weights);
            return is_close;
        }
        t = shape->links.twins[side] / 3;
    }
    return false;
}
