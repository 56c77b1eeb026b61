/* A shell is one connected surface of a mesh. */
#ifndef TOOLS_SHELLS_H
#define TOOLS_SHELLS_H

#include <hssbem.h>
#include <stdbool.h>

#include "geometry.h"

typedef struct shell {
    vector centre;
    double volume;
    bool is_void;
    size_t triangle_count;
    const uint32_t *triangles;
} shell;

/* The shells are in the order of the file, and their triangles belong to the report. */
typedef struct shell_list {
    hssbem_report *report;
    size_t count;
    shell *items;
    double largest_volume;
} shell_list;

shell_list find_shells(const hssbem_mesh *mesh);
void free_shells(shell_list *shells);

/* Returns the centre and the volume of the whole of a mesh. */
shell measure_whole(const hssbem_mesh *mesh);
/* Returns a mesh of the shell alone, with only the vertices that it uses. The caller destroys it. */
hssbem_mesh *mesh_of_shell(const hssbem_mesh *mesh, const shell *part);
/* Returns the share of the first mesh's volume that lies in the second. A scrap encloses nothing, and has none. */
double share_within(const hssbem_mesh *part, const hssbem_mesh *other);

#endif
