/* The pairs of simplices that may come near each other while their colliders stay within their sweeps. There are two
 * kinds: a vertex and a triangle, and two edges. Against a distance field, each simplex is a pair by itself. */
#ifndef HSB_COLLISION_PAIRS_H
#define HSB_COLLISION_PAIRS_H

#include "collision/collider.h"

typedef struct simplex_pair {
    collider *colliders[2]; /* The first deforms. */
    uint32_t counts[2];     /* The corners of each simplex. A field has none. */
    uint32_t vertices[PAIR_CORNERS];
    vec3 normal; /* This one parted them when they were last measured, and usually still does. */
} simplex_pair;

typedef struct pair_list {
    size_t capacity;
    size_t count;
    bool has_overflowed;
    simplex_pair *pairs;
} pair_list;

/* Appends the pairs between a deforming collider and another, which may be itself. They must be bounded, and those of
 * a field hold only on the way to its present target. */
void hsb_list_pairs(collider *first, collider *second, pair_list *list);

/* It returns false to stop the walk. */
typedef bool (*leaf_visitor)(void *context, const tree_leaf leaves[2]);

typedef struct walk_kernels {
    /* Visits the leaves whose boxes overlap once the second sweep is shifted. If the sweeps are one, it visits each two
     * different leaves once. Returns false if it was stopped. */
    bool (*visit_leaves)(const sweep *first, const sweep *second, vec3 shift, leaf_visitor visit, void *context);
    /* It is hsb_list_pairs for two meshes. */
    void (*list)(collider *first, collider *second, pair_list *list);
} walk_kernels;

HSB_DECLARE_TARGETS(walk_kernels, hsb_walk_kernels);

static inline const collider *pair_owner(const simplex_pair *pair, size_t corner)
{
    return pair->colliders[corner >= pair->counts[0]];
}

/* The length that its skin is a share of. */
static inline double pair_span(const simplex_pair *pair)
{
    const double first = pair->colliders[0]->mesh->spans[pair->vertices[0]];
    const collider *const other = pair->colliders[1];
    const double second = other->is_rigid ? first : other->mesh->spans[pair->vertices[pair->counts[0]]];
    return first < second ? first : second;
}

/* Whether both simplices have a corner on a wound of one collider. */
static inline bool pair_spans_wound(const simplex_pair *pair)
{
    const bool *const is_on_wound = pair->colliders[0]->mesh->is_on_wound;
    bool sides[2] = {false, false};
    for (size_t k = 0; is_on_wound != NULL && pair->colliders[0] == pair->colliders[1] && k < PAIR_CORNERS; k++) {
        sides[k >= pair->counts[0]] |= is_on_wound[pair->vertices[k]];
    }
    return sides[0] && sides[1];
}

/* The gap between the shadows of two simplices on a line. They are at least that far apart. */
static inline double gap_along(vec3 normal, const vec3 corners[PAIR_CORNERS], uint32_t first_count)
{
    const double first = vec3_dot(normal, corners[0]);
    const double second = vec3_dot(normal, corners[1]);
    const double third = vec3_dot(normal, corners[2]);
    const double last = vec3_dot(normal, corners[3]);
    double low = first_count > 1 && second < first ? second : first;
    double high = first_count < 3 && third > last ? third : last;
    low = first_count > 2 && third < low ? third : low;
    high = first_count < 2 && second > high ? second : high;
    return low - high;
}

#endif
