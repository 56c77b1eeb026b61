/* Reads the control points of 3D Slicer's .mrk.json files. */
#include "listing.h"
#include "tools/console.h"

#ifdef HAVE_CJSON
#include <cJSON.h>
#include <math.h>
#include <string.h>

#include "cells.h"
#include "names.h"
#include "tools/input.h"

static const cJSON *member(const cJSON *object, const char *name)
{
    return cJSON_GetObjectItemCaseSensitive(object, name);
}

/* Returns `usual` for an item that is absent, and an empty text for one that is no text. */
static const char *text_of(const cJSON *item, const char *usual)
{
    return item == NULL ? usual : cJSON_IsString(item) ? item->valuestring : "";
}

static void add_control_point(const char *path, const cJSON *point, const double factors[3], listing *read)
{
    const size_t index = read->rows.row_count++;
    const cJSON *const position = member(point, "position");
    const char *const status = text_of(member(point, "positionStatus"), position != NULL ? "defined" : "undefined");
    const bool is_placed = strcmp(status, "defined") == 0;
    for (size_t k = 0; k < 3; k++) {
        /* An item that is no number gives NaN, and adding 0 takes the sign from a zero that was turned. */
        const double value = cJSON_GetNumberValue(cJSON_GetArrayItem(position, (int)k)) * factors[k] + 0.0;
        if (is_placed && (!isfinite(value) || !cJSON_IsArray(position) || cJSON_GetArraySize(position) != 3)) {
            fail(EXIT_FILE, "%s: the position of control point %zu is not three numbers", path, index + 1);
        }
        read->rows.values[3 * index + k] = is_placed ? value : (double)NAN;
    }
    const char *const label = text_of(member(point, "label"), "");
    if (*label != '\0') {
        read->labels[index] = copy_text(label, label + strlen(label));
        fold_to_ascii(read->labels[index]); /* It must match the same label in a table. */
    }
}

static void add_markup(const char *path, const cJSON *markup, listing *read)
{
    const char *const system = text_of(member(markup, "coordinateSystem"), "LPS");
    const hssbem_space space = find_space(system, strlen(system));
    if (space == HSSBEM_SPACE_UNKNOWN) {
        fail(EXIT_FILE, "%s: its coordinateSystem \"%.40s\" is neither RAS nor LPS", path, system);
    }
    const cJSON *const units = member(markup, "coordinateUnits"); /* a code, or a list that starts with one */
    const char *const code = text_of(cJSON_IsArray(units) ? units->child : units, "mm");
    const stated_unit unit = find_unit(code, strlen(code));
    if (unit.metres == 0 || unit.newtons > 0) {
        fail(EXIT_FILE, "%s: its coordinateUnits \"%.40s\" are no known unit of length", path, code);
    }
    point_out_unit(path, unit, true);
    const double across = must_turn(path, space) ? -unit_factor(unit) : unit_factor(unit);
    const cJSON *const points = member(markup, "controlPoints");
    for (const cJSON *point = points != NULL ? points->child : NULL; point != NULL; point = point->next) {
        add_control_point(path, point, (const double[]){across, across, unit_factor(unit)}, read);
    }
}

listing parse_markups(const char *path, const char *text)
{
    const char *end = text;
    cJSON *const root = cJSON_ParseWithOpts(text, &end, true);
    if (root == NULL) {
        size_t line = 1;
        for (; text < end; text++) {
            line += *text == '\n';
        }
        fail(EXIT_FILE, "%s: line %zu: it is not valid JSON", path, line);
    }
    const cJSON *const markups = member(root, "markups");
    if (!cJSON_IsArray(markups)) {
        fail(EXIT_FILE, "%s: it has no list of \"markups\", as 3D Slicer writes", path);
    }
    size_t count = 0;
    for (const cJSON *markup = markups->child; markup != NULL; markup = markup->next) {
        count += (size_t)cJSON_GetArraySize(member(markup, "controlPoints"));
    }
    listing read = {{0, NULL, ALLOCATE(3 * count, double)}, ALLOCATE(count, char *)};
    for (const cJSON *markup = markups->child; markup != NULL; markup = markup->next) {
        add_markup(path, markup, &read);
    }
    cJSON_Delete(root);
    return read;
}
#else
listing parse_markups(const char *path, const char *text)
{
    (void)text;
    fail(EXIT_FILE, "cannot read %s: this hssbem was built without cJSON; save the points as .fcsv or .csv", path);
}
#endif
