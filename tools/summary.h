/* What solve says of a frame. */
#ifndef TOOLS_SUMMARY_H
#define TOOLS_SUMMARY_H

#include "fields.h"
#include "simulation.h"

/* A line for a frame of a series, and the forces and warnings of one that is summed up. */
void print_frame(const arguments *given, const frame *now, const field_set *on_nodes);

/* The largest displacement and, if the fields have it, stress. `item` is what their vertices are called. */
void print_largest(const field_set *fields, const char *indent, const char *item, const hssbem_model *model);

/* After the last frame of a series, the index of the files with this name. */
void write_index(const char *path, const frame *now);

#endif
