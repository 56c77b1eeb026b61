/* A hierarchy of boxes around numbered items, which can be refitted as they move. Only building allocates, and any
 * number of threads may query at once. */
#ifndef HSB_BASE_BOX_TREE_H
#define HSB_BASE_BOX_TREE_H

#include <stdint.h>

#include "base/box.h"
#include "base/memory.h"

typedef struct box_node {
    box bounds;
    uint32_t first; /* a leaf's first slot, or the first of two children, which follow their parent */
    uint32_t count; /* the number of a leaf's slots; 0 in other nodes */
} box_node;

typedef struct box_tree {
    size_t item_count;
    size_t node_count;
    box_node *nodes;
    uint32_t *items; /* the item in each slot; items that are near in this order are near in space */
    box *boxes;      /* the box in each slot */
} box_tree;

typedef box (*box_of_item)(const void *context, uint32_t item);

/* Errors: MEMORY. */
hssbem_status hsb_box_tree_build(size_t count, box_of_item box_of, const void *context, arena *owner, box_tree *tree);

/* Takes the items' new boxes, and keeps the hierarchy. */
void hsb_box_tree_refit(box_tree *tree, box_of_item box_of, const void *context);

/* A search is told of the items whose boxes are within its reach, the nearer ones mostly first. It returns its new
 * reach: a shorter one when it has found something, and a negative one to stop. */
typedef double (*box_search)(void *context, uint32_t item, double reach);

/* The reach is a squared distance from the point. */
void hsb_box_tree_search_near(const box_tree *tree, vec3 point, double reach, box_search search, void *context);

/* The reach is the largest t of the points origin + t direction, for t from 0. */
void hsb_box_tree_search_ray(const box_tree *tree, vec3 origin, vec3 direction, double reach, box_search search,
                             void *context);

/* Visitors return false to stop, and then so do the queries. */
typedef bool (*box_visitor)(void *context, uint32_t item);
typedef bool (*box_pair_visitor)(void *context, uint32_t first, uint32_t second);

bool hsb_box_tree_visit_overlaps(const box_tree *tree, box region, box_visitor visit, void *context);

/* Visits the pairs of an item of each tree whose boxes overlap. If the trees are one, it visits each pair of different
 * items once. */
bool hsb_box_tree_visit_pairs(const box_tree *first, const box_tree *second, box_pair_visitor visit, void *context);

#endif
