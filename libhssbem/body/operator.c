/* Putting a part's compliance together. */
#include "body/operator.h"

#include "base/status.h"
#include "compliance/confined.h"
#include "compliance/packed.h"
#include "model/hidden.h"

static compliance_operator *allocate_packed(const model_part *part, arena *owner)
{
    return hsb_packed_compliance(&part->galerkin->compliance, &part->galerkin->anchor_block, part->free_count, owner);
}

hssbem_status hsb_operator_create(const model_part *part, arena *owner, part_operator *made)
{
    const galerkin_operator *const data = part->galerkin;
    const packed_hss *const layout = &data->compliance;
    *made = (part_operator){.part = part,
                            .data = data,
                            .packed = allocate_packed(part, owner),
                            .array = HSB_FOR_TARGET(hsb_array_kernels, hsb_cpu_target()),
                            .modes = hsb_modal_basis(data->mode_count, layout->padded_rows, data->modes, owner),
                            .cells = hsb_cells_allocate(part, owner),
                            .free = hsb_leaf_set_allocate(layout, owner),
                            .anchors = hsb_leaf_set_allocate(layout, owner),
                            .everywhere = hsb_leaf_set_allocate(layout, owner),
                            .scratch_leaves = hsb_leaf_set_allocate(layout, owner),
                            .trial = HSB_ALLOCATE(owner, layout->padded_rows, float),
                            .turned_trial = HSB_ALLOCATE(owner, layout->padded_rows, float),
                            .image = HSB_ALLOCATE(owner, layout->padded_rows, float),
                            .anchor_image = HSB_ALLOCATE(owner, layout->padded_rows, float)};
    made->modal = hsb_modal_compliance(&made->modes, owner);
    if (data->pressure != NULL) {
        made->confined =
            hsb_confined_compliance(made->packed, layout->padded_rows, data->pressure, data->pressure_response, owner);
    }
    HSB_TRY(hsb_arena_status(owner));
    for (size_t point = 0; point < part->point_count; point++) {
        leaf_set_add(point < part->free_count ? &made->free : &made->anchors, point);
        leaf_set_add(&made->everywhere, point);
    }
    if (part_has_finite_strain(part)) {
        hsb_cells_take_model(&made->cells, part);
    }
    return HSSBEM_OK;
}

compliance_operator *hsb_operator_compliance(part_operator *elastic, bool is_confined)
{
    return elastic->is_relieved    ? &elastic->release.relieved.base
           : elastic->has_released ? released_as_compliance(elastic->release.released)
           : is_confined           ? elastic->confined
                                   : elastic->packed;
}

const float *hsb_operator_case_answers(part_operator *elastic)
{
    const load_cases *const cases = &elastic->data->cases;
    if (!elastic->has_released) {
        return cases->answers;
    }
    for (size_t j = 0; !elastic->has_case_answers && j < cases->count; j++) {
        const size_t first = j * elastic->data->compliance.padded_rows;
        hsb_released_adapt(elastic->release.released, &elastic->everywhere, cases->answers + first,
                           elastic->release.case_answers + first);
    }
    elastic->has_case_answers = true;
    return elastic->release.case_answers;
}

void hsb_operator_respond(part_operator *elastic, compliance_operator *through, const part_solution *solution,
                          const leaf_set *targets, compliance_output output)
{
    compliance_plan(through, &solution->loaded, targets, output);
    compliance_apply(through, solution->load, elastic->image);
    for (size_t j = 0; j < elastic->data->cases.count; j++) {
        const float amount = (float)(solution->case_amounts[j] / solution->magnitude);
        if (amount == 0) {
            continue;
        }
        const float *const answer = hsb_operator_case_answers(elastic) + j * elastic->data->compliance.padded_rows;
        for (size_t i = 0; i < targets->cluster_count; i++) {
            const row_range rows = leaf_set_rows(targets, i);
            elastic->array->combine(rows.count, amount, answer + rows.first, 1, elastic->image + rows.first);
        }
    }
}

release_workspace hsb_release_allocate(const part_operator *elastic, size_t capacity, arena *owner)
{
    const packed_hss *const layout = &elastic->data->compliance;
    released_compliance *const released =
        hsb_released_compliance(elastic->packed, allocate_packed(elastic->part, owner), layout, capacity, owner);
    return (release_workspace){released,
                               hsb_relieved_compliance(released_as_compliance(released), layout->padded_rows, owner),
                               HSB_ALLOCATE(owner, elastic->data->cases.count * layout->padded_rows, float),
                               HSB_ALLOCATE(owner, RIGID_COUNT * layout->padded_rows, float),
                               hsb_released_cells_allocate(&elastic->cells, capacity, owner)};
}

void hsb_operator_release(part_operator *elastic, uint32_t point)
{
    hsb_released_add(elastic->release.released, point);
    leaf_set_add(&elastic->free, point);
    elastic->has_released = true;
}

/* The work of one case of gravity on the answer to another, with the released anchors' share. */
static double work_of_gravity(const part_operator *elastic, size_t load_case, size_t answered)
{
    const load_cases *const cases = &elastic->data->cases;
    const packed_hss *const layout = &elastic->data->compliance;
    const size_t first = layout->point_rows[elastic->part->free_count];
    return cases->works[load_case * cases->count + answered] +
           (double)elastic->array->dot(layout->padded_rows - first,
                                       cases->answers + load_case * layout->padded_rows + first,
                                       elastic->release.case_answers + answered * layout->padded_rows + first);
}

/* Gravity then only accelerates the part, so its answers must just cancel those of the split modes. */
static void relieve(part_operator *elastic)
{
    const galerkin_operator *const data = elastic->data;
    const size_t rows = data->compliance.padded_rows;
    float *const shifts = elastic->release.relieved.vectors;
    hsb_operator_case_answers(elastic);
    double works[GRAVITY_CASE_COUNT][GRAVITY_CASE_COUNT];
    for (size_t j = 0; j < GRAVITY_CASE_COUNT; j++) {
        const vec3 shift = vec3_scale(1 / elastic->part->bulk.mass, mat3_identity().columns[j]);
        for (size_t point = 0; point < elastic->part->point_count; point++) {
            scale_displacement(&data->axes[point], shift, shifts + j * rows + data->compliance.point_rows[point]);
        }
        for (size_t k = 0; k < GRAVITY_CASE_COUNT; k++) {
            works[j][k] = work_of_gravity(elastic, j, k);
        }
    }
    for (size_t j = 0; j < GRAVITY_CASE_COUNT; j++) {
        float *const answer = elastic->release.case_answers + j * rows;
        float *const factor = shifts + (GRAVITY_CASE_COUNT + j) * rows;
        for (size_t row = 0; row < rows; row++) {
            const float split = (float)split_case_answer(data, j, row);
            factor[row] = answer[row] + split;
            answer[row] = -split;
        }
        for (size_t k = 0; k < GRAVITY_CASE_COUNT; k++) {
            elastic->array->combine(rows, (float)(-works[j][k] / 2), shifts + k * rows, 1, factor);
        }
    }
}

void hsb_operator_refactor(part_operator *elastic, const part_support *support)
{
    const model_part *const part = elastic->part;
    const packed_hss *const layout = &elastic->data->compliance;
    for (size_t k = 0; k < support->freedom.free_count; k++) {
        for (size_t point = part->free_count; point < part->point_count; point++) {
            scale_displacement(&elastic->data->axes[point],
                               screw_displacement(&support->freedom.motions[k], part->points[point]),
                               elastic->release.null_vectors + k * layout->padded_rows + layout->point_rows[point]);
        }
    }
    hsb_released_factor(elastic->release.released, support->freedom.free_count, elastic->release.null_vectors);
    elastic->has_case_answers = false;
    elastic->is_relieved = support_is_cut_loose(support);
    if (elastic->is_relieved) {
        relieve(elastic);
    }
}

void hsb_operator_restore_cells(part_operator *elastic)
{
    if (elastic->release.cells.row_count > 0) {
        elastic->release.cells.row_count = 0;
        hsb_cells_take_model(&elastic->cells, elastic->part);
    }
}

void hsb_operator_restore(part_operator *elastic)
{
    hsb_operator_restore_cells(elastic);
    hsb_released_clear(elastic->release.released);
    elastic->has_released = elastic->is_relieved = false;
    hsb_leaf_set_clear(&elastic->free);
    for (size_t point = 0; point < elastic->part->free_count; point++) {
        leaf_set_add(&elastic->free, point);
    }
}
