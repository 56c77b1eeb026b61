/* Arenas, as doubly linked lists of aligned blocks. */
#include "base/memory.h"

#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/status.h"
#include "base/system/system.h"
#include "base/system/traps.h"
#include "hssbem/library.h"

/* AddressSanitizer must be told that the padding after a block is not part of it. Without it these do nothing. */
#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
#endif

enum { CACHE_LINE = 64, SMALLEST_PAGE = 4096 };

/* All members are NULL if the host has set no allocator. */
typedef struct host_allocator {
    hssbem_allocate_callback allocate;
    hssbem_release_callback release;
    void *context;
} host_allocator;

/* Lies just before the memory that is handed out. */
typedef struct arena_block {
    struct arena_block *newer;
    struct arena_block *older;
    void *allocation;
    size_t byte_count;
    size_t serial; /* Blocks are numbered from 1, over all arenas. */
    host_allocator source;
} arena_block;

enum { OVERHEAD = sizeof(arena_block) + CACHE_LINE };

allocator hsb_allocator = {calloc, free};
static host_allocator host;
static atomic_size_t block_count;

hssbem_status hssbem_set_allocator(hssbem_allocate_callback allocate, hssbem_release_callback release, void *context)
{
    if ((allocate == NULL) != (release == NULL)) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "an allocator needs both callbacks, or neither for the default");
    }
    host = (host_allocator){allocate, release, context};
    return HSSBEM_OK;
}

hssbem_status hssbem_get_allocator(hssbem_allocate_callback *allocate, hssbem_release_callback *release, void **context)
{
    if (allocate != NULL) {
        *allocate = host.allocate;
    }
    if (release != NULL) {
        *release = host.release;
    }
    if (context != NULL) {
        *context = host.context;
    }
    return HSSBEM_OK;
}

static char *allocate_zeroed(size_t size)
{
    if (host.allocate != NULL) {
        HSB_UNMASK_TRAPS;
        char *const lent = host.allocate(host.context, size);
        return lent != NULL ? memset(lent, 0, size) : NULL;
    }
    char *const own = hsb_allocator.allocate_zeroed(1, size);
    if (own != NULL) {
        hsb_prefer_huge_pages(own, size);
    }
    return own;
}

static void release_block(arena_block header)
{
    ASAN_UNPOISON_MEMORY_REGION(header.allocation, header.byte_count + OVERHEAD);
    if (header.source.release != NULL) {
        HSB_UNMASK_TRAPS;
        header.source.release(header.source.context, header.allocation, header.byte_count + OVERHEAD);
    } else {
        hsb_allocator.release(header.allocation);
    }
}

static char *align_up(char *address, size_t alignment)
{
    return address + (alignment - (uintptr_t)address % alignment) % alignment;
}

void *hsb_arena_allocate(arena *owner, size_t count, size_t size)
{
    if (size != 0 && count > (size_t)(PTRDIFF_MAX - OVERHEAD) / size) {
        owner->refused_bytes = SIZE_MAX;
        return NULL;
    }
    const size_t byte_count = count * size;
    char *const allocation = allocate_zeroed(byte_count + OVERHEAD);
    if (allocation == NULL) {
        owner->refused_bytes = byte_count + OVERHEAD;
        return NULL;
    }
    char *const memory = align_up(allocation + sizeof(arena_block), CACHE_LINE);
    ASAN_POISON_MEMORY_REGION(memory + byte_count, OVERHEAD - (size_t)(memory - allocation));

    arena_block *const block = (arena_block *)(void *)memory - 1;
    *block = (arena_block){.older = owner->newest, .allocation = allocation, .byte_count = byte_count, .source = host};
    block->serial = 1 + atomic_fetch_add_explicit(&block_count, 1, memory_order_relaxed);
    if (owner->newest != NULL) {
        owner->newest->newer = block;
    }
    owner->newest = block;
    owner->byte_count += byte_count;
    return memory;
}

void *hsb_arena_resize(arena *owner, void *block, size_t count, size_t size)
{
    void *const resized = hsb_arena_allocate(owner, count, size);
    if (resized != NULL && block != NULL) {
        const size_t old_size = hsb_block_size(block);
        memcpy(resized, block, old_size < count * size ? old_size : count * size);
        hsb_arena_drop(owner, block);
    }
    return resized;
}

void hsb_arena_drop(arena *owner, void *block)
{
    if (block == NULL) {
        return;
    }
    const arena_block header = *((const arena_block *)block - 1);
    if (header.older != NULL) {
        header.older->newer = header.newer;
    }
    *(header.newer != NULL ? &header.newer->older : &owner->newest) = header.older;
    owner->byte_count -= header.byte_count;
    release_block(header);
}

void hsb_arena_commit(const arena *owner)
{
    for (arena_block *block = owner->newest; block != NULL; block = block->older) {
        volatile char *const memory = (char *)(block + 1);
        for (size_t i = 0; i < block->byte_count; i += SMALLEST_PAGE) {
            memory[i] = memory[i];
        }
        if (block->byte_count > 0) {
            memory[block->byte_count - 1] = memory[block->byte_count - 1];
        }
    }
}

void *hsb_arena_next(const arena *owner, const void *block)
{
    arena_block *const next = block != NULL ? ((const arena_block *)block - 1)->older : owner->newest;
    return next != NULL ? next + 1 : NULL;
}

size_t hsb_block_size(const void *block)
{
    return ((const arena_block *)block - 1)->byte_count;
}

arena_stamp hsb_arena_stamp(const arena *owner)
{
    return (arena_stamp){owner->newest != NULL ? owner->newest->serial : 0, owner->byte_count};
}

void hsb_arena_free(arena *owner)
{
    const arena_block *block = owner->newest;
    *owner = (arena){0};
    while (block != NULL) {
        const arena_block header = *block;
        block = header.older;
        release_block(header);
    }
}

void hsb_arena_describe_failure(const arena *owner)
{
    hsb_set_message("out of memory: %zu more bytes could not be allocated", owner->refused_bytes);
}
