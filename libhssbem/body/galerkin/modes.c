/* The modes of a solve: how stiff each is, what loads it, and where it ends up.
 *
 * With b the force on a mode, the compliance moves it by b, of which the packed compliance has all but the split share.
 * In a step of time it lags behind that. Under large rotation the first modes are unknowns of Newton's method instead,
 * and the row solver sees their derivatives. Rigid motions take the place of its last modes. */
#include "body/galerkin/product.h"
#include "body/galerkin/stages.h"

/* A pass leaves errors of about the angle that it turned by, times the local strain. */
static const double angle_per_error = 2;
/* One pass of Newton's method turns no region by more. */
static const double largest_turn = 0.6;

static double lag_of(const galerkin_solver *s, size_t k)
{
    return galerkin_vibrates(s, k) ? s->oscillators[k].lag : 0;
}

static double coasting_of(const galerkin_solver *s, size_t k)
{
    return galerkin_vibrates(s, k) ? s->oscillators[k].coasting / s->magnitude : 0;
}

static bool is_bent(const galerkin_solver *s, size_t k)
{
    return s->place.is_warped && k < WARP_MODES;
}

static bool is_seen(const galerkin_solver *s, size_t k)
{
    return k < s->seen_modes && !is_bent(s, k);
}

static double bent_amount(const galerkin_solver *s, size_t k)
{
    return s->bending.drivers[k] * s->part->size / s->magnitude;
}

void hsb_galerkin_choose_modes(galerkin_solver *s, const part_frame *frame, modal_side *side)
{
    const galerkin_operator *const data = s->data;
    s->seen_modes = s->support->freedom.free_count > 0 ? MAX_SPLIT_MODES : MAX_MODES;
    s->own.are_used = s->place.is_warped || s->seen_modes < MAX_MODES;
    s->has_outer_modes = s->place.is_warped || galerkin_vibrates(s, s->seen_modes);
    s->moves_modes = s->place.is_warped || galerkin_vibrates(s, 0) || data->split_count > 0;
    *side =
        (modal_side){.modes = side->modes,
                     .width = data->split_count > FEW_MODES || galerkin_vibrates(s, FEW_MODES) ? MAX_MODES : FEW_MODES,
                     .values = data->mode_values};
    for (size_t k = 0; k < MAX_MODES; k++) {
        side->stiffness.at[k] = 1;
    }
    double bent_stiffness[WARP_MODES];
    for (size_t k = 0; s->moves_modes && k < data->mode_count; k++) {
        const double share = data->facts[k].split_share;
        const double lag = lag_of(s, k);
        s->modes[k].missing = is_seen(s, k) ? 0 : is_bent(s, k) ? share - 1 : share - lag;
        if (is_seen(s, k)) {
            side->stiffness.at[k] = 1 / (1 - lag);
            side->missing.at[k] = share - lag;
        } else if (is_bent(s, k)) {
            bent_stiffness[k] = 1 / (1 - lag);
            side->missing.at[k] = 1;
        }
    }
    hsb_galerkin_choose_motions(s, frame);
    if (s->place.is_warped) {
        hsb_galerkin_linearise(s, bent_stiffness);
    }
    hsb_galerkin_show_motions(s, side);
}

void hsb_galerkin_load_modes(galerkin_solver *s, modal_side *side)
{
    const load_cases *const cases = &s->data->cases;
    for (size_t k = 0; (s->has_cases || s->moves_modes) && k < s->data->mode_count; k++) {
        mode_state *const mode = &s->modes[k];
        mode->case_load = 0;
        for (size_t j = 0; s->has_cases && j < cases->count; j++) {
            mode->case_load += cases->amounts[j * s->data->mode_count + k] * s->case_amounts[j] / s->magnitude;
        }
        mode->known = 0;
        if (k < FEW_MODES) {
            const double amount = is_bent(s, k) ? bent_amount(s, k) : coasting_of(s, k);
            side->displacement_square += (double)s->data->mode_values[k] * amount * amount;
            side->energy += is_bent(s, k) && !galerkin_vibrates(s, k) ? amount * amount : 0;
        }
        if (is_seen(s, k)) {
            side->load.at[k] += mode->case_load;
            side->known.at[k] = side->missing.at[k] * side->load.at[k] + coasting_of(s, k);
        } else {
            mode->known = mode->missing * mode->case_load + (is_bent(s, k) ? bent_amount(s, k) : coasting_of(s, k));
        }
    }
    if (s->place.is_warped) {
        hsb_galerkin_load_bent_modes(s, side);
    }
    hsb_galerkin_load_motions(s, side);
}

static void settle_bank(galerkin_solver *s, const modal_side *side, size_t first)
{
    mode_vector pushed = {0};
    for (size_t k = 0; k < MAX_MODES; k++) {
        pushed.at[k] = !is_seen(s, first + k) && (is_bent(s, first + k) || galerkin_vibrates(s, first + k));
    }
    if (s->has_outer_modes) {
        hsb_galerkin_project(s, first, &s->loaded, s->load, &pushed);
    }
    for (size_t k = first; k < first + MAX_MODES; k++) {
        mode_state *const mode = &s->modes[k];
        const double taken =
            is_seen(s, k) ? side->pushed.at[k] + side->load.at[k] : pushed.at[k - first] + mode->case_load;
        const double lag = lag_of(s, k);
        const double force = is_bent(s, k) ? (bent_amount(s, k) - coasting_of(s, k)) / (1 - lag) : taken;
        const double transient = coasting_of(s, k) - lag * force;
        mode->moved = is_seen(s, k) ? side->moved.at[k]
                                    : mode->missing * taken + (is_bent(s, k) ? bent_amount(s, k) : coasting_of(s, k));
        mode->force = s->magnitude * force;
        s->answer.transient[k] = s->magnitude * transient;
        s->answer.extra[k] = s->magnitude * (force - taken + transient);
    }
}

double hsb_galerkin_absorb_modes(galerkin_solver *s, const modal_side *side)
{
    s->motion = (screw){0};
    for (size_t j = 0; j < s->rigid.count; j++) {
        screw_add_scaled(&s->motion, s->magnitude * side->moved.at[motion_slot(&s->rigid, j)], s->rigid.motions[j]);
    }
    s->folds_motion = s->rigid.count > 0 && (s->place.is_warped || s->seconds > 0);
    double step[WARP_MODES];
    const double turn = s->folds_motion ? vec3_length(vec3_load(s->motion.at + 3)) / s->part->size : 0;
    const newton_step newton = s->place.is_warped ? hsb_galerkin_bent_step(s, side, step) : (newton_step){turn, 0};
    const double share = newton.angle > largest_turn ? largest_turn / newton.angle : 1;
    for (size_t k = 0; s->place.is_warped && k < WARP_MODES; k++) {
        s->bending.drivers[k] += share * step[k] / s->part->size;
    }
    if (s->folds_motion) {
        screw taken = {0};
        screw_add_scaled(&taken, share, s->motion);
        hsb_support_move(s->support, &taken);
    }
    for (size_t first = 0; s->moves_modes && first < s->data->mode_count; first += MAX_MODES) {
        settle_bank(s, side, first);
    }
    return fmin(fmax(newton.angle / angle_per_error, newton.error), 1);
}
