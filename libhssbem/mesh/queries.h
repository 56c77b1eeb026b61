/* Closest points and rays, on one triangle and on a surface. Only building the tree allocates. */
#ifndef HSB_MESH_QUERIES_H
#define HSB_MESH_QUERIES_H

#include "base/box_tree.h"
#include "base/sizes.h"
#include "mesh/mesh.h"

typedef struct surface_point {
    uint32_t triangle; /* HSB_NONE if nothing was found */
    double weights[3]; /* of its corners */
    vec3 position;
    double distance; /* from the point asked about, or along a ray in units of its direction */
} surface_point;

static inline surface_point surface_nowhere(void)
{
    return (surface_point){.triangle = HSB_NONE, .distance = HUGE_VAL};
}

static inline box surface_triangle_box(const surface *shape, size_t triangle_index)
{
    const vec3 first = surface_corner(shape, triangle_index, 0);
    const box two = box_include((box){first, first}, surface_corner(shape, triangle_index, 1));
    return box_include(two, surface_corner(shape, triangle_index, 2));
}

/* The triangle may be degenerate. `weights` gets those of its corners. */
vec3 hsb_closest_on_triangle(vec3 point, vec3 a, vec3 b, vec3 c, double weights[3]);

/* Finds where the line origin + t direction meets the plane of a triangle: `distance` is t. It passes through the
 * triangle if no weight is negative. Returns false if they are parallel. */
bool hsb_line_meets_plane(const surface *shape, uint32_t triangle_index, vec3 origin, vec3 direction,
                          surface_point *meeting);

/* One triangle's turn in a search of base/box_tree.h: it replaces `best` if it is within reach, and returns the new
 * reach. */
double hsb_try_closest(const surface *shape, uint32_t triangle_index, vec3 point, double reach, surface_point *best);
double hsb_try_hit(const surface *shape, uint32_t triangle_index, vec3 origin, vec3 direction, double reach,
                   surface_point *best);

/* Builds a box tree of the triangles. Errors: MEMORY. */
hssbem_status hsb_surface_tree_build(const surface *shape, arena *owner, box_tree *tree);
/* Refits the tree after the vertices have moved. */
void hsb_surface_tree_refit(const surface *shape, box_tree *tree);

/* Returns the closest point within a distance, which may be HUGE_VAL. A short one makes the search faster. */
surface_point hsb_closest_point(const surface *shape, const box_tree *tree, vec3 point, double within);

/* The next call finds the closest point among the triangles that a filter admits. */
typedef bool (*triangle_filter)(const void *context, uint32_t triangle_index);
surface_point hsb_closest_point_among(const surface *shape, const box_tree *tree, vec3 point, double within,
                                      triangle_filter admits, const void *context);

/* Returns the first hit of origin + t direction, for t from 0 to `within`, on any triangle but `skipped` (or
 * HSB_NONE). */
surface_point hsb_cast_ray(const surface *shape, const box_tree *tree, vec3 origin, vec3 direction, double within,
                           uint32_t skipped);

/* Over a closed surface whose normals point outwards, these add up to 2 pi inside, and to 0 outside. */
double hsb_half_solid_angle(const surface *shape, size_t triangle_index, vec3 point);
/* Whether a point lies inside a closed surface whose normals point outwards. It visits every triangle. */
bool hsb_surface_encloses(const surface *shape, vec3 point);

#endif
