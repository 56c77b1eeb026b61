/* A material lies between its own shell, or the outer surface, and the shells whose parent it is. */
#include "model/materials.h"

#include <string.h>

#include "base/status.h"

hssbem_status hsb_material_boundary(const surface *outer, const hidden_surfaces *hidden, uint32_t shell, arena *owner,
                                    surface *boundary)
{
    if (hidden == NULL) {
        *boundary = *outer;
        return HSSBEM_OK;
    }
    size_t count = shell == HSB_NONE ? outer->triangle_count : hidden->shells[shell].triangle_count;
    for (size_t s = 0; s < hidden->shell_count; s++) {
        count += hidden->shells[s].parent == shell ? hidden->shells[s].triangle_count : 0;
    }
    vec3 *const vertices = HSB_ALLOCATE(owner, outer->vertex_count + hidden->shape.vertex_count, vec3);
    triangle *next = HSB_ALLOCATE(owner, count, triangle);
    HSB_TRY(hsb_arena_status(owner));
    *boundary = (surface){outer->vertex_count + hidden->shape.vertex_count, count, vertices, next};
    memcpy(vertices, outer->vertices, outer->vertex_count * sizeof(vec3));
    memcpy(vertices + outer->vertex_count, hidden->shape.vertices, hidden->shape.vertex_count * sizeof(vec3));

    for (size_t t = 0; shell == HSB_NONE && t < outer->triangle_count; t++) {
        *next++ = outer->triangles[t];
    }
    for (size_t s = 0; s < hidden->shell_count; s++) {
        const hidden_shell *const bounding = &hidden->shells[s];
        for (size_t t = 0; (s == shell || bounding->parent == shell) && t < bounding->triangle_count; t++) {
            triangle face = hidden->shape.triangles[bounding->first_triangle + t];
            for (size_t k = 0; k < 3; k++) {
                face.corners[k] += (uint32_t)outer->vertex_count;
            }
            *next++ = s == shell ? face : triangle_turned(face);
        }
    }
    return HSSBEM_OK;
}
