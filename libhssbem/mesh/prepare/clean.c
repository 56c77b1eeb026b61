/* Cleaning a scan, step by step. */
#include <string.h>

#include "base/status.h"
#include "mesh/crossing.h"
#include "mesh/prepare/soup.h"
#include "mesh/weld.h"

static hssbem_status refuse_empty(void)
{
    return HSB_FAIL(HSSBEM_ERROR_BAD_MESH,
                    "the mesh encloses no volume, even with its holes capped: it must be the "
                    "surface of a solid, not a flat sheet or a set of points. A single wall needs a thickness, from "
                    "hssbem_mesh_thicken or --thickness");
}

hssbem_status hsb_soup_reserve(soup *mesh, size_t triangle_count)
{
    mesh->triangles = hsb_arena_resize(mesh->memory, mesh->triangles, triangle_count, sizeof(triangle));
    mesh->marks = hsb_arena_resize(mesh->memory, mesh->marks, triangle_count, sizeof(uint8_t));
    return hsb_arena_status(mesh->memory);
}

size_t hsb_soup_drop_collapsed(soup *mesh)
{
    const size_t before = mesh->triangle_count;
    mesh->triangle_count = 0;
    for (size_t t = 0; t < before; t++) {
        if (!triangle_is_collapsed(mesh->triangles[t])) {
            mesh->triangles[mesh->triangle_count] = mesh->triangles[t];
            mesh->marks[mesh->triangle_count++] = mesh->marks[t];
        }
    }
    return before - mesh->triangle_count;
}

/* Welds the scan and moves it into its own coordinates. */
static hssbem_status start_soup(const surface *raw, soup *mesh, account *done)
{
    surface used;
    surface welded;
    const uint32_t *first_copies;
    HSB_TRY(hsb_drop_unused_vertices(raw, mesh->memory, &used, NULL));
    HSB_TRY(hsb_weld(&used, mesh->memory, &welded, &first_copies));
    const box bounds = box_of_points(used.vertex_count, used.vertices);
    done->scaling = (scaling){box_centre(bounds), vec3_largest(box_size(bounds))};
    if (!isnormal(done->scaling.unit)) {
        return refuse_empty();
    }
    mesh->vertex_count = used.vertex_count;
    mesh->triangle_count = used.triangle_count;
    mesh->vertices = HSB_ALLOCATE(mesh->memory, used.vertex_count, vec3);
    HSB_TRY(hsb_soup_reserve(mesh, used.triangle_count));
    for (size_t v = 0; v < used.vertex_count; v++) {
        mesh->vertices[v] = vec3_scale(1 / done->scaling.unit, vec3_sub(used.vertices[v], done->scaling.centre));
        done->repairs.counts[HSSBEM_REPAIR_WELDED_VERTICES] += first_copies[v] != v;
    }
    memcpy(mesh->triangles, welded.triangles, used.triangle_count * sizeof(triangle));
    done->repairs.counts[HSSBEM_REPAIR_DROPPED_TRIANGLES] += hsb_soup_drop_collapsed(mesh);
    return HSSBEM_OK;
}

static bool same_winding(const surface *shape, uint32_t side, uint32_t other)
{
    return side_start(shape, side) == side_start(shape, other);
}

hssbem_status hsb_drop_repeats(soup *mesh, adjacency *neighbours, repair_log *repairs)
{
    surface shape = soup_surface(mesh);
    for (uint32_t t = 0; t < mesh->triangle_count; t++) {
        if (triangle_is_collapsed(mesh->triangles[t])) {
            continue;
        }
        for (uint32_t other = neighbours->twins[3 * t]; other != 3 * t; other = neighbours->twins[other]) {
            if (side_start(&shape, side_previous(other)) == mesh->triangles[t].corners[2]) {
                mesh->marks[t] |= same_winding(&shape, 3 * t, other) ? 0 : MARK_TWO_SIDED;
                const uint32_t end = mesh->triangles[t].corners[0];
                mesh->triangles[other / 3] = (triangle){{end, end, end}};
            }
        }
    }
    const size_t dropped = hsb_soup_drop_collapsed(mesh);
    repairs->counts[HSSBEM_REPAIR_DROPPED_TRIANGLES] += dropped;
    shape = soup_surface(mesh);
    return dropped > 0 ? hsb_find_adjacency(&shape, mesh->memory, neighbours) : HSSBEM_OK;
}

hssbem_status hsb_make_sheets(const surface *raw, soup *mesh, uint32_t **rim_next, account *done)
{
    HSB_TRY(start_soup(raw, mesh, done));
    const surface welded = soup_surface(mesh);
    adjacency neighbours;
    HSB_TRY(hsb_find_adjacency(&welded, mesh->memory, &neighbours));
    HSB_TRY(hsb_stitch_cracks(mesh, &neighbours, &done->repairs));
    HSB_TRY(hsb_drop_repeats(mesh, &neighbours, &done->repairs));
    return hsb_separate_sheets(mesh, &neighbours, rim_next, &done->repairs);
}

hssbem_status hsb_clean_scan(const surface *raw, arena *owner, scan *clean, account *done)
{
    repair_log *const repairs = &done->repairs;
    soup mesh = {.memory = owner};
    uint32_t *rim_next;
    HSB_TRY(hsb_make_sheets(raw, &mesh, &rim_next, done));
    HSB_TRY(hsb_cap_holes(&mesh, rim_next));
    HSB_TRY(hsb_drop_specks(&mesh, repairs));
    if (mesh.triangle_count == 0) {
        return refuse_empty();
    }
    HSB_TRY(hsb_orient_shells(&mesh, clean, repairs));
    for (size_t t = 0; t < mesh.triangle_count; t++) {
        repairs->counts[HSSBEM_REPAIR_TURNED_TRIANGLES] += (mesh.marks[t] & (MARK_TURNED | MARK_CAP)) == MARK_TURNED;
        repairs->counts[HSSBEM_REPAIR_CAPPED_HOLES] += (mesh.marks[t] & MARK_FIRST_OF_CAP) != 0;
    }
    return HSSBEM_OK;
}
