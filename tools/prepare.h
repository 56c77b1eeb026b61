/* The repair and remeshing that hssbem prepare and hssbem build share. */
#ifndef TOOLS_PREPARE_H
#define TOOLS_PREPARE_H

#include <hssbem.h>

#include "command.h"
#include "input.h"

/* Prepares the mesh, and tells the user what changed. The caller destroys the result. */
hssbem_mesh *prepare_mesh(const hssbem_mesh *scan, size_t triangle_count);
/* Does the same to the union of the mesh and some segments. */
hssbem_mesh *prepare_around(const hssbem_mesh *scan, size_t segment_count, const hssbem_mesh *const *segments,
                            size_t triangle_count);

/* Prepares the organ as prepare_mesh does, and obeys --thickness and --triangles. If no count is asked for, an
 * intricate label gets up to `max_unasked` triangles. */
hssbem_mesh *prepare_organ(const arguments *given, const hssbem_mesh *scan, size_t max_unasked);

/* clang-format off */
#define ORGAN_OPTIONS                                                                         \
    LABEL_OPTIONS,                                                                            \
    {"space", "lps|ras", "the space of a mesh whose file names none"},                        \
    {"thickness", "T", "make a wall so thick, with the mesh as its middle, as for a valve"}
/* clang-format on */

/* Returns whether the mesh needs preparing, and if so tells the user why. */
bool needs_preparing(const hssbem_mesh *scan, const char *name, size_t most_triangles);

#endif
