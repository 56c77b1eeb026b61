/* A counting sort. */
#include "base/groups.h"

#include "base/disjoint_sets.h"
#include "base/sizes.h"
#include "base/status.h"

hssbem_status hsb_group(size_t count, const uint32_t *keys, size_t group_count, arena *owner, groups *sorted)
{
    uint32_t *const first = HSB_ALLOCATE(owner, group_count + 1, uint32_t);
    uint32_t *const members = HSB_ALLOCATE(owner, count, uint32_t);
    HSB_TRY(hsb_arena_status(owner));
    for (size_t i = 0; i < count; i++) {
        if (keys[i] != HSB_NONE) {
            first[keys[i]]++;
        }
    }
    for (size_t g = 0; g < group_count; g++) {
        first[g + 1] += first[g];
    }
    /* Each entry is now the end of its group, and moves to the start as the group is filled. */
    for (size_t i = count; i-- > 0;) {
        if (keys[i] != HSB_NONE) {
            members[--first[keys[i]]] = (uint32_t)i;
        }
    }
    *sorted = (groups){first, members};
    return HSSBEM_OK;
}

hssbem_status hsb_group_by_set(size_t count, uint32_t *keys, size_t group_count, uint32_t *parents, arena *owner,
                               groups *sorted)
{
    for (size_t i = 0; i < count; i++) {
        keys[i] = keys[i] == HSB_NONE ? HSB_NONE : sets_find(parents, keys[i]);
    }
    return hsb_group(count, keys, group_count, owner, sorted);
}
