/* The modes of a solve: how stiff each is, what loads it, and where it ends up.
 *
 * With b the force on a mode, the compliance moves it by b, of which the packed compliance has all but the split share.
 * In a step of time it lags behind that. Under large rotation the first modes are unknowns of Newton's method instead,
 * and the row solver sees their derivatives. Rigid motions take the place of its last modes. */
#include <string.h>

#include "body/galerkin/product.h"
#include "body/galerkin/stages.h"

/* In a step, a part without a density resists rigid motion this much, beside its own stiffness. */
static const double rigid_drag = 1e-4;
/* With a density, and however long the step, it resists this much. */
static const double least_inertia = 1e-7;
/* One pass of Newton's method turns no region by more. */
static const double largest_turn = 0.6;

static bool vibrates(const galerkin_solver *s, size_t k)
{
    return s->seconds > 0 && k < s->data->vibrating_count;
}

static double lag_of(const galerkin_solver *s, size_t k)
{
    return vibrates(s, k) ? s->oscillators[k].lag : 0;
}

static double coasting_of(const galerkin_solver *s, size_t k)
{
    return vibrates(s, k) ? s->oscillators[k].coasting / s->magnitude : 0;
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

static vec3 whole_weight(const galerkin_solver *s)
{
    const double size = s->part->size;
    return vec3_scale(s->part->bulk.mass * size * size * size, s->weight);
}

/* Of the motions that the anchors leave, those that the conditions stop. */
static void leave_out_loose_motions(galerkin_solver *s, const part_frame *frame)
{
    const rigid_modes loose = hsb_loose_motions(frame->conditions, frame->rows, s->base.rotation);
    if (loose.free_count == 0) {
        return;
    }
    rigid_stiffness others = {0};
    for (size_t k = 0; k < RIGID_COUNT; k++) {
        hsb_rigid_add_line(&others, k < loose.free_count, &loose.motions[k]);
        hsb_rigid_add_line(&others, k >= s->support->freedom.free_count, &s->support->freedom.motions[k]);
    }
    const rigid_modes stopped = hsb_rigid_modes(&others);
    s->motion_count = stopped.free_count;
    memcpy(s->motions, stopped.motions, sizeof s->motions);
}

static void choose_motions(galerkin_solver *s, const part_frame *frame, modal_side *side)
{
    const rigid_modes *const freedom = &s->support->freedom;
    s->motion_count = freedom->free_count;
    if (s->motion_count == 0) {
        return;
    }
    memcpy(s->motions, freedom->motions, sizeof s->motions);
    if (s->seconds == 0 && frame->settings->holds_free_motions) {
        leave_out_loose_motions(s, frame);
    }
    const double size = s->part->size;
    const double per_inertia = frame->settings->density * size * size / frame->shear_modulus / s->seconds / s->seconds;
    for (size_t j = 0; j < s->motion_count; j++) {
        const size_t k = MOST_MODES - s->motion_count + j;
        side->stiffness.at[k] = 0;
        if (s->seconds > 0) {
            side->stiffness.at[k] =
                per_inertia > 0 ? fmin(fmax(per_inertia * s->support->inertias[j], least_inertia), 1e30) : rigid_drag;
            side->missing.at[k] = 1 / side->stiffness.at[k];
            side->width = MOST_MODES;
        }
    }
}

void hsb_galerkin_choose_modes(galerkin_solver *s, const part_frame *frame, modal_side *side)
{
    const galerkin_operator *const data = s->data;
    s->seen_modes = s->support->freedom.free_count > 0 ? MOST_SPLIT_MODES : MOST_MODES;
    s->has_own_modes = s->place.is_warped || s->seen_modes < MOST_MODES;
    s->has_outer_modes = s->place.is_warped || vibrates(s, s->seen_modes);
    s->moves_modes = s->place.is_warped || vibrates(s, 0) || data->split_count > 0;
    *side = (modal_side){.modes = side->modes,
                         .width = data->split_count > FEW_MODES || vibrates(s, FEW_MODES) ? MOST_MODES : FEW_MODES,
                         .values = data->mode_values};
    for (size_t k = 0; k < MOST_MODES; k++) {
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
    choose_motions(s, frame, side);
    if (s->place.is_warped) {
        hsb_warp_differentiate(&s->bending);
        hsb_warp_mix(&s->bending, bent_stiffness, whole_weight(s), frame->force_unit);
    }
}

/* What is left of the load on the bent modes where the pass begins. */
static void load_bent_modes(const galerkin_solver *s, modal_side *side)
{
    double loads[WARP_MODES];
    for (size_t k = 0; k < WARP_MODES; k++) {
        loads[k] = s->modes[k].case_load - (bent_amount(s, k) - coasting_of(s, k)) / (1 - lag_of(s, k));
    }
    if (s->has_cases) {
        hsb_warp_add_weight(&s->bending, vec3_scale(1 / (s->magnitude * s->force_unit), whole_weight(s)), loads);
    }
    for (size_t i = 0; i < WARP_MODES; i++) {
        for (size_t k = 0; k <= i; k++) {
            side->load.at[i] += (double)s->bending.mixing[k][i] * loads[k];
        }
        side->known.at[i] = side->load.at[i];
    }
}

static void load_motions(const galerkin_solver *s, modal_side *side)
{
    screw resultant = {0};
    for (size_t j = 0; s->has_cases && j < s->data->cases.count; j++) {
        screw_add_scaled(&resultant, s->case_amounts[j], s->data->cases.resultants[j]);
    }
    const screw coasting = s->seconds > 0 ? hsb_support_coasting(s->support, s->seconds) : (screw){0};
    for (size_t j = 0; j < s->motion_count; j++) {
        const size_t k = MOST_MODES - s->motion_count + j;
        side->load.at[k] += screw_dot(&resultant, &s->motions[j]) / s->magnitude;
        side->known.at[k] =
            side->missing.at[k] * side->load.at[k] + screw_dot(&coasting, &s->motions[j]) / s->magnitude;
    }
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
        if (is_seen(s, k)) {
            side->load.at[k] += mode->case_load;
            side->known.at[k] = side->missing.at[k] * side->load.at[k] + coasting_of(s, k);
        } else {
            mode->known = mode->missing * mode->case_load + (is_bent(s, k) ? bent_amount(s, k) : coasting_of(s, k));
        }
    }
    if (s->place.is_warped) {
        load_bent_modes(s, side);
    }
    if (s->motion_count > 0) {
        load_motions(s, side);
    }
}

/* Takes Newton's step, and returns the largest angle by which it would turn a region. */
static double step_bent_modes(const galerkin_solver *s, const modal_side *side)
{
    const warp *const w = &s->bending;
    double step[WARP_MODES] = {0};
    for (size_t k = 0; k < WARP_MODES; k++) {
        for (size_t i = k; i < WARP_MODES; i++) {
            step[k] += (double)w->mixing[k][i] * side->moved.at[i] * s->magnitude / s->part->size;
        }
    }
    double square = 0;
    for (size_t r = 0; r < w->of->counts.regions; r++) {
        double spin[3] = {0};
        for (size_t k = 0; k < 3 * (size_t)WARP_MODES; k++) {
            spin[k % 3] += (double)w->rates[r].spin.at[k % 3][k / 3] * step[k / 3];
        }
        square = fmax(square, vec3_dot(vec3_load(spin), vec3_load(spin)));
    }
    const double angle = sqrt(square);
    for (size_t k = 0; k < WARP_MODES; k++) {
        w->drivers[k] += angle > largest_turn ? largest_turn / angle * step[k] : step[k];
    }
    return angle;
}

static void settle_bank(galerkin_solver *s, const modal_side *side, size_t first)
{
    mode_vector pushed = {0};
    for (size_t k = 0; k < MOST_MODES; k++) {
        pushed.at[k] = !is_seen(s, first + k) && (is_bent(s, first + k) || vibrates(s, first + k));
    }
    if (s->has_outer_modes) {
        hsb_galerkin_project(s, first, &s->loaded, s->load, &pushed);
    }
    for (size_t k = first; k < first + MOST_MODES; k++) {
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
    double angle = s->place.is_warped ? step_bent_modes(s, side) : 0;
    for (size_t first = 0; s->moves_modes && first < s->data->mode_count; first += MOST_MODES) {
        settle_bank(s, side, first);
    }
    s->motion = (screw){0};
    for (size_t j = 0; j < s->motion_count; j++) {
        screw_add_scaled(&s->motion, s->magnitude * side->moved.at[MOST_MODES - s->motion_count + j], s->motions[j]);
    }
    s->folds_motion = s->motion_count > 0 && (s->place.is_warped || s->seconds > 0);
    if (s->folds_motion) {
        const double turn = vec3_length(vec3_load(s->motion.at + 3)) / s->part->size;
        screw taken = {0};
        screw_add_scaled(&taken, turn > largest_turn ? largest_turn / turn : 1, s->motion);
        hsb_support_move(s->support, &taken);
        angle = fmax(angle, turn);
    }
    return angle;
}

void hsb_galerkin_touch_point(galerkin_solver *s, uint32_t point)
{
    const point_axes *const axes = &s->data->axes[point];
    const size_t offset = (size_t)MOST_MODES * s->data->compliance.point_rows[point];
    const float *const linear = s->data->modes + offset;
    float *const rows = memcpy(s->own_modes + offset, linear, sizeof(float[ROWS_PER_POINT][MOST_MODES]));
    s->is_touched[point] = true;
    s->touched[s->touched_count++] = point;

    vec3 position = s->part->points[point];
    mat3 scaling = {0}; /* from a displacement in the frame to the scaled one */
    bent_point *const bent = &s->bent[point];
    if (s->place.is_warped) {
        bent->place = hsb_warp_place(s->bending.maps, &s->data->regions.blends[point], position);
        bent->dual = mat3_dual(&bent->place.turn);
    }
    for (size_t k = 0; k < 3; k++) {
        const vec3 row = s->place.is_warped ? mat3_apply(&bent->dual, axis_force(axes, k)) : axis_force(axes, k);
        mat3_add_dyad(&scaling, mat3_identity().columns[k], row);
    }
    if (s->place.is_warped) {
        s->bending.kernels->bend_modes(&s->bending, &s->data->regions.blends[point], position, &scaling, MOST_MODES,
                                       linear, rows);
    }
    if (s->place.is_warped && s->motion_count > 0) {
        float scaled[3] = {0};
        for (size_t k = 0; k < 3 * (size_t)WARP_MODES; k++) {
            scaled[k % 3] += linear[k % 3 * MOST_MODES + k / 3] * s->bending.narrow_drivers[k / 3];
        }
        position = vec3_add(vec3_add_scaled(position, 1 / s->part->size, bent->place.offset),
                            mat3_apply(&bent->place.turn, unscale_displacement(axes, scaled)));
    }
    for (size_t k = s->seen_modes; k < MOST_MODES; k++) {
        const size_t j = k + s->motion_count - MOST_MODES;
        const vec3 moved =
            j < s->motion_count ? mat3_apply(&scaling, screw_displacement(&s->motions[j], position)) : (vec3){0, 0, 0};
        rows[k] = (float)moved.x;
        rows[k + MOST_MODES] = (float)moved.y;
        rows[k + 2 * (size_t)MOST_MODES] = (float)moved.z;
    }
}
