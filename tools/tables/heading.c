/* Tells titles, the heading and the rows apart, and reads the units and the space that titles state. */
#include "heading.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "listing.h"
#include "tools/console.h"
#include "tools/output.h"

#define FCSV_COLUMNS "id,x,y,z,ow,ox,oy,oz,vis,sel,lock,label,desc,associatedNodeID"
#define WORD_GAPS " \t\",;:=()[]#."

enum { MAX_TITLES = 1000 };                            /* A file with more lines of words above its rows is no table. */
enum { MAX_ID_LENGTH = sizeof "vtkOriginalPointIds" }; /* Longer text that speaks of vertices is a title. */

bool find_vector(const heading *head, size_t first, size_t columns[3])
{
    static const char *const orders[][3] = {{"x", "y", "z"}, {"rl", "ap", "si"}, {"0", "1", "2"}, {"1", "2", "3"}};
    const column *const names = head->columns;
    for (size_t o = 0; names[first].axis != 0 && o < sizeof orders / sizeof *orders; o++) {
        size_t found = 0;
        size_t repeats = 0; /* The second x belongs with the second y. */
        if (strchr(orders[o][0], names[first].axis) == NULL ||
            (isdigit((unsigned char)names[first].axis) && names[first].in_vector <= MEANS_UNKNOWN)) {
            continue;
        }
        for (size_t k = 0; k < 3; k++) {
            for (size_t c = 0, seen = 0; c < head->name_count; c++) {
                if (names[c].axis != 0 && strchr(orders[o][k], names[c].axis) != NULL &&
                    strcmp(names[c].stem, names[first].stem) == 0) {
                    repeats += k == 0 && c < first;
                    if (seen++ == repeats && (k > 0 || c == first)) {
                        columns[k] = c;
                        found++;
                    }
                }
            }
        }
        return found == 3;
    }
    return false;
}

static char delimiter_of(const heading *head, const char *line)
{
    const bool follows = head->line > 0 && head->delimiter != ' ' && strchr(line, head->delimiter) != NULL;
    return (char)(follows ? head->delimiter : guess_delimiter(line));
}

cells split_row(const heading *head, const char *line)
{
    cells row = split_cells(line, delimiter_of(head, line));
    if (row.delimiter == '\t' && (head->line == 0 || row.filled > head->count || row.count < head->count)) {
        free_cells(&row); /* The tabs only align the columns. */
        row = split_cells(line, ' ');
        row.delimiter = '\t';
    }
    return row;
}

/* Reads phrases such as "CoordinateSystem = RAS", "units: mm", "in LPS" and "(mN)". */
static void read_title(const char *path, const char *text, heading *head)
{
    const char *before = "";
    size_t before_length = 0;
    unsigned spaces = 0;
    head->is_fcsv |= strstr(text, "# Markups fiducial file") == text || strstr(text, "# Fiducial List file") == text;
    for (const char *word = text + strspn(text, WORD_GAPS); *word != '\0'; word += strspn(word, WORD_GAPS)) {
        const size_t length = strcspn(word, WORD_GAPS);
        hssbem_space space = find_space(word, length);
        if (is_among(before, before_length, " coordinatesystem ") && space == HSSBEM_SPACE_UNKNOWN) {
            if (!is_among(word, length, " 0 1 ")) {
                fail(EXIT_FILE, "%s: its CoordinateSystem is neither RAS nor LPS", path);
            }
            space = *word == '0' ? HSSBEM_SPACE_RAS : HSSBEM_SPACE_LPS;
        }
        spaces |= (unsigned)space;
        const bool is_bracketed = word > text && strchr("([", word[-1]) != NULL && strchr("),]", word[length]) != NULL;
        if (is_bracketed || is_among(before, before_length, " in unit units ")) {
            const stated_unit unit = find_unit(word, length);
            if (is_among(word, length, " px pixel pixels voxel voxels ijk ")) {
                warn("%s: its title says \"%.*s\", but its numbers are not taken for indices into an image", path,
                     (int)length, word);
            }
            if (is_stated(unit) && !is_among(word, length, " in ")) {
                *(unit.newtons == 0 ? &head->length : unit.metres == 0 ? &head->force : &head->stiffness) = unit;
            }
        }
        before = word;
        before_length = length;
        word += length;
    }
    if (spaces == (HSSBEM_SPACE_LPS | HSSBEM_SPACE_RAS)) {
        warn("%s: a line that names both RAS and LPS is ignored; state one as \"# CoordinateSystem = LPS\"", path);
    } else if (spaces != 0) {
        head->space = (hssbem_space)spaces;
    }
}

/* Between blanks, the unit in "x (mm)" or "x in mm" is no column of its own. */
static bool continues_name(const cells *names, size_t c)
{
    const char *const text = names->texts[c];
    return names->delimiter == ' ' && c > 0 &&
           (*text == '(' || *text == '[' || (strlen(text) > 1 && is_stated(find_unit(text, strlen(text)))) ||
            strcmp(names->texts[c - 1], "in") == 0 || strcspn(text, ")]") < strcspn(text, "(["));
}

static void read_names(const char *text, size_t line, heading *head)
{
    char own[MAX_NAME];
    char quantity[16];
    char unit[16];
    if (sscanf(text, " vertex, and its %15s along x, y and z in %15s", quantity, unit) == 2) { /* from write_table */
        snprintf(own, sizeof own, "vertex,%s x (%s),%s y,%s z", quantity, unit, quantity, quantity);
        text = own;
    }
    const char guessed = guess_delimiter(text);
    cells names = split_cells(text, (char)(guessed == ' ' && *text == '\t' ? '\t' : guessed));
    head->line = line;
    head->delimiter = names.delimiter;
    head->count = 0;
    for (size_t c = 0; c < names.filled;) {
        char name[MAX_NAME] = "";
        do {
            const size_t used = strlen(name);
            snprintf(name + used, sizeof name - used, "%s%s", used > 0 ? " " : "", names.texts[c++]);
        } while (c < names.filled && continues_name(&names, c));
        if ((*name != '\0' || c == 1 || names.delimiter != '\t') && head->count++ < MAX_COLUMNS) {
            head->columns[head->count - 1] = parse_name(name);
        }
    }
    head->name_count = head->count < MAX_COLUMNS ? head->count : MAX_COLUMNS;
    free_cells(&names);
}

/* Tells whether the names can only be a heading. The words of a title may by chance be as many as the columns. */
static bool is_plain_heading(const heading *head)
{
    size_t vertex_count = 0;
    size_t index_count = 0;
    for (size_t c = 0; c < head->name_count; c++) {
        size_t columns[3];
        if (find_vector(head, c, columns)) {
            return true;
        }
        const column *const name = &head->columns[c];
        vertex_count += (name->alone == MEANS_VERTEX || name->alone == MEANS_ID) && strlen(name->text) <= MAX_ID_LENGTH;
        index_count += name->alone == MEANS_INDEX;
    }
    return vertex_count > 0 && (head->delimiter != ' ' || head->count == 1 || index_count + 1 == head->count);
}

typedef enum line_kind { EMPTY_LINE, COMMENT, WORDS, WORDS_AND_NUMBERS, NUMBERS } line_kind;

/* Pandas heads columns that have no names with their numbers, after an empty cell for its index. */
static bool counts_columns(const cells *row)
{
    double value = 0;
    size_t c = 1;
    while (c < row->count && parse_cell(row->texts[c], &value) && value == (double)(c - 1) && row->texts[c][1] == 0) {
        c++;
    }
    return *row->texts[0] == '\0' && c > 1 && c == row->count;
}

static line_kind classify_line(const char *line, const heading *head)
{
    cells row = split_cells(line, delimiter_of(head, line));
    line_kind kind = row.has_error               ? NUMBERS
                     : row.filled > 0            ? WORDS
                     : strchr(line, '#') != NULL ? COMMENT
                                                 : EMPTY_LINE;
    size_t number_count = 0;
    size_t word_count = 0;
    for (size_t c = counts_columns(&row) ? row.filled : 0; c < row.filled; c++) {
        double value = 0;
        const char *const text = row.texts[c];
        const bool is_number = parse_cell(text, &value);
        number_count += is_number;
        word_count += !is_number && *text != '\0';
        if (kind == WORDS && (is_number || isdigit((unsigned char)text[strspn(text, "+-.")]))) {
            kind = WORDS_AND_NUMBERS;
        }
    }
    free_cells(&row);
    return number_count >= 3 || (number_count > 0 && word_count == 0) ? NUMBERS : kind;
}

/* Returns the names in a line such as "# columns = x,y,z". */
static const char *without_comment_sign(const char *line)
{
    const char *const start = line + strspn(line, " \t");
    if (*start != '#' && *start != '%' && strncmp(start, "//", 2) != 0) {
        return line;
    }
    const char *const text = start + strspn(start, "#%/ ");
    const char *const mark = text + strcspn(text, ":=,;\t");
    return (*mark == ':' && mark[1] == ' ') || *mark == '=' ? mark + 1 : text;
}

static bool is_dash(const char *text)
{
    return text[strspn(text, "([-])")] == '\0';
}

static stated_unit unit_in_cell(const char *text)
{
    text += strspn(text, "([");
    return find_unit(text, strcspn(text, ")]"));
}

/* Takes the units from a line under the heading, and tells whether that is all that it holds. */
static bool read_unit_line(const char *line, heading *head)
{
    cells row = split_row(head, line);
    const size_t skipped = row.delimiter == ' ' && row.count < head->count ? head->count - row.count : 0;
    bool has_units = false;
    bool has_words = false;
    for (size_t c = 0; c < row.filled; c++) {
        has_units |= is_stated(unit_in_cell(row.texts[c]));
        has_words |= !is_dash(row.texts[c]);
    }
    for (size_t c = 0; has_units && c < row.filled && c + skipped < head->name_count; c++) {
        const stated_unit unit = unit_in_cell(row.texts[c]);
        column *const name = &head->columns[c + skipped];
        name->unit = is_stated(unit) ? unit : name->unit;
        name->has_unknown_unit |= !is_stated(unit) && !is_dash(row.texts[c]);
    }
    free_cells(&row);
    return has_units || !has_words;
}

/* Tells whether the first row has a cell under each name. R gives the column of its rows' names none, and neither does
 * one who heads only the values of a vertex: that column is added. */
static bool fit_to_row(heading *head, const char *line, bool may_add, table_kind kind)
{
    cells row = split_row(head, line);
    const bool lacks_vertex = has_vertices(kind) && head->count == kind_width(kind);
    if (may_add && row.filled == head->count + 1 && head->count < MAX_COLUMNS &&
        (lacks_vertex || (row.starts_with_quote && (kind != VERTEX_TABLE || head->count == 1)))) {
        memmove(head->columns + 1, head->columns, head->count * sizeof *head->columns);
        head->columns[0] = (column){0};
        head->name_count = ++head->count;
    }
    const bool fits = row.filled <= head->count && head->count <= row.count;
    free_cells(&row);
    return fits;
}

/* Finds the last plain heading that is no comment, and the line where the rows start. A line with words and numbers is
 * a title only above such a heading: elsewhere it may be a row with a slip in it. */
static void find_rows(const sheet *file, heading *head)
{
    heading trial = {.columns = ALLOCATE(MAX_COLUMNS, column)};
    size_t doubtful = file->line_count;
    size_t title_count = 0;
    size_t l = 0;
    for (; l < file->line_count; l++) {
        const line_kind kind = classify_line(file->lines[l], head);
        if (kind == NUMBERS || (kind == WORDS_AND_NUMBERS && head->line > 0)) {
            break;
        }
        title_count += kind == WORDS;
        if (title_count > MAX_TITLES) {
            fail(EXIT_FILE, "%s: it starts with over %d lines of words, so it is no table", file->path, MAX_TITLES);
        }
        if (kind == WORDS) {
            read_names(without_comment_sign(file->lines[l]), l + 1, &trial);
        }
        if (kind == WORDS && is_plain_heading(&trial)) {
            read_names(without_comment_sign(file->lines[l]), l + 1, head);
            doubtful = file->line_count;
        } else if (kind == WORDS_AND_NUMBERS ||
                   (kind == WORDS && head->line > 0 && !read_unit_line(file->lines[l], head))) {
            doubtful = l < doubtful ? l : doubtful;
        }
    }
    head->first_row = l < doubtful ? l : doubtful;
    free(trial.columns);
}

/* Without a plain heading, takes the nearest line above the rows that fits them, or a comment that is a plain one. */
static void find_other_heading(const sheet *file, table_kind kind, heading *head)
{
    for (size_t l = head->first_row; l-- > 0;) {
        const line_kind role = classify_line(file->lines[l], &(heading){0});
        if (role == EMPTY_LINE) {
            continue;
        }
        read_names(without_comment_sign(file->lines[l]), l + 1, head);
        const bool is_plain = is_plain_heading(head);
        const bool may_name = role == WORDS && (head->delimiter != ' ' || kind != VERTEX_TABLE || head->count == 1);
        if ((is_plain && head->is_fcsv) ||
            ((is_plain || may_name) && fit_to_row(head, file->lines[head->first_row], is_plain, kind))) {
            return;
        }
        if (role == WORDS && kind == VERTEX_TABLE && head->count > 1 && !may_name &&
            fit_to_row(head, file->lines[head->first_row], false, kind)) {
            warn("%s: line %zu is taken for a title, and every number below it for a vertex", file->path, l + 1);
        }
    }
    head->line = 0;
    if (head->is_fcsv) {
        read_names(FCSV_COLUMNS, 1, head);
    }
}

heading read_heading(const sheet *file, table_kind kind)
{
    heading head = {.columns = ALLOCATE(MAX_COLUMNS, column), .is_fcsv = has_extension(file->path, ".fcsv")};
    find_rows(file, &head);
    const size_t plain_line = head.line;
    for (size_t l = 0; l < head.first_row; l++) {
        if (plain_line == 0 || l + 1 != plain_line) {
            read_title(file->path, file->lines[l], &head);
        }
    }
    if (head.first_row < file->line_count && plain_line > 0) {
        fit_to_row(&head, file->lines[head.first_row], true, kind);
    } else if (head.first_row < file->line_count) {
        find_other_heading(file, kind, &head);
    }
    if (head.is_fcsv && head.space == HSSBEM_SPACE_UNKNOWN) {
        head.space = HSSBEM_SPACE_RAS; /* Slicer wrote RAS before it named a space. */
    }
    return head;
}
