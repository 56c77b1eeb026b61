/* The surface that solve writes and draws: the model's own, or a scan that moves with it. */
#ifndef TOOLS_SURFACE_H
#define TOOLS_SURFACE_H

#include "fields.h"
#include "picture.h"
#include "simulation.h"

typedef struct surface {
    const char *mesh_path;    /* This is NULL if no mesh is written. */
    const char *picture_path; /* This is NULL if no picture is drawn. */
    vector view;
    bool shows_stress;
    bool shows_cut;
    framing shared;
    const hssbem_mesh *mesh;
    hssbem_mesh *scan;
    hssbem_space scan_space; /* The scan's file named this one. */
    double *cut_marks;       /* These are 1 at the vertices of cut faces, or NULL if there are none. */
    hssbem_probe *probe;     /* on the nodes; NULL unless stress is wanted */
    hssbem_display *display; /* NULL if the mesh's vertices are the nodes */
    uint32_t *triangles;     /* With a probe and a scan, these are the model's closest to each vertex. */
    double *weights;         /* These weigh the corners of those triangles. */
} surface;

surface read_surface(const arguments *given, const hssbem_model *model);
void free_surface(surface *outer);

/* Returns the nodes' displacement and force and, where there are any, stress and the pressure of tools. The caller
 * frees them. */
field_set read_node_fields(const surface *outer, const frame *now);

/* Widens the pictures' framing to hold a frame that is to come. */
void foresee_surface(surface *outer, const frame *now, const field_set *on_nodes);
void write_surface(surface *outer, const frame *now, const field_set *on_nodes);

#endif
