/* Output files, which are replaced whole or not at all, and their names. */
#ifndef TOOLS_OUTPUT_H
#define TOOLS_OUTPUT_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Only one output may be open at a time. It replaces the old file when it is closed, if all the writes have
 * succeeded. */
__attribute__((returns_nonnull)) FILE *open_output(const char *path);
void close_output(FILE *stream, const char *path);

/* Removes what has been written of an output that is still open. */
void discard_draft(void);

/* Returns the part of a path after its folders. */
const char *file_name(const char *path);
/* Returns the path without links, dots and double slashes, if the file or its folder exists. The caller frees it. */
char *resolved_path(const char *path);

/* The comparison ignores the case of letters. An extension starts at the last dot, unless it is .nii.gz. */
bool has_extension(const char *path, const char *extension);
bool names_a_mesh(const char *path);

/* A frame that is not part of a series has this number. */
#define ONLY_FRAME SIZE_MAX

/* Returns the path with a frame's number before its extension, as in swing_0012.vtk. The caller frees it. */
char *frame_path(const char *path, size_t frame);

#endif
