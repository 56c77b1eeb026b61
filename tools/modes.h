/* The listing of a model's frequencies, which hssbem modes and hssbem info share. */
#ifndef TOOLS_MODES_H
#define TOOLS_MODES_H

#include <hssbem.h>

void print_frequencies(const hssbem_model *model);

#endif
