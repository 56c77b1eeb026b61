/* The normals and the creases of a hull. */
#include "scene/hull.h"

/* Triangles that meet at more than 50 degrees have a crease between them; the coarsest round meshes have 40. */
static const double CREASE_COSINE = 0.64;
enum { MAX_SMOOTH_SIDES = 32 }; /* the bits of a mask */

static bool lie_alike(const hull *shape, uint32_t first, uint32_t second)
{
    const vec3 a = surface_area_normal(&shape->rest, first);
    const vec3 b = surface_area_normal(&shape->rest, second);
    const double product = vec3_dot(a, b);
    return product > 0 && product * product > CREASE_COSINE * CREASE_COSINE * vec3_dot(a, a) * vec3_dot(b, b);
}

bool hsb_hull_is_crease(const hull *shape, uint32_t side)
{
    return !lie_alike(shape, side / 3, shape->links.twins[side] / 3);
}

uint32_t hsb_hull_smooth_around(const hull *shape, uint32_t side)
{
    const uint32_t *const first = shape->links.first_leaving + side_start(&shape->rest, side);
    uint32_t mask = 0;
    for (uint32_t i = 0; i < first[1] - first[0] && i < MAX_SMOOTH_SIDES; i++) {
        mask |= (uint32_t)lie_alike(shape, side / 3, shape->links.leaving[first[0] + i] / 3) << i;
    }
    return mask;
}

/* Of the triangles around a point whose bits are set. */
static vec3 mean_normal(hull *shape, uint32_t point, uint32_t mask)
{
    const uint32_t first = shape->links.first_leaving[point];
    const uint32_t count = shape->links.first_leaving[point + 1] - first;
    vec3 sum = {0, 0, 0};
    for (uint32_t i = 0; i < count && i < MAX_SMOOTH_SIDES; i++) {
        if ((mask >> i & 1) != 0) {
            sum = vec3_add(sum, hull_area_normal(shape, shape->links.leaving[first + i] / 3));
        }
    }
    return vec3_unit(sum);
}

vec3 hsb_hull_point_normal(hull *shape, uint32_t point)
{
    return mean_normal(shape, point, UINT32_MAX);
}

vec3 hsb_hull_smooth_normal(hull *shape, const surface_point *at)
{
    vec3 sum = {0, 0, 0};
    for (uint32_t k = 0; k < 3; k++) {
        const uint32_t side = 3 * at->triangle + k;
        sum = vec3_add_scaled(sum, at->weights[k],
                              mean_normal(shape, side_start(&shape->rest, side), shape->smooth_around[side]));
    }
    return vec3_unit(vec3_dot(sum, sum) > 0 ? sum : hull_area_normal(shape, at->triangle));
}

vec3 hsb_hull_rest_normal(const hull *shape, const surface_point *at)
{
    const vec3 flat = vec3_unit(surface_area_normal(&shape->rest, at->triangle));
    vec3 sum = {0, 0, 0};
    for (size_t k = 0; k < 3; k++) {
        const uint32_t point = shape->rest.triangles[at->triangle].corners[k];
        sum = vec3_add_scaled(sum, at->weights[k], shape->is_creased[point] ? flat : shape->rest_normals[point]);
    }
    return vec3_unit(sum);
}

vec3 hsb_hull_patch_normal(hull *shape, size_t count, const uint32_t *points, vec3 rest_normal)
{
    vec3 before = {0, 0, 0};
    vec3 after = {0, 0, 0};
    shape->visit++;
    for (size_t i = 0; i < count; i++) {
        for (uint32_t k = shape->links.first_leaving[points[i]]; k < shape->links.first_leaving[points[i] + 1]; k++) {
            const uint32_t t = shape->links.leaving[k] / 3;
            const uint32_t *const corners = shape->rest.triangles[t].corners;
            const uint64_t *const visits = shape->visits;
            if (visits[corners[0]] == shape->visit || visits[corners[1]] == shape->visit ||
                visits[corners[2]] == shape->visit) {
                continue;
            }
            const vec3 own = surface_area_normal(&shape->rest, t);
            if (vec3_dot(own, rest_normal) > CREASE_COSINE * vec3_length(own)) {
                before = vec3_add(before, own);
                after = vec3_add(after, surface_area_normal(&shape->now, t));
            }
        }
        shape->visits[points[i]] = shape->visit;
    }
    return vec3_unit(vec3_add(vec3_unit(after), vec3_sub(rest_normal, vec3_unit(before))));
}
