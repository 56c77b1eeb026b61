/* The forces on a part's anchors. */
#include "body/galerkin/product.h"
#include "body/galerkin/stages.h"

/* Where the forces act, in the part's own frame. Only large rotation counts the displacement. */
static vec3 lever_of(const galerkin_solver *s, const vec3 *displacements, size_t point)
{
    const placement *const place = &s->answer.place;
    if (!place->is_warped) {
        return s->part->points[point];
    }
    const vec3 moved = displacement_in_frame(place, galerkin_arm(s, point), displacements[point]);
    return vec3_add_scaled(s->part->points[point], 1 / s->part->size, moved);
}

static screw load_of_cases(const galerkin_solver *s)
{
    screw load = {0};
    for (size_t j = 0; j < s->data->cases.count; j++) {
        screw_add_scaled(&load, s->answer.force_unit * s->answer.case_amounts[j], s->data->cases.resultants[j]);
    }
    const vec3 weight = vec3_load(load.at);
    for (size_t k = 0; s->answer.place.is_warped && k < s->data->regions.counts.regions; k++) {
        const vec3 moved = vec3_add(s->bending.motions[k].mean, s->bending.motions[k].shift);
        const vec3 torque = vec3_scale(s->data->regions.regions[k].mass_share, vec3_cross(moved, weight));
        vec3_store(vec3_add(vec3_load(load.at + 3), torque), load.at + 3);
    }
    return load;
}

/* Compression leaves the forces a little out of balance. The least change to the reactions that cures it is made. */
static void balance(const galerkin_solver *s, const vec3 *displacements, vec3 *forces)
{
    const model_part *const part = s->part;
    const placement *const place = &s->answer.place;
    screw excess = load_of_cases(s);
    for (size_t point = 0; point < part->point_count; point++) {
        if (forces[point].x != 0 || forces[point].y != 0 || forces[point].z != 0) {
            screw_add_scaled(&excess, 1,
                             screw_of_force(lever_of(s, displacements, point), vector_in_frame(place, forces[point])));
        }
    }
    const screw change = hsb_rigid_response(&s->support->freedom, excess);
    for (size_t point = part->free_count; point < part->point_count; point++) {
        if (!point_is_free(s->support, point)) {
            forces[point] =
                vec3_sub(forces[point], vector_in_world(place, screw_displacement(&change, part->points[point])));
        }
    }
}

/* From minus a scaled force on an anchor to the caller's. */
static vec3 reaction(const galerkin_solver *s, size_t point, const float scaled[3])
{
    const placement *const place = &s->answer.place;
    const vec3 force = vec3_scale(-s->magnitude * s->force_unit, unscale_force(&s->data->axes[point], scaled));
    const mat3 *const rotation = &s->bending.motions[s->data->regions.blends[point].regions[0]].rotation;
    return vector_in_world(place, place->is_warped ? mat3_apply(rotation, force) : force);
}

/* Adds the reactions to the amounts of the modes that are `extra` less `transient`, or to the transient ones. */
static void add_modes(const galerkin_solver *s, bool of_transient, vec3 *forces)
{
    const galerkin_operator *const data = s->data;
    const part_answer *const answer = &s->answer;
    const size_t first_row = data->compliance.point_rows[s->part->free_count];
    for (size_t row = first_row; row < data->compliance.padded_rows; row++) {
        s->products.image[row] = 0;
    }
    for (size_t first = 0; first < data->mode_count; first += MAX_MODES) {
        float amounts[MAX_MODES];
        for (size_t k = first; k < first + MAX_MODES; k++) {
            amounts[k - first] =
                (float)((of_transient ? answer->transient[k] : answer->extra[k] - answer->transient[k]) / s->magnitude);
        }
        for (size_t row = first_row; row < data->compliance.padded_rows; row++) {
            s->products.image[row] +=
                s->array->dot(MAX_MODES, amounts, data->mode_loads + mode_offset(data, first, row));
        }
    }
    for (size_t point = s->part->free_count; point < s->part->point_count; point++) {
        if (!point_is_free(s->support, point)) {
            forces[point] = vec3_add(forces[point], reaction(s, point, galerkin_at(s, s->products.image, point)));
        }
    }
}

void hsb_galerkin_find_reactions(void *solver, const vec3 *displacements, vec3 *forces)
{
    galerkin_solver *const s = solver;
    hsb_galerkin_aim(s, &s->loaded, &s->products.anchors, s->is_confined);
    hsb_galerkin_multiply(s, s->load, s->products.image);
    for (size_t point = s->part->free_count; point < s->part->point_count; point++) {
        if (!point_is_free(s->support, point)) {
            forces[point] = reaction(s, point, galerkin_at(s, s->products.image, point));
        }
    }
    if (s->answer.place.is_warped) {
        add_modes(s, false, forces);
    }
    balance(s, displacements, forces);
    if (s->seconds > 0 && s->data->vibrating_count > 0) {
        add_modes(s, true, forces);
    }
}
