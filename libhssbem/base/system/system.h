/* All that running a model asks of the operating system beyond standard C. Each system has one file in this folder.
 * Paths are in UTF-8 on Windows. A call that fails sets errno. */
#ifndef HSB_BASE_SYSTEM_SYSTEM_H
#define HSB_BASE_SYSTEM_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

enum { PATH_SIZE = 4096 }; /* Linux's PATH_MAX */

/* Returns the seconds from an arbitrary start. The clock never runs backwards. */
double hsb_system_seconds(void);

/* Hints that the memory should lie in huge pages. Large matrices otherwise spend much of their time in page faults and
 * TLB misses. */
void hsb_prefer_huge_pages(char *memory, size_t byte_count);

void hsb_describe_errno(int error, size_t size, char *text);

/* Returns the length of a path up to and including its last separator. */
size_t hsb_folder_length(const char *path);

/* Returns a descriptor, or -1. It does not wait for the writer of a pipe. */
int hsb_open_to_read(const char *path);

/* Whether the path names a device, a pipe or a folder, which cannot be replaced but may be opened to write. */
bool hsb_is_special(const char *path);
FILE *hsb_open_special(const char *path);

/* Finds the file that writing to a path would reach through symbolic links. It need not exist. Fails if it is
 * read-only. */
bool hsb_find_writable(const char *path, char target[PATH_SIZE]);

/* Creates the file that is to take the place of `target`. Fails with EEXIST if there is one at the path. */
FILE *hsb_create_successor(const char *path, const char *target);

/* Waits until what a stream has flushed is on the disk. */
bool hsb_sync_file(FILE *stream);

/* Renames a file over another in its folder, all at once. */
bool hsb_replace_file(const char *path, const char *target);

void hsb_remove_file(const char *path);

#endif
