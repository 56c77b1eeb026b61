/* The displacement and the stress at points deep in a medium: Somigliana's identity between two bases of wavelets.
 *
 * The medium's mean stress and a rigid motion are first taken out of its state, in double precision, and are put back
 * at the end. So linear fields are exact, and a large swing adds no error. */
#ifndef HSB_FIELD_DEEP_FIELD_H
#define HSB_FIELD_DEEP_FIELD_H

#include "field/media.h"
#include "field/tensor.h"
#include "field/tiles.h"

enum { MAX_SAMPLES = 128 }; /* vertices; enough to tell the size of a field, and its rigid motion */

typedef struct deep_field {
    const medium *in;
    size_t count;
    const vec3 *points; /* in the medium's own coordinates */
    double negligible;  /* what one tile may leave out, beside the mean size of the field */

    wavelet_basis sources;
    const struct source_site *sites; /* for each slot that has a vertex */
    size_t sample_count;
    uint32_t samples[MAX_SAMPLES];
    rigid_modes sample_modes;
    float *columns;

    wavelet_basis targets;
    tile_matrix displacements;
    tile_matrix stresses;
} deep_field;

/* The field keeps pointers to the medium, to the points, of which there is at least one, and to itself.
 * Errors: MEMORY. */
hssbem_status hsb_deep_field_create(const medium *in, size_t count, const vec3 *points, double tolerance,
                                    bool with_stresses, arena *owner, deep_field *made);

/* These write the field at each point, for the medium's present state. `typical` is the mean norm of the stress at the
 * samples. Frame-safe. */
void hsb_deep_displacements(const deep_field *field, vec3 *displacements);
void hsb_deep_stresses(const deep_field *field, double typical, tensor *stresses);

#endif
