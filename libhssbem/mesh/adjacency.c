/* Adjacency in linear time, whatever the valences. */
#include "mesh/adjacency.h"

#include <string.h>

#include "base/disjoint_sets.h"
#include "base/groups.h"
#include "base/sizes.h"
#include "base/status.h"

/* `highest` is the last side of the edge's ring so far. */
static void join_ring(uint32_t side, uint32_t *highest, uint32_t *twins)
{
    twins[side] = side;
    if (*highest != HSB_NONE) {
        twins[side] = twins[*highest];
        twins[*highest] = side;
    }
    *highest = side;
}

hssbem_status hsb_find_adjacency(const surface *shape, arena *owner, adjacency *found)
{
    const size_t side_count = 3 * shape->triangle_count;
    groups leaving;
    HSB_TRY(hsb_group(side_count, (const uint32_t *)shape->triangles, shape->vertex_count, owner, &leaving));
    uint32_t *const twins = HSB_ALLOCATE(owner, side_count, uint32_t);
    uint32_t *const highest = HSB_ALLOCATE(owner, shape->vertex_count, uint32_t);
    HSB_TRY(hsb_arena_status(owner));
    memset(highest, 0xff, shape->vertex_count * sizeof *highest);

    /* An edge is handled at its lower vertex. */
    for (uint32_t v = 0; v < shape->vertex_count; v++) {
        for (uint32_t i = leaving.first[v]; i < leaving.first[v + 1]; i++) {
            const uint32_t t = leaving.members[i] / 3;
            for (uint32_t side = 3 * t; side < 3 * t + 3; side++) {
                const uint32_t start = side_start(shape, side);
                const uint32_t end = side_end(shape, side);
                if (triangle_is_collapsed(shape->triangles[t])) {
                    twins[side] = side;
                } else if (size_min(start, end) == v) {
                    join_ring(side, &highest[size_max(start, end)], twins);
                }
            }
        }
        for (uint32_t i = leaving.first[v]; i < leaving.first[v + 1]; i++) {
            highest[side_end(shape, leaving.members[i])] = HSB_NONE;
            highest[side_start(shape, side_previous(leaving.members[i]))] = HSB_NONE;
        }
    }
    hsb_arena_drop(owner, highest);
    *found = (adjacency){leaving.first, leaving.members, twins};
    return HSSBEM_OK;
}

hssbem_status hsb_number_shells(const surface *shape, arena *owner, uint32_t **shell_of_vertex, size_t *count)
{
    uint32_t *const sets = sets_allocate(owner, shape->vertex_count);
    uint32_t *const numbers = HSB_ALLOCATE(owner, shape->vertex_count, uint32_t); /* These count from 1 at first. */
    HSB_TRY(hsb_arena_status(owner));
    for (size_t t = 0; t < shape->triangle_count; t++) {
        sets_merge(sets, shape->triangles[t].corners[0], shape->triangles[t].corners[1]);
        sets_merge(sets, shape->triangles[t].corners[0], shape->triangles[t].corners[2]);
    }
    *count = 0;
    for (size_t t = 0; t < shape->triangle_count; t++) {
        uint32_t *const number = &numbers[sets_find(sets, shape->triangles[t].corners[0])];
        *count += *number == 0;
        *number = *number == 0 ? (uint32_t)*count : *number;
    }
    for (uint32_t v = 0; v < shape->vertex_count; v++) {
        const uint32_t first = sets_find(sets, v);
        numbers[v] = first == v ? numbers[v] - 1 : numbers[first];
    }
    hsb_arena_drop(owner, sets);
    *shell_of_vertex = numbers;
    return HSSBEM_OK;
}
