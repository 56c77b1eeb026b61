/* What fills a part's outermost shells, as one dense system over all of its hidden vertices. */
#ifndef HSB_PRECOMPUTE_INCLUSIONS_FILLING_H
#define HSB_PRECOMPUTE_INCLUSIONS_FILLING_H

#include "precompute/response.h"

/* With displacements u and amounts a of the load cases, the forces on what fills them are  stiffness u - loads a. */
typedef struct filling {
    matrix stiffness;
    matrix loads;
    /* These give the forces on the material just outside each of the inner shells, whose rows follow those of the
     * outermost. */
    matrix around_stiffness;
    matrix around_loads;
} filling;

/* Assembles the filling. It also adds to the response the resultants of the loads, and their works with all hidden
 * vertices held. Errors: MEMORY, CANCELLED, BAD_MESH. */
hssbem_status hsb_assemble_filling(size_t outermost_count, const thread_pool *pool, arena *owner,
                                   solid_response *response, filling *made);

/* Predicts the cost of assembling. The peak memory leaves out the filling itself. Errors: MEMORY. */
hssbem_status hsb_predict_filling(const hidden_surfaces *hidden, route_cost *cost);

#endif
