/* Reading the answer of the last solve, and finishing it when it is first read. */
#include <string.h>

#include "base/status.h"
#include "body/body.h"

void hsb_body_finish_displacements(hssbem_body *body)
{
    body_answer *const answer = &body->answer;
    if (answer->has_displacements) {
        return;
    }
    for (size_t p = 0; p < body->model->part_count; p++) {
        const model_part *const part = &body->model->parts[p];
        vec3 *const displacements = answer->displacements + part->first_point;
        memset(displacements + part->free_count, 0, (part->point_count - part->free_count) * sizeof(vec3));
        body->method->find_displacements(body->solvers[p], displacements);
    }
    for (size_t i = 0; i < answer->pinned_count; i++) {
        answer->displacements[answer->pinned[i].point] = answer->pinned[i].displacement;
    }
    answer->has_displacements = true;
}

void hsb_body_finish_reactions(hssbem_body *body)
{
    if (body->answer.is_warped) {
        hsb_body_finish_displacements(body);
    }
    for (size_t p = 0; !body->answer.has_reactions && p < body->model->part_count; p++) {
        const model_part *const part = &body->model->parts[p];
        if (part->free_count < part->point_count) {
            body->method->find_reactions(body->solvers[p], body->answer.displacements + part->first_point,
                                         body->answer.forces + part->first_point);
        }
    }
    body->answer.has_reactions = true;
}

void hsb_body_finish(hssbem_body *body)
{
    hsb_body_finish_displacements(body);
    hsb_body_finish_reactions(body);
}

hssbem_status hssbem_body_get_displacements(hssbem_body *body, size_t node_count, double *xyz)
{
    HSB_REQUIRE(body);
    HSB_REQUIRE(xyz);
    HSB_TRY(hsb_check_node_count(body->model, node_count));
    hsb_body_finish_displacements(body);
    static const vec3 at_rest = {0, 0, 0};
    const uint32_t *const points = body->model->node_points;
    const vec3 *const displacements = body->answer.displacements;
    for (size_t node = 0; node < node_count; node++) {
        memcpy(xyz + 3 * node, points[node] != HSB_NONE ? &displacements[points[node]] : &at_rest, sizeof(vec3));
    }
    return HSSBEM_OK;
}

/* Of the copies of a vertex along a seam, the first reports the force. */
static vec3 force_on(const hssbem_body *body, size_t node)
{
    const uint32_t point = body->model->node_points[node];
    return point != HSB_NONE && body->model->point_nodes[point] == node ? body->answer.forces[point] : (vec3){0, 0, 0};
}

hssbem_status hssbem_body_get_forces(hssbem_body *body, size_t node_count, double *xyz)
{
    HSB_REQUIRE(body);
    HSB_REQUIRE(xyz);
    HSB_TRY(hsb_check_node_count(body->model, node_count));
    hsb_body_finish_reactions(body);
    for (size_t node = 0; node < node_count; node++) {
        vec3_store(force_on(body, node), xyz + 3 * node);
    }
    return HSSBEM_OK;
}

hssbem_status hssbem_body_get_node_forces(hssbem_body *body, size_t count, const uint32_t *nodes, double *xyz)
{
    HSB_REQUIRE(body);
    HSB_TRY(hsb_check_indices("node", count, nodes, body->model->node_count));
    for (size_t i = 0; i < count; i++) {
        HSB_REQUIRE(xyz);
        if (model_node_is_anchor(body->model, nodes[i])) {
            hsb_body_finish_reactions(body);
        }
        vec3_store(force_on(body, nodes[i]), xyz + 3 * i);
    }
    return HSSBEM_OK;
}

hssbem_status hssbem_body_get_row_forces(const hssbem_body *body, size_t first, size_t count, double *forces)
{
    HSB_REQUIRE(body);
    HSB_TRY(hsb_body_require_rows(body, "a row"));
    if (first > body->answer.row_count || count > body->answer.row_count - first) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "%zu rows from row %zu on are out of range: the last solve had %zu",
                        count, first, body->answer.row_count);
    }
    if (count > 0) {
        HSB_REQUIRE(forces);
        memcpy(forces, body->room.forces + first, count * sizeof(double));
    }
    return HSSBEM_OK;
}

hssbem_status hssbem_body_get_convergence(const hssbem_body *body, size_t *iterations, double *error)
{
    HSB_REQUIRE(body);
    if (iterations != NULL) {
        *iterations = body->answer.reached.iterations;
    }
    if (error != NULL) {
        *error = body->answer.reached.error;
    }
    return HSSBEM_OK;
}

hssbem_status hssbem_body_copy_answer(hssbem_body *body, hssbem_body *snapshot)
{
    HSB_REQUIRE(body);
    HSB_REQUIRE(snapshot);
    if (snapshot == body || snapshot->model != body->model) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "a snapshot must be another body of the same model");
    }
    const body_answer *const from = &body->answer;
    if (from->row_count > snapshot->room.size.rows) {
        return HSB_FAIL(HSSBEM_ERROR_CAPACITY,
                        "the snapshot has room for %zu rows, not %zu: call hssbem_body_reserve_rows on it too",
                        snapshot->room.size.rows, from->row_count);
    }
    hsb_body_finish(body);
    body_answer *const to = &snapshot->answer;
    const size_t bytes = body->model->point_count * sizeof(vec3);
    *to = (body_answer){.displacements = memcpy(to->displacements, from->displacements, bytes),
                        .forces = memcpy(to->forces, from->forces, bytes),
                        .has_displacements = true,
                        .has_reactions = true,
                        .reached = from->reached,
                        .pinned = to->pinned,
                        .loaded_count = SIZE_MAX,
                        .row_count = from->row_count};
    memcpy(snapshot->room.forces, body->room.forces, from->row_count * sizeof(double));
    for (size_t p = 0; body->method->has_rows && p < body->model->part_count; p++) {
        hsb_galerkin_copy_answer(body->solvers[p], snapshot->solvers[p]);
    }
    snapshot->is_solved = false;
    return HSSBEM_OK;
}
