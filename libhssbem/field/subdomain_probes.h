/* The subdomain probes. Each holds the points of a probe that lie in one medium. */
#ifndef HSB_FIELD_SUBDOMAIN_PROBES_H
#define HSB_FIELD_SUBDOMAIN_PROBES_H

#include "field/deep_field.h"
#include "field/location.h"
#include "field/recovery.h"

typedef struct subdomain_probe {
    const medium *in;
    size_t count;
    const uint32_t *points; /* their numbers in the probe */
    const model_part *part;
    struct point_blend *blends;
    struct point_seat *seats;
    deep_field deep;
    vec3 *deep_displacements; /* these have a zero at the end, for the points that need no deep one */
    tensor *deep_stresses;
    recovery fits;
    bool *is_corner; /* for each vertex */
    tensor *vertex_stresses;
} subdomain_probe;

/* Sets the members after the first three. `locations` has all points of the probe. Errors: MEMORY. */
hssbem_status hsb_subdomain_fill(const media *all, const location *locations, bool with_stresses, arena *owner,
                                 subdomain_probe *made);

/* These write the entries of the subdomain probe's points in an array for the whole probe, in world coordinates, for
 * the medium's present state. Frame-safe. */
void hsb_subdomain_displacements(const subdomain_probe *at, double *xyz);
void hsb_subdomain_stresses(const subdomain_probe *at, double *stresses);
void hsb_subdomain_strains(const subdomain_probe *at, double *strains);

#endif
