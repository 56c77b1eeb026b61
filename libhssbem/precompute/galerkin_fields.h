/* The fields that an operator keeps beside its compliance: modes and load cases. */
#ifndef HSB_PRECOMPUTE_GALERKIN_FIELDS_H
#define HSB_PRECOMPUTE_GALERKIN_FIELDS_H

#include "model/galerkin.h"
#include "precompute/response.h"

typedef struct field_work {
    const part_job *job;
    const model_part *part;
    solid_response *response; /* its compliance is scaled already */
    const double *transforms; /* they scale the compliance: 3x3 for each point, by rows */
    matrix loads;             /* of the modes of vibration, not scaled, if the job has any */
    double *squares;          /* the squares of those modes' frequencies */
    galerkin_operator *made;
    arena *scratch;
    arena *owner;

    matrix shapes;  /* of the modes */
    matrix answers; /* to the load cases */
} field_work;

/* Finds all the fields, and takes the modes that are too soft for single precision out of the compliance.
 * Errors: MEMORY. */
hssbem_status hsb_find_fields(field_work *work);

/* The cells may not take more than all of a mode's compliance, or the remainder would be negative. Where errors have
 * made them, this shrinks their shapes, which are not scaled, along that mode. Errors: MEMORY, BAD_MESH. */
hssbem_status hsb_bound_cell_shapes(const field_work *work, matrix shapes);

/* Lays the fields out for the compliance, once that is packed. Errors: MEMORY. */
hssbem_status hsb_store_fields(const field_work *work);

/* Copies the columns of `from` into padded vectors that are interleaved. */
void hsb_interleave(const packed_hss *layout, matrix from, float *to);

#endif
