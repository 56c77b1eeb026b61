/* The compliance between rows, for hosts with a contact solver of their own. It is static, and linear about the last
 * answer's rotations. */
#include <string.h>

#include "body/galerkin/product.h"
#include "body/galerkin/stages.h"

/* Makes row i of the workspace of row i of the frame. Those of other parts get no terms. */
static void place_rows(galerkin_solver *s, const part_frame *frame)
{
    modal_side *const side = frame->workspace->problem.sides;
    const double seconds = s->seconds; /* these two belong to the last answer */
    const bool moved_modes = s->moves_modes;
    s->seconds = 0;
    hsb_galerkin_clear_rows(s);
    if (!hsb_galerkin_is_plain(s, frame->settings)) {
        s->force_unit = frame->force_unit;
        hsb_galerkin_place(s, frame);
    }
    hsb_galerkin_choose_modes(s, frame, side);
    s->seconds = seconds;
    s->moves_modes = moved_modes;

    for (size_t i = 0; i < size_round_up(frame->rows->count, ARRAY_STEP); i++) {
        side->modes[i] = hsb_no_modes;
    }
    for (size_t i = 0; i < frame->rows->count; i++) {
        const row_condition *const row = &frame->rows->rows[i];
        for (size_t j = 0; row->part == frame->conditions->part && j < row->term_count; j++) {
            const row_term *const term = &frame->rows->terms[row->first_term + j];
            hsb_galerkin_add_terms(s, NULL, &(point_terms){term->point, i, 1, 1, &term->weight}, &(staged_row){0});
        }
    }
    hsb_galerkin_close_rows(s, 0, s->magnitude, side);
}

/* The displacements along the rows of `to`, under the forces on those of `from`, which push the modes so. */
static const float *respond(galerkin_solver *s, const part_frame *frame, const row_map *from, const row_map *to,
                            mode_vector pushed)
{
    const row_problem *const problem = &frame->workspace->problem;
    const modal_side *const side = problem->sides;
    const mode_rows modes = {side->modes, size_round_up(frame->rows->count, ARRAY_STEP), side->width};
    float *const moved = memset(problem->targets, 0, modes.count * sizeof(float));
    hsb_rows_scatter(from, problem->forces, s->products.trial);
    hsb_galerkin_multiply(s, s->products.trial, s->products.image);
    hsb_galerkin_add_outer_modes(s, s->products.trial, s->products.image);
    hsb_rows_erase(from, s->products.trial);
    hsb_rows_gather(to, s->products.image, moved);
    if (s->place.is_warped || s->data->split_count > 0) {
        for (size_t k = 0; k < modes.width; k++) {
            pushed.at[k] *= side->missing.at[k];
        }
        s->mode_kernels->expand(&modes, NULL, moved, 1, pushed.at, moved);
    }
    return moved;
}

static bool may_confine(const galerkin_solver *s)
{
    return s->data->pressure != NULL && 2 * s->rows.general_count > s->part->free_count;
}

void hsb_galerkin_apply_compliance(galerkin_solver *s, const part_frame *frame, const double *forces,
                                   double *displacements)
{
    const row_problem *const problem = &frame->workspace->problem;
    const size_t count = frame->rows->count;
    const mode_rows modes = {problem->sides->modes, size_round_up(count, ARRAY_STEP), MAX_MODES};
    place_rows(s, frame);
    double magnitude = 0;
    for (size_t i = 0; i < count; i++) {
        magnitude = fmax(magnitude, fabs(forces[i]));
    }
    for (size_t i = 0; i < modes.count; i++) {
        problem->forces[i] = i < count && magnitude > 0 ? (float)(forces[i] / magnitude) : 0;
    }
    mode_vector pushed;
    s->mode_kernels->project(&modes, NULL, problem->forces, pushed.at);
    hsb_galerkin_aim(s, &s->rows.leaves, &s->rows.leaves, may_confine(s));
    const float *const moved = respond(s, frame, &s->rows.map, &s->rows.map, pushed);
    for (size_t i = 0; i < count; i++) {
        if (frame->rows->rows[i].part == frame->conditions->part) {
            displacements[i] = magnitude / frame->force_unit * (double)moved[i];
        }
    }
}

void hsb_galerkin_get_compliance(galerkin_solver *s, const part_frame *frame, matrix compliance)
{
    const row_problem *const problem = &frame->workspace->problem;
    place_rows(s, frame);
    hsb_leaf_set_clear(&s->rows.leaves);
    /* From the last column to the first, each needs one row more of the lower triangle. */
    for (size_t end = s->rows.map.term_count, first = end; end > 0; end = first) {
        const size_t j = s->rows.map.terms[end - 1].row;
        const row_condition *const row = &frame->rows->rows[j];
        while (first > 0 && s->rows.map.terms[first - 1].row == j) {
            first--;
        }
        hsb_leaf_set_clear(&s->products.source);
        for (size_t k = 0; k < row->term_count; k++) {
            leaf_set_add(&s->products.source, frame->rows->terms[row->first_term + k].point);
        }
        hsb_leaf_set_join(&s->rows.leaves, &s->products.source);
        mode_vector pushed;
        for (size_t k = 0; k < MAX_MODES; k++) {
            pushed.at[k] = (double)problem->sides->modes[j][k];
        }
        problem->forces[j] = 1;
        hsb_galerkin_aim(s, &s->products.source, &s->rows.leaves, may_confine(s));
        const float *const moved = respond(
            s, frame, &(row_map){.term_count = end - first, .terms = s->rows.map.terms + first},
            &(row_map){.term_count = s->rows.map.term_count - first, .terms = s->rows.map.terms + first}, pushed);
        for (size_t i = j; i < compliance.rows; i++) {
            *matrix_at(compliance, i, j) = (double)moved[i] / frame->force_unit;
        }
    }
}
