/* One search for the contacts of a part of a tool with a body. */
#ifndef HSB_SCENE_PART_SEARCH_H
#define HSB_SCENE_PART_SEARCH_H

#include "scene/watch.h"

/* Shares of the part's radius. They add up to less than the 2% by which it may enter a body. */
static const double SINKING = 0.012;
static const double SLACK = 0.005;
/* For the slack, the radius counts as between these shares of the body's edges. */
static const double MIN_RADIUS = 0.2;
static const double MAX_RADIUS = 2;

typedef struct part_search {
    contact_finder *finder;
    const scene_body *member;
    hull *body;
    const tool_shape *shape;
    const pose *placed;
    part_watch *watch;
    scene_contact blank; /* what all of its contacts share */
    double part_motion;  /* since the last search, at most */
    double skin;         /* by which it keeps the body off */
    double wrapping;     /* of a round tip by the triangles: from 0 under a footprint to 1 where that has faded */
    size_t near_count;
    double longest_edge; /* at the near points, of those that the part could sink between */
} part_search;

static inline double slack_of(const part_search *search, double span)
{
    const double radius = search->shape->radius < MAX_RADIUS * span ? search->shape->radius : MAX_RADIUS * span;
    return SLACK * (radius > MIN_RADIUS * span ? radius : MIN_RADIUS * span);
}

static inline const scene_contact *recall(const part_search *search, contact_kind kind, uint32_t number, uint64_t *key)
{
    *key = contact_key(kind, search->blank.ends[0].body, search->blank.tool, search->blank.part, number);
    return search->watch->has_history ? hsb_contacts_recall(search->finder, *key) : NULL;
}

static inline bool is_excused(const part_search *search, uint32_t point)
{
    return (search->member->excused_tools[point] >> search->blank.tool & 1) != 0;
}

static inline point_sample *sample(const part_search *search, uint32_t point)
{
    hull *const body = search->body;
    point_sample *const taken = &body->samples[point];
    if (taken->inquiry != body->inquiry) {
        const vec3 local = pose_undo(search->placed, body->positions[point]);
        *taken = (point_sample){.local = local, .found = shape_measure(search->shape, local), .inquiry = body->inquiry};
    }
    return taken;
}

static inline bool is_near(const part_search *search, uint32_t point)
{
    return search->body->samples[point].inquiry == search->body->inquiry && search->body->samples[point].is_near;
}

/* Where a point that has been sampled was at the last search. */
static inline vec3 local_before(const part_search *search, uint32_t point)
{
    return search->watch->has_history ? pose_undo(&search->watch->seen, search->body->previous[point])
                                      : search->body->samples[point].local;
}

/* These add contacts, and return whether they did. Footprints come after the near points have been found and before
 * they are tried, and tips last. */
bool hsb_find_footprints(part_search *search, double allowed_sinking);
bool hsb_find_tip_contacts(const part_search *search);
void hsb_find_face_contacts(const part_search *search);

#endif
