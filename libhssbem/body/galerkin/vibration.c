/* Time, for a part: the steps of its modes, and how its anchors shake them.
 *
 * The modes' amounts count from the static shape that the anchors give the part. The anchors move evenly within a step,
 * so where their velocity changes, the modes' velocities jump by that change's share of each mode. */
#include <string.h>

#include "body/galerkin/product.h"
#include "body/galerkin/stages.h"

static vec3 anchor_velocity(const galerkin_solver *s, size_t anchor)
{
    const vec3 target = s->anchors.are_placed ? s->anchors.targets[anchor] : (vec3){0, 0, 0};
    return vec3_scale(1 / s->seconds, vec3_sub(target, s->past.targets[anchor]));
}

static void add_jump(const galerkin_solver *s, size_t point, vec3 change, double *jumps)
{
    const point_axes *const axes = &s->data->axes[point];
    for (size_t axis = 0; axis < 3; axis++) {
        const double scaled = vec3_dot(axis_force(axes, axis), change);
        const size_t row = s->data->compliance.point_rows[point] + axis;
        for (size_t first = 0; first < s->data->vibrating_count; first += MOST_MODES) {
            const float *const loads = s->data->mode_loads + mode_offset(s->data, first, row);
            for (size_t k = 0; k < MOST_MODES; k++) {
                jumps[first + k] -= scaled * (double)loads[k];
            }
        }
    }
}

void hsb_galerkin_plan_vibration(galerkin_solver *s, const part_frame *frame)
{
    const size_t anchor_count = s->part->point_count - s->part->free_count;
    const body_settings *const settings = frame->settings;
    if (!s->past.is_known) { /* a body starts at rest wherever it was put */
        hsb_galerkin_find_targets(s, frame, false, s->past.targets);
        memset(s->past.velocities, 0, anchor_count * sizeof(vec3));
        s->past.were_placed = true;
    }
    double jumps[MOST_VIBRATION_MODES];
    memset(jumps, 0, s->data->mode_count * sizeof(double));
    for (size_t anchor = 0; (s->anchors.are_placed || s->past.were_placed) && anchor < anchor_count; anchor++) {
        const vec3 change = vec3_sub(anchor_velocity(s, anchor), s->past.velocities[anchor]);
        if (vec3_dot(change, change) > 0) {
            add_jump(s, s->part->free_count + anchor, vector_in_frame(&s->place, change), jumps);
        }
    }
    const double speed = sqrt(frame->shear_modulus / settings->density) / s->part->size;
    for (size_t k = 0; k < s->data->vibrating_count; k++) {
        const double frequency = speed * sqrt(s->data->facts[k].square);
        const double decay = (settings->mass_damping + settings->stiffness_damping * frequency * frequency) / 2;
        hsb_oscillator_plan(&s->oscillators[k], frequency, decay, jumps[k], s->seconds);
    }
}

void hsb_galerkin_advance(galerkin_solver *s, const body_settings *settings)
{
    if (s->support->freedom.free_count > 0) {
        hsb_support_advance(s->support, s->seconds, settings->density > 0);
    }
    if (s->data->vibrating_count == 0) {
        return;
    }
    for (size_t k = 0; k < s->data->vibrating_count; k++) {
        hsb_oscillator_advance(&s->oscillators[k], s->modes[k].force);
    }
    const bool may_move = s->anchors.are_placed || s->past.were_placed;
    s->past.were_placed = s->anchors.are_placed;
    for (size_t anchor = 0; may_move && anchor < s->part->point_count - s->part->free_count; anchor++) {
        const vec3 velocity = s->past.velocities[anchor] = anchor_velocity(s, anchor);
        s->past.targets[anchor] = s->anchors.are_placed ? s->anchors.targets[anchor] : (vec3){0, 0, 0};
        s->past.were_placed |= vec3_dot(velocity, velocity) > 0;
    }
    s->past.is_known = true;
}

void hsb_galerkin_settle(galerkin_solver *s)
{
    if (s->rigid.count > 0 && !s->folds_motion) {
        hsb_support_move(s->support, &s->motion);
    }
    hsb_support_advance(s->support, 1, false);
    for (size_t first = 0; first < s->data->vibrating_count; first += MOST_MODES) {
        mode_vector pushed = {.at[MOST_MODES - 1] = 1};
        hsb_galerkin_project(s, first, &s->loaded, s->load, &pushed);
        for (size_t k = first; k < size_min(first + MOST_MODES, s->data->vibrating_count); k++) {
            const double linear = pushed.at[k - first] + (s->has_cases ? s->modes[k].case_load : 0);
            s->oscillators[k] =
                (oscillator){.amount = s->moves_modes && k < WARP_MODES ? s->modes[k].force : s->magnitude * linear};
        }
    }
    for (size_t anchor = 0; anchor < s->part->point_count - s->part->free_count; anchor++) {
        s->past.targets[anchor] = s->anchors.are_placed ? s->anchors.targets[anchor] : (vec3){0, 0, 0};
        s->past.velocities[anchor] = (vec3){0, 0, 0};
    }
    s->past.were_placed = s->anchors.are_placed;
    s->past.is_known = true;
}
