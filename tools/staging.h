/* The files of a series wait in a hidden folder, and replace the old series only when the new one is whole. */
#ifndef TOOLS_STAGING_H
#define TOOLS_STAGING_H

#include <stddef.h>

/* Returns the path at which to write a frame, or `path` itself for ONLY_FRAME. The caller frees it. Once a frame is
 * staged, a signal to stop takes effect only in stop_if_interrupted, and a failure discards all that is staged. */
char *path_to_write(const char *path, size_t frame);

/* For a .vtk name, stages NAME.vtk.series, from which ParaView takes the frames and their times. */
void write_series_index(const char *path, size_t frame_count, double seconds_apart);

/* If a signal to stop has come, discards the staged files and dies of it. */
void stop_if_interrupted(void);

/* Moves all staged files into place. */
void publish_staged(void);

#endif
