/* Tying the vertices of a fine mesh to a coarse surface, for field/skin.h. */
#ifndef HSB_FIELD_BINDING_H
#define HSB_FIELD_BINDING_H

#include "field/coarse_surface.h"
#include "field/skin.h"

/* Gives each vertex of a welded mesh a foot on the skin, and its normal in a block for every SKIN_BLOCK vertices.
 * Errors: ARGUMENT (the meshes are far apart), MEMORY. */
hssbem_status hsb_find_feet(const coarse_surface *coarse, const surface *fine, const uint32_t *first_copies,
                            arena *scratch, display_foot *feet, skin_block *blocks);

/* Ties a vertex to the corners of its foot's triangle. The second call tells whether it is tied to those. */
void hsb_bind_to_foot(const coarse_surface *coarse, display_foot foot, vec3 position, size_t vertex,
                      skin_block *blocks);
bool hsb_is_bound_to(const coarse_surface *coarse, uint32_t triangle_index, size_t vertex, const skin_block *blocks);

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
vec3 hsb_bound_normal(const skin_block *blocks, size_t vertex);

#endif
