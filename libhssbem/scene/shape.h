/* The rigid shape of one part of a tool, in its own frame. It is immutable, and tools share it. */
#ifndef HSB_SCENE_SHAPE_H
#define HSB_SCENE_SHAPE_H

#include "base/memory.h"
#include "base/references.h"
#include "base/vec3.h"
#include "hssbem/tool.h"

/* The nearest point of the surface is  point - distance * normal. */
typedef struct shape_distance {
    double distance; /* negative inside */
    vec3 normal;     /* outward, of unit length */
} shape_distance;

/* All within a radius of a segment: a tip or a ridge of a shape, which could slip between the vertices of a body. */
typedef struct shape_ridge {
    vec3 ends[2];
    double radius;
} shape_ridge;

typedef struct tool_shape tool_shape;
struct tool_shape {
    shape_distance (*measure)(const tool_shape *shape, vec3 point);
    double reach;     /* from the origin; HUGE_VAL if it has no bound */
    double thickness; /* the radius of its thinnest place, as far as it is known */
    size_t ridge_count;
    const shape_ridge *ridges;
    const void *details; /* of its kind */

    reference_count references;
    arena memory;
};

static inline shape_distance shape_measure(const tool_shape *shape, vec3 point)
{
    return shape->measure(shape, point);
}

/* These check their arguments. Errors: ARGUMENT, MEMORY, BAD_MESH. */
hssbem_status hsb_shape_create_capsule(double radius, const double start[3], const double end[3], tool_shape **shape);
hssbem_status hsb_shape_create_plane(const double normal[3], tool_shape **shape);
hssbem_status hsb_shape_create_mesh(const hssbem_mesh *mesh, hssbem_mesh_role role, tool_shape **shape);
hssbem_status hsb_shape_create_implicit(hssbem_distance_function distance, void *context, double reach,
                                        tool_shape **shape);

/* A shape whose other members are zero, with room for its details. Errors: MEMORY. */
hssbem_status hsb_shape_allocate(size_t detail_bytes, tool_shape **shape, void **details);
/* Accepts NULL. */
void hsb_shape_release(tool_shape *shape);

#endif
