/* Gathers and writes fields. */
#include "fields.h"

#include <stdlib.h>
#include <string.h>

#include "console.h"
#include "geometry.h"
#include "output.h"
#include "values.h"

double *add_field(field_set *fields, const char *name, size_t width)
{
    fields->names[fields->count] = name;
    fields->widths[fields->count] = width;
    return fields->values[fields->count++] = ALLOCATE(width * fields->vertex_count, double);
}

const double *find_field(const field_set *fields, const char *name)
{
    for (size_t f = 0; f < fields->count; f++) {
        if (strcmp(fields->names[f], name) == 0) {
            return fields->values[f];
        }
    }
    return NULL;
}

void free_fields(field_set *fields)
{
    for (size_t f = 0; f < fields->count; f++) {
        free(fields->values[f]);
    }
}

void add_stresses(field_set *fields, hssbem_probe *probe, hssbem_body *body)
{
    const size_t count = fields->vertex_count;
    const double pascal = one_pascal(hssbem_model_unit(hssbem_body_model(body)));
    check(hssbem_probe_get_strains(probe, body, count, add_field(fields, "strain", TENSOR_WIDTH)));
    double *const stresses = add_field(fields, "stress", TENSOR_WIDTH);
    check(hssbem_probe_get_stresses(probe, body, count, stresses));
    for (size_t i = 0; i < TENSOR_WIDTH * count; i++) {
        stresses[i] /= pascal;
    }
    check(hssbem_stress_get_von_mises(count, stresses, add_field(fields, "von_mises", 1)));
    check(hssbem_stress_get_principal(count, stresses, add_field(fields, "principal_stress", 3), NULL));
}

void write_mesh_fields(const hssbem_mesh *rest, const field_set *fields, const char *path)
{
    hssbem_mesh *const deformed = displaced(rest, 1, fields->values[0]);
    check(hssbem_mesh_write_with_data(deformed, path, has_extension(path, ".vtk") ? fields->count : 0, fields->names,
                                      fields->widths, (const double *const *)fields->values));
    hssbem_mesh_destroy(deformed);
}

static const char *column_suffix(const char *name, size_t width, size_t k)
{
    static const char *const of_tensor[] = {"_xx", "_yy", "_zz", "_xy", "_yz", "_xz"};
    static const char *const of_vector[] = {"_x", "_y", "_z"};
    static const char *const of_ranks[] = {"_1", "_2", "_3"};
    if (width == 3) {
        return strcmp(name, "principal_stress") == 0 ? of_ranks[k] : of_vector[k];
    }
    return width == TENSOR_WIDTH ? of_tensor[k] : "";
}

void write_table_fields(const hssbem_mesh *rest, const field_set *fields, const char *path)
{
    FILE *const stream = open_output(path);
    fputs("x,y,z", stream);
    for (size_t f = 0; f < fields->count; f++) {
        for (size_t k = 0; k < fields->widths[f]; k++) {
            fprintf(stream, ",%s%s", fields->names[f], column_suffix(fields->names[f], fields->widths[f], k));
        }
    }
    for (size_t v = 0; v < fields->vertex_count; v++) {
        const vector place = vector_at(hssbem_mesh_positions(rest), v);
        fprintf(stream, "\n%.15g,%.15g,%.15g", place.x, place.y, place.z);
        for (size_t f = 0; f < fields->count; f++) {
            for (size_t k = 0; k < fields->widths[f]; k++) {
                fprintf(stream, ",%.9g", fields->values[f][v * fields->widths[f] + k]);
            }
        }
    }
    putc('\n', stream);
    close_output(stream, path);
}
