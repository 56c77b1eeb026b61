/* Releasing anchors, and making them hold again. */
#include "body/anchors.h"

#include <string.h>

#include "base/status.h"
#include "base/system/traps.h"
#include "body/solve/pass.h"
#include "hssbem/motion.h"

enum { MAX_RELEASES = 10000 }; /* Their dense factor then takes 3.6 GB. */

bool hsb_body_point_is_held(const hssbem_body *body, size_t point)
{
    const part_support *const support = &body->states[body->model->point_parts[point]].support;
    return !point_is_free(support, point - support->part->first_point);
}

static size_t released_count(const hssbem_body *body)
{
    size_t count = 0;
    for (size_t p = 0; p < body->model->part_count; p++) {
        count += body->states[p].support.released_count;
    }
    return count;
}

size_t hsb_body_spare_releases(const hssbem_body *body)
{
    return body->release_capacity - released_count(body);
}

static void replace_workspace(part_operator *elastic, const part_support *support, release_workspace made)
{
    hsb_operator_restore_cells(elastic);
    elastic->release = made;
    for (size_t point = support->part->free_count; point < support_free_end(support); point++) {
        if (point_is_free(support, point)) {
            hsb_operator_release(elastic, (uint32_t)point);
        }
    }
    if (support->released_count > 0) {
        hsb_operator_refactor(elastic, support);
    }
}

hssbem_status hssbem_body_reserve_releases(hssbem_body *body, size_t count)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(body);
    const hssbem_model *const model = body->model;
    HSB_TRY(hsb_require_galerkin(model, "releasing anchors"));
    count = size_min(count, model->anchor_count);
    if (count > MAX_RELEASES) {
        return HSB_FAIL(HSSBEM_ERROR_CAPACITY, "%zu released anchors are past the limit of %d", count, MAX_RELEASES);
    }
    if (count <= body->release_capacity) {
        return HSSBEM_OK;
    }
    arena memory = {0};
    release_workspace *const made = HSB_ALLOCATE(&memory, model->part_count, release_workspace);
    for (size_t p = 0; made != NULL && p < model->part_count; p++) {
        made[p] = hsb_release_allocate(&body->galerkin[p].elastic, size_min(count, part_anchor_count(&model->parts[p])),
                                       &memory);
    }
    const hssbem_status status = hsb_arena_status(&memory);
    if (status != HSSBEM_OK) {
        hsb_arena_free(&memory);
        return status;
    }
    hsb_arena_commit(&memory);
    hsb_body_finish(body);
    for (size_t p = 0; p < model->part_count; p++) {
        replace_workspace(&body->galerkin[p].elastic, &body->states[p].support, made[p]);
    }
    hsb_arena_free(&body->release_memory);
    body->release_memory = memory;
    body->release_capacity = count;
    return HSSBEM_OK;
}

static bool node_is_held(const hssbem_body *body, uint32_t node)
{
    const uint32_t point = body->model->node_points[node];
    return point != HSB_NONE && hsb_body_point_is_held(body, point);
}

/* A node that is listed twice is counted twice, but no more are counted than there are anchors. */
static hssbem_status check_releases(const hssbem_body *body, size_t count, const uint32_t *nodes, bool *any)
{
    const hssbem_model *const model = body->model;
    size_t total = released_count(body);
    for (size_t i = 0; i < count; i++) {
        if (node_is_held(body, nodes[i])) {
            HSB_TRY(
                hsb_require_firm_anchors(model, model->point_parts[model->node_points[nodes[i]]], "releasing anchors"));
            total++;
            *any = true;
        }
    }
    if (size_min(total, model->anchor_count) > body->release_capacity) {
        return HSB_FAIL(
            HSSBEM_ERROR_CAPACITY,
            "there is room for %zu released anchors, not %zu: call hssbem_body_reserve_releases ahead of the frame",
            body->release_capacity, total);
    }
    return HSSBEM_OK;
}

static void release_in_part(hssbem_body *body, size_t p, size_t count, const uint32_t *nodes)
{
    part_support *const support = &body->states[p].support;
    const size_t before = support->released_count;
    for (size_t i = 0; i < count; i++) {
        const size_t point = body->model->node_points[nodes[i]];
        if (node_is_held(body, nodes[i]) && part_has_point(support->part, point)) {
            support->released[point - support->part->first_point - support->part->free_count] = true;
            support->released_count++;
            hsb_operator_release(&body->galerkin[p].elastic, (uint32_t)(point - support->part->first_point));
        }
    }
    if (support->released_count > before) {
        hsb_support_update(support);
        hsb_operator_refactor(&body->galerkin[p].elastic, support);
    }
}

hssbem_status hssbem_body_release_anchors(hssbem_body *body, size_t count, const uint32_t *nodes)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(body);
    const hssbem_model *const model = body->model;
    HSB_TRY(hsb_require_galerkin(model, "releasing anchors"));
    HSB_TRY(hsb_check_indices("node", count, nodes, model->node_count));
    bool any = false;
    HSB_TRY(check_releases(body, count, nodes, &any));
    if (!any) {
        return HSSBEM_OK;
    }
    hsb_body_finish(body);
    for (size_t p = 0; p < model->part_count; p++) {
        release_in_part(body, p, count, nodes);
    }
    body->solution.loaded_count = body->previous.loaded_count = model->point_count; /* Their reactions must go. */
    return body_changed(body);
}

hssbem_status hssbem_body_get_anchored(const hssbem_body *body, size_t count, const uint32_t *nodes,
                                       uint8_t *is_anchored)
{
    HSB_REQUIRE(body);
    HSB_TRY(hsb_check_indices("node", count, nodes, body->model->node_count));
    for (size_t i = 0; i < count; i++) {
        HSB_REQUIRE(is_anchored);
        is_anchored[i] = node_is_held(body, nodes[i]);
    }
    return HSSBEM_OK;
}

void hsb_body_restore_anchors(hssbem_body *body)
{
    for (size_t p = 0; p < body->model->part_count; p++) {
        part_support *const support = &body->states[p].support;
        if (support->released_count > 0) {
            memset(support->released, 0, part_anchor_count(support->part) * sizeof(bool));
            support->released_count = 0;
            hsb_support_update(support);
            hsb_operator_restore(&body->galerkin[p].elastic);
        }
    }
}
