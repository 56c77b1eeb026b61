/* Stands in for the window where GLFW was not found. */
#include "tools/console.h"
#include "window.h"

void show_window(const arguments *given)
{
    fail(EXIT_OTHER,
         "cannot show %s: this hssbem was built without GLFW. Install GLFW 3.3 and OpenGL (libglfw3-dev and libgl-dev "
         "on Debian), run make distclean, and build again",
         given->input);
}
