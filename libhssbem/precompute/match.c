/* Whether a model is what a builder would build. */
#include <string.h>

#include "base/system/traps.h"
#include "precompute/builder.h"

static bool same_surface(const surface *a, const surface *b)
{
    return a->vertex_count == b->vertex_count && a->triangle_count == b->triangle_count &&
           memcmp(a->vertices, b->vertices, a->vertex_count * sizeof(vec3)) == 0 &&
           memcmp(a->triangles, b->triangles, a->triangle_count * sizeof(triangle)) == 0;
}

static bool same_mesh(const hssbem_mesh *a, const hssbem_mesh *b)
{
    return a->space == b->space && same_surface(&a->surface, &b->surface) &&
           (a->texture == NULL || b->texture == NULL
                ? a->texture == b->texture
                : memcmp(a->texture, b->texture, 3 * a->surface.triangle_count * sizeof(texel)) == 0);
}

static bool same_settings(const model_settings *a, const model_settings *b)
{
    return a->young == b->young && a->poisson == b->poisson && a->tolerance == b->tolerance &&
           a->metres_per_unit == b->metres_per_unit && a->method == b->method && a->density == b->density &&
           a->mode_count == b->mode_count && a->error_goal == b->error_goal && a->most_triangles == b->most_triangles &&
           a->bone_hash == b->bone_hash && a->inclusion_hash == b->inclusion_hash;
}

static bool same_anchors(const hssbem_model *model, const hssbem_builder *builder)
{
    bool same = true;
    if (hsb_model_method(&model->settings)->nodes_are_triangles) {
        for (size_t s = 0; s < builder->solids.count; s++) {
            const solid *const piece = &builder->solids.solids[s];
            for (size_t t = 0; t < piece->boundary.triangle_count; t++) {
                same &= model_node_is_anchor(model, piece->mesh_triangles[t]) == hsb_builder_anchors(builder, s, t);
            }
        }
        return same;
    }
    for (size_t v = 0; v < model->node_count; v++) {
        const solid_vertex place = builder->solids.places[v];
        same &= place.solid == HSB_NONE ||
                model_node_is_anchor(model, v) == hsb_builder_anchors(builder, place.solid, place.vertex);
    }
    return same;
}

int hssbem_model_matches(const hssbem_model *model, const hssbem_builder *builder)
{
    HSB_MASK_TRAPS;
    return model != NULL && builder != NULL && same_settings(&model->settings, &builder->settings) &&
           same_mesh(model->mesh, builder->mesh) && same_anchors(model, builder);
}
