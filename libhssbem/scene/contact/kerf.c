/* A point goes back from each face that it lies on, and stays in the plane of its other triangles, by least squares.
 * So a lip slides along the surface, a corner where cuts cross leaves both, and the front, whose faces pull against
 * each other, stays. The normals are the present ones, so the kerf turns with the tissue. */
#include "scene/contact/kerf.h"

#include "base/mat3.h"
#include "collision/sweep.h"

/* Each face goes back by this many skins, of the longest edges nearby. */
static const double kerf_skins = 2;
/* The other triangles count this much beside the faces, so that a lip as sharp as a knife still opens. */
static const double surface_weight = 0.3;
/* This keeps a point from sliding far along a face that is nearly flat, to meet its slight bends. */
static const double slight_hold = 0.02;

static vec3 corner_place(const surface *rest, const vec3 *displacements, uint32_t triangle_index, size_t k)
{
    const uint32_t point = rest->triangles[triangle_index].corners[k];
    return displacements != NULL ? vec3_add(rest->vertices[point], displacements[point]) : rest->vertices[point];
}

static vec3 kerf_at(const relief *shape, const vec3 *displacements, const model_transfer *newest, uint32_t point)
{
    const collision_mesh *const mesh = &shape->mesh;
    mat3 form = {0};
    vec3 pull = {0, 0, 0};
    FOR_EACH_ITEM(t, mesh->triangles, point)
    {
        const vec3 normal = vec3_unit(vec3_area_normal(corner_place(&mesh->rest, displacements, *t, 0),
                                                       corner_place(&mesh->rest, displacements, *t, 1),
                                                       corner_place(&mesh->rest, displacements, *t, 2)));
        const bool is_face = shape->twins[*t] != HSB_NONE;
        mat3_add_dyad(&form, vec3_scale(is_face ? 1 : surface_weight, normal), normal);
        pull = vec3_add_scaled(pull, is_face && (newest == NULL || transfer_opens(newest, *t)) ? -1 : 0, normal);
    }
    double span = mesh->spans[point];
    FOR_EACH_ITEM(neighbour, mesh->neighbours, point)
    {
        span = greater(span, mesh->spans[*neighbour]);
    }
    const mat3 identity = mat3_identity();
    form = mat3_add_scaled(&form, slight_hold * mat3_trace(&form), &identity);
    const mat3 inverse = mat3_dual(&form);
    const vec3 kerf = vec3_scale(kerf_skins * SKIN * span, mat3_apply(&inverse, pull));
    return isfinite(vec3_dot(kerf, kerf)) ? kerf : (vec3){0, 0, 0};
}

void hsb_find_kerf(const relief *shape, const vec3 *displacements, const model_transfer *newest, vec3 *kerf)
{
    for (size_t i = 0; i < shape->wound_count; i++) {
        kerf[shape->wound_points[i]] = kerf_at(shape, displacements, newest, shape->wound_points[i]);
    }
}
