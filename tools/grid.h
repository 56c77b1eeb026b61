/* The displacement grid of --write-grid, by which ITK and 3D Slicer resample a scan into the deformed organ. */
#ifndef TOOLS_GRID_H
#define TOOLS_GRID_H

#include "formats/grid_file.h"
#include "simulation.h"

typedef struct grid_request {
    const char *path; /* This is NULL if no grid is written. */
    grid_writer write;
    double spacing; /* The lengths are in the model's unit. */
    double margin;
} grid_request;

grid_request read_grid_request(const arguments *given, const hssbem_model *model);

/* The displacements are those of the nodes. */
void write_grid(const grid_request *wanted, const frame *now, const double *displacements);

#endif
