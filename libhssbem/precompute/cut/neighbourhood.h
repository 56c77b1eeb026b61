/* The Galerkin system near a wound: the hat functions of the vertices there, and the tractions on their triangles. */
#ifndef HSB_PRECOMPUTE_CUT_NEIGHBOURHOOD_H
#define HSB_PRECOMPUTE_CUT_NEIGHBOURHOOD_H

#include "bem/patch.h"
#include "precompute/cut/wound.h"

typedef struct neighbourhood {
    const wound *cut;
    size_t vertex_count;
    size_t traction_count;
    uint32_t *order;    /* This lists all of the wound's vertices, with the near ones first. */
    uint32_t *ranks;    /* This inverts it. */
    double *remoteness; /* For each vertex of the wound, it is 0 at a new one, and 1 at the end of the neighbourhood. */
    uint32_t *tractions; /* Each triangle has one of the neighbourhood's, or HSB_NONE. */

    size_t near_patch_count;
    size_t patch_count;
    patch *patches;
    uint32_t **panel_tractions; /* A triangle's traction counts in only the first patch that has it. */

    matrix single_layer;  /* This is the Cholesky factor of V. */
    matrix double_layer;  /* B */
    matrix hypersingular; /* -D */
} neighbourhood;

/* A vertex is near if a new one lies within `reach` of its own edges. Errors: MEMORY, BAD_MESH. */
hssbem_status hsb_find_neighbourhood(const wound *cut, double reach, arena *owner, neighbourhood *found);

/* For tractions y and hats d in the neighbourhood, it adds  B' y - D d  to the forces on all of the wound's vertices.
 * It takes  V y + B d  from a field's integrals over the far triangles, and clears those over the near ones. Errors:
 * MEMORY. */
hssbem_status hsb_add_layers(const neighbourhood *near, matrix y, matrix d, matrix forces, matrix integrals);

#endif
