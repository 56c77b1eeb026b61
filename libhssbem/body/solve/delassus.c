/* A pass that stops once its rows are assembled, and then only multiplies. */
#include "body/solve/delassus.h"

#include <string.h>

#include "body/solve/assemble.h"

typedef struct made_row {
    row_term terms[3];
    constraint_row row;
} made_row;

static const constraint_row *make_row(const row_source *rows, size_t index, made_row *made)
{
    made->row = (constraint_row){.direction_count = 1, .proxy = HSB_NONE, .terms = made->terms};
    rows->make(rows->context, index, &made->row);
    return &made->row;
}

/* Row i becomes equation i, and those of other parts get no terms. Returns NULL for a part that no row may lie on. */
static part_pass *assemble(hssbem_body *body, size_t part, const row_source *rows)
{
    if (body->states[part].support.freedom.free_count > 0) {
        return NULL;
    }
    part_pass *const pass = hsb_pass_begin(body, part, 0);
    pass->solid = body->work.solver.system.substructures;
    pass->magnitude = 1;
    pass->is_question = true;
    hsb_pass_place(pass);
    hsb_pass_reduce(pass);
    for (size_t i = 0; i < size_round_up(rows->count, ARRAY_STEP); i++) {
        made_row made;
        pass->solid->modes[i] = hsb_no_modes;
        if (i < rows->count && part_has_point(pass->part, make_row(rows, i, &made)->terms->point)) {
            hsb_assemble_terms(pass, &made.row, i);
        }
    }
    pass->basis.row_point_count = pass->basis.found_count;
    const bool is_confined = pass->data->pressure != NULL && 2 * pass->equations.general_count > pass->part->free_count;
    pass->elastic->modal.inner = hsb_operator_compliance(pass->elastic, is_confined);
    return pass;
}

/* Returns the displacements along the equations of `to`, under the forces on those of `from`, which have these modal
 * forces. */
static const float *respond(const part_pass *pass, const row_system *system, size_t count, const row_map *from,
                            const row_map *to, mode_vector modal_forces)
{
    const part_operator *const elastic = pass->elastic;
    const mode_rows modes = {pass->solid->modes, size_round_up(count, ARRAY_STEP), pass->solid->width};
    float *const moved = memset(system->targets, 0, modes.count * sizeof(float));
    hsb_rows_scatter(from, system->forces, elastic->trial);
    hsb_pass_apply(pass);
    hsb_rows_erase(from, elastic->trial);
    hsb_rows_gather(to, elastic->image, moved);
    if (pass->modes.is_needed) {
        for (size_t k = 0; k < modes.width; k++) {
            modal_forces.at[k] *= pass->solid->deflated_shares.at[k];
        }
        elastic->modes.kernels->sums.expand(&modes, NULL, moved, 1, modal_forces.at, moved);
    }
    return moved;
}

void hsb_delassus_apply(hssbem_body *body, const row_source *rows, const double *forces, double *displacements)
{
    const row_system *const system = &body->work.solver.system;
    const size_t padded = size_round_up(rows->count, ARRAY_STEP);
    double magnitude = 0;
    for (size_t i = 0; i < rows->count; i++) {
        magnitude = fabs(forces[i]) > magnitude ? fabs(forces[i]) : magnitude;
    }
    for (size_t i = 0; i < padded; i++) {
        system->forces[i] = i < rows->count && magnitude > 0 ? (float)(forces[i] / magnitude) : 0;
    }
    for (size_t i = 0; i < rows->count; i++) { /* The two arrays may be one. */
        displacements[i] = 0;
    }
    for (size_t p = 0; p < body->model->part_count; p++) {
        const part_pass *const pass = assemble(body, p, rows);
        if (pass == NULL) {
            continue;
        }
        const part_equations *const equations = &pass->equations;
        mode_vector modal_forces;
        pass->elastic->modes.kernels->sums.project(&(mode_rows){pass->solid->modes, padded, MAX_MODES}, NULL,
                                                   system->forces, modal_forces.at);
        compliance_plan(&pass->elastic->modal.base, &equations->leaves, &equations->leaves, OUTPUT_DISPLACEMENTS);
        const float *const moved = respond(pass, system, rows->count, &equations->map, &equations->map, modal_forces);
        for (size_t i = 0; i < rows->count; i++) {
            displacements[i] += magnitude / pass->force_unit * (double)moved[i];
        }
    }
}

/* Makes a point that has been found one of the rows', which are all that a product at finite strain visits. */
static void admit_point(reduced_basis *basis, uint32_t point)
{
    for (size_t i = basis->row_point_count; i < basis->found_count; i++) {
        if (basis->found[i] == point) {
            basis->found[i] = basis->found[basis->row_point_count];
            basis->found[basis->row_point_count++] = point;
            return;
        }
    }
}

/* From the last column to the first, each needs one row more of the lower triangle. */
static void fill_part(part_pass *pass, const row_system *system, const row_source *rows, matrix entries)
{
    const row_map *const map = &pass->equations.map;
    leaf_set *const source = &pass->elastic->scratch_leaves;
    leaf_set *const targets = &pass->equations.leaves;
    hsb_leaf_set_clear(targets);
    pass->basis.row_point_count = 0;
    for (size_t end = map->term_count, first = end; end > 0; end = first) {
        const size_t j = map->terms[end - 1].row;
        while (first > 0 && map->terms[first - 1].row == j) {
            first--;
        }
        made_row made;
        const constraint_row *const row = make_row(rows, j, &made);
        hsb_leaf_set_clear(source);
        for (size_t t = 0; t < row->term_count; t++) {
            const uint32_t point = row->terms[t].point - (uint32_t)pass->part->first_point;
            leaf_set_add(source, point);
            admit_point(&pass->basis, point);
        }
        hsb_leaf_set_join(targets, source);
        mode_vector modal_forces;
        for (size_t k = 0; k < MAX_MODES; k++) {
            modal_forces.at[k] = (double)pass->solid->modes[j][k];
        }
        system->forces[j] = 1;
        compliance_plan(&pass->elastic->modal.base, source, targets, OUTPUT_DISPLACEMENTS);
        const float *const moved =
            respond(pass, system, rows->count, &(row_map){.term_count = end - first, .terms = map->terms + first},
                    &(row_map){.term_count = map->term_count - first, .terms = map->terms + first}, modal_forces);
        for (size_t i = j; i < entries.rows; i++) {
            *matrix_at(entries, i, j) = (double)moved[i] / pass->force_unit;
        }
    }
}

void hsb_delassus_fill(hssbem_body *body, const row_source *rows, matrix entries)
{
    hsb_matrix_zero(entries);
    for (size_t p = 0; p < body->model->part_count; p++) {
        part_pass *const pass = assemble(body, p, rows);
        if (pass != NULL) {
            fill_part(pass, &body->work.solver.system, rows, entries);
        }
    }
    hsb_matrix_mirror(entries);
}
