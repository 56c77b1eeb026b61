/* The history of large rotation, and what drives the regions besides the modes. */
#include <string.h>

#include "body/corotation/state.h"

corotation *hsb_corotation_allocate(const model_part *part, arena *owner)
{
    const region_set *const set = &part->galerkin->regions;
    corotation *const made = HSB_ALLOCATE(owner, 1, corotation);
    if (made != NULL) {
        made->last_drivers = HSB_ALLOCATE(owner, set->counts.drivers, double);
        made->regions = hsb_regions_allocate(set, part->size, hsb_cpu_target(), owner);
    }
    return made;
}

void hsb_corotation_forget(corotation *rotation)
{
    rotation->has_turned = false;
    rotation->damping = 0;
    memset(rotation->last_step, 0, sizeof rotation->last_step);
}

void hsb_corotation_begin(const part_pass *pass)
{
    corotation *const c = pass->state->rotation;
    const bool is_wanted = pass->settings->has_large_rotation && !part_is_hinged(pass->part);
    c->stage = !is_wanted ? COROTATION_OFF : c->has_turned ? COROTATION_ON : COROTATION_TRIAL;
    c->may_try_again = c->stage == COROTATION_ON && pass->seconds == 0;
    if (c->stage == COROTATION_ON) {
        memcpy(c->regions.drivers, c->last_drivers, c->regions.of->counts.drivers * sizeof(double));
    }
}

static void rest_regions(corotation *c)
{
    const corotated_regions *const regions = &c->regions;
    const region_counts *const counts = &regions->of->counts;
    memset(regions->drivers, 0, counts->drivers * sizeof(double));
    if (!c->regions_rest) {
        memset(regions->group_shifts, 0, counts->groups * sizeof(vec3));
        memset(regions->stiffnesses, 0, counts->regions * sizeof(mat3));
        memset(regions->drags, 0, counts->regions * sizeof(mat3));
        hsb_regions_evaluate(regions);
        hsb_regions_differentiate(regions);
        c->regions_rest = true;
    }
}

/* Drives each group's region by the group's pose along the body's axes. Returns the largest angle among those. */
static double drive_groups(const part_pass *pass, const corotated_regions *regions, pose *poses)
{
    const size_t count = regions->of->counts.groups;
    const double size = pass->part->size;
    double angle = 0;
    for (size_t g = 0; g < count; g++) {
        vec3 turn = {0, 0, 0};
        poses[g] = pose_identity();
        if (pass->anchors.move && count > 1) {
            const pose own = hsb_group_pose(pass, g);
            poses[g] = (pose){pose_undo(&pass->base, own.position),
                              quaternion_product(quaternion_inverse(pass->base.rotation), own.rotation)};
            turn = hsb_turn_between(pose_identity().rotation, poses[g].rotation);
            angle = fmax(angle, vec3_length(turn));
        }
        const vec3 centre = vec3_scale(size, regions->of->regions[g].centre);
        regions->group_shifts[g] = vec3_scale(1 / size, vec3_sub(pose_apply(&poses[g], centre), centre));
        vec3_store(turn, regions->drivers + group_driver(g) + 3);
    }
    return angle;
}

/* The anchors' linear displacements take their group's rotation as a small turn, which corotation undoes. */
static void straighten_anchors(const part_pass *pass, const corotated_regions *regions, const pose *poses)
{
    const model_part *const part = pass->part;
    for (size_t point = part->free_count; point < part->point_count; point++) {
        const size_t g = anchor_group(pass->data, point);
        const vec3 arm = part_arm(part, point);
        const vec3 turned =
            vec3_cross(regions->motions[g].turn, vec3_sub(part->points[point], regions->of->regions[g].centre));
        vec3 *const moved = &pass->anchors.displacements[point - part->free_count];
        *moved = vec3_add_scaled(vec3_sub(pose_undo(&poses[g], vec3_add(arm, *moved)), arm), part->size,
                                 vec3_add(regions->motions[g].mean, turned));
    }
}

void hsb_corotation_place(part_pass *pass)
{
    corotation *const c = pass->state->rotation;
    const corotated_regions *const regions = &c->regions;
    const size_t group_count = regions->of->counts.groups;
    pass->place.maps = NULL;
    pass->modes.corotated_count = 0;
    if (c->stage == COROTATION_OFF) {
        return;
    }
    if (c->may_try_again && c->may_rest) {
        c->stage = COROTATION_TRIAL;
        c->may_try_again = false;
    }
    if (c->stage == COROTATION_TRIAL) {
        rest_regions(c);
    }
    pose poses[MAX_REGIONS];
    const double group_angle = drive_groups(pass, regions, poses);
    for (size_t j = 0; j < pass->data->cases.count; j++) {
        regions->drivers[group_driver(group_count) + j] = pass->cases.amounts[j] / pass->part->size;
    }
    if (c->stage == COROTATION_TRIAL && group_angle <= angle_per_error * pass->tolerance) {
        for (size_t g = 0; g < group_count; g++) {
            vec3_store(regions->group_shifts[g], regions->drivers + group_driver(g));
        }
        return;
    }
    if (c->stage == COROTATION_TRIAL) {
        hsb_regions_clear_forces(regions);
    }
    c->stage = COROTATION_ON;
    c->regions_rest = false;
    hsb_regions_close(regions);
    if (pass->anchors.move) {
        straighten_anchors(pass, regions, poses);
    }
    pass->place.maps = regions->maps;
    pass->modes.corotated_count = COROTATED_MODES;
    for (size_t k = 0; k < COROTATED_MODES; k++) {
        pass->modes.corotated[k] = regions->drivers[k] * pass->part->size;
    }
}

void hsb_corotation_record(const part_pass *pass)
{
    corotation *const c = pass->state->rotation;
    const corotated_regions *const regions = &c->regions;
    const region_counts *const counts = &regions->of->counts;
    c->has_turned = c->stage == COROTATION_ON && !c->may_rest;
    if (c->stage != COROTATION_ON) {
        return;
    }
    memcpy(c->last_drivers, regions->drivers, counts->drivers * sizeof(double));
    hsb_regions_evaluate(regions);
    c->regions_rest = false;
    placement *const place = &pass->solution->place;
    place->maps = memcpy(pass->solution->maps, regions->maps, counts->regions * sizeof(region_map));
    place->kernels = regions->kernels;
    for (size_t k = 0; k < counts->regions; k++) {
        place->mass_shift = vec3_add_scaled(place->mass_shift, regions->of->regions[k].mass_share,
                                            vec3_add(regions->motions[k].mean, regions->motions[k].shift));
    }
}
