/* Finds the closed surfaces of a mesh, and measures them. */
#include "shells.h"

#include <stdlib.h>

#include "console.h"

static int by_first_triangle(const void *first, const void *second)
{
    const uint32_t a = ((const shell *)first)->triangles[0];
    const uint32_t b = ((const shell *)second)->triangles[0];
    return (a > b) - (a < b);
}

static shell get_shell(const hssbem_report *report, hssbem_finding kind, size_t index)
{
    shell found = {0};
    double at[3];
    check(hssbem_report_get_finding(report, kind, index, at, &found.volume));
    check(hssbem_report_get_triangles(report, kind, index, &found.triangle_count, &found.triangles));
    found.centre = vector_at(at, 0);
    found.volume = fabs(found.volume);
    return found;
}

shell_list find_shells(const hssbem_mesh *mesh)
{
    shell_list found = {0};
    check(hssbem_report_create(mesh, &found.report));
    found.count = hssbem_report_count(found.report, HSSBEM_FINDING_COMPONENT);
    found.items = ALLOCATE(found.count, shell);
    for (size_t i = 0; i < found.count; i++) {
        found.items[i] = get_shell(found.report, HSSBEM_FINDING_COMPONENT, i);
        found.largest_volume = fmax(found.largest_volume, found.items[i].volume);
    }
    qsort(found.items, found.count, sizeof(shell), by_first_triangle);
    for (size_t i = 0; i < hssbem_report_count(found.report, HSSBEM_FINDING_CAVITY); i++) {
        const shell cavity = get_shell(found.report, HSSBEM_FINDING_CAVITY, i);
        shell *const same = bsearch(&cavity, found.items, found.count, sizeof(shell), by_first_triangle);
        if (same != NULL) {
            same->is_void = true;
        }
    }
    return found;
}

void free_shells(shell_list *shells)
{
    free(shells->items);
    hssbem_report_destroy(shells->report);
}

shell measure_whole(const hssbem_mesh *mesh)
{
    hssbem_report *report = NULL;
    check(hssbem_report_create(mesh, &report));
    const bounds box = bounds_of(mesh);
    const shell whole = {.centre = scaled(0.5, plus(box.low, 1, box.high)), .volume = hssbem_report_volume(report)};
    hssbem_report_destroy(report);
    return whole;
}

hssbem_mesh *mesh_of_shell(const hssbem_mesh *mesh, const shell *part)
{
    uint32_t *const numbers = ALLOCATE(hssbem_mesh_vertex_count(mesh), uint32_t);
    uint32_t *const corners = ALLOCATE(3 * part->triangle_count, uint32_t);
    double *const positions = ALLOCATE(9 * part->triangle_count, double);
    for (size_t k = 0; k < 3 * part->triangle_count; k++) {
        corners[k] = hssbem_mesh_triangles(mesh)[3 * (size_t)part->triangles[k / 3] + k % 3];
        numbers[corners[k]] = 1;
    }
    uint32_t count = 0;
    for (size_t v = 0; v < hssbem_mesh_vertex_count(mesh); v++) {
        if (numbers[v] != 0) {
            vector_put(positions, count, vector_at(hssbem_mesh_positions(mesh), v));
            numbers[v] = count++;
        }
    }
    for (size_t k = 0; k < 3 * part->triangle_count; k++) {
        corners[k] = numbers[corners[k]];
    }
    hssbem_mesh *alone = NULL;
    check(hssbem_mesh_create(count, positions, part->triangle_count, corners, &alone));
    free(numbers);
    free(corners);
    free(positions);
    return alone;
}

double share_within(const hssbem_mesh *part, const hssbem_mesh *other)
{
    const bounds box = bounds_of(part);
    const bounds others = bounds_of(other);
    double share = 0;
    if (longest_side(bounds_around(box, others)) <= longest_side(box) + longest_side(others)) {
        const hssbem_status status = hssbem_mesh_overlap(part, other, &share);
        check(status == HSSBEM_ERROR_BAD_MESH ? HSSBEM_OK : status);
    }
    return share;
}
