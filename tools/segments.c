/* To be written. */
#include "segments.h"
