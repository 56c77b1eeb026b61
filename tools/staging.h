/* The files of a series wait in a hidden folder, and replace the old series only when the new one is whole. */
#ifndef TOOLS_STAGING_H
#define TOOLS_STAGING_H

/* Returns the path at which to write a file that is bound for `path`. The caller frees it. From the first call on, a
 * signal to stop takes effect only in stop_if_interrupted, and a failure discards all that is staged. */
char *staged_path(const char *path);

/* If a signal to stop has come, discards the staged files and dies of it. */
void stop_if_interrupted(void);

/* Moves all staged files into place. */
void publish_staged(void);

#endif
