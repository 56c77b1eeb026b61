/* Where the geometry lies in a VTK XML file, as its markup tells. */
#ifndef HSB_MESH_IO_VTK_OUTLINE_H
#define HSB_MESH_IO_VTK_OUTLINE_H

#include "mesh/io/vtk_blocks.h"

typedef enum vtk_part { PART_POINTS, PART_POLYS, PART_STRIPS, PART_CELLS, PART_COUNT } vtk_part;
typedef enum vtk_role { ARRAY_VALUES, ARRAY_OFFSETS, ARRAY_TYPES, ARRAY_COUNT } vtk_role;
typedef enum vtk_storage { STORED_NOWHERE, STORED_ASCII, STORED_INLINE, STORED_APPENDED } vtk_storage;

typedef struct vtk_array_place {
    vtk_storage storage;
    number_type type;
    const char *element; /* its tag */
    const char *text;    /* NULL if the element holds none */
    size_t offset;       /* into the appended data */
} vtk_array_place;

typedef struct vtk_piece {
    const char *element;
    size_t counts[PART_COUNT];
    vtk_array_place arrays[PART_COUNT][ARRAY_COUNT];
    vtk_array_place texels;
} vtk_piece;

typedef struct vtk_outline {
    vtk_packing packing;   /* of the appended data */
    const char *appended;  /* NULL if there is none */
    vtk_array_place space; /* 3D Slicer writes a string of that name. */
    list pieces;
} vtk_outline;

/* Reads the markup at the draft's cursor. */
vtk_outline hsb_read_vtk_outline(draft *mesh);

#endif
