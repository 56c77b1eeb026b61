/* What stands above the rows of a table. */
#ifndef TOOLS_TABLES_HEADING_H
#define TOOLS_TABLES_HEADING_H

#include "cells.h"
#include "names.h"
#include "tools/table.h"

enum { MAX_COLUMNS = 256 }; /* Later columns are counted, but their names are not read. */

typedef struct heading {
    size_t line; /* Lines are counted from 1 here, and 0 means that no line names the columns. */
    char delimiter;
    size_t count;
    size_t name_count;
    column *columns;
    size_t first_row; /* the index of the line where the rows start */
    bool is_fcsv;
    /* Titles and comments state these, for columns that state none. */
    hssbem_space space;
    stated_unit length;
    stated_unit force;
    stated_unit stiffness;
} heading;

/* The caller frees `columns`. */
heading read_heading(const sheet *file, table_kind kind);

/* Finds the columns of the vector whose first axis is in `first`, and tells whether it has all three. */
bool find_vector(const heading *head, size_t first, size_t columns[3]);

/* Splits a row by the heading's delimiter, or by its own if it has another. */
cells split_row(const heading *head, const char *line);

#endif
