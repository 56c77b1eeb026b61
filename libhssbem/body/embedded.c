/* Keeping embedded points, and turning their rows with the material. */
#include "body/embedded.h"

#include <string.h>

#include "body/solve/pass.h"
#include "model/hidden.h"

hssbem_status hsb_body_reserve_embedded(hssbem_body *body, size_t rows, size_t weight_count)
{
    return hsb_body_reserve(body, (condition_capacity){rows, 3 * weight_count}, 0);
}

hssbem_status hsb_body_check_embedded(const hssbem_body *body, size_t count, size_t weight_count, const char *cure)
{
    return hsb_conditions_check_capacity(&body->work.conditions, 3 * count, 3 * weight_count, cure);
}

void hsb_body_add_embedded(hssbem_body *body, const embedded_point *point, double compliance, vec3 target)
{
    body_conditions *const conditions = &body->work.conditions;
    const model_part *const part = &body->model->parts[point->part];
    memcpy(conditions->case_offsets + conditions->embedded_count * conditions->case_count, point->case_offsets,
           part->galerkin->cases.count * sizeof(vec3));
    conditions->embedded[conditions->embedded_count++] =
        (embedded_row){(uint32_t)conditions->rows.count, point->nearest_point, point->position, target};
    constraint_row *const row = hsb_conditions_add_numbered(conditions, point->nearest_point, 3,
                                                            mat3_identity().columns, (uint32_t)point->count);
    row_set_isotropic(row, target, compliance);
    row->matrices =
        memcpy(conditions->matrices + conditions->matrix_count, point->weights, point->count * sizeof(mat3));
    conditions->matrix_count += point->count;
    for (size_t i = 0; i < point->count; i++) {
        row->terms[i] = (row_term){.point = (uint32_t)part->first_point + point->points[i], .weight = 1};
    }
    body_changed(body);
}

void hsb_body_set_unit_case(hssbem_body *body, size_t part, size_t load_case)
{
    const double size = body->model->parts[part].size;
    const double load = body_shear_modulus(body) / size;
    if (load_case < GRAVITY_CASE_COUNT) {
        body->settings.density = 1;
        body->settings.gravity = vec3_scale(load / size, mat3_identity().columns[load_case]);
    } else {
        body->states[part].pressures[load_case - GRAVITY_CASE_COUNT] = load;
    }
    body_changed(body);
}

/* What the load cases move a point by that is turned so, along its own axes. */
static vec3 case_offset(const part_pass *pass, const vec3 *offsets, const mat3 *rotation)
{
    const double *const amounts = pass->cases.amounts;
    const vec3 weight = mat3_apply_transposed(rotation, vector_in_world(&pass->place, vec3_load(amounts)));
    vec3 sum = {0, 0, 0};
    for (size_t j = 0; j < pass->data->cases.count; j++) {
        sum = vec3_add_scaled(sum, j < GRAVITY_CASE_COUNT ? vec3_component(weight, j) : amounts[j], offsets[j]);
    }
    return sum;
}

/* The weights E hold along axes that turn with the point by R. With the arms from it to the others, its displacement
 * is R times the offset plus the sum of  E' (R' (displacement + arm) - arm).  In one material the arms add up to
 * nothing. */
static void turn_row(const part_pass *pass, const embedded_row *point, const vec3 *offsets, constraint_row *row)
{
    const model_part *const part = pass->part;
    const mat3 rotation = pass_rotation(pass, point->nearest_point);
    vec3 offset = case_offset(pass, offsets, &rotation);
    for (size_t t = 0; part->hidden != NULL && t < row->term_count; t++) {
        const vec3 position = part->points[row->terms[t].point - part->first_point];
        const vec3 arm = vec3_scale(part->size, vec3_sub(position, point->position));
        offset = vec3_add(
            offset, mat3_apply_transposed(&row->matrices[t], vec3_sub(mat3_apply_transposed(&rotation, arm), arm)));
    }
    memcpy(row->directions, rotation.columns, sizeof row->directions);
    vec3_store(vec3_sub(mat3_apply_transposed(&rotation, point->target), offset), row->targets);
}

void hsb_pass_turn_embedded(const part_pass *pass)
{
    const body_conditions *const conditions = pass->conditions;
    for (size_t i = 0; i < conditions->embedded_count; i++) {
        constraint_row *const row = &conditions->rows.rows[conditions->embedded[i].row];
        if (part_has_point(pass->part, row->terms->point)) {
            turn_row(pass, &conditions->embedded[i], conditions->case_offsets + i * conditions->case_count, row);
        }
    }
}
