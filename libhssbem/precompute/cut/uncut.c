/* Undoing the scaling, the split modes and the inversion of the cells' compliance. */
#include "precompute/cut/uncut.h"

#include "base/cholesky.h"
#include "base/lapack.h"
#include "base/status.h"
#include "hss/product.h"
#include "model/hidden.h"
#include "precompute/body_force.h"
#include "precompute/cell_cases.h"

void hsb_add_sparse_product(matrix a, bool is_transposed, matrix x, matrix y)
{
    size_t first = x.rows;
    size_t end = 0;
    for (size_t j = 0; j < x.columns; j++) {
        const double *const column = matrix_at(x, 0, j);
        for (size_t i = 0; i < first; i++) {
            first = column[i] != 0 ? i : first;
        }
        for (size_t i = x.rows; i > end; i--) {
            end = column[i - 1] != 0 ? i : end;
        }
    }
    if (first < end) {
        hsb_multiply(1, is_transposed ? matrix_rows(a, first, end - first) : matrix_columns(a, first, end - first),
                     is_transposed ? TRANSPOSED : AS_IS, matrix_rows(x, first, end - first), AS_IS, 1, y);
    }
}

hssbem_status hsb_uncut_multiply(const uncut_operator *uncut, matrix x, matrix y)
{
    const size_t first = uncut->ports.hidden_displacements;
    const size_t count = uncut->others.columns;
    hsb_matrix_zero(y);
    if (hsb_matrix_square(matrix_rows(x, 0, first)) > 0) {
        HSB_TRY(hsb_revised_multiply(&uncut->between_points, matrix_rows(x, 0, first), matrix_rows(y, 0, first)));
        hsb_add_sparse_product(matrix_rows(uncut->others, 0, first), true, matrix_rows(x, 0, first),
                               matrix_rows(y, first, count));
    }
    hsb_add_sparse_product(uncut->others, false, matrix_rows(x, first, count), y);
    return HSSBEM_OK;
}

/* Widens some fields whose row r of a padded vector is at `entries + r stride`, and takes the scaling off them. */
static void read_fields(const revised_hss *a, const float *entries, size_t stride, matrix fields)
{
    for (size_t i = 0; i < a->point_count; i++) {
        const float *const at = entries + a->old->point_rows[i] * stride;
        for (size_t j = 0; j < fields.columns; j++) {
            const vec3 scaled = {(double)at[j], (double)at[stride + j], (double)at[2 * stride + j]};
            matrix_add_vector(fields, i, j, 1, mat3_apply(&a->transforms[i], scaled));
        }
    }
}

static void widen(const float *entries, size_t row_step, size_t column_step, matrix to)
{
    for (size_t j = 0; j < to.columns; j++) {
        for (size_t i = 0; i < to.rows; i++) {
            *matrix_at(to, i, j) = (double)entries[i * row_step + j * column_step];
        }
    }
}

/* Rounding keeps a packed compliance from being exact under an even pressure p. With what it misses, r, the terms
 * r p' + p r' - (p' r) p p'  put that back. */
static hssbem_status restore_pressure(const galerkin_operator *data, arena *owner, revised_hss *a)
{
    const matrix pair = matrix_allocate(owner, 3 * a->point_count, 2);
    const matrix load = matrix_allocate(owner, pair.rows, 1);
    const matrix answer = matrix_allocate(owner, pair.rows, 1);
    HSB_TRY(hsb_arena_status(owner));
    read_fields(a, data->pressure, 1, matrix_columns(pair, 0, 1));
    read_fields(a, data->pressure_response, 1, matrix_columns(pair, 1, 1));
    for (size_t i = 0; i < a->free_count; i++) {
        vec3_store(unscale_force(&data->axes[i], data->pressure + a->old->point_rows[i]), matrix_at(load, 3 * i, 0));
    }
    HSB_TRY(hsb_revised_multiply(a, load, answer));
    hsb_matrix_add(-1, answer, matrix_columns(pair, 1, 1));
    double middle[4] = {0, -1, -1, 0};
    hsb_multiply(1, load, TRANSPOSED, matrix_columns(pair, 1, 1), AS_IS, 0, matrix_view(middle, 1, 1));
    return hsb_revised_subtract(a, pair, matrix_view(middle, 2, 2), owner);
}

static hssbem_status read_anchor_block(const galerkin_operator *data, arena *owner, revised_hss *a)
{
    const size_t count = a->point_count - a->free_count;
    uint32_t *const same = HSB_ALLOCATE(owner, count, uint32_t);
    const matrix identity = matrix_allocate(owner, 3 * count, 3 * count);
    const matrix entries = matrix_allocate(owner, 3 * count, 3 * count);
    HSB_TRY(hsb_arena_status(owner));
    for (uint32_t k = 0; k < 3 * count; k++) {
        same[k / 3] = k / 3;
        *matrix_at(identity, k, k) = 1;
    }
    const revised_hss own = {.old = &data->anchor_block,
                             .point_count = count,
                             .free_count = count,
                             .old_points = same,
                             .transforms = a->transforms + a->free_count,
                             .factor = matrix_columns(identity, 0, 0),
                             .columns = matrix_columns(identity, 0, 0)};
    a->between_anchors = entries;
    return count > 0 ? hsb_revised_multiply(&own, identity, entries) : HSSBEM_OK;
}

static hssbem_status read_compliance(const model_part *part, arena *owner, revised_hss *a)
{
    const galerkin_operator *const data = part->galerkin;
    uint32_t *const same = HSB_ALLOCATE(owner, part->point_count, uint32_t);
    const matrix modes = matrix_allocate(owner, 3 * part->point_count, data->split_count);
    const matrix shares = matrix_allocate(owner, modes.columns, modes.columns);
    *a = (revised_hss){.old = &data->compliance,
                       .point_count = part->point_count,
                       .free_count = part->free_count,
                       .old_points = same,
                       .transforms = HSB_ALLOCATE(owner, part->point_count, mat3),
                       .factor = matrix_columns(modes, 0, 0),
                       .columns = matrix_columns(modes, 0, 0)};
    HSB_TRY(hsb_arena_status(owner));
    for (uint32_t i = 0; i < part->point_count; i++) {
        same[i] = i;
        for (size_t k = 0; k < 3; k++) {
            a->transforms[i].columns[k] =
                i < part->free_count ? axis_vector(&data->axes[i], k) : axis_force(&data->axes[i], k);
        }
    }
    HSB_TRY(read_anchor_block(data, owner, a));
    if (data->pressure != NULL) {
        HSB_TRY(restore_pressure(data, owner, a));
    }
    read_fields(a, data->modes, MAX_MODES, modes);
    for (size_t k = 0; k < modes.columns; k++) {
        *matrix_at(shares, k, k) = -data->facts[k].split_share;
    }
    return hsb_revised_subtract(a, modes, shares, owner);
}

static matrix others_block(const uncut_operator *uncut, size_t first_row, size_t rows, size_t first_port,
                           size_t columns)
{
    return matrix_block(uncut->others, first_row, first_port - uncut->ports.hidden_displacements, rows, columns);
}

static hssbem_status read_cells(const galerkin_operator *data, arena *owner, const uncut_operator *uncut)
{
    const port_layout *const ports = &uncut->ports;
    const size_t size = ports->count - ports->cells;
    const matrix compliance = others_block(uncut, ports->cells, size, ports->cells, size);
    const matrix shapes = matrix_allocate(owner, ports->hidden_displacements, size);
    const matrix loads = matrix_allocate(owner, size, ports->cells - ports->cavities);
    HSB_TRY(hsb_arena_status(owner));
    for (size_t k = 0; k < size * size; k++) {
        *matrix_at(compliance, k % size, k / size) = data->cells.stiffness[k];
    }
    for (size_t k = 0; k < loads.rows * loads.columns; k++) {
        loads.data[k] = data->cells.case_loads[GRAVITY_CASE_COUNT * size + k];
    }
    HSB_TRY(hsb_invert_definite(compliance, &(thread_pool){0}));
    hsb_matrix_mirror(compliance);
    read_fields(&uncut->between_points, data->cells.shapes, cell_width(&data->cells), shapes);
    hsb_multiply(1, shapes, AS_IS, compliance, AS_IS, 0, others_block(uncut, 0, shapes.rows, ports->cells, size));
    hsb_multiply(1, compliance, AS_IS, loads, AS_IS, 0,
                 others_block(uncut, ports->cells, size, ports->cavities, loads.columns));
    hsb_arena_drop(owner, shapes.data);
    return HSSBEM_OK;
}

static hssbem_status read_cavities(const galerkin_operator *data, arena *owner, const uncut_operator *uncut)
{
    const port_layout *const ports = &uncut->ports;
    const size_t rows = data->compliance.padded_rows;
    float *const answer = HSB_ALLOCATE(owner, rows, float);
    HSB_TRY(hsb_arena_status(owner));
    for (size_t j = GRAVITY_CASE_COUNT; j < data->cases.count; j++) {
        const matrix column = others_block(uncut, 0, ports->count, ports->cavities + j - GRAVITY_CASE_COUNT, 1);
        for (size_t row = 0; row < rows; row++) {
            answer[row] = data->cases.answers[j * rows + row] + (float)split_case_answer(data, j, row);
        }
        read_fields(&uncut->between_points, answer, 1, column);
        for (size_t i = GRAVITY_CASE_COUNT; i < data->cases.count; i++) {
            column.data[ports->cavities + i - GRAVITY_CASE_COUNT] = data->cases.works[j * data->cases.count + i];
        }
    }
    return HSSBEM_OK;
}

/* It fills the columns of the hidden ports down to the diagonal. */
static hssbem_status read_hidden(const model_part *part, arena *owner, const uncut_operator *uncut)
{
    const hidden_surfaces *const hidden = part->hidden;
    const cell_set *const cells = &part->galerkin->cells;
    const port_layout *const ports = &uncut->ports;
    const size_t first = ports->hidden_displacements;
    const size_t size = hidden_state_size(hidden);
    const size_t count = ports->cavities - first;
    const matrix readings = matrix_allocate(owner, first, hidden->rank);
    const matrix states = matrix_allocate(owner, count, hidden->rank);
    HSB_TRY(hsb_arena_status(owner));
    widen(hidden->readings, hidden->rank, 1, readings);
    widen(hidden->states + (GRAVITY_CASE_COUNT + hidden->cavity_count) * size, 1, size, states);
    hsb_multiply(1, readings, AS_IS, states, TRANSPOSED, 0, others_block(uncut, 0, first, first, count));
    widen(cells->shell_states, 1, size, others_block(uncut, first, count, first, count / 2));
    widen(hidden->states + GRAVITY_CASE_COUNT * size, size, 1,
          others_block(uncut, ports->cavities, hidden->cavity_count, first, count));
    widen(cells->hidden_states, size, 1, others_block(uncut, ports->cells, ports->count - ports->cells, first, count));
    return HSSBEM_OK;
}

/* With the rigid motions R, and nodal loads W for which R' W = I, the matrix becomes  (I - R W') A (I - W R'). */
static hssbem_status support(const model_part *part, arena *owner, uncut_operator *uncut)
{
    const port_layout *const ports = &uncut->ports;
    const size_t first = ports->hidden_displacements;
    const matrix factors = matrix_allocate(owner, ports->count, 2 * (size_t)RIGID_COUNT);
    const matrix swap = matrix_allocate(owner, factors.columns, factors.columns);
    const matrix weights = matrix_allocate(owner, ports->count, RIGID_COUNT);
    const matrix small = matrix_allocate(owner, RIGID_COUNT, RIGID_COUNT);
    HSB_TRY(hsb_arena_status(owner));
    const matrix rigid = matrix_columns(factors, 0, RIGID_COUNT);
    const matrix answers = matrix_columns(factors, RIGID_COUNT, RIGID_COUNT);
    for (size_t k = 0; k < RIGID_COUNT; k++) {
        const screw motion = body_force_pattern(k);
        for (size_t v = 0; v < part->point_count; v++) {
            matrix_add_vector(rigid, v, k, 1, screw_displacement(&motion, part->points[v]));
        }
        for (size_t v = 0; part->hidden != NULL && v < part->hidden->shape.vertex_count; v++) {
            const vec3 moved = screw_displacement(&motion, part->hidden->shape.vertices[v]);
            matrix_add_vector(rigid, part->point_count + v, k, 1, moved);
        }
        for (size_t row = ports->cells; row < ports->count; row++) {
            const screw resultant = cell_load_resultant(row - ports->cells);
            *matrix_at(rigid, row, k) = screw_dot(&resultant, &motion);
        }
        *matrix_at(swap, k, RIGID_COUNT + k) = *matrix_at(swap, RIGID_COUNT + k, k) = 1;
    }
    hsb_matrix_copy(matrix_rows(rigid, 0, first), weights);
    hsb_gram(1, weights, TRANSPOSED, 0, small);
    HSB_TRY(hsb_factor_definite(small, &(thread_pool){0}));
    hsb_solve_lower(FROM_RIGHT, small, TRANSPOSED, weights);
    hsb_solve_lower(FROM_RIGHT, small, AS_IS, weights);
    HSB_TRY(hsb_uncut_multiply(uncut, weights, answers));
    hsb_multiply(1, weights, TRANSPOSED, answers, AS_IS, 0, small);
    hsb_multiply(-0.5, rigid, AS_IS, small, AS_IS, 1, answers);
    hsb_multiply(-1, rigid, AS_IS, matrix_rows(answers, first, uncut->others.columns), TRANSPOSED, 1, uncut->others);
    hsb_multiply(-1, answers, AS_IS, matrix_rows(rigid, first, uncut->others.columns), TRANSPOSED, 1, uncut->others);
    return hsb_revised_subtract(&uncut->between_points, matrix_rows(factors, 0, first), swap, owner);
}

hssbem_status hsb_read_uncut(const model_part *part, arena *owner, uncut_operator *found)
{
    const galerkin_operator *const data = part->galerkin;
    const port_layout ports = found->ports =
        ports_of(part->point_count, part->hidden != NULL ? part->hidden->shape.vertex_count : 0,
                 part_cavity_count(part), data->cells.count);
    const size_t first = ports.hidden_displacements;
    found->others = matrix_allocate(owner, ports.count, ports.count - first);
    HSB_TRY(read_compliance(part, owner, &found->between_points));
    HSB_TRY(read_cells(data, owner, found));
    HSB_TRY(read_cavities(data, owner, found));
    if (part->hidden != NULL) {
        HSB_TRY(read_hidden(part, owner, found));
    }
    hsb_matrix_mirror(matrix_rows(found->others, first, found->others.columns));
    return part_anchor_count(part) == 0 ? support(part, owner, found) : HSSBEM_OK;
}
