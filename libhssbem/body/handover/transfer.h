/* A transfer takes what is known on the points of a model to those of one that was cut from it. */
#ifndef HSB_BODY_HANDOVER_TRANSFER_H
#define HSB_BODY_HANDOVER_TRANSFER_H

#include "base/groups.h"
#include "model/model.h"

/* A weighted mean of three points. */
typedef struct point_mean {
    uint32_t points[3];
    double weights[3];
} point_mean;

typedef struct model_transfer {
    const hssbem_model *former;
    const hssbem_model *cut;
    const uint32_t *points; /* Each former point has become one of these. */

    /* These have one for each point of the cut model. */
    const point_mean *sources; /* The former points that it lies between or, from inside, is nearest to. */
    const uint32_t *places; /* If it was inside the material, the place that it shares with its copies, or HSB_NONE. */

    const point_mean *chord_ends; /* Each such place is the sum of as many of these as any other. */
    groups share_corners; /* For each former point, the corners 3 t + k of all shares t of the triangles that it had. */
} model_transfer;

/* The models must outlast it. Errors: MEMORY. */
hssbem_status hsb_transfer_create(const hssbem_model *former, const hssbem_model *cut, arena *owner,
                                  model_transfer *made);

/* The rest is frame-safe. */

/* Interpolates a field of the former surface. Both faces of the cut get the same values, and a linear field is exact.
 */
void hsb_transfer_field(const model_transfer *transfer, const vec3 *former, vec3 *field);

/* Returns the same place of the surface, on one part of the cut model. If the points lie on a triangle that was split,
 * it is on the corners of a share, which are wound to face outwards. */
point_mean hsb_transfer_mean(const model_transfer *transfer, const point_mean *former);

static inline vec3 mean_of(const point_mean *mean, const vec3 *values)
{
    const vec3 first = vec3_scale(mean->weights[0], values[mean->points[0]]);
    const vec3 two = vec3_add_scaled(first, mean->weights[1], values[mean->points[1]]);
    return vec3_add_scaled(two, mean->weights[2], values[mean->points[2]]);
}

/* Whether a triangle of the cut model is a face of this very cut. */
static inline bool transfer_opens(const model_transfer *transfer, size_t triangle_index)
{
    return transfer->cut->lineage.of_mesh.former_triangles[triangle_index] == HSB_NONE;
}

#endif
