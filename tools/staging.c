/* To be written. */
#include "staging.h"
