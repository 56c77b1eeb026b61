/* The rigid shape of one part of a tool, in its own frame. It is immutable, and tools share it. */
#ifndef HSB_SCENE_SHAPE_H
#define HSB_SCENE_SHAPE_H

#include <stdbool.h>

#include "base/memory.h"
#include "base/references.h"
#include "base/vec3.h"
#include "collision/collision_mesh.h"
#include "collision/simplex.h"
#include "hssbem/tool.h"

enum { MAX_TIPS = 256 };

typedef struct tool_shape tool_shape;
struct tool_shape {
    distance_field field; /* It comes first, so that its function can find the shape. */
    collision_mesh mesh;  /* It collides as this, thickened by the radius, or as the field if this has no vertices. */
    shape_distance (*measure)(const tool_shape *shape, vec3 point);
    double reach;  /* from the origin; HUGE_VAL if it has no bound */
    double radius; /* of its tightest curve: HUGE_VAL if it is flat, and 0 if it may be sharp */
    bool is_sheet; /* it has no inside, and its normal points to the side that is asked about */
    bool is_hollow;
    /* These points stick out farthest, less the radius. */
    size_t tip_count;
    size_t spike_count; /* So many of the first are sharp points of a mesh. */
    vec3 tips[MAX_TIPS];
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
hssbem_status hsb_shape_create_implicit(hssbem_distance_callback distance, void *context, double reach,
                                        tool_shape **shape);

/* A shape whose other members are zero, with memory for its details. Errors: MEMORY. */
hssbem_status hsb_shape_allocate(size_t detail_bytes, tool_shape **shape, void **details);
/* Unless the shape has it already, or is full. */
void hsb_shape_add_tip(tool_shape *shape, vec3 tip);
/* Adds as tips the points of a sharp, bounded shape that stick out farthest. */
void hsb_shape_find_tips(tool_shape *shape);
/* Accepts NULL. */
void hsb_shape_release(tool_shape *shape);

#endif
