/* A surface cut into patches, by which its operators are assembled. */
#ifndef HSB_BEM_PATCH_H
#define HSB_BEM_PATCH_H

#include "bem/near_pairs.h"

enum { PATCH_MAX_VERTICES = 96 }; /* sizes the sums that assembly keeps on the stack */

/* A run of vertices, and all panels that touch them. The tractions on the first own_count panels are this patch's. */
typedef struct patch {
    size_t first_vertex;
    size_t vertex_count;
    size_t first_own; /* how many panels the patches before this one own */
    size_t own_count;
    size_t panel_count;
    uint32_t *triangles; /* the number of each panel in the surface */
    panel *panels;
    panel_group *groups; /* the same panels */
    near_pairs near;     /* of the whole surface; there may be none */
} patch;

/* Completes patches whose vertices are set, in order, to cover the surface. Their other members but `near` must be 0.
 * Errors: MEMORY. */
hssbem_status hsb_fill_patches(const surface *shape, size_t count, patch *patches, arena *owner);

/* Returns the place among the patch's vertices of a panel's corner. It is vertex_count or more for a vertex of another
 * patch. */
static inline size_t patch_vertex(const patch *piece, const panel *face, size_t corner)
{
    return face->vertices[corner] - piece->first_vertex;
}

#endif
