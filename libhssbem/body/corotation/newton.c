/* A step of Newton's method for large rotation. Its unknowns are the amplitudes of the first modes, and the rigid
 * motions.
 *
 * The row solver takes coordinates whose stiffness is diagonal. So each mode is joined by the rigid motion that undoes
 * its coupling to them, and the modes are then mixed until their stiffness is the identity. */
#include <string.h>

#include "body/corotation/state.h"

/* No displacement is judged beside less than this share of the part's size. */
static const double slight_displacement = 1e-6;
/* Single precision may miss this share of a step. */
static const double step_rounding = 1e-6;
/* One step turns no region by more radians than this. */
static const double max_turn = 0.6;

/* Damping that is not renewed falls to this share in each pass, and ends below the least. */
static const double damping_decay = 0.8;
static const double least_damping = 0.05;
/* A part that trembles within its tolerance is damped a little too, down to this share of that. */
static const double slight_error = 0.02;

static void follow_rigidly(part_pass *pass, corotation *c, float form[COROTATED_MODES][COROTATED_MODES])
{
    rigid_unknowns *const rigid = &pass->rigid;
    vec3 couplings[COROTATED_MODES];
    const mat3 stiffness = hsb_regions_whole_stiffness(&c->regions, couplings);
    hsb_rigid_stiffen(rigid, &stiffness);
    for (size_t j = 0; j < rigid->count; j++) {
        double *const follows = c->follows[j];
        for (size_t m = 0; m < COROTATED_MODES; m++) {
            follows[m] = rigid->stiffness[j] > 0
                             ? -vec3_dot(vec3_load(rigid->motions[j].at + 3), couplings[m]) / rigid->stiffness[j]
                             : 0;
        }
        for (size_t k = 0; k < (size_t)COROTATED_MODES * COROTATED_MODES; k++) {
            form[k / COROTATED_MODES][k % COROTATED_MODES] -=
                (float)(rigid->stiffness[j] * follows[k / COROTATED_MODES] * follows[k % COROTATED_MODES]);
        }
    }
}

static void find_loads(part_pass *pass, corotation *c, const double *stiffness)
{
    rigid_unknowns *const rigid = &pass->rigid;
    double swings[COROTATED_MODES];
    for (size_t k = 0; k < COROTATED_MODES; k++) {
        const double amplitude = pass->modes.corotated[k];
        c->loads[k] = stiffness[k] * (mode_free_response(pass, k) - amplitude);
        swings[k] = mode_vibrates(pass, k) ? amplitude - pass->state->vibration.oscillators[k].amount : 0;
    }
    if (pass->cases.any) {
        hsb_regions_add_weight(&c->regions, vec3_scale(1 / pass->force_unit, pass_weight(pass)), c->loads);
    }
    if (mode_vibrates(pass, 0)) {
        const vec3 turned = vec3_scale(pass->part->size, hsb_support_turned(pass_support(pass)));
        const vec3 torque = hsb_regions_add_drag(&c->regions, swings, turned, c->loads);
        vec3_store(vec3_add(vec3_load(rigid->load.at + 3), torque), rigid->load.at + 3);
    }
    for (size_t j = 0; j < rigid->count; j++) {
        const double load = screw_dot(&rigid->load, &rigid->motions[j]);
        for (size_t k = 0; k < COROTATED_MODES; k++) {
            c->loads[k] += c->follows[j][k] * load;
        }
    }
}

/* Mixes the modes for the stiffness that they have under the forces. Returns false if that is not positive enough. */
static bool mix_modes(part_pass *pass, corotation *c, const double *stiffness, bool is_semidefinite)
{
    const corotated_regions *const regions = &c->regions;
    _Alignas(64) float form[COROTATED_MODES][COROTATED_MODES] = {0};
    hsb_regions_stiffen(regions, pass_weight(pass), pass->force_unit, is_semidefinite);
    regions->kernels->add_spin_form(regions, form);
    for (size_t k = 0; k < COROTATED_MODES; k++) {
        const double share = fabs((double)form[k][k]) / stiffness[k];
        c->stress_share = share > c->stress_share ? share : c->stress_share;
        form[k][k] += (float)(c->damping * stiffness[k]);
    }
    if (pass->rigid.count > 0) {
        follow_rigidly(pass, c, form);
    }
    return hsb_regions_mix(regions, stiffness, form);
}

void hsb_corotation_reduce(part_pass *pass)
{
    corotation *const c = pass->state->rotation;
    c->may_buckle = false;
    if (c->stage != COROTATION_ON) {
        return;
    }
    const corotated_regions *const regions = &c->regions;
    hsb_regions_differentiate(regions);
    double stiffness[COROTATED_MODES];
    for (size_t k = 0; k < COROTATED_MODES; k++) {
        stiffness[k] = 1 / (1 - mode_lag(pass, k));
        pass->solid->deflated_shares.at[k] = 1;
    }
    c->stress_share = 0;
    const bool is_semidefinite = pass->rigid.count > 0 || mode_vibrates(pass, 0);
    c->may_buckle = !mix_modes(pass, c, stiffness, is_semidefinite);
    /* A part that would buckle, but for what holds it, gets only the stiffness that its forces add. */
    if (c->may_buckle && !is_semidefinite) {
        mix_modes(pass, c, stiffness, true);
    }
    for (size_t j = 0; j < pass->rigid.count; j++) {
        float *const mixed = memset(c->mixed_follows[j], 0, sizeof c->mixed_follows[j]);
        for (size_t k = 0; k < COROTATED_MODES; k++) {
            pass->elastic->array->combine(COROTATED_MODES, (float)c->follows[j][k], regions->mixing[k], 1, mixed);
        }
    }
    find_loads(pass, c, stiffness);
}

/* Where the modes alone take a point, in the part's own coordinates. */
static vec3 corotated_position(const part_pass *pass, uint32_t point, const float *linear)
{
    const point_map *const map = &pass->basis.tangents[point].map;
    const float *const amplitudes = pass->state->rotation->regions.narrow_drivers;
    float scaled[3];
    for (size_t k = 0; k < 3; k++) {
        scaled[k] = pass->elastic->array->dot(COROTATED_MODES, linear + k * MAX_MODES, amplitudes);
    }
    return vec3_add(vec3_add_scaled(pass->part->points[point], 1 / pass->part->size, map->offset),
                    mat3_apply(&map->turn, unscale_displacement(&pass->data->axes[point], scaled)));
}

void hsb_corotation_fill_rows(const part_pass *pass, uint32_t point, const mat3 *scaling, float *rows)
{
    corotation *const c = pass->state->rotation;
    const corotated_regions *const regions = &c->regions;
    const region_blend *const blend = &pass->data->regions.blends[point];
    const float *const linear = pass->data->modes + (size_t)MAX_MODES * pass->data->compliance.point_rows[point];
    const vec3 position = pass->part->points[point];
    point_tangent *const tangent = &pass->basis.tangents[point];
    tangent->map = hsb_regions_map_point(regions->maps, blend, position);
    tangent->dual = mat3_dual(&tangent->map.turn);
    const mat3 turned = mat3_product(&tangent->dual, scaling);
    regions->kernels->corotate_modes(regions, blend, position, &turned, MAX_MODES, linear, rows);

    const size_t count = pass->rigid.count;
    hsb_rigid_fill_rows(pass, count > 0 ? corotated_position(pass, point, linear) : position, &turned, rows);
    for (float *row = rows; count > 0 && row < rows + (size_t)ROWS_PER_POINT * MAX_MODES; row += MAX_MODES) {
        regions->kernels->add_rows(count, row + MAX_MODES - count, (const float(*)[COROTATED_MODES])c->mixed_follows,
                                   row);
    }
}

void hsb_corotation_drop_rigid(const part_pass *pass, float *modes)
{
    const corotation *const c = pass->state->rotation;
    const size_t count = pass->rigid.count;
    float undone[RIGID_COUNT];
    for (size_t j = 0; j < count; j++) {
        undone[j] = -modes[MAX_MODES - count + j];
        modes[MAX_MODES - count + j] = 0;
    }
    if (count > 0 && c->stage == COROTATION_ON) {
        c->regions.kernels->add_rows(count, undone, (const float(*)[COROTATED_MODES])c->mixed_follows, modes);
    }
}

void hsb_corotation_load(const part_pass *pass)
{
    corotation *const c = pass->state->rotation;
    substructure *const solid = pass->solid;
    if (c->stage != COROTATION_ON) {
        return;
    }
    solid->values = memcpy(c->values, pass->data->mode_values, sizeof c->values);
    double loads[COROTATED_MODES];
    for (size_t i = 0; i < COROTATED_MODES; i++) {
        loads[i] = pass->modes.case_forces[i] + c->loads[i] / pass->magnitude;
        c->values[i] = 0;
        for (size_t k = 0; k <= i; k++) {
            const float mixed = c->regions.mixing[k][i];
            c->values[i] += pass->data->mode_values[k] * mixed * mixed;
            solid->load.at[i] += (double)mixed * loads[k];
        }
        solid->prescribed.at[i] = solid->load.at[i];
    }
}

/* A step, in the caller's unit of length. */
typedef struct modal_step {
    double amplitudes[COROTATED_MODES];
    vec3 spins[MAX_REGIONS]; /* The turn of each region, times the part's size. */
} modal_step;

/* The step of a linear pass is from rest, so it turns the regions by all that drives them. */
static void find_step_from_rest(part_pass *pass, const corotated_regions *regions, modal_step *step)
{
    for (size_t k = 0; k < COROTATED_MODES; k++) {
        pass->modes.corotated[k] = 0;
        step->amplitudes[k] = hsb_mode_amplitude(pass, k);
        regions->drivers[k] = step->amplitudes[k] / pass->part->size;
    }
    hsb_regions_read_turns(regions, step->spins);
    for (size_t r = 0; r < regions->of->counts.regions; r++) {
        step->spins[r] = vec3_add_scaled(vec3_load(pass->rigid.motion.at + 3), pass->part->size, step->spins[r]);
    }
}

static void find_step(part_pass *pass, const corotation *c, modal_step *step)
{
    const corotated_regions *const regions = &c->regions;
    rigid_unknowns *const rigid = &pass->rigid;
    for (size_t k = 0; k < COROTATED_MODES; k++) {
        double amplitude = 0;
        for (size_t i = k; i < COROTATED_MODES; i++) {
            amplitude += (double)regions->mixing[k][i] * pass->solid->modal_displacements.at[i] * pass->magnitude;
        }
        for (size_t j = 0; j < rigid->count; j++) {
            screw_add_scaled(&rigid->motion, c->follows[j][k] * amplitude, rigid->motions[j]);
        }
        step->amplitudes[k] = amplitude;
    }
    for (size_t r = 0; r < regions->of->counts.regions; r++) {
        step->spins[r] =
            vec3_add(hsb_rate_along(&regions->rates[r].spin, step->amplitudes), vec3_load(rigid->motion.at + 3));
    }
}

static void tally_force(const part_pass *pass, uint32_t point, vec3 force)
{
    hsb_regions_add_force(&pass->state->rotation->regions, &pass->data->regions.blends[point],
                          pass->part->points[point], pass_body_force(pass, point, force));
}

/* A force of fixed direction resists a turn of its arm, or helps it. A pressure turns with its arm, and does neither:
 * if it were counted, an even pressure would seem to buckle the part. */
static void leave_out_pressures(const part_pass *pass, const corotated_regions *regions)
{
    const body_conditions *const conditions = pass->conditions;
    for (const nodal_load *load = conditions->loads; load < conditions->loads + conditions->load_count; load++) {
        if (vec3_dot(load->follower, load->follower) > 0 && vec3_dot(load->applied, load->applied) > 0 &&
            part_has_point(pass->part, load->point)) {
            const size_t point = load->point - pass->part->first_point;
            hsb_regions_add_force(regions, &pass->data->regions.blends[point], pass->part->points[point],
                                  vector_in_body(&pass->place, vec3_sub(load->force, load->applied)));
        }
    }
}

/* The next step, as far as the Newton residual foretells it, beside the displacement. */
static double foresee_step(const part_pass *pass, const corotation *c, const modal_step *step)
{
    double residual[COROTATED_MODES] = {0};
    hsb_regions_clear_forces(&c->regions);
    hsb_pass_visit_forces(pass, tally_force);
    leave_out_pressures(pass, &c->regions);
    hsb_regions_add_residual(&c->regions, pass_weight(pass), pass->force_unit, mode_vibrates(pass, 0), step->spins,
                             residual);
    const double slight = slight_displacement * pass->part->size;
    double squares[2] = {0, slight * slight};
    for (size_t k = 0; k < COROTATED_MODES; k++) {
        const double reach = pass->data->facts[k].reach;
        const double missed = ((c->may_buckle ? 1 : step_rounding) + c->damping) * fabs(step->amplitudes[k]);
        const double next = reach * (fabs((1 - mode_lag(pass, k)) * residual[k]) + missed);
        const double whole = reach * (pass->modes.corotated[k] + step->amplitudes[k]);
        squares[0] += next * next;
        squares[1] += whole * whole;
    }
    return sqrt(squares[0] / squares[1]);
}

/* The largest angle of a region's spin, plus its turn before the step if that is asked for. */
static double largest_angle(const corotated_regions *regions, const modal_step *step, bool is_total)
{
    double square = 0;
    for (size_t r = 0; r < regions->of->counts.regions; r++) {
        const vec3 spin = vec3_add_scaled(step->spins[r], is_total ? regions->size : 0, regions->motions[r].turn);
        square = vec3_dot(spin, spin) > square ? vec3_dot(spin, spin) : square;
    }
    return sqrt(square) / regions->size;
}

static newton_step step_of_angle(double angle, double error)
{
    return (newton_step){angle > max_turn ? max_turn / angle : 1, fmin(fmax(angle / angle_per_error, error), 1)};
}

/* In a step of time, even the linear model takes a rigid motion as a true rotation. */
static newton_step linear_step(const part_pass *pass)
{
    return step_of_angle(pass->seconds > 0 ? vec3_length(vec3_load(pass->rigid.motion.at + 3)) / pass->part->size : 0,
                         0);
}

/* The method of Levenberg and Marquardt. A step that undoes most of the last one shows that the stiffness was too low.
 */
static void adapt_damping(corotation *c, const modal_step *step, double error_share)
{
    double back = 0;
    double square = 0;
    for (size_t k = 0; k < COROTATED_MODES; k++) {
        back -= step->amplitudes[k] * c->last_step[k];
        square += c->last_step[k] * c->last_step[k];
        c->last_step[k] = error_share > slight_error ? step->amplitudes[k] : 0;
    }
    if (error_share > slight_error && back > square / 2 && (error_share > 1 || c->damping < 1)) {
        c->damping = 2 * c->damping + 1;
    } else {
        c->damping = c->damping > least_damping ? damping_decay * c->damping : 0;
    }
}

newton_step hsb_corotation_update(part_pass *pass)
{
    corotation *const c = pass->state->rotation;
    const corotated_regions *const regions = &c->regions;
    if (c->stage == COROTATION_OFF) {
        return linear_step(pass);
    }
    modal_step step;
    if (c->stage == COROTATION_TRIAL) {
        find_step_from_rest(pass, regions, &step);
    } else {
        find_step(pass, c, &step);
    }
    newton_step taken = step_of_angle(largest_angle(regions, &step, false), foresee_step(pass, c, &step));
    if (c->stage == COROTATION_TRIAL && taken.error <= pass->tolerance) {
        return linear_step(pass);
    }
    /* It returns to the linear solve at half of the error that ends it, so that it does not go to and fro. */
    c->may_rest = c->stage == COROTATION_ON &&
                  fmax(largest_angle(regions, &step, true) / angle_per_error, c->stress_share) <= pass->tolerance / 2;
    if (c->may_rest && c->may_try_again) {
        /* Newton's method leaves a trace of the last answer, which would swamp a far smaller one. A linear pass
         * follows. */
        taken.error = fmax(taken.error, nextafter(pass->tolerance, HUGE_VAL));
    }
    adapt_damping(c, &step, taken.error / pass->tolerance);
    c->stage = COROTATION_ON;
    pass->modes.corotated_count = COROTATED_MODES;
    for (size_t k = 0; k < COROTATED_MODES; k++) {
        pass->modes.corotated[k] += taken.share * step.amplitudes[k];
        regions->drivers[k] = pass->modes.corotated[k] / pass->part->size;
    }
    return taken;
}
