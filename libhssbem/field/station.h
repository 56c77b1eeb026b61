/* The subdomain probes. Each holds the points of a probe that lie in one medium. */
#ifndef HSB_FIELD_STATION_H
#define HSB_FIELD_STATION_H

#include "field/deep_field.h"
#include "field/location.h"
#include "field/recovery.h"

typedef struct station {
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
} station;

/* Sets the members after the first three. `locations` has all points of the probe. Errors: MEMORY. */
hssbem_status hsb_station_fill(const hssbem_model *model, const location *locations, bool with_stresses, arena *owner,
                               station *made);

/* These write the entries of the subdomain probe's points in an array for the whole probe, in world coordinates, for
 * the medium's present state. Frame-safe. */
void hsb_station_displacements(const station *at, double *xyz);
void hsb_station_stresses(const station *at, double *stresses);
void hsb_station_strains(const station *at, double *strains);

#endif
