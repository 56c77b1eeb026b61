/* VTK's legacy format, up to version 5.1: polygonal data and unstructured grids. */
#include <limits.h>

#include "base/sizes.h"
#include "mesh/io/formats.h"
#include "mesh/io/vtk_cell.h"

enum { VECTOR_WIDTH = 3 };

/* Keywords and their counts are text in a binary file too. */
static size_t parse_count(cursor *in)
{
    const int64_t count = hsb_parse_integer(in);
    if (count < 0) {
        hsb_cursor_fail(in, HSSBEM_ERROR_CORRUPT, "a count is negative");
        return 0;
    }
    return (size_t)count;
}

/* Binary data starts on the next line, and text may start on this one. */
static void go_to_data(cursor *in)
{
    if (in->encoding != AS_TEXT) {
        hsb_skip_line(in);
    }
}

static number_type parse_type(cursor *in)
{
    const number_type type = hsb_number_type(in, hsb_read_word(in));
    go_to_data(in);
    return type;
}

/* Any array can be followed by this block, which ends at an empty line. */
static void skip_metadata(cursor *in, size_t component_count)
{
    if (!hsb_accept(in, "METADATA")) {
        return;
    }
    hsb_skip_line(in);
    if (hsb_accept(in, "COMPONENT_NAMES")) { /* a component without a name is an empty line too */
        for (size_t k = 0; k <= component_count && in->at < in->end; k++) {
            hsb_skip_line(in);
        }
    }
    while (!hsb_at_line_end(in)) {
        hsb_skip_line(in);
    }
}

/* In binary, a string follows its length, whose top two bits tell whether that has 8, 4, 2 or 1 bytes. */
static void skip_string(cursor *in)
{
    if (in->encoding == AS_TEXT) {
        hsb_skip_line(in);
        return;
    }
    const size_t first = hsb_read_size(in, UINT8);
    size_t length = first & 0x3f;
    for (size_t k = 1; k < 8U >> (first >> 6); k++) {
        length = length << CHAR_BIT | hsb_read_size(in, UINT8);
    }
    hsb_skip_numbers(in, length, UINT8);
}

/* A variant is text in any file: the number of its type, and its value as one word. */
static void skip_variants(cursor *in, size_t count)
{
    for (size_t i = 0; i < count && hsb_skip_space(in); i++) {
        hsb_read_word(in);
        hsb_read_word(in);
    }
}

static void read_field_array(draft *mesh)
{
    cursor *const in = &mesh->in;
    hsb_skip_space(in);
    const word name = hsb_read_word(in);
    if (hsb_word_is(name, "NULL_ARRAY")) {
        return;
    }
    const size_t width = parse_count(in);
    const size_t count = width * parse_count(in);
    const word type = hsb_read_word(in);
    if (hsb_word_is(type, "variant")) {
        skip_variants(in, count);
    } else if (hsb_word_is(type, "string") || hsb_word_is(type, "utf8_string")) {
        hsb_skip_line(in);
        if (hsb_word_is(name, "SPACE") && cursor_remaining(in) > strlen("RAS")) {
            hsb_name_space(mesh, in->at + (in->encoding != AS_TEXT));
        }
        for (size_t i = 0; i < count && in->at < in->end; i++) {
            skip_string(in);
        }
    } else {
        const bool packed = hsb_word_is(type, "bit");
        const number_type stored = packed ? UINT8 : hsb_number_type(in, type);
        go_to_data(in);
        hsb_skip_numbers(in, packed && in->encoding != AS_TEXT ? size_divide_up(count, CHAR_BIT) : count, stored);
    }
    skip_metadata(in, width);
}

static void read_points(draft *mesh)
{
    cursor *const in = &mesh->in;
    const size_t claimed = parse_count(in);
    const number_type type = parse_type(in);
    const size_t count = hsb_believe_count(in, claimed, 3, type, "points");
    hsb_list_reserve(mesh, &mesh->vertices, count, sizeof(vec3));
    for (size_t i = 0; i < count && cursor_ok(in); i++) {
        hsb_add_vertex(mesh, hsb_read_point(in, type));
    }
    skip_metadata(in, 3);
}

/* Passes over an array, and returns where it is. */
static vtk_array pass_array(cursor *in, size_t count, number_type type)
{
    const vtk_array array = {*in, type};
    hsb_skip_numbers(in, count, type);
    skip_metadata(in, 1);
    return array;
}

/* The cells of a grid have the common type 0, and their own types come after them. */
static void read_cells(draft *mesh, size_t common_type)
{
    cursor *const in = &mesh->in;
    vtk_cells cells = {.count = parse_count(in), .common_type = common_type};
    const size_t number_count = parse_count(in);
    go_to_data(in);
    vtk_array ends;
    vtk_array indices;
    vtk_array types;
    if (hsb_accept(in, "OFFSETS")) { /* since version 5, with one more offset than there are cells */
        ends = pass_array(in, cells.count, parse_type(in));
        cells.ends = &ends;
        if (cells.count > 0 && cursor_ok(in)) {
            cells.count--;
            hsb_skip_numbers(&ends.in, 1, ends.type);
        }
        hsb_expect(in, "CONNECTIVITY");
        indices = pass_array(in, number_count, parse_type(in));
    } else {
        indices = pass_array(in, number_count, INT32);
    }
    if (common_type == 0) {
        hsb_expect(in, "CELL_TYPES");
        if (parse_count(in) != cells.count) {
            hsb_cursor_fail(in, HSSBEM_ERROR_CORRUPT, "CELL_TYPES does not have one type for each of %zu cells",
                            cells.count);
        }
        go_to_data(in);
        types = pass_array(in, cells.count, INT32);
        cells.types = &types;
    }
    if (!cursor_ok(in)) {
        return;
    }
    const char *const after = in->at;
    in->at = indices.in.at;
    cells.index_type = indices.type;
    const size_t used = hsb_read_vtk_cells(mesh, &cells);
    if (used != number_count) {
        hsb_cursor_fail(in, HSSBEM_ERROR_CORRUPT, "the cells take %zu numbers, but their heading says %zu", used,
                        number_count);
    }
    if (cursor_ok(in)) {
        in->at = after;
    }
}

static void read_header(cursor *in)
{
    while (is_space(*in->at)) {
        in->at++;
    }
    in->at += *in->at == '#';
    if (!hsb_accept(in, "vtk")) {
        hsb_cursor_expected(in, "\"# vtk DataFile Version\"");
    }
    hsb_skip_line(in);
    hsb_skip_line(in); /* the title */
    const bool binary = hsb_accept(in, "BINARY");
    if (!binary) {
        hsb_expect(in, "ASCII");
    }
    hsb_expect(in, "DATASET");
    if (!hsb_accept(in, "POLYDATA") && !hsb_accept(in, "UNSTRUCTURED_GRID")) {
        const word kind = hsb_read_word(in);
        hsb_cursor_fail(in, in->at < in->end ? HSSBEM_ERROR_UNSUPPORTED : HSSBEM_ERROR_CORRUPT,
                        "the data set is \"%.*s\", not POLYDATA or UNSTRUCTURED_GRID: export a surface model",
                        word_width(kind), kind.start);
    }
    in->encoding = binary ? AS_BIG_ENDIAN : AS_TEXT;
}

static void read_field(draft *mesh)
{
    hsb_read_word(&mesh->in);
    for (size_t left = parse_count(&mesh->in); left > 0 && cursor_ok(&mesh->in); left--) {
        read_field_array(mesh);
    }
}

/* Passes an attribute of `count` points or cells, from after its keyword. */
static void skip_attribute(cursor *in, word keyword, size_t count)
{
    const bool is_table = hsb_word_is(keyword, "LOOKUP_TABLE");
    size_t width = hsb_word_is(keyword, "VECTORS") || hsb_word_is(keyword, "NORMALS") ? VECTOR_WIDTH
                   : hsb_word_is(keyword, "TENSORS")                                  ? 9
                   : hsb_word_is(keyword, "TENSORS6")                                 ? 6
                                                                                      : 1;
    number_type type = in->encoding == AS_TEXT ? FLOAT32 : UINT8; /* Colours name no type. */
    hsb_read_word(in);
    if (is_table || hsb_word_is(keyword, "COLOR_SCALARS")) {
        width = parse_count(in);
    } else {
        type = hsb_number_type(in, hsb_read_word(in));
    }
    if (hsb_word_is(keyword, "SCALARS")) {
        width = hsb_at_line_end(in) ? 1 : parse_count(in);
        hsb_expect(in, "LOOKUP_TABLE");
        hsb_read_word(in);
    }
    go_to_data(in);
    hsb_skip_numbers(in, width * (is_table ? 4 : count), type);
    skip_metadata(in, width);
}

/* Looks through the point and cell data for texture coordinates. */
static void read_attributes(draft *mesh, bool is_of_points)
{
    cursor *const in = &mesh->in;
    size_t count = parse_count(in);
    while (cursor_ok(in) && hsb_skip_space(in)) {
        const word keyword = hsb_read_word(in);
        if (hsb_word_is(keyword, "POINT_DATA") || hsb_word_is(keyword, "CELL_DATA")) {
            is_of_points = hsb_word_is(keyword, "POINT_DATA");
            count = parse_count(in);
        } else if (hsb_word_is(keyword, "FIELD")) {
            read_field(mesh);
        } else if (hsb_word_is(keyword, "TEXTURE_COORDINATES")) {
            hsb_read_word(in);
            const bool is_usable = parse_count(in) == 2 && is_of_points;
            hsb_read_texels(mesh, is_usable ? count : 0, parse_type(in));
            return;
        } else {
            skip_attribute(in, keyword, count);
        }
    }
}

void hsb_read_vtk(draft *mesh)
{
    cursor *const in = &mesh->in;
    read_header(in);
    hsb_note_space(mesh, in->begin, in->at);
    while (hsb_skip_space(in)) {
        const bool is_of_points = hsb_accept(in, "POINT_DATA");
        if (is_of_points || hsb_accept(in, "CELL_DATA")) {
            const cursor before = *in;
            read_attributes(mesh, is_of_points);
            hsb_forgive(mesh, before);
            return;
        }
        if (hsb_accept(in, "POINTS")) {
            read_points(mesh);
        } else if (hsb_accept(in, "POLYGONS")) {
            read_cells(mesh, VTK_POLYGON);
        } else if (hsb_accept(in, "TRIANGLE_STRIPS")) {
            read_cells(mesh, VTK_TRIANGLE_STRIP);
        } else if (hsb_accept(in, "VERTICES") || hsb_accept(in, "LINES")) {
            read_cells(mesh, VTK_POLY_LINE);
        } else if (hsb_accept(in, "CELLS")) {
            read_cells(mesh, 0);
        } else if (hsb_accept(in, "FIELD")) {
            read_field(mesh);
        } else {
            hsb_cursor_expected(in, "a keyword such as POINTS or POLYGONS");
        }
    }
}

/* A name is one word of ASCII, in which VTK reads %XX as a byte. */
static void put_name(FILE *stream, const char *name)
{
    for (const unsigned char *c = (const unsigned char *)name; *c != '\0'; c++) {
        if (*c <= ' ' || *c > '~' || *c == '%' || *c == '"') {
            fprintf(stream, "%%%02X", *c);
        } else {
            putc(*c, stream);
        }
    }
}

/* Readers keep only the first SCALARS and the first VECTORS unless told otherwise, so other arrays go in fields. */
static void put_point_data(FILE *stream, const mesh_output *output)
{
    const size_t vertex_count = output->shape->vertex_count;
    bool has_scalars = false;
    bool has_vectors = false;
    fprintf(stream, "POINT_DATA %zu\n", vertex_count);
    if (output->texels.is_by_vertex) {
        fputs("TEXTURE_COORDINATES TCoords 2 double\n", stream);
        put_doubles(stream, 2 * vertex_count, (const double *)output->texels.at, AS_BIG_ENDIAN);
        putc('\n', stream);
    }
    for (size_t a = 0; a < output->array_count; a++) {
        const size_t width = output->widths[a];
        const bool scalars = width == 1 && !has_scalars;
        const bool vectors = width == VECTOR_WIDTH && !has_vectors;
        fputs(scalars ? "SCALARS " : vectors ? "VECTORS " : "FIELD FieldData 1\n", stream);
        put_name(stream, output->names[a]);
        if (!scalars && !vectors) {
            fprintf(stream, " %zu %zu", width, vertex_count);
        }
        fputs(scalars ? " double 1\nLOOKUP_TABLE default\n" : " double\n", stream);
        put_doubles(stream, width * vertex_count, output->values[a], AS_BIG_ENDIAN);
        putc('\n', stream);
        has_scalars |= scalars;
        has_vectors |= vectors;
    }
}

hssbem_status hsb_write_vtk(FILE *stream, const void *output)
{
    const mesh_output *const contents = output;
    const surface *const shape = contents->shape;
    fprintf(stream, "# vtk DataFile Version 4.2\n%s\nBINARY\nDATASET POLYDATA\nPOINTS %zu double\n", contents->title,
            shape->vertex_count);
    put_doubles(stream, 3 * shape->vertex_count, (const double *)shape->vertices, AS_BIG_ENDIAN);
    if (shape->triangle_count == 0) { /* points that are in no cell are not drawn */
        fprintf(stream, "\nVERTICES 1 %zu\n", shape->vertex_count + 1);
        put_bits(stream, shape->vertex_count, sizeof(uint32_t), AS_BIG_ENDIAN);
        for (size_t v = 0; v < shape->vertex_count; v++) {
            put_bits(stream, v, sizeof(uint32_t), AS_BIG_ENDIAN);
        }
    }
    fprintf(stream, "\nPOLYGONS %zu %zu\n", shape->triangle_count, 4 * shape->triangle_count);
    put_triangles(stream, shape, sizeof(uint32_t), AS_BIG_ENDIAN);
    putc('\n', stream);
    if (contents->array_count > 0 || contents->texels.is_by_vertex) {
        put_point_data(stream, contents);
    }
    return HSSBEM_OK;
}
