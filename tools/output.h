/* Output files, which are replaced whole or not at all, and their names. */
#ifndef TOOLS_OUTPUT_H
#define TOOLS_OUTPUT_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* One at a time. It takes the place of the old file when it is closed, if all the writes have succeeded. */
__attribute__((returns_nonnull)) FILE *open_output(const char *path);
void close_output(FILE *stream, const char *path);

/* In either case. */
bool has_extension(const char *path, const char *extension);
bool names_a_mesh(const char *path);

/* The number of a frame that is not part of a series. */
#define ONLY_FRAME SIZE_MAX

/* The name with a frame's number before its extension, as in swing_0012.vtk. The caller frees it. */
char *frame_path(const char *path, size_t frame);

/* For a .vtk name, writes NAME.vtk.series, from which ParaView takes the frames and their times. */
void write_series_index(const char *path, size_t frame_count, double seconds_apart);

#endif
