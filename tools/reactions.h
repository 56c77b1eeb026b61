/* Shares the forces on a body's nodes out among its loads and its anchors, so that those that are printed balance. */
#ifndef TOOLS_REACTIONS_H
#define TOOLS_REACTIONS_H

#include "fields.h"
#include "simulation.h"

/* Each node counts for one load or for the anchors. */
typedef struct reaction {
    size_t node_count;
    vector force;
} reaction;

/* Returns a reaction for each load, and then that of the anchors. It warns of loads that share nodes. The caller frees
 * the array. */
reaction *find_reactions(const frame *now, const field_set *on_nodes);

vector landmark_force(const frame *now);

#endif
