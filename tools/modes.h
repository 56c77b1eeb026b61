/* A model's frequencies, which info shares. */
#ifndef TOOLS_MODES_H
#define TOOLS_MODES_H

#include <hssbem.h>

void print_frequencies(const hssbem_model *model);

#endif
