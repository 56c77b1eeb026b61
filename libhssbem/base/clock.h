/* Reading the monotonic clock. */
#ifndef HSB_BASE_CLOCK_H
#define HSB_BASE_CLOCK_H

#include "base/system/system.h"

/* Returns the seconds from an arbitrary start. The clock never runs backwards. */
static inline double clock_seconds(void)
{
    return hsb_system_seconds();
}

#endif
