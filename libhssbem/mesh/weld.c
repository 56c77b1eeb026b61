/* Welding with a hash table of coordinates. */
#include "mesh/weld.h"

#include <string.h>

#include "base/random.h"
#include "base/sizes.h"
#include "base/status.h"

static uint64_t hash_point(vec3 point)
{
    uint64_t hash = 0;
    for (unsigned axis = 0; axis < 3; axis++) {
        const double coordinate = vec3_component(point, axis) + 0.0; /* turns -0 into 0 */
        uint64_t bits;
        memcpy(&bits, &coordinate, sizeof bits);
        bits ^= hash;
        hash = random_bits(&bits);
    }
    return hash;
}

static bool same_point(vec3 a, vec3 b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

uint32_t *hsb_first_copies(size_t count, const vec3 *points, arena *owner)
{
    size_t slot_count = 1;
    while (slot_count < 2 * count) {
        slot_count *= 2;
    }
    uint32_t *const first_copies = HSB_ALLOCATE(owner, count, uint32_t);
    uint32_t *const table = HSB_ALLOCATE(owner, slot_count, uint32_t);
    if (first_copies == NULL || table == NULL) {
        return NULL;
    }
    memset(table, 0xff, slot_count * sizeof *table);
    for (uint32_t i = 0; i < count; i++) {
        size_t slot = hash_point(points[i]) & (slot_count - 1);
        while (table[slot] != HSB_NONE && !same_point(points[table[slot]], points[i])) {
            slot = (slot + 1) & (slot_count - 1);
        }
        if (table[slot] == HSB_NONE) {
            table[slot] = i;
        }
        first_copies[i] = table[slot];
    }
    hsb_arena_drop(owner, table);
    return first_copies;
}

static void renumber_corners(const surface *shape, const uint32_t *numbers, triangle *triangles)
{
    for (size_t t = 0; t < shape->triangle_count; t++) {
        for (size_t k = 0; k < 3; k++) {
            triangles[t].corners[k] = numbers[shape->triangles[t].corners[k]];
        }
    }
}

static hssbem_status weld(const surface *shape, const uint32_t *numbers, arena *owner, surface *welded,
                          const uint32_t **first_copies)
{
    numbers = numbers != NULL ? numbers : hsb_first_copies(shape->vertex_count, shape->vertices, owner);
    triangle *const triangles = HSB_ALLOCATE(owner, shape->triangle_count, triangle);
    HSB_TRY(hsb_arena_status(owner));
    renumber_corners(shape, numbers, triangles);
    *welded = (surface){shape->vertex_count, shape->triangle_count, shape->vertices, triangles};
    if (first_copies != NULL) {
        *first_copies = numbers;
    }
    return HSSBEM_OK;
}

hssbem_status hsb_weld(const surface *shape, arena *owner, surface *welded, const uint32_t **first_copies)
{
    return weld(shape, NULL, owner, welded, first_copies);
}

hssbem_status hsb_weld_mesh(const hssbem_mesh *mesh, arena *owner, surface *welded, const uint32_t **first_copies)
{
    return weld(&mesh->surface, mesh->first_copies, owner, welded, first_copies);
}

hssbem_status hsb_drop_unused_vertices(const surface *shape, arena *owner, surface *compact,
                                       const uint32_t **new_numbers)
{
    uint32_t *const numbers = HSB_ALLOCATE(owner, shape->vertex_count, uint32_t);
    vec3 *const vertices = HSB_ALLOCATE(owner, size_min(shape->vertex_count, 3 * shape->triangle_count), vec3);
    triangle *const triangles = HSB_ALLOCATE(owner, shape->triangle_count, triangle);
    HSB_TRY(hsb_arena_status(owner));
    memset(numbers, 0xff, shape->vertex_count * sizeof *numbers);
    for (size_t t = 0; t < shape->triangle_count; t++) {
        for (size_t k = 0; k < 3; k++) {
            numbers[shape->triangles[t].corners[k]] = 0;
        }
    }
    uint32_t count = 0;
    for (size_t v = 0; v < shape->vertex_count; v++) {
        if (numbers[v] != HSB_NONE) {
            vertices[count] = shape->vertices[v];
            numbers[v] = count++;
        }
    }
    renumber_corners(shape, numbers, triangles);
    *compact = (surface){count, shape->triangle_count, vertices, triangles};
    if (new_numbers != NULL) {
        *new_numbers = numbers;
    }
    return HSSBEM_OK;
}
