/* Reading the meshes that options name, in the coordinates of the organ. */
#ifndef TOOLS_INPUT_H
#define TOOLS_INPUT_H

#include <hssbem.h>
#include <stdbool.h>

/* The organ sets the coordinates that a command works in. Its space may be unknown, and its unit 0. */
typedef struct coordinates {
    hssbem_space space;
    double metres;
} coordinates;

void work_in(coordinates organ);
coordinates working_coordinates(void);

/* Tells whether what a file in this space holds must have the signs of x and y changed. An organ whose space is unknown
 * is taken to be in LPS, as 3D Slicer takes it, and a warning then names the file. */
bool must_turn(const char *path, hssbem_space space);

/* Tells whether a path names a file that read_mesh reads. */
bool is_mesh_input(const char *path);

/* Reads a mesh, and takes it into the working space. `own_space`, which may be NULL, gets the file's. The caller
 * destroys the mesh. */
hssbem_mesh *read_mesh(const char *path, hssbem_space *own_space);

#endif
