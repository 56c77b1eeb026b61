/* The local transforms of field/skin.h for a mesh inside a model.
 *
 * Some of its vertices, as far apart as the field is smooth, become posts. A probe reads the displacement at each post,
 * and at a small tetrahedron near it for the gradient. Every vertex follows the three nearest posts that no cut hides.
 * So the cost of the integrals does not grow with the detail of the mesh. */
#ifndef HSB_FIELD_CAGE_H
#define HSB_FIELD_CAGE_H

#include "field/media.h"
#include "field/skin.h"
#include "hssbem/probe.h"
#include "mesh/mesh.h"

typedef struct cage {
    size_t count;
    const struct cage_post *posts;
    vec3 origin;
    hssbem_probe *probe; /* the caller destroys it, even after a failure */
    vec3 *displacements;
} cage;

/* Fills a block for every SKIN_BLOCK vertices. Each follows the material at its site, which is its own place unless a
 * cut made it. Errors: ARGUMENT (most of the mesh is outside), MEMORY. */
hssbem_status hsb_cage_create(const media *all, const surface *fine, const vec3 *sites, arena *scratch, arena *owner,
                              cage *made, skin_block *blocks);

/* Writes a local transform for each post. Errors: those of the probe. Frame-safe. */
hssbem_status hsb_cage_fit(const cage *around, hssbem_body *body, float *transforms);

#endif
