/* Time, for a part: the steps of its modes, and how its frame and its anchors shake them.
 *
 * The modes' amounts count from the static shape that the anchors give the part. Each point of that shape moves evenly
 * within a step, so where its velocity changes, the modes' velocities jump by that change's share of each mode. */
#include <string.h>

#include "body/galerkin/product.h"
#include "body/galerkin/stages.h"

static size_t anchor_count(const galerkin_solver *s)
{
    return s->part->point_count - s->part->free_count;
}

/* Notes where the frame and the anchors are now, and at rest. */
static void note_places(const galerkin_solver *s, const pose *frame, bool with_strains, carriage *now)
{
    const mat3 turn = mat3_of_rotation(frame->rotation);
    now->turn = turn;
    for (size_t k = 0; k < 4; k++) {
        now->places[k] = k < 3 ? vec3_scale(s->part->size, turn.columns[k]) : frame->position;
        now->velocities[k] = (vec3){0, 0, 0};
    }
    now->is_strained = with_strains && s->anchors.move;
    for (size_t anchor = 0; now->is_strained && anchor < anchor_count(s); anchor++) {
        now->strains[anchor] = s->anchors.strains[anchor];
        now->strain_rates[anchor] = (vec3){0, 0, 0};
    }
}

static void add_frame_jumps(const galerkin_solver *s, carriage *now, double *jumps)
{
    for (size_t j = 0; j < 4; j++) {
        now->velocities[j] = vec3_scale(1 / s->seconds, vec3_sub(now->places[j], s->past.places[j]));
        const vec3 change = mat3_apply_transposed(&s->past.turn, vec3_sub(now->velocities[j], s->past.velocities[j]));
        for (size_t k = 0; vec3_dot(change, change) > 0 && k < s->data->vibrating_count; k++) {
            jumps[k] -= vec3_dot(change, s->data->facts[k].moments[j]);
        }
    }
}

static void add_anchor_jump(const galerkin_solver *s, size_t point, vec3 change, double *jumps)
{
    for (size_t axis = 0; vec3_dot(change, change) > 0 && axis < 3; axis++) {
        const double scaled = vec3_dot(axis_force(&s->data->axes[point], axis), change);
        const size_t row = s->data->compliance.point_rows[point] + axis;
        for (size_t first = 0; first < s->data->vibrating_count; first += MAX_MODES) {
            const float *const loads = s->data->mode_loads + mode_offset(s->data, first, row);
            for (size_t k = 0; k < MAX_MODES; k++) {
                jumps[first + k] -= scaled * (double)loads[k];
            }
        }
    }
}

static void add_anchor_jumps(const galerkin_solver *s, carriage *now, double *jumps)
{
    const carriage *const past = &s->past;
    const vec3 zero = {0, 0, 0};
    bool is_strained = false;
    for (size_t anchor = 0; (now->is_strained || past->is_strained) && anchor < anchor_count(s); anchor++) {
        const vec3 strain = now->strains[anchor] = now->is_strained ? now->strains[anchor] : zero;
        const vec3 rate = now->strain_rates[anchor] =
            vec3_scale(1 / s->seconds, vec3_sub(strain, past->is_strained ? past->strains[anchor] : zero));
        add_anchor_jump(s, s->part->free_count + anchor,
                        vec3_sub(rate, past->is_strained ? past->strain_rates[anchor] : zero), jumps);
        is_strained |= vec3_dot(rate, rate) > 0;
    }
    now->is_strained |= is_strained;
}

void hsb_galerkin_plan_vibration(galerkin_solver *s, const part_frame *frame)
{
    const body_settings *const settings = frame->settings;
    if (!s->has_past) { /* a body starts at rest wherever its pose and its bones put it */
        const bool has_bones = hsb_galerkin_has_bones(s, settings);
        const pose placed = has_bones ? s->base : pose_about(&settings->placed, s->part->centre);
        note_places(s, &placed, has_bones, &s->past);
    }
    double jumps[MAX_VIBRATION_MODES];
    memset(jumps, 0, s->data->mode_count * sizeof(double));
    note_places(s, &s->base, true, &s->planned);
    if (anchor_count(s) > s->support->released_count) {
        add_frame_jumps(s, &s->planned, jumps);
        add_anchor_jumps(s, &s->planned, jumps);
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
    const carriage spare = s->past;
    s->past = s->planned;
    s->planned = spare;
    s->has_past = true;
}

void hsb_galerkin_settle(galerkin_solver *s)
{
    if (s->rigid.count > 0 && !s->folds_motion) {
        hsb_support_move(s->support, &s->motion);
    }
    hsb_support_advance(s->support, 1, false);
    for (size_t first = 0; first < s->data->vibrating_count; first += MAX_MODES) {
        mode_vector pushed = {.at[MAX_MODES - 1] = 1};
        hsb_galerkin_project(s, first, &s->loaded, s->load, &pushed);
        for (size_t k = first; k < size_min(first + MAX_MODES, s->data->vibrating_count); k++) {
            const double linear = pushed.at[k - first] + (s->has_cases ? s->modes[k].case_load : 0);
            s->oscillators[k] =
                (oscillator){.amount = s->moves_modes && k < WARP_MODES ? s->modes[k].force : s->magnitude * linear};
        }
    }
    note_places(s, &s->base, true, &s->past);
    s->has_past = true;
}
