/* Chooses the columns that a kind of table needs, by their names. */
#include "layout.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "listing.h"
#include "tools/console.h"
#include "tools/input.h"

typedef struct chooser {
    const char *path;
    const heading *head;
    table_kind kind;
    bool is_taken[MAX_COLUMNS]; /* The column belongs to a vector, or has been chosen. */
    size_t guessed;             /* This is a column that was chosen though its name does not say what it holds. */
    size_t vector_count;
    size_t vectors[MAX_COLUMNS / 3][3];
} chooser;

static _Noreturn void refuse_heading(const chooser *from, const char *reason, size_t about)
{
    fail(EXIT_FILE, "%s: line %zu: the heading %s%s%s%s, and this option takes %s", from->path, from->head->line,
         reason, about != NO_COLUMN ? " (\"" : "", about != NO_COLUMN ? from->head->columns[about].text : "",
         about != NO_COLUMN ? "\")" : "", kind_content(from->kind));
}

static _Noreturn void refuse_meaning(const chooser *from, meaning found, size_t about)
{
    static const char *const reasons[] = {
        [MEANS_PLACE] = "names places", [MEANS_TARGET] = "names places",
        [MEANS_FACE] = "names faces",   [MEANS_DISPLACEMENT] = "names displacements",
        [MEANS_FORCE] = "names forces", [MEANS_OTHER] = "names another quantity",
    };
    refuse_heading(from, reasons[found] != NULL ? reasons[found] : "does not name the columns that are needed", about);
}

/* Takes the free column of a meaning. Of several, it takes the first, unless there must be only one. */
static size_t take_column(chooser *from, meaning wanted, bool must_be_alone)
{
    size_t found = NO_COLUMN;
    for (size_t c = 0; c < from->head->name_count; c++) {
        if (!from->is_taken[c] && from->head->columns[c].alone == wanted) {
            if (found != NO_COLUMN && must_be_alone) {
                refuse_heading(from, "has two columns that could be meant", c);
            }
            found = found == NO_COLUMN ? c : found;
        }
    }
    if (found != NO_COLUMN) {
        from->is_taken[found] = true;
    }
    return found;
}

/* Takes the vector of the first of these meanings that there is one of. The list ends with MEANS_OTHER. */
static bool take_vector(chooser *from, const meaning *wanted, size_t *columns)
{
    for (; *wanted != MEANS_OTHER; wanted++) {
        size_t *found = NULL;
        for (size_t v = 0; v < from->vector_count; v++) {
            const size_t first = from->vectors[v][0];
            if (first != NO_COLUMN && from->head->columns[first].in_vector == *wanted) {
                if (found != NULL) {
                    refuse_heading(from, "has two sets of columns that could be meant", first);
                }
                found = from->vectors[v];
            }
        }
        if (found != NULL) {
            memcpy(columns, found, sizeof *from->vectors);
            from->guessed = *wanted == MEANS_UNKNOWN ? *found : from->guessed;
            *found = NO_COLUMN;
            return true;
        }
    }
    return false;
}

/* Takes free columns in their order, if their names say nothing against it. */
static void take_in_order(chooser *from, meaning wanted, size_t count, size_t *columns)
{
    size_t found = 0;
    bool is_named = false;
    for (size_t c = 0; c < from->head->name_count && found < count; c++) {
        const column *const name = &from->head->columns[c];
        if (from->is_taken[c] || name->alone == MEANS_NOTHING) {
            continue;
        }
        const bool is_number = isdigit((unsigned char)name->axis) && *name->stem == '\0';
        /* An axis outside a whole vector tells of other columns, as does the g of a colour. R counts X1, X2, X3. */
        const bool is_counted = name->axis == 'x' && *name->stem == (char)('1' + found);
        const bool has_axis = (name->axis >= 'x' && !is_counted) || strcasecmp(name->text, "g") == 0;
        if (has_axis || (name->alone > MEANS_TARGET && name->alone != wanted && !is_number)) {
            refuse_meaning(from, has_axis ? MEANS_UNKNOWN : name->alone, c);
        }
        is_named |= name->alone == wanted || is_number || is_counted;
        from->is_taken[c] = true;
        columns[found++] = c;
    }
    if (found < count) {
        refuse_meaning(from, MEANS_UNKNOWN, NO_COLUMN);
    }
    from->guessed = is_named ? from->guessed : columns[0];
}

static size_t count_free(const chooser *from)
{
    size_t count = 0;
    for (size_t c = 0; c < from->head->name_count; c++) {
        count += !from->is_taken[c] && from->head->columns[c].alone != MEANS_NOTHING;
    }
    return count;
}

/* `spare` columns that are still free are needed for values. An index counts rows if another column can be meant. */
static size_t take_vertex(chooser *from, size_t spare)
{
    size_t vertex = take_column(from, MEANS_VERTEX, true);
    vertex = vertex != NO_COLUMN ? vertex : take_column(from, MEANS_ID, true);
    const size_t index = take_column(from, MEANS_INDEX, false);
    if (vertex != NO_COLUMN) {
        return vertex;
    }
    const bool is_unnamed =
        index == NO_COLUMN || strncmp(from->head->columns[index].text, "Unnamed", strlen("Unnamed")) == 0;
    if (count_free(from) == spare + 1 && is_unnamed) {
        take_in_order(from, MEANS_LABEL, 1, &vertex);
    } else if (count_free(from) == spare) {
        vertex = index != NO_COLUMN || from->kind == VERTEX_TABLE ? index : take_column(from, MEANS_NOTHING, true);
    }
    if (vertex == NO_COLUMN) {
        refuse_heading(from, "names no column of vertices", NO_COLUMN);
    }
    return vertex;
}

static void check_vertex_column(chooser *from, size_t vertex)
{
    const char *const name = from->head->columns[vertex].text;
    if (strchr(name, '1') != NULL && (strstr(name, "based") != NULL || strstr(name, "from") != NULL)) {
        refuse_heading(from, "counts vertices from 1 and not from 0", vertex);
    }
    /* Another column may flag the rows that are meant. */
    const size_t other = from->kind == VERTEX_TABLE ? take_column(from, MEANS_UNKNOWN, false) : NO_COLUMN;
    if (other != NO_COLUMN) {
        warn("%s: the column \"%s\" is ignored, and the vertex of every row is taken", from->path,
             from->head->columns[other].text);
    }
}

static void take_values(chooser *from, layout *chosen)
{
    static const meaning places[] = {MEANS_NOTHING, MEANS_PLACE, MEANS_UNKNOWN, MEANS_TARGET, MEANS_OTHER};
    static const meaning forces[] = {MEANS_FORCE, MEANS_UNKNOWN, MEANS_OTHER};
    static const meaning displacements[] = {MEANS_DISPLACEMENT, MEANS_UNKNOWN, MEANS_OTHER};
    const table_kind kind = from->kind;
    const meaning *const wanted = !has_vertices(kind) ? places : kind == FORCE_TABLE ? forces : displacements;
    size_t *const vector = chosen->values + (kind == SPRING_TABLE);
    if (from->vector_count == 0) {
        take_in_order(from, *wanted, 3, vector);
    } else if (!take_vector(from, wanted, vector) &&
               /* Beside another vector, a bare x, y and z are the place of the vertex. */
               (from->vector_count > 1 || !take_vector(from, (const meaning[]){MEANS_NOTHING, MEANS_OTHER}, vector))) {
        const size_t last = from->vectors[from->vector_count - 1][0];
        refuse_meaning(from, from->head->columns[last].in_vector, last);
    }
    if (kind == LANDMARK_TABLE && from->vector_count <= 1) {
        take_in_order(from, MEANS_DISPLACEMENT, 3, vector + 3);
    } else if (kind == LANDMARK_TABLE &&
               !take_vector(from, (const meaning[]){MEANS_DISPLACEMENT, MEANS_OTHER}, vector + 3)) {
        chosen->has_targets = take_vector(from, (const meaning[]){MEANS_TARGET, MEANS_OTHER}, vector + 3);
        if (!chosen->has_targets) {
            refuse_heading(from, "names neither displacements nor targets", NO_COLUMN);
        }
        const column *const target = &from->head->columns[vector[3]];
        if (strlen(target->stem) == 1) { /* A t may also stand for a translation, and a 2 for anything. */
            warn("%s: \"%s\" is taken for a target, and not for a displacement; name it target_x or dx to be sure",
                 from->path, target->text);
        }
    }
    if (from->vector_count <= (kind == LANDMARK_TABLE) && count_free(from) > 0) {
        refuse_meaning(from, MEANS_UNKNOWN, NO_COLUMN);
    }
}

static void choose_columns(chooser *from, layout *chosen)
{
    const heading *const head = from->head;
    for (size_t c = 0; c < head->name_count; c++) {
        size_t found[3];
        if (find_vector(head, c, found) && !from->is_taken[c] && !from->is_taken[found[1]] &&
            !from->is_taken[found[2]]) {
            memcpy(from->vectors[from->vector_count++], found, sizeof found);
            from->is_taken[c] = from->is_taken[found[1]] = from->is_taken[found[2]] = true;
        }
    }
    chosen->unit = take_column(from, MEANS_UNIT, true);
    chosen->space = take_column(from, MEANS_SPACE, true);
    if (has_vertices(from->kind)) {
        const size_t stiffness = from->kind == SPRING_TABLE ? take_column(from, MEANS_STIFFNESS, true) : NO_COLUMN;
        const bool lacks_stiffness = from->kind == SPRING_TABLE && stiffness == NO_COLUMN;
        const bool lacks_vector = from->kind != VERTEX_TABLE && from->vector_count == 0;
        chosen->vertex = take_vertex(from, (size_t)lacks_stiffness + 3 * (size_t)lacks_vector);
        check_vertex_column(from, chosen->vertex);
        take_column(from, MEANS_LABEL, false);
        chosen->values[0] = stiffness;
        if (lacks_stiffness) {
            take_in_order(from, MEANS_STIFFNESS, 1, chosen->values);
        }
    } else {
        static const meaning labels[] = {MEANS_VERTEX, MEANS_ID, MEANS_LABEL}; /* The last is the best. */
        for (size_t k = 0; k < sizeof labels / sizeof *labels; k++) {
            const size_t found = take_column(from, labels[k], false);
            chosen->label = found != NO_COLUMN ? found : chosen->label;
        }
        take_column(from, MEANS_INDEX, false);
        chosen->defined = take_column(from, MEANS_DEFINED, false);
        if (chosen->label == NO_COLUMN && from->vector_count > 0) {
            chosen->label = take_column(from, MEANS_PLACE, false);
        }
    }
    if (from->kind != VERTEX_TABLE) {
        take_values(from, chosen);
    }
    if (from->guessed != NO_COLUMN) {
        warn("%s: line %zu: the name \"%s\" is not known, and the table is taken to hold %s", from->path, head->line,
             head->columns[from->guessed].text, kind_content(from->kind));
    }
}

/* A column of units or of spaces states them for the whole table, so its first row stands for a title. */
static void read_stating_columns(const sheet *file, const chooser *from, const layout *chosen, heading *stated)
{
    cells row = split_row(from->head, file->lines[from->head->first_row]);
    if (chosen->unit < row.filled) {
        const stated_unit unit = find_unit(row.texts[chosen->unit], strlen(row.texts[chosen->unit]));
        if (!is_stated(unit)) {
            refuse_heading(from, "has a column with a unit that is not known", chosen->unit);
        }
        stated->length = stated->force = unit;
    }
    if (chosen->space < row.filled) {
        stated->space = find_space(row.texts[chosen->space], strlen(row.texts[chosen->space]));
        if (stated->space == HSSBEM_SPACE_UNKNOWN) {
            refuse_heading(from, "has a column with a space that is neither RAS nor LPS", chosen->space);
        }
    }
    free_cells(&row);
}

/* Sets the factors of columns that hold one quantity. A unit that one of them states holds for the others, and
 * `usual` holds if none does. Returns the unit of the last. */
static stated_unit convert_units(const chooser *from, const size_t *columns, size_t count, stated_unit like,
                                 stated_unit usual, double *factors)
{
    const column *const names = from->head->line > 0 ? from->head->columns : NULL;
    for (size_t k = 0; names != NULL && k < count; k++) {
        usual = is_stated(names[columns[k]].unit) ? names[columns[k]].unit : usual;
    }
    for (size_t k = 0; k < count; k++) {
        const stated_unit unit = names != NULL && is_stated(names[columns[k]].unit) ? names[columns[k]].unit : usual;
        if (names != NULL && names[columns[k]].has_unknown_unit) {
            refuse_heading(from, "has a unit that is not known", columns[k]);
        }
        if (is_stated(unit) && ((unit.metres > 0) != (like.metres > 0) || (unit.newtons > 0) != (like.newtons > 0))) {
            refuse_heading(from, "has the unit of another quantity", columns[k]);
        }
        factors[k] = unit_factor(unit);
    }
    return usual;
}

/* Returns the space of a vector's columns, and changes the signs of any that run against it, as in l, a, s. */
static hssbem_space orient(const heading *head, const size_t *columns, hssbem_space usual, double *factors)
{
    if (head->line == 0) {
        return usual;
    }
    const column *const x = &head->columns[columns[0]];
    const column *const y = &head->columns[columns[1]];
    const column *const z = &head->columns[columns[2]];
    if ((x->axis == 'r' || x->axis == 'l') && (y->axis == 'a' || y->axis == 'p')) {
        factors[1] *= (x->axis == 'r') == (y->axis == 'a') ? 1 : -1;
        factors[2] *= z->axis == 'i' ? -1 : 1;
        return x->axis == 'r' ? HSSBEM_SPACE_RAS : HSSBEM_SPACE_LPS;
    }
    return x->space != HSSBEM_SPACE_UNKNOWN ? x->space : z->space != HSSBEM_SPACE_UNKNOWN ? z->space : usual;
}

static void convert(const chooser *from, const heading *stated, layout *chosen)
{
    const table_kind kind = from->kind;
    const bool is_from_slicer = !is_stated(stated->length) && (stated->is_fcsv || chosen->defined != NO_COLUMN);
    const stated_unit like = {kind == FORCE_TABLE, kind != FORCE_TABLE};
    stated_unit unit = kind == FORCE_TABLE ? stated->force : is_from_slicer ? SLICER_UNIT : stated->length;
    hssbem_space space = stated->space;
    if (kind == SPRING_TABLE) {
        convert_units(from, chosen->values, 1, (stated_unit){1, 1}, stated->stiffness, chosen->factors);
    }
    /* A landmark's second vector follows its first, unless it states a unit or a space of its own. */
    bool turns = false;
    for (size_t k = kind == SPRING_TABLE, first = k; k < kind_width(kind); k += 3) {
        const hssbem_space before = k == first ? HSSBEM_SPACE_UNKNOWN : space;
        unit = convert_units(from, chosen->values + k, 3, like, unit, chosen->factors + k);
        space = orient(from->head, chosen->values + k, space, chosen->factors + k);
        turns = space != before ? must_turn(from->path, space) : turns;
        chosen->factors[k] *= turns ? -1 : 1;
        chosen->factors[k + 1] *= turns ? -1 : 1;
    }
    point_out_unit(from->path, unit, is_from_slicer);
}

layout lay_out(const sheet *file, const heading *head, table_kind kind)
{
    chooser from = {.path = file->path, .head = head, .kind = kind, .guessed = NO_COLUMN};
    heading stated = *head;
    layout chosen = {.vertex = has_vertices(kind) ? 0 : NO_COLUMN,
                     .label = NO_COLUMN,
                     .defined = NO_COLUMN,
                     .unit = NO_COLUMN,
                     .space = NO_COLUMN};
    for (size_t k = 0; k < kind_width(kind); k++) {
        chosen.values[k] = k + has_vertices(kind);
    }
    if (head->line > 0) {
        choose_columns(&from, &chosen);
    }
    if (kind != VERTEX_TABLE) {
        read_stating_columns(file, &from, &chosen, &stated);
        convert(&from, &stated, &chosen);
    }
    return chosen;
}
