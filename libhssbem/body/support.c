/* The rigid motion of a part that its anchors do not hold. */
#include "body/support.h"

#include "base/mat3.h"
#include "base/small_eigen.h"

/* Twice the kinetic energy that two motions have in common. */
static double shared_inertia(const mass_properties *bulk, const screw *a, const screw *b)
{
    const double *const j = bulk->inertia;
    const mat3 inertia = {{{j[0], j[3], j[5]}, {j[3], j[1], j[4]}, {j[5], j[4], j[2]}}};
    return bulk->mass * vec3_dot(screw_displacement(a, bulk->centre), screw_displacement(b, bulk->centre)) +
           vec3_dot(vec3_load(a->at + 3), mat3_apply(&inertia, vec3_load(b->at + 3)));
}

static void find_principal_motions(part_support *support)
{
    const rigid_modes any = support->freedom;
    const size_t count = any.free_count;
    double inertia[RIGID_COUNT * RIGID_COUNT];
    double vectors[RIGID_COUNT * RIGID_COUNT];
    for (size_t k = 0; k < count * count; k++) {
        inertia[k] = shared_inertia(&support->part->bulk, &any.motions[k / count], &any.motions[k % count]);
    }
    hsb_small_eigen(matrix_view(inertia, count, count), support->inertias, matrix_view(vectors, count, count));
    for (size_t k = 0; k < count; k++) {
        support->freedom.motions[k] = (screw){0};
        for (size_t j = 0; j < count; j++) {
            screw_add_scaled(&support->freedom.motions[k], vectors[k * count + j], any.motions[j]);
        }
    }
}

void hsb_support_update(part_support *support)
{
    const model_part *const part = support->part;
    rigid_stiffness pins = {0};
    support->pivot = part->bulk.centre;
    for (size_t point = part->free_count; point < part->point_count; point++) {
        if (!point_is_free(support, point)) {
            hsb_rigid_add_pin(&pins, part->points[point]);
            support->pivot = part->points[point];
        }
    }
    support->freedom = hsb_rigid_modes(&pins);
    if (support->freedom.free_count > 0) {
        find_principal_motions(support);
    }
}

void hsb_support_rest(part_support *support)
{
    support->drift = support->committed = pose_identity();
    support->velocity = support->angular_velocity = (vec3){0, 0, 0};
}

void hsb_support_rebase(part_support *support, const pose *from, const pose *to)
{
    const pose change = {pose_undo(to, from->position),
                         quaternion_unit(quaternion_product(quaternion_inverse(to->rotation), from->rotation))};
    support->drift = pose_compose(&change, &support->drift);
    support->committed = pose_compose(&change, &support->committed);
    support->velocity = quaternion_rotate(change.rotation, support->velocity);
    support->angular_velocity = quaternion_rotate(change.rotation, support->angular_velocity);
}

static vec3 pivot_under(const part_support *support, const pose *placed)
{
    return pose_apply(placed, vec3_scale(support->part->size, support->pivot));
}

void hsb_support_move(part_support *support, const screw *motion)
{
    const vec3 pivot = vec3_scale(support->part->size, support->pivot);
    const vec3 moved = pose_apply(&support->drift, vec3_add(pivot, screw_displacement(motion, support->pivot)));
    const quaternion turn = quaternion_of_turn(vec3_scale(1 / support->part->size, vec3_load(motion->at + 3)));
    const quaternion rotation = quaternion_unit(quaternion_product(support->drift.rotation, turn));
    support->drift = (pose){vec3_sub(moved, quaternion_rotate(rotation, pivot)), rotation};
}

/* How far it has turned since the last step, along the body's axes. */
static vec3 turned(const part_support *support)
{
    return quaternion_rotate(quaternion_inverse(support->drift.rotation),
                             hsb_turn_between(support->committed.rotation, support->drift.rotation));
}

screw hsb_support_free_response(const part_support *support, double seconds)
{
    const quaternion back = quaternion_inverse(support->drift.rotation);
    const vec3 gone = vec3_sub(pivot_under(support, &support->drift), pivot_under(support, &support->committed));
    const vec3 shift = quaternion_rotate(back, vec3_sub(vec3_scale(seconds, support->velocity), gone));
    const vec3 turn =
        vec3_scale(support->part->size,
                   vec3_sub(quaternion_rotate(back, vec3_scale(seconds, support->angular_velocity)), turned(support)));
    screw motion;
    vec3_store(vec3_sub(shift, vec3_cross(turn, support->pivot)), motion.at);
    vec3_store(turn, motion.at + 3);
    return motion;
}

void hsb_support_advance(part_support *support, double seconds, bool has_inertia)
{
    const double per_second = has_inertia ? 1 / seconds : 0;
    const vec3 gone = vec3_sub(pivot_under(support, &support->drift), pivot_under(support, &support->committed));
    support->velocity = vec3_scale(per_second, gone);
    support->angular_velocity =
        vec3_scale(per_second, hsb_turn_between(support->committed.rotation, support->drift.rotation));
    support->committed = support->drift;
}
