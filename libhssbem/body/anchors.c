/* Releasing anchors, and making them hold again. */
#include <string.h>

#include "base/status.h"
#include "body/body.h"
#include "body/galerkin/release.h"
#include "hssbem/motion.h"

enum { MAX_RELEASES = 10000 }; /* their dense factor then takes 3.6 GB */

hssbem_status hssbem_body_reserve_releases(hssbem_body *body, size_t count)
{
    HSB_REQUIRE(body);
    HSB_TRY(hsb_body_require_rows(body, "releasing anchors"));
    const hssbem_model *const model = body->model;
    count = size_min(count, model->anchor_count);
    if (count > MAX_RELEASES) {
        return HSB_FAIL(HSSBEM_ERROR_CAPACITY, "%zu released anchors are past the limit of %d", count, MAX_RELEASES);
    }
    if (count <= body->release_capacity) {
        return HSSBEM_OK;
    }
    arena memory = {0};
    anchor_release **const made = HSB_ALLOCATE(&memory, model->part_count, anchor_release *);
    for (size_t p = 0; made != NULL && p < model->part_count; p++) {
        made[p] = hsb_release_allocate(
            body->solvers[p], size_min(count, model->parts[p].point_count - model->parts[p].free_count), &memory);
    }
    const hssbem_status status = hsb_arena_status(&memory);
    if (status != HSSBEM_OK) {
        hsb_arena_free(&memory);
        return status;
    }
    hsb_arena_commit(&memory);
    hsb_body_finish(body);
    for (size_t p = 0; p < model->part_count; p++) {
        galerkin_solver *const s = body->solvers[p];
        s->release = made[p];
        if (s->support->released_count > 0) {
            hsb_release_update(s);
        }
    }
    hsb_arena_free(&body->release_memory);
    body->release_memory = memory;
    body->release_capacity = count;
    return HSSBEM_OK;
}

static bool *released_flag(const hssbem_body *body, uint32_t point)
{
    const part_support *const support = &body->conditions[body->model->point_parts[point]].support;
    return &support->released[point - support->part->first_point - support->part->free_count];
}

/* A node that is listed twice is counted twice, but no more are counted than there are anchors. */
static hssbem_status check_releases(const hssbem_body *body, size_t count, const uint32_t *nodes, bool *any)
{
    const hssbem_model *const model = body->model;
    size_t total = 0;
    for (size_t i = 0; i < count; i++) {
        if (model_node_is_anchor(model, nodes[i]) && body_point_is_held(body, model->node_points[nodes[i]])) {
            HSB_TRY(
                hsb_require_firm_anchors(model, model->point_parts[model->node_points[nodes[i]]], "releasing anchors"));
            total++;
        }
    }
    *any = total > 0;
    for (size_t p = 0; p < model->part_count; p++) {
        total += body->conditions[p].support.released_count;
    }
    if (size_min(total, model->anchor_count) > body->release_capacity) {
        return HSB_FAIL(
            HSSBEM_ERROR_CAPACITY,
            "there is room for %zu released anchors, not %zu: call hssbem_body_reserve_releases ahead of the frame",
            body->release_capacity, total);
    }
    return HSSBEM_OK;
}

hssbem_status hssbem_body_release_anchors(hssbem_body *body, size_t count, const uint32_t *nodes)
{
    HSB_REQUIRE(body);
    HSB_TRY(hsb_body_require_rows(body, "releasing anchors"));
    const hssbem_model *const model = body->model;
    HSB_TRY(hsb_check_indices("node", count, nodes, model->node_count));
    bool any = false;
    HSB_TRY(check_releases(body, count, nodes, &any));
    if (!any) {
        return HSSBEM_OK;
    }
    hsb_body_finish(body);
    for (size_t p = 0; p < model->part_count; p++) {
        part_support *const support = &body->conditions[p].support;
        const size_t before = support->released_count;
        for (size_t i = 0; i < count; i++) {
            const uint32_t point = model->node_points[nodes[i]];
            if (point != HSB_NONE && model->point_parts[point] == p && body_point_is_held(body, point)) {
                *released_flag(body, point) = true;
                support->released_count++;
            }
        }
        if (support->released_count > before) {
            hsb_support_update(support);
            hsb_release_update(body->solvers[p]);
        }
    }
    body->answer.loaded_count = SIZE_MAX; /* their reactions must go */
    body->is_solved = false;
    return HSSBEM_OK;
}

void hsb_body_restore_anchors(hssbem_body *body)
{
    for (size_t p = 0; p < body->model->part_count; p++) {
        part_support *const support = &body->conditions[p].support;
        if (support->released_count == 0) {
            continue;
        }
        hsb_body_finish(body);
        memset(support->released, 0, (support->part->point_count - support->part->free_count) * sizeof(bool));
        support->released_count = 0;
        hsb_support_update(support);
        hsb_support_rest(support);
        hsb_release_forget(body->solvers[p]);
        body->is_solved = false;
    }
}
