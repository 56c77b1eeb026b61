/* The text of a table, as lines and cells. */
#ifndef TOOLS_TABLES_CELLS_H
#define TOOLS_TABLES_CELLS_H

#include <stdbool.h>
#include <stddef.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define DIGITS "0123456789"

typedef struct sheet {
    const char *path;
    size_t line_count;
    char **lines; /* They point into the text. */
} sheet;

typedef struct cells {
    char delimiter; /* A space stands for any run of blanks. */
    size_t count;   /* This includes the empty cells at the end, */
    size_t filled;  /* and this does not. */
    char **texts;   /* They have no quotes or blanks around them. */
    char *store;    /* The texts point into this. */
    bool starts_with_quote;
    bool has_open_quote;
    bool has_error; /* A spreadsheet's error, such as #N/A, stands where a comment could start. */
} cells;

/* Replaces the other forms of digits, letters, signs and spaces in UTF-8 by those of ASCII. */
void fold_to_ascii(char *text);
/* Folds the text and cuts it up. The caller frees `lines`. */
sheet split_lines(const char *path, char *text);

char guess_delimiter(const char *line);
cells split_cells(const char *line, char delimiter);
void free_cells(cells *row);

/* Tells whether the text is a decimal number, with a point or a comma. The value may be infinite or NaN. */
bool parse_cell(const char *text, double *value);

#endif
