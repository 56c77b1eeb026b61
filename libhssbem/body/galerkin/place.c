/* Setting a solve in place: the frame that moves with the anchors, the warp, and what is left of the anchors' motion.
 */
#include "base/pose_fit.h"
#include "body/galerkin/stages.h"
#include "model/hidden.h"

static size_t group_of(const galerkin_solver *s, size_t point)
{
    return s->data->regions.blends[point].regions[0];
}

static bool has_bone(const galerkin_solver *s, const body_settings *settings, size_t group)
{
    const uint64_t bone = s->data->regions.regions[group].bone;
    return bone != HSB_NONE && settings->bone_is_set[bone];
}

static pose group_pose(const galerkin_solver *s, const body_settings *settings, size_t group)
{
    return pose_about(has_bone(s, settings, group) ? &settings->bones[s->data->regions.regions[group].bone]
                                                   : &settings->placed,
                      s->part->centre);
}

static bool moves_anchor(const galerkin_solver *s, const point_condition *on)
{
    return !point_is_free(s->support, on->point) && (on->flags & HAS_DISPLACEMENT) != 0;
}

static void find_targets(const galerkin_solver *s, const part_frame *frame)
{
    const size_t first = s->part->free_count;
    pose poses[MAX_REGIONS];
    for (size_t g = 0; g < s->data->regions.counts.groups; g++) {
        poses[g] = group_pose(s, frame->settings, g);
    }
    for (size_t point = first; point < s->part->point_count; point++) {
        const point_condition *const on = condition_on(frame->conditions, point);
        const vec3 arm = galerkin_arm(s, point);
        s->anchors.targets[point - first] = on != NULL && moves_anchor(s, on)
                                                ? on->displacement
                                                : vec3_sub(pose_apply(&poses[group_of(s, point)], arm), arm);
    }
}

static bool any_anchor_is_given(const galerkin_solver *s, const part_frame *frame)
{
    const part_conditions *const conditions = frame->conditions;
    for (const point_condition *on = conditions->points; on < conditions->points + conditions->count; on++) {
        if (moves_anchor(s, on) && (frame->settings->is_posed || vec3_dot(on->displacement, on->displacement) > 0)) {
            return true;
        }
    }
    return false;
}

/* For one group of anchors, or for all if that is HSB_NONE. */
static pose fit_anchors(const galerkin_solver *s, size_t group)
{
    pose_fit fit = {0};
    for (size_t point = s->part->free_count; point < s->part->point_count; point++) {
        if (group == HSB_NONE || group_of(s, point) == group) {
            const vec3 arm = galerkin_arm(s, point);
            pose_fit_add(&fit, arm, vec3_add(arm, s->anchors.targets[point - s->part->free_count]));
        }
    }
    return hsb_fitted_pose(&fit);
}

void hsb_galerkin_set_frame(galerkin_solver *s, const pose *frame, bool is_posed)
{
    const pose *const drift = &s->support->drift;
    const bool drifted =
        vec3_dot(drift->position, drift->position) + vec3_dot(drift->rotation.v, drift->rotation.v) > 0;
    const pose whole = pose_compose(frame, drift);
    s->base = *frame;
    s->place.is_posed = is_posed || drifted;
    s->place.turn = mat3_of_rotation(whole.rotation);
    s->place.shift = whole.position;
}

static void find_cases(galerkin_solver *s, const part_frame *frame)
{
    const double size = s->part->size;
    s->weight = vec3_scale(frame->settings->density, vector_in_frame(&s->place, frame->settings->gravity));
    s->has_cases = false;
    for (size_t j = 0; j < s->data->cases.count; j++) {
        const double load =
            j < GRAVITY_CASE_COUNT ? size * vec3_component(s->weight, j) : s->pressures[j - GRAVITY_CASE_COUNT];
        s->case_amounts[j] = load * size / frame->shear_modulus;
        s->has_cases |= load != 0;
    }
}

/* Drives each group's region by the group's pose in the frame. The anchors' linear displacements take that rotation as
 * a small turn, which the warp undoes. */
static void bend(galerkin_solver *s, const part_frame *frame)
{
    const warp *const w = &s->bending;
    const region_counts *const counts = &w->of->counts;
    const double size = s->part->size;
    pose poses[MAX_REGIONS];
    for (size_t g = 0; g < counts->groups; g++) {
        poses[g] = pose_identity();
        if (s->anchors.move && counts->groups > 1) {
            const pose own = has_bone(s, frame->settings, g) ? group_pose(s, frame->settings, g) : fit_anchors(s, g);
            poses[g] = (pose){pose_undo(&s->base, own.position),
                              quaternion_product(quaternion_inverse(s->base.rotation), own.rotation)};
        }
        const vec3 centre = vec3_scale(size, w->of->regions[g].centre);
        w->group_shifts[g] = vec3_scale(1 / size, vec3_sub(pose_apply(&poses[g], centre), centre));
        vec3_store(hsb_turn_between(pose_identity().rotation, poses[g].rotation), w->drivers + group_driver(g) + 3);
    }
    for (size_t j = 0; j < s->data->cases.count; j++) {
        w->drivers[group_driver(counts->groups) + j] = s->case_amounts[j] / size;
    }
    hsb_warp_close(w);
    for (size_t point = s->part->free_count; s->anchors.move && point < s->part->point_count; point++) {
        const size_t g = group_of(s, point);
        const vec3 arm = galerkin_arm(s, point);
        const vec3 turned = vec3_cross(w->motions[g].turn, vec3_sub(s->part->points[point], w->of->regions[g].centre));
        vec3 *const moved = &s->anchors.strains[point - s->part->free_count];
        *moved = vec3_add_scaled(vec3_sub(pose_undo(&poses[g], vec3_add(arm, *moved)), arm), size,
                                 vec3_add(w->motions[g].mean, turned));
    }
}

static void fit_anchor_motion(galerkin_solver *s)
{
    screw pull = {0};
    for (size_t point = s->part->free_count; s->anchors.move && point < s->part->point_count; point++) {
        screw_add_scaled(&pull, 1,
                         screw_of_force(s->part->points[point], s->anchors.strains[point - s->part->free_count]));
    }
    s->anchors.motion = s->anchors.move ? hsb_rigid_response(&s->part->anchor_modes, pull) : pull;
}

bool hsb_galerkin_has_bones(const galerkin_solver *s, const body_settings *settings)
{
    bool any = false;
    for (size_t g = 0; g < s->data->regions.counts.groups; g++) {
        any |= has_bone(s, settings, g);
    }
    return any;
}

bool hsb_galerkin_is_plain(const galerkin_solver *s, const body_settings *settings)
{
    return placement_is_plain(&s->place) && !settings->is_posed && !settings->rotates &&
           !hsb_galerkin_has_bones(s, settings);
}

mat3 hsb_galerkin_next_rotation(const galerkin_solver *s, const body_settings *settings, size_t point)
{
    placement place = s->answer.place;
    if (!s->anchors.carry_frame) {
        place.is_posed = true;
        place.turn = mat3_of_rotation(quaternion_product(settings->placed.rotation, s->support->drift.rotation));
    }
    place.is_warped &= settings->rotates;
    return placement_rotation(&place, &s->data->regions.blends[point], s->part->points[point]);
}

void hsb_galerkin_place(galerkin_solver *s, const part_frame *frame)
{
    const body_settings *const settings = frame->settings;
    const size_t first = s->part->free_count;
    const bool bones_move = hsb_galerkin_has_bones(s, settings);
    s->anchors.move = bones_move || any_anchor_is_given(s, frame);
    s->anchors.are_placed = s->anchors.move || settings->is_posed;
    if (s->anchors.are_placed) {
        find_targets(s, frame);
    }
    s->anchors.carry_frame =
        s->anchors.move && (bones_move || settings->rotates) && s->part->anchor_modes.free_count == 0;
    const pose base =
        s->anchors.carry_frame ? fit_anchors(s, HSB_NONE) : pose_about(&settings->placed, s->part->centre);
    const bool is_posed = s->anchors.carry_frame || settings->is_posed;
    hsb_galerkin_set_frame(s, &base, is_posed);
    for (size_t point = first; s->anchors.move && point < s->part->point_count; point++) {
        const vec3 arm = galerkin_arm(s, point);
        const vec3 target = s->anchors.targets[point - first];
        s->anchors.strains[point - first] = is_posed ? vec3_sub(pose_undo(&base, vec3_add(arm, target)), arm) : target;
    }
    find_cases(s, frame);
    s->place.is_warped = settings->rotates;
    if (settings->rotates) {
        bend(s, frame);
    }
    fit_anchor_motion(s);
}
