/* Taking in the forces on the rows, and finding from them, when asked, all displacements. */
#include <string.h>

#include "body/galerkin/product.h"
#include "body/galerkin/stages.h"
#include "model/hidden.h"

/* Below this compliance, a spring's own law gives its point's displacement better than the product does. */
static const float stiff_compliance = 1;

static void tally_forces(galerkin_solver *s)
{
    const double unit = s->magnitude * s->force_unit;
    hsb_warp_clear_forces(&s->bending);
    s->rigid.moments = (mat3){0};
    for (size_t i = 0; i < s->own.touched_count; i++) {
        const uint32_t point = s->own.touched[i];
        const vec3 position = s->part->points[point];
        const vec3 force = vec3_scale(unit, unscale_force(&s->data->axes[point], galerkin_at(s, s->load, point)));
        if (s->place.is_warped) {
            hsb_warp_add_force(&s->bending, &s->data->regions.blends[point], position,
                               mat3_apply(&s->own.bent[point].dual, force));
        } else {
            mat3_add_dyad(&s->rigid.moments, force, vec3_sub(position, s->support->pivot));
        }
    }
}

double hsb_galerkin_absorb(galerkin_solver *s, const row_problem *problem, const modal_side *side)
{
    hsb_rows_scatter(&s->rows.map, problem->forces, s->load);
    hsb_leaf_set_join(&s->loaded, &s->rows.leaves);
    const float *const general_forces =
        problem->forces + s->rows.map.first_row + ROWS_PER_POINT * s->rows.map.point_count;
    for (size_t i = 0; i < s->rows.origin_count; i++) {
        s->room.origins[i].force = s->room.origins[i].unit * (double)general_forces[i];
    }
    if (s->place.is_warped || (s->rigid.count > 0 && s->seconds > 0)) {
        tally_forces(s);
    }
    return hsb_galerkin_absorb_modes(s, side);
}

static void report_forces(galerkin_solver *s, const part_frame *frame, const row_problem *problem)
{
    const float *const forces = problem->forces + s->rows.map.first_row;
    const float *const compliances = problem->compliances + s->rows.map.first_row;
    const double unit = s->magnitude * s->force_unit;
    s->rows.settled_count = s->place.is_warped ? 0 : s->rows.map.point_count;
    for (size_t i = 0; i < s->rows.map.point_count; i++) {
        const uint32_t point = s->rows.points[i];
        const vec3 force = galerkin_world_force(s, point, unscale_force(&s->data->axes[point], forces + 3 * i));
        frame->forces[point] = vec3_add_scaled(frame->forces[point], unit, force);
        s->rows.is_stiff[i] = compliances[3 * i] > 0 && compliances[3 * i] < stiff_compliance;
        for (size_t row = 3 * i; s->rows.is_stiff[i] && row < 3 * i + 3; row++) {
            s->rows.settled[row] -= compliances[row] * forces[row];
        }
    }
    for (const row_origin *origin = s->room.origins; origin < s->room.origins + s->rows.origin_count; origin++) {
        if (origin->row != HSB_NONE) {
            frame->row_forces[origin->row] = origin->force;
        } else {
            frame->forces[origin->point] =
                vec3_add_scaled(frame->forces[origin->point], origin->force, origin->direction);
        }
    }
}

void hsb_galerkin_report(galerkin_solver *s, const part_frame *frame, const row_problem *problem)
{
    report_forces(s, frame, problem);
    part_answer *const answer = &s->answer;
    region_map *const maps = answer->place.maps;
    answer->rigid_motion = s->anchors.motion;
    if (s->folds_motion) {
        hsb_galerkin_set_frame(s, &s->base, true);
        s->support->settled = s->seconds > 0 ? s->support->settled : s->support->drift;
    } else {
        screw_add_scaled(&answer->rigid_motion, 1, s->motion);
    }
    if (s->place.is_warped) {
        hsb_warp_evaluate(&s->bending);
        memcpy(maps, s->bending.maps, s->data->regions.counts.regions * sizeof(region_map));
    }
    answer->place = s->place;
    answer->place.maps = maps;
    answer->shear_modulus = frame->shear_modulus;
    answer->force_unit = frame->force_unit;
    answer->weight = s->weight;
    answer->accelerates = s->support->freedom.free_count == RIGID_COUNT;
    answer->has_extra = s->place.is_warped || (s->seconds > 0 && s->data->vibrating_count > 0);
    memcpy(answer->case_amounts, s->case_amounts, s->data->cases.count * sizeof(double));
    memcpy(answer->pressures, s->pressures, (s->data->cases.count - GRAVITY_CASE_COUNT) * sizeof(double));
    s->has_strained = false;
}

static void find_linear_displacements(galerkin_solver *s, size_t count, vec3 *displacements)
{
    hsb_galerkin_aim(s, &s->loaded, &s->products.free, s->is_confined);
    hsb_galerkin_multiply(s, s->load, s->products.image);
    for (size_t first = 0; s->moves_modes && first < s->data->mode_count; first += MAX_MODES) {
        mode_vector moved;
        bool moves = false;
        for (size_t k = 0; k < MAX_MODES; k++) {
            moved.at[k] = s->modes[first + k].moved;
            moves |= moved.at[k] != 0;
        }
        if (moves) {
            hsb_galerkin_expand(s, first, &moved, &s->products.free, s->products.image);
        }
    }
    const point_axes *const axes = s->data->axes;
    const double magnitude = s->magnitude;
    for (size_t point = 0; point < count; point++) {
        displacements[point] =
            vec3_scale(magnitude, unscale_displacement(&axes[point], galerkin_at(s, s->products.image, point)));
    }
    for (size_t i = 0; i < s->rows.settled_count; i++) {
        if (s->rows.is_stiff[i]) {
            const uint32_t point = s->rows.points[i];
            displacements[point] =
                vec3_sub(vec3_scale(magnitude, unscale_displacement(&axes[point], s->rows.settled + 3 * i)),
                         screw_displacement(&s->motion, s->part->points[point]));
        }
    }
    const screw motion = s->answer.rigid_motion;
    for (size_t point = 0; screw_dot(&motion, &motion) > 0 && point < count; point++) {
        displacements[point] = vec3_add(displacements[point], screw_displacement(&motion, s->part->points[point]));
    }
}

void hsb_galerkin_find_displacements(void *solver, vec3 *displacements)
{
    galerkin_solver *const s = solver;
    const model_part *const part = s->part;
    const placement place = s->answer.place;
    const size_t count = s->support->released_count > 0 ? part->point_count : part->free_count;
    find_linear_displacements(s, count, displacements);
    if (place.is_warped) {
        s->bending.kernels->apply(place.maps, s->data->regions.blends, part->points, count, displacements);
    }
    for (size_t point = 0; place.is_posed && point < count; point++) {
        displacements[point] = displacement_in_world(&place, galerkin_arm(s, point), displacements[point]);
    }
    for (size_t point = part->free_count; (s->anchors.are_placed || point < count) && point < part->point_count;
         point++) {
        if (!point_is_free(s->support, point)) {
            displacements[point] =
                s->anchors.are_placed ? s->anchors.targets[point - part->free_count] : (vec3){0, 0, 0};
        }
    }
}
