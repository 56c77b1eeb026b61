/* Lists of findings, and the words for a fault. */
#include "mesh/findings.h"

#include <string.h>

#include "base/status.h"

bool hsb_add_finding(finding_list *list, finding added, const uint32_t *triangles, const uint32_t *vertices)
{
    const size_t number_count = list->number_count + added.triangle_count + added.vertex_count;
    if (list->count == list->max_count || list->owner->refused_bytes != 0) {
        return false;
    }
    if (list->count == list->capacity) {
        list->capacity = 2 * list->capacity + 1;
        list->findings = hsb_arena_resize(list->owner, list->findings, list->capacity, sizeof(finding));
    }
    if (number_count > list->number_capacity) {
        list->number_capacity = 2 * number_count;
        list->numbers = hsb_arena_resize(list->owner, list->numbers, list->number_capacity, sizeof(uint32_t));
    }
    if (list->findings == NULL || list->numbers == NULL) {
        return false;
    }
    added.first_number = list->number_count;
    memcpy(list->numbers + added.first_number, triangles, added.triangle_count * sizeof(uint32_t));
    if (vertices != NULL) {
        memcpy(list->numbers + number_count - added.vertex_count, vertices, added.vertex_count * sizeof(uint32_t));
    }
    list->number_count = number_count;
    list->findings[list->count++] = added;
    return list->count < list->max_count;
}

bool hsb_add_component(finding_list *list, const survey *found, size_t number, double size)
{
    const uint32_t *const first = &found->triangles_of.first[number];
    const finding whole = {found->components[number].centre, size, first[1] - first[0], 0, 0};
    return hsb_add_finding(list, whole, found->triangles_of.members + first[0], NULL);
}

static void describe_fault(hssbem_finding kind, const finding_list *list)
{
    const uint32_t *const t = finding_triangles(list, 0);
    const uint32_t *const v = finding_vertices(list, 0);
    const size_t count = list->findings[0].triangle_count;
    switch (kind) {
    case HSSBEM_FINDING_DEGENERATE_TRIANGLE:
        hsb_set_message("triangle %u is degenerate: its vertices %u, %u and %u lie on a line", t[0], v[0], v[1], v[2]);
        break;
    case HSSBEM_FINDING_HOLE:
        hsb_set_message("the surface is open: the edge of triangle %u between vertices %u and %u is one of %zu around "
                        "a hole",
                        t[0], v[0], v[1], count);
        break;
    case HSSBEM_FINDING_NON_MANIFOLD_EDGE:
        hsb_set_message("the surface is non-manifold: %zu triangles (%u, %u, %u%s) share the edge between vertices %u "
                        "and %u",
                        count, t[0], t[1], t[2], count > 3 ? ", ..." : "", v[0], v[1]);
        break;
    case HSSBEM_FINDING_PINCHED_VERTEX:
        hsb_set_message("the surface is non-manifold: %.0f sheets are pinched together in vertex %u",
                        list->findings[0].size, v[0]);
        break;
    case HSSBEM_FINDING_DUPLICATE_TRIANGLE:
        hsb_set_message("triangle %u is a duplicate of triangle %u", t[1], t[0]);
        break;
    case HSSBEM_FINDING_ONE_SIDED:
        hsb_set_message("the surface is one-sided: triangle %u is one of %zu that have no inside and outside", t[0],
                        count);
        break;
    case HSSBEM_FINDING_NO_VOLUME:
        hsb_set_message("triangle %u is one of a shell of %zu that encloses no volume", t[0], count);
        break;
    default:
        hsb_set_message("the surface crosses or touches itself: triangles %u and %u intersect", t[0], t[1]);
    }
}

hssbem_status hsb_refuse_faults(size_t triangle_count, const finding_list lists[FAULT_KINDS])
{
    if (triangle_count == 0) {
        return HSB_FAIL(HSSBEM_ERROR_BAD_MESH, "the mesh has no triangles, so it bounds no solid");
    }
    for (size_t kind = 0; kind < FAULT_KINDS; kind++) {
        if (lists[kind].count > 0) {
            const vec3 at = lists[kind].findings[0].position;
            describe_fault((hssbem_finding)kind, &lists[kind]);
            return HSB_FAIL(HSSBEM_ERROR_BAD_MESH,
                            "%s at (%.9g, %.9g, %.9g); repair the mesh with hssbem_mesh_prepare or `hssbem prepare`",
                            hssbem_error_message(), at.x, at.y, at.z);
        }
    }
    return HSSBEM_OK;
}
