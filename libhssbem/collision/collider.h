/* A collider is something that moves and must not be crossed: a deforming closed surface, or a rigid shape.
 *
 * It has a safe place, and a target. Its tree bounds a whole sweep: the places  from + t (to - from)  for one t in
 * [0, 1], with a margin round each vertex. That set is convex, so whatever is found for it holds on the straight way
 * between any two places in it, and lasts for as many steps as the collider stays inside. */
#ifndef HSB_COLLISION_COLLIDER_H
#define HSB_COLLISION_COLLIDER_H

#include "base/box.h"
#include "base/pose.h"
#include "collision/collision_mesh.h"
#include "collision/simplex.h"

/* These are shares of the length of the edges nearby. */
static const double SKIN = 0.002;    /* Surfaces are shown this far apart where they touch. */
static const double NEARNESS = 0.02; /* Pairs within this are reported. */
static const double MARGIN = 0.03;   /* A vertex may stray so far from its sweep. More means fewer, longer lists. */

/* All normals lie within an angle of the axis, which has unit length. */
typedef struct normal_cone {
    float axis[3];
    float angle;
} normal_cone;

typedef struct node_bounds {
    box space; /* It leaves out the collider's drift. */
    normal_cone normals;
} node_bounds;

typedef struct collider {
    const collision_mesh *mesh; /* It may have either this or a field, or be only a pose. */
    const distance_field *field;
    double radius; /* Every simplex is thickened by this. */
    bool is_rigid;
    uint32_t number; /* The owner gives each another, which goes into the keys of its proximities. */

    vec3 *safe;
    vec3 *target;
    pose safe_pose; /* A rigid one's vertices follow from these two. */
    pose target_pose;

    /* To keep its skin, a target is changed: each vertex of a deforming one as far as its mobility, which is from 0 to
     * 1, and a rigid one by a shift that it shares with all that have the same carrier. */
    float *mobilities;
    struct collider *carrier;
    vec3 shift;
    bool is_held;    /* In the last move this carrier only shifted with an anchor, whatever its target was. */
    uint32_t *zones; /* Scratch, with a number for each vertex of a deforming one. */
    double span;     /* A rigid one takes its margin from this length. */

    bool is_bounded;
    vec3 *from;
    vec3 *to;
    vec3 drift; /* The mean motion of the sweep, which cannot bring it nearer to itself. */
    node_bounds *bounds;
    normal_cone *triangle_cones;
} collider;

/* A deforming one starts at rest, and a rigid one at the origin. Check the arena before using it. */
collider hsb_collider_allocate(const collision_mesh *mesh, bool is_rigid, arena *owner);

static inline size_t collider_vertex_count(const collider *of)
{
    return of->mesh != NULL ? of->mesh->rest.vertex_count : 0;
}

static inline double collider_span(const collider *of, uint32_t vertex)
{
    return of->is_rigid ? of->span : of->mesh->spans[vertex];
}

/* How far from a vertex's sweep anything that may come near it lies, with the like of the other. */
static inline double collider_padding(const collider *of, uint32_t vertex)
{
    return of->radius + (MARGIN + NEARNESS / 2) * collider_span(of, vertex);
}

/* The box of a node over the whole sweep. */
static inline box collider_box(const collider *of, uint32_t node)
{
    const vec3 zero = {0, 0, 0};
    const box *const space = &of->bounds[node].space;
    return (box){vec3_add(space->low, vec3_min(of->drift, zero)), vec3_add(space->high, vec3_max(of->drift, zero))};
}

/* Whether some normal of one cone may be opposite to some normal of the other. */
static inline bool cones_may_oppose(const normal_cone *a, const normal_cone *b)
{
    const float sum[3] = {a->axis[0] + b->axis[0], a->axis[1] + b->axis[1], a->axis[2] + b->axis[2]};
    const float square = sum[0] * sum[0] + sum[1] * sum[1] + sum[2] * sum[2];
    const float bulge = 1 + square / 24; /* An arc is at least this many times its chord. */
    return square * bulge * bulge <= (a->angle + b->angle) * (a->angle + b->angle);
}

/* Sets a rigid collider's target. */
void hsb_collider_send(collider *of, const pose *target);

/* Makes the target safe. */
void hsb_collider_arrive(collider *of);

/* Makes sure that the tree bounds the way from the safe place to the target. If it must be fitted anew, it looks
 * `foresight` times as far as a slow collider has to go. Returns whether it was. */
bool hsb_collider_bound(collider *of, double foresight);

#endif
