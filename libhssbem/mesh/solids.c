/* Checking a surface, and sharing it out among its solids. */
#include "mesh/solids.h"

#include "base/sizes.h"
#include "base/status.h"
#include "mesh/findings.h"

/* Gives each triangle the number of its solid. Solids are in the order of the first triangles of their outer shells. */
static size_t number_solids(const survey *whole, uint32_t *solid_of_shell, uint32_t *solid_of_triangle)
{
    uint32_t count = 0;
    for (size_t c = 0; c < whole->component_count; c++) {
        solid_of_shell[c] = whole->components[c].solid == c ? count++ : 0;
    }
    for (size_t t = 0; t < whole->welded.triangle_count; t++) {
        solid_of_triangle[t] = solid_of_shell[whole->components[whole->component_of[t]].solid];
    }
    return count;
}

/* Counts each solid's vertices, which keep their order. */
static void place_vertices(const survey *whole, const uint32_t *solid_of_triangle, solid *solids, solid_vertex *places)
{
    const adjacency *const neighbours = &whole->links;
    for (size_t v = 0; v < whole->welded.vertex_count; v++) {
        if (whole->first_copies[v] != v) {
            places[v] = places[whole->first_copies[v]];
        } else if (!vertex_is_used(neighbours, v)) {
            places[v] = (solid_vertex){HSB_NONE, HSB_NONE};
        } else {
            const uint32_t s = solid_of_triangle[neighbours->leaving[neighbours->first_leaving[v]] / 3];
            places[v] = (solid_vertex){s, (uint32_t)solids[s].boundary.vertex_count++};
        }
    }
}

static hssbem_status share_out(const survey *whole, arena *scratch, arena *owner, solid_set *found)
{
    const surface *const shape = &whole->welded;
    uint32_t *const solid_of_shell = HSB_ALLOCATE(scratch, whole->component_count, uint32_t);
    uint32_t *const solid_of_triangle = HSB_ALLOCATE(scratch, shape->triangle_count, uint32_t);
    HSB_TRY(hsb_arena_status(scratch));
    const size_t count = number_solids(whole, solid_of_shell, solid_of_triangle);
    groups members;
    HSB_TRY(hsb_group(shape->triangle_count, solid_of_triangle, count, owner, &members));
    solid *const solids = HSB_ALLOCATE(owner, count, solid);
    solid_vertex *const places = HSB_ALLOCATE(owner, shape->vertex_count, solid_vertex);
    vec3 *vertices = HSB_ALLOCATE(owner, size_min(shape->vertex_count, shape->triangle_count), vec3);
    triangle *const triangles = HSB_ALLOCATE(owner, shape->triangle_count, triangle);
    HSB_TRY(hsb_arena_status(owner));

    place_vertices(whole, solid_of_triangle, solids, places);
    for (size_t s = 0; s < count; s++) {
        const size_t first = members.first[s];
        const size_t end = members.first[s + 1];
        for (size_t i = first; i < end; i++) {
            const uint32_t t = members.members[i];
            const triangle outward =
                survey_faces_inwards(whole, t) ? triangle_turned(shape->triangles[t]) : shape->triangles[t];
            for (size_t k = 0; k < 3; k++) {
                triangles[i].corners[k] = places[outward.corners[k]].vertex;
                vertices[triangles[i].corners[k]] = shape->vertices[outward.corners[k]];
            }
        }
        const size_t vertex_count = solids[s].boundary.vertex_count;
        solids[s] = (solid){{vertex_count, end - first, vertices, triangles + first}, members.members + first};
        vertices += vertex_count;
    }
    *found = (solid_set){count, solids, places};
    return HSSBEM_OK;
}

static hssbem_status find_solids(const surface *shape, arena *scratch, arena *owner, solid_set *found)
{
    survey whole;
    finding_list faults[FAULT_KINDS];
    for (size_t kind = 0; kind < FAULT_KINDS; kind++) {
        faults[kind] = (finding_list){.owner = scratch, .max_count = 1};
    }
    HSB_TRY(hsb_survey(shape, scratch, &whole));
    HSB_TRY(hsb_find_faults(&whole, true, faults));
    HSB_TRY(hsb_refuse_faults(shape->triangle_count, faults));
    HSB_TRY(hsb_find_cavities(&whole, scratch));
    return share_out(&whole, scratch, owner, found);
}

hssbem_status hsb_find_solids(const surface *shape, arena *owner, solid_set *found)
{
    arena scratch = {0};
    const hssbem_status status = find_solids(shape, &scratch, owner, found);
    hsb_arena_free(&scratch);
    return status;
}
