/* The far field of a cluster, carried by a few point forces on it. */
#ifndef HSB_PRECOMPUTE_HIERARCHICAL_SKELETON_H
#define HSB_PRECOMPUTE_HIERARCHICAL_SKELETON_H

#include "precompute/hierarchical/outline.h"

/* Seen from afar, each unknown of the cluster acts like the forces in the amounts in its row. */
typedef struct skeleton {
    force_set forces;
    matrix amounts;
} skeleton;

/* Fits a skeleton to the columns that outer forces have in the cluster's rows, which are overwritten.
 * Errors: MEMORY. */
hssbem_status hsb_fit_skeleton(const far_medium *medium, const outline *shape, force_set outer, matrix columns,
                               arena *owner, skeleton *fitted);

/* Fills the columns that far forces have in the cluster's rows. Errors: MEMORY. */
hssbem_status hsb_skeleton_columns(const far_medium *medium, const skeleton *rows, force_set sources, matrix columns);

/* Fills the block of the system between two clusters that are far from each other. Errors: MEMORY. */
hssbem_status hsb_far_block(const far_medium *medium, const skeleton *rows, const skeleton *columns, matrix block);

#endif
