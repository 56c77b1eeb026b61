/* Stanford's PLY: a header that lists elements and their properties, and then the elements in that order. */
#include "mesh/io/formats.h"

typedef enum role { ROLE_X, ROLE_Y, ROLE_Z, ROLE_U, ROLE_V, ROLE_FACE, ROLE_STRIPS, ROLE_TEXELS, ROLE_NONE } role;

typedef struct property {
    role role;
    bool is_list;
    number_type count_type;
    number_type type;
} property;

typedef struct element {
    word name;
    size_t count;
    size_t first_property;
    size_t property_count;
    unsigned roles; /* a bit for each that its properties have */
} element;

typedef struct header {
    encoding encoding;
    list elements;
    list properties;
} header;

static role role_of(word element_name, word name, bool is_list)
{
    static const struct {
        const char *element;
        const char *name;
        role role;
    } known[] = {
        {"vertex", "x", ROLE_X},
        {"vertex", "y", ROLE_Y},
        {"vertex", "z", ROLE_Z},
        {"vertex", "s", ROLE_U},
        {"vertex", "t", ROLE_V},
        {"vertex", "u", ROLE_U},
        {"vertex", "v", ROLE_V},
        {"vertex", "texture_u", ROLE_U},
        {"vertex", "texture_v", ROLE_V},
        {"face", "vertex_indices", ROLE_FACE},
        {"face", "vertex_index", ROLE_FACE},
        {"face", "texcoord", ROLE_TEXELS},
        {"tristrips", "vertex_indices", ROLE_STRIPS},
        {"tristrips", "vertex_index", ROLE_STRIPS},
    };
    for (size_t k = 0; k < sizeof known / sizeof *known; k++) {
        if (hsb_word_is(element_name, known[k].element) && hsb_word_is(name, known[k].name) &&
            is_list == (known[k].role >= ROLE_FACE)) {
            return known[k].role;
        }
    }
    return ROLE_NONE;
}

static void declare_element(draft *mesh, header *layout)
{
    const word name = hsb_read_word(&mesh->in);
    const size_t count = hsb_read_size(&mesh->in, UINT32);
    element *const place = list_append(mesh, &layout->elements, sizeof(element));
    if (place != NULL) {
        *place = (element){.name = name, .count = count, .first_property = layout->properties.count};
    }
}

static void declare_property(draft *mesh, header *layout)
{
    cursor *const in = &mesh->in;
    if (layout->elements.count == 0) {
        hsb_cursor_fail(in, HSSBEM_ERROR_CORRUPT, "a property comes before any element");
        return;
    }
    element *const owner = (element *)layout->elements.items + layout->elements.count - 1;
    property *const place = list_append(mesh, &layout->properties, sizeof(property));
    if (place != NULL) {
        place->is_list = hsb_accept(in, "list");
        place->count_type = place->is_list ? hsb_number_type(in, hsb_read_word(in)) : UINT8;
        place->type = hsb_number_type(in, hsb_read_word(in));
        place->role = role_of(owner->name, hsb_read_word(in), place->is_list);
        owner->roles |= 1U << place->role;
        owner->property_count++;
    }
}

static encoding read_encoding(cursor *in)
{
    if (hsb_accept(in, "binary_little_endian")) {
        return AS_LITTLE_ENDIAN;
    }
    if (hsb_accept(in, "binary_big_endian")) {
        return AS_BIG_ENDIAN;
    }
    if (!hsb_accept(in, "ascii")) {
        hsb_cursor_expected(in, "ascii, binary_little_endian or binary_big_endian");
    }
    return AS_TEXT;
}

static header read_header(draft *mesh)
{
    cursor *const in = &mesh->in;
    header layout = {0};
    hsb_expect(in, "ply");
    while (cursor_ok(in) && !hsb_accept(in, "end_header")) {
        if (hsb_accept(in, "format")) {
            layout.encoding = read_encoding(in);
        } else if (hsb_accept(in, "element")) {
            declare_element(mesh, &layout);
        } else if (hsb_accept(in, "property")) {
            declare_property(mesh, &layout);
        } else if (!hsb_skip_space(in) || is_digit(*in->at)) { /* any other line is a comment, marked or not */
            hsb_cursor_expected(in, "end_header");
        }
        hsb_skip_line(in);
    }
    hsb_skip_line(in);
    return layout;
}

/* Strips are separated by -1. */
static void read_strips(draft *mesh, size_t count, number_type type)
{
    for (size_t k = 0; k < count && cursor_ok(&mesh->in); k++) {
        cursor ahead = mesh->in;
        if (hsb_read_real(&ahead, type) == -1) {
            mesh->in = ahead;
            hsb_end_cell(mesh, CELL_STRIP);
        } else {
            hsb_add_corner(mesh, hsb_read_size(&mesh->in, type));
        }
    }
    hsb_end_cell(mesh, CELL_STRIP);
}

static void read_texels(draft *mesh, size_t count, number_type type)
{
    for (size_t k = 0; k + 1 < count && cursor_ok(&mesh->in); k += 2) {
        hsb_add_corner_texel(mesh, mesh->texels.count);
        hsb_read_texels(mesh, 1, type);
    }
    hsb_skip_numbers(&mesh->in, count % 2, type);
}

static void read_property(draft *mesh, const property *field, double numbers[ROLE_FACE])
{
    cursor *const in = &mesh->in;
    const size_t count = field->is_list ? hsb_read_size(in, field->count_type) : 1;
    if (field->role <= ROLE_Z) {
        numbers[field->role] = hsb_read_real(in, field->type);
    } else if (field->role <= ROLE_V) {
        numbers[field->role] = hsb_read_texture_coordinate(in, field->type);
    } else if (field->role == ROLE_TEXELS) {
        read_texels(mesh, count, field->type);
    } else if (field->role == ROLE_FACE) {
        hsb_read_corners(mesh, count, field->type);
        hsb_end_cell(mesh, CELL_POLYGON);
    } else if (field->role == ROLE_STRIPS) {
        read_strips(mesh, count, field->type);
    } else {
        hsb_skip_numbers(in, count, field->type);
    }
}

static void read_element(draft *mesh, const element *items, const property *fields)
{
    const unsigned coordinates = 1U << ROLE_X | 1U << ROLE_Y | 1U << ROLE_Z;
    cursor *const in = &mesh->in;
    const bool is_vertex = hsb_word_is(items->name, "vertex");
    const size_t count = hsb_believe_count(in, items->count, items->property_count, UINT8, "elements");
    if (is_vertex && (items->roles & coordinates) != coordinates) {
        hsb_cursor_fail(in, HSSBEM_ERROR_CORRUPT, "the header does not give the vertices an x, a y and a z");
    } else if (is_vertex) {
        hsb_list_reserve(mesh, &mesh->vertices, count, sizeof(vec3));
    } else if (items->roles & 1U << ROLE_FACE) {
        hsb_list_reserve(mesh, &mesh->triangles, count, sizeof(triangle));
    } else if (count > 0 && hsb_word_is(items->name, "face")) {
        hsb_cursor_fail(in, HSSBEM_ERROR_CORRUPT, "the header does not give the faces a list of vertex_indices");
    }
    for (size_t i = 0; i < count && items->property_count > 0 && cursor_ok(in); i++) {
        const size_t first_triangle = mesh->triangles.count;
        double numbers[ROLE_FACE] = {0};
        for (size_t p = 0; p < items->property_count; p++) {
            read_property(mesh, &fields[items->first_property + p], numbers);
        }
        if (is_vertex) {
            hsb_add_vertex(mesh, vec3_load(numbers));
        }
        if ((items->roles & 1U << ROLE_U) && (items->roles & 1U << ROLE_V)) {
            hsb_add_texel(mesh, (texel){numbers[ROLE_U], numbers[ROLE_V]});
        }
        if (items->roles & 1U << ROLE_TEXELS) {
            hsb_end_texture(mesh, first_triangle);
        }
        if (in->encoding == AS_TEXT && !hsb_at_line_end(in)) {
            hsb_cursor_expected(in, "the line to end, by the header's counts and properties");
        }
    }
}

void hsb_read_ply(draft *mesh)
{
    const header layout = read_header(mesh);
    hsb_note_space(mesh, mesh->in.begin, mesh->in.at);
    mesh->in.encoding = layout.encoding;
    for (size_t e = 0; e < layout.elements.count && cursor_ok(&mesh->in); e++) {
        read_element(mesh, (const element *)layout.elements.items + e, layout.properties.items);
    }
    if (layout.encoding == AS_TEXT) {
        hsb_expect_no_more_numbers(&mesh->in);
    }
}

hssbem_status hsb_write_ply(FILE *stream, const void *output)
{
    const mesh_output *const contents = output;
    const surface *const shape = contents->shape;
    fputs("ply\nformat binary_little_endian 1.0\n", stream);
    if (contents->space != HSSBEM_SPACE_UNKNOWN) {
        fprintf(stream, "comment SPACE=%s\n", space_name(contents->space));
    }
    fprintf(stream,
            "element vertex %zu\nproperty double x\nproperty double y\nproperty double z\n"
            "element face %zu\nproperty list uchar int vertex_indices\n%send_header\n",
            shape->vertex_count, shape->triangle_count,
            contents->texture != NULL ? "property list uchar float texcoord\n" : "");
    put_doubles(stream, 3 * shape->vertex_count, (const double *)shape->vertices, AS_LITTLE_ENDIAN);
    for (size_t t = 0; t < shape->triangle_count; t++) {
        put_triangles(stream, &(surface){.triangle_count = 1, .triangles = shape->triangles + t}, sizeof(uint8_t),
                      AS_LITTLE_ENDIAN);
        if (contents->texture != NULL) {
            putc(6, stream);
            for (size_t k = 0; k < 6; k++) {
                const float_bits number = {(float)((const double *)contents->texture)[6 * t + k]};
                put_bits(stream, number.bits, sizeof(float), AS_LITTLE_ENDIAN);
            }
        }
    }
    return HSSBEM_OK;
}
