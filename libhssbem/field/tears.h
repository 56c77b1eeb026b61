/* Keeping a fine mesh whole where two walls of the coarse surface lie close together. */
#ifndef HSB_FIELD_TEARS_H
#define HSB_FIELD_TEARS_H

#include "field/coarse_surface.h"
#include "mesh/queries.h"

/* Returns how far the coarse mesh can be from the surface that it stands for, which is half an edge. */
static inline double coarse_error(const coarse_surface *coarse, uint32_t t)
{
    return surface_longest_edge(&coarse->shape, t) / 2;
}

/* Moves the feet of each patch of a welded mesh that is tied to another wall than all around it. Errors: MEMORY. */
hssbem_status hsb_mend_tears(const coarse_surface *coarse, const surface *fine, arena *scratch, surface_point *feet);

#endif
