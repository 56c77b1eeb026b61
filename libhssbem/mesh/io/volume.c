/* The boundary of a mesh of volume cells: the faces that only one cell has. */
#include <stdlib.h>
#include <string.h>

#include "base/sizes.h"
#include "mesh/io/draft.h"

enum { MAX_FACES = 6, NO_CORNER = 8 };

/* Faces run anticlockwise, seen from outside a cell of positive volume. */
static const struct {
    size_t face_count;
    unsigned char faces[MAX_FACES][4];
} shapes[] = {
    [CELL_TETRAHEDRON] = {4, {{0, 2, 1, NO_CORNER}, {0, 1, 3, NO_CORNER}, {1, 2, 3, NO_CORNER}, {2, 0, 3, NO_CORNER}}},
    [CELL_PYRAMID] =
        {5, {{0, 3, 2, 1}, {0, 1, 4, NO_CORNER}, {1, 2, 4, NO_CORNER}, {2, 3, 4, NO_CORNER}, {3, 0, 4, NO_CORNER}}},
    [CELL_WEDGE] = {5, {{0, 2, 1, NO_CORNER}, {3, 4, 5, NO_CORNER}, {0, 1, 4, 3}, {1, 2, 5, 4}, {2, 0, 3, 5}}},
    [CELL_HEXAHEDRON] = {6, {{0, 3, 2, 1}, {4, 5, 6, 7}, {0, 1, 5, 4}, {1, 2, 6, 5}, {2, 3, 7, 6}, {3, 0, 4, 7}}},
};

typedef struct face {
    uint32_t sorted[4]; /* its vertices; HSB_NONE comes last in a triangle */
    uint32_t cell;
    uint32_t face_index;
} face;

/* Returns how many there are. A collapsed cell repeats vertices, which are left out. */
static size_t face_vertices(const volume_cell *cell, size_t face_index, uint32_t vertices[4])
{
    const unsigned char *const corners = shapes[cell->kind].faces[face_index];
    const size_t corner_count = corners[3] == NO_CORNER ? 3 : 4;
    size_t count = 0;
    for (size_t k = 0; k < corner_count; k++) {
        if (cell->corners[corners[k]] != cell->corners[corners[(k + 1) % corner_count]]) {
            vertices[count++] = cell->corners[corners[k]];
        }
    }
    return count;
}

static bool is_inside_out(const volume_cell *cell, const vec3 *positions)
{
    double volume = 0;
    for (size_t face_index = 0; face_index < shapes[cell->kind].face_count; face_index++) {
        uint32_t v[4];
        const size_t count = face_vertices(cell, face_index, v);
        for (size_t k = 2; k < count; k++) {
            volume += vec3_dot(vec3_sub(positions[v[0]], positions[cell->corners[0]]),
                               vec3_area_normal(positions[v[0]], positions[v[k - 1]], positions[v[k]]));
        }
    }
    return volume < 0;
}

static void sort_four(uint32_t v[4])
{
    for (size_t i = 1; i < 4; i++) {
        for (size_t k = i; k > 0 && v[k] < v[k - 1]; k--) {
            const uint32_t lower = v[k];
            v[k] = v[k - 1];
            v[k - 1] = lower;
        }
    }
}

static int compare_faces(const void *a, const void *b)
{
    const uint32_t *const first = ((const face *)a)->sorted;
    const uint32_t *const second = ((const face *)b)->sorted;
    for (size_t k = 0; k < 4; k++) {
        if (first[k] != second[k]) {
            return first[k] < second[k] ? -1 : 1;
        }
    }
    return 0;
}

static void add_outward_face(draft *mesh, const volume_cell *cell, size_t face_index)
{
    uint32_t vertices[4];
    const size_t count = face_vertices(cell, face_index, vertices);
    const bool turned = is_inside_out(cell, mesh->vertices.items);
    for (size_t k = 0; k < count; k++) {
        hsb_add_corner(mesh, vertices[turned ? (count - k) % count : k]);
    }
    hsb_end_cell(mesh, CELL_POLYGON);
}

void hsb_add_volume_boundary(draft *mesh)
{
    const volume_cell *const cells = mesh->volumes.items;
    face *const faces = hsb_draft_allocate(mesh, mesh->volumes.count, MAX_FACES * sizeof(face));
    if (faces == NULL) {
        return;
    }
    size_t count = 0;
    for (uint32_t c = 0; c < mesh->volumes.count; c++) {
        for (uint32_t face_index = 0; face_index < shapes[cells[c].kind].face_count; face_index++) {
            face found = {{HSB_NONE, HSB_NONE, HSB_NONE, HSB_NONE}, c, face_index};
            if (face_vertices(&cells[c], face_index, found.sorted) >= 3) {
                sort_four(found.sorted);
                faces[count++] = found;
            }
        }
    }
    qsort(faces, count, sizeof(face), compare_faces);
    for (size_t first = 0, next = 0; first < count; first = next) {
        const volume_cell *const cell = &cells[faces[first].cell];
        bool shared = false;
        for (next = first + 1; next < count && compare_faces(&faces[first], &faces[next]) == 0; next++) {
            /* Gmsh 2 repeats a cell for each group that it is in. */
            shared |= memcmp(cell->corners, cells[faces[next].cell].corners, sizeof cell->corners) != 0;
        }
        if (!shared) {
            add_outward_face(mesh, cell, faces[first].face_index);
        }
    }
}
