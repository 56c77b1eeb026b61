/* Reading the solution, and finishing it when it is first read. */
#include <string.h>

#include "base/status.h"
#include "base/system/traps.h"
#include "body/body.h"
#include "hssbem/vibration.h"

const body_solution *hsb_body_solution(const hssbem_body *body)
{
    return &body->solution;
}

static const vec3 *finish_displacements(hssbem_body *body, body_solution *solution)
{
    if (!solution->has_displacements) {
        body->method->find_displacements(body, solution);
        for (size_t i = 0; i < solution->pinned_count; i++) {
            solution->displacements[solution->pinned[i].point] = solution->pinned[i].displacement;
        }
        solution->has_displacements = true;
    }
    return solution->displacements;
}

const vec3 *hsb_body_finish_displacements(hssbem_body *body)
{
    return finish_displacements(body, &body->solution);
}

void hsb_body_finish_reactions(hssbem_body *body)
{
    if (!body->solution.has_reactions) {
        body->method->find_reactions(body, &body->solution);
        body->solution.has_reactions = true;
    }
}

/* The displacements that the last step started from. After a static solve they are the present ones. */
static const vec3 *finish_start(hssbem_body *body)
{
    return finish_displacements(body, body->solution.seconds > 0 ? &body->previous : &body->solution);
}

void hsb_body_finish(hssbem_body *body)
{
    hsb_body_finish_displacements(body);
    hsb_body_finish_reactions(body);
    finish_start(body);
}

/* A vertex that no triangle uses stays at rest. */
static inline vec3 value_at(const hssbem_model *model, const vec3 *values, size_t node)
{
    return model->node_points[node] != HSB_NONE ? values[model->node_points[node]] : (vec3){0, 0, 0};
}

hssbem_status hssbem_body_get_displacements(hssbem_body *body, size_t node_count, double *xyz)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(body);
    HSB_REQUIRE(xyz);
    HSB_TRY(hsb_check_node_count(body->model, node_count));
    static const vec3 at_rest = {0, 0, 0};
    const uint32_t *const points = body->model->node_points;
    const vec3 *const displacements = hsb_body_finish_displacements(body);
    for (size_t node = 0; node < node_count; node++) {
        memcpy(xyz + 3 * node, points[node] != HSB_NONE ? &displacements[points[node]] : &at_rest, sizeof(vec3));
    }
    return HSSBEM_OK;
}

hssbem_status hssbem_body_get_node_displacements(hssbem_body *body, size_t count, const uint32_t *nodes, double *xyz)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(body);
    HSB_TRY(hsb_check_indices("node", count, nodes, body->model->node_count));
    for (size_t i = 0; i < count; i++) {
        HSB_REQUIRE(xyz);
        vec3_store(value_at(body->model, hsb_body_finish_displacements(body), nodes[i]), xyz + 3 * i);
    }
    return HSSBEM_OK;
}

hssbem_status hssbem_body_get_velocities(hssbem_body *body, size_t node_count, double *xyz)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(body);
    HSB_REQUIRE(xyz);
    HSB_TRY(hsb_check_node_count(body->model, node_count));
    const vec3 *const start = finish_start(body);
    const vec3 *const end = hsb_body_finish_displacements(body);
    const double rate = body->solution.seconds > 0 ? 1 / body->solution.seconds : 0;
    for (size_t node = 0; node < node_count; node++) {
        const vec3 moved = vec3_sub(value_at(body->model, end, node), value_at(body->model, start, node));
        vec3_store(vec3_scale(rate, moved), xyz + 3 * node);
    }
    return HSSBEM_OK;
}

/* Of the copies of a vertex along a seam, the first reports the force. */
static vec3 force_on(const hssbem_body *body, size_t node)
{
    const uint32_t point = body->model->node_points[node];
    return point != HSB_NONE && body->model->point_nodes[point] == node ? body->solution.forces[point]
                                                                        : (vec3){0, 0, 0};
}

hssbem_status hssbem_body_get_forces(hssbem_body *body, size_t node_count, double *xyz)
{
    HSB_MASK_TRAPS;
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
    HSB_MASK_TRAPS;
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
    HSB_TRY(hsb_require_galerkin(body->model, "a row"));
    const size_t solved = body->work.row_force_count;
    if (first > solved || count > solved - first) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "%zu rows from row %zu on are out of range: the last solve had %zu",
                        count, first, solved);
    }
    if (count > 0) {
        HSB_REQUIRE(forces);
        memcpy(forces, body->work.row_forces + first, count * sizeof(double));
    }
    return HSSBEM_OK;
}

hssbem_status hssbem_body_get_convergence(const hssbem_body *body, size_t *iterations, double *error)
{
    HSB_REQUIRE(body);
    if (iterations != NULL) {
        *iterations = body->solution.reached.iterations;
    }
    if (error != NULL) {
        *error = body->solution.reached.error;
    }
    return HSSBEM_OK;
}

int hssbem_body_has_converged(const hssbem_body *body)
{
    return body != NULL && body->solution.reached.has_converged;
}

hssbem_status hssbem_body_copy_answer(hssbem_body *body, hssbem_body *snapshot)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(body);
    HSB_REQUIRE(snapshot);
    if (snapshot == body || snapshot->model != body->model) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "a snapshot must be another body of the same model");
    }
    const size_t row_count = body->work.row_force_count;
    if (row_count > snapshot->work.conditions.capacity.rows) {
        return HSB_FAIL(HSSBEM_ERROR_CAPACITY,
                        "the snapshot has room for %zu rows, not %zu: call hssbem_body_reserve_rows on it too",
                        snapshot->work.conditions.capacity.rows, row_count);
    }
    hsb_body_finish(body);
    hsb_solution_copy(&body->solution, &snapshot->solution);
    if (body->solution.seconds > 0) {
        memcpy(snapshot->previous.displacements, body->previous.displacements, body->model->point_count * sizeof(vec3));
        snapshot->previous.has_displacements = true;
    }
    snapshot->work.row_force_count = row_count;
    memcpy(snapshot->work.row_forces, body->work.row_forces, row_count * sizeof(double));
    return body_changed(snapshot);
}
