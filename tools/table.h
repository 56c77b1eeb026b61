/* Tables of vertices, loads and points, and 3D Slicer's markups. docs/tables.md says what they may hold. Values come
 * out in the working coordinates of input.h. */
#ifndef TOOLS_TABLE_H
#define TOOLS_TABLE_H

#include <hssbem.h>
#include <stddef.h>
#include <stdint.h>

typedef enum table_kind {
    VERTEX_TABLE,       /* vertices alone */
    FORCE_TABLE,        /* a vertex and its force */
    DISPLACEMENT_TABLE, /* a vertex and its displacement */
    SPRING_TABLE,       /* a vertex, a stiffness, and the displacement that it is drawn to */
    POINT_TABLE,        /* a point */
    LANDMARK_TABLE      /* a point and its displacement */
} table_kind;

typedef struct table {
    size_t row_count;
    uint32_t *vertices;
    double *values; /* those of each row, without its vertex */
} table;

/* Vertices must be below `vertex_count`, which tables without vertices ignore. */
table read_table(const char *path, table_kind kind, size_t vertex_count);
void free_table(table *rows);

/* Reads a mesh file, or a table or markups, which give a mesh without triangles. The caller destroys it. */
hssbem_mesh *read_points(const char *path);

typedef struct landmark_pairs {
    size_t count;
    double *points;  /* xyz in the organ at rest */
    double *targets; /* xyz of the place where each point must go, which is not its displacement */
} landmark_pairs;

/* If `targets_path` is NULL, `path` is a table of points with their displacements or targets. Otherwise both are lists
 * of points, which are paired by label if they have the same labels, and else by order. */
landmark_pairs read_landmarks(const char *path, const char *targets_path);
void free_landmarks(landmark_pairs *pairs);

/* Writes a vector for each vertex, in the form that read_table reads. */
void write_table(const char *path, const char *quantity, const char *unit, size_t vertex_count, const double *xyz);

#endif
