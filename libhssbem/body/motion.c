/* What an answer tells of rotation and vibration. */
#include "hssbem/motion.h"

#include <string.h>

#include "base/status.h"
#include "body/body.h"
#include "hssbem/vibration.h"
#include "model/vibration.h"

static mat3 rotation_at(const hssbem_body *body, uint32_t point)
{
    if (point == HSB_NONE) {
        return mat3_identity();
    }
    const galerkin_solver *const s = body->solvers[body->model->point_parts[point]];
    const size_t own = point - s->part->first_point;
    return placement_rotation(&s->answer.place, &s->data->regions.blends[own], s->part->points[own]);
}

hssbem_status hssbem_body_get_rotations(const hssbem_body *body, size_t count, const uint32_t *nodes, double *matrices)
{
    HSB_REQUIRE(body);
    HSB_TRY(hsb_body_require_rows(body, "a rotation"));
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

static double transient_of(const hssbem_body *body, mode_place place)
{
    const galerkin_solver *const s = body->solvers[place.part];
    return s->answer.has_extra ? s->answer.transient[place.mode] : 0;
}

hssbem_status hssbem_body_get_mode_amplitudes(const hssbem_body *body, size_t count, double *amplitudes)
{
    HSB_REQUIRE(body);
    HSB_TRY(hsb_check_mode_count(body->model, count));
    for (size_t k = 0; k < count; k++) {
        HSB_REQUIRE(amplitudes);
        const mode_place place = body->model->modes[k];
        amplitudes[k] = transient_of(body, place) * body->model->parts[place.part].galerkin->facts[place.mode].reach;
    }
    return HSSBEM_OK;
}

hssbem_status hssbem_body_remove_modes(hssbem_body *body, size_t count)
{
    HSB_REQUIRE(body);
    HSB_TRY(hsb_check_mode_count(body->model, count));
    hsb_body_finish(body);
    for (size_t p = 0; count > 0 && p < body->model->part_count; p++) {
        galerkin_solver *const s = body->solvers[p];
        size_t own_count = 0;
        for (size_t k = 0; s->answer.has_extra && k < count; k++) {
            own_count += body->model->modes[k].part == p;
        }
        for (size_t point = 0; own_count > 0 && point < s->part->free_count; point++) {
            vec3 sum = {0, 0, 0};
            for (size_t k = 0; k < own_count; k++) {
                sum = vec3_add_scaled(sum, s->answer.transient[k], mode_displacement(s->data, k, point));
            }
            vec3 *const moved = &body->answer.displacements[s->part->first_point + point];
            *moved = vec3_sub(*moved, vector_in_world(&s->answer.place, sum));
        }
        for (size_t k = 0; k < own_count; k++) {
            s->answer.extra[k] -= s->answer.transient[k];
            s->answer.transient[k] = 0;
        }
        s->has_strained = false;
    }
    return HSSBEM_OK;
}
