/* Inside a body, the rest position is interpolated along chords through the point, between the places where they meet
 * the surface. That is exact for any affine motion and on the surface, and never reaches across a cut. It is a
 * sampling of the positive mean value coordinates of Lipman, Kopf, Cohen-Or and Levin. */
#include "scene/blades/material.h"

#include "base/mat3.h"
#include "collision/queries.h"
#include "scene/site.h"

/* These are the axes and the diagonals of a cube, turned so that none lies in a plane that a mesh is likely to have. */
enum { CHORD_COUNT = 7 };
static const vec3 chords[CHORD_COUNT] = {{0.48, 0.6, 0.64},      {-0.8, 0.6, 0},       {-0.36, -0.52, 0.77},
                                         {-0.393, 0.393, 0.814}, {0.531, -0.3, 0.814}, {0.023, 0.993, -0.075},
                                         {0.947, 0.3, -0.075}};

static surface safe_surface(const scene_body *member)
{
    surface safe = member->rest;
    safe.vertices = member->shell.safe;
    return safe;
}

static vec3 rest_of(const scene_body *member, const surface_point *on)
{
    const surface_site site = site_at_foot(0, &member->rest, on);
    return site_mean(&site, member->rest.vertices);
}

/* Finds where a ray leaves the material. Returns false if it starts in none. */
static bool find_exit(const scene_body *member, vec3 origin, vec3 direction, surface_point *exit)
{
    const surface safe = safe_surface(member);
    *exit = hsb_collider_cast_ray(&member->shell, origin, direction, HUGE_VAL);
    return exit->triangle != HSB_NONE && vec3_dot(surface_area_normal(&safe, exit->triangle), direction) > 0;
}

/* The error along a chord grows as the product of the distances to its ends, so its weight is the inverse of that. */
static bool interpolate(const scene_body *member, vec3 place, vec3 *rest)
{
    vec3 sum = {0, 0, 0};
    double total = 0;
    size_t misses = 0;
    for (size_t k = 0; k < CHORD_COUNT && 2 * misses < CHORD_COUNT; k++) {
        surface_point ahead;
        surface_point behind;
        if (!find_exit(member, place, chords[k], &ahead) ||
            !find_exit(member, place, vec3_scale(-1, chords[k]), &behind) || !(ahead.distance * behind.distance > 0)) {
            misses++;
            continue;
        }
        const double length = ahead.distance + behind.distance;
        sum = vec3_add_scaled(sum, 1 / (length * ahead.distance), rest_of(member, &ahead));
        sum = vec3_add_scaled(sum, 1 / (length * behind.distance), rest_of(member, &behind));
        total += 1 / (ahead.distance * behind.distance);
    }
    if (2 * misses >= CHORD_COUNT) {
        return false;
    }
    *rest = vec3_scale(1 / total, sum);
    return true;
}

/* The normal is the last of them. */
static mat3 axes_of(const surface *shape, size_t t)
{
    const vec3 along = vec3_unit(vec3_sub(surface_corner(shape, t, 1), surface_corner(shape, t, 0)));
    const vec3 normal = vec3_unit(surface_area_normal(shape, t));
    return (mat3){{along, vec3_cross(normal, along), normal}};
}

material_point hsb_find_material(const scene_body *member, vec3 place)
{
    material_point found = {.is_inside = true};
    if (interpolate(member, place, &found.rest)) {
        return found;
    }
    const surface_point foot = hsb_collider_closest(&member->shell, place, HUGE_VAL);
    if (foot.triangle == HSB_NONE) {
        return (material_point){.rest = place, .clearance = HUGE_VAL};
    }
    const surface safe = safe_surface(member);
    const mat3 now = axes_of(&safe, foot.triangle);
    const mat3 at_rest = axes_of(&member->rest, foot.triangle);
    vec3 offset = mat3_apply_transposed(&now, vec3_sub(place, foot.position));
    offset.z = twin_of(member, foot.triangle) != HSB_NONE ? 0 : offset.z;
    return (material_point){vec3_add(rest_of(member, &foot), mat3_apply(&at_rest, offset)), false, foot.distance};
}
