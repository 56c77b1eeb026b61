/* How the programs in this folder fail. */
#ifndef TESTS_PORTS_REQUIRE_H
#define TESTS_PORTS_REQUIRE_H

#include <hssbem.h>
#include <stdio.h>
#include <stdlib.h>

static inline void require(int holds, const char *file, int line)
{
    if (!holds) {
        fprintf(stderr, "%s:%d failed. The last message was: %s\n", file, line, hssbem_error_message());
        exit(EXIT_FAILURE);
    }
}

#define REQUIRE(condition) require(condition, __FILE__, __LINE__)
#define REQUIRE_OK(call) REQUIRE((call) == HSSBEM_OK)

#endif
