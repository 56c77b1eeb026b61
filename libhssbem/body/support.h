/* What a part's anchors leave it free to do, and how far it has drifted in that freedom.
 *
 * Poses here act on positions from the part's centre, in the caller's units. Screws take its own coordinates,
 * and give displacements in the caller's units. */
#ifndef HSB_BODY_SUPPORT_H
#define HSB_BODY_SUPPORT_H

#include "base/pose.h"
#include "model/model.h"

typedef struct part_support {
    const model_part *part;
    bool *released; /* One for each anchor. */
    size_t released_count;

    rigid_modes freedom;          /* Its free motions are the principal ones of the part's inertia. */
    double inertias[RIGID_COUNT]; /* One for each of those, for a density of 1. */
    vec3 pivot;                   /* The centre of mass, or an anchor that holds. */

    pose drift;
    pose committed; /* The drift at the end of the last step. */
    vec3 velocity;  /* That of the pivot. */
    vec3 angular_velocity;
} part_support;

static inline bool point_is_free(const part_support *support, size_t point)
{
    return point < support->part->free_count || support->released[point - support->part->free_count];
}

/* It had anchors, and has released them all. Its modes, which were those on the anchors, then rest. */
static inline bool support_is_cut_loose(const part_support *support)
{
    return support->released_count > 0 && support->freedom.free_count == RIGID_COUNT;
}

/* No point from this one on is free. */
static inline size_t support_free_end(const part_support *support)
{
    return support->released_count > 0 ? support->part->point_count : support->part->free_count;
}

/* Finds the freedom, after `released` has changed. */
void hsb_support_update(part_support *support);

/* Undoes the drift, and stops it. */
void hsb_support_rest(part_support *support);

/* Keeps the part where it is in the world, and as fast, while the axes that it drifts in go from one pose to another.
 */
void hsb_support_rebase(part_support *support, const pose *from, const pose *to);

/* Adds a small motion to the drift, as a true rotation. */
void hsb_support_move(part_support *support, const screw *motion);

/* The motion that is left until the part is where its velocity takes it in a step. */
screw hsb_support_free_response(const part_support *support, double seconds);

/* Ends a step. A part with no inertia keeps no velocity. */
void hsb_support_advance(part_support *support, double seconds, bool has_inertia);

#endif
