/* What a part's anchors leave it free to do, and how far it has drifted in that freedom.
 *
 * Poses here act on positions from the part's centre, in the caller's units. Screws take positions in its own frame,
 * and give displacements in the caller's units. */
#ifndef HSB_BODY_SUPPORT_H
#define HSB_BODY_SUPPORT_H

#include "base/pose.h"
#include "model/model.h"

typedef struct part_support {
    const model_part *part;
    bool *released; /* for each anchor */
    size_t released_count;

    rigid_modes freedom;          /* its free motions are the principal ones of the part's inertia */
    double inertias[RIGID_COUNT]; /* of each of those, in the part's frame and for a density of 1 */
    vec3 pivot;                   /* in its own frame: the centre of mass, or an anchor that holds */

    pose drift;
    pose settled;  /* the drift at the end of the last step */
    vec3 velocity; /* of the pivot */
    vec3 angular_velocity;
} part_support;

static inline bool point_is_free(const part_support *support, size_t point)
{
    return point < support->part->free_count || support->released[point - support->part->free_count];
}

/* Finds the freedom, after `released` has changed. */
void hsb_support_update(part_support *support);

/* Undoes the drift, and stops it. */
void hsb_support_rest(part_support *support);

/* Adds a small motion to the drift, as a true rotation. */
void hsb_support_move(part_support *support, const screw *motion);

/* How far it has turned since the last step, along the axes of its frame. */
vec3 hsb_support_turned(const part_support *support);

/* The motion that is left until the part is where its velocity takes it in a step. */
screw hsb_support_coasting(const part_support *support, double seconds);

/* Ends a step. A part with no inertia keeps no velocity. */
void hsb_support_advance(part_support *support, double seconds, bool has_inertia);

#endif
