/* The library as a whole: its version, and where it gets its memory. */
#ifndef HSSBEM_LIBRARY_H
#define HSSBEM_LIBRARY_H

#include <stddef.h>

#include "status.h"

#ifdef __cplusplus
extern "C" {
#endif

/* These macros give the version of the headers. The number rises with each release: 1.2.3 is 1002003. */
#define HSSBEM_VERSION_MAJOR 0
#define HSSBEM_VERSION_MINOR 2
#define HSSBEM_VERSION_PATCH 0
#define HSSBEM_VERSION_NUMBER (HSSBEM_VERSION_MAJOR * 1000000 + HSSBEM_VERSION_MINOR * 1000 + HSSBEM_VERSION_PATCH)

/* These return the version of the library that is running, as text such as "1.2.3" and as a number. Frame-safe. */
const char *hssbem_version(void);
int hssbem_version_number(void);

/* Returns `size` bytes with any alignment and any contents, or NULL. The size is never 0. */
typedef void *(*hssbem_allocate_callback)(void *context, size_t size);
/* Takes back a block, with the size that was asked for. The block is never NULL. */
typedef void (*hssbem_release_callback)(void *context, void *memory, size_t size);

/* Sets the source of memory for the whole process. With both NULL, the default, it is the C library. No other thread
 * may be in a call that is not frame-safe. Each block goes back to where it came from, so the callbacks and the context
 * must outlast the blocks. They may be called on several threads at once, but never by a frame-safe call.
 * Errors: ARGUMENT (just one is NULL). */
hssbem_status hssbem_set_allocator(hssbem_allocate_callback allocate, hssbem_release_callback release, void *context);
/* Reads the callbacks and their context back; all are NULL by default. Any output may be NULL, and the call never
 * fails. No other thread may be setting the allocator. Frame-safe. */
hssbem_status hssbem_get_allocator(hssbem_allocate_callback *allocate, hssbem_release_callback *release,
                                   void **context);

#ifdef __cplusplus
}
#endif

#endif
