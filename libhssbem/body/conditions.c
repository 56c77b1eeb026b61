/* What conditions amount to: as rows, and as supports of a rigid body. */
#include "body/conditions.h"

#include "base/small_eigen.h"
#include "base/status.h"

/* A principal stiffness below this share of the largest is rounding error. */
static const double min_stiffness_share = 1e-13;

size_t hsb_spring_rows(const point_condition *on, spring_row rows[3])
{
    const double *const k = on->stiffness;
    double full[9] = {k[0], k[3], k[5], k[3], k[1], k[4], k[5], k[4], k[2]};
    double values[3];
    double vectors[9];
    hsb_small_eigen(matrix_view(full, 3, 3), values, matrix_view(vectors, 3, 3));
    size_t count = 0;
    for (size_t j = 0; j < 3; j++) {
        if (values[j] > min_stiffness_share * values[2]) {
            const vec3 direction = vec3_load(vectors + 3 * j);
            rows[count++] = (spring_row){direction, 1 / values[j], vec3_dot(direction, on->pull) / values[j]};
        }
    }
    return count;
}

/* `back` turns a direction of the world into the part's frame. */
static void add_line(const model_part *part, quaternion back, size_t count, const row_term *terms,
                     rigid_stiffness *held)
{
    screw line = {0};
    for (size_t k = 0; k < count; k++) {
        screw_add_scaled(&line, 1,
                         screw_of_force(part->points[terms[k].point], quaternion_rotate(back, terms[k].weight)));
    }
    hsb_rigid_add_line(held, 1, &line);
}

rigid_modes hsb_loose_motions(const part_conditions *conditions, const row_list *rows, quaternion rotation)
{
    const part_support *const support = &conditions->support;
    const quaternion back = quaternion_inverse(quaternion_product(rotation, support->drift.rotation));
    rigid_stiffness held = {0};
    for (size_t k = support->freedom.free_count; k < RIGID_COUNT; k++) {
        hsb_rigid_add_line(&held, 1, &support->freedom.motions[k]);
    }
    size_t next_test = 8; /* a few points usually settle it */
    for (size_t i = 0; i < conditions->count; i++) {
        const point_condition *const on = &conditions->points[i];
        if ((on->flags & HAS_DISPLACEMENT) != 0) {
            hsb_rigid_add_pin(&held, support->part->points[on->point]);
        } else if ((on->flags & HAS_SPRING) != 0) {
            spring_row springs[3];
            for (size_t j = 0, count = hsb_spring_rows(on, springs); j < count; j++) {
                add_line(support->part, back, 1, &(row_term){on->point, springs[j].direction}, &held);
            }
        }
        if (i == next_test) {
            if (hsb_rigid_is_held(&held)) {
                return (rigid_modes){0};
            }
            next_test *= 4;
        }
    }
    for (const row_condition *row = rows->rows; row < rows->rows + rows->count; row++) {
        if (row->part == conditions->part) {
            add_line(support->part, back, row->term_count, rows->terms + row->first_term, &held);
        }
    }
    if (hsb_rigid_is_held(&held)) {
        return (rigid_modes){0};
    }
    rigid_modes loose = hsb_rigid_modes(&held);
    loose.free_count = size_max(loose.free_count, 1);
    return loose;
}

hssbem_status hsb_check_held(const hssbem_model *model, const part_conditions *conditions, const row_list *rows,
                             quaternion rotation)
{
    if (conditions->support.freedom.free_count == 0) {
        return HSSBEM_OK;
    }
    const rigid_modes loose = hsb_loose_motions(conditions, rows, rotation);
    if (loose.free_count == 0) {
        return HSSBEM_OK;
    }
    const char *const piece = model->part_count > 1 ? "piece of the body" : "body";
    const uint32_t node = model->point_nodes[conditions->support.part->first_point];
    const vec3 turn = vec3_load(loose.motions[0].at + 3);
    const vec3 axis =
        quaternion_rotate(quaternion_product(rotation, conditions->support.drift.rotation), vec3_unit(turn));
    const char *const cure = "anchor it, hold it by springs or displacements at three or more nodes that are not in "
                             "line, or call hssbem_body_set_free_motions_held";
    if (loose.free_count == 1 && vec3_length(turn) > 0.1) {
        return HSB_FAIL(HSSBEM_ERROR_UNCONSTRAINED,
                        "the %s that has node %u is free to spin about an axis along (%.3g, %.3g, %.3g): %s", piece,
                        node, axis.x, axis.y, axis.z, cure);
    }
    return HSB_FAIL(HSSBEM_ERROR_UNCONSTRAINED,
                    "the %s that has node %u is free to drift or spin, in %zu of its 6 rigid motions: %s", piece, node,
                    loose.free_count, cure);
}
