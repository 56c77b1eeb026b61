/* The geometry of a panel. */
#include "kernel/panel.h"

/* This fraction of the size of the coordinates covers rounding, with a margin for the poor normal of a sliver. */
static const double relative_flatness = 1e-13;

panel hsb_panel(const surface *shape, size_t triangle_index)
{
    const vec3 area_normal = surface_area_normal(shape, triangle_index);
    panel face = {.normal = vec3_unit(area_normal),
                  .centroid = surface_centroid(shape, triangle_index),
                  .area = vec3_length(area_normal)};
    for (size_t k = 0; k < 3; k++) {
        face.places[k] = face.vertices[k] = shape->triangles[triangle_index].corners[k];
        face.corners[k] = surface_corner(shape, triangle_index, k);
        const vec3 edge = vec3_sub(surface_corner(shape, triangle_index, (k + 1) % 3), face.corners[k]);
        face.lengths[k] = vec3_length(edge);
        face.tangents[k] = vec3_unit(edge);
        face.outwards[k] = vec3_cross(face.tangents[k], face.normal);
        face.slopes[k] = face.lengths[k] / (2 * face.area);
        face.radius = fmax(face.radius, vec3_distance(face.corners[k], face.centroid));
    }
    face.flatness = relative_flatness * (vec3_length(face.centroid) + face.radius);
    return face;
}
