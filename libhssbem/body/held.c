/* Whether a part's conditions hold it as a rigid body. */
#include "base/status.h"
#include "body/conditions.h"

/* `back` turns a direction of the world into the body's axes, along which a row's matrices already act. */
static void add_lines(const model_part *part, quaternion back, const constraint_row *row, rigid_stiffness *held)
{
    for (size_t k = 0; k < row->direction_count; k++) {
        const vec3 direction = quaternion_rotate(back, row->directions[k]);
        screw line = {0};
        for (size_t t = 0; t < row->term_count; t++) {
            const vec3 weight =
                row->matrices != NULL ? row->matrices[t].columns[k] : vec3_scale(row->terms[t].weight, direction);
            screw_add_scaled(&line, 1, screw_of_force(part->points[row->terms[t].point - part->first_point], weight));
        }
        hsb_rigid_add_line(held, 1, &line);
    }
}

rigid_modes hsb_loose_motions(const part_support *support, const body_conditions *conditions, quaternion rotation)
{
    const quaternion back = quaternion_inverse(quaternion_product(rotation, support->drift.rotation));
    rigid_stiffness held = {0};
    for (size_t k = support->freedom.free_count; k < RIGID_COUNT; k++) {
        hsb_rigid_add_line(&held, 1, &support->freedom.motions[k]);
    }
    size_t next_test = 8; /* A few rows usually hold it. */
    for (size_t i = 0, count = 0; i < conditions->rows.count; i++) {
        const constraint_row *const row = &conditions->rows.rows[i];
        if (row->law == ROW_UNILATERAL || !part_has_point(support->part, row->terms->point)) {
            continue;
        }
        add_lines(support->part, back, row, &held);
        if (count++ == next_test) {
            if (hsb_rigid_is_held(&held)) {
                return (rigid_modes){0};
            }
            next_test *= 4;
        }
    }
    if (hsb_rigid_is_held(&held)) {
        return (rigid_modes){0};
    }
    rigid_modes loose = hsb_rigid_modes(&held);
    loose.free_count = size_max(loose.free_count, 1);
    return loose;
}

hssbem_status hsb_check_held(const hssbem_model *model, const part_support *support, const body_conditions *conditions,
                             quaternion rotation)
{
    if (support->freedom.free_count == 0) {
        return HSSBEM_OK;
    }
    const rigid_modes loose = hsb_loose_motions(support, conditions, rotation);
    if (loose.free_count == 0) {
        return HSSBEM_OK;
    }
    const char *const piece = model->part_count > 1 ? "piece of the body" : "body";
    const uint32_t node = model->point_nodes[support->part->first_point];
    const vec3 turn = vec3_load(loose.motions[0].at + 3);
    const vec3 axis = quaternion_rotate(quaternion_product(rotation, support->drift.rotation), vec3_unit(turn));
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
