/* Sorting numbered items into groups. */
#ifndef HSB_BASE_GROUPS_H
#define HSB_BASE_GROUPS_H

#include <stdint.h>

#include "base/memory.h"

/* Group g holds members[first[g]] up to members[first[g + 1]], in rising order. */
typedef struct groups {
    const uint32_t *first;
    const uint32_t *members;
} groups;

/* Puts item i into group keys[i], or into none if that is HSB_NONE. Errors: MEMORY. */
hssbem_status hsb_group(size_t count, const uint32_t *keys, size_t group_count, arena *owner, groups *sorted);

/* Works as hsb_group does, but groups that have been merged as base/disjoint_sets.h's `parents` go into the lowest of
 * them. The keys are changed to that. */
hssbem_status hsb_group_by_set(size_t count, uint32_t *keys, size_t group_count, uint32_t *parents, arena *owner,
                               groups *sorted);

#endif
