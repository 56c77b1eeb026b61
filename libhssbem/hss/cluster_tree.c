/* Nested dissection of a set of points. Ranks grow with the length of the cuts, so each cluster is halved by the
 * plane, among several, that has the fewest points near it. */
#include "hss/cluster_tree.h"

#include <stdlib.h>

#include "base/status.h"

/* Directions to try: the axes, face diagonals and body diagonals of a cube, along the cluster's own axes. */
static const double directions[][3] = {{1, 0, 0}, {0, 1, 0},  {0, 0, 1}, {1, 1, 0},  {1, -1, 0}, {1, 0, 1},  {1, 0, -1},
                                       {0, 1, 1}, {0, 1, -1}, {1, 1, 1}, {1, 1, -1}, {1, -1, 1}, {1, -1, -1}};
enum {
    DIRECTION_COUNT = sizeof directions / sizeof directions[0],
    MAX_SAMPLES = 512, /* enough points to judge a direction by */
    MAX_DEPTH = 64
};

typedef struct ranked_point {
    double height;
    uint32_t index;
} ranked_point;

typedef struct dissection {
    const vec3 *points;
    size_t leaf_size;
    uint32_t *order;
    ranked_point *ranked;
    cluster_tree *tree;
    const cluster_tree *former; /* A tree that is regrown has one, and a leaf of it for each point. */
    const uint32_t *former_leaves;
} dissection;

static int compare_heights(const void *a, const void *b)
{
    const ranked_point *const p = a;
    const ranked_point *const q = b;
    return p->height != q->height ? (p->height > q->height) - (p->height < q->height)
                                  : (p->index > q->index) - (p->index < q->index);
}

/* Ranks `count` points that are spread evenly over the cluster's order. */
static void sort_along(const dissection *work, const cluster *node, size_t count, vec3 direction)
{
    const vec3 origin = work->points[work->order[node->first]];
    for (size_t i = 0; i < count; i++) {
        const uint32_t index = work->order[node->first + i * node->count / count];
        work->ranked[i] = (ranked_point){vec3_dot(direction, vec3_sub(work->points[index], origin)), index};
    }
    qsort(work->ranked, count, sizeof(ranked_point), compare_heights);
}

/* The longest offset from `origin` to a point of the cluster, leaving out its part along a unit vector or zero. */
static vec3 longest_offset(const dissection *work, const cluster *node, vec3 origin, vec3 left_out)
{
    vec3 longest = {0, 0, 0};
    for (uint32_t i = node->first; i < node->first + node->count; i++) {
        const vec3 offset = vec3_sub(work->points[work->order[i]], origin);
        const vec3 across = vec3_add_scaled(offset, -vec3_dot(offset, left_out), left_out);
        longest = vec3_dot(across, across) > vec3_dot(longest, longest) ? across : longest;
    }
    return longest;
}

/* Axes that turn with the cluster: its length, its width and its thickness. */
static void find_axes(const dissection *work, const cluster *node, vec3 axes[3])
{
    const vec3 zero = {0, 0, 0};
    const vec3 start = work->points[work->order[node->first]];
    const vec3 end = vec3_add(start, longest_offset(work, node, start, zero));
    axes[0] = vec3_unit(longest_offset(work, node, end, zero));
    axes[1] = vec3_unit(longest_offset(work, node, end, axes[0]));
    axes[2] = vec3_cross(axes[0], axes[1]);
}

/* Orders the cluster's points so that the first `split` of them lie on one side of a short cut. The cut is short where
 * the points on either side of it fill a thick slab. */
static void bisect(const dissection *work, const cluster *node, uint32_t split)
{
    const size_t samples = size_min(node->count, MAX_SAMPLES);
    const size_t middle = split * samples / node->count;
    const size_t reach = size_min(samples / 5, size_min(middle, samples - middle) - 1);
    vec3 axes[3];
    find_axes(work, node, axes);
    vec3 best = axes[0];
    double thickest = 0;
    for (size_t d = 0; d < DIRECTION_COUNT; d++) {
        const vec3 in_plane = vec3_add_scaled(vec3_scale(directions[d][0], axes[0]), directions[d][1], axes[1]);
        const vec3 direction = vec3_unit(vec3_add_scaled(in_plane, directions[d][2], axes[2]));
        sort_along(work, node, samples, direction);
        const double thickness = work->ranked[middle + reach].height - work->ranked[middle - 1 - reach].height;
        if (thickness > thickest) {
            thickest = thickness;
            best = direction;
        }
    }
    sort_along(work, node, node->count, best);
    for (uint32_t i = 0; i < node->count; i++) {
        work->order[node->first + i] = work->ranked[i].index;
    }
}

/* Returns where the former tree splits a cluster, or 0 if that lies within one of its leaves. */
static uint32_t former_split(const dissection *work, const cluster *node)
{
    const uint32_t *const order = work->order + node->first;
    const uint32_t first = work->former_leaves[order[0]];
    uint32_t second_half = work->former_leaves[order[node->count - 1]];
    if (first == second_half) {
        return 0;
    }
    while (work->former->clusters[second_half].parent > first) {
        second_half = work->former->clusters[second_half].parent;
    }
    uint32_t split = 0;
    while (work->former_leaves[order[split]] < second_half) {
        split++;
    }
    return split;
}

/* Adds a cluster and all below it. It is split after `split` points, or by geometry if that is 0. */
static uint32_t add_subtree(const dissection *work, uint32_t parent, uint32_t first, uint32_t count, uint32_t split)
{
    const uint32_t index = (uint32_t)work->tree->cluster_count++;
    cluster *const node = &work->tree->clusters[index];
    *node = (cluster){first, count, parent, {HSB_NONE, HSB_NONE}};
    if (split == 0 && work->former != NULL) {
        split = former_split(work, node);
    }
    if (split == 0 && count > work->leaf_size) {
        split = (uint32_t)(size_divide_up(count, work->leaf_size) / 2 * work->leaf_size);
        if (work->points != NULL) {
            bisect(work, node, split);
        }
    }
    if (split > 0) {
        node->children[0] = add_subtree(work, index, first, split, 0);
        node->children[1] = add_subtree(work, index, first + split, count - split, 0);
    }
    return index;
}

hssbem_status hsb_cluster_tree_build(size_t count, const vec3 *points, const bool *apart, size_t leaf_size,
                                     arena *owner, cluster_tree *tree, uint32_t *order)
{
    *tree = (cluster_tree){0, HSB_ALLOCATE(owner, 2 * (count / leaf_size + 2), cluster)};
    const dissection work = {points, leaf_size, order, HSB_ALLOCATE(owner, count, ranked_point), tree, NULL, NULL};
    HSB_TRY(hsb_arena_status(owner));

    uint32_t front = 0;
    uint32_t back = (uint32_t)count;
    for (uint32_t i = 0; i < count; i++) {
        order[apart != NULL && apart[i] ? --back : front++] = i;
    }
    add_subtree(&work, HSB_NONE, 0, (uint32_t)count, front < count ? front : 0);
    hsb_arena_drop(owner, work.ranked);
    return HSSBEM_OK;
}

hssbem_status hsb_cluster_tree_regrow(const cluster_tree *former, size_t count, const vec3 *points, const bool *apart,
                                      const uint32_t *leaves, size_t leaf_size, arena *owner, cluster_tree *tree,
                                      uint32_t *order)
{
    *tree = (cluster_tree){0, HSB_ALLOCATE(owner, 2 * count, cluster)};
    const dissection work = {
        points, size_max(leaf_size, 1), order, HSB_ALLOCATE(owner, count, ranked_point), tree, former, leaves};
    HSB_TRY(hsb_arena_status(owner));
    uint32_t front = 0;
    for (uint32_t i = 0; i < count; i++) {
        work.ranked[i] = (ranked_point){(double)(leaves[i] + apart[i] * former->cluster_count), i};
        front += !apart[i];
    }
    qsort(work.ranked, count, sizeof(ranked_point), compare_heights);
    for (size_t i = 0; i < count; i++) {
        order[i] = work.ranked[i].index;
    }
    add_subtree(&work, HSB_NONE, 0, (uint32_t)count, front < count ? front : 0);
    hsb_arena_drop(owner, work.ranked);
    return HSSBEM_OK;
}

hssbem_status hsb_cluster_tree_of_order(size_t count, size_t first_apart, size_t leaf_size, arena *owner,
                                        cluster_tree *tree)
{
    *tree = (cluster_tree){0, HSB_ALLOCATE(owner, 2 * (count / leaf_size + 2), cluster)};
    HSB_TRY(hsb_arena_status(owner));
    add_subtree(&(dissection){.leaf_size = leaf_size, .tree = tree}, HSB_NONE, 0, (uint32_t)count,
                first_apart < count ? (uint32_t)first_apart : 0);
    return HSSBEM_OK;
}

/* Checks that the clusters from `*next` on are a subtree with this root, and moves `*next` past them. */
static bool is_subtree(const cluster_tree *tree, cluster expected, size_t depth, uint32_t *next)
{
    if (*next >= tree->cluster_count || depth > MAX_DEPTH) {
        return false;
    }
    const uint32_t index = (*next)++;
    const cluster *const node = &tree->clusters[index];
    if (node->first != expected.first || node->count != expected.count || node->parent != expected.parent ||
        node->count == 0) {
        return false;
    }
    if (cluster_is_leaf(node)) {
        return true;
    }
    const uint32_t split = *next < tree->cluster_count ? tree->clusters[*next].count : 0;
    const cluster halves[2] = {{.first = node->first, .count = split, .parent = index},
                               {.first = node->first + split, .count = node->count - split, .parent = index}};
    return split < node->count && node->children[0] == *next && is_subtree(tree, halves[0], depth + 1, next) &&
           node->children[1] == *next && is_subtree(tree, halves[1], depth + 1, next);
}

bool hsb_cluster_tree_is_valid(const cluster_tree *tree, size_t point_count)
{
    uint32_t next = 0;
    return is_subtree(tree, (cluster){.count = (uint32_t)point_count, .parent = HSB_NONE}, 0, &next) &&
           next == tree->cluster_count;
}

hssbem_status hsb_cluster_subtree(const cluster_tree *tree, size_t root, arena *owner, cluster_tree *subtree)
{
    size_t last = root;
    while (!cluster_is_leaf(&tree->clusters[last])) {
        last = tree->clusters[last].children[1];
    }
    *subtree = (cluster_tree){last + 1 - root, HSB_ALLOCATE(owner, last + 1 - root, cluster)};
    HSB_TRY(hsb_arena_status(owner));
    for (size_t c = root; c <= last; c++) {
        cluster node = tree->clusters[c];
        node.first -= tree->clusters[root].first;
        node.parent = c > root ? node.parent - (uint32_t)root : HSB_NONE;
        for (size_t k = 0; k < 2 && !cluster_is_leaf(&tree->clusters[c]); k++) {
            node.children[k] -= (uint32_t)root;
        }
        subtree->clusters[c - root] = node;
    }
    return HSSBEM_OK;
}
