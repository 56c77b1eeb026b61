/* The mesh handle, from inside. */
#ifndef HSB_MESH_MESH_H
#define HSB_MESH_MESH_H

#include "base/memory.h"
#include "base/references.h"
#include "base/vec3.h"
#include "hssbem/mesh.h"

/* These limits are far above any scan, and low enough that three times as many fit in 32 bits. */
enum { MESH_MAX_VERTICES = 100000000, MESH_MAX_TRIANGLES = 100000000 };

typedef struct triangle {
    uint32_t corners[3];
} triangle;

/* Tells whether a triangle repeats a corner. */
static inline bool triangle_is_collapsed(triangle t)
{
    return t.corners[0] == t.corners[1] || t.corners[1] == t.corners[2] || t.corners[2] == t.corners[0];
}

/* Returns the same triangle, facing the other way. */
static inline triangle triangle_turned(triangle t)
{
    return (triangle){{t.corners[0], t.corners[2], t.corners[1]}};
}

/* Returns the same triangle, where all vertices are numbered higher by an offset, modulo 2^32. */
static inline triangle triangle_shifted(triangle t, uint32_t offset)
{
    return (triangle){{t.corners[0] + offset, t.corners[1] + offset, t.corners[2] + offset}};
}

/* Triangles on vertices that someone else owns. */
typedef struct surface {
    size_t vertex_count;
    size_t triangle_count;
    const vec3 *vertices;
    const triangle *triangles;
} surface;

/* The place of a corner in a texture. */
typedef struct texel {
    double u, v;
} texel;

struct hssbem_mesh {
    surface surface;
    hssbem_space space;
    const texel *texture; /* It has one for each corner, or is NULL. */
    /* A mesh that was never cut has neither of these. For each triangle, the first has the one that faces it across a
     * cut, or HSB_NONE. The second has the triangle that it is a share of, by the number that this had when it was
     * made.
     */
    const uint32_t *twins;
    const uint32_t *roots;
    /* Nor has it this, which is for each vertex the first of its copies that no cut parts from it. */
    const uint32_t *first_copies;
    reference_count *references;
    arena memory;
};

static inline vec3 surface_corner(const surface *shape, size_t triangle_index, size_t corner)
{
    return shape->vertices[shape->triangles[triangle_index].corners[corner]];
}

static inline vec3 surface_area_normal(const surface *shape, size_t triangle_index)
{
    return vec3_area_normal(surface_corner(shape, triangle_index, 0), surface_corner(shape, triangle_index, 1),
                            surface_corner(shape, triangle_index, 2));
}

static inline vec3 surface_centroid(const surface *shape, size_t triangle_index)
{
    const vec3 two = vec3_add(surface_corner(shape, triangle_index, 0), surface_corner(shape, triangle_index, 1));
    return vec3_scale(1.0 / 3, vec3_add(two, surface_corner(shape, triangle_index, 2)));
}

/* Returns the angle at a corner, in radians. */
static inline double surface_angle(const surface *shape, size_t triangle_index, size_t corner)
{
    const vec3 tip = surface_corner(shape, triangle_index, corner);
    const vec3 first = vec3_sub(surface_corner(shape, triangle_index, (corner + 1) % 3), tip);
    const vec3 second = vec3_sub(surface_corner(shape, triangle_index, (corner + 2) % 3), tip);
    return atan2(vec3_length(vec3_cross(first, second)), vec3_dot(first, second));
}

static inline double surface_longest_edge(const surface *shape, size_t triangle_index)
{
    double longest = 0;
    for (size_t k = 0; k < 3; k++) {
        const vec3 edge =
            vec3_sub(surface_corner(shape, triangle_index, (k + 1) % 3), surface_corner(shape, triangle_index, k));
        longest = vec3_dot(edge, edge) > longest ? vec3_dot(edge, edge) : longest;
    }
    return sqrt(longest);
}

/* Creates a mesh with a checked copy of the surface. */
hssbem_status hsb_mesh_from_surface(const surface *shape, hssbem_mesh **mesh);

/* Refuses `other`, which `name` describes, if the two meshes are known to be in different spaces. Errors: ARGUMENT. */
hssbem_status hsb_check_same_space(const hssbem_mesh *mesh, const hssbem_mesh *other, const char *name);

static inline const char *space_name(hssbem_space space)
{
    return space == HSSBEM_SPACE_RAS ? "RAS" : "LPS";
}

/* Refuses, before any work, to make a mesh past the limit. The count is a double so that it cannot overflow. */
hssbem_status hsb_check_triangle_count(double count);

/* Refuses three lengths unless they are positive and finite. `name` says what one is. */
hssbem_status hsb_check_lengths(const char *name, const double lengths[3]);

typedef struct plane {
    vec3 point;
    vec3 normal; /* of unit length */
} plane;

/* Checks a caller's plane. Errors: ARGUMENT. */
hssbem_status hsb_load_plane(const double point[3], const double normal[3], plane *loaded);

#endif
