/* The fields in free space of the forces on a wound's probes. */
#ifndef HSB_PRECOMPUTE_CUT_PROBE_FIELDS_H
#define HSB_PRECOMPUTE_CUT_PROBE_FIELDS_H

#include "base/matrix.h"
#include "precompute/cut/wound.h"

/* Adds them at the samples of some vertices, of which the last are the probes. Errors: MEMORY. */
hssbem_status hsb_add_probe_fields(const wound *cut, size_t count, const uint32_t *vertices, const vec3 *samples,
                                   matrix fields);

#endif
