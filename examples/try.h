/* The surgery example passes failures on with the same TRY as the hssbem command. */
#include "tools/try.h"
