/* Walks the markup with expat, and stops at the appended data, which need not be XML. */
#include "mesh/io/vtk_outline.h"

#include <expat.h>
#include <stdio.h>
#include <string.h>

#include "base/sizes.h"

enum { CHUNK_SIZE = 1 << 16 }; /* expat copies what it is given, and most of a file is not markup */
enum { NAME_SIZE = 256 };

typedef struct walk {
    draft *mesh;
    XML_Parser parser;
    const char *start;
    vtk_outline outline;
    vtk_part part;          /* PART_COUNT outside of any */
    vtk_array_place *array; /* whose element is open */
    size_t array_depth;
    size_t depth;
    char texels_name[NAME_SIZE]; /* It is empty except inside point data that has texture coordinates. */
} walk;

static bool same(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

/* Empty if it is missing. */
static const char *attribute(const char **attributes, const char *name)
{
    for (; attributes[0] != NULL; attributes += 2) {
        if (same(attributes[0], name)) {
            return attributes[1];
        }
    }
    return "";
}

static number_type type_attribute(cursor *in, const char **attributes, const char *name)
{
    const char *const text = attribute(attributes, name);
    return hsb_number_type(in, (word){text, strlen(text)});
}

/* 0 if it is missing. */
static size_t size_attribute(cursor *in, const char **attributes, const char *name)
{
    const char *const text = attribute(attributes, name);
    cursor number = {.begin = text, .at = text, .end = text + strlen(text)};
    const size_t size = text[0] != '\0' ? hsb_read_size(&number, UINT64) : 0;
    if (!cursor_ok(&number)) {
        hsb_cursor_fail(in, HSSBEM_ERROR_CORRUPT, "%s is \"%s\", which is not a count", name, text);
    }
    return size;
}

/* Moves the cursor to what expat is looking at, so that a failure names that line. */
static cursor *follow(const walk *state)
{
    cursor *const in = &state->mesh->in;
    const XML_Index index = XML_GetCurrentByteIndex(state->parser);
    if (cursor_ok(in) && index >= 0) {
        in->at = state->start + index;
    }
    return in;
}

static void start_file(walk *state, const char *name, const char **attributes)
{
    cursor *const in = follow(state);
    const char *const type = attribute(attributes, "type");
    const char *const compressor = attribute(attributes, "compressor");
    vtk_packing *const packing = &state->outline.packing;
    if (!same(name, "VTKFile")) {
        hsb_cursor_fail(in, HSSBEM_ERROR_CORRUPT, "expected the element VTKFile, but found %s", name);
    } else if (!same(type, "PolyData") && !same(type, "UnstructuredGrid")) {
        hsb_cursor_fail(in, HSSBEM_ERROR_UNSUPPORTED,
                        "the data set is \"%s\", not PolyData or UnstructuredGrid: export a surface model", type);
    } else if (compressor[0] != '\0' && !same(compressor, "vtkZLibDataCompressor")) {
        packing->unread_compressor = same(compressor, "vtkLZ4DataCompressor")    ? "vtkLZ4DataCompressor"
                                     : same(compressor, "vtkLZMADataCompressor") ? "vtkLZMADataCompressor"
                                                                                 : "the file's compressor";
    }
    packing->compressed = compressor[0] != '\0';
    packing->byte_order = same(attribute(attributes, "byte_order"), "BigEndian") ? AS_BIG_ENDIAN : AS_LITTLE_ENDIAN;
    packing->header_type = same(attribute(attributes, "header_type"), "UInt64") ? UINT64 : UINT32;
}

static void start_piece(walk *state, const char **attributes)
{
    static const char *const names[] = {"NumberOfPoints", "NumberOfPolys", "NumberOfStrips", "NumberOfCells"};
    cursor *const in = follow(state);
    vtk_piece *const piece = list_append(state->mesh, &state->outline.pieces, sizeof(vtk_piece));
    if (piece != NULL) {
        piece->element = in->at;
        for (vtk_part part = PART_POINTS; part < PART_COUNT; part++) {
            piece->counts[part] = size_attribute(in, attributes, names[part]);
        }
    }
}

static void open_place(walk *state, const char **attributes, vtk_array_place *place)
{
    cursor *const in = follow(state);
    const char *const format = attribute(attributes, "format");
    state->array = place;
    state->array_depth = state->depth;
    *place = (vtk_array_place){
        .storage = same(format, "appended") ? STORED_APPENDED
                   : same(format, "binary") ? STORED_INLINE
                                            : STORED_ASCII,
        .type = UINT8,
        .element = in->at,
    };
    place->offset = size_attribute(in, attributes, "offset");
}

static void start_array(walk *state, const char **attributes)
{
    cursor *const in = follow(state);
    const char *const name = attribute(attributes, "Name");
    const vtk_role role = state->part == PART_POINTS || same(name, "connectivity") ? ARRAY_VALUES
                          : same(name, "offsets")                                  ? ARRAY_OFFSETS
                          : same(name, "types")                                    ? ARRAY_TYPES
                                                                                   : ARRAY_COUNT;
    if (role == ARRAY_COUNT || state->outline.pieces.count == 0) {
        return;
    }
    if (state->part == PART_POINTS && size_attribute(in, attributes, "NumberOfComponents") != 3) {
        hsb_cursor_fail(in, HSSBEM_ERROR_CORRUPT, "the points do not have three components");
    }
    vtk_piece *const piece = (vtk_piece *)state->outline.pieces.items + state->outline.pieces.count - 1;
    open_place(state, attributes, &piece->arrays[state->part][role]);
    state->array->type = type_attribute(in, attributes, "type");
}

static void start_point_array(walk *state, const char **attributes)
{
    if (state->outline.pieces.count > 0 && same(attribute(attributes, "Name"), state->texels_name) &&
        same(attribute(attributes, "NumberOfComponents"), "2")) {
        vtk_piece *const piece = (vtk_piece *)state->outline.pieces.items + state->outline.pieces.count - 1;
        open_place(state, attributes, &piece->texels);
        piece->texels.type = type_attribute(follow(state), attributes, "type");
    }
}

static void start_appended(walk *state, const char **attributes)
{
    cursor *const in = follow(state);
    const char *const mark = memchr(in->at, '_', cursor_remaining(in));
    if (mark == NULL) {
        hsb_cursor_fail(in, HSSBEM_ERROR_CORRUPT, "the appended data is cut short");
        return;
    }
    state->outline.appended = mark + 1;
    state->outline.packing.base64 = !same(attribute(attributes, "encoding"), "raw");
}

static vtk_part part_named(const char *name)
{
    static const char *const names[] = {"Points", "Polys", "Strips", "Cells"};
    vtk_part part = PART_POINTS;
    while (part < PART_COUNT && !same(name, names[part])) {
        part++;
    }
    return part;
}

static void start_element(void *context, const char *name, const char **attributes)
{
    walk *const state = context;
    if (++state->depth == 1) {
        start_file(state, name, attributes);
    } else if (same(name, "Piece")) {
        state->array = NULL;
        start_piece(state, attributes);
    } else if (same(name, "AppendedData")) {
        start_appended(state, attributes);
    } else if (same(attribute(attributes, "Name"), "SPACE") && same(attribute(attributes, "type"), "String")) {
        open_place(state, attributes, &state->outline.space);
    } else if (same(name, "PointData")) {
        snprintf(state->texels_name, sizeof state->texels_name, "%s", attribute(attributes, "TCoords"));
    } else if (state->texels_name[0] != '\0') {
        start_point_array(state, attributes);
    } else if (state->part == PART_COUNT) {
        state->part = part_named(name);
    } else if (same(name, "DataArray")) {
        start_array(state, attributes);
    }
    if (!cursor_ok(&state->mesh->in) || state->outline.appended != NULL) {
        XML_StopParser(state->parser, XML_FALSE);
    }
}

static void end_element(void *context, const char *name)
{
    walk *const state = context;
    if (state->depth-- == state->array_depth) {
        state->array = NULL;
    }
    if (same(name, "PointData")) {
        state->texels_name[0] = '\0';
    }
    if (part_named(name) == state->part) {
        state->part = PART_COUNT;
    }
}

/* Notes where an array's numbers start, to read them in place later. */
static void see_text(void *context, const char *text, int length)
{
    walk *const state = context;
    if (state->array == NULL || state->array->text != NULL || state->depth != state->array_depth) {
        return;
    }
    for (int k = 0; k < length; k++) {
        if (!is_space(text[k])) {
            state->array->text = follow(state)->at;
            return;
        }
    }
}

vtk_outline hsb_read_vtk_outline(draft *mesh)
{
    cursor *const in = &mesh->in;
    hsb_skip_space(in); /* XML allows none before its declaration, but editors leave some */
    walk state = {.mesh = mesh, .parser = XML_ParserCreate(NULL), .start = in->at, .part = PART_COUNT};
    if (state.parser == NULL) {
        hsb_cursor_fail(in, HSSBEM_ERROR_MEMORY, "out of memory for an XML parser");
        return state.outline;
    }
    XML_SetUserData(state.parser, &state);
    XML_SetElementHandler(state.parser, start_element, end_element);
    XML_SetCharacterDataHandler(state.parser, see_text);
    XML_SetDefaultHandler(state.parser, NULL); /* which also keeps entities from being expanded */
    const char *next = state.start;
    bool going = true;
    do {
        const size_t size = size_min(CHUNK_SIZE, (size_t)(in->end - next));
        going = XML_Parse(state.parser, next, (int)size, next + size == in->end) == XML_STATUS_OK;
        next += size;
    } while (going && next < in->end);
    const enum XML_Error error = XML_GetErrorCode(state.parser);
    if (!going && error != XML_ERROR_ABORTED) {
        hsb_cursor_fail(follow(&state), error == XML_ERROR_NO_MEMORY ? HSSBEM_ERROR_MEMORY : HSSBEM_ERROR_CORRUPT,
                        "the XML is cut short or malformed: %s", XML_ErrorString(error));
    }
    XML_ParserFree(state.parser);
    return state.outline;
}
