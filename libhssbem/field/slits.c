/* Gathering the faces of the cuts, and finding what they hide. */
#include "field/slits.h"

#include "base/status.h"

/* Of the diagonal. It is twenty times the distance within which a point is located on a boundary. */
static const double HAIR = 1e-5;
/* Of the way to a centroid. This is clear of the edges at a corner, however sharp. */
static const double INSET = 0.05;
/* Of the distance to the nearest point. A point that is farther has under a thousandth of its weight in a blend. */
static const double NEAR = 4;

hssbem_status hsb_slits_create(const hssbem_model *model, arena *owner, slit_set *made)
{
    const surface *const shape = &model->mesh->surface;
    *made = (slit_set){0};
    if (model->mesh->twins == NULL) {
        return HSSBEM_OK;
    }
    triangle *const faces = HSB_ALLOCATE(owner, shape->triangle_count, triangle);
    vec3 *const insides = HSB_ALLOCATE(owner, model->point_count, vec3);
    HSB_TRY(hsb_arena_status(owner));
    box bounds = box_empty();
    size_t count = 0;
    for (size_t t = 0; t < shape->triangle_count; t++) {
        bounds = box_join(bounds, surface_triangle_box(shape, t));
        faces[count] = shape->triangles[t];
        count += model->mesh->twins[t] < t;
    }
    *made = (slit_set){.faces = {shape->vertex_count, count, shape->vertices, faces},
                       .hair = HAIR * vec3_length(box_size(bounds)),
                       .insides = insides};
    for (size_t t = 0; t < shape->triangle_count; t++) {
        const vec3 dip =
            vec3_scale(model->faces_inwards[t] ? made->hair : -made->hair, vec3_unit(surface_area_normal(shape, t)));
        for (size_t k = 0; k < 3; k++) {
            const vec3 corner = surface_corner(shape, t, k);
            insides[model->node_points[shape->triangles[t].corners[k]]] =
                vec3_add_scaled(vec3_add(corner, dip), INSET, vec3_sub(surface_centroid(shape, t), corner));
        }
    }
    return count > 0 ? hsb_surface_tree_build(&made->faces, owner, &made->tree) : HSSBEM_OK;
}

const bool *hsb_points_behind_slits(const slit_set *slits, const model_part *part, vec3 place, bool *flags)
{
    const vec3 *const insides = slits->insides + part->first_point;
    double least = HUGE_VAL;
    for (size_t i = 0; i < part->point_count; i++) {
        least = lesser(least, vec3_squared_distance(insides[i], place));
    }
    const surface_point nearest = hsb_closest_point(&slits->faces, &slits->tree, place, HUGE_VAL);
    const double reach = greater(NEAR * sqrt(least), surface_longest_edge(&slits->faces, nearest.triangle));
    if (nearest.distance > reach) {
        return NULL;
    }
    for (size_t i = 0; i < part->point_count; i++) {
        flags[i] = vec3_squared_distance(insides[i], place) < reach * reach && slit_parts(slits, place, insides[i]);
    }
    return flags;
}
