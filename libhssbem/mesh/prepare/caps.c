/* Capping holes, by bridging the shortest convex corner of a rim again and again. That follows a rim that is not
 * flat. A cap need not be free of crossings, since the scan's volume can be rebuilt from any closed surface. */
#include "base/sizes.h"
#include "base/status.h"
#include "mesh/prepare/soup.h"

/* The sine of a turn too slight to be bridged without a sliver, if there is a choice. */
static const double STRAIGHT = 1e-3;
/* A longer rim is searched only this far for its next corner, to keep the time linear. */
enum { SEARCH_LENGTH = 1024 };

/* The cost of bridging the corner that follows `before`. The scan's size is 1, so any convex corner costs less. */
static double bridge_cost(const vec3 *vertices, const uint32_t *next, vec3 normal, uint32_t before)
{
    const vec3 in = vec3_sub(vertices[next[before]], vertices[before]);
    const vec3 out = vec3_sub(vertices[next[next[before]]], vertices[next[before]]);
    const bool convex = vec3_dot(vec3_cross(in, out), normal) > STRAIGHT * vec3_length(in) * vec3_length(out);
    return vec3_length(vec3_add(in, out)) + (convex ? 0 : 2);
}

static void cap_hole(soup *mesh, uint32_t *next, double *costs, uint32_t start)
{
    const vec3 *const vertices = mesh->vertices;
    vec3 normal = {0, 0, 0};
    size_t count = 0;
    for (uint32_t v = start; count == 0 || v != start; v = next[v], count++) {
        normal = vec3_add(normal, vec3_area_normal(vertices[start], vertices[v], vertices[next[v]]));
    }
    normal = vec3_unit(normal);
    for (size_t i = 0; i < count; i++, start = next[start]) {
        costs[start] = bridge_cost(vertices, next, normal, start);
    }
    for (uint8_t mark = MARK_CAP | MARK_FIRST_OF_CAP; count > 2; count--, mark = MARK_CAP) {
        uint32_t previous = start; /* of the cheapest */
        for (size_t i = 0; i < size_min(count, SEARCH_LENGTH); i++, start = next[start]) {
            previous = costs[next[start]] < costs[next[previous]] ? start : previous;
        }
        const uint32_t before = next[previous];
        const uint32_t tip = next[before];
        mesh->triangles[mesh->triangle_count] = (triangle){{before, tip, next[tip]}};
        mesh->marks[mesh->triangle_count++] = mark;
        next[before] = next[tip];
        next[tip] = HSB_NONE;
        costs[previous] = bridge_cost(vertices, next, normal, previous);
        costs[before] = bridge_cost(vertices, next, normal, before);
        start = start == tip ? before : start;
    }
    next[next[start]] = HSB_NONE;
    next[start] = HSB_NONE;
}

hssbem_status hsb_cap_holes(soup *mesh, uint32_t *rim_next)
{
    size_t rim_count = 0;
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        rim_count += rim_next[v] != HSB_NONE;
    }
    double *const costs = HSB_ALLOCATE(mesh->memory, mesh->vertex_count, double);
    HSB_TRY(hsb_soup_reserve(mesh, mesh->triangle_count + rim_count));
    for (uint32_t v = 0; v < mesh->vertex_count; v++) {
        if (rim_next[v] != HSB_NONE) {
            cap_hole(mesh, rim_next, costs, v);
        }
    }
    hsb_arena_drop(mesh->memory, costs);
    return HSSBEM_OK;
}
