/* Files of displacement grids, as ITK, ANTs and 3D Slicer read them. */
#ifndef TOOLS_FORMATS_GRID_FILE_H
#define TOOLS_FORMATS_GRID_FILE_H

#include <stddef.h>

/* All is in LPS millimetres, and the grid's axes are those of that space. */
typedef struct displacement_grid {
    size_t counts[3];
    double origin[3];
    double spacing;
    float *components; /* Each point has three, and the points run along x first. */
} displacement_grid;

typedef void (*grid_writer)(const displacement_grid *grid, const char *path);

/* Fails if the path's extension names no format that this build writes. */
grid_writer grid_writer_for(const char *path);

#endif
