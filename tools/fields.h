/* Named values at the vertices of a mesh, and the files that hold them. */
#ifndef TOOLS_FIELDS_H
#define TOOLS_FIELDS_H

#include <hssbem.h>

enum { MAX_FIELDS = 8, TENSOR_WIDTH = 6 };

/* The first field of a set is the displacement. */
typedef struct field_set {
    size_t vertex_count;
    size_t count;
    const char *names[MAX_FIELDS];
    size_t widths[MAX_FIELDS];
    double *values[MAX_FIELDS];
} field_set;

/* Adds a field, and returns its values, which start as zeros. */
double *add_field(field_set *fields, const char *name, size_t width);
/* Returns the values of the named field, or NULL if there is none. */
const double *find_field(const field_set *fields, const char *name);
void free_fields(field_set *fields);

/* Adds strain, stress, von_mises and principal_stress, with stresses in pascals, from a probe of these vertices. */
void add_stresses(field_set *fields, hssbem_probe *probe, hssbem_body *body);

/* Writes the displaced mesh in the space that its own file named, or else in the working one. Only a .vtk file holds
 * the fields too. */
void write_mesh_fields(const hssbem_mesh *rest, hssbem_space own_space, const field_set *fields, const char *path);
/* Writes comma-separated values under a heading: a line for each vertex, with its place at rest and all its fields. */
void write_table_fields(const hssbem_mesh *rest, const field_set *fields, const char *path);

#endif
