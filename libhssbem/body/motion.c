/* What a solution tells of rotation and vibration. */
#include "hssbem/motion.h"

#include "base/status.h"
#include "base/system/traps.h"
#include "body/body.h"
#include "hssbem/vibration.h"
#include "model/vibration.h"

static mat3 rotation_at(const hssbem_body *body, uint32_t point)
{
    if (point == HSB_NONE) {
        return mat3_identity();
    }
    const uint32_t p = body->model->point_parts[point];
    const model_part *const part = &body->model->parts[p];
    const size_t own = point - part->first_point;
    return hsb_placement_rotation(&body->solution.parts[p].place, point_blend_of(part->galerkin, own));
}

hssbem_status hssbem_body_get_rotations(const hssbem_body *body, size_t count, const uint32_t *nodes, double *matrices)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(body);
    HSB_TRY(hsb_require_galerkin(body->model, "a rotation"));
    HSB_TRY(hsb_check_indices("node", count, nodes, body->model->node_count));
    for (size_t i = 0; i < count; i++) {
        HSB_REQUIRE(matrices);
        const mat3 rotation = rotation_at(body, body->model->node_points[nodes[i]]);
        for (size_t k = 0; k < 9; k++) {
            matrices[9 * i + k] = vec3_component(rotation.columns[k % 3], k / 3);
        }
    }
    return HSSBEM_OK;
}

hssbem_status hssbem_body_get_mode_amplitudes(const hssbem_body *body, size_t count, double *amplitudes)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(body);
    HSB_TRY(hsb_check_mode_count(body->model, count));
    for (size_t k = 0; k < count; k++) {
        HSB_REQUIRE(amplitudes);
        const mode_place place = body->model->modes[k];
        const modal_solution *const modes = &body->solution.parts[place.part].modes;
        const double reach = body->model->parts[place.part].galerkin->facts[place.mode].reach;
        amplitudes[k] = modes->are_used ? modes->transients[place.mode] * reach : 0;
    }
    return HSSBEM_OK;
}

static void remove_modes(const model_part *part, size_t count, part_solution *solution, vec3 *displacements)
{
    for (size_t point = 0; point < part->free_count; point++) {
        vec3 sum = {0, 0, 0};
        for (size_t k = 0; k < count; k++) {
            sum = vec3_add_scaled(sum, solution->modes.transients[k], mode_displacement(part->galerkin, k, point));
        }
        displacements[point] = vec3_sub(displacements[point], vector_in_world(&solution->place, sum));
    }
    for (size_t k = 0; k < count; k++) {
        solution->modes.transients[k] = 0;
    }
    solution->has_linear_state = false;
}

hssbem_status hssbem_body_remove_modes(hssbem_body *body, size_t count)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(body);
    const hssbem_model *const model = body->model;
    HSB_TRY(hsb_check_mode_count(model, count));
    hsb_body_finish_displacements(body);
    hsb_body_finish_reactions(body);
    for (size_t p = 0; count > 0 && p < model->part_count; p++) {
        size_t own_count = 0;
        for (size_t k = 0; k < count; k++) {
            own_count += model->modes[k].part == p;
        }
        if (own_count > 0 && body->solution.parts[p].modes.are_used) {
            remove_modes(&model->parts[p], own_count, &body->solution.parts[p],
                         body->solution.displacements + model->parts[p].first_point);
        }
    }
    return HSSBEM_OK;
}
