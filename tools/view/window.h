/* The window of hssbem view. */
#ifndef VIEW_WINDOW_H
#define VIEW_WINDOW_H

#include "tools/command.h"

/* Shows the window, and returns when the user closes it. */
void show_window(const arguments *given);

#endif
