/* Recognises units by their symbols and names. */
#include "units.h"

#include <string.h>
#include <strings.h>

#include "tools/console.h"
#include "tools/input.h"

static stated_unit find_simple_unit(const char *text, size_t length)
{
    static const struct {
        const char *symbol, *name, *other_name;
        stated_unit unit;
    } units[] = {
        {"m", "metre", "meter", {0, 1}},
        {"cm", "centimetre", "centimeter", {0, 1e-2}},
        {"mm", "millimetre", "millimeter", {0, 1e-3}},
        {"um", "micrometre", "micrometer", {0, 1e-6}},
        {"um", "micron", "\xb5m", {0, 1e-6}}, /* Windows has its own byte for the micro sign. */
        {"in", "inch", "inche", {0, 0.0254}},
        {"N", "newton", "", {1, 0}},
        {"kN", "kilonewton", "", {1e3, 0}},
        {"cN", "centinewton", "", {1e-2, 0}},
        {"mN", "millinewton", "", {1e-3, 0}},
        {"uN", "micronewton", "\xb5N", {1e-6, 0}},
        {"gf", "", "", {9.80665e-3, 0}},
        {"kgf", "", "", {9.80665, 0}},
        {"lbf", "", "", {4.4482216152605, 0}},
    };
    if (length == 0 || (length == 2 && strncmp(text, "MN", length) == 0)) { /* This may be mega or milli. */
        return (stated_unit){0};
    }
    const size_t singular = length - (length > 3 && (text[length - 1] == 's' || text[length - 1] == 'S'));
    for (size_t u = 0; u < sizeof units / sizeof *units; u++) {
        const char *const spellings[] = {units[u].symbol, units[u].name, units[u].other_name};
        for (size_t s = 0; s < sizeof spellings / sizeof *spellings; s++) {
            if (strlen(spellings[s]) == singular && strncasecmp(text, spellings[s], singular) == 0) {
                return units[u].unit;
            }
        }
    }
    return (stated_unit){0};
}

stated_unit find_unit(const char *text, size_t length)
{
    static const char *const dividers[] = {"/", " / ", "_per_", " per ", "_"};
    for (size_t i = 0; i < length; i++) {
        for (size_t d = 0; d < sizeof dividers / sizeof *dividers; d++) {
            const size_t end = i + strlen(dividers[d]);
            if (end < length && strncasecmp(text + i, dividers[d], end - i) == 0) {
                const stated_unit ratio = {find_simple_unit(text, i).newtons,
                                           find_simple_unit(text + end, length - end).metres};
                return ratio.newtons > 0 && ratio.metres > 0 ? ratio : (stated_unit){0};
            }
        }
    }
    return find_simple_unit(text, length);
}

double unit_factor(stated_unit unit)
{
    const double metres = working_coordinates().metres;
    const double length = unit.metres > 0 && metres > 0 ? unit.metres / metres : 1;
    return unit.newtons > 0 ? unit.newtons / length : length;
}

void point_out_unit(const char *path, stated_unit unit, bool is_from_slicer)
{
    const double metres = working_coordinates().metres;
    if (unit.metres > 0 && metres == 0) {
        warn("%s has a unit of length, but the organ has none, so its lengths are taken as they stand", path);
    } else if (is_from_slicer && unit_factor(unit) != 1) {
        warn("%s is in units of %g mm, and is converted to the organ's of %g mm. That is wrong if its points were "
             "placed on the organ's mesh without scaling it",
             path, unit.metres / SLICER_UNIT.metres, metres / SLICER_UNIT.metres);
    }
}
