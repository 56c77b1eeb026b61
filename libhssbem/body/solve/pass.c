/* The memory of a pass, and its reduced basis. */
#include "body/solve/pass.h"

#include <string.h>

#include "body/joint.h"
#include "body/strain/strain.h"

part_pass hsb_pass_allocate(const model_part *part, arena *owner)
{
    const galerkin_operator *const data = part->galerkin;
    return (part_pass){.part = part,
                       .data = data,
                       .anchors = {.targets = HSB_ALLOCATE(owner, part_anchor_count(part), vec3),
                                   .displacements = HSB_ALLOCATE(owner, part_anchor_count(part), vec3)},
                       .cases.amounts = HSB_ALLOCATE(owner, data->cases.count, double),
                       .modes = {.case_forces = HSB_ALLOCATE(owner, data->mode_count, double),
                                 .work = HSB_ALLOCATE(owner, data->mode_count, double)},
                       .basis = {.rows = HSB_ALLOCATE(owner, MAX_MODES * data->compliance.padded_rows, float),
                                 .versions = HSB_ALLOCATE(owner, part->point_count, uint64_t),
                                 .is_found = HSB_ALLOCATE(owner, part->point_count, bool),
                                 .found = HSB_ALLOCATE(owner, part->point_count, uint32_t)},
                       .equations = {.map.offsets = HSB_ALLOCATE(owner, part->point_count, uint32_t),
                                     .leaves = hsb_leaf_set_allocate(&data->compliance, owner),
                                     .nodal_rows = HSB_ALLOCATE(owner, part->point_count, constraint_row *)}};
}

row_arrays hsb_row_arrays_allocate(const model_part *part, condition_capacity capacity, size_t shared_rows,
                                   arena *owner)
{
    const size_t unknowns = part_unknown_bound(part, capacity) + 3 * shared_rows;
    const size_t terms = ROWS_PER_POINT * part->point_count + 3 * capacity.rows + capacity.more_terms +
                         shared_rows * 3 * MAX_SHARED_TERMS;
    return (row_arrays){HSB_ALLOCATE(owner, terms, map_term), HSB_ALLOCATE(owner, MAX_MODES * unknowns, float)};
}

part_pass *hsb_pass_begin(hssbem_body *body, size_t part, double seconds)
{
    part_pass *const pass = &body->galerkin[part].pass;
    pass->model = body->model;
    pass->elastic = &body->galerkin[part].elastic;
    pass->settings = &body->settings;
    pass->conditions = &body->work.conditions;
    pass->state = &body->states[part];
    pass->whole_solution = &body->solution;
    pass->solution = &body->solution.parts[part];
    pass->seconds = seconds;
    pass->vibrating_count = seconds > 0 && !support_is_cut_loose(pass_support(pass)) ? pass->data->vibrating_count : 0;
    pass->is_question = pass->rigid.is_folded = false;
    pass->shear_modulus = body_shear_modulus(body) * (pass_is_viscous(pass) ? pass->state->viscous.step.gain : 1);
    pass->force_unit = pass->shear_modulus * pass->part->size;
    pass->tolerance = body->model->settings.tolerance;
    pass->equations.map.terms = body->work.parts[part].terms;
    pass->equations.general_modes = body->work.parts[part].modes;
    hsb_strain_begin(pass);
    return pass;
}

void hsb_pass_reduce(part_pass *pass)
{
    reduced_basis *const basis = &pass->basis;
    while (basis->found_count > 0) {
        basis->is_found[basis->found[--basis->found_count]] = false;
    }
    part_equations *const equations = &pass->equations;
    equations->map.point_count = equations->map.term_count = equations->general_count = 0;
    hsb_leaf_set_clear(&equations->leaves);

    pass->overhead = 0;
    pass->modes.elastic_end = pass_support(pass)->freedom.free_count > 0 ? MAX_SPLIT_MODES : MAX_MODES;
    basis->is_used = pass_is_strained(pass) || pass->modes.elastic_end < MAX_MODES;
    hsb_modes_reduce(pass);
    hsb_rigid_choose(pass);
    if (pass_is_strained(pass)) {
        hsb_strain_reduce(pass);
    }
    hsb_rigid_reduce(pass);
}

void hsb_pass_find_basis(part_pass *pass, uint32_t point)
{
    reduced_basis *const basis = &pass->basis;
    const size_t offset = (size_t)MAX_MODES * pass->data->compliance.point_rows[point];
    float *const rows = basis->rows + offset;
    basis->is_found[point] = true;
    basis->found[basis->found_count++] = point;
    vec3 lever = pass->part->points[point];
    if (pass_is_strained(pass)) {
        lever = hsb_strain_find_basis(pass, point, rows);
    } else {
        memcpy(rows, pass->data->modes + offset, sizeof(float[ROWS_PER_POINT][MAX_MODES]));
        basis->versions[point] = 0;
    }
    hsb_rigid_fill_rows(pass, point, lever, rows);
}

void hsb_pass_visit_forces(const part_pass *pass, void (*visit)(const part_pass *pass, uint32_t point, vec3 force))
{
    const leaf_set *const loaded = &pass->solution->loaded;
    const double unit = pass->magnitude * pass->force_unit;
    for (size_t i = 0; i < loaded->cluster_count; i++) {
        const cluster *const node = &loaded->of->tree.clusters[loaded->clusters[i]];
        for (uint32_t point = node->first; cluster_is_leaf(node) && point < node->first + node->count; point++) {
            const float *const scaled = pass_point_rows(pass, pass->solution->load, point);
            if ((scaled[0] != 0 || scaled[1] != 0 || scaled[2] != 0) && point_is_free(pass_support(pass), point)) {
                visit(pass, point, vec3_scale(unit, unscale_force(&pass->data->axes[point], scaled)));
            }
        }
    }
}

void hsb_pass_apply(const part_pass *pass)
{
    if (pass_is_strained(pass)) {
        hsb_strain_apply(pass);
    } else {
        compliance_apply(&pass->elastic->modal.base, pass->elastic->trial, pass->elastic->image);
    }
}

void hsb_pass_multiply(const part_pass *pass, const float *forces, float *displacements)
{
    const part_operator *const elastic = pass->elastic;
    hsb_rows_scatter(&pass->equations.map, forces, elastic->trial);
    hsb_pass_apply(pass);
    hsb_rows_erase(&pass->equations.map, elastic->trial);
    hsb_rows_gather(&pass->equations.map, elastic->image, displacements);
}
