/* From a place in the world to the material of a deformed body that is there. */
#ifndef HSB_SCENE_BLADES_MATERIAL_H
#define HSB_SCENE_BLADES_MATERIAL_H

#include "scene/scene.h"

typedef struct material_point {
    vec3 rest; /* It is in the coordinates of the mesh. */
    bool is_inside;
    double clearance; /* This is how far outside it is. */
} material_point;

/* What lies outside is carried along with the nearest triangle, and what lies in an open wound goes to its faces. */
material_point hsb_find_material(const scene_body *member, vec3 place);

/* The triangle across the cut from this one, or HSB_NONE. */
static inline uint32_t twin_of(const scene_body *member, size_t triangle_index)
{
    const uint32_t *const twins = member->solution->model->mesh->twins;
    return twins != NULL ? twins[triangle_index] : HSB_NONE;
}

#endif
