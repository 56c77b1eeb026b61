/* The surface that solve writes and draws: the model's own, or a scan that moves with it. */
#ifndef TOOLS_SURFACE_H
#define TOOLS_SURFACE_H

#include "fields.h"
#include "picture.h"
#include "simulation.h"

typedef struct surface {
    const char *mesh_path;    /* or NULL */
    const char *picture_path; /* or NULL */
    vector view;
    bool shows_stress;
    framing shared;
    const hssbem_mesh *mesh;
    hssbem_mesh *scan;
    hssbem_probe *probe;     /* on the nodes; NULL unless stress is wanted */
    hssbem_display *display; /* NULL if the mesh's vertices are the nodes */
    uint32_t *triangles;     /* with a probe and a scan: the model's closest to each vertex, */
    double *weights;         /* and the weights of its corners */
} surface;

surface read_surface(const arguments *given, const hssbem_model *model);
void free_surface(surface *outer);

/* Displacement and force and, where there are any, stress and the pressure of tools. The caller frees them. */
field_set read_node_fields(const surface *outer, const frame *now);

/* Makes room in the pictures for a frame that is to come. */
void foresee_surface(surface *outer, const frame *now, const field_set *on_nodes);
void write_surface(surface *outer, const frame *now, const field_set *on_nodes);

#endif
