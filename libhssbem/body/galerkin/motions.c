/* The rigid motions of a part that its anchors do not hold. They take the last of the row solver's modes. In a step of
 * time inertia resists them, by backward Euler; in a static solve they are free. */
#include <string.h>

#include "base/small_eigen.h"
#include "body/galerkin/stages.h"

/* In a step, a part without a density resists rigid motion this much, beside its own stiffness. */
static const double rigid_drag = 1e-4;
/* With a density, and however long or short the step, its resistance lies between these. Less than the first is none.
 */
static const double min_stiffness = 1e-7;
static const double max_stiffness = 1e30;
static const double slight_share = 0.05; /* of the inertia */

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
    s->rigid.count = stopped.free_count;
    memcpy(s->rigid.motions, stopped.motions, sizeof s->rigid.motions);
}

/* Forces that pull resist turning, as on a pendulum. Newton's method needs that where the inertia is slight. */
static void resist_turning(galerkin_solver *s, double least_inertia)
{
    mat3 moments = s->rigid.moments;
    mat3_add_dyad(&moments, galerkin_weight(s), vec3_sub(s->part->bulk.centre, s->support->pivot));
    mat3 stiffness = hsb_turning_stiffness(&moments, 1 / (s->force_unit * s->part->size));
    if (hsb_matrix_square(matrix_view((double *)&stiffness, 3, 3)) >
        slight_share * slight_share * least_inertia * least_inertia) {
        hsb_make_semidefinite(&stiffness);
        hsb_rigid_unknowns_stiffen(&s->rigid, &stiffness);
    }
}

void hsb_galerkin_choose_motions(galerkin_solver *s, const part_frame *frame)
{
    rigid_unknowns *const rigid = &s->rigid;
    rigid->count = s->support->freedom.free_count;
    if (rigid->count == 0) {
        return;
    }
    memcpy(rigid->motions, s->support->freedom.motions, sizeof rigid->motions);
    memset(rigid->stiffness, 0, sizeof rigid->stiffness);
    rigid->load = (screw){0};
    for (size_t j = 0; s->has_cases && j < s->data->cases.count; j++) {
        screw_add_scaled(&rigid->load, s->case_amounts[j], s->data->cases.resultants[j]);
    }
    if (s->seconds == 0) {
        if (frame->settings->holds_free_motions) {
            leave_out_loose_motions(s, frame);
        }
        return;
    }
    const double speed = s->part->size / s->seconds;
    const double per_inertia = frame->settings->density / frame->shear_modulus * speed * speed;
    double least = HUGE_VAL;
    const screw coasting = hsb_support_coasting(s->support, s->seconds);
    for (size_t j = 0; j < rigid->count; j++) {
        const double inertia = fmin(fmax(per_inertia * s->support->inertias[j], 2 * min_stiffness), max_stiffness);
        rigid->stiffness[j] = frame->settings->density > 0 ? inertia : rigid_drag;
        least = fmin(least, rigid->stiffness[j]);
        screw_add_scaled(&rigid->load, rigid->stiffness[j] * screw_dot(&coasting, &rigid->motions[j]),
                         rigid->motions[j]);
    }
    if (!s->place.is_warped) {
        resist_turning(s, least);
    }
}

void hsb_rigid_unknowns_stiffen(rigid_unknowns *rigid, const mat3 *against_turning)
{
    const rigid_unknowns old = *rigid;
    const size_t count = rigid->count;
    double form[RIGID_COUNT * RIGID_COUNT];
    double values[RIGID_COUNT];
    double vectors[RIGID_COUNT * RIGID_COUNT];
    for (size_t i = 0; i < count; i++) {
        const vec3 torque = mat3_apply(against_turning, vec3_load(old.motions[i].at + 3));
        for (size_t j = 0; j < count; j++) {
            form[i * count + j] = vec3_dot(torque, vec3_load(old.motions[j].at + 3)) + (i == j ? old.stiffness[i] : 0);
        }
    }
    hsb_small_eigen(matrix_view(form, count, count), values, matrix_view(vectors, count, count));
    for (size_t k = 0; k < count; k++) {
        const size_t j = count - 1 - k; /* so that the free ones come last */
        rigid->stiffness[j] = values[k] > min_stiffness ? values[k] : 0;
        rigid->motions[j] = (screw){0};
        for (size_t i = 0; i < count; i++) {
            screw_add_scaled(&rigid->motions[j], vectors[k * count + i], old.motions[i]);
        }
    }
}

void hsb_galerkin_show_motions(const galerkin_solver *s, modal_side *side)
{
    for (size_t j = 0; j < s->rigid.count; j++) {
        const size_t k = motion_slot(&s->rigid, j);
        side->stiffness.at[k] = s->rigid.stiffness[j];
        if (s->rigid.stiffness[j] > 0) {
            side->missing.at[k] = 1 / s->rigid.stiffness[j];
            side->width = MAX_MODES;
        }
    }
}

void hsb_galerkin_load_motions(const galerkin_solver *s, modal_side *side)
{
    for (size_t j = 0; j < s->rigid.count; j++) {
        const size_t k = motion_slot(&s->rigid, j);
        side->load.at[k] += screw_dot(&s->rigid.load, &s->rigid.motions[j]) / s->magnitude;
        side->known.at[k] = side->missing.at[k] * side->load.at[k];
    }
}
