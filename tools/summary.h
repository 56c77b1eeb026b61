/* What solve says of a frame. */
#ifndef TOOLS_SUMMARY_H
#define TOOLS_SUMMARY_H

#include "fields.h"
#include "simulation.h"

/* Prints a line for a frame of a series, and the forces and warnings of a frame that is summed up. */
void print_frame(const arguments *given, const frame *now, const field_set *on_nodes);

/* Prints the largest displacement and, if the fields have it, stress. `item` is what their vertices are called. */
void print_largest(const field_set *fields, const char *indent, const char *item, const hssbem_model *model);

/* Writes the index of the files with this name, if the frame is the last of a series. */
void write_index(const char *path, const frame *now);

#endif
