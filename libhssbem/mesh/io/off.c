/* Geomview's OFF. As text it has a vertex or a face on each line, and what follows there, such as a colour, is passed
 * over. */
#include <string.h>
#include <strings.h>

#include "mesh/io/formats.h"

/* Not by words, since some exporters run the keyword into the first count. */
static bool accept_letters(cursor *in, const char *letters)
{
    const bool found = strncasecmp(in->at, letters, strlen(letters)) == 0;
    in->at += found ? strlen(letters) : 0;
    return found;
}

/* Reads [ST][C][N]OFF [BINARY], which may be left out. Returns how many numbers follow each vertex's coordinates. */
static size_t read_keyword(cursor *in)
{
    hsb_skip_space(in);
    const char *const start = in->at;
    size_t extras = accept_letters(in, "ST") ? 2 : 0;
    extras += accept_letters(in, "C") ? 4 : 0;
    extras += accept_letters(in, "N") ? 3 : 0;
    if (!accept_letters(in, "OFF")) {
        in->at = start;
        if (!is_digit(*start)) {
            hsb_cursor_expected(in, "OFF");
        }
    } else if (hsb_accept(in, "BINARY")) {
        hsb_skip_line(in);
        in->encoding = AS_BIG_ENDIAN;
    }
    return extras;
}

static void read_text(draft *mesh, size_t vertex_count, size_t face_count)
{
    cursor *const in = &mesh->in;
    const bool has_edges = !hsb_at_line_end(in) && hsb_parse_integer(in) != 0;
    for (size_t v = 0; v < vertex_count && cursor_ok(in); v++) {
        hsb_skip_space(in);
        hsb_add_vertex(mesh, hsb_parse_point(in));
        hsb_skip_line(in);
    }
    for (size_t f = 0; f < face_count && cursor_ok(in); f++) {
        for (size_t left = hsb_read_size(in, INT32); left > 0 && cursor_ok(in); left--) {
            if (hsb_at_line_end(in)) {
                hsb_cursor_expected(in, "a vertex index");
            }
            hsb_add_corner(mesh, hsb_read_size(in, INT32));
        }
        hsb_end_cell(mesh, CELL_POLYGON);
        hsb_skip_line(in);
    }
    if (!has_edges) {
        hsb_expect_no_more_numbers(in);
    }
}

static void read_binary(draft *mesh, size_t vertex_count, size_t face_count, size_t extras)
{
    cursor *const in = &mesh->in;
    hsb_skip_numbers(in, 1, INT32); /* the count of edges */
    for (size_t v = 0; v < vertex_count && cursor_ok(in); v++) {
        hsb_add_vertex(mesh, hsb_read_point(in, FLOAT32));
        hsb_skip_numbers(in, extras, FLOAT32);
    }
    for (size_t f = 0; f < face_count && cursor_ok(in); f++) {
        hsb_read_corners(mesh, hsb_read_size(in, INT32), INT32);
        hsb_end_cell(mesh, CELL_POLYGON);
        hsb_skip_numbers(in, hsb_read_size(in, INT32), FLOAT32); /* a colour */
    }
}

void hsb_read_off(draft *mesh)
{
    cursor *const in = &mesh->in;
    const char *const start = in->at;
    const size_t extras = read_keyword(in);
    if (in->encoding == AS_TEXT) {
        hsb_skip_space(in);
        hsb_note_space(mesh, start, in->at);
    }
    const size_t vertex_count = hsb_believe_count(in, hsb_read_size(in, INT32), 3, FLOAT32, "vertices");
    const size_t face_count = hsb_believe_count(in, hsb_read_size(in, INT32), 4, INT32, "faces");
    hsb_list_reserve(mesh, &mesh->vertices, vertex_count, sizeof(vec3));
    hsb_list_reserve(mesh, &mesh->triangles, face_count, sizeof(triangle));
    if (in->encoding == AS_TEXT) {
        read_text(mesh, vertex_count, face_count);
    } else {
        read_binary(mesh, vertex_count, face_count, extras);
    }
}

hssbem_status hsb_write_off(FILE *stream, const void *output)
{
    const mesh_output *const contents = output;
    const surface *const shape = contents->shape;
    fputs("OFF\n", stream);
    if (contents->space != HSSBEM_SPACE_UNKNOWN) {
        fprintf(stream, "# %s\n", contents->title);
    }
    fprintf(stream, "%zu %zu 0\n", shape->vertex_count, shape->triangle_count);
    for (size_t v = 0; v < shape->vertex_count; v++) {
        fprintf(stream, POINT_FORMAT, shape->vertices[v].x, shape->vertices[v].y, shape->vertices[v].z);
    }
    for (size_t t = 0; t < shape->triangle_count; t++) {
        const uint32_t *const corners = shape->triangles[t].corners;
        fprintf(stream, "3 %u %u %u\n", corners[0], corners[1], corners[2]);
    }
    return HSSBEM_OK;
}
