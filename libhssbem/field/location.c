/* Locating points, and sinking them. */
#include "field/location.h"

#include "base/status.h"

/* Of a medium's size: a point this close is on its boundary. It allows for coordinates that were once floats. */
static const double on_boundary = 1e-6;
/* Of a medium's size: a ray's hits on the two faces of a cut differ by less. */
static const double same_hit = 1e-10;
/* In spacings of the vertices. Under it the triangles show in the stress; over it interpolation errs more. */
static const double wanted_depth = 0.65;
/* Three reach the wanted depth from the corner of a box, and the rest get most of the way out of a wedge. */
enum { MAX_STEPS = 6 };

typedef struct ray_exit {
    const surface *boundary;
    vec3 origin;
    vec3 direction;
    surface_point found;
} ray_exit;

static double try_exit(void *context, uint32_t t, double reach)
{
    ray_exit *const ray = context;
    return vec3_dot(surface_area_normal(ray->boundary, t), ray->direction) > 0
               ? hsb_try_hit(ray->boundary, t, ray->origin, ray->direction, reach, &ray->found)
               : reach;
}

/* Returns where a ray first leaves a medium. Of the two faces of a cut, that is the near one. */
static surface_point leave(const medium *in, vec3 origin, vec3 direction)
{
    ray_exit ray = {&in->boundary, origin, direction, surface_nowhere()};
    hsb_box_tree_search_ray(&in->tree, origin, direction, HUGE_VAL, try_exit, &ray);
    return ray.found;
}

/* From the inside, a ray along no plane that a mesh is likely to have meets nothing before it leaves. */
static bool holds(const medium *in, vec3 point)
{
    const vec3 direction = {0.5377671, 0.3187652, 0.7805093};
    const surface_point out = leave(in, point, direction);
    return out.triangle != HSB_NONE &&
           hsb_cast_ray(&in->boundary, &in->tree, point, direction, out.distance, HSB_NONE).distance >
               out.distance - same_hit;
}

static double spacing_at(const medium *in, const surface_point *foot)
{
    double spacing = 0;
    for (size_t k = 0; k < 3; k++) {
        spacing += foot->weights[k] * sqrt(in->areas[in->boundary.triangles[foot->triangle].corners[k]]);
    }
    return spacing;
}

void hsb_locate_points(const media *all, location *of_points)
{
    for (uint32_t m = 0; m < all->count; m++) {
        const medium *const in = &all->at[m];
        const model_part *const part = &all->model->parts[in->part];
        for (uint32_t corner = 0; corner < 3 * in->boundary.triangle_count; corner++) {
            const uint32_t vertex = in->boundary.triangles[corner / 3].corners[corner % 3];
            surface_point foot = {.triangle = corner / 3, .position = in->boundary.vertices[vertex]};
            foot.weights[corner % 3] = 1;
            if (in->sources[vertex] < part->point_count) {
                of_points[part->first_point + in->sources[vertex]] =
                    (location){m, true, foot.position, foot, spacing_at(in, &foot)};
            }
        }
    }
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
    best.spacing = spacing_at(&all->at[best.medium], &best.nearest);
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

vec3 hsb_clear_position(const media *all, const location *point)
{
    const medium *const in = &all->at[point->medium];
    return medium_mesh_position(in, is_under_surface(point) ? point->position : hsb_sink(in, point).position);
}

footing hsb_find_footing(const medium *in, const location *point)
{
    surface_point foot = point->nearest;
    footing made = {0};
    if (is_under_surface(point)) {
        made.deep = hsb_sink(in, point).position;
        const vec3 onwards = vec3_sub(point->position, made.deep);
        const surface_point hit = leave(in, point->position, onwards);
        foot = hit.triangle != HSB_NONE ? hit : foot;
        made.deep_weight = hit.triangle != HSB_NONE ? hit.distance / (1 + hit.distance) : 1;
    }
    for (size_t k = 0; k < 3; k++) {
        made.corners[k] = in->boundary.triangles[foot.triangle].corners[k];
        made.weights[k] = (1 - made.deep_weight) * foot.weights[k];
    }
    return made;
}
