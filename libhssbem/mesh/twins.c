/* The record that a mesh keeps of its cuts. */
#include "mesh/twins.h"

#include <string.h>

#include "base/sizes.h"
#include "base/status.h"

static bool same_place(vec3 a, vec3 b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

size_t hsb_corner_at(const surface *shape, size_t triangle_index, vec3 point)
{
    size_t corner = 0;
    while (corner < 3 && !same_place(surface_corner(shape, triangle_index, corner), point)) {
        corner++;
    }
    return corner;
}

static bool coincide(const surface *shape, size_t a, size_t b)
{
    for (size_t k = 0; k < 3; k++) {
        if (hsb_corner_at(shape, b, surface_corner(shape, a, k)) == 3) {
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

/* The copy of NULL is NULL. */
static const void *copy_array(const void *items, size_t count, size_t size, arena *owner)
{
    void *const copy = items != NULL ? hsb_arena_allocate(owner, count, size) : NULL;
    return copy != NULL ? memcpy(copy, items, count * size) : NULL;
}

hssbem_status hsb_mesh_from_draft(const hssbem_mesh *draft, hssbem_mesh **mesh)
{
    const surface *const shape = &draft->surface;
    hssbem_mesh *made;
    HSB_TRY(hsb_mesh_from_surface(shape, &made));
    made->space = draft->space;
    made->texture = copy_array(draft->texture, 3 * shape->triangle_count, sizeof(texel), &made->memory);
    made->twins = copy_array(draft->twins, shape->triangle_count, sizeof(uint32_t), &made->memory);
    made->roots = copy_array(draft->roots, shape->triangle_count, sizeof(uint32_t), &made->memory);
    made->first_copies = copy_array(draft->first_copies, shape->vertex_count, sizeof(uint32_t), &made->memory);
    hssbem_status status = hsb_arena_status(&made->memory);
    if (status == HSSBEM_OK && draft->twins != NULL) {
        status = check_cuts(draft);
    }
    if (status != HSSBEM_OK) {
        hssbem_mesh_destroy(made);
        return status;
    }
    *mesh = made;
    return HSSBEM_OK;
}

hssbem_status hsb_refuse_cut_mesh(const hssbem_mesh *mesh, const char *use)
{
    if (mesh->twins != NULL) {
        return HSB_FAIL(HSSBEM_ERROR_UNSUPPORTED,
                        "a mesh that has been cut cannot become %s, since the faces of its cuts coincide: start from "
                        "the uncut mesh",
                        use);
    }
    return HSSBEM_OK;
}

const uint32_t *hssbem_mesh_twins(const hssbem_mesh *mesh)
{
    return mesh != NULL ? mesh->twins : NULL;
}
