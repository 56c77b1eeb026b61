/* The time. */
#ifndef HSB_BASE_CLOCK_H
#define HSB_BASE_CLOCK_H

#include "base/system/system.h"

/* Seconds from an arbitrary start. It never runs backwards. */
static inline double clock_seconds(void)
{
    return hsb_system_seconds();
}

#endif
