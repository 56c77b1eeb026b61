/* A sweep is the places  from + t (to - from)  of a mesh's vertices, for one t in [0, 1], with a margin round each.
 * That set is convex, so whatever is found for it holds on the straight way between any two places in it, and lasts for
 * as many steps as the mesh stays inside.
 *
 * Its bounds are in single precision, from an origin of its own, and its margins cover the rounding. */
#ifndef HSB_COLLISION_SWEEP_H
#define HSB_COLLISION_SWEEP_H

#include "base/box.h"
#include "base/cpu.h"
#include "collision/collision_mesh.h"

/* These are shares of the length of the edges nearby. */
static const double SKIN = 0.002;           /* Surfaces are shown this far apart where they touch. */
static const double NEARNESS = 0.02;        /* Pairs within this are reported. */
static const double WOUND_NEARNESS = 0.003; /* Across a wound, which is narrower than that at rest, it is this. */
static const double MARGIN = 0.03; /* A vertex may stray so far from its sweep. More means fewer, longer lists. */

/* The fourth numbers of a box are zero. */
typedef struct float_box {
    float low[4];
    float high[4];
} float_box;

typedef struct swept_vertex {
    float from[3];
    float padding; /* All that may come near it lies within the sum of two of these. */
    float to[3];
    float margin;
    float_box space; /* Like all boxes of a sweep, it has the padding and leaves out the drift. */
} swept_vertex;

/* All normals lie within an angle of the axis. That has unit length, unless the angle is a half turn. */
typedef struct normal_cone {
    float axis[3];
    float angle;
} normal_cone;

typedef struct item_bounds {
    float_box space;
    normal_cone normals;
} item_bounds;

/* The bounds of each of a node's items, and of them all. */
typedef struct node_bounds {
    float low[3][NODE_WIDTH];
    float high[3][NODE_WIDTH];
    float axis[3][NODE_WIDTH];
    float angle[NODE_WIDTH];
    item_bounds whole;
} node_bounds;

typedef struct sweep {
    const collision_mesh *mesh;
    vec3 origin;
    vec3 drift; /* The mean motion, which cannot bring the mesh nearer to itself. */
    swept_vertex *vertices;
    node_bounds *nodes;
    normal_cone *triangle_cones; /* A rigid mesh never meets itself, and has none. */
} sweep;

/* The way that a sweep is to bound. */
typedef struct sweep_plan {
    const vec3 *start;
    const vec3 *end;
    double stretch; /* The sweep goes so many times as far. */
    double radius;
    double span; /* Unless this is 0, the margins are shares of it and not of the mesh's edges. */
} sweep_plan;

typedef struct sweep_kernels {
    /* Whether one place of the sweep has all of these within its margins. */
    bool (*covers)(const sweep *of, const vec3 *places);
    /* Fits all bounds. The origin and the drift are set. */
    void (*fit)(const sweep *of, const sweep_plan *plan);
} sweep_kernels;

HSB_DECLARE_TARGETS(sweep_kernels, hsb_sweep_kernels);

/* The box of the world that one of a sweep's boxes passes through. */
static inline box sweep_box(const sweep *of, const float_box *space)
{
    const vec3 zero = {0, 0, 0};
    const vec3 low = {(double)space->low[0], (double)space->low[1], (double)space->low[2]};
    const vec3 high = {(double)space->high[0], (double)space->high[1], (double)space->high[2]};
    return (box){vec3_add(low, vec3_add(of->origin, vec3_min(of->drift, zero))),
                 vec3_add(high, vec3_add(of->origin, vec3_max(of->drift, zero)))};
}

static inline item_bounds node_item(const node_bounds *node, size_t i)
{
    return (item_bounds){
        {{node->low[0][i], node->low[1][i], node->low[2][i]}, {node->high[0][i], node->high[1][i], node->high[2][i]}},
        {{node->axis[0][i], node->axis[1][i], node->axis[2][i]}, node->angle[i]}};
}

static inline box sweep_item_box(const sweep *of, uint32_t node, size_t i)
{
    const item_bounds item = node_item(&of->nodes[node], i);
    return sweep_box(of, &item.space);
}

#endif
