/* Gathers the vertices and cells that a reader finds. */
#include "mesh/io/draft.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/sizes.h"
#include "mesh/adjacency.h"
#include "mesh/weld.h"

enum { FIRST_CAPACITY = 256 };

bool hsb_list_reserve(draft *mesh, list *items, size_t count, size_t item_size)
{
    const size_t needed = items->count + count;
    if (needed > MESH_MAX_TRIANGLES) {
        hsb_cursor_fail(&mesh->in, HSSBEM_ERROR_CAPACITY, "the mesh is past the limit of %d vertices or cells",
                        MESH_MAX_TRIANGLES);
    }
    if (cursor_ok(&mesh->in) && needed > items->capacity) {
        const size_t capacity =
            size_min(size_max(needed, size_max(2 * items->capacity, FIRST_CAPACITY)), MESH_MAX_TRIANGLES);
        void *const moved = hsb_arena_resize(&mesh->memory, items->items, capacity, item_size);
        hsb_cursor_adopt(&mesh->in, hsb_arena_status(&mesh->memory));
        if (moved != NULL) {
            *items = (list){moved, items->count, capacity};
        }
    }
    return cursor_ok(&mesh->in);
}

void *hsb_draft_allocate(draft *mesh, size_t count, size_t size)
{
    if (!cursor_ok(&mesh->in)) {
        return NULL;
    }
    void *const block = hsb_arena_allocate(&mesh->memory, count, size);
    hsb_cursor_adopt(&mesh->in, hsb_arena_status(&mesh->memory));
    return block;
}

vec3 hsb_parse_point(cursor *in)
{
    const double x = hsb_parse_real(in);
    const double y = hsb_parse_real(in);
    return (vec3){x, y, hsb_parse_real(in)};
}

vec3 hsb_read_point(cursor *in, number_type type)
{
    const double x = hsb_read_real(in, type);
    const double y = hsb_read_real(in, type);
    return (vec3){x, y, hsb_read_real(in, type)};
}

void hsb_add_vertex(draft *mesh, vec3 position)
{
    if (!(isfinite(position.x) && isfinite(position.y) && isfinite(position.z))) {
        hsb_cursor_fail(&mesh->in, HSSBEM_ERROR_CORRUPT, "a coordinate is NaN or infinite");
    }
    vec3 *const place = list_append(mesh, &mesh->vertices, sizeof(vec3));
    if (place != NULL) {
        *place = position;
    }
}

void hsb_read_corners(draft *mesh, size_t count, number_type type)
{
    for (size_t k = 0; k < count && cursor_ok(&mesh->in); k++) {
        hsb_add_corner(mesh, hsb_read_size(&mesh->in, type));
    }
}

static void add_triangle(draft *mesh, uint32_t a, uint32_t b, uint32_t c)
{
    triangle *const place = list_append(mesh, &mesh->triangles, sizeof(triangle));
    if (place != NULL) {
        *place = (triangle){{a, b, c}};
    }
}

static void add_polygon(draft *mesh, size_t count, const uint32_t *corners)
{
    fan *const place = count > 3 ? list_append(mesh, &mesh->fans, sizeof(fan)) : NULL;
    if (place != NULL) {
        *place = (fan){(uint32_t)mesh->triangles.count, (uint32_t)count};
    }
    for (size_t k = 2; k < count; k++) {
        add_triangle(mesh, corners[0], corners[k - 1], corners[k]);
    }
}

/* Every other triangle of a strip runs backwards. A strip repeats a vertex to turn a corner, which is no triangle. */
static void add_strip(draft *mesh, size_t count, const uint32_t *corners)
{
    for (size_t k = 0; k + 2 < count; k++) {
        const uint32_t a = corners[k + k % 2];
        const uint32_t b = corners[k + 1 - k % 2];
        const uint32_t c = corners[k + 2];
        if (a != b && b != c && c != a) {
            add_triangle(mesh, a, b, c);
        }
    }
}

static void add_volume(draft *mesh, cell_kind kind, size_t count, const uint32_t *corners)
{
    volume_cell *const place = list_append(mesh, &mesh->volumes, sizeof(volume_cell));
    if (place != NULL) {
        place->kind = kind;
        memcpy(place->corners, corners, count * sizeof(uint32_t));
    }
}

void hsb_end_cell(draft *mesh, cell_kind kind)
{
    static const size_t corners_of[] = {
        [CELL_POLYGON] = 3, [CELL_TRIANGLE] = 3, [CELL_QUADRANGLE] = 4, [CELL_TETRAHEDRON] = 4,
        [CELL_PYRAMID] = 5, [CELL_WEDGE] = 6,    [CELL_HEXAHEDRON] = 8,
    };
    const uint32_t *const corners = mesh->corners.items;
    const size_t count = mesh->corners.count;
    mesh->corners.count = 0;
    if (count == 3 && (kind == CELL_POLYGON || kind == CELL_TRIANGLE)) {
        add_triangle(mesh, corners[0], corners[1], corners[2]);
    } else if (count < corners_of[kind] && (kind != CELL_POLYGON || count == 0)) { /* Some files list edges as faces. */
        hsb_cursor_fail(&mesh->in, HSSBEM_ERROR_CORRUPT, "a %s has %zu corners, and needs %zu",
                        kind < CELL_TETRAHEDRON ? "face" : "cell", count, corners_of[kind]);
    } else if (kind >= CELL_TETRAHEDRON) {
        add_volume(mesh, kind, corners_of[kind], corners);
    } else if (kind == CELL_STRIP) {
        add_strip(mesh, count, corners);
    } else if (kind != CELL_IGNORED) {
        add_polygon(mesh, kind == CELL_POLYGON ? count : corners_of[kind], corners);
    }
}

void hsb_name_space(draft *mesh, const char letters[3])
{
    if (strncasecmp(letters, "RAS", 3) == 0) {
        mesh->space = HSSBEM_SPACE_RAS;
    } else if (strncasecmp(letters, "LPS", 3) == 0) {
        mesh->space = HSSBEM_SPACE_LPS;
    }
}

void hsb_note_space(draft *mesh, const char *start, const char *end)
{
    static const char tag[] = "SPACE=";
    const ptrdiff_t length = (ptrdiff_t)strlen("SPACE=RAS");
    for (const char *at = start; end - at >= length; at++) {
        const bool stands_alone = (at == start || !isalpha((unsigned char)at[-1])) &&
                                  (end - at == length || !isalpha((unsigned char)at[length]));
        if (stands_alone && strncasecmp(at, tag, strlen(tag)) == 0) {
            hsb_name_space(mesh, at + strlen(tag));
        }
    }
}

/* Once they use the same points, the cells of two pieces share faces, and a ghost cell is a plain repeat. */
static void weld_volumes(draft *mesh)
{
    const uint32_t *const first_copies = hsb_first_copies(mesh->vertices.count, mesh->vertices.items, &mesh->memory);
    hsb_cursor_adopt(&mesh->in, hsb_arena_status(&mesh->memory));
    volume_cell *const cells = mesh->volumes.items;
    for (size_t c = 0; first_copies != NULL && c < mesh->volumes.count; c++) {
        for (size_t k = 0; k < sizeof cells->corners / sizeof *cells->corners; k++) {
            cells[c].corners[k] = first_copies[cells[c].corners[k]];
        }
    }
}

static void drop_ghost_triangles(draft *mesh)
{
    const surface shape = {mesh->vertices.count, mesh->triangles.count, mesh->vertices.items, mesh->triangles.items};
    surface welded;
    adjacency neighbours;
    if (hsb_weld(&shape, &mesh->memory, &welded, NULL) != HSSBEM_OK ||
        hsb_find_adjacency(&welded, &mesh->memory, &neighbours) != HSSBEM_OK) {
        hsb_cursor_adopt(&mesh->in, HSSBEM_ERROR_MEMORY);
        return;
    }
    triangle *const triangles = mesh->triangles.items;
    mesh->triangles.count = 0;
    for (uint32_t side = 0; side < 3 * shape.triangle_count; side += 3) {
        bool is_ghost = false;
        for (uint32_t other = neighbours.twins[side]; other != side && !is_ghost; other = neighbours.twins[other]) {
            is_ghost = other < side &&
                       memcmp(&welded.triangles[other / 3], &welded.triangles[side / 3], sizeof(triangle)) == 0;
        }
        triangles[mesh->triangles.count] = triangles[side / 3];
        mesh->triangles.count += !is_ghost;
    }
}

void hsb_finish_draft(draft *mesh)
{
    if (cursor_ok(&mesh->in) && mesh->vertices_named > mesh->vertices.count) {
        mesh->in = mesh->highest_index;
        hsb_cursor_fail(&mesh->in, HSSBEM_ERROR_CORRUPT,
                        "the vertex index %zu is out of range: there are %zu vertices, counted from %zu",
                        mesh->vertices_named - 1 + mesh->first_number, mesh->vertices.count, mesh->first_number);
    }
    if (cursor_ok(&mesh->in) && mesh->volumes.count > 0) {
        mesh->triangles.count = 0; /* faces beside volume cells only label some of the boundary, or an interface */
        mesh->fans.count = 0;
        if (mesh->is_in_pieces) {
            weld_volumes(mesh);
        }
        hsb_add_volume_boundary(mesh);
    }
    hsb_triangulate_fans(mesh);
    if (cursor_ok(&mesh->in) && mesh->is_in_pieces && mesh->triangles.count > 0) {
        drop_ghost_triangles(mesh);
    }
}
