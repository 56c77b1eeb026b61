/* Releasing on purpose: ties by number, and ties and anchors near a tool. */
#include "base/status.h"
#include "base/system/traps.h"
#include "hssbem/motion.h"
#include "scene/ties/ties.h"

/* The shortest stride along a tie, as a share of its length. It bounds the work where a tie grazes the tool. */
static const double MIN_STRIDE = 1.0 / 256;
/* Anchors are released this many at a time, from a list on the stack. */
enum { ANCHOR_BATCH = 256 };

hssbem_status hssbem_ties_release(hssbem_ties *ties, size_t count, const uint32_t *indices)
{
    HSB_REQUIRE(ties);
    HSB_TRY(hsb_check_indices("tie", count, indices, ties->count));
    for (size_t i = 0; i < count; i++) {
        if (ties->all[indices[i]].state == HSSBEM_TIE_INTACT) {
            hsb_tie_part(ties, &ties->all[indices[i]], HSSBEM_TIE_RELEASED);
        }
    }
    return HSSBEM_OK;
}

static hssbem_status check_cautery(const hssbem_tool *tool, size_t part, double distance)
{
    HSB_TRY(hsb_check_tool_part(tool, part));
    if (!(distance >= 0)) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the distance is %g; it must not be negative", distance);
    }
    return HSSBEM_OK;
}

/* Walks along the segment in strides that cannot step over the tool. */
static bool passes_near(const tool_part *part, vec3 start, vec3 end, double distance)
{
    const vec3 span = vec3_sub(end, start);
    const double length = vec3_length(span);
    double share = 0;
    for (;;) {
        const double clearance = tool_part_measure(part, vec3_add_scaled(start, share, span)).distance - distance;
        if (!(clearance > 0 && clearance <= (1 - share) * length)) {
            return clearance <= 0;
        }
        share = fmin(1, share + fmax(clearance / length, MIN_STRIDE));
    }
}

hssbem_status hssbem_ties_release_near(hssbem_ties *ties, const hssbem_tool *tool, size_t part, double distance,
                                       size_t *released)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(ties);
    HSB_REQUIRE(tool);
    HSB_TRY(check_cautery(tool, part, distance));
    const hssbem_scene *const scene = ties->member.scene;
    const size_t before = ties->intact_count;
    for (size_t i = 0; i < ties->count; i++) {
        tie *const one = &ties->all[i];
        tie_finish_displacements(scene, one);
        if (one->state == HSSBEM_TIE_INTACT && passes_near(&tool->parts[part], tie_end_position(scene, one, 0),
                                                           tie_end_position(scene, one, 1), distance)) {
            hsb_tie_part(ties, one, HSSBEM_TIE_RELEASED);
        }
    }
    if (released != NULL) {
        *released = before - ties->intact_count;
    }
    return HSSBEM_OK;
}

static bool is_burnt(const hssbem_body *body, uint32_t node, const tool_part *part, double distance)
{
    const body_solution *const solution = hsb_body_solution(body);
    const hssbem_model *const model = solution->model;
    const uint32_t point = model->node_points[node];
    if (point == HSB_NONE || model->point_nodes[point] != node || !hsb_body_point_is_held(body, point)) {
        return false;
    }
    const vec3 position = vec3_add(model->node_positions[node], solution->displacements[point]);
    return tool_part_measure(part, position).distance <= distance;
}

/* Counts the anchors that would be released, and refuses now what would stop a later batch. */
static hssbem_status count_burnt(const hssbem_body *body, const tool_part *part, double distance, size_t *count)
{
    const hssbem_model *const model = hssbem_body_model(body);
    const size_t spare = hsb_body_spare_releases(body);
    for (size_t i = 0; i < model->anchor_count; i++) {
        const uint32_t node = model->anchors[i];
        if (is_burnt(body, node, part, distance)) {
            HSB_TRY(hsb_require_firm_anchors(model, model->point_parts[model->node_points[node]], "releasing anchors"));
            ++*count;
        }
    }
    if (*count > spare) {
        return HSB_FAIL(HSSBEM_ERROR_CAPACITY,
                        "%zu anchors are near the tool, but there is room to release %zu more: call "
                        "hssbem_body_reserve_releases ahead of the frame",
                        *count, spare);
    }
    return HSSBEM_OK;
}

hssbem_status hssbem_body_release_anchors_near(hssbem_body *body, const hssbem_tool *tool, size_t part, double distance,
                                               size_t *released)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(body);
    HSB_REQUIRE(tool);
    HSB_TRY(check_cautery(tool, part, distance));
    const hssbem_model *const model = hssbem_body_model(body);
    HSB_TRY(hsb_require_galerkin(model, "releasing anchors"));
    hsb_body_finish_displacements(body);
    size_t count = 0;
    HSB_TRY(count_burnt(body, &tool->parts[part], distance, &count));
    for (size_t next = 0; next < model->anchor_count && count > 0;) {
        uint32_t batch[ANCHOR_BATCH];
        size_t size = 0;
        for (; next < model->anchor_count && size < ANCHOR_BATCH; next++) {
            batch[size] = model->anchors[next];
            size += is_burnt(body, batch[size], &tool->parts[part], distance);
        }
        HSB_TRY(hssbem_body_release_anchors(body, size, batch));
    }
    if (released != NULL) {
        *released = count;
    }
    return HSSBEM_OK;
}
