/* The response of a piece, in the form that a route's has, so that the rest of a build can finish it. */
#include "base/cholesky.h"
#include "base/lapack.h"
#include "base/status.h"
#include "precompute/cell_cases.h"
#include "precompute/cut/piece.h"
#include "precompute/load_cases.h"
#include <stdio.h>  /*T*/
#include <stdlib.h> /*T*/

enum { STRAIN_COUNT = 6 };

static void set_ports(const piece *own, size_t first, size_t count, size_t first_of_whole, double power)
{
    for (size_t k = 0; k < count; k++) {
        own->ports[first + k] = (uint32_t)(first_of_whole + k);
        own->port_scales[first + k] = pow(own->scale, power);
    }
}

/* A cell of an inclusion goes with the hidden vertex that is nearest to it. */
static bool holds_cell(const piece *own, const part_cell *cell)
{
    const wound *const cut = own->cut;
    size_t nearest = cut->part->point_count;
    for (size_t v = nearest; v < cut->former_count; v++) {
        const vec3 *const at = cut->boundary.vertices;
        nearest = vec3_distance(at[v], cell->centre) < vec3_distance(at[nearest], cell->centre) ? v : nearest;
    }
    return cut->vertices[nearest].piece == own->number;
}

/* Lists the cells in the response, and gives their moments and their first ports in the whole. */
static void list_cells(const piece *own, solid_response *response, piece_moments *moments, size_t *ports)
{
    const piece_cells *const sliced = &own->whole->cells.of_pieces[own->number];
    const cell_set *const former = &own->cut->part->galerkin->cells;
    const relative_material main = {1, own->cut->poisson, 1};
    response->main_cell_count = sliced->pieces.piece_count;
    for (size_t k = 0; k < response->main_cell_count + former->count - former->main_count; k++) {
        const size_t c = response->cell_count;
        part_cell *const cell = &response->cells[c];
        if (k < response->main_cell_count) {
            const piece_moments *const found = &sliced->pieces.pieces[k];
            const uint32_t kept = own->whole->cells.cells[sliced->numbers[k]].former;
            *cell = kept != HSB_NONE ? former->cells[kept]
                                     : (part_cell){found->centre, found->volume, 1, bulk_modulus(main)};
            moments[c].covariance = mat3_scale(own->scale * own->scale, &found->covariance);
            ports[c] = cell_port(own->whole, sliced->numbers[k]);
        } else {
            *cell = former->cells[former->main_count + k - response->main_cell_count];
            ports[c] = own->whole->uncut.ports.cells + CELL_ROWS * (former->main_count + k - response->main_cell_count);
        }
        response->cell_count += k < response->main_cell_count || holds_cell(own, cell);
        moments[c].centre = cell->centre = piece_position(own, cell->centre);
        cell->volume *= pow(own->scale, 3);
    }
}

/* A compliance shrinks as a solid grows, and each kind of port takes its own power of the scale. */
static hssbem_status find_ports(piece *own, arena *owner, solid_response *response, piece_moments *moments)
{
    const port_layout *const whole = &own->whole->uncut.ports;
    size_t cell_ports[MAX_SLICED + MAX_CELLS];
    uint32_t *const hidden_vertices = HSB_ALLOCATE(owner, own->cut->former_count, uint32_t);
    uint32_t *const cavities = HSB_ALLOCATE(owner, part_cavity_count(own->cut->part), uint32_t);
    HSB_TRY(hsb_arena_status(owner));
    HSB_TRY(hsb_piece_shells(own, owner, &response->hidden, hidden_vertices, cavities));
    list_cells(own, response, moments, cell_ports);
    const hidden_surfaces hidden = response->hidden != NULL ? response->hidden->surfaces : (hidden_surfaces){0};
    const port_layout layout = own->layout =
        ports_of(own->part->point_count, hidden.shape.vertex_count, hidden.cavity_count, response->cell_count);
    own->ports = HSB_ALLOCATE(owner, layout.count, uint32_t);
    own->port_scales = HSB_ALLOCATE(owner, layout.count, double);
    HSB_TRY(hsb_arena_status(owner));
    for (size_t i = 0; i < own->part->point_count; i++) {
        set_ports(own, 3 * i, 3, vertex_port(own->whole, own->vertices[i]), i < own->part->free_count ? -0.5 : 0.5);
    }
    for (size_t v = 0; v < hidden.shape.vertex_count; v++) {
        set_ports(own, layout.hidden_displacements + 3 * v, 3,
                  whole->hidden_displacements + 3 * (size_t)hidden_vertices[v], -0.5);
        set_ports(own, layout.hidden_forces + 3 * v, 3, whole->hidden_forces + 3 * (size_t)hidden_vertices[v], 0.5);
    }
    for (size_t k = 0; k < hidden.cavity_count; k++) {
        set_ports(own, layout.cavities + k, 1, whole->cavities + cavities[k], 1.5);
    }
    for (size_t c = 0; c < response->cell_count; c++) {
        set_ports(own, layout.cells + CELL_ROWS * c, CELL_ROWS, cell_ports[c], -1.5);
    }
    return HSSBEM_OK;
}

/* They are orthonormal, and only the first changes the volume. */
static mat3 uniform_strain(size_t k)
{
    const double r2 = sqrt(0.5);
    const double r3 = sqrt(1.0 / 3);
    const double r6 = sqrt(1.0 / 6);
    const mat3 strains[STRAIN_COUNT] = {
        {{{r3, 0, 0}, {0, r3, 0}, {0, 0, r3}}},      {{{r2, 0, 0}, {0, -r2, 0}, {0, 0, 0}}},
        {{{r6, 0, 0}, {0, r6, 0}, {0, 0, -2 * r6}}}, {{{0, r2, 0}, {r2, 0, 0}, {0, 0, 0}}},
        {{{0, 0, r2}, {0, 0, 0}, {r2, 0, 0}}},       {{{0, 0, 0}, {0, 0, r2}, {0, r2, 0}}}};
    return strains[k];
}

/* Sets, for each uniform strain, the loads on the piece's ports that cause it, what the ports then read, and the shares
 * by which the cells' stresses add up to it. */
static void write_uniform_strains(const piece *own, const solid_response *response, matrix loads, matrix known,
                                  matrix shares)
{
    const size_t first = own->layout.cells;
    for (size_t k = 0; k < STRAIN_COUNT; k++) {
        const mat3 strain = uniform_strain(k);
        for (size_t i = 0; i < own->part->point_count; i++) {
            matrix_add_vector(i < own->part->free_count ? known : loads, i, k, 1,
                              mat3_apply(&strain, own->part->points[i]));
        }
        double total = 0;
        for (size_t row = 0; row < shares.rows; row++) {
            const part_cell *const cell = &response->cells[row / CELL_ROWS];
            const double stiffness = cell->volume * (k == 0 ? 3 * cell->bulk_modulus : 2 * cell->shear_modulus);
            const double entry = vec3_component(strain.columns[row % CELL_ROWS / 3], row % 3);
            *matrix_at(loads, first + row, k) = stiffness * entry;
            *matrix_at(known, first + row, k) = *matrix_at(shares, row, k) = entry;
            total += stiffness / CELL_ROWS;
        }
        hsb_matrix_scale(NULL, matrix_columns(shares, k, 1), &(double){1 / total});
    }
}

/* The supports of a free piece give any answer a rigid motion, which is no error. */
static hssbem_status drop_free_motions(const piece *own, arena *owner, matrix errors)
{
    const rigid_modes *const modes = &own->part->anchor_modes;
    const matrix motions = matrix_allocate(owner, errors.rows, modes->free_count);
    const matrix gram = matrix_allocate(owner, motions.columns, motions.columns);
    const matrix amounts = matrix_allocate(owner, motions.columns, errors.columns);
    HSB_TRY(hsb_arena_status(owner));
    for (size_t k = 0; k < motions.columns; k++) {
        for (size_t i = 0; i < own->part->free_count; i++) {
            matrix_add_vector(motions, i, k, 1, screw_displacement(&modes->motions[k], own->part->points[i]));
        }
    }
    hsb_multiply(1, motions, TRANSPOSED, motions, AS_IS, 0, gram);
    hsb_multiply(1, motions, TRANSPOSED, errors, AS_IS, 0, amounts);
    HSB_TRY(motions.columns > 0 ? hsb_solve_general(gram, amounts) : HSSBEM_OK);
    for (size_t k = 0; k < motions.columns; k++) {
        for (size_t row = own->layout.cells; row < errors.rows; row++) {
            const screw resultant = cell_load_resultant(row - own->layout.cells);
            *matrix_at(motions, row, k) = screw_dot(&resultant, &modes->motions[k]);
        }
    }
    hsb_multiply(-1, motions, AS_IS, amounts, AS_IS, 1, errors);
    return HSSBEM_OK;
}

/* A large turn is a uniform strain of about 1, which the cells' stresses must cancel. So the small errors that a cut
 * leaves in their answer to such a strain are shared out among them. */
static hssbem_status fit_uniform_strains(const piece *own, const solid_response *response, arena *owner, matrix columns)
{
    const size_t point_rows = own->layout.hidden_displacements;
    const size_t first = own->layout.cells;
    const size_t size = columns.columns;
    const matrix loads = matrix_allocate(owner, columns.rows, STRAIN_COUNT);
    const matrix errors = matrix_allocate(owner, columns.rows, STRAIN_COUNT);
    const matrix answers = matrix_allocate(owner, columns.rows, STRAIN_COUNT);
    const matrix shares = matrix_allocate(owner, size, STRAIN_COUNT);
    const matrix small = matrix_allocate(owner, STRAIN_COUNT, STRAIN_COUNT);
    HSB_TRY(hsb_arena_status(owner));
    write_uniform_strains(own, response, loads, errors, shares);
    HSB_TRY(hsb_piece_multiply(own, loads, answers));
    hsb_matrix_add(-1, answers, errors);
    HSB_TRY(drop_free_motions(own, owner, errors));
    /*T*/ if (getenv("J"))
        fprintf(stderr, "  uniform: nodes %g cells %g\n",
                sqrt(hsb_matrix_square(matrix_rows(errors, 0, 3 * own->part->free_count)) / 6 /
                     (double)own->part->free_count),
                sqrt(hsb_matrix_square(matrix_rows(errors, first, size)) * 1.5 / (double)size));
    const matrix at_points = matrix_rows(errors, 0, point_rows);
    const matrix in_cells = matrix_rows(errors, first, size);
    const matrix works = matrix_rows(columns, first, size);
    hsb_multiply(1, at_points, AS_IS, shares, TRANSPOSED, 1, matrix_rows(columns, 0, point_rows));
    hsb_multiply(1, at_points, TRANSPOSED, loads, AS_IS, 0, small);
    hsb_multiply(-1, shares, AS_IS, small, AS_IS, 1, in_cells);
    hsb_multiply(1, matrix_rows(loads, first, size), TRANSPOSED, in_cells, AS_IS, 0, small);
    hsb_multiply(-0.5, shares, AS_IS, small, AS_IS, 1, in_cells);
    hsb_multiply(1, in_cells, AS_IS, shares, TRANSPOSED, 1, works);
    hsb_multiply(1, shares, AS_IS, in_cells, TRANSPOSED, 1, works);
    return HSSBEM_OK;
}

static hssbem_status keep_plan(const piece *own, arena *owner, solid_response *response)
{
    const partition *const sliced = &own->whole->cells.of_pieces[own->number].pieces;
    partition_step *const steps = HSB_ALLOCATE(owner, sliced->plan.count, partition_step);
    response->point_cells = HSB_ALLOCATE(owner, own->part->point_count, uint32_t);
    HSB_TRY(hsb_arena_status(owner));
    response->plan = (partition_plan){sliced->plan.count, steps};
    for (size_t k = 0; k < sliced->plan.count; k++) {
        steps[k] = sliced->plan.steps[k];
        for (size_t j = 0; j < (steps[k].kind == STEP_MOVE ? 2 : 1); j++) {
            steps[k].vectors[j] = piece_position(own, steps[k].vectors[j]);
        }
    }
    hsb_find_point_cells(&own->job.boundary, sliced, response->point_cells);
    return HSSBEM_OK;
}

/* The body forces are carried as in a build, and as if the piece held nothing. */
static hssbem_status answer_cases(const piece *own, piece_moments *moments, matrix cell_columns, arena *owner,
                                  solid_response *response)
{
    const size_t size = cell_columns.columns;
    response->case_count = RIGID_COUNT + own->layout.count - own->layout.cavities;
    response->case_resultants = HSB_ALLOCATE(owner, response->case_count, screw);
    response->loose.answers = matrix_allocate(owner, own->layout.hidden_displacements, size);
    HSB_TRY(hsb_arena_status(owner));
    for (size_t k = 0; k < size; k++) {
        response->case_resultants[load_case_count(response) + k] = cell_load_resultant(k);
    }
    hsb_matrix_copy(matrix_rows(cell_columns, 0, response->loose.answers.rows), response->loose.answers);
    response->loose.works = matrix_rows(cell_columns, own->layout.cells, size);
    const compliance_problem problem = {
        .boundary = own->job.boundary, .free_count = own->part->free_count, .poisson = own->cut->poisson};
    const material_cells cells = {.material = {1, problem.poisson, 1},
                                  .pieces = {.piece_count = response->cell_count, .pieces = moments}};
    return hsb_answer_cases(&problem, &cells, owner, response);
}

hssbem_status hsb_piece_response(piece *own, const cut_operator *whole, arena *owner, solid_response *response)
{
    own->whole = whole;
    *response = (solid_response){.cells = HSB_ALLOCATE(owner, MAX_SLICED + MAX_CELLS, part_cell)};
    piece_moments *const moments = HSB_ALLOCATE(owner, MAX_SLICED + MAX_CELLS, piece_moments);
    HSB_TRY(find_ports(own, owner, response, moments));
    HSB_TRY(keep_plan(own, owner, response));
    HSB_TRY(hsb_piece_compliance(own, owner, &response->loose));
    const size_t first = own->layout.hidden_displacements;
    const matrix others = matrix_allocate(owner, own->layout.count, own->layout.count - first);
    HSB_TRY(hsb_arena_status(owner));
    HSB_TRY(hsb_piece_columns(own, NULL, first, others));
    const matrix cell_columns = matrix_columns(others, own->layout.cells - first, CELL_ROWS * response->cell_count);
    HSB_TRY(fit_uniform_strains(own, response, owner, cell_columns));
    HSB_TRY(answer_cases(own, moments, cell_columns, owner, response));
    if (response->hidden != NULL) {
        HSB_TRY(hsb_add_piece_shells(own, others, owner, response));
    }
    if (part_anchor_count(own->part) == 0) {
        HSB_TRY(hsb_relieve(own->part, owner, response));
    }
    hsb_finish_cases(own->part, response);
    return HSSBEM_OK;
}
