/* Following an edge through a body, and gathering the sheet that it sweeps. */
#ifndef HSB_SCENE_BLADES_SWEEP_H
#define HSB_SCENE_BLADES_SWEEP_H

#include "scene/blades/cutter.h"
#include "scene/blades/material.h"

enum { MAX_EDGE_POINTS = 49 };

/* The front is where the edge was in the material when the sheet last grew. */
typedef struct cut_front {
    double strip; /* The sheet grows in strips of this width, and what is nearer than this to a wound lies in it. */
    size_t count;
    material_point points[MAX_EDGE_POINTS];
    bool is_cutting; /* The sheet reaches this front, */
    vec3 heading;    /* and last grew this way. */
} cut_front;

/* This is one edge in one body. */
typedef struct sweep_site {
    hssbem_scene *scene;
    const scene_body *member;
    uint32_t slot;
    hssbem_cutter *cutter; /* With NULL, nothing new can be cut. */
    double reach;          /* The faces of the body's cuts count as that much wider, for its stitches. */
} sweep_site;

typedef struct sweep_result {
    bool has_cut;
    bool is_blocked; /* It is in whole tissue, and could not cut that. */
    bool is_in_wound;
    double advance; /* The sheet grew by this length. */
    size_t inside_count;
    vec3 middle; /* This is the mean of those points of the edge, in the world. */
} sweep_result;

/* The ends of the edge are in the world. */
void hsb_front_start(cut_front *front, const scene_body *member, const vec3 ends[2]);

/* Takes the edge from one place to another, through the body as it is now. */
sweep_result hsb_front_sweep(cut_front *front, const sweep_site *site, const vec3 from[2], const vec3 to[2]);

/* Extends the sheet from a front to some points, if the cutter has room. Returns whether it did. */
bool hsb_front_extend(cut_front *front, const sweep_site *site, const material_point *points);

/* Extends a sheet that was growing to where the edge is, as a stroke ends. */
void hsb_front_finish(cut_front *front, const sweep_site *site, const vec3 ends[2]);

static inline vec3 point_between(vec3 start, vec3 end, double share)
{
    return vec3_add_scaled(start, share, vec3_sub(end, start));
}

/* So many strides of about this length, up to a limit that bounds the work, take an edge between two places. */
static inline size_t strides_between(const vec3 from[2], const vec3 to[2], double length)
{
    const double travel = greater(vec3_distance(from[0], to[0]), vec3_distance(from[1], to[1]));
    return (size_t)clamp(ceil(travel / length), 1, 128);
}

static inline double distance_to_edge(vec3 point, const vec3 ends[2])
{
    const vec3 along = vec3_sub(ends[1], ends[0]);
    const double share = vec3_dot(vec3_sub(point, ends[0]), along) / vec3_dot(along, along);
    return vec3_distance(point, point_between(ends[0], ends[1], share > 0 ? lesser(share, 1) : 0));
}

#endif
