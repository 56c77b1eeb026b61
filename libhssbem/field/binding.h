/* Tying the vertices of a fine mesh to a coarse surface, for field/skin.h. */
#ifndef HSB_FIELD_BINDING_H
#define HSB_FIELD_BINDING_H

#include "field/skin.h"
#include "mesh/survey.h"

/* Fills a block for every SKIN_BLOCK vertices. The coarse surface must bound solids, and know its cavities.
 * Errors: ARGUMENT (the meshes are far apart), MEMORY. */
hssbem_status hsb_bind(const survey *coarse, vec3 origin, const surface *fine, arena *scratch, skin_block *blocks);

/* The local transforms that a vertex follows, and the mean of their places under the same weights. */
typedef struct skin_tie {
    uint32_t transforms[3];
    double weights[3];
    vec3 foot;
} skin_tie;

void hsb_bind_vertex(skin_block *blocks, size_t vertex, vec3 position, const skin_tie *tie, vec3 origin);

/* Turns zeros into unit normals, weighted by the angles at each vertex so that they do not depend on how faces were
 * split. With NULL for the triangles' normals they follow the winding. */
void hsb_find_vertex_normals(const surface *shape, const vec3 *triangle_normals, vec3 *normals);

/* Sets the normal of a vertex at rest. The normal's length does not matter. */
void hsb_bind_normal(skin_block *blocks, size_t vertex, vec3 normal);

#endif
