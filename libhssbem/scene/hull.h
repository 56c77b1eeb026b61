/* The moving surface of a body, as collisions see it.
 *
 * Each update adds up how far the points have travelled. Something that was found to be clear of the surface by a
 * distance need not be looked at again until that has been used up. */
#ifndef HSB_SCENE_HULL_H
#define HSB_SCENE_HULL_H

#include "mesh/adjacency.h"
#include "mesh/queries.h"
#include "model/model.h"
#include "scene/shape.h"

/* The tree bounds runs of this many triangles: a sixteenth of the boxes to refit, at a small cost to each search. */
enum { PATCH_TRIANGLES = 16 };

typedef struct cached_normal {
    vec3 area_normal;
    uint64_t version; /* of the hull, when it was found */
} cached_normal;

/* Where a point lies in the frame of the shape that was last asked about. */
typedef struct point_sample {
    vec3 local;
    shape_distance found;
    uint64_t inquiry;
    bool is_near;
    bool can_tip;                  /* into the part, round an edge or a triangle that rests on it */
    const struct footprint *print; /* that it lies in, or NULL */
} point_sample;

typedef struct hull {
    const hssbem_model *model;
    surface rest; /* on the model's points, facing out */
    adjacency links;
    double *spans; /* the longest edge at each point, at rest */
    double *areas;
    /* The edge of an even mesh whose vertices yield as this one does: the geometric mean of those that would give the
     * same area around it, and the same perimeter. On a scanned liver that is right to 2%. */
    double *spacings;
    double *mean_spacings; /* the same, blurred over a few edges */
    vec3 *rest_normals;
    bool *is_creased;
    double *part_spans; /* the mean of the spans */
    double mean_span;
    uint32_t *smooth_around; /* for each side, a bit for each side that leaves its start with no crease in between */

    surface now;
    vec3 *positions;
    vec3 *previous;    /* before the last update */
    vec3 *start;       /* before the last update that began a stride */
    vec3 *buffers[3];  /* of those */
    double *travelled; /* by each point, in all; it errs on the high side */
    double odometer;   /* no point has travelled farther between any two updates than this has grown */
    double start_odometer;
    uint64_t version; /* it changes when the surface does */

    cached_normal *normals;
    uint32_t *patch_triangles;
    uint32_t *patch_points; /* of each patch in turn, */
    uint32_t *first_points; /* from this place on */
    box_tree patches;
    uint64_t fitted_version;

    point_sample *samples; /* scratch for a search */
    uint32_t *near_points;
    uint64_t inquiry;
    uint64_t *visits; /* scratch for spreading over the surface */
    uint64_t visit;
} hull;

/* At rest. It refers to the model. Errors: MEMORY. */
hssbem_status hsb_hull_create(const hssbem_model *model, arena *owner, hull **made);

void hsb_hull_update(hull *shape, const vec3 *displacements, bool begins_stride);

/* Starts again from these displacements, as if there had been none before. */
void hsb_hull_restart(hull *shape, const vec3 *displacements);

/* Refits the tree, if the surface has moved. */
const box_tree *hsb_hull_patches(hull *shape);

static inline vec3 hull_area_normal(hull *shape, uint32_t triangle_index)
{
    cached_normal *const cached = &shape->normals[triangle_index];
    if (cached->version != shape->version) {
        *cached = (cached_normal){surface_area_normal(&shape->now, triangle_index), shape->version};
    }
    return cached->area_normal;
}

/* Outward, of unit length. Moving the point itself does not change it. */
vec3 hsb_hull_point_normal(hull *shape, uint32_t point);

/* The unit normal of a smooth surface through the points, which keeps the creases of the rest shape; and at rest. */
vec3 hsb_hull_smooth_normal(hull *shape, const surface_point *at);
vec3 hsb_hull_rest_normal(const hull *shape, const surface_point *at);

/* A normal at rest, tilted as the triangles around some points have tilted in all. That depends only on their outline,
 * so a pit among the points does not change it, and a tip does not get caught in its own. */
vec3 hsb_hull_patch_normal(hull *shape, size_t count, const uint32_t *points, vec3 rest_normal);

/* Whether the surface at rest is folded sharply along a side. */
bool hsb_hull_is_crease(const hull *shape, uint32_t side);
/* Finds one of its masks. */
uint32_t hsb_hull_smooth_around(const hull *shape, uint32_t side);

/* ---- Searches. They may refit the tree. ---- */

/* Which triangles count: those of other parts than this one (or HSB_NONE), and, unless `facing` is zero, that face
 * against it. */
typedef struct hull_filter {
    uint32_t skipped_part;
    vec3 facing;
} hull_filter;

bool hsb_hull_admits(hull *shape, const hull_filter *filter, uint32_t triangle_index);

/* The distance is negative inside. */
surface_point hsb_hull_closest(hull *shape, vec3 point, double within, hull_filter filter);

/* The first hit of origin + t direction, for t from 0 to `within`. */
surface_point hsb_hull_cast_ray(hull *shape, vec3 origin, vec3 direction, double within, uint32_t skipped_part);

/* Walks from a triangle to where the line through a point meets the surface, over triangles that face `upwards`, which
 * is a unit vector along the line. The distance is the point's height. False if a crease or the outline comes first. */
bool hsb_hull_walk(hull *shape, uint32_t start, vec3 point, vec3 upwards, surface_point *foot);

#endif
