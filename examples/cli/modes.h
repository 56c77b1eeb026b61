/* A model's frequencies, which info shares. */
#ifndef CLI_MODES_H
#define CLI_MODES_H

#include <hssbem.h>

void print_frequencies(const hssbem_model *model);

#endif
