/* The list of contacts that a search fills, and the list of the search before it.
 *
 * A step goes in strides. In each, the tools move and contacts are searched for. They are solved as if their normals
 * stood still, and searched for again, until the two searches agree. */
#ifndef HSB_SCENE_CONTACTS_H
#define HSB_SCENE_CONTACTS_H

#include "scene/scene.h"

/* Gaps, as shares of the length of the edges nearby. Every candidate costs the solver a row, and every one that is
 * missed costs another solve. */
static const double CANDIDATE_GAP = 0.02;
static const double KEPT_GAP = 0.05; /* of one that was a candidate before */

/* Contacts at the rim come and go. Losing them is worth another solve if the rest have less than this share. */
static const double MIN_KEPT_FORCE = 0.99;

typedef enum contact_kind {
    VERTEX_ON_TOOL,
    EDGE_ON_TOOL,
    FACE_ON_TOOL,
    TIP_ON_BODY,
    FOOTPRINT_ON_BODY,
    VERTEX_ON_BODY
} contact_kind;

typedef struct contact_finder {
    size_t capacity;
    size_t count;
    scene_contact *found;
    size_t old_count;
    scene_contact *old;
    uint32_t *table; /* one more than the place of each old contact, by a hash of its key */
    unsigned table_bits;

    bool follows_solve;
    bool has_overflowed;
    bool agrees;       /* with the solve, within the slack of each contact */
    double old_force;  /* the sum of the normal forces of the old contacts, */
    double kept_force; /* and of those that have been found again */
} contact_finder;

/* How a contact has fared since the last search. */
typedef struct contact_change {
    const scene_contact *old; /* or NULL */
    vec3 motion;              /* of its first end relative to its second */
    double slack;             /* an error in its gap that is not worth another solve */
} contact_change;

/* The other is the slot of a tool or a body, and the number that of a point, a side, a triangle or a tip. */
static inline uint64_t contact_key(contact_kind kind, uint32_t body, uint32_t other, uint32_t part, uint32_t number)
{
    return (uint64_t)kind << 56 | (uint64_t)body << 48 | (uint64_t)other << 40 | (uint64_t)part << 32 | number;
}

static inline contact_kind kind_of_contact(const scene_contact *contact)
{
    return (contact_kind)(contact->key >> 56);
}

/* Whether they are between the same part of a tool and the same body. */
static inline bool same_pair(const scene_contact *a, const scene_contact *b)
{
    return a->tool == b->tool && a->part == b->part && a->ends[0].body == b->ends[0].body;
}

static inline bool contact_touches(const scene_contact *contact)
{
    return contact != NULL && vec3_dot(contact->force, contact->normal) > 0;
}

static inline bool gap_is_candidate(double gap, double span, const scene_contact *old)
{
    return gap < (old != NULL ? KEPT_GAP : CANDIDATE_GAP) * span || contact_touches(old);
}

static inline surface_site end_at_point(uint32_t body, uint32_t point)
{
    return (surface_site){body, {point, point, point}, {1, 0, 0}};
}

static inline uint32_t heaviest_point(const surface_site *end)
{
    const double *const w = end->weights;
    return end->points[w[0] >= w[1] && w[0] >= w[2] ? 0 : w[1] >= w[2] ? 1 : 2];
}

static inline bool search_agrees(const contact_finder *finder)
{
    return finder->agrees && finder->kept_force >= MIN_KEPT_FORCE * finder->old_force;
}

/* It starts with as much of the lists of `from` as fits, unless that is NULL. Errors: MEMORY. */
hssbem_status hsb_contacts_create(size_t capacity, const contact_finder *from, arena *owner, contact_finder **finder);

/* What was found becomes old. */
void hsb_contacts_begin(contact_finder *finder, bool follows_solve);

/* The old contact with a key, or NULL. */
const scene_contact *hsb_contacts_recall(const contact_finder *finder, uint64_t key);

/* Adds a contact, with the force and the slip that it inherits. In a full list it replaces the one that matters least:
 * those with a force come first, and then the deepest. */
void hsb_contacts_add(contact_finder *finder, scene_contact *contact, const contact_change *change);

#endif
