/* The record that a mesh keeps of its cuts. */
#include "mesh/twins.h"

#include <string.h>

#include "base/sizes.h"
#include "base/status.h"

static bool same_place(vec3 a, vec3 b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

/* Tells whether two triangles have their corners at the same places. */
static bool coincide(const surface *shape, size_t a, size_t b)
{
    for (size_t i = 0; i < 3; i++) {
        bool is_shared = false;
        for (size_t j = 0; j < 3; j++) {
            is_shared = is_shared || same_place(surface_corner(shape, a, i), surface_corner(shape, b, j));
        }
        if (!is_shared) {
            return false;
        }
    }
    return true;
}

static hssbem_status check_cuts(const hssbem_mesh *draft)
{
    const surface *const shape = &draft->surface;
    for (size_t v = 0; v < shape->vertex_count; v++) {
        const uint32_t first = draft->first_copies[v];
        if (first > v || draft->first_copies[first] != first ||
            !same_place(shape->vertices[v], shape->vertices[first])) {
            return HSB_FAIL(HSSBEM_ERROR_BAD_MESH, "vertex %zu is no copy of vertex %u", v, first);
        }
    }
    for (size_t t = 0; t < shape->triangle_count; t++) {
        const uint32_t twin = draft->twins[t];
        const uint32_t root = draft->roots[t];
        if (twin != HSB_NONE &&
            (twin >= shape->triangle_count || twin == t || draft->twins[twin] != t || !coincide(shape, t, twin))) {
            return HSB_FAIL(HSSBEM_ERROR_BAD_MESH, "triangle %zu is no twin of triangle %u", t, twin);
        }
        if (root > t || draft->roots[root] != root || (draft->twins[root] == HSB_NONE) != (twin == HSB_NONE)) {
            return HSB_FAIL(HSSBEM_ERROR_BAD_MESH, "triangle %zu is no share of triangle %u", t, root);
        }
    }
    return HSSBEM_OK;
}

static const uint32_t *copy_numbers(const uint32_t *numbers, size_t count, arena *owner)
{
    uint32_t *const copy = HSB_ALLOCATE(owner, count, uint32_t);
    return copy != NULL ? memcpy(copy, numbers, count * sizeof *copy) : NULL;
}

hssbem_status hsb_mesh_from_draft(const hssbem_mesh *draft, hssbem_mesh **mesh)
{
    hssbem_mesh *made;
    HSB_TRY(hsb_mesh_from_surface(&draft->surface, &made));
    if (draft->twins != NULL) {
        made->twins = copy_numbers(draft->twins, draft->surface.triangle_count, &made->memory);
        made->roots = copy_numbers(draft->roots, draft->surface.triangle_count, &made->memory);
        made->first_copies = copy_numbers(draft->first_copies, draft->surface.vertex_count, &made->memory);
        hssbem_status status = hsb_arena_status(&made->memory);
        status = status == HSSBEM_OK ? check_cuts(draft) : status;
        if (status != HSSBEM_OK) {
            hssbem_mesh_destroy(made);
            return status;
        }
    }
    *mesh = made;
    return HSSBEM_OK;
}
