/* The points and meshes inside an organ that solve follows. */
#ifndef TOOLS_PROBES_H
#define TOOLS_PROBES_H

#include "simulation.h"

typedef struct probed_points {
    const given_option *option;
    const char *path; /* to write, or NULL */
    hssbem_mesh *mesh;
    hssbem_space own_space;  /* The file of a mesh named this one. */
    hssbem_display *display; /* It cuts a mesh that is written as one, if the model has cuts. */
    hssbem_probe *probe;
} probed_points;

typedef struct probe_list {
    size_t count;
    probed_points *sets;
} probe_list;

probe_list read_probes(const arguments *given, const hssbem_model *model);
void free_probes(probe_list *probes);

/* Writes the probes' files, and prints what they read if the frame is summed up. */
void report_probes(const probe_list *probes, const frame *now);

#endif
