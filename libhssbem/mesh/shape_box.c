/* A box with gridded faces. */
#include "base/status.h"
#include "base/system/traps.h"
#include "mesh/weld.h"

/* The face at one end of an axis, on vertices of its own. Returns how many those are. */
static size_t add_face(const double size[3], const size_t cells[3], size_t axis, size_t end, size_t first_vertex,
                       vec3 *vertices, triangle *triangles)
{
    const size_t across = (axis + 2 - end) % 3; /* across x up points out of the box */
    const size_t up = (axis + 1 + end) % 3;
    const size_t row = cells[across] + 1;
    const size_t count = row * (cells[up] + 1);
    for (size_t i = 0; i < count; i++) {
        size_t steps[3];
        steps[axis] = end * cells[axis];
        steps[across] = i % row;
        steps[up] = i / row;
        double xyz[3];
        for (size_t k = 0; k < 3; k++) {
            xyz[k] = size[k] * (((double)steps[k] - 0.5 * (double)cells[k]) / (double)cells[k]);
        }
        vertices[first_vertex + i] = vec3_load(xyz);
        if (steps[across] < cells[across] && steps[up] < cells[up]) {
            const uint32_t low = (uint32_t)(first_vertex + i);
            const uint32_t high = low + (uint32_t)row;
            *triangles++ = (triangle){{low, low + 1, high + 1}};
            *triangles++ = (triangle){{low, high + 1, high}};
        }
    }
    return count;
}

static hssbem_status make_box(const double size[3], const size_t cells[3], arena *scratch, hssbem_mesh **mesh)
{
    HSB_TRY(hsb_check_lengths("size", size));
    double cell_count = 0;
    for (size_t k = 0; k < 3; k++) {
        if (cells[k] == 0) {
            return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "a box needs at least one cell along axis %zu", k);
        }
        cell_count += 2 * (double)cells[k] * (double)cells[(k + 1) % 3];
    }
    HSB_TRY(hsb_check_triangle_count(2 * cell_count));
    vec3 *const vertices = HSB_ALLOCATE(scratch, (size_t)cell_count + 4 * (cells[0] + cells[1] + cells[2]) + 6, vec3);
    triangle *const triangles = HSB_ALLOCATE(scratch, 2 * (size_t)cell_count, triangle);
    HSB_TRY(hsb_arena_status(scratch));

    surface faces = {0, 0, vertices, triangles};
    for (size_t face = 0; face < 6; face++) {
        const size_t axis = face / 2;
        faces.vertex_count +=
            add_face(size, cells, axis, face % 2, faces.vertex_count, vertices, triangles + faces.triangle_count);
        faces.triangle_count += 2 * cells[(axis + 1) % 3] * cells[(axis + 2) % 3];
    }
    surface welded;
    surface compact;
    HSB_TRY(hsb_weld(&faces, scratch, &welded, NULL));
    HSB_TRY(hsb_drop_unused_vertices(&welded, scratch, &compact, NULL));
    return hsb_mesh_from_surface(&compact, mesh);
}

hssbem_status hssbem_mesh_create_box(const double size[3], const size_t cells[3], hssbem_mesh **mesh)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(size);
    HSB_REQUIRE(cells);
    HSB_REQUIRE(mesh);
    arena scratch = {0};
    const hssbem_status status = make_box(size, cells, &scratch, mesh);
    hsb_arena_free(&scratch);
    return status;
}
