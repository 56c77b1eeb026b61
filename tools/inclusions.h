/* The inclusions and the cavities that the options of build name. */
#ifndef TOOLS_INCLUSIONS_H
#define TOOLS_INCLUSIONS_H

#include <hssbem.h>

#include "segments.h"

/* `poisson` is the ratio of an inclusion that states none. */
void add_inclusions(const arguments *given, const segment_list *segments, double metres, double poisson,
                    hssbem_builder *builder);

#endif
