/* To be written. */
#include "grid.h"
