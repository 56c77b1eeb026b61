/* The closed surfaces that --inclusion, --cavity and --bone name, fitted into the organ as they come from a scan. */
#ifndef TOOLS_SEGMENTS_H
#define TOOLS_SEGMENTS_H

#include <hssbem.h>

#include "command.h"

/* A segment is one piece of an option's file. */
typedef struct segment {
    const given_option *option;
    hssbem_mesh *mesh;
    bool is_fitted;
} segment;

/* They are in the order of their options, and then of their files. */
typedef struct segment_list {
    size_t count;
    segment *items;
} segment_list;

/* Returns what follows the file's name and its comma in the value of an --inclusion. */
const char *material_of(const given_option *inclusion);

segment_list read_segments(const arguments *given);
void free_segments(segment_list *list);

/* Takes the closed surfaces that are also segments out of an organ's mesh, whose vertices keep their numbers. It takes
 * over the mesh, and the caller destroys the result. */
hssbem_mesh *without_segments(hssbem_mesh *scan, const segment_list *list);

/* Grows the organ around the inclusions that stick far out, and then trims the segments until none touches anything.
 * The organ is `prepared`, or the scan if that is NULL. The grown organ replaces `prepared`. */
void fit_segments(const arguments *given, const hssbem_mesh *scan, hssbem_mesh **prepared, segment_list *list);

#endif
