/* How the points of a refined surface stand in for the given ones.
 *
 * A free given point reads a mean Q of the displacements around it, and its force is spread by Q'. Q returns any field
 * that is linear on the given triangles unchanged, so forces keep their sum and their torque. A new anchor follows the
 * given anchors, and hands them its force. */
#ifndef HSB_PRECOMPUTE_REFINEMENT_TRANSFER_H
#define HSB_PRECOMPUTE_REFINEMENT_TRANSFER_H

#include "precompute/refinement/level.h"

typedef struct transfer_block {
    uint32_t point; /* of the refined surface */
    vec3 rows[3];
} transfer_block;

/* Given point i has the blocks from first[i] up to first[i + 1]. A free one has no block at a new anchor. */
typedef struct transfer {
    size_t *first;
    transfer_block *blocks;
} transfer;

/* Errors: MEMORY. */
hssbem_status hsb_find_transfer(const level *given, const level *fine, arena *owner, transfer *found);

#endif
