/* VTK's XML formats for polygonal data (VTP) and unstructured grids (VTU). Pieces are read one after another. */
#include <string.h>

#include "base/status.h"
#include "mesh/io/formats.h"
#include "mesh/io/vtk_cell.h"
#include "mesh/io/vtk_outline.h"

/* zlib can pack a thousand bytes into one, which would let a small file take all memory. Even the numbers of a regular
 * grid pack to no more than a few in each byte. */
enum { MAX_NUMBERS_PER_BYTE = 25, FREE_NUMBERS = 1 << 20 };

typedef struct xml_file {
    draft *mesh;
    cursor whole;
    vtk_outline outline;
    size_t numbers_allowed;
} xml_file;

static const char *const part_names[] = {"points", "polygons", "strips", "cells"};

/* Puts the draft's cursor back on the file, unless it has failed. */
static bool go_to(const xml_file *file, const char *place)
{
    const bool ok = cursor_ok(&file->mesh->in);
    if (ok) {
        file->mesh->in = file->whole;
        file->mesh->in.at = place;
    }
    return ok;
}

static cursor open_contents(xml_file *file, const vtk_array_place *place, size_t count)
{
    cursor *const in = &file->mesh->in;
    vtk_packing packing = file->outline.packing;
    if (place->storage == STORED_APPENDED) {
        const char *const appended = file->outline.appended;
        if (appended == NULL || place->offset >= (size_t)(in->end - appended)) {
            hsb_cursor_fail(in, HSSBEM_ERROR_CORRUPT, "the array's offset is past the data: the file is cut short");
            return *in;
        }
        in->at = appended + place->offset;
        in->encoding = packing.byte_order;
        return hsb_unpack_vtk_array(file->mesh, packing, count * number_size(place->type));
    }
    if (place->text == NULL) {
        hsb_cursor_fail(in, HSSBEM_ERROR_CORRUPT, "the array is empty");
        return *in;
    }
    in->at = place->text;
    in->end = place->text + strcspn(place->text, "<");
    packing.base64 = true;
    if (place->storage == STORED_INLINE) {
        return hsb_unpack_vtk_array(file->mesh, packing, count * number_size(place->type));
    }
    cursor check = *in;
    hsb_skip_numbers(&check, count, place->type);
    hsb_expect_no_more_numbers(&check);
    hsb_cursor_adopt(in, check.status);
    return *in;
}

/* An array of `count` points, or of as many numbers. On failure its cursor has failed too. */
static vtk_array open_array(xml_file *file, const vtk_piece *piece, vtk_part part, vtk_role role, size_t count)
{
    cursor *const in = &file->mesh->in;
    const vtk_array_place *const place = &piece->arrays[part][role];
    const size_t width = part == PART_POINTS ? 3 : 1;
    if (!go_to(file, place->storage != STORED_NOWHERE ? place->element : piece->element)) {
        return (vtk_array){*in, UINT8};
    }
    if (place->storage == STORED_NOWHERE) {
        hsb_cursor_fail(in, HSSBEM_ERROR_CORRUPT, "the piece lacks an array for its %s", part_names[part]);
    } else if (count > file->numbers_allowed / width) {
        hsb_cursor_fail(in, HSSBEM_ERROR_CORRUPT,
                        "a count of %zu for the %s is out of all proportion to the size of the file", count,
                        part_names[part]);
    } else {
        file->numbers_allowed -= width * count;
        return (vtk_array){open_contents(file, place, width * count), place->type};
    }
    return (vtk_array){*in, UINT8};
}

static void read_points(xml_file *file, const vtk_piece *piece)
{
    draft *const mesh = file->mesh;
    const size_t count = piece->counts[PART_POINTS];
    const vtk_array points = open_array(file, piece, PART_POINTS, ARRAY_VALUES, count);
    mesh->in = points.in;
    hsb_list_reserve(mesh, &mesh->vertices, count, sizeof(vec3));
    for (size_t i = 0; i < count && cursor_ok(&mesh->in); i++) {
        hsb_add_vertex(mesh, hsb_read_point(&mesh->in, points.type));
    }
}

static void read_cells(xml_file *file, const vtk_piece *piece, vtk_part part, size_t first_vertex)
{
    const size_t count = piece->counts[part];
    vtk_array ends = open_array(file, piece, part, ARRAY_OFFSETS, count);
    vtk_array types = part == PART_CELLS ? open_array(file, piece, part, ARRAY_TYPES, count) : ends;
    cursor last = cursor_ok(&file->mesh->in) ? ends.in : file->mesh->in;
    hsb_skip_numbers(&last, count - 1, ends.type);
    const size_t index_count = hsb_read_size(&last, ends.type);
    hsb_cursor_adopt(&file->mesh->in, last.status);
    const vtk_array indices = open_array(file, piece, part, ARRAY_VALUES, index_count);
    file->mesh->in = indices.in;
    const vtk_cells cells = {
        .count = count,
        .index_type = indices.type,
        .first_vertex = first_vertex,
        .ends = &ends,
        .types = part == PART_CELLS ? &types : NULL,
        .common_type = part == PART_STRIPS ? VTK_TRIANGLE_STRIP : VTK_POLYGON,
    };
    hsb_read_vtk_cells(file->mesh, &cells);
}

/* A texture is not worth refusing a file for. The points have shown that their count is in proportion. */
static void read_texels(xml_file *file, const vtk_piece *piece)
{
    const size_t count = piece->counts[PART_POINTS];
    if (piece->texels.storage != STORED_NOWHERE && go_to(file, piece->texels.element)) {
        file->mesh->in = open_contents(file, &piece->texels, 2 * count);
        hsb_read_texels(file->mesh, count, piece->texels.type);
        hsb_forgive(file->mesh, file->whole);
    }
}

/* A string is its bytes and a zero. One of another length names neither space, and fails nothing. */
static void read_space(xml_file *file)
{
    if (file->outline.space.storage == STORED_NOWHERE || !go_to(file, file->outline.space.element)) {
        return;
    }
    char letters[sizeof "RAS"];
    cursor text = open_contents(file, &file->outline.space, sizeof letters);
    for (size_t k = 0; k < sizeof letters; k++) {
        letters[k] = (char)hsb_read_size(&text, UINT8);
    }
    hsb_name_space(file->mesh, letters);
    hsb_forgive(file->mesh, file->whole);
}

void hsb_read_vtk_xml(draft *mesh)
{
    xml_file file = {.mesh = mesh, .whole = mesh->in};
    file.numbers_allowed = FREE_NUMBERS + MAX_NUMBERS_PER_BYTE * cursor_remaining(&mesh->in);
    file.outline = hsb_read_vtk_outline(mesh);
    mesh->is_in_pieces = file.outline.pieces.count > 1;
    read_space(&file);
    for (size_t p = 0; p < file.outline.pieces.count; p++) {
        const vtk_piece *const piece = (const vtk_piece *)file.outline.pieces.items + p;
        const size_t first_vertex = mesh->vertices.count;
        for (vtk_part part = PART_POINTS; part < PART_COUNT && cursor_ok(&mesh->in); part++) {
            if (piece->counts[part] > 0 && part == PART_POINTS) {
                read_points(&file, piece);
                read_texels(&file, piece);
            } else if (piece->counts[part] > 0) {
                read_cells(&file, piece, part, first_vertex);
            }
            if (!cursor_ok(&mesh->in)) {
                hsb_set_message("in the %s of piece %zu, %s", part_names[part], p, hssbem_error_message());
            }
        }
    }
}
