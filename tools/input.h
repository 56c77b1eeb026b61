/* Reading the meshes that options name, in the coordinates of the organ. */
#ifndef TOOLS_INPUT_H
#define TOOLS_INPUT_H

#include <hssbem.h>
#include <stdbool.h>

#include "command.h"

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

/* Loads a model, and works in its space and its unit from then on. The caller destroys it. */
hssbem_model *read_model(const char *path);

/* Tells whether a path names a file that read_mesh reads. */
bool is_mesh_input(const char *path);

/* Learns which label map each --label belongs to: the nearest before it, or else the command's own file. `words` is the
 * command line that was parsed. The arguments must last while meshes are read. */
void assign_labels(const arguments *given, char *const *words);

/* Tells whether a path leads to the command's own file. */
bool is_organs_file(const char *path);

/* Reads a mesh, or the surface of a label map, and takes it into the working space. `own_space`, which may be NULL,
 * gets the file's. The caller destroys the mesh. A label map that is read so must have one label. */
hssbem_mesh *read_mesh(const char *path, hssbem_space *own_space);
/* Does the same for the path that an option's value starts with, and takes the labels that belong to that option. */
hssbem_mesh *read_mesh_of(const given_option *option, const char *path);

/* Reads the command's own file in the space that it or --space names, and works in that space from then on. The unit
 * may be 0. The caller destroys the mesh. */
hssbem_mesh *read_organ(double metres);

const char *space_name(hssbem_space space);

/* clang-format off */
#define LABEL_OPTIONS                                                                               \
    {"label", "NUMBER|NAME", "a structure in the nearest label map before it; several are united"}, \
    {"keep-holes", NULL, "leave the holes that the organ's label encloses, as cavities"}
/* clang-format on */

#endif
