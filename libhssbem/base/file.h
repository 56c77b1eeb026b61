/* Reading and writing whole files. Every message names the file. */
#ifndef HSB_BASE_FILE_H
#define HSB_BASE_FILE_H

#include <stddef.h>
#include <stdio.h>

#include "base/memory.h"

typedef struct file_contents {
    char *bytes; /* aligned to a cache line, and followed by a zero */
    size_t size;
} file_contents;

/* Reads a regular file into the arena. Errors: NOT_FOUND, IO, CAPACITY (more than max_bytes), MEMORY. */
hssbem_status hsb_read_file(const char *path, size_t max_bytes, arena *owner, file_contents *contents);

/* Reads no more than the first `size` bytes. Errors: NOT_FOUND, IO, MEMORY. */
hssbem_status hsb_read_file_start(const char *path, size_t size, arena *owner, file_contents *contents);

/* Puts the contents of a file on a stream. It need not check its writes. */
typedef hssbem_status (*file_writer)(FILE *stream, const void *context);

/* Replaces a file all at once: after a failure, a kill or a power cut there is the old file or the whole new one. It
 * follows symbolic links and, on POSIX, keeps the file's permissions. A device or a pipe is simply written to.
 * Errors: NOT_FOUND (the folder), IO, and those of the writer. */
hssbem_status hsb_write_file(const char *path, file_writer writer, const void *context);

#endif
