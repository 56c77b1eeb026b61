/* Gathers and writes fields. */
#include "fields.h"

#include <stdlib.h>
#include <string.h>

#include "console.h"
#include "geometry.h"
#include "input.h"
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

/* The three principal stresses are not a vector. */
static bool is_ranked(const char *name)
{
    return strcmp(name, "principal_stress") == 0;
}

/* Between RAS and LPS, a component changes its sign once for each x or y in its name. */
static double sign_in_other_space(const char *name, size_t width, size_t k)
{
    static const double of_tensor[] = {1, 1, 1, 1, -1, -1};
    static const double of_vector[] = {-1, -1, 1};
    if (width == 3 && !is_ranked(name)) {
        return of_vector[k];
    }
    return width == TENSOR_WIDTH ? of_tensor[k] : 1;
}

static field_set in_other_space(const field_set *fields)
{
    field_set turned = {.vertex_count = fields->vertex_count};
    for (size_t f = 0; f < fields->count; f++) {
        const size_t width = fields->widths[f];
        double *const values = add_field(&turned, fields->names[f], width);
        for (size_t i = 0; i < width * fields->vertex_count; i++) {
            values[i] = sign_in_other_space(fields->names[f], width, i % width) * fields->values[f][i];
        }
    }
    return turned;
}

void write_mesh_fields(const hssbem_mesh *rest, hssbem_space own_space, const field_set *fields, const char *path)
{
    const hssbem_space working = working_coordinates().space;
    const hssbem_space space = own_space != HSSBEM_SPACE_UNKNOWN ? own_space : working;
    const bool turns = (space == HSSBEM_SPACE_RAS) != (working == HSSBEM_SPACE_RAS);
    hssbem_mesh *const deformed = displaced(rest, 1, fields->values[0]);
    hssbem_mesh *tagged = NULL;
    check(hssbem_mesh_to_space(deformed, space, &tagged));
    field_set turned = turns ? in_other_space(fields) : (field_set){0};
    check(hssbem_mesh_write_with_data(tagged, path, has_extension(path, ".vtk") ? fields->count : 0, fields->names,
                                      fields->widths, (const double *const *)(turns ? &turned : fields)->values));
    free_fields(&turned);
    hssbem_mesh_destroy(tagged);
    hssbem_mesh_destroy(deformed);
}

static const char *column_suffix(const char *name, size_t width, size_t k)
{
    static const char *const of_tensor[] = {"_xx", "_yy", "_zz", "_xy", "_yz", "_xz"};
    static const char *const of_vector[] = {"_x", "_y", "_z"};
    static const char *const of_ranks[] = {"_1", "_2", "_3"};
    if (width == 3) {
        return is_ranked(name) ? of_ranks[k] : of_vector[k];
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
