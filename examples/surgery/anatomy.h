/* The meshes of a liver and of a gallbladder that lies under it, in metres. The y axis points up, and the thin left
 * lobe reaches out along x. */
#ifndef EXAMPLES_SURGERY_ANATOMY_H
#define EXAMPLES_SURGERY_ANATOMY_H

#include <hssbem.h>
#include <stdbool.h>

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

#endif
