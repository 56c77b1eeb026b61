/* Text files with a row for each vertex: its number, from 0, and then some values. */
#ifndef TOOLS_TABLE_H
#define TOOLS_TABLE_H

#include <hssbem.h>
#include <stddef.h>
#include <stdint.h>

typedef struct table {
    size_t row_count;
    uint32_t *vertices;
    double *values; /* `width` for each row */
} table;

/* Numbers stand between blanks, commas or semicolons. Comments start at #, and rows of words above the numbers are
 * headings. With a width of 0, a line may hold any number of vertices. With a vertex_count of 0, it holds up to six
 * values only, which a heading may name as x, y, z, dx, dy and dz, in any order and among other columns. */
table read_table(const char *path, size_t width, size_t vertex_count);
void free_table(table *rows);

/* Reads a mesh file, or a table of X Y Z, which gives a mesh without triangles. The caller destroys it. */
hssbem_mesh *read_points(const char *path);

typedef struct landmark_pairs {
    size_t count;
    double *points;  /* xyz in the organ at rest */
    double *targets; /* xyz of the place where each point must go, which is not its displacement */
} landmark_pairs;

/* Reads landmarks in the working coordinates. If `targets_path` is NULL, `path` is a table of points with their
 * displacements or targets. Otherwise both are lists of points, which are paired by label if they have the same labels,
 * and else by order. */
landmark_pairs read_landmarks(const char *path, const char *targets_path);
void free_landmarks(landmark_pairs *pairs);

/* Writes a vector for each vertex, in the form that read_table reads. */
void write_table(const char *path, const char *quantity, const char *unit, size_t vertex_count, const double *xyz);

#endif
