/* Arrays that grow in an arena. An empty one is {0}. */
#ifndef HSB_MESH_CUT_LIST_H
#define HSB_MESH_CUT_LIST_H

#include "base/memory.h"
#include "base/sizes.h"

#define LIST(type)                                                                                                     \
    struct {                                                                                                           \
        type *items;                                                                                                   \
        size_t count;                                                                                                  \
        size_t capacity;                                                                                               \
    }

/* Returns the items, which have moved if there was no room for `count`. The arena tells whether that failed. */
static inline void *list_grow(arena *owner, void *items, size_t *capacity, size_t count, size_t size)
{
    if (count <= *capacity) {
        return items;
    }
    const size_t larger = count + count / 2 + 32;
    void *const moved = hsb_arena_resize(owner, items, larger, size);
    *capacity = moved != NULL ? larger : *capacity;
    return moved != NULL ? moved : items;
}

/* Both of these yield a status, and may move the items. */
#define LIST_RESERVE(owner, list, total)                                                                               \
    ((list).items = list_grow(owner, (list).items, &(list).capacity, total, sizeof *(list).items),                     \
     hsb_arena_status(owner))
#define LIST_ADD(owner, list, ...)                                                                                     \
    (LIST_RESERVE(owner, list, (list).count + 1) != HSSBEM_OK                                                          \
         ? HSSBEM_ERROR_MEMORY                                                                                         \
         : ((list).items[(list).count] = (__VA_ARGS__), (list).count++, HSSBEM_OK))

#endif
