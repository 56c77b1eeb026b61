/* Choosing the basis of a cluster. */
#ifndef HSB_HSS_BASIS_H
#define HSB_HSS_BASIS_H

#include "hss/hss.h"

/* Gives a node the basis and weights of one space, from the Gram matrix of its block row, which is overwritten.
 * Squaring loses singular values below 1e-8 of the largest, which single precision would lose in any case.
 * Errors: MEMORY. */
hssbem_status hsb_choose_basis(matrix gram, double threshold, size_t space, arena *owner, hss_node *node);

/* Makes the column space of a symmetric form's node alias its row space. */
void hsb_mirror_basis(const hss_matrix *a, hss_node *node);

#endif
