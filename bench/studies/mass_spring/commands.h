/* What the program can do. */
#ifndef MASS_SPRING_COMMANDS_H
#define MASS_SPRING_COMMANDS_H

#include "common.h"

/* These write frames and tell how the object came to rest. It has `count` points along its longest side. */
void show_cloth(int count);
void show_cube(int count);
void show_mesh(const char *path, int count); /* A NULL path gives a crescent. */

/* These print tables, of the smaller sizes only if they are to be quick. */
void report_costs(bool is_quick);
void compare_beams(bool is_quick);

#endif
