/* Places where the edges are longer than the body is thick, and so too stiff in bending. */
#include "base/disjoint_sets.h"
#include "base/sizes.h"
#include "base/status.h"
#include "mesh/findings.h"
#include "mesh/queries.h"

/* The cosine of 45 degrees. A far wall that is steeper than that is the other side of a ridge, not of a sheet. */
static const double OPPOSITE = 0.7071;

/* The thickness under a triangle if its longest edge is longer, or infinity. */
static double thickness_under(const survey *found, uint32_t t)
{
    const surface *const shape = &found->welded;
    if (found->component_of[t] == HSB_NONE) {
        return HUGE_VAL;
    }
    const vec3 inwards = vec3_scale(-1, survey_outward_normal(found, t));
    const surface_point wall =
        hsb_cast_ray(shape, &found->tree, survey_ray_origin(found, t), inwards, surface_longest_edge(shape, t), t);
    if (wall.triangle == HSB_NONE || found->component_of[wall.triangle] == HSB_NONE) {
        return HUGE_VAL;
    }
    /* The ray hits either of two twins. */
    const double cosine = vec3_dot(inwards, survey_outward_normal(found, wall.triangle));
    return (survey_is_cut_face(found, wall.triangle) ? fabs(cosine) : cosine) > OPPOSITE ? wall.distance : HUGE_VAL;
}

hssbem_status hsb_find_thin_places(const survey *found, arena *scratch, finding_list *list)
{
    const surface *const shape = &found->welded;
    double *const thicknesses = HSB_ALLOCATE(scratch, shape->triangle_count, double);
    uint32_t *const place_of = HSB_ALLOCATE(scratch, shape->triangle_count, uint32_t);
    uint32_t *const places = sets_allocate(scratch, shape->vertex_count);
    HSB_TRY(hsb_arena_status(scratch));
    for (size_t slot = 0; slot < shape->triangle_count; slot++) {
        const uint32_t t = found->tree.items[slot]; /* in this order the rays walk the same nodes */
        const uint32_t *const corners = shape->triangles[t].corners;
        thicknesses[t] = thickness_under(found, t);
        place_of[t] = HSB_NONE;
        if (thicknesses[t] < HUGE_VAL) {
            place_of[t] = corners[0];
            sets_merge(places, corners[0], corners[1]);
            sets_merge(places, corners[0], corners[2]);
        }
    }
    groups thin;
    HSB_TRY(hsb_group_by_set(shape->triangle_count, place_of, shape->vertex_count, places, scratch, &thin));
    for (size_t p = 0; p < shape->vertex_count; p++) {
        const uint32_t *const triangles = thin.members + thin.first[p];
        finding place = {.size = HUGE_VAL, .triangle_count = thin.first[p + 1] - thin.first[p]};
        for (size_t i = 0; i < place.triangle_count; i++) {
            if (thicknesses[triangles[i]] < place.size) {
                place.size = thicknesses[triangles[i]];
                place.position = surface_centroid(shape, triangles[i]);
            }
        }
        if (place.triangle_count > 0) {
            hsb_add_finding(list, place, triangles, NULL);
        }
    }
    return hsb_arena_status(list->owner);
}
