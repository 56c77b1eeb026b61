/* The anchors and the bones that the options of build name. */
#ifndef TOOLS_ANCHORS_H
#define TOOLS_ANCHORS_H

#include <hssbem.h>

#include "segments.h"

/* A skeleton is an organ's surface, followed by that of each --bone inside it. */
typedef struct skeleton {
    const hssbem_mesh *outer;
    const hssbem_mesh *mesh;
    hssbem_mesh *owned; /* the mesh, if it is not the outer one */
    size_t *ends;       /* for each option that is a --bone, the vertex after its last */
} skeleton;

skeleton read_skeleton(const arguments *given, const segment_list *segments, const hssbem_mesh *outer);
void free_skeleton(skeleton *bones);

/* Gives the anchors and bones to a builder of the skeleton's mesh, whose outer surface is the scan or was prepared from
 * it. */
void fix_anchors(const arguments *given, const hssbem_mesh *scan, const skeleton *bones, hssbem_builder *builder);

#endif
