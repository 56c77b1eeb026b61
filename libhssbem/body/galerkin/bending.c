/* A pass of Newton's method for large rotation. Its unknowns are the amounts of the first modes, and the rigid motions.
 *
 * The row solver takes modes whose stiffness is diagonal. So each mode is joined by the rigid motion that undoes its
 * coupling to them, and the modes are then mixed until their stiffness is the identity. */
#include <string.h>

#include "body/galerkin/stages.h"

/* Of a part's size. No displacement is judged beside less. */
static const double slight_displacement = 1e-6;
/* What single precision may miss of a step. */
static const double step_rounding = 1e-6;

static void follow_rigidly(galerkin_solver *s, float form[WARP_MODES][WARP_MODES])
{
    rigid_unknowns *const rigid = &s->rigid;
    vec3 couplings[WARP_MODES];
    const mat3 stiffness = hsb_warp_whole_stiffness(&s->bending, couplings);
    hsb_rigid_unknowns_stiffen(rigid, &stiffness);
    for (size_t j = 0; j < rigid->count; j++) {
        double *const follows = rigid->follows[j];
        for (size_t m = 0; m < WARP_MODES; m++) {
            follows[m] = rigid->stiffness[j] > 0
                             ? -vec3_dot(vec3_load(rigid->motions[j].at + 3), couplings[m]) / rigid->stiffness[j]
                             : 0;
        }
        for (size_t k = 0; k < (size_t)WARP_MODES * WARP_MODES; k++) {
            form[k / WARP_MODES][k % WARP_MODES] -=
                (float)(rigid->stiffness[j] * follows[k / WARP_MODES] * follows[k % WARP_MODES]);
        }
    }
}

/* The load on the modes where the pass begins, but for that of the forces on points. */
static void find_loads(galerkin_solver *s, const double *stiffness)
{
    double swings[WARP_MODES];
    for (size_t k = 0; k < WARP_MODES; k++) {
        const double amount = s->bending.drivers[k] * s->part->size;
        const bool vibrates = galerkin_vibrates(s, k);
        s->bent_loads[k] = stiffness[k] * ((vibrates ? s->oscillators[k].coasting : 0) - amount);
        swings[k] = vibrates ? amount - s->oscillators[k].amount : 0;
    }
    if (s->has_cases) {
        hsb_warp_add_weight(&s->bending, vec3_scale(1 / s->force_unit, galerkin_weight(s)), s->bent_loads);
    }
    if (s->seconds > 0 && s->data->vibrating_count > 0) {
        const vec3 turned = vec3_scale(s->part->size, hsb_support_turned(s->support));
        const vec3 torque = hsb_warp_add_drag(&s->bending, swings, turned, s->bent_loads);
        vec3_store(vec3_add(vec3_load(s->rigid.load.at + 3), torque), s->rigid.load.at + 3);
    }
    for (size_t j = 0; j < s->rigid.count; j++) {
        const double load = screw_dot(&s->rigid.load, &s->rigid.motions[j]);
        for (size_t k = 0; k < WARP_MODES; k++) {
            s->bent_loads[k] += s->rigid.follows[j][k] * load;
        }
    }
}

void hsb_galerkin_linearise(galerkin_solver *s, const double *stiffness)
{
    const warp *const w = &s->bending;
    _Alignas(64) float form[WARP_MODES][WARP_MODES] = {0};
    hsb_warp_differentiate(w);
    hsb_warp_stiffen(w, galerkin_weight(s), s->force_unit, s->rigid.count > 0 || galerkin_vibrates(s, 0));
    w->kernels->add_spin_form(w, form);
    if (s->rigid.count > 0) {
        follow_rigidly(s, form);
    }
    s->may_buckle = !hsb_warp_mix(w, stiffness, form);
    for (size_t j = 0; j < s->rigid.count; j++) {
        float *const mixed = memset(s->rigid.mixed_follows[j], 0, sizeof s->rigid.mixed_follows[j]);
        for (size_t k = 0; k < WARP_MODES; k++) {
            s->array->combine(WARP_MODES, (float)s->rigid.follows[j][k], w->mixing[k], 1, mixed);
        }
    }
    find_loads(s, stiffness);
}

void hsb_galerkin_load_bent_modes(galerkin_solver *s, modal_side *side)
{
    side->values = memcpy(s->bent_values, s->data->mode_values, sizeof s->bent_values);
    for (size_t i = 0; i < WARP_MODES; i++) {
        s->bent_values[i] = 0;
        for (size_t k = 0; k <= i; k++) {
            s->bent_values[i] += s->data->mode_values[k] * s->bending.mixing[k][i] * s->bending.mixing[k][i];
            side->load.at[i] +=
                (double)s->bending.mixing[k][i] * (s->modes[k].case_load + s->bent_loads[k] / s->magnitude);
        }
        side->known.at[i] = side->load.at[i];
    }
}

/* The next step, as far as it can be foreseen, beside the displacement. */
static double foresee_step(const galerkin_solver *s, const vec3 *spins, const double *step)
{
    double loads[WARP_MODES] = {0};
    hsb_warp_add_surprise(&s->bending, galerkin_weight(s), s->force_unit, galerkin_vibrates(s, 0), spins, loads);
    double squares[2] = {0, slight_displacement * slight_displacement * s->part->size * s->part->size};
    for (size_t k = 0; k < WARP_MODES; k++) {
        const double yield = galerkin_vibrates(s, k) ? 1 - s->oscillators[k].lag : 1;
        const double next =
            s->data->facts[k].reach * (fabs(yield * loads[k]) + (s->may_buckle ? 1 : step_rounding) * fabs(step[k]));
        const double whole = s->data->facts[k].reach * (s->bending.drivers[k] * s->part->size + step[k]);
        squares[0] += next * next;
        squares[1] += whole * whole;
    }
    return sqrt(squares[0] / squares[1]);
}

newton_step hsb_galerkin_bent_step(galerkin_solver *s, const modal_side *side, double *step)
{
    const warp *const w = &s->bending;
    for (size_t k = 0; k < WARP_MODES; k++) {
        step[k] = 0;
        for (size_t i = k; i < WARP_MODES; i++) {
            step[k] += (double)w->mixing[k][i] * side->moved.at[i] * s->magnitude;
        }
        for (size_t j = 0; j < s->rigid.count; j++) {
            screw_add_scaled(&s->motion, s->rigid.follows[j][k] * step[k], s->rigid.motions[j]);
        }
    }
    double square = 0;
    vec3 spins[MAX_REGIONS];
    for (size_t r = 0; r < w->of->counts.regions; r++) {
        const vec3 spin = spins[r] = vec3_add(hsb_rate_along(&w->rates[r].spin, step), vec3_load(s->motion.at + 3));
        square = fmax(square, vec3_dot(spin, spin));
    }
    return (newton_step){sqrt(square) / s->part->size, foresee_step(s, spins, step)};
}

/* Where the modes alone take a point, in the part's own frame. */
static vec3 bent_position(const galerkin_solver *s, uint32_t point, const float *linear)
{
    const warp_place *const place = &s->own.bent[point].place;
    float scaled[3];
    for (size_t k = 0; k < 3; k++) {
        scaled[k] = s->array->dot(WARP_MODES, linear + k * MAX_MODES, s->bending.narrow_drivers);
    }
    return vec3_add(vec3_add_scaled(s->part->points[point], 1 / s->part->size, place->offset),
                    mat3_apply(&place->turn, unscale_displacement(&s->data->axes[point], scaled)));
}

static inline void add_rigid_modes(const galerkin_solver *s, screw line, float *restrict row)
{
    const rigid_unknowns *const rigid = &s->rigid;
    float moved[RIGID_COUNT] = {0};
    for (size_t j = 0; j < rigid->count; j++) {
        const double *const motion = rigid->motions[j].at;
        moved[RIGID_COUNT - rigid->count + j] = (float)(vec3_dot(vec3_load(line.at), vec3_load(motion)) +
                                                        vec3_dot(vec3_load(line.at + 3), vec3_load(motion + 3)));
    }
    memcpy(row + MAX_SPLIT_MODES, moved, sizeof moved);
    if (s->place.is_warped) {
        s->bending.kernels->add_rows(rigid->count, moved + RIGID_COUNT - rigid->count, rigid->mixed_follows, row);
    }
}

void hsb_galerkin_touch_point(galerkin_solver *s, uint32_t point)
{
    const point_axes *const axes = &s->data->axes[point];
    const region_blend *const blend = &s->data->regions.blends[point];
    const size_t offset = (size_t)MAX_MODES * s->data->compliance.point_rows[point];
    const float *const linear = s->data->modes + offset;
    float *const rows = memcpy(s->own.rows + offset, linear, sizeof(float[ROWS_PER_POINT][MAX_MODES]));
    s->own.is_touched[point] = true;
    s->own.touched[s->own.touched_count++] = point;

    vec3 position = s->part->points[point];
    mat3 scaling = {
        {axis_force(axes, 0), axis_force(axes, 1), axis_force(axes, 2)}}; /* transposed, of a displacement */
    if (s->place.is_warped) {
        bent_point *const bent = &s->own.bent[point];
        bent->place = hsb_warp_place(s->bending.maps, blend, position);
        bent->dual = mat3_dual(&bent->place.turn);
        scaling = mat3_product(&bent->dual, &scaling);
        s->bending.kernels->bend_modes(&s->bending, blend, position, &scaling, MAX_MODES, linear, rows);
        position = s->rigid.count > 0 ? bent_position(s, point, linear) : position;
    }
    for (size_t k = 0; s->seen_modes < MAX_MODES && k < 3; k++) {
        add_rigid_modes(s, screw_of_force(position, scaling.columns[k]), rows + k * MAX_MODES);
    }
}
