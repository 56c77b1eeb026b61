/* Reads the rows of a table into numbers. */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "layout.h"
#include "listing.h"
#include "tools/console.h"

/* Slicer writes the state of a point after the columns that an .fcsv names, and 2 means that it has been placed. */
enum { FCSV_STATE_COLUMN = 14, FCSV_COLUMN_COUNT = 16, FCSV_PLACED = 2 };

typedef struct parser {
    const char *path;
    size_t line;
    table_kind kind;
    size_t vertex_count;
    heading head;
    layout columns;
    cells first; /* the first row */
    /* These are lines where each kind of mark was seen in a number, or 0. */
    size_t point_line;
    size_t comma_line;
    size_t grouping_line; /* Its comma may set off thousands. */
    listing read;
} parser;

static _Noreturn void refuse_row(const parser *in, const char *reason)
{
    fail(EXIT_FILE, "%s: line %zu: %s", in->path, in->line, reason);
}

static bool may_group_thousands(const char *text, const char *comma)
{
    text += strspn(text, "+-");
    return *text != '0' && comma > text && comma - text <= 3 && strspn(comma + 1, DIGITS) == 3 && comma[4] == '\0';
}

static double number_in(parser *in, const cells *row, size_t c)
{
    if (c >= row->count || *row->texts[c] == '\0') {
        refuse_row(in, "a cell is empty");
    }
    const char *const text = row->texts[c];
    double value = 0;
    if (!parse_cell(text, &value) || !isfinite(value)) {
        fail(EXIT_FILE, "%s: line %zu: \"%.40s\" is not a number", in->path, in->line, text);
    }
    const char *const comma = strchr(text, ',');
    if (comma != NULL) {
        *(row->delimiter != ';' && may_group_thousands(text, comma) ? &in->grouping_line : &in->comma_line) = in->line;
    } else if (strchr(text, '.') != NULL) {
        in->point_line = in->line;
    }
    return value;
}

static void check_decimal_marks(const parser *in)
{
    const size_t line = in->comma_line > 0 ? in->comma_line : in->grouping_line;
    if (line > 0 && (in->point_line > 0 || in->comma_line == 0)) {
        fail(EXIT_FILE, "%s: line %zu: %s; write decimals with a point, and no marks between thousands", in->path, line,
             in->point_line > 0 ? "a number has a comma, and others have a point"
                                : "a comma may mark decimals or thousands");
    }
}

static void add_vertex(parser *in, const cells *row, size_t c)
{
    const double value = number_in(in, row, c);
    if (value < 0 || value >= (double)in->vertex_count || value != floor(value)) {
        fail(EXIT_FILE, "%s: line %zu: there is no vertex %.15g; they run from 0 to %zu", in->path, in->line, value,
             in->vertex_count - 1);
    }
    const char *const comma = strchr(row->texts[c], ',');
    if (comma != NULL && may_group_thousands(row->texts[c], comma)) {
        refuse_row(in, "write the number of a vertex without a comma");
    }
    in->read.rows.vertices[in->read.rows.row_count] = (uint32_t)value;
}

/* Blanks inside a cell between commas are the sign of "1,5 2,5". */
static void check_commas(const parser *in, const cells *row)
{
    for (size_t c = 0; row->delimiter == ',' && c < row->filled; c++) {
        const char *const text = row->texts[c];
        if (strchr(text, ' ') != NULL && text[strspn(text, DIGITS "+-. ")] == '\0') {
            refuse_row(in, "commas stand between only some of the numbers; write decimals with a point");
        }
    }
}

static void check_count(const parser *in, const cells *row)
{
    const size_t width = kind_width(in->kind);
    if (in->head.line > 0) {
        if (!in->head.is_fcsv && (row->filled > in->head.count || row->count < in->head.count)) {
            check_commas(in, row);
            fail(EXIT_FILE, "%s: line %zu: expected %zu values, one under each name of the heading, but found %zu",
                 in->path, in->line, in->head.count, row->filled);
        }
        return;
    }
    check_commas(in, row);
    for (size_t c = 0; c < row->filled; c++) {
        if (*row->texts[c] == '\0') {
            refuse_row(in, "a cell is empty");
        }
    }
    if (row->filled != width + has_vertices(in->kind)) {
        fail(EXIT_FILE, "%s: line %zu: expected %s%zu values, but found %zu; a heading can say which columns are meant",
             in->path, in->line, has_vertices(in->kind) ? "a vertex and " : "", width,
             row->filled - has_vertices(in->kind));
    }
}

static bool is_placed(parser *in, const cells *row)
{
    if (in->head.is_fcsv && row->filled == FCSV_COLUMN_COUNT) {
        return number_in(in, row, FCSV_STATE_COLUMN) == FCSV_PLACED;
    }
    const char *const flag = in->columns.defined < row->count ? row->texts[in->columns.defined] : "";
    return !is_among(flag, strlen(flag), " 0 false no ");
}

static void add_values(parser *in, const cells *row, const char *label)
{
    const layout *const columns = &in->columns;
    const size_t width = kind_width(in->kind);
    const size_t stating[] = {columns->unit, columns->space};
    for (size_t k = 0; k < 2; k++) {
        if (stating[k] < row->count && stating[k] < in->first.count &&
            strcmp(row->texts[stating[k]], in->first.texts[stating[k]]) != 0) {
            refuse_row(in, "its unit or its space is not that of the first row");
        }
    }
    if (has_vertices(in->kind)) {
        add_vertex(in, row, columns->vertex);
    }
    double *const values = in->read.rows.values + in->read.rows.row_count * width;
    const bool has_values = has_vertices(in->kind) || is_placed(in, row);
    for (size_t k = 0; k < width; k++) {
        /* Adding 0 takes the sign from a zero that was turned. */
        values[k] = has_values ? number_in(in, row, columns->values[k]) * columns->factors[k] + 0.0 : (double)NAN;
        values[k] -= columns->has_targets && k >= 3 ? values[k - 3] : 0;
        if (has_values && !isfinite(values[k])) {
            refuse_row(in, "a number is too large");
        }
    }
    label = columns->label < row->count ? row->texts[columns->label] : label;
    if (is_among(label, strlen(label), " total sum mean average ")) {
        warn("%s: line %zu: the row \"%s\" is read like the others", in->path, in->line, label);
    }
    if (*label != '\0' && in->read.labels != NULL) {
        in->read.labels[in->read.rows.row_count] = copy_text(label, label + strlen(label));
    }
    in->read.rows.row_count++;
}

static void add_row(parser *in, cells row)
{
    const char *label = "";
    const bool is_list = in->kind == VERTEX_TABLE && (in->head.line == 0 || in->head.count == 1);
    size_t skipped = 0;
    if (in->head.line == 0 || is_list) {
        while (*row.texts[skipped] == '\0') {
            skipped++;
        }
        double value = 0;
        if (!has_vertices(in->kind) && row.filled - skipped == kind_width(in->kind) + 1 &&
            !parse_cell(row.texts[skipped], &value) &&
            !isdigit((unsigned char)row.texts[skipped][*row.texts[skipped] == '-'])) {
            label = row.texts[skipped++];
        }
    }
    row.texts += skipped;
    row.count -= skipped;
    row.filled -= skipped;
    if (!is_list) {
        check_count(in, &row);
        add_values(in, &row, label);
        return;
    }
    check_commas(in, &row);
    for (size_t c = 0; c < row.filled; c++) {
        add_vertex(in, &row, c);
        in->read.rows.row_count++;
    }
}

/* Pandas numbers rows and columns from 0. Without a heading, those numbers pass for values. */
static void point_out_numbering(const parser *in)
{
    const table *const rows = &in->read.rows;
    const size_t width = in->first.filled;
    const bool is_list = in->kind == VERTEX_TABLE;
    bool is_numbered =
        in->head.line == 0 && in->first.delimiter != ' ' && width > 1 && rows->row_count > (is_list ? width : 1);
    for (size_t i = 0; is_numbered && is_list && i * width < rows->row_count; i++) {
        is_numbered = rows->vertices[i * width] == i;
    }
    for (size_t c = 0; is_numbered && !is_list && c < width; c++) {
        is_numbered = strcmp(in->first.texts[c], (const char[]){(char)('0' + c), '\0'}) == 0;
    }
    if (is_numbered) {
        warn("%s: its first %s counts 0, 1 and so on, and is read as values; a heading can say which columns are meant",
             in->path, is_list ? "column" : "row");
    }
}

listing parse_rows(const char *path, char *text, table_kind kind, size_t vertex_count)
{
    const size_t most_numbers = strlen(text) / 2 + 1; /* A number takes a digit and a gap. */
    const sheet file = split_lines(path, text);
    parser in = {.path = path, .kind = kind, .vertex_count = vertex_count, .head = read_heading(&file, kind)};
    const size_t most_rows = kind == VERTEX_TABLE ? most_numbers : file.line_count;
    in.read.rows = (table){0, ALLOCATE(most_rows, uint32_t), ALLOCATE(most_rows * kind_width(kind), double)};
    in.read.labels = kind == POINT_TABLE ? ALLOCATE(most_rows, char *) : NULL;
    if (in.head.first_row < file.line_count) {
        in.columns = lay_out(&file, &in.head, kind);
        in.first = split_row(&in.head, file.lines[in.head.first_row]);
    }
    for (in.line = in.head.first_row + 1; in.line <= file.line_count; in.line++) {
        const char *const line = file.lines[in.line - 1];
        cells row = split_row(&in.head, line);
        if (row.has_error || row.has_open_quote) {
            refuse_row(&in, row.has_error ? "a cell holds a spreadsheet's error" : "a quote is not closed");
        }
        if (row.filled > 0) {
            add_row(&in, row);
        }
        free_cells(&row);
    }
    check_decimal_marks(&in);
    point_out_numbering(&in);
    free_cells(&in.first);
    free(in.head.columns);
    free((void *)file.lines);
    return in.read;
}
