/* The one allocator. Every block belongs to an arena, which frees what is left of them at once. */
#ifndef HSB_BASE_MEMORY_H
#define HSB_BASE_MEMORY_H

#include <stdbool.h>
#include <stddef.h>

#include "hssbem/status.h"

/* An empty arena is {0}. One thread uses it at a time. It may be moved by assignment. */
typedef struct arena {
    struct arena_block *newest;
    size_t byte_count;
    size_t refused_bytes; /* nonzero once an allocation has failed */
} arena;

/* Returns zeroed memory, aligned to a cache line, or NULL. A run of calls needs only one check, by hsb_arena_status. */
void *hsb_arena_allocate(arena *owner, size_t count, size_t size);
#define HSB_ALLOCATE(owner, count, type) ((type *)hsb_arena_allocate(owner, count, sizeof(type)))

/* Moves a block, which may be NULL, into one of another size. On failure it returns NULL and keeps the block. */
void *hsb_arena_resize(arena *owner, void *block, size_t count, size_t size);

/* Frees one block early. Accepts NULL. */
void hsb_arena_drop(arena *owner, void *block);

/* Writes to every page, so that the system has no work left to do when a frame first uses them. */
void hsb_arena_commit(const arena *owner);

/* Walks an arena's blocks: the first follows NULL, and NULL follows the last. */
void *hsb_arena_next(const arena *owner, const void *block);
size_t hsb_block_size(const void *block);

/* It changes when an arena gains or loses memory, even if a new block lies where an old one did. */
typedef struct arena_stamp {
    size_t newest_serial;
    size_t byte_count;
} arena_stamp;

arena_stamp hsb_arena_stamp(const arena *owner);

static inline bool arena_has_stamp(const arena *owner, arena_stamp stamp)
{
    const arena_stamp now = hsb_arena_stamp(owner);
    return now.newest_serial == stamp.newest_serial && now.byte_count == stamp.byte_count;
}

/* Frees every block. The arena may itself lie in one of them. */
void hsb_arena_free(arena *owner);

void hsb_arena_describe_failure(const arena *owner);

/* Returns HSSBEM_ERROR_MEMORY, with its message, if any allocation has failed. */
static inline hssbem_status hsb_arena_status(const arena *owner)
{
    if (owner->refused_bytes == 0) {
        return HSSBEM_OK;
    }
    hsb_arena_describe_failure(owner);
    return HSSBEM_ERROR_MEMORY;
}

/* Where arenas get their memory unless the host lends some: calloc and free, or what a test puts in their place. */
typedef struct allocator {
    void *(*allocate_zeroed)(size_t count, size_t size);
    void (*release)(void *memory);
} allocator;
extern allocator hsb_allocator;

#endif
