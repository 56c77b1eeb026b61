/* Checking what a caller wants tied. */
#ifndef HSB_SCENE_TIES_ENDS_H
#define HSB_SCENE_TIES_ENDS_H

#include "scene/ties/ties.h"

/* Far above the nodes of any model that runs in real time. */
enum { MAX_TIES = 1000000 };

/* Finds a body's slot, and finishes its displacements. Errors: ARGUMENT. */
hssbem_status hsb_find_tied_body(hssbem_scene *scene, hssbem_body *body, uint32_t *slot);

/* Gives a plan ties from these nodes to the world, in the arena. Errors: ARGUMENT, MEMORY, CAPACITY. */
hssbem_status hsb_plan_ties(hssbem_scene *scene, size_t count, hssbem_body *body, const uint32_t *nodes, arena *owner,
                            hssbem_ties *plan);

/* Sets one end of each of a plan's ties to a node of a body. Errors: ARGUMENT. */
hssbem_status hsb_tie_nodes(hssbem_scene *scene, hssbem_body *body, const uint32_t *nodes, size_t side,
                            hssbem_ties *plan);

#endif
