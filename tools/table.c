/* Reads and writes tables of vertices and of points. */
#include "table.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "console.h"
#include "output.h"

#define BLANKS " \t\""
#define GAPS BLANKS ",;"
#define LINE_ENDS "#\r\n"

enum { MAX_BYTES = 1 << 28, LONGEST_QUOTE = 40 }; /* A file of that size has millions of rows. */

typedef struct line {
    const char *source;
    size_t number;
    const char *start;
    const char *end; /* A comment, if there is one, starts here. */
} line;

/* A table of points is read by these names, if a heading has all that are needed. */
static const char *const column_names[] = {"x", "y", "z", "dx", "dy", "dz"};
typedef struct layout {
    size_t cell_count; /* This is 0 if no heading names the columns. */
    size_t columns[sizeof column_names / sizeof *column_names];
} layout;

static const char *next_cell(const char *text)
{
    return text + strspn(text, GAPS);
}

static size_t cell_length(const char *cell)
{
    return strcspn(cell, GAPS LINE_ENDS);
}

/* Returns the number in a cell, or NaN if it holds none. */
static double cell_value(const char *cell)
{
    char *end = NULL;
    const double value = strtod(cell, &end);
    return end == cell + cell_length(cell) ? value : (double)NAN;
}

static bool is_heading(const line *row)
{
    for (const char *cell = next_cell(row->start); cell < row->end; cell = next_cell(cell + cell_length(cell))) {
        if (strchr("0123456789+-.", *cell) != NULL) {
            return false;
        }
    }
    return true;
}

/* Recognises errors such as #N/A or #DIV/0!, which would otherwise pass for a comment. */
static bool is_spreadsheet_error(const char *text)
{
    if (*text != '#') {
        return false;
    }
    const size_t length = 1 + strspn(text + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
    return strncmp(text, "#N/A", strlen("#N/A")) == 0 || (length > 1 && (text[length] == '!' || text[length] == '?'));
}

/* A line with commas in some gaps only may have decimal commas, and one with two in a gap has an empty cell. */
static void check_gaps(const line *row)
{
    size_t gap_count = 0;
    size_t comma_count = 0;
    const char *gap = next_cell(row->start);
    for (gap += cell_length(gap); next_cell(gap) < row->end; gap = next_cell(gap) + cell_length(next_cell(gap))) {
        const char *const mark = gap + strspn(gap, BLANKS);
        if (mark < next_cell(gap) && mark + 1 + strspn(mark + 1, BLANKS) < next_cell(gap)) {
            fail(EXIT_FILE, "%s: line %zu: a cell is empty", row->source, row->number);
        }
        gap_count++;
        comma_count += *mark == ',';
    }
    if (comma_count > 0 && comma_count < gap_count) {
        fail(EXIT_FILE, "%s: line %zu: commas stand between only some of the numbers; write decimals with a point",
             row->source, row->number);
    }
}

static double number_in(const line *row, const char *cell)
{
    const double value = cell_value(cell);
    if (!isfinite(value)) {
        fail(EXIT_FILE, "%s: line %zu: \"%.*s\" is not a number", row->source, row->number,
             cell_length(cell) < LONGEST_QUOTE ? (int)cell_length(cell) : LONGEST_QUOTE, cell);
    }
    return value;
}

static void add_vertex_row(const line *row, size_t width, size_t vertex_count, table *rows)
{
    check_gaps(row);
    size_t column = 0;
    for (const char *cell = next_cell(row->start); cell < row->end; cell = next_cell(cell + cell_length(cell))) {
        const double value = number_in(row, cell);
        if (column == 0 || width == 0) {
            if (value < 0 || value >= (double)vertex_count || value != floor(value)) {
                fail(EXIT_FILE, "%s: line %zu: there is no vertex %.15g; they run from 0 to %zu", row->source,
                     row->number, value, vertex_count - 1);
            }
            rows->vertices[rows->row_count++] = (uint32_t)value;
        } else if (column <= width) {
            rows->values[(rows->row_count - 1) * width + column - 1] = value;
        }
        column++;
    }
    if (width > 0 && column > 0 && column != width + 1) {
        fail(EXIT_FILE, "%s: line %zu: expected a vertex and %zu values, but found %zu", row->source, row->number,
             width, column - 1);
    }
}

/* A name may have a unit after it, as in x_mm or X (mm). */
static void read_heading(const line *row, size_t width, layout *named)
{
    layout found = {0};
    unsigned missing = (1U << width) - 1;
    for (const char *cell = next_cell(row->start); cell < row->end; cell = next_cell(cell + cell_length(cell))) {
        for (size_t k = 0; k < width; k++) {
            const size_t length = strlen(column_names[k]);
            if ((missing >> k & 1U) != 0 && strncasecmp(cell, column_names[k], length) == 0 &&
                !isalnum((unsigned char)cell[length])) {
                found.columns[k] = found.cell_count;
                missing &= ~(1U << k);
            }
        }
        found.cell_count += *cell != '(' && *cell != '[';
    }
    *named = missing == 0 ? found : *named;
}

/* Returns the axis that a name such as z, Fz or force_z stands for, or 0. */
static int axis_of_name(const char *cell)
{
    const size_t length = cell_length(cell);
    for (size_t i = 0; i < length; i++) {
        const int letter = tolower((unsigned char)cell[i]);
        if (letter >= 'x' && letter <= 'z' && (i < 2 || cell[i - 1] == '_') && !isalnum((unsigned char)cell[i + 1])) {
            return letter;
        }
    }
    return 0;
}

/* The values of a vertex are read by their places, which a heading must not contradict. */
static void check_axes(const line *row)
{
    const char *firsts[3] = {NULL, NULL, NULL};
    for (const char *cell = next_cell(row->start); cell < row->end; cell = next_cell(cell + cell_length(cell))) {
        const int axis = axis_of_name(cell);
        if (axis != 0 && firsts[axis - 'x'] == NULL) {
            firsts[axis - 'x'] = cell;
        }
    }
    if (firsts[0] != NULL && firsts[1] != NULL && firsts[2] != NULL &&
        !(next_cell(row->start) < firsts[0] && firsts[0] < firsts[1] && firsts[1] < firsts[2])) {
        fail(EXIT_FILE, "%s: line %zu: the columns must be the vertex and then x, y and z, in that order", row->source,
             row->number);
    }
}

static void add_point_row(const line *row, size_t width, const layout *named, table *rows)
{
    check_gaps(row);
    size_t column = 0;
    for (const char *cell = next_cell(row->start); cell < row->end; cell = next_cell(cell + cell_length(cell))) {
        for (size_t k = 0; k < width; k++) {
            if (column == (named->cell_count > 0 ? named->columns[k] : k)) {
                rows->values[rows->row_count * width + k] = number_in(row, cell);
            }
        }
        column++;
    }
    const size_t expected = named->cell_count > 0 ? named->cell_count : width;
    if (column > 0 && column != expected) {
        fail(EXIT_FILE, "%s: line %zu: expected %zu values%s, but found %zu", row->source, row->number, expected,
             named->cell_count > 0 ? ", one under each word of the heading" : "", column);
    }
    rows->row_count += column > 0;
}

static table parse_table(const char *source, const char *text, size_t width, size_t vertex_count)
{
    const size_t most_rows =
        strlen(text) / (2 * (width + (vertex_count > 0))) + 2; /* a number takes a digit and a gap */
    table rows = {0, ALLOCATE(most_rows, uint32_t), ALLOCATE(most_rows * width, double)};
    layout named = {0};
    for (size_t number = 1; *text != '\0'; number++) {
        const line row = {source, number, text, text + strcspn(text, LINE_ENDS)};
        if (is_spreadsheet_error(row.end)) {
            fail(EXIT_FILE, "%s: line %zu: a cell holds a spreadsheet's error", source, number);
        }
        if (rows.row_count == 0 && is_heading(&row)) {
            if (vertex_count == 0) {
                read_heading(&row, width, &named);
            } else if (width > 0) {
                check_axes(&row);
            }
        } else if (vertex_count == 0) {
            add_point_row(&row, width, &named, &rows);
        } else {
            add_vertex_row(&row, width, vertex_count, &rows);
        }
        text += strcspn(text, "\r\n");
        text += *text == '\r';
        text += *text == '\n';
    }
    if (rows.row_count == 0) {
        fail(EXIT_FILE, "%s: there is no %s in it", source, vertex_count > 0 ? "vertex" : "point");
    }
    return rows;
}

table read_table(const char *path, size_t width, size_t vertex_count)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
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
    const size_t skipped = strncmp(text, byte_order_mark, strlen(byte_order_mark)) == 0 ? strlen(byte_order_mark) : 0;
    const table rows = parse_table(path, text + skipped, width, vertex_count);
    free(text);
    return rows;
}

hssbem_mesh *read_points(const char *path)
{
    hssbem_mesh *points = NULL;
    if (names_a_mesh(path)) {
        check(hssbem_mesh_read(path, &points));
        return points;
    }
    table rows = read_table(path, 3, 0);
    check(hssbem_mesh_create(rows.row_count, rows.values, 0, NULL, &points));
    free_table(&rows);
    return points;
}

landmark_pairs read_landmarks(const char *path, const char *targets_path)
{
    table rows = read_table(path, targets_path != NULL ? 3 : 6, 0);
    if (targets_path != NULL) {
        const table targets = read_table(targets_path, 3, 0);
        if (targets.row_count != rows.row_count) {
            fail(EXIT_FILE, "%s has %zu points, but %s has %zu", path, rows.row_count, targets_path, targets.row_count);
        }
        free(rows.vertices);
        free(targets.vertices);
        return (landmark_pairs){rows.row_count, rows.values, targets.values};
    }
    const size_t count = rows.row_count;
    const landmark_pairs pairs = {count, ALLOCATE(3 * count, double), ALLOCATE(3 * count, double)};
    for (size_t i = 0; i < 3 * count; i++) {
        pairs.points[i] = rows.values[i + i / 3 * 3];
        pairs.targets[i] = pairs.points[i] + rows.values[i + i / 3 * 3 + 3];
    }
    free_table(&rows);
    return pairs;
}

void free_landmarks(landmark_pairs *pairs)
{
    free(pairs->points);
    free(pairs->targets);
}

void free_table(table *rows)
{
    free(rows->vertices);
    free(rows->values);
}

void write_table(const char *path, const char *quantity, const char *unit, size_t vertex_count, const double *xyz)
{
    FILE *const stream = open_output(path);
    fprintf(stream, "# vertex, and its %s along x, y and z in %s\n", quantity, unit);
    for (size_t v = 0; v < vertex_count; v++) {
        fprintf(stream, "%zu %.9g %.9g %.9g\n", v, xyz[3 * v], xyz[3 * v + 1], xyz[3 * v + 2]);
    }
    close_output(stream, path);
}
