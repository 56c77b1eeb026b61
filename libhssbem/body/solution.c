/* The memory of a solution. */
#include <string.h>

#include "body/solution_writing.h"
#include "body/strain/cell_solution.h"
#include "body/viscosity.h"
#include "model/galerkin.h"
#include "model/hidden.h"

static part_solution allocate_part(const model_part *part, arena *owner)
{
    const galerkin_operator *const data = part->galerkin;
    cell_solution *const cells = HSB_ALLOCATE(owner, 1, cell_solution);
    if (cells != NULL) {
        cells->turned_load = HSB_ALLOCATE(owner, data->compliance.padded_rows, float);
    }
    return (part_solution){.load = HSB_ALLOCATE(owner, data->compliance.padded_rows, float),
                           .loaded = hsb_leaf_set_allocate(&data->compliance, owner),
                           .pressures = HSB_ALLOCATE(owner, data->cases.count - GRAVITY_CASE_COUNT, double),
                           .case_amounts = HSB_ALLOCATE(owner, data->cases.count, double),
                           .modes = {.amplitudes = HSB_ALLOCATE(owner, data->mode_count, double),
                                     .forces = HSB_ALLOCATE(owner, data->mode_count, double),
                                     .excesses = HSB_ALLOCATE(owner, data->mode_count, double),
                                     .transients = HSB_ALLOCATE(owner, data->mode_count, double)},
                           .anchor_displacements = HSB_ALLOCATE(owner, part_anchor_count(part), vec3),
                           .cells = cells,
                           .linear_displacements = HSB_ALLOCATE(owner, part->point_count, vec3),
                           .linear_forces = HSB_ALLOCATE(owner, part->point_count, vec3),
                           .stressed_state = HSB_ALLOCATE(owner, hsb_state_size(part), double)};
}

body_solution hsb_solution_allocate(const hssbem_model *model, arena *owner)
{
    body_solution made = {.model = model,
                          .displacements = HSB_ALLOCATE(owner, model->point_count, vec3),
                          .forces = HSB_ALLOCATE(owner, model->point_count, vec3),
                          .elastic_forces = HSB_ALLOCATE(owner, model->point_count, vec3),
                          .pinned = HSB_ALLOCATE(owner, model->point_count, pinned_point),
                          .loaded = HSB_ALLOCATE(owner, model->point_count, uint32_t)};
    if (model->settings.method == HSSBEM_METHOD_GALERKIN) {
        made.parts = HSB_ALLOCATE(owner, model->part_count, part_solution);
    }
    for (size_t p = 0; made.parts != NULL && p < model->part_count; p++) {
        made.parts[p] = allocate_part(&model->parts[p], owner);
    }
    return made;
}

void hsb_solution_begin(body_solution *solution, double seconds)
{
    if (solution->loaded_count == solution->model->point_count) {
        memset(solution->forces, 0, solution->loaded_count * sizeof(vec3));
    } else {
        for (size_t i = 0; i < solution->loaded_count; i++) {
            solution->forces[solution->loaded[i]] = (vec3){0, 0, 0};
        }
    }
    solution->seconds = seconds;
    solution->reached = convergence_exact();
    solution->is_initial = solution->is_viscous = solution->has_displacements = solution->has_reactions = false;
    solution->pinned_count = solution->loaded_count = 0;
}

void hsb_solution_rest(body_solution *solution)
{
    const hssbem_model *const model = solution->model;
    solution->loaded_count = model->point_count;
    hsb_solution_begin(solution, 0);
    memset(solution->displacements, 0, model->point_count * sizeof(vec3));
    solution->is_initial = solution->has_displacements = solution->has_reactions = true;
    for (size_t p = 0; solution->parts != NULL && p < model->part_count; p++) {
        part_solution *const part = &solution->parts[p];
        const size_t case_count = model->parts[p].galerkin->cases.count;
        part->place = (placement){0};
        part->rigid_motion = (screw){0};
        part->shear_modulus = part->force_unit = 1;
        part->weight = (vec3){0, 0, 0};
        part->accelerates = part->modes.are_used = part->has_linear_state = false;
        memset(part->pressures, 0, (case_count - GRAVITY_CASE_COUNT) * sizeof(double));
        memset(part->case_amounts, 0, case_count * sizeof(double));
    }
}

/* What only serves to finish it is left out. */
static void copy_part(const galerkin_operator *data, const part_solution *from, part_solution *to)
{
    to->place = from->place;
    if (!placement_is_linear(&from->place)) {
        to->cells->gradients = from->cells->gradients;
        to->cells->loads = from->cells->loads;
        to->cells->stiffening = from->cells->stiffening;
        to->place.turns = memcpy(to->cells->turns, from->cells->turns, data->cells.count * sizeof(quaternion));
    }
    to->rigid_motion = from->rigid_motion;
    to->shear_modulus = from->shear_modulus;
    to->force_unit = from->force_unit;
    to->weight = from->weight;
    to->accelerates = from->accelerates;
    memcpy(to->pressures, from->pressures, (data->cases.count - GRAVITY_CASE_COUNT) * sizeof(double));
    memcpy(to->case_amounts, from->case_amounts, data->cases.count * sizeof(double));
    to->modes.are_used = from->modes.are_used;
    memcpy(to->modes.transients, from->modes.transients, data->mode_count * sizeof(double));
    to->has_linear_state = false;
}

void hsb_solution_copy(const body_solution *from, body_solution *to)
{
    const hssbem_model *const model = from->model;
    memcpy(to->displacements, from->displacements, model->point_count * sizeof(vec3));
    memcpy(to->forces, from->forces, model->point_count * sizeof(vec3));
    to->is_viscous = from->is_viscous;
    memcpy(to->elastic_forces, from->elastic_forces, from->is_viscous ? model->point_count * sizeof(vec3) : 0);
    to->seconds = from->seconds;
    to->reached = from->reached;
    to->is_initial = from->is_initial;
    to->has_displacements = to->has_reactions = true;
    to->loaded_count = model->point_count;
    for (size_t p = 0; from->parts != NULL && p < model->part_count; p++) {
        copy_part(model->parts[p].galerkin, &from->parts[p], &to->parts[p]);
        memcpy(to->parts[p].stressed_state, from->parts[p].stressed_state,
               from->is_viscous ? hsb_state_size(&model->parts[p]) * sizeof(double) : 0);
    }
}
