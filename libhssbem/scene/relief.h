/* What a scene knows of the surface of a body at rest. */
#ifndef HSB_SCENE_RELIEF_H
#define HSB_SCENE_RELIEF_H

#include "collision/collision_mesh.h"
#include "model/model.h"

typedef struct relief {
    /* The model's mesh on its points. Triangles keep their numbers, and are wound to face out of the material. */
    collision_mesh mesh;
    double area; /* The faces of cuts do not count. */
    double *areas;
    /* The edge of an even mesh whose vertices yield as this one does: the geometric mean of those that would give the
     * same area around it, and the same perimeter. On a scanned liver that is right to 2%. */
    double *spacings;
    double *mean_spacings; /* The same, blurred over a few edges. */
    vec3 *normals;
    vec3 *face_normals;
    bool *is_creased;

    const uint32_t *twins; /* Those of the model's mesh. */
    size_t wound_count;
    uint32_t *wound_points; /* The corners of the faces of cuts. */

    /* A walk over the surface marks the points that it has seen with a new number. */
    uint64_t *visits;
    uint64_t visit;
    uint32_t *walked_points; /* It lists them here, with their squared distances. */
    double *walked_squares;
} relief;

/* Errors: MEMORY. */
hssbem_status hsb_relief_create(const hssbem_model *model, arena *owner, relief *made);

#endif
