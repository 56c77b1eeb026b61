/* Components, found by flooding across edges. */
#include "mesh/survey.h"

#include <string.h>

#include "base/sizes.h"
#include "base/status.h"
#include "mesh/crossing.h"
#include "mesh/weld.h"

/* Labels the triangles that are joined to queue[0], and lists them there. Returns their number. */
static size_t flood(survey *found, uint32_t number, uint32_t *queue, component *part)
{
    *part = (component){.closed = true, .manifold = true, .solid = number};
    found->component_of[queue[0]] = number;
    size_t count = 1;
    for (size_t i = 0; i < count; i++) {
        const uint32_t t = queue[i];
        for (uint32_t side = 3 * t; side < 3 * t + 3; side++) {
            if (side_is_open(&found->links, side)) {
                part->closed = false;
                continue;
            }
            const uint32_t twin = found->links.twins[side];
            const bool run_alike = side_start(&found->welded, side) == side_start(&found->welded, twin);
            const bool turned = found->turned[t] != run_alike;
            part->manifold = part->manifold && side_is_paired(&found->links, side);
            if (found->component_of[twin / 3] == HSB_NONE) {
                found->component_of[twin / 3] = number;
                found->turned[twin / 3] = turned;
                queue[count++] = twin / 3;
            }
            part->one_sided = part->one_sided || found->turned[twin / 3] != turned;
        }
    }
    part->one_sided = part->one_sided && part->manifold;
    return count;
}

/* Also chooses the winding: that of most of the area or, where agreement means nothing, each triangle's own. */
static void measure(survey *found, size_t count, const uint32_t *triangles, component *part)
{
    const surface *const shape = &found->welded;
    const vec3 origin = surface_corner(shape, triangles[0], 0);
    vec3 moment = {0, 0, 0};
    double turned_area = 0;
    for (size_t i = 0; i < count; i++) {
        const double area = vec3_length(surface_area_normal(shape, triangles[i]));
        moment = vec3_add_scaled(moment, area, vec3_sub(surface_centroid(shape, triangles[i]), origin));
        part->area += area;
        turned_area += found->turned[triangles[i]] ? area : 0;
    }
    part->centre = vec3_add_scaled(origin, part->area > 0 ? 1 / part->area : 0, moment);
    for (size_t i = 0; i < count; i++) {
        const uint32_t t = triangles[i];
        found->turned[t] = part->manifold && !part->one_sided && found->turned[t] != (2 * turned_area > part->area);
        const double cone =
            vec3_dot(surface_area_normal(shape, t), vec3_sub(surface_corner(shape, t, 0), part->centre));
        part->volume += (found->turned[t] ? -cone : cone) / 3;
    }
}

hssbem_status hsb_survey_components(const hssbem_mesh *mesh, arena *owner, survey *found)
{
    *found = (survey){.twins = mesh->twins};
    HSB_TRY(hsb_weld_mesh(mesh, owner, &found->welded, &found->first_copies));
    HSB_TRY(hsb_find_adjacency(&found->welded, owner, &found->links));
    const size_t count = mesh->surface.triangle_count;
    found->components = HSB_ALLOCATE(owner, count, component); /* pages that are never touched cost nothing */
    found->component_of = HSB_ALLOCATE(owner, count, uint32_t);
    found->turned = HSB_ALLOCATE(owner, count, bool);
    uint32_t *const queue = HSB_ALLOCATE(owner, count, uint32_t);
    HSB_TRY(hsb_arena_status(owner));
    memset(found->component_of, 0xff, count * sizeof(uint32_t));
    for (uint32_t t = 0; t < count; t++) {
        if (found->component_of[t] == HSB_NONE && !triangle_is_collapsed(found->welded.triangles[t])) {
            const uint32_t number = (uint32_t)found->component_count++;
            queue[0] = t;
            const size_t size = flood(found, number, queue, &found->components[number]);
            measure(found, size, queue, &found->components[number]);
        }
    }
    hsb_arena_drop(owner, queue);
    return hsb_group(count, found->component_of, found->component_count, owner, &found->triangles_of);
}

hssbem_status hsb_survey_mesh(const hssbem_mesh *mesh, arena *owner, survey *found)
{
    HSB_TRY(hsb_survey_components(mesh, owner, found));
    return hsb_crossing_tree_build(&found->welded, owner, &found->tree);
}

hssbem_status hsb_survey(const surface *shape, arena *owner, survey *found)
{
    return hsb_survey_mesh(&(hssbem_mesh){.surface = *shape}, owner, found);
}
