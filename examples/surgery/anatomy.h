/* The meshes of a liver and of a gallbladder that lies under it, in metres. The y axis points up, and the thin left
 * lobe reaches out along x. */
#ifndef EXAMPLES_SURGERY_ANATOMY_H
#define EXAMPLES_SURGERY_ANATOMY_H

#include <hssbem.h>
#include <stdbool.h>

#include "tools/vector.h"

typedef struct anatomy_source {
    /* These name sksurgery_liver.ply and sofaenv_gallbladder.stl, or other scans in millimetres that lie as they do.
     * With NULL, the organ is generated. */
    const char *liver_path;
    const char *gallbladder_path;
    bool is_coarse; /* Fewer triangles make a quick run. */
} anatomy_source;

/* The caller destroys the meshes. */
hssbem_status create_liver_mesh(const anatomy_source *source, hssbem_mesh **liver);
hssbem_status create_gallbladder_mesh(const anatomy_source *source, const hssbem_mesh *liver,
                                      hssbem_mesh **gallbladder);

/* Selects where the liver is held. The caller destroys the selection, even if this fails. */
hssbem_status select_bare_area(const hssbem_mesh *liver, hssbem_selection **anchors);

vector rest_place(const hssbem_body *body, uint32_t node);
/* The node that is nearest to a point at rest. */
uint32_t node_nearest(const hssbem_body *body, vector point);
/* Where a node is now. */
hssbem_status find_node(hssbem_body *body, uint32_t node, vector *place);

/* The greatest distance between two copies of a node, on the two sides of a cut. */
hssbem_status find_widest_gap(hssbem_body *body, double *gap);

#endif
