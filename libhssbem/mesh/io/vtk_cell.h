/* The cells that VTK's legacy and XML formats share. */
#ifndef HSB_MESH_IO_VTK_CELL_H
#define HSB_MESH_IO_VTK_CELL_H

#include "mesh/io/draft.h"

/* The numbers of vtkCellType.h that are needed by name. */
enum { VTK_POLY_LINE = 4, VTK_TRIANGLE_STRIP = 6, VTK_POLYGON = 7, VTK_PIXEL = 8, VTK_VOXEL = 11 };

/* Numbers that are read in step with those at the draft's own cursor. */
typedef struct vtk_array {
    cursor in;
    number_type type;
} vtk_array;

/* Cells whose point indices stand at the draft's cursor. */
typedef struct vtk_cells {
    size_t count;
    number_type index_type;
    size_t first_vertex; /* the vertex that the index 0 stands for */
    vtk_array *ends;     /* where each cell's indices end; with NULL, their count comes before them */
    vtk_array *types;    /* with NULL, all cells are of the common type */
    size_t common_type;
} vtk_cells;

/* Returns how many numbers it has read at the draft's cursor. */
size_t hsb_read_vtk_cells(draft *mesh, const vtk_cells *cells);

#endif
