/* From a part's linear problem to the world: a warp, if it bends far, and then a rigid frame. */
#ifndef HSB_BODY_GALERKIN_PLACEMENT_H
#define HSB_BODY_GALERKIN_PLACEMENT_H

#include "body/warp.h"

typedef struct placement {
    bool is_posed;
    mat3 turn;
    vec3 shift; /* of the part's centre */
    bool is_warped;
    region_map *maps;
} placement;

static inline bool placement_is_plain(const placement *place)
{
    return !place->is_posed && !place->is_warped;
}

/* A vector of the world along the frame's axes, and back. */
static inline vec3 vector_in_frame(const placement *place, vec3 a)
{
    return place->is_posed ? mat3_apply_transposed(&place->turn, a) : a;
}

static inline vec3 vector_in_world(const placement *place, vec3 a)
{
    return place->is_posed ? mat3_apply(&place->turn, a) : a;
}

/* The same for the displacement of what lies at `arm` from the part's centre. */
static inline vec3 displacement_in_frame(const placement *place, vec3 arm, vec3 moved)
{
    return place->is_posed ? vec3_sub(vector_in_frame(place, vec3_add(arm, vec3_sub(moved, place->shift))), arm)
                           : moved;
}

static inline vec3 displacement_in_world(const placement *place, vec3 arm, vec3 moved)
{
    return place->is_posed ? vec3_add(vec3_sub(vector_in_world(place, vec3_add(arm, moved)), arm), place->shift)
                           : moved;
}

/* How a point of the part's own frame is warped, which may be not at all. */
static inline warp_place placement_warp(const placement *place, const region_blend *blend, vec3 point)
{
    return place->is_warped ? hsb_warp_place(place->maps, blend, point) : (warp_place){.turn = mat3_identity()};
}

/* The rotation that takes what is near such a point into the world. */
static inline mat3 placement_rotation(const placement *place, const region_blend *blend, vec3 point)
{
    mat3 turn = placement_warp(place, blend, point).turn;
    for (size_t round = 0; place->is_warped && round < 4; round++) { /* Newton's method for the polar factor */
        const mat3 dual = mat3_dual(&turn);
        for (size_t k = 0; k < 3; k++) {
            turn.columns[k] = vec3_scale(0.5, vec3_add(turn.columns[k], dual.columns[k]));
        }
    }
    return place->is_posed ? mat3_product(&place->turn, &turn) : turn;
}

#endif
