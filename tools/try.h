/* Passing a failed status on to the caller. */
#ifndef TOOLS_TRY_H
#define TOOLS_TRY_H

#include <hssbem.h>

#define TRY(call)                                                                                                      \
    do {                                                                                                               \
        const hssbem_status tried = (call);                                                                            \
        if (tried != HSSBEM_OK) {                                                                                      \
            return tried;                                                                                              \
        }                                                                                                              \
    } while (0)

#endif
