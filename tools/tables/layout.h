/* Which column holds each value of a row, and what converts it. */
#ifndef TOOLS_TABLES_LAYOUT_H
#define TOOLS_TABLES_LAYOUT_H

#include "heading.h"

#define NO_COLUMN SIZE_MAX

enum { MAX_WIDTH = 6 };

typedef struct layout {
    size_t values[MAX_WIDTH];
    double factors[MAX_WIDTH];
    bool has_targets; /* A landmark's second vector is a place, and not a displacement. */
    /* Each of these may be NO_COLUMN. */
    size_t vertex;
    size_t label;
    size_t defined;
    size_t unit;
    size_t space;
} layout;

/* Refuses a heading that names something other than this kind of table. */
layout lay_out(const sheet *file, const heading *head, table_kind kind);

#endif
