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

/* The comparison ignores the case of letters. */
bool has_extension(const char *path, const char *extension);
bool names_a_mesh(const char *path);

/* A frame that is not part of a series has this number. */
#define ONLY_FRAME SIZE_MAX

/* Returns the path with a frame's number before its extension, as in swing_0012.vtk. The caller frees it. */
char *frame_path(const char *path, size_t frame);

/* For a .vtk name, writes NAME.vtk.series, from which ParaView takes the frames and their times. */
void write_series_index(const char *path, size_t frame_count, double seconds_apart);

#endif
