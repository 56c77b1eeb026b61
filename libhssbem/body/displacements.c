/* Finishing a solution: the displacements of all of a part's points, from one product. */
#include "body/operator.h"

static void add_modes(const part_operator *elastic, const part_solution *solution)
{
    double amounts[MAX_VIBRATION_MODES];
    for (size_t k = 0; k < elastic->modes.count; k++) {
        amounts[k] = solution->modes.amplitudes[k] / solution->magnitude;
    }
    hsb_modal_expand(&elastic->modes, amounts, &elastic->free, elastic->image);
}

void hsb_find_displacements(part_operator *elastic, const part_support *support, const part_solution *solution,
                            vec3 *displacements)
{
    const model_part *const part = elastic->part;
    hsb_operator_respond(elastic, hsb_operator_compliance(elastic, solution->is_confined), solution, &elastic->free,
                         OUTPUT_DISPLACEMENTS);
    if (solution->modes.are_used) {
        add_modes(elastic, solution);
    }
    const size_t count = support_free_end(support);
    const point_axes *const axes = elastic->data->axes;
    const uint32_t *const rows = elastic->data->compliance.point_rows;
    const float *const image = elastic->image;
    const double magnitude = solution->magnitude;
    for (size_t point = 0; point < count; point++) {
        displacements[point] = vec3_scale(magnitude, unscale_displacement(&axes[point], image + rows[point]));
    }
    const screw motion = solution->rigid_motion;
    for (size_t point = 0; screw_dot(&motion, &motion) > 0 && point < count; point++) {
        displacements[point] = vec3_add(displacements[point], screw_displacement(&motion, part->points[point]));
    }
    hsb_placement_apply(&solution->place, part, count, displacements);
    for (size_t anchor = 0; anchor < part_anchor_count(part); anchor++) {
        if (!point_is_free(support, part->free_count + anchor)) {
            displacements[part->free_count + anchor] =
                solution->anchors_are_placed ? solution->anchor_displacements[anchor] : (vec3){0, 0, 0};
        }
    }
}
