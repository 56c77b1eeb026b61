/* From the conditions on a part to its rows. */
#include <string.h>

#include "body/galerkin/stages.h"

/* A softer spring is made this stiff, with a nearer target and the same pull, to stay within single precision. */
static const double max_compliance = 1e15;
/* General rows may contradict each other, so none is quite rigid: its give is this share of the tolerance. */
static const double min_compliance_share = 0.01;
/* A guess that is this many times the solve's magnitude is from other conditions altogether. */
static const double largest_guess = 1e6;

void hsb_galerkin_clear_rows(galerkin_solver *s)
{
    s->rows.map.point_count = s->rows.map.term_count = s->rows.general_count = 0;
    s->rows.map.terms = s->room.terms;
    hsb_leaf_set_clear(&s->rows.leaves);
    while (s->own.touched_count > 0) {
        s->own.is_touched[s->own.touched[--s->own.touched_count]] = false;
    }
}

static inline void soften(double compliance, row_problem *problem, size_t i)
{
    problem->compliances[i] = (float)(compliance < max_compliance ? compliance : max_compliance);
    if (compliance > max_compliance) {
        problem->targets[i] *= (float)(max_compliance / compliance);
    }
}

/* The three rows of a point that is held at a target, by a spring of this compliance. */
static void add_point_rows(galerkin_solver *s, uint32_t point, vec3 target, double compliance, float guess_scale,
                           row_problem *problem, modal_side *side)
{
    const point_axes *const axes = &s->data->axes[point];
    const float *const modes = galerkin_touch(s, point);
    const size_t place = s->rows.map.point_count++;
    const uint32_t offset = s->rows.map.offsets[place] = s->data->compliance.point_rows[point];
    const size_t first = problem->count;
    problem->count += ROWS_PER_POINT;
    s->rows.points[place] = point;
    leaf_set_add(&s->rows.leaves, point);

    scale_displacement(axes, vec3_scale(1 / s->magnitude, galerkin_elastic_displacement(s, point, target)),
                       problem->targets + first);
    for (size_t k = 0; k < 3; k++) {
        soften(compliance * (double)axes->at[k].stiffness, problem, first + k);
        problem->forces[first + k] = guess_scale * s->load[offset + k];
        side->modes[first + k] = modes + MAX_MODES * k;
    }
}

void hsb_galerkin_add_terms(galerkin_solver *s, const part_conditions *conditions, const point_terms *terms,
                            staged_row *rows)
{
    const uint32_t point = terms->point;
    if (!point_is_free(s->support, point)) {
        for (size_t k = 0; s->anchors.are_placed && k < terms->count; k++) {
            rows[k].known +=
                terms->factor * vec3_dot(terms->weights[k], s->anchors.targets[point - s->part->free_count]);
        }
        return;
    }
    const point_condition *const on = conditions != NULL ? condition_on(conditions, point) : NULL;
    rows->can_move |= on == NULL || (on->flags & HAS_DISPLACEMENT) == 0;
    galerkin_touch(s, point);
    leaf_set_add(&s->rows.leaves, point);
    const bool is_plain = !s->anchors.move && placement_is_plain(&s->place);
    const vec3 unmoved = is_plain ? (vec3){0, 0, 0} : galerkin_elastic_displacement(s, point, (vec3){0, 0, 0});
    const point_axes *const axes = &s->data->axes[point];
    const vec3 along[3] = {axis_vector(axes, 0), axis_vector(axes, 1), axis_vector(axes, 2)};
    map_term *const made = s->rows.map.terms + s->rows.map.term_count;
    s->rows.map.term_count += terms->count;
    for (size_t k = 0; k < terms->count; k++) {
        const vec3 weight = vec3_scale(terms->factor, is_plain ? terms->weights[k]
                                                               : galerkin_elastic_force(s, point, terms->weights[k]));
        const vec3 scaled = {vec3_dot(along[0], weight), vec3_dot(along[1], weight), vec3_dot(along[2], weight)};
        made[k] = (map_term){(uint32_t)(terms->first_row + k),
                             s->data->compliance.point_rows[point],
                             {(float)scaled.x, (float)scaled.y, (float)scaled.z}};
        rows[k].known -= vec3_dot(weight, unmoved);
        rows[k].square += s->magnitude * s->magnitude * vec3_dot(scaled, scaled);
    }
}

void hsb_galerkin_close_rows(galerkin_solver *s, size_t first_term, double unit, modal_side *side)
{
    const float scale = (float)(s->magnitude / unit);
    const float *const table = s->own.are_used ? s->own.rows : s->data->modes;
    size_t end_row = 0;
    for (size_t i = first_term; i < s->rows.map.term_count; i++) {
        map_term *const term = &s->rows.map.terms[i];
        const bool is_new = term->row >= end_row;
        if (is_new) {
            side->modes[term->row] = s->room.modes + MAX_MODES * s->rows.general_count++;
            end_row = term->row + 1;
        }
        float *const own = s->room.modes + (side->modes[term->row] - s->room.modes);
        for (size_t k = 0; k < 3; k++) {
            term->weights[k] *= scale;
        }
        s->mode_kernels->combine(term->weights, table + (size_t)MAX_MODES * term->offset, is_new ? hsb_no_modes : own,
                                 own);
    }
}

void hsb_galerkin_append_row(const galerkin_solver *s, double tolerance, row_units units, const double numbers[3],
                             row_problem *problem)
{
    const size_t i = problem->count++;
    const double softest = s->data->pressure != NULL ? (double)s->data->pressure_value : 1;
    const double compliance = numbers[1] * units.force / units.displacement;
    const double least = min_compliance_share * tolerance * softest;
    const double guess = numbers[2] / units.force;
    problem->targets[i] = (float)(numbers[0] / units.displacement);
    soften(compliance > least ? compliance : least, problem, i);
    problem->forces[i] = fabs(guess) < largest_guess ? (float)guess : 0;
}

/* A rigid row on points that are all held already is left out: it could only contradict them. */
static void add_general_row(galerkin_solver *s, const part_frame *frame, const row_condition *row,
                            const row_term *terms, uint32_t index, row_problem *problem, modal_side *side)
{
    const size_t first_term = s->rows.map.term_count;
    staged_row staged = {0};
    uint32_t key = 0;
    for (size_t j = 0; j < row->term_count; j++) {
        hsb_galerkin_add_terms(s, frame->conditions,
                               &(point_terms){terms[j].point, problem->count, 1, 1, &terms[j].weight}, &staged);
        key = key * 65599 + terms[j].point;
    }
    const double target = row->target - staged.known;
    if (!isnormal(staged.square) || (row->compliance == 0 && !staged.can_move)) {
        s->rows.map.term_count = first_term;
        if (index != HSB_NONE) {
            frame->row_forces[index] = row->compliance > 0 ? target / row->compliance : 0;
        }
        return;
    }
    const row_units units = galerkin_row_units(s, sqrt(staged.square));
    row_origin *const origin = &s->room.origins[s->rows.general_count];
    const double guess = s->rows.general_count < s->rows.origin_count && origin->key == key ? origin->force : 0;
    *origin = (row_origin){index, terms->point, terms->weight, units.force, key, guess};
    hsb_galerkin_close_rows(s, first_term, units.displacement, side);
    hsb_galerkin_append_row(s, frame->tolerance, units, (double[]){target, row->compliance, guess}, problem);
}

void hsb_galerkin_add_rows(galerkin_solver *s, const part_frame *frame, row_problem *problem, modal_side *side)
{
    const part_conditions *const conditions = frame->conditions;
    const double growth = s->load_magnitude / s->magnitude;
    const float guess_scale = growth < largest_guess ? (float)growth : 0;
    bool has_oblique_springs = false;
    s->rows.map.first_row = problem->count;
    for (const point_condition *on = conditions->points; on < conditions->points + conditions->count; on++) {
        if (!point_is_free(s->support, on->point)) {
            continue;
        }
        if ((on->flags & HAS_DISPLACEMENT) != 0) {
            add_point_rows(s, on->point, on->displacement, 0, guess_scale, problem, side);
        } else if ((on->flags & HAS_SPRING) != 0 && spring_is_isotropic(on->stiffness)) {
            const double compliance = 1 / on->stiffness[0];
            add_point_rows(s, on->point, vec3_scale(compliance, on->pull), compliance * s->force_unit, guess_scale,
                           problem, side);
        } else {
            has_oblique_springs |= (on->flags & HAS_SPRING) != 0;
        }
    }
    memcpy(s->rows.settled, problem->targets + s->rows.map.first_row,
           ROWS_PER_POINT * s->rows.map.point_count * sizeof(float));
    for (size_t i = 0; has_oblique_springs && i < conditions->count; i++) {
        const point_condition *const on = &conditions->points[i];
        if ((on->flags & HAS_SPRING) != 0 && !spring_is_isotropic(on->stiffness)) {
            spring_row springs[3];
            for (size_t j = 0, count = hsb_spring_rows(on, springs); j < count; j++) {
                const row_condition row = {
                    .term_count = 1, .compliance = springs[j].compliance, .target = springs[j].target};
                add_general_row(s, frame, &row, &(row_term){on->point, springs[j].direction}, HSB_NONE, problem, side);
            }
        }
    }
    for (uint32_t i = 0; i < frame->rows->count; i++) {
        const row_condition *const row = &frame->rows->rows[i];
        if (row->part == conditions->part) {
            add_general_row(s, frame, row, frame->rows->terms + row->first_term, i, problem, side);
        }
    }
    s->rows.origin_count = s->rows.general_count;
}
