/* From a caller's bodies and nodes to the ends of ties. */
#include "scene/ties/ends.h"

#include "base/status.h"

hssbem_status hsb_find_tied_body(hssbem_scene *scene, hssbem_body *body, uint32_t *slot)
{
    HSB_TRY(hsb_scene_find_body(scene, body, slot));
    hsb_body_finish_displacements(body);
    return HSSBEM_OK;
}

hssbem_status hsb_tie_nodes(hssbem_scene *scene, hssbem_body *body, const uint32_t *nodes, size_t side,
                            hssbem_ties *plan)
{
    uint32_t slot;
    HSB_TRY(hsb_find_tied_body(scene, body, &slot));
    HSB_TRY(hsb_check_indices("node", plan->count, nodes, hssbem_body_model(body)->node_count));
    for (size_t i = 0; i < plan->count; i++) {
        const uint32_t point = hssbem_body_model(body)->node_points[nodes[i]];
        if (point == HSB_NONE) {
            return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "tie %zu is at node %u, which no triangle uses", i, nodes[i]);
        }
        plan->all[i].ends[side] = site_at_point(slot, point);
    }
    return HSSBEM_OK;
}

hssbem_status hsb_plan_ties(hssbem_scene *scene, size_t count, hssbem_body *body, const uint32_t *nodes, arena *owner,
                            hssbem_ties *plan)
{
    if (count == 0) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "there are no nodes to tie");
    }
    if (count > MAX_TIES) {
        return HSB_FAIL(HSSBEM_ERROR_CAPACITY, "%zu ties are more than the limit of %d", count, MAX_TIES);
    }
    plan->count = count;
    plan->all = HSB_ALLOCATE(owner, count, tie);
    HSB_TRY(hsb_arena_status(owner));
    for (size_t i = 0; i < count; i++) {
        plan->all[i].ends[1].body = HSB_NONE;
    }
    return hsb_tie_nodes(scene, body, nodes, 0, plan);
}
