/* Sets of numbered items that can be merged. `parents` starts with each item as its own parent. */
#ifndef HSB_BASE_DISJOINT_SETS_H
#define HSB_BASE_DISJOINT_SETS_H

#include <stdint.h>

#include "base/memory.h"

/* Returns `parents` for items that are each in a set of their own, or NULL if memory runs out. */
static inline uint32_t *sets_allocate(arena *owner, size_t count)
{
    uint32_t *const parents = HSB_ALLOCATE(owner, count, uint32_t);
    for (uint32_t i = 0; parents != NULL && i < count; i++) {
        parents[i] = i;
    }
    return parents;
}

/* Returns the lowest item in this item's set. */
static inline uint32_t sets_find(uint32_t *parents, uint32_t item)
{
    while (parents[item] != item) {
        parents[item] = parents[parents[item]];
        item = parents[item];
    }
    return item;
}

static inline void sets_merge(uint32_t *parents, uint32_t a, uint32_t b)
{
    a = sets_find(parents, a);
    b = sets_find(parents, b);
    parents[a > b ? a : b] = a > b ? b : a;
}

#endif
