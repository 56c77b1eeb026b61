/* A model's surface, as displays are tied to it. */
#ifndef HSB_FIELD_COARSE_SURFACE_H
#define HSB_FIELD_COARSE_SURFACE_H

#include "base/box.h"
#include "mesh/adjacency.h"
#include "model/model.h"

typedef struct coarse_surface {
    surface shape; /* It is welded, but not across a cut, and faces out of the material. */
    adjacency links;
    const uint32_t *twins; /* These and the next are the mesh's. */
    const uint32_t *roots;
    box bounds;
} coarse_surface;

/* A vertex of a display follows this point of the surface. The triangle tells the two sides of a cut apart. A vertex of
 * a mesh inside the material has no triangle, and follows the material at the position. */
typedef struct display_foot {
    uint32_t triangle;
    vec3 position;
} display_foot;

/* Errors: MEMORY. */
hssbem_status hsb_coarse_surface_create(const hssbem_model *model, arena *owner, coarse_surface *made);

static inline bool is_cut_face(const coarse_surface *coarse, size_t t)
{
    return coarse->twins != NULL && coarse->twins[t] != HSB_NONE;
}

static inline vec3 coarse_normal(const coarse_surface *coarse, size_t t)
{
    return vec3_unit(surface_area_normal(&coarse->shape, t));
}

#endif
