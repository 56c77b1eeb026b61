/* A hinge would magnify the small load that a uniform strain leaves on the jumps. So each cell's gradient is made to
 * read its share of the opposite load. That only changes what is read, so the operator stays definite. */
#include "precompute/cut/uniform.h"

#include "base/lapack.h"
#include "base/status.h"
#include "precompute/body_force.h"

/* A cell of an inclusion goes with the hidden vertex that is nearest to it. */
static size_t piece_of_cell(const wound *cut, const part_cell *cell)
{
    const vec3 *const at = cut->boundary.vertices;
    size_t nearest = cut->part->point_count;
    for (size_t v = nearest; v < cut->former_count; v++) {
        nearest = vec3_distance(at[v], cell->centre) < vec3_distance(at[nearest], cell->centre) ? v : nearest;
    }
    return cut->vertices[nearest].piece;
}

void hsb_list_cells(const cut_operator *whole, size_t piece, cell_list *list)
{
    const piece_cells *const sliced = &whole->cells.of_pieces[piece];
    const cell_set *const former = &whole->cut->part->galerkin->cells;
    const double bulk = bulk_modulus((relative_material){1, whole->cut->poisson, 1});
    list->count = sliced->pieces.piece_count;
    for (size_t c = 0; c < list->count; c++) {
        const piece_moments *const found = &sliced->pieces.pieces[c];
        const uint32_t kept = whole->cells.cells[sliced->numbers[c]].former;
        list->cells[c] = kept != HSB_NONE ? former->cells[kept] : (part_cell){found->centre, found->volume, 1, bulk};
        list->ports[c] = cell_port(whole, sliced->numbers[c]);
    }
    for (size_t c = former->main_count; c < former->count; c++) {
        if (piece_of_cell(whole->cut, &former->cells[c]) == piece) {
            list->cells[list->count] = former->cells[c];
            list->ports[list->count++] = whole->uncut.ports.cells + CELL_ROWS * c;
        }
    }
}

mat3 hsb_uniform_strain(size_t k)
{
    static const mat3 strains[STRAIN_COUNT] = {
        {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}, {{{1, 0, 0}, {0, -1, 0}, {0, 0, 0}}}, {{{1, 0, 0}, {0, 1, 0}, {0, 0, -2}}},
        {{{0, 1, 0}, {1, 0, 0}, {0, 0, 0}}}, {{{0, 0, 1}, {0, 0, 0}, {1, 0, 0}}},  {{{0, 0, 0}, {0, 0, 1}, {0, 1, 0}}}};
    return mat3_scale(1 / mat3_norm(&strains[k]), &strains[k]);
}

void hsb_uniform_loads(const cell_list *list, matrix loads, matrix shares)
{
    for (size_t k = 0; k < STRAIN_COUNT; k++) {
        const mat3 strain = hsb_uniform_strain(k);
        double total = 0;
        for (size_t c = 0; c < list->count; c++) {
            const double stiffness = cell_strain_stiffness(&list->cells[c], k);
            for (size_t j = 0; j < 3; j++) {
                matrix_add_vector(matrix_rows(loads, list->ports[c], CELL_ROWS), j, k, stiffness, strain.columns[j]);
                matrix_add_vector(matrix_rows(shares, list->ports[c], CELL_ROWS), j, k, 1, strain.columns[j]);
            }
            total += stiffness;
        }
        hsb_matrix_scale(NULL, matrix_columns(shares, k, 1), &(double){1 / total});
    }
}

static hssbem_status balance(const cut_operator *whole, size_t piece, arena *scratch)
{
    const wound *const cut = whole->cut;
    cell_list *const list = HSB_ALLOCATE(scratch, 1, cell_list);
    const matrix loads = matrix_allocate(scratch, whole->count, STRAIN_COUNT);
    const matrix shares = matrix_allocate(scratch, whole->count, STRAIN_COUNT);
    const matrix moved = matrix_allocate(scratch, 3 * cut->boundary.vertex_count, STRAIN_COUNT);
    const matrix jumps = matrix_allocate(scratch, whole->root.rows, STRAIN_COUNT);
    const matrix residuals = matrix_allocate(scratch, jumps.rows, STRAIN_COUNT);
    HSB_TRY(hsb_arena_status(scratch));
    hsb_list_cells(whole, piece, list);
    hsb_uniform_loads(list, loads, shares);
    for (size_t k = 0; k < STRAIN_COUNT; k++) {
        const mat3 strain = hsb_uniform_strain(k);
        for (size_t v = 0; v < cut->boundary.vertex_count; v++) {
            const vec3 displacement =
                vec3_scale(cut->vertices[v].piece == piece, mat3_apply(&strain, cut->boundary.vertices[v]));
            matrix_add_vector(moved, v, k, 1, displacement);
            matrix_add_vector(matrix_rows(loads, vertex_port(whole, v), 3), 0, k, cut->vertices[v].is_anchor,
                              displacement);
        }
    }
    HSB_TRY(hsb_free_jumps_of(&whole->unknowns, moved, jumps));
    HSB_TRY(hsb_cut_jump_loads(whole, loads, residuals));
    hsb_multiply(1, matrix_columns(whole->works, 0, jumps.rows), AS_IS, jumps, AS_IS, 1, residuals);

    const size_t first = whole->first_fresh - whole->answers.rows;
    const matrix fresh = matrix_block(whole->works, first, 0, whole->works.rows - first, jumps.rows);
    hsb_multiply(-1, shares, AS_IS, residuals, TRANSPOSED, 1, matrix_columns(whole->answers, 0, jumps.rows));
    hsb_multiply(-1, matrix_rows(shares, whole->first_fresh, fresh.rows), AS_IS, residuals, TRANSPOSED, 1, fresh);
    hsb_matrix_transpose(fresh, matrix_block(whole->works, 0, first, fresh.columns, fresh.rows));
    return HSSBEM_OK;
}

hssbem_status hsb_balance_jumps(const cut_operator *whole)
{
    hssbem_status status = HSSBEM_OK;
    for (size_t piece = 0; status == HSSBEM_OK && piece < whole->cut->piece_count; piece++) {
        arena scratch = {0};
        status = balance(whole, piece, &scratch);
        hsb_arena_free(&scratch);
    }
    return status;
}
