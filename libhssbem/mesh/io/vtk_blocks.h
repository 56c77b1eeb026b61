/* The binary arrays of VTK's XML formats: raw or in base64, and plain or in blocks that zlib has compressed. */
#ifndef HSB_MESH_IO_VTK_BLOCKS_H
#define HSB_MESH_IO_VTK_BLOCKS_H

#include "mesh/io/draft.h"

typedef struct vtk_packing {
    encoding byte_order;
    number_type header_type;
    bool base64;
    bool compressed;
    const char *unread_compressor; /* It names any but zlib. VTK names one even in a file that is all text. */
} vtk_packing;

/* Returns a cursor on the contents of the array at the draft's cursor, which must be of this size. */
cursor hsb_unpack_vtk_array(draft *mesh, vtk_packing packing, size_t byte_count);

#endif
