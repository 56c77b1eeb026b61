/* From rows to the scaled equations of a pass, and from their answer back to the rows' forces. */
#ifndef HSB_BODY_SOLVE_ASSEMBLE_H
#define HSB_BODY_SOLVE_ASSEMBLE_H

#include "body/solve/pass.h"

/* Appends the equations of the body's own rows on a part. */
void hsb_assemble_own_rows(part_pass *pass, row_system *system);

/* Appends those of any row. Its first term lies on the first part, and its last on the second, which may be the same.
 */
void hsb_assemble_row(part_pass *const parts[2], constraint_row *row, row_system *system);

/* Appends only the terms of a row with one direction, as the equation with this number, and without scaling it. */
void hsb_assemble_terms(part_pass *pass, const constraint_row *row, size_t equation);

/* These set the forces of the rows that were assembled so. */
void hsb_read_own_rows(const part_pass *pass, const row_system *system);
void hsb_read_row(constraint_row *row, const row_system *system);

#endif
