/* STL. It has no indices, so corners with equal coordinates become one vertex, in the order of their first use. */
#include <float.h>
#include <math.h>

#include "base/status.h"
#include "mesh/io/formats.h"

enum {
    TITLE_SIZE = 80,
    HEADER_SIZE = TITLE_SIZE + 4,
    POINT_SIZE = 12,
    ATTRIBUTE_SIZE = 2,
    FACET_SIZE = 50,
    USUAL_TEXT_FACET_SIZE = 200,
    SLOTS_PER_VERTEX = 4 /* or more; a collision costs a mispredicted branch */
};

/* A hash table of the vertices so far. Welding as they come, not with hsb_weld afterwards, stores a sixth as many. */
typedef struct welder {
    uint32_t *slots; /* an index plus one, or 0 */
    unsigned bits;   /* of a slot's number */
} welder;

/* Adding zero turns -0 into 0. The rotation brings down the bits that a float has, so that a product spreads them. */
static inline uint64_t hash_bits(double coordinate)
{
    enum { SPARE = DBL_MANT_DIG - FLT_MANT_DIG };
    const uint64_t bits = (double_bits){coordinate + 0.0}.bits;
    return bits >> SPARE | bits << (64 - SPARE);
}

static inline uint32_t *find_slot(const welder *table, const vec3 *vertices, vec3 p)
{
    /* The factors are 2^64 over the first three powers of the root of x^4 = x + 1, which spread a lattice evenly. */
    const uint64_t hash = hash_bits(p.x) * UINT64_C(0xd1b54a32d192ed03) +
                          hash_bits(p.y) * UINT64_C(0xabc98388fb8fac03) + hash_bits(p.z) * UINT64_C(0x8cb92ba72f3d8dd7);
    for (size_t k = (size_t)(hash >> (64 - table->bits));; k = (k + 1) & (((size_t)1 << table->bits) - 1)) {
        const uint32_t v = table->slots[k];
        if (v == 0 || (vertices[v - 1].x == p.x && vertices[v - 1].y == p.y && vertices[v - 1].z == p.z)) {
            return &table->slots[k];
        }
    }
}

/* Reserves capacity for so many vertices in all. */
static void grow_table(draft *mesh, welder *table, size_t vertex_count)
{
    hsb_arena_drop(&mesh->memory, table->slots);
    while ((size_t)1 << table->bits <= SLOTS_PER_VERTEX * vertex_count) {
        table->bits++;
    }
    table->slots = hsb_draft_allocate(mesh, (size_t)1 << table->bits, sizeof(uint32_t));
    const vec3 *const vertices = mesh->vertices.items;
    for (uint32_t v = 0; v < mesh->vertices.count && table->slots != NULL; v++) {
        *find_slot(table, vertices, vertices[v]) = v + 1;
    }
}

/* A closed surface has half as many vertices as triangles; the rest is for rims and islands. */
static welder start_welding(draft *mesh, size_t triangle_count)
{
    const size_t vertex_count = triangle_count / 2 + triangle_count / 16 + 1;
    welder table = {0};
    hsb_list_reserve(mesh, &mesh->triangles, triangle_count, sizeof(triangle));
    hsb_list_reserve(mesh, &mesh->vertices, vertex_count, sizeof(vec3));
    grow_table(mesh, &table, vertex_count);
    return table;
}

/* The index of the vertex at a position. */
static inline uint32_t weld(draft *mesh, welder *table, vec3 position)
{
    if (table->slots == NULL || !cursor_ok(&mesh->in)) {
        return 0;
    }
    uint32_t *const slot = find_slot(table, mesh->vertices.items, position);
    if (*slot != 0) {
        return *slot - 1;
    }
    const uint32_t index = (uint32_t)mesh->vertices.count;
    *slot = index + 1;
    hsb_add_vertex(mesh, position);
    if ((size_t)SLOTS_PER_VERTEX * index >> table->bits != 0) {
        grow_table(mesh, table, index);
    }
    return index;
}

static inline double float_at(const char *bytes)
{
    cursor number = {bytes, bytes, bytes + sizeof(float), AS_LITTLE_ENDIAN, HSSBEM_OK};
    return read_binary_number(&number, FLOAT32);
}

/* Gmsh puts whole binary files end to end, one for each surface. Returns their triangles, or 0 if the file is no such
 * chain. */
static size_t count_chained_facets(cursor chain)
{
    size_t total = 0;
    while (cursor_remaining(&chain) >= HEADER_SIZE) {
        chain.at += TITLE_SIZE;
        const size_t count = (size_t)read_bits(&chain, sizeof(uint32_t));
        if (count > cursor_remaining(&chain) / FACET_SIZE) {
            return 0;
        }
        chain.at += count * FACET_SIZE;
        total += count;
    }
    return chain.at == chain.end ? total : 0;
}

static size_t count_padded_facets(cursor *in)
{
    in->at += TITLE_SIZE;
    const size_t count = hsb_believe_count(in, hsb_read_size(in, UINT32), FACET_SIZE, UINT8, "triangles");
    const size_t remaining = cursor_remaining(in);
    if (remaining > count * FACET_SIZE && remaining % FACET_SIZE == 0) { /* any other surplus is padding */
        hsb_cursor_fail(in, HSSBEM_ERROR_CORRUPT, "the header counts %zu triangles, but the file holds %zu", count,
                        remaining / FACET_SIZE);
    }
    return count;
}

static void read_binary_solid(draft *mesh, welder *table)
{
    cursor *const in = &mesh->in;
    hsb_note_space(mesh, in->at, in->at + TITLE_SIZE);
    in->at += TITLE_SIZE;
    const size_t count = hsb_read_size(in, UINT32);
    triangle *const triangles = (triangle *)mesh->triangles.items + mesh->triangles.count;
    const char *const facets = in->at;
    for (size_t t = 0; t < count && cursor_ok(in); t++) {
        in->at = facets + t * FACET_SIZE;
        for (size_t k = 0; k < 3; k++) {
            const char *const xyz = facets + t * FACET_SIZE + (1 + k) * POINT_SIZE; /* after the normal */
            const vec3 corner = {float_at(xyz), float_at(xyz + sizeof(float)), float_at(xyz + 2 * sizeof(float))};
            triangles[t].corners[k] = weld(mesh, table, corner);
        }
    }
    if (cursor_ok(in)) {
        in->at = facets + count * FACET_SIZE;
        mesh->triangles.count += count;
    }
}

static void read_binary(draft *mesh)
{
    cursor *const in = &mesh->in;
    in->encoding = AS_LITTLE_ENDIAN;
    in->at = in->begin;
    const size_t chained = count_chained_facets(*in);
    const size_t total = chained > 0 ? chained : count_padded_facets(in);
    welder table = start_welding(mesh, total);
    in->at = cursor_ok(in) ? in->begin : in->at;
    while (cursor_ok(in) && mesh->triangles.count < total) {
        read_binary_solid(mesh, &table);
    }
}

static void read_text_facet(draft *mesh, welder *table)
{
    cursor *const in = &mesh->in;
    if (hsb_accept(in, "normal")) {
        hsb_skip_numbers(in, 3, FLOAT32);
    }
    hsb_expect(in, "outer");
    hsb_expect(in, "loop");
    while (hsb_accept(in, "vertex")) {
        hsb_add_corner(mesh, weld(mesh, table, hsb_parse_point(in)));
    }
    hsb_expect(in, "endloop");
    hsb_end_cell(mesh, CELL_POLYGON);
    hsb_expect(in, "endfacet");
}

static void read_text(draft *mesh)
{
    cursor *const in = &mesh->in;
    welder table = start_welding(mesh, cursor_remaining(in) / USUAL_TEXT_FACET_SIZE);
    do {
        hsb_expect(in, "solid");
        const char *const name = in->at;
        hsb_skip_line(in);
        hsb_note_space(mesh, name, in->at);
        for (bool goes_on = true; goes_on;) {
            if (hsb_accept(in, "facet")) {
                read_text_facet(mesh, &table);
            } else if ((goes_on = hsb_accept(in, "color"))) {
                hsb_skip_line(in);
            }
        }
        hsb_expect(in, "endsolid");
        hsb_skip_line(in);
    } while (hsb_skip_space(in));
}

void hsb_read_stl(draft *mesh)
{
    /* A binary title may start with "solid" too. But the top byte of any count within the limit is below all text. */
    const cursor *const in = &mesh->in;
    if (in->end - in->begin >= HEADER_SIZE && (unsigned char)in->begin[HEADER_SIZE - 1] < '\t') {
        read_binary(mesh);
    } else {
        read_text(mesh);
    }
}

static void put_floats(FILE *stream, vec3 point)
{
    for (unsigned axis = 0; axis < 3; axis++) {
        put_bits(stream, (float_bits){(float)vec3_component(point, axis)}.bits, sizeof(float), AS_LITTLE_ENDIAN);
    }
}

hssbem_status hsb_write_stl(FILE *stream, const void *output)
{
    const surface *const shape = ((const mesh_output *)output)->shape;
    if (shape->triangle_count == 0) {
        return HSB_FAIL(HSSBEM_ERROR_UNSUPPORTED, "STL cannot hold points without triangles: write PLY or OBJ");
    }
    for (size_t i = 0; i < 3 * shape->vertex_count; i++) {
        if (fabs(((const double *)shape->vertices)[i]) > (double)FLT_MAX) {
            return HSB_FAIL(HSSBEM_ERROR_UNSUPPORTED, "vertex %zu is too far out for STL's floats: write PLY or OBJ",
                            i / 3);
        }
    }
    fprintf(stream, "%-*s", TITLE_SIZE, ((const mesh_output *)output)->title);
    put_bits(stream, shape->triangle_count, sizeof(uint32_t), AS_LITTLE_ENDIAN);
    for (size_t t = 0; t < shape->triangle_count; t++) {
        put_floats(stream, vec3_unit(surface_area_normal(shape, t)));
        for (size_t k = 0; k < 3; k++) {
            put_floats(stream, surface_corner(shape, t, k));
        }
        put_bits(stream, 0, ATTRIBUTE_SIZE, AS_LITTLE_ENDIAN);
    }
    return HSSBEM_OK;
}
