/* Welding a model's surface, and turning it outwards. */
#include "field/coarse_surface.h"

#include "base/status.h"
#include "mesh/queries.h"
#include "mesh/weld.h"

hssbem_status hsb_coarse_surface_create(const hssbem_model *model, arena *owner, coarse_surface *made)
{
    *made = (coarse_surface){.twins = model->mesh->twins, .roots = model->mesh->roots, .bounds = box_empty()};
    triangle *const outward = HSB_ALLOCATE(owner, model->mesh->surface.triangle_count, triangle);
    HSB_TRY(hsb_weld_mesh(model->mesh, owner, &made->shape, NULL));
    for (size_t t = 0; t < made->shape.triangle_count; t++) {
        outward[t] = model->faces_inwards[t] ? triangle_turned(made->shape.triangles[t]) : made->shape.triangles[t];
        made->bounds = box_join(made->bounds, surface_triangle_box(&made->shape, t));
    }
    made->shape.triangles = outward;
    return hsb_find_adjacency(&made->shape, owner, &made->links);
}
