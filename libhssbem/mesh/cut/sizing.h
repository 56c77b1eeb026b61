/* How long the edges of a cut should be: as long as those that the nearest surface had before any cut split them. */
#ifndef HSB_MESH_CUT_SIZING_H
#define HSB_MESH_CUT_SIZING_H

#include "base/box_tree.h"
#include "mesh/cut/complex.h"

typedef struct sizing {
    size_t vertex_count;
    const vec3 *vertices;
    const double *sizes;     /* Each site of the mesh has one, which is 0 if only cuts meet there. */
    const uint32_t *samples; /* The tree holds these sites. */
    box_tree tree;
    double typical; /* This is the mean over the samples. */
} sizing;

/* The sizes will be asked for in or near the region. Errors: MEMORY. */
hssbem_status hsb_find_sizing(const cut_source *source, box region, arena *owner, sizing *found);

double hsb_size_at(const sizing *sizes, vec3 point);

#endif
