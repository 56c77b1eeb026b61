/* Locating points, and sinking them. */
#include "field/location.h"

#include "base/status.h"

/* Of a medium's size: a point this close is on its boundary. It allows for coordinates that were once floats. */
static const double on_boundary = 1e-6;
/* In spacings of the vertices. Under it the triangles show in the stress; over it interpolation errs more. */
static const double wanted_depth = 0.65;
/* Three reach the wanted depth from the corner of a box, and the rest get most of the way out of a wedge. */
enum { MAX_STEPS = 6 };

/* A ray along no plane that a mesh is likely to have leaves a medium from the inside first. */
static bool holds(const medium *in, vec3 point)
{
    const vec3 direction = {0.5377671, 0.3187652, 0.7805093};
    const surface_point hit = hsb_cast_ray(&in->boundary, &in->tree, point, direction, HUGE_VAL, HSB_NONE);
    return hit.triangle != HSB_NONE && vec3_dot(surface_area_normal(&in->boundary, hit.triangle), direction) > 0;
}

hssbem_status hsb_locate(const media *all, vec3 position, location *found)
{
    location best = {.medium = HSB_NONE};
    double least = HUGE_VAL;
    for (uint32_t m = 0; m < all->count && !best.is_inside; m++) {
        const medium *const in = &all->at[m];
        const vec3 point = medium_own_position(in, position);
        const bool is_held = box_squared_distance(in->tree.nodes[0].bounds, point) == 0 && holds(in, point);
        const double within = is_held ? HUGE_VAL : least / in->size;
        const surface_point nearest = hsb_closest_point(&in->boundary, &in->tree, point, within);
        if (nearest.distance < within) {
            best = (location){m, is_held || nearest.distance < on_boundary, point, nearest, 0};
            least = nearest.distance * in->size;
        }
    }
    if (best.medium == HSB_NONE) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the point (%g, %g, %g) is too far from the model", position.x,
                        position.y, position.z);
    }
    for (size_t k = 0; k < 3; k++) {
        const medium *const in = &all->at[best.medium];
        const uint32_t corner = in->boundary.triangles[best.nearest.triangle].corners[k];
        best.spacing += best.nearest.weights[k] * sqrt(in->areas[corner]);
    }
    *found = best;
    return HSSBEM_OK;
}

static bool is_under_surface(const location *point)
{
    return point->is_inside && point->nearest.distance >= on_boundary;
}

/* A point just inside, close to one on the boundary. */
static vec3 dip(const medium *in, const surface_point *foot)
{
    const double towards_centroid = 0.1; /* clear of the edges, however sharp */
    const vec3 inset = vec3_sub(surface_centroid(&in->boundary, foot->triangle), foot->position);
    const vec3 normal = vec3_unit(surface_area_normal(&in->boundary, foot->triangle));
    return vec3_add_scaled(vec3_add_scaled(foot->position, towards_centroid, inset), -on_boundary, normal);
}

/* Each step is straight away from the nearest wall, and at most to halfway between it and the wall ahead. */
deep_point hsb_sink(const medium *in, const location *from)
{
    const double wanted = wanted_depth * from->spacing;
    vec3 point = is_under_surface(from) ? from->position : dip(in, &from->nearest);
    deep_point best = {point, 0};
    for (size_t step = 0; step <= MAX_STEPS; step++) {
        const surface_point foot = hsb_closest_point(&in->boundary, &in->tree, point, HUGE_VAL);
        best = foot.distance > best.depth ? (deep_point){point, foot.distance} : best;
        if (foot.distance > wanted - on_boundary) {
            break;
        }
        const vec3 away = vec3_unit(vec3_sub(point, foot.position));
        const double ahead = hsb_cast_ray(&in->boundary, &in->tree, point, away, 2 * wanted, HSB_NONE).distance;
        point = vec3_add_scaled(point, fmin(wanted - foot.distance, (ahead - foot.distance) / 2), away);
    }
    return best;
}

footing hsb_find_footing(const medium *in, const location *point)
{
    surface_point foot = point->nearest;
    footing made = {0};
    if (is_under_surface(point)) {
        made.deep = hsb_sink(in, point).position;
        const vec3 onwards = vec3_sub(point->position, made.deep);
        const surface_point hit = hsb_cast_ray(&in->boundary, &in->tree, point->position, onwards, HUGE_VAL, HSB_NONE);
        foot = hit.triangle != HSB_NONE ? hit : foot;
        made.deep_weight = hit.triangle != HSB_NONE ? hit.distance / (1 + hit.distance) : 1;
    }
    for (size_t k = 0; k < 3; k++) {
        made.corners[k] = in->boundary.triangles[foot.triangle].corners[k];
        made.weights[k] = (1 - made.deep_weight) * foot.weights[k];
    }
    return made;
}
