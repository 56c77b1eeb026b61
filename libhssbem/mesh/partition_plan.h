/* How a solid was sliced into pieces, which a model keeps for its cuts. */
#ifndef HSB_MESH_PARTITION_PLAN_H
#define HSB_MESH_PARTITION_PLAN_H

#include <stdbool.h>
#include <stdint.h>

#include "base/vec3.h"

enum { MAX_SLICED = 128 };
enum { STEP_SLICE, STEP_MOVE };

/* A slice gives what lies in front of a plane to another piece. Its vectors are a point, the normal and the sweep. A
 * move gives it the lumps that lie within a box, whose corners are the first two vectors. */
typedef struct partition_step {
    uint64_t kind;
    uint32_t from;
    uint32_t to;
    vec3 vectors[3];
} partition_step;

/* These steps make the same pieces again, even of a solid that has since been cut. */
typedef struct partition_plan {
    size_t count;
    const partition_step *steps;
} partition_plan;

static inline bool partition_step_is_valid(const partition_step *step)
{
    return step->kind <= STEP_MOVE && step->from < MAX_SLICED && step->to < MAX_SLICED && step->from != step->to &&
           (step->kind == STEP_MOVE ||
            (vec3_length(step->vectors[0]) < 1e6 && fabs(vec3_length(step->vectors[1]) - 1) < 1e-6 &&
             fabs(vec3_length(step->vectors[2]) - 1) < 1e-6));
}

#endif
