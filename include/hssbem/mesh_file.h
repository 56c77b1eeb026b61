/* Meshes in files. The extension of the name, in either case, chooses the format. The locale does not matter. */
#ifndef HSSBEM_MESH_FILE_H
#define HSSBEM_MESH_FILE_H

#include <stddef.h>

#include "mesh.h"
#include "status.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Reads .obj, .stl, .ply, .off, .vtk, .vtp, .vtu or .msh (Gmsh), as text or binary. Vertices keep the file's numbering,
 * used or not; STL, which has none, is welded. Polygons are split into triangles, and a volume mesh gives its
 * boundary. The mesh has the file's texture coordinates, and the space that 3D Slicer's tag names. The caller destroys
 * the mesh. Errors: ARGUMENT, NOT_FOUND, IO, CORRUPT, UNSUPPORTED, CAPACITY, MEMORY. */
hssbem_status hssbem_mesh_read(const char *path, hssbem_mesh **mesh);

/* Writes .obj, .stl, .ply, .off or .vtk. STL has floats and no indices; the other formats keep every bit of the
 * vertices and triangles. All name the mesh's space. Texture coordinates go into OBJ and PLY, and into VTK if each
 * vertex has just one pair. A file that is there already is replaced whole or not at all. Errors: ARGUMENT, NOT_FOUND,
 * IO, UNSUPPORTED, MEMORY. */
hssbem_status hssbem_mesh_write(const hssbem_mesh *mesh, const char *path);

/* Writes a .vtk file as hssbem_mesh_write does, with named arrays of data: values[a] holds widths[a] numbers for each
 * vertex, such as 1 for a scalar or 3 for a vector. Names are distinct, of 1 to 80 bytes; widths run from 1 to 9. */
hssbem_status hssbem_mesh_write_with_data(const hssbem_mesh *mesh, const char *path, size_t array_count,
                                          const char *const *names, const size_t *widths, const double *const *values);

#ifdef __cplusplus
}
#endif

#endif
