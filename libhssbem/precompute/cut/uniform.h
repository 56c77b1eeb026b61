/* A uniform strain of a piece, which its cells' stresses cause with no stress left over. A large turn is such a strain
 * of about 1, so the answer to it must be far more accurate than the rest of the cells' coupling. */
#ifndef HSB_PRECOMPUTE_CUT_UNIFORM_H
#define HSB_PRECOMPUTE_CUT_UNIFORM_H

#include "precompute/cut/cut_operator.h"

enum { STRAIN_COUNT = 6, MAX_LISTED_CELLS = MAX_SLICED + MAX_CELLS };

/* These are a piece's cells, with those of the main material first, and the first port of each. */
typedef struct cell_list {
    size_t count;
    part_cell cells[MAX_LISTED_CELLS];
    size_t ports[MAX_LISTED_CELLS];
} cell_list;

/* They are in the wound's coordinates, and the ports are those of the whole. */
void hsb_list_cells(const cut_operator *whole, size_t piece, cell_list *list);

/* They are orthonormal, and only the first changes the volume. */
mat3 hsb_uniform_strain(size_t k);

static inline double cell_strain_stiffness(const part_cell *cell, size_t strain)
{
    return cell->volume * (strain == 0 ? 3 * cell->bulk_modulus : 2 * cell->shear_modulus);
}

/* Sets the cells' rows of the loads that cause each strain, and of the shares by which their loads add up to it. */
void hsb_uniform_loads(const cell_list *list, matrix loads, matrix shares);

/* Changes the cells' coupling to the jumps, so that no uniform strain opens the wound. Errors: MEMORY. */
hssbem_status hsb_balance_jumps(const cut_operator *whole);

#endif
