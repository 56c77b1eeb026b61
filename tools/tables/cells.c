/* Splits text into lines and cells, and reads the numbers in them. */
#include "cells.h"

#include <stdlib.h>
#include <string.h>

#include "tools/console.h"

#define BLANKS " \t"

enum { MAX_NUMBER_LENGTH = 400 }; /* Any double fits, even without an exponent. */

/* Returns the ASCII form of a code point, 0 if it is invisible, or -1 if it has none. */
static int ascii_form(unsigned code)
{
    static const struct {
        unsigned first, last;
        int ascii;
    } ranges[] = {
        {0xff01, 0xff5e, '!'}, {0x660, 0x669, '0'},   {0x6f0, 0x6f9, '0'},   {0x966, 0x96f, '0'}, /* digits */
        {0x2212, 0x2212, '-'}, {0x2013, 0x2013, '-'}, {0xb5, 0xb5, 'u'},     {0x3bc, 0x3bc, 'u'}, /* minus, micro */
        {0xa0, 0xa0, ' '},     {0x202f, 0x202f, ' '}, {0x3000, 0x3000, ' '}, {0x394, 0x394, 'd'}, /* spaces, delta */
        {0xfeff, 0xfeff, 0},   {0x200b, 0x200b, 0},
    };
    for (size_t r = 0; r < sizeof ranges / sizeof *ranges; r++) {
        if (code >= ranges[r].first && code <= ranges[r].last) {
            return ranges[r].ascii + (int)(code - ranges[r].first);
        }
    }
    return -1;
}

void fold_to_ascii(char *text)
{
    for (const unsigned char *from = (unsigned char *)text; *from != '\0';) {
        const size_t length = *from >> 5 == 6 ? 2 : *from >> 4 == 14 ? 3 : 0;
        unsigned code = *from & 0x1fU;
        size_t taken = 1;
        for (; taken < length && from[taken] >> 6 == 2; taken++) {
            code = code << 6 | (from[taken] & 0x3fU);
        }
        const int ascii = taken == length ? ascii_form(code) : -1;
        if (ascii != 0) {
            *text++ = (char)(ascii > 0 ? ascii : *from);
        }
        from += ascii >= 0 ? length : 1;
    }
    *text = '\0';
}

sheet split_lines(const char *path, char *text)
{
    fold_to_ascii(text);
    size_t most = 1;
    for (const char *at = text; *at != '\0'; at++) {
        most += *at == '\n' || *at == '\r';
    }
    sheet file = {path, 0, ALLOCATE(most, char *)};
    while (*text != '\0') {
        file.lines[file.line_count++] = text;
        char *const end = text + strcspn(text, "\r\n");
        text = end + (*end == '\r');
        text += *text == '\n';
        *end = '\0';
    }
    return file;
}

char guess_delimiter(const char *line)
{
    bool is_quoted = false;
    char found = ' ';
    line += strspn(line, " ");
    for (const char *at = line; *at != '\0' && (is_quoted || *at != '#'); at++) {
        is_quoted ^= *at == '"';
        if (is_quoted) {
            continue;
        }
        if (*at == ';' || *at == '|') {
            return *at;
        }
        if (*at == ',' && found == ' ') {
            found = ',';
        } else if (*at == '\t') {
            /* Tabs beside commas, or at the ends of a line that has commas, only align it. */
            const char *const next = at + strspn(at, BLANKS);
            const bool aligns = at == line || at[-1] == ',' || strchr(",#", *next) != NULL;
            found = (char)(aligns ? found : '\t');
            at = next - 1;
        }
    }
    return found;
}

bool parse_cell(const char *text, double *value)
{
    char copy[MAX_NUMBER_LENGTH];
    const size_t length = strlen(text);
    if (length == 0 || length >= sizeof copy || strpbrk(text, "xX") != NULL) {
        return false;
    }
    memcpy(copy, text, length + 1);
    char *end = strchr(copy, ',');
    if (end != NULL) {
        *end = '.';
    }
    *value = strtod(copy, &end);
    return *end == '\0';
}

static bool is_spreadsheet_error(const char *text)
{
    const size_t length = 1 + strspn(text + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
    return strncmp(text, "#N/A", strlen("#N/A")) == 0 || (length > 1 && (text[length] == '!' || text[length] == '?'));
}

/* Copies what stands between quotes, in which two quotes are one. Returns the text after them. */
static const char *copy_quoted(const char *at, char **to, cells *row)
{
    for (at++; *at != '\0' && (*at != '"' || at[1] == '"'); at++) {
        at += *at == '"';
        *(*to)++ = *at;
    }
    row->has_open_quote |= *at == '\0';
    return at + (*at != '\0');
}

/* A label such as "tip #2" or "#2" keeps its sign. */
static bool starts_comment(const char *line, const char *at, const cells *row, const char *cell)
{
    if (row->delimiter == ' ' || at == line || strchr(at, row->delimiter) == NULL) {
        return true;
    }
    return *cell == '\0' ? at[1] == ' ' : cell[strspn(cell, DIGITS BLANKS "+-.,eE")] == '\0';
}

cells split_cells(const char *line, char delimiter)
{
    const size_t length = strlen(line);
    cells row = {.delimiter = delimiter, .texts = ALLOCATE(length + 2, char *), .store = ALLOCATE(length + 2, char)};
    const char *const padding = delimiter == '\t' ? " " : BLANKS;
    const char *const ends = delimiter == ' ' ? BLANKS : (const char[]){delimiter, '\0'};
    char *to = row.store;
    line += strspn(line, padding);
    row.starts_with_quote = *line == '"';
    for (const char *at = line;; at++) {
        char *cell = to;
        at += strspn(at, padding);
        at = *at == '"' ? copy_quoted(at, &to, &row) : at;
        bool is_label = false;
        while (strchr(ends, *at) == NULL && (*at != '#' || is_label || !starts_comment(line, at, &row, cell))) {
            is_label |= *at == '#';
            *to++ = *at++;
        }
        while (to > cell && (to[-1] == ' ' || to[-1] == '\t')) {
            *--to = '\0';
        }
        to++;
        cell += strspn(cell, BLANKS);
        row.texts[row.count++] = cell;
        row.filled = *cell != '\0' ? row.count : row.filled;
        if (*at == '\0' || *at == '#') {
            row.has_error = *at == '#' && is_spreadsheet_error(at);
            row.count = delimiter == ' ' ? row.filled : row.count;
            return row;
        }
    }
}

void free_cells(cells *row)
{
    free((void *)row->texts);
    free(row->store);
}
