/* A placement takes a part's linear problem into the world: its regions are corotated, if it bends far, and then the
 * whole is posed. */
#ifndef HSB_BODY_PLACEMENT_H
#define HSB_BODY_PLACEMENT_H

#include "base/mat3.h"
#include "model/regions.h"

/* How a point moves near a linear displacement u:  x - X = offset + turn u,  in the caller's units. */
typedef struct point_map {
    mat3 turn;
    vec3 offset;
} point_map;

typedef struct placement {
    bool is_posed;
    mat3 turn;
    vec3 shift; /* The displacement of the part's centre. */

    const struct region_map *maps; /* One for each region, or NULL where the part is linear. */
    const struct region_kernels *kernels;
    vec3 mass_shift; /* How far corotation moves the centre of mass, in the part's own coordinates. */
} placement;

/* The body's axes are those of the mesh, as the pose turns them. */
static inline vec3 vector_in_body(const placement *place, vec3 a)
{
    return place->is_posed ? mat3_apply_transposed(&place->turn, a) : a;
}

static inline vec3 vector_in_world(const placement *place, vec3 a)
{
    return place->is_posed ? mat3_apply(&place->turn, a) : a;
}

/* These two do the same for the displacement of what lies at `arm` from the part's centre. */
static inline vec3 displacement_in_body(const placement *place, vec3 arm, vec3 moved)
{
    return place->is_posed ? vec3_sub(vector_in_body(place, vec3_add(arm, vec3_sub(moved, place->shift))), arm) : moved;
}

static inline vec3 displacement_in_world(const placement *place, vec3 arm, vec3 moved)
{
    return place->is_posed ? vec3_add(vec3_sub(vector_in_world(place, vec3_add(arm, moved)), arm), place->shift)
                           : moved;
}

static inline bool placement_is_linear(const placement *place)
{
    return place->maps == NULL;
}

static inline bool placement_is_plain(const placement *place)
{
    return !place->is_posed && placement_is_linear(place);
}

/* Positions below are in the part's own coordinates. */

/* What corotation does near a position, before the pose. It may be nothing. */
point_map hsb_placement_map(const placement *place, const region_blend *blend, vec3 position);

/* The rotation that takes what is near a position into the world. */
mat3 hsb_placement_rotation(const placement *place, const region_blend *blend, vec3 position);

/* Takes the linear displacements of a part's first points into the world. */
void hsb_placement_apply(const placement *place, const model_part *part, size_t count, vec3 *displacements);

/* Takes the displacement of a point, and the force on it, from the world back to the linear problem. */
void hsb_placement_undo(const placement *place, const model_part *part, size_t point, vec3 *displacement, vec3 *force);

#endif
