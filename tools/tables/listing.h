/* All that a file lists, with its labels and with the points that have not been placed. */
#ifndef TOOLS_TABLES_LISTING_H
#define TOOLS_TABLES_LISTING_H

#include <stdbool.h>

#include "tools/table.h"

typedef struct listing {
    table rows;    /* The values of a point that has not been placed are NaN. */
    char **labels; /* The list is NULL for a mesh, and so is the label of a row that has none. */
} listing;

listing read_listing(const char *path, table_kind kind, size_t vertex_count);
void free_labels(listing *read);

/* Parses a table, and overwrites its text. */
listing parse_rows(const char *path, char *text, table_kind kind, size_t vertex_count);
/* Parses the text of a .mrk.json file. */
listing parse_markups(const char *path, const char *text);

static inline bool has_vertices(table_kind kind)
{
    return kind != POINT_TABLE && kind != LANDMARK_TABLE;
}

/* Returns the number of values in a row, without its vertex. */
static inline size_t kind_width(table_kind kind)
{
    return kind == VERTEX_TABLE ? 0 : kind == SPRING_TABLE ? 4 : kind == LANDMARK_TABLE ? 6 : 3;
}

static inline const char *kind_content(table_kind kind)
{
    static const char *const contents[] = {
        [VERTEX_TABLE] = "the numbers of vertices (vertex)",
        [FORCE_TABLE] = "forces (vertex, fx, fy, fz)",
        [DISPLACEMENT_TABLE] = "displacements (vertex, dx, dy, dz)",
        [SPRING_TABLE] = "springs (vertex, k, dx, dy, dz)",
        [POINT_TABLE] = "points (x, y, z)",
        [LANDMARK_TABLE] = "x, y, z with dx, dy, dz or target_x and so on, or points with --landmark-targets"};
    return contents[kind];
}

#endif
