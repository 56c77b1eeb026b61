/* Between a part's linear problem and the world. */
#include "body/placement.h"

#include "body/corotation/regions.h"
#include "model/galerkin.h"

enum { POLAR_ROUNDS = 4 }; /* Newton's method for the polar factor has then converged, for any blend of rotations. */

point_map hsb_placement_map(const placement *place, const region_blend *blend, vec3 position)
{
    return placement_is_linear(place) ? (point_map){.turn = mat3_identity()}
                                      : hsb_regions_map_point(place->maps, blend, position);
}

mat3 hsb_placement_rotation(const placement *place, const region_blend *blend, vec3 position)
{
    mat3 turn = hsb_placement_map(place, blend, position).turn;
    for (size_t round = 0; !placement_is_linear(place) && round < POLAR_ROUNDS; round++) {
        const mat3 dual = mat3_dual(&turn);
        for (size_t k = 0; k < 3; k++) {
            turn.columns[k] = vec3_scale(0.5, vec3_add(turn.columns[k], dual.columns[k]));
        }
    }
    return place->is_posed ? mat3_product(&place->turn, &turn) : turn;
}

void hsb_placement_apply(const placement *place, const model_part *part, size_t count, vec3 *displacements)
{
    if (!placement_is_linear(place)) {
        place->kernels->apply(place->maps, part->galerkin->regions.blends, part->points, count, displacements);
    }
    const placement posed = *place; /* A copy cannot alias the displacements. */
    for (size_t point = 0; posed.is_posed && point < count; point++) {
        displacements[point] = displacement_in_world(&posed, part_arm(part, point), displacements[point]);
    }
}

void hsb_placement_undo(const placement *place, const model_part *part, size_t point, vec3 *displacement, vec3 *force)
{
    *displacement = displacement_in_body(place, part_arm(part, point), *displacement);
    *force = vector_in_body(place, *force);
    if (!placement_is_linear(place)) {
        const point_map map = hsb_placement_map(place, &part->galerkin->regions.blends[point], part->points[point]);
        const mat3 dual = mat3_dual(&map.turn);
        *displacement = mat3_apply_transposed(&dual, vec3_sub(*displacement, map.offset));
        *force = mat3_apply_transposed(&map.turn, *force);
    }
}
