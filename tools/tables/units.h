/* The units that a file may state, and their sizes in the working coordinates. */
#ifndef TOOLS_TABLES_UNITS_H
#define TOOLS_TABLES_UNITS_H

#include <stdbool.h>
#include <stddef.h>

/* A length has only metres, a force only newtons, and a stiffness both. The rest are 0. */
typedef struct stated_unit {
    double newtons;
    double metres;
} stated_unit;

#define SLICER_UNIT ((stated_unit){0, 1e-3})

static inline bool is_stated(stated_unit unit)
{
    return unit.newtons > 0 || unit.metres > 0;
}

/* Returns the unit that these characters name, which is all zero if they name none. */
stated_unit find_unit(const char *text, size_t length);

/* Returns the factor into the working coordinates. Lengths stay as they are if the organ has no unit. */
double unit_factor(stated_unit unit);
/* Warns if the organ has no unit to convert to, or if markups may have been placed on a mesh in another unit. */
void point_out_unit(const char *path, stated_unit unit, bool is_from_slicer);

#endif
