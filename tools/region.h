/* Regions of a surface, which build fixes or makes bones of, and solve loads. Their options differ only in a prefix. */
#ifndef TOOLS_REGION_H
#define TOOLS_REGION_H

#include <hssbem.h>
#include <stdbool.h>

#include "command.h"

/* clang-format off */
#define REGION_OPTIONS(prefix)                                                                          \
    {prefix "sphere", "X,Y,Z,R", "within a distance R of a point"},                                     \
    {prefix "box", "X0,Y0,Z0,X1,Y1,Z1", "in a box, between two opposite corners"},                      \
    {prefix "half-space", "X,Y,Z,NX,NY,NZ", "beyond a point, in the direction N"},                      \
    {prefix "near", "MESH,D", "within a distance D of another mesh"},                                   \
    {prefix "point", "X,Y,Z", "the one vertex that is nearest to a point"},                             \
    {prefix "vertices", "I,J,...", "these vertices, counted from 0"},                                   \
    {prefix "file", "FILE", "the vertices that a text file lists"}
/* clang-format on */

bool is_region(const given_option *option, const char *prefix);

/* Returns whether the option names vertices by their numbers, which hold for one mesh only. */
bool is_numbered_region(const given_option *option);

/* Selects the vertices of a mesh in the region, which may be none. The caller destroys the selection. */
hssbem_selection *select_region(const given_option *option, const hssbem_mesh *mesh);

/* Fails if the selection is empty. */
void require_vertices(const given_option *option, const hssbem_mesh *mesh, const hssbem_selection *found);

#endif
