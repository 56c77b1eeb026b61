/* What a target and libFuzzer ask of each other. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "hssbem.h"

/* NOLINTBEGIN(readability-identifier-naming) */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most_size, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most_size);
/* NOLINTEND(readability-identifier-naming) */

/* Makes a broken promise a crash, whose input libFuzzer keeps. */
#define EXPECT(holds)                                                                                                  \
    ((holds) ? (void)0 : (fprintf(stderr, "not so: %s (%s)\n", #holds, hssbem_error_message()), abort()))

#endif
