/* Failing with a message. */
#ifndef HSB_BASE_STATUS_H
#define HSB_BASE_STATUS_H

#include <stddef.h>
#include <stdint.h>

#include "hssbem/status.h"

void hsb_set_message(const char *format, ...) __attribute__((format(printf, 1, 2), cold));

/* Sets this thread's message and yields the status. A macro, so that analysers see which status comes back. */
#define HSB_FAIL(status, ...) (hsb_set_message(__VA_ARGS__), (status))

/* Returns from a function that has nothing to clean up if the call fails. */
#define HSB_TRY(call)                                                                                                  \
    do {                                                                                                               \
        const hssbem_status tried_ = (call);                                                                           \
        if (tried_ != HSSBEM_OK) {                                                                                     \
            return tried_;                                                                                             \
        }                                                                                                              \
    } while (0)

/* Returns from a public call if an argument is NULL. */
#define HSB_REQUIRE(pointer)                                                                                           \
    do {                                                                                                               \
        if ((pointer) == NULL) {                                                                                       \
            return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "%s: %s is NULL", __func__, #pointer);                              \
        }                                                                                                              \
    } while (0)

/* Item i, of `width` values, in an array for results that the caller may have left NULL. */
#define HSB_ITEM(array, width, i) ((array) != NULL ? (array) + (size_t)(width) * (i) : NULL)

/* Refuses `count` items of `width` numbers each if they are NULL, NaN or infinite. `name` says what one item is. */
hssbem_status hsb_check_finite(const char *name, size_t count, size_t width, const double *values);
/* Refuses what hsb_check_finite does, and values beyond 1e100 too. It is for numbers that are multiplied together. */
hssbem_status hsb_check_load(const char *name, size_t count, size_t width, const double *values);

/* Refuses a number unless it lies between 1e-100 and 1e100, so that it can be multiplied and divided by. */
hssbem_status hsb_check_positive(const char *name, double value);

/* Refuses `count` indices if they are NULL, or if one is not below the limit. `name` says what they refer to. */
hssbem_status hsb_check_indices(const char *name, size_t count, const uint32_t *indices, size_t limit);

#endif
