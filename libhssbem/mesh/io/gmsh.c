/* Gmsh's MSH, in versions 1, 2 and 4.1. Vertices are numbered in the rising order of their nodes' tags. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "mesh/io/formats.h"

typedef struct node {
    size_t tag;
    vec3 position;
} node;

typedef struct gmsh_file {
    draft *mesh;
    int version;
    number_type tag_type; /* also that of counts, in version 4 */
    list nodes;
} gmsh_file;

typedef struct element_type {
    cell_kind kind;
    size_t node_count;
} element_type;

static element_type read_element_type(cursor *in)
{
    /* Gmsh gives consecutive codes to the orders of a shape. Each line has the first code, and the counts of nodes. */
    static const struct {
        size_t first_code;
        cell_kind kind;
        unsigned short node_counts[14];
    } runs[] = {
        {1, CELL_IGNORED, {2}},
        {2, CELL_TRIANGLE, {3}},
        {3, CELL_QUADRANGLE, {4}},
        {4, CELL_TETRAHEDRON, {4}},
        {5, CELL_HEXAHEDRON, {8}},
        {6, CELL_WEDGE, {6}},
        {7, CELL_PYRAMID, {5}},
        {8, CELL_IGNORED, {3}},
        {9, CELL_TRIANGLE, {6}},
        {10, CELL_QUADRANGLE, {9}},
        {11, CELL_TETRAHEDRON, {10}},
        {12, CELL_HEXAHEDRON, {27}},
        {13, CELL_WEDGE, {18}},
        {14, CELL_PYRAMID, {14}},
        {15, CELL_IGNORED, {1}},
        {16, CELL_QUADRANGLE, {8}},
        {17, CELL_HEXAHEDRON, {20}},
        {18, CELL_WEDGE, {15}},
        {19, CELL_PYRAMID, {13}},
        {20, CELL_TRIANGLE, {9, 10, 12, 15, 15, 21}},
        {26, CELL_IGNORED, {4, 5, 6}},
        {29, CELL_TETRAHEDRON, {20, 35, 56, 22, 28}},
        {36, CELL_QUADRANGLE, {16, 25, 36, 12, 16, 20}},
        {42, CELL_TRIANGLE, {28, 36, 45, 55, 66}},
        {47, CELL_QUADRANGLE, {49, 64, 81, 100, 121}},
        {52, CELL_TRIANGLE, {18, 21, 24, 27, 30}},
        {57, CELL_QUADRANGLE, {24, 28, 32, 36, 40}},
        {62, CELL_IGNORED, {7, 8, 9, 10, 11}},
        {71, CELL_TETRAHEDRON, {84, 120, 165, 220, 286}},
        {79, CELL_TETRAHEDRON, {34, 40, 46, 52, 58}},
        {90, CELL_WEDGE, {40, 75}},
        {92, CELL_HEXAHEDRON, {64, 125, 216, 343, 512, 729, 1000, 32, 44, 56, 68, 80, 92, 104}},
        {106, CELL_WEDGE, {126, 196, 288, 405, 550, 24, 33, 42, 51, 60, 69, 78}},
        {118, CELL_PYRAMID, {30, 55, 91, 140, 204, 285, 385, 21, 29, 37, 45, 53, 61, 69}},
        {137, CELL_TETRAHEDRON, {16}},
    };
    const size_t code = hsb_read_size(in, INT32);
    for (size_t r = 0; r < sizeof runs / sizeof *runs; r++) {
        const size_t order = code - runs[r].first_code;
        if (order < sizeof runs->node_counts / sizeof *runs->node_counts && runs[r].node_counts[order] > 0) {
            return (element_type){runs[r].kind, runs[r].node_counts[order]};
        }
    }
    hsb_cursor_fail(in, HSSBEM_ERROR_UNSUPPORTED, "elements of type %zu are not read: mesh with order 1", code);
    return (element_type){CELL_IGNORED, 2};
}

static int compare_tags(const void *a, const void *b)
{
    const size_t first = ((const node *)a)->tag;
    const size_t second = ((const node *)b)->tag;
    return (first > second) - (first < second);
}

static void read_format(gmsh_file *file)
{
    cursor *const in = &file->mesh->in;
    const double version = hsb_read_real(in, FLOAT64);
    const bool binary = hsb_read_size(in, INT32) != 0;
    const size_t word_size = hsb_read_size(in, INT32);
    if (!(version >= 2 && version < 3) && version != 4.1) {
        hsb_cursor_fail(in, HSSBEM_ERROR_UNSUPPORTED, "version %g is not read: save as 4.1 or 2.2", version);
    }
    file->version = version < 3 ? 2 : 4;
    file->tag_type = file->version == 4 && word_size == sizeof(uint64_t) ? UINT64 : UINT32;
    if (binary) {
        hsb_skip_line(in);
        in->encoding = *in->at == 1 ? AS_LITTLE_ENDIAN : AS_BIG_ENDIAN;
        if (hsb_read_size(in, INT32) != 1) {
            hsb_cursor_fail(in, HSSBEM_ERROR_CORRUPT, "the mark of byte order is not 1");
        }
    }
    hsb_expect(in, "$EndMeshFormat");
}

/* Before version 4, the count that opens a section is text even in a binary file. */
static size_t read_count_line(cursor *in)
{
    const encoding data = in->encoding;
    in->encoding = AS_TEXT;
    const size_t count = hsb_read_size(in, INT32);
    in->encoding = data;
    hsb_skip_line(in);
    return count;
}

/* Returns how many blocks the section has. Its total and its range of tags are not needed. */
static size_t read_block_count(const gmsh_file *file)
{
    const size_t count = hsb_read_size(&file->mesh->in, file->tag_type);
    hsb_skip_numbers(&file->mesh->in, 3, file->tag_type);
    return count;
}

/* NULL if there are none, or on failure. */
static node *add_nodes(gmsh_file *file, size_t count)
{
    count = hsb_believe_count(&file->mesh->in, count, 3, FLOAT64, "nodes");
    if (count == 0 || !hsb_list_reserve(file->mesh, &file->nodes, count, sizeof(node))) {
        return NULL;
    }
    file->nodes.count += count;
    return (node *)file->nodes.items + file->nodes.count - count;
}

static void read_node_list(gmsh_file *file)
{
    cursor *const in = &file->mesh->in;
    const size_t count = read_count_line(in);
    node *const nodes = add_nodes(file, count);
    for (size_t i = 0; nodes != NULL && i < count && cursor_ok(in); i++) {
        nodes[i].tag = hsb_read_size(in, file->tag_type);
        nodes[i].position = hsb_read_point(in, FLOAT64);
    }
}

static void read_node_block(gmsh_file *file)
{
    cursor *const in = &file->mesh->in;
    const size_t dimension = hsb_read_size(in, INT32);
    hsb_skip_numbers(in, 1, INT32); /* the entity */
    const size_t parameter_count = hsb_read_size(in, INT32) != 0 ? dimension : 0;
    const size_t count = hsb_read_size(in, file->tag_type);
    node *const nodes = add_nodes(file, count);
    for (size_t i = 0; nodes != NULL && i < count && cursor_ok(in); i++) {
        nodes[i].tag = hsb_read_size(in, file->tag_type);
    }
    for (size_t i = 0; nodes != NULL && i < count && cursor_ok(in); i++) {
        nodes[i].position = hsb_read_point(in, FLOAT64);
        hsb_skip_numbers(in, parameter_count, FLOAT64);
    }
}

static void read_nodes(gmsh_file *file)
{
    cursor *const in = &file->mesh->in;
    if (file->nodes.count > 0) {
        hsb_cursor_fail(in, HSSBEM_ERROR_UNSUPPORTED, "a second section of nodes is not read: save one mesh");
    } else if (file->version < 4) {
        read_node_list(file);
    } else {
        for (size_t left = read_block_count(file); left > 0 && cursor_ok(in); left--) {
            read_node_block(file);
        }
    }
    hsb_expect(in, file->version == 1 ? "$ENDNOD" : "$EndNodes");
    node *const nodes = file->nodes.items;
    if (nodes == NULL || !cursor_ok(in)) {
        return;
    }
    qsort(nodes, file->nodes.count, sizeof(node), compare_tags);
    for (size_t i = 0; i < file->nodes.count; i++) {
        if (i > 0 && nodes[i].tag == nodes[i - 1].tag) {
            hsb_cursor_fail(in, HSSBEM_ERROR_CORRUPT, "two of the nodes before here have the tag %zu", nodes[i].tag);
        }
        hsb_add_vertex(file->mesh, nodes[i].position);
    }
}

static void read_element_nodes(gmsh_file *file, element_type type)
{
    cursor *const in = &file->mesh->in;
    const node *const nodes = file->nodes.items;
    for (size_t k = 0; k < type.node_count; k++) {
        const node wanted = {.tag = hsb_read_size(in, file->tag_type)};
        const size_t usual = wanted.tag - 1; /* tags mostly run from 1 with no gaps */
        const node *const found = usual < file->nodes.count && nodes[usual].tag == wanted.tag
                                      ? &nodes[usual]
                                      : bsearch(&wanted, nodes, file->nodes.count, sizeof(node), compare_tags);
        if (found == NULL) {
            hsb_cursor_fail(in, HSSBEM_ERROR_CORRUPT, "no node has the tag %zu", wanted.tag);
            return;
        }
        hsb_add_corner(file->mesh, (size_t)(found - nodes));
    }
    hsb_end_cell(file->mesh, type.kind);
}

/* Elements of one type, each of which starts with so many tags. */
static void read_run(gmsh_file *file, size_t count, element_type type, size_t tag_count)
{
    for (size_t i = 0; i < count && cursor_ok(&file->mesh->in); i++) {
        hsb_skip_numbers(&file->mesh->in, tag_count, file->tag_type);
        read_element_nodes(file, type);
    }
}

static void read_element_list(gmsh_file *file)
{
    cursor *const in = &file->mesh->in;
    const size_t total = hsb_believe_count(in, read_count_line(in), 2, INT32, "elements");
    for (size_t done = 0; done < total && cursor_ok(in);) {
        const bool text = in->encoding == AS_TEXT;
        hsb_skip_numbers(in, text ? 1 : 0, INT32); /* the element's tag */
        const element_type type = read_element_type(in);
        const size_t count = text ? 1 : hsb_read_size(in, INT32);
        /* Version 1 has two regions and the count of nodes. Binary has the element's tag here. */
        read_run(file, count, type, file->version == 1 ? 3 : hsb_read_size(in, INT32) + (text ? 0 : 1));
        done += count;
    }
}

static void read_elements(gmsh_file *file)
{
    cursor *const in = &file->mesh->in;
    if (file->nodes.count == 0) {
        hsb_cursor_fail(in, HSSBEM_ERROR_CORRUPT, "there are no nodes before the elements");
    } else if (file->version < 4) {
        read_element_list(file);
    } else {
        for (size_t left = read_block_count(file); left > 0 && cursor_ok(in); left--) {
            hsb_skip_numbers(in, 2, INT32); /* the entity's dimension and tag */
            const element_type type = read_element_type(in);
            read_run(file, hsb_read_size(in, file->tag_type), type, 1);
        }
    }
    hsb_expect(in, file->version == 1 ? "$ENDELM" : "$EndElements");
}

/* Its contents may be binary, so it is searched by bytes, not by words. */
static void skip_section(cursor *in)
{
    static const char closing[] = "$End";
    while (in->at < in->end && !(*in->at == '$' && strncasecmp(in->at, closing, strlen(closing)) == 0)) {
        in->at++;
    }
    if (hsb_read_word(in).length == 0) {
        hsb_cursor_expected(in, "the end of a section");
    }
}

void hsb_read_gmsh(draft *mesh)
{
    cursor *const in = &mesh->in;
    gmsh_file file = {.mesh = mesh, .version = 1, .tag_type = UINT32};
    while (hsb_skip_space(in)) {
        if (*in->at != '$') {
            hsb_cursor_expected(in, "a section of a Gmsh file, such as $MeshFormat");
        }
        const word section = hsb_read_word(in);
        hsb_skip_line(in);
        if (hsb_word_is(section, "$MeshFormat")) {
            read_format(&file);
        } else if (hsb_word_is(section, file.version == 1 ? "$NOD" : "$Nodes")) {
            read_nodes(&file);
        } else if (hsb_word_is(section, file.version == 1 ? "$ELM" : "$Elements")) {
            read_elements(&file);
        } else if (hsb_word_is(section, "$ParametricNodes")) {
            hsb_cursor_fail(in, HSSBEM_ERROR_UNSUPPORTED, "parametric nodes are not read in version 2: save as 4.1");
        } else {
            skip_section(in);
        }
    }
}
