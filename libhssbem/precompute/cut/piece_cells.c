/* Mending the small errors that a cut leaves in the cells' readings, where finite strain would magnify them. */
#include "base/lapack.h"
#include "base/status.h"
#include "precompute/cell_cases.h"
#include "precompute/cut/piece.h"
#include "precompute/loose.h"

/* Sets what each uniform strain gives the anchors, and what the free points and the cells then read. */
static void write_uniform_strains(const piece *own, matrix loads, matrix known)
{
    for (size_t k = 0; k < STRAIN_COUNT; k++) {
        const mat3 strain = hsb_uniform_strain(k);
        for (size_t i = 0; i < own->part->point_count; i++) {
            matrix_add_vector(i < own->part->free_count ? known : loads, i, k, 1,
                              mat3_apply(&strain, own->part->points[i]));
        }
        for (size_t j = 0; own->layout.cells + 3 * j < known.rows; j++) {
            vec3_store(strain.columns[j % 3], matrix_at(known, own->layout.cells + 3 * j, k));
        }
    }
}

hssbem_status hsb_drop_free_motions(const piece *own, arena *owner, matrix errors)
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

/* The small errors that are left in the answer to a uniform strain are shared out among the cells. */
static hssbem_status fit_uniform_strains(const piece *own, const cell_list *list, const loose_compliance *loose,
                                         arena *owner, matrix columns)
{
    const size_t point_rows = own->layout.hidden_displacements;
    const size_t first = own->layout.cells;
    const size_t size = columns.columns;
    const matrix loads = matrix_allocate(owner, columns.rows, STRAIN_COUNT);
    const matrix errors = matrix_allocate(owner, columns.rows, STRAIN_COUNT);
    const matrix answers = matrix_allocate(owner, point_rows, STRAIN_COUNT);
    const matrix all_shares = matrix_allocate(owner, columns.rows, STRAIN_COUNT);
    const matrix small = matrix_allocate(owner, STRAIN_COUNT, STRAIN_COUNT);
    HSB_TRY(hsb_arena_status(owner));
    const matrix shares = matrix_rows(all_shares, first, size);
    hsb_uniform_loads(list, loads, all_shares);
    write_uniform_strains(own, loads, errors);
    hsb_multiply(-1, columns, AS_IS, matrix_rows(loads, first, size), AS_IS, 1, errors);
    hsb_multiply(-1, matrix_rows(columns, 0, point_rows), TRANSPOSED, loads, AS_IS, 1,
                 matrix_rows(errors, first, size));
    HSB_TRY(hsb_loose_multiply(loose, matrix_rows(loads, 0, point_rows), answers));
    hsb_matrix_add(-1, answers, errors);
    HSB_TRY(hsb_drop_free_motions(own, owner, errors));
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

/* Sets the loads that read each cell's strains in units of the root of its energy, and the gradients of those units. */
static void write_strain_units(const cell_list *list, matrix loads, matrix gradients)
{
    for (size_t j = 0; j < loads.columns; j++) {
        const size_t c = j / STRAIN_COUNT;
        const mat3 strain = hsb_uniform_strain(j % STRAIN_COUNT);
        const double root = sqrt(cell_strain_stiffness(&list->cells[c], j % STRAIN_COUNT));
        for (size_t k = 0; k < 3; k++) {
            matrix_add_vector(loads, 3 * c + k, j, root, strain.columns[k]);
            matrix_add_vector(gradients, 3 * c + k, j, 1 / root, strain.columns[k]);
        }
    }
}

/* The mean strains of the cells never hold more energy than the whole solid does. A hinge has so little that the errors
 * of its readings can. Stiffening it would leave some of its turn to the linear remainder, so the readings are shrunk
 * instead. That changes neither the compliance nor the remainder. */
static hssbem_status bound_strains(const piece *own, const cell_list *list, arena *owner, matrix columns)
{
    const size_t size = columns.columns;
    const size_t count = STRAIN_COUNT * list->count;
    const matrix works = matrix_rows(columns, own->layout.cells, size);
    const matrix loads = matrix_allocate(owner, size, count);
    const matrix gradients = matrix_allocate(owner, size, count);
    matrix read = matrix_allocate(owner, size, count);
    matrix removed = matrix_allocate(owner, size, count);
    matrix answers = matrix_allocate(owner, columns.rows, count);
    const matrix vectors = matrix_allocate(owner, count, count);
    double *const values = HSB_ALLOCATE(owner, count, double);
    HSB_TRY(hsb_arena_status(owner));
    write_strain_units(list, loads, gradients);
    hsb_multiply(1, works, AS_IS, loads, AS_IS, 0, read);
    hsb_multiply(1, loads, TRANSPOSED, read, AS_IS, 0, vectors);
    HSB_TRY(hsb_eigen(vectors, values));
    size_t excessive = 0;
    for (; excessive < count && values[excessive] > 1; excessive++) {
        values[excessive] = 1 - 1 / sqrt(values[excessive]);
    }
    read.columns = removed.columns = answers.columns = excessive;
    hsb_multiply(1, loads, AS_IS, vectors, AS_IS, 0, read);
    hsb_multiply(1, gradients, AS_IS, vectors, AS_IS, 0, removed);
    hsb_matrix_scale(NULL, removed, values);
    hsb_multiply(1, columns, AS_IS, read, AS_IS, 0, answers);
    hsb_multiply(-1, answers, AS_IS, removed, TRANSPOSED, 1, columns);
    const matrix rows = matrix_rows(answers, 0, size);
    hsb_multiply(1, works, TRANSPOSED, read, AS_IS, 0, rows);
    hsb_multiply(-1, removed, AS_IS, rows, TRANSPOSED, 1, works);
    return HSSBEM_OK;
}

hssbem_status hsb_mend_cells(const piece *own, const cell_list *list, const loose_compliance *loose, arena *owner,
                             matrix columns)
{
    /* Each step spoils the other a little. The bound comes last, so that nothing later has to stiffen the cells. */
    for (size_t round = 0; round < 2; round++) {
        HSB_TRY(fit_uniform_strains(own, list, loose, owner, columns));
        HSB_TRY(bound_strains(own, list, owner, columns));
    }
    return HSSBEM_OK;
}
