/* Adding points to a cluster tree, and taking them out of a symmetric HSS form again. */
#ifndef HSB_HSS_SPLICE_H
#define HSB_HSS_SPLICE_H

#include "hss/hss.h"

/* Makes the tree whose root has these two as its children, or the one of them that is not empty. Errors: MEMORY. */
hssbem_status hsb_cluster_tree_join(const cluster_tree *first, const cluster_tree *second, arena *owner,
                                    cluster_tree *joined);

/* Removes a run of rows and closes up the others, in place. */
matrix hsb_remove_rows(matrix a, size_t first, size_t count);

/* Fills `columns` with the columns of a from `first` on. Errors: MEMORY. */
hssbem_status hsb_hss_copy_columns(const hss_matrix *a, size_t first, matrix columns);

/* For the run h of x.rows rows from `first` on, and the other rows o, replaces a by
 *
 *     a_oo - (a_oh x) middle (a_oh x)'.
 *
 * Its bases span a_oh already, so no rank grows. Unless a is dense, the run is a child of the root, or the second child
 * of the root's first child. What is new is in the arena. Errors: MEMORY. */
hssbem_status hsb_hss_eliminate(hss_matrix *a, size_t first, matrix x, matrix middle, arena *owner);

#endif
