/* The local transforms of field/skin.h, at the vertices of a model's surface, from the displacements of its nodes.
 *
 * Two tangents are fitted by least squares to the nodes around each vertex, and the normal stays of unit length and
 * square to them. Any rigid motion is then met exactly. Only nodes that are joined to the vertex take part, so nothing
 * is blended across a gap. */
#ifndef HSB_FIELD_LOCAL_TRANSFORMS_H
#define HSB_FIELD_LOCAL_TRANSFORMS_H

#include "base/cpu.h"
#include "field/coarse_surface.h"

/* Where a surface's nodes are. */
typedef enum node_layout { NODES_AT_VERTICES, NODES_AT_CENTRES } node_layout;

/* What one node's displacement adds to the centre of a fit and to its tangents. */
typedef struct transform_term {
    uint32_t node;
    double to_centre;
    double to_tangents[2];
} transform_term;

/* [F c] is [0, moved centre] plus the sum, over the axes, of the moved direction times the row [direction lever]. */
typedef struct transform_axis {
    vec3 direction;
    double lever;
} transform_axis;

typedef struct transform_fit {
    vec3 centre;
    uint32_t vertex;
    uint32_t term_count;
    transform_axis axes[3]; /* the tangents and the normal */
} transform_fit;

typedef struct transform_fits {
    vec3 origin; /* the centre of the surface */
    size_t count;
    transform_fit *fits;
    transform_term *terms; /* the terms of each fit in turn */
} transform_fits;

/* Errors: MEMORY. */
hssbem_status hsb_transform_fits_create(const coarse_surface *coarse, node_layout layout, arena *owner,
                                        transform_fits *made);

typedef struct transform_kernel {
    /* The fit reads one number past the last displacement. `transforms` holds one for each vertex; those that the
     * welded surface does not use are left alone. */
    void (*fit)(const transform_fits *fits, const vec3 *displacements, float *transforms);
} transform_kernel;

HSB_DECLARE_TARGETS(transform_kernel, hsb_transform_kernel);

#endif
