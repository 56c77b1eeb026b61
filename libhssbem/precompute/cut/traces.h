/* From the integrals of some fields over the outer triangles of a wound, to their values at its former vertices. */
#ifndef HSB_PRECOMPUTE_CUT_TRACES_H
#define HSB_PRECOMPUTE_CUT_TRACES_H

#include "precompute/cut/wound.h"

/* It sets the rows of the outer vertices, and leaves in `integrals` what their hat functions miss. Errors: MEMORY. */
hssbem_status hsb_fit_traces(const wound *cut, matrix integrals, matrix traces);

#endif
