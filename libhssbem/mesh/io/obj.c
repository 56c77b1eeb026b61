/* Wavefront OBJ. Groups, materials and normals are passed over. */
#include <ctype.h>
#include <inttypes.h>

#include "mesh/io/formats.h"

/* A texture is not worth refusing a file for, so a texel that cannot be read is at 0, 0. */
static void read_texel(draft *mesh)
{
    cursor numbers = mesh->in;
    const double u = hsb_parse_real(&numbers);
    const double v = hsb_at_line_end(&numbers) ? 0 : hsb_parse_real(&numbers);
    hsb_add_texel(mesh, (texel){u, v});
}

static void read_corner_texel(draft *mesh)
{
    cursor *const in = &mesh->in;
    if (in->at[0] == '/' && (in->at[1] == '-' || is_digit(in->at[1]))) {
        const bool counts_back = in->at[1] == '-';
        uint64_t number = 0;
        in->at = scan_digits(in->at + 1 + counts_back, &number);
        hsb_add_corner_texel(mesh, (size_t)(counts_back ? mesh->texels.count - number : number - 1));
    }
}

/* A corner is v, v/vt, v//vn or v/vt/vn. A negative v counts back from the latest vertex. */
static void read_face(draft *mesh)
{
    cursor *const in = &mesh->in;
    while (!hsb_at_line_end(in)) {
        const int64_t number = hsb_parse_integer(in);
        const int64_t vertex = number < 0 ? (int64_t)mesh->vertices.count + number : number - 1;
        if (vertex < 0) {
            hsb_cursor_fail(in, HSSBEM_ERROR_CORRUPT,
                            "the vertex index %" PRId64
                            " is out of range: there are %zu vertices so far, counted from 1",
                            number, mesh->vertices.count);
            return;
        }
        hsb_add_corner(mesh, (size_t)vertex);
        read_corner_texel(mesh);
        while (*in->at == '/' || *in->at == '-' || is_digit(*in->at)) {
            in->at++;
        }
    }
    const size_t first_triangle = mesh->triangles.count;
    /* A loose edge at the very end is more likely a face that was cut short. */
    hsb_end_cell(mesh, in->at == in->end && mesh->corners.count < 3 ? CELL_TRIANGLE : CELL_POLYGON);
    hsb_end_texture(mesh, first_triangle);
}

void hsb_read_obj(draft *mesh)
{
    cursor *const in = &mesh->in;
    mesh->first_number = 1;
    const char *const start = in->at;
    hsb_skip_space(in);
    hsb_note_space(mesh, start, in->at);
    while (hsb_skip_space(in)) {
        word keyword = {in->at, 0};
        for (; isalpha((unsigned char)*in->at); in->at++) { /* so that "f,1,2,3" is a bad face, and not passed over */
            keyword.length++;
        }
        const int letter = keyword.length == 1 ? *keyword.start : 0;
        if (letter == 'v' || letter == 'V') {
            hsb_add_vertex(mesh, hsb_parse_point(in));
        } else if (letter == 'f' || letter == 'F') {
            read_face(mesh);
        } else if (keyword.length == 2 && tolower((unsigned char)keyword.start[1]) == 't' &&
                   hsb_word_is(keyword, "vt")) {
            read_texel(mesh);
        } else if (hsb_word_is(keyword, "surf")) {
            hsb_cursor_fail(in, HSSBEM_ERROR_UNSUPPORTED, "free-form surfaces are not read: export polygons");
        }
        hsb_skip_line(in);
    }
}

hssbem_status hsb_write_obj(FILE *stream, const void *output)
{
    const mesh_output *const contents = output;
    const surface *const shape = contents->shape;
    const texel_list *const texels = &contents->texels;
    if (contents->space != HSSBEM_SPACE_UNKNOWN) {
        fprintf(stream, "# %s\n", contents->title);
    }
    for (size_t v = 0; v < shape->vertex_count; v++) {
        fprintf(stream, "v " POINT_FORMAT, shape->vertices[v].x, shape->vertices[v].y, shape->vertices[v].z);
    }
    for (size_t i = 0; i < texels->count; i++) {
        fprintf(stream, "vt %.17g %.17g\n", texels->at[i].u, texels->at[i].v);
    }
    for (size_t t = 0; t < shape->triangle_count; t++) {
        const uint32_t *const corners = shape->triangles[t].corners;
        if (texels->count == 0) {
            fprintf(stream, "f %u %u %u\n", corners[0] + 1, corners[1] + 1, corners[2] + 1);
        } else {
            const uint32_t *const own = texels->of_corners + 3 * t;
            fprintf(stream, "f %u/%u %u/%u %u/%u\n", corners[0] + 1, own[0] + 1, corners[1] + 1, own[1] + 1,
                    corners[2] + 1, own[2] + 1);
        }
    }
    return HSSBEM_OK;
}
