/* The message of the last failure on each thread. */
#include "base/status.h"

#include <float.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MESSAGE_SIZE = 1024 }; /* a long path and a few sentences */

static const double largest_load = 1e100; /* a product of three stays finite */

static _Thread_local char message[MESSAGE_SIZE];

const char *hssbem_error_message(void)
{
    return message;
}

const char *hssbem_status_name(hssbem_status status)
{
    switch (status) { /* It has no default, so the compiler reports a status that is missing. */
    case HSSBEM_OK:
        return "HSSBEM_OK";
    case HSSBEM_ERROR_ARGUMENT:
        return "HSSBEM_ERROR_ARGUMENT";
    case HSSBEM_ERROR_MEMORY:
        return "HSSBEM_ERROR_MEMORY";
    case HSSBEM_ERROR_NOT_FOUND:
        return "HSSBEM_ERROR_NOT_FOUND";
    case HSSBEM_ERROR_CORRUPT:
        return "HSSBEM_ERROR_CORRUPT";
    case HSSBEM_ERROR_TOO_NEW:
        return "HSSBEM_ERROR_TOO_NEW";
    case HSSBEM_ERROR_BAD_MESH:
        return "HSSBEM_ERROR_BAD_MESH";
    case HSSBEM_ERROR_UNCONSTRAINED:
        return "HSSBEM_ERROR_UNCONSTRAINED";
    case HSSBEM_ERROR_CAPACITY:
        return "HSSBEM_ERROR_CAPACITY";
    case HSSBEM_ERROR_UNSUPPORTED:
        return "HSSBEM_ERROR_UNSUPPORTED";
    case HSSBEM_ERROR_CANCELLED:
        return "HSSBEM_ERROR_CANCELLED";
    case HSSBEM_ERROR_IO:
        return "HSSBEM_ERROR_IO";
    }
    return "unknown status";
}

void hsb_set_message(const char *format, ...)
{
    char text[MESSAGE_SIZE]; /* so that a message can quote the one before it */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(message, text, strlen(text) + 1);
}

static hssbem_status check_numbers(const char *name, size_t count, size_t width, const double *values, double largest)
{
    if (count > 0 && values == NULL) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the array that should hold each %s is NULL", name);
    }
    int is_bad = 0; /* a loop with no exit is vectorised */
    for (size_t i = 0; i < count * width; i++) {
        is_bad |= !(fabs(values[i]) <= largest);
    }
    for (size_t i = 0; is_bad; i++) {
        if (!(fabs(values[i]) <= largest)) {
            return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "%s %zu is %s", name, i / width,
                            isnan(values[i])   ? "NaN"
                            : isinf(values[i]) ? "infinite"
                                               : "too large: the limit is 1e100");
        }
    }
    return HSSBEM_OK;
}

hssbem_status hsb_check_finite(const char *name, size_t count, size_t width, const double *values)
{
    return check_numbers(name, count, width, values, DBL_MAX);
}

hssbem_status hsb_check_load(const char *name, size_t count, size_t width, const double *values)
{
    return check_numbers(name, count, width, values, largest_load);
}

hssbem_status hsb_check_positive(const char *name, double value)
{
    if (!(value >= 1e-100 && value <= 1e100)) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "%s is %g, but must be positive, from 1e-100 to 1e100", name, value);
    }
    return HSSBEM_OK;
}

hssbem_status hsb_check_indices(const char *name, size_t count, const uint32_t *indices, size_t limit)
{
    if (count > 0 && indices == NULL) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the array that should hold each %s index is NULL", name);
    }
    for (size_t i = 0; i < count; i++) {
        if (indices[i] >= limit) {
            return HSB_FAIL(HSSBEM_ERROR_ARGUMENT,
                            "%s index %u, at place %zu of the list, is out of range: there are %zu", name, indices[i],
                            i, limit);
        }
    }
    return HSSBEM_OK;
}
