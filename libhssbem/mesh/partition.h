/* A solid in compact pieces, each of which is connected. */
#ifndef HSB_MESH_PARTITION_H
#define HSB_MESH_PARTITION_H

#include "base/mat3.h"
#include "mesh/partition_plan.h"
#include "mesh/slicing.h"

typedef struct piece_moments {
    double volume;
    double area; /* of its whole boundary */
    vec3 centre;
    mat3 covariance; /* of its points */
} piece_moments;

typedef struct partition {
    size_t piece_count;
    piece_moments *pieces;
    sliced_solid solid;
    uint32_t *triangle_pieces; /* for each triangle of the surface, the piece that has most of it */
    partition_plan plan;
    partition_step *steps; /* These are the plan's. */
} partition;

/* Halves the longest piece across its principal axis, until there are so many. The boundary is that of one solid, as in
 * mesh/slicing.h. The result is in the arena. Errors: MEMORY. */
hssbem_status hsb_partition(const surface *boundary, size_t piece_count, arena *owner, partition *made);

/* These mark the triangles of a solid that has been cut. */
enum { FACE_IS_NEW = 1, FACE_IS_IN_SLIT = 2 /* The triangle that faces it bounds the same solid. */ };

/* Follows the plan of a solid's former pieces, and then changes those that the new faces have reached: lumps that have
 * come apart are parted, a piece that is mostly slit is sliced along the slit, and crumbs join their neighbours. The
 * count ends within the range. The faces of a slit must have a gap between them. Errors: MEMORY. */
hssbem_status hsb_repartition(const surface *boundary, const uint8_t *marks, partition_plan former, size_t min_count,
                              size_t max_count, arena *owner, partition *made);

#endif
