/* Building a box tree by halving space, and walking it. */
#include "base/box_tree.h"

#include <float.h>

enum {
    LEAF_SIZE = 6,   /* leaves then hold about four items */
    DEEPEST_CUT = 64 /* below this the list is halved instead of space, which bounds the recursion */
};

typedef struct located_item {
    vec3 centre;
    uint32_t item;
} located_item;

/* Moves the items of the lower half of their region to the front, and returns their number. */
static uint32_t cut_in_half(located_item *items, uint32_t count)
{
    box region = box_empty();
    for (uint32_t i = 0; i < count; i++) {
        region = box_include(region, items[i].centre);
    }
    const unsigned axis = box_longest_axis(region);
    const double middle = vec3_component(box_centre(region), axis);
    uint32_t lower = 0;
    for (uint32_t i = 0; i < count; i++) {
        const located_item next = items[i];
        items[i] = items[lower];
        items[lower] = next;
        lower += vec3_component(next.centre, axis) < middle;
    }
    return lower;
}

static void grow(box_tree *tree, located_item *items, size_t node, uint32_t first, uint32_t count, unsigned depth)
{
    if (count <= LEAF_SIZE) {
        tree->nodes[node] = (box_node){.first = first, .count = count};
        return;
    }
    uint32_t lower = depth < DEEPEST_CUT ? cut_in_half(items + first, count) : 0;
    if (lower == 0 || lower == count) {
        lower = count / 2;
    }
    const size_t child = tree->node_count;
    tree->node_count += 2;
    tree->nodes[node] = (box_node){.first = (uint32_t)child};
    grow(tree, items, child, first, lower, depth + 1);
    grow(tree, items, child + 1, first + lower, count - lower, depth + 1);
}

hssbem_status hsb_box_tree_build(size_t count, box_of_item box_of, const void *context, arena *owner, box_tree *tree)
{
    *tree = (box_tree){.item_count = count, .node_count = count > 0};
    tree->nodes = HSB_ALLOCATE(owner, 2 * count, box_node);
    tree->items = HSB_ALLOCATE(owner, count, uint32_t);
    tree->boxes = HSB_ALLOCATE(owner, count, box);
    located_item *const items = HSB_ALLOCATE(owner, count, located_item);
    const hssbem_status status = hsb_arena_status(owner);
    if (status == HSSBEM_OK && count > 0) {
        for (uint32_t i = 0; i < count; i++) {
            items[i] = (located_item){box_centre(box_of(context, i)), i};
        }
        grow(tree, items, 0, 0, (uint32_t)count, 0);
        for (size_t slot = 0; slot < count; slot++) {
            tree->items[slot] = items[slot].item;
        }
        hsb_box_tree_refit(tree, box_of, context);
    }
    hsb_arena_drop(owner, items);
    return status;
}

void hsb_box_tree_refit(box_tree *tree, box_of_item box_of, const void *context)
{
    for (size_t slot = 0; slot < tree->item_count; slot++) {
        tree->boxes[slot] = box_of(context, tree->items[slot]);
    }
    for (size_t i = tree->node_count; i-- > 0;) {
        box_node *const node = &tree->nodes[i];
        box bounds = box_empty();
        if (node->count == 0) {
            bounds = box_join(tree->nodes[node->first].bounds, tree->nodes[node->first + 1].bounds);
        }
        for (size_t slot = node->first; slot < node->first + node->count; slot++) {
            bounds = box_join(bounds, tree->boxes[slot]);
        }
        node->bounds = bounds;
    }
}

/* A search around a point, or along a ray from it. */
typedef struct search_state {
    const box_tree *tree;
    vec3 point;
    bool is_ray;
    vec3 slowness; /* one over each component of the ray's direction */
    double reach;
    box_search search;
    void *context;
} search_state;

/* Where a ray enters a box, or infinity. A ray that runs in one of its faces gives NaN there, which is passed over. */
static double ray_entry(const search_state *ray, const box *bounds)
{
    double entry = 0;
    double leaving = HUGE_VAL;
    for (unsigned axis = 0; axis < 3; axis++) {
        const double slowness = vec3_component(ray->slowness, axis);
        const double start = vec3_component(ray->point, axis);
        const double in = (vec3_component(slowness < 0 ? bounds->high : bounds->low, axis) - start) * slowness;
        const double out = (vec3_component(slowness < 0 ? bounds->low : bounds->high, axis) - start) * slowness;
        entry = in > entry ? in : entry;
        leaving = out < leaving ? out : leaving;
    }
    return entry <= leaving * (1 + 4 * DBL_EPSILON) ? entry : HUGE_VAL; /* rounding must not lose a flat box */
}

static inline double reach_needed(const search_state *state, const box *bounds)
{
    return state->is_ray ? ray_entry(state, bounds) : box_squared_distance(*bounds, state->point);
}

static bool within_reach(const search_state *state, double needed)
{
    return needed <= state->reach && needed < HUGE_VAL;
}

static void search_node(search_state *state, const box_node *node)
{
    const box_tree *const tree = state->tree;
    for (size_t slot = node->first; slot < node->first + node->count; slot++) {
        if (within_reach(state, reach_needed(state, &tree->boxes[slot]))) {
            state->reach = state->search(state->context, tree->items[slot], state->reach);
        }
    }
    if (node->count == 0) {
        const box_node *const children = &tree->nodes[node->first];
        const double needed[2] = {reach_needed(state, &children[0].bounds), reach_needed(state, &children[1].bounds)};
        const size_t nearer = needed[1] < needed[0];
        for (size_t k = 0; k < 2 && within_reach(state, needed[nearer ^ k]); k++) {
            search_node(state, &children[nearer ^ k]);
        }
    }
}

void hsb_box_tree_search_near(const box_tree *tree, vec3 point, double reach, box_search search, void *context)
{
    search_state state = {.tree = tree, .point = point, .reach = reach, .search = search, .context = context};
    if (tree->node_count > 0) {
        search_node(&state, tree->nodes);
    }
}

void hsb_box_tree_search_ray(const box_tree *tree, vec3 origin, vec3 direction, double reach, box_search search,
                             void *context)
{
    const vec3 slowness = {1 / direction.x, 1 / direction.y, 1 / direction.z};
    search_state state = {tree, origin, true, slowness, reach, search, context};
    if (tree->node_count > 0) {
        search_node(&state, tree->nodes);
    }
}

static bool visit_overlaps(const box_tree *tree, const box_node *node, const box *region, box_visitor visit,
                           void *context)
{
    if (!box_overlap(node->bounds, *region)) {
        return true;
    }
    if (node->count == 0) {
        return visit_overlaps(tree, &tree->nodes[node->first], region, visit, context) &&
               visit_overlaps(tree, &tree->nodes[node->first + 1], region, visit, context);
    }
    for (size_t slot = node->first; slot < node->first + node->count; slot++) {
        if (box_overlap(tree->boxes[slot], *region) && !visit(context, tree->items[slot])) {
            return false;
        }
    }
    return true;
}

bool hsb_box_tree_visit_overlaps(const box_tree *tree, box region, box_visitor visit, void *context)
{
    return tree->node_count == 0 || visit_overlaps(tree, tree->nodes, &region, visit, context);
}

typedef struct pair_state {
    const box_tree *first;
    const box_tree *second;
    box_pair_visitor visit;
    void *context;
} pair_state;

static bool visit_leaf_pairs(const pair_state *state, const box_node *a, const box_node *b)
{
    for (size_t i = a->first; i < a->first + a->count; i++) {
        const box bounds = state->first->boxes[i];
        if (!box_overlap(bounds, b->bounds)) {
            continue;
        }
        for (size_t j = a == b ? i + 1 : b->first; j < b->first + b->count; j++) {
            if (box_overlap(bounds, state->second->boxes[j]) &&
                !state->visit(state->context, state->first->items[i], state->second->items[j])) {
                return false;
            }
        }
    }
    return true;
}

static bool visit_pairs(const pair_state *state, const box_node *a, const box_node *b)
{
    if (!box_overlap(a->bounds, b->bounds)) {
        return true;
    }
    if (a->count > 0 && b->count > 0) {
        return visit_leaf_pairs(state, a, b);
    }
    const bool a_is_larger = vec3_largest(box_size(a->bounds)) >= vec3_largest(box_size(b->bounds));
    if (a->count > 0 || (b->count == 0 && !a_is_larger)) {
        const box_node *const children = &state->second->nodes[b->first];
        return visit_pairs(state, a, &children[0]) && visit_pairs(state, a, &children[1]);
    }
    const box_node *const children = &state->first->nodes[a->first];
    if (a == b) {
        return visit_pairs(state, &children[0], &children[0]) && visit_pairs(state, &children[0], &children[1]) &&
               visit_pairs(state, &children[1], &children[1]);
    }
    return visit_pairs(state, &children[0], b) && visit_pairs(state, &children[1], b);
}

bool hsb_box_tree_visit_pairs(const box_tree *first, const box_tree *second, box_pair_visitor visit, void *context)
{
    const pair_state state = {first, second, visit, context};
    return first->node_count == 0 || second->node_count == 0 || visit_pairs(&state, first->nodes, second->nodes);
}
