/* Reads and writes the files of tables. */
#include "table.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "console.h"
#include "input.h"
#include "output.h"
#include "tables/cells.h"
#include "tables/listing.h"

enum { MAX_BYTES = 1 << 28 }; /* A file of that size has millions of rows. */

static char *read_text(const char *path)
{
    FILE *const stream = fopen(path, "rb");
    struct stat about;
    if (stream == NULL || fstat(fileno(stream), &about) != 0) {
        fail(EXIT_FILE, "cannot read %s: %s", path, strerror(errno));
    }
    if (about.st_size > MAX_BYTES) {
        fail(EXIT_TOO_LARGE, "cannot read %s: it is past the limit of %d bytes", path, MAX_BYTES);
    }
    char *text = NULL;
    size_t capacity = 0;
    const ssize_t length = getdelim(&text, &capacity, '\0', stream);
    if (length <= 0) {
        fail(EXIT_FILE, "cannot read %s: %s", path, ferror(stream) ? strerror(errno) : "it is empty");
    }
    if (text[length - 1] == '\0') {
        fail(EXIT_FILE, "cannot read %s: it is not text in UTF-8", path);
    }
    fclose(stream);
    return text;
}

listing read_listing(const char *path, table_kind kind, size_t vertex_count)
{
    char *const text = read_text(path);
    const char *const first = text + strspn(text, BYTE_ORDER_MARK " \t\r\n");
    const bool is_json = *first == '{' || has_extension(path, ".json");
    if (is_json && kind != POINT_TABLE) {
        fail(EXIT_FILE, "%s: markups are a list of points, and this option takes %s", path, kind_content(kind));
    }
    const listing read = is_json ? parse_markups(path, first) : parse_rows(path, text, kind, vertex_count);
    free(text);
    if (read.rows.row_count == 0) {
        fail(EXIT_FILE, "%s: there is no %s in it", path, has_vertices(kind) ? "vertex" : "point");
    }
    return read;
}

void free_labels(listing *read)
{
    for (size_t i = 0; read->labels != NULL && i < read->rows.row_count; i++) {
        free(read->labels[i]);
    }
    free((void *)read->labels);
}

table read_table(const char *path, table_kind kind, size_t vertex_count)
{
    listing read = read_listing(path, kind, vertex_count);
    free_labels(&read);
    const size_t width = kind_width(kind);
    size_t kept = 0;
    for (size_t i = 0; i < read.rows.row_count; i++) {
        const double *const values = read.rows.values + i * width;
        if (has_vertices(kind) || !isnan(*values)) {
            memmove(read.rows.values + kept++ * width, values, width * sizeof *values);
        }
    }
    if (kept == 0) {
        fail(EXIT_FILE, "%s: none of its points has been placed", path);
    }
    if (kept < read.rows.row_count) {
        warn("%s: points that have not been placed are left out: %zu of %zu", path, read.rows.row_count - kept,
             read.rows.row_count);
    }
    read.rows.row_count = kept;
    return read.rows;
}

void free_table(table *rows)
{
    free(rows->vertices);
    free(rows->values);
}

hssbem_mesh *read_points(const char *path)
{
    if (is_mesh_input(path)) {
        return read_mesh(path, NULL);
    }
    hssbem_mesh *untagged = NULL;
    hssbem_mesh *points = NULL;
    table rows = read_table(path, POINT_TABLE, 0);
    check(hssbem_mesh_create(rows.row_count, rows.values, 0, NULL, &untagged));
    check(hssbem_mesh_to_space(untagged, working_coordinates().space, &points));
    hssbem_mesh_destroy(untagged);
    free_table(&rows);
    return points;
}

void write_table(const char *path, const char *quantity, const char *unit, size_t vertex_count, const double *xyz)
{
    const hssbem_space space = working_coordinates().space;
    FILE *const stream = open_output(path);
    fprintf(stream, "# vertex, and its %s along x, y and z in %s", quantity, unit);
    fputs(space == HSSBEM_SPACE_UNKNOWN ? "\n" : space == HSSBEM_SPACE_RAS ? " (RAS)\n" : " (LPS)\n", stream);
    for (size_t v = 0; v < vertex_count; v++) {
        fprintf(stream, "%zu %.9g %.9g %.9g\n", v, xyz[3 * v], xyz[3 * v + 1], xyz[3 * v + 2]);
    }
    close_output(stream, path);
}
