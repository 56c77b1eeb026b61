/* The stages of a pass of a solve, in their order, for one of the parts that are solved together. */
#ifndef HSB_BODY_GALERKIN_STAGES_H
#define HSB_BODY_GALERKIN_STAGES_H

#include "body/galerkin/solver.h"

/* Finds the frame, the amounts of the load cases, the warp, and the anchors' displacements in them. */
void hsb_galerkin_place(galerkin_solver *s, const part_frame *frame);

bool hsb_galerkin_has_bones(const galerkin_solver *s, const body_settings *settings);

/* In the first pass of a step of time. */
void hsb_galerkin_plan_vibration(galerkin_solver *s, const part_frame *frame);

/* A displacement that is about as large as any that the pass deals with. */
double hsb_galerkin_magnitude(const galerkin_solver *s, const part_frame *frame);

/* With the magnitude set, it fills in all of the side but its rows and its load. */
void hsb_galerkin_choose_modes(galerkin_solver *s, const part_frame *frame, modal_side *side);

/* Drops all rows, and what is known of the points that they touched. */
void hsb_galerkin_clear_rows(galerkin_solver *s);

/* Appends the rows of the part's own conditions, with the last answer as their guess. */
void hsb_galerkin_add_rows(galerkin_solver *s, const part_frame *frame, row_problem *problem, modal_side *side);

/* A general row, while its terms are being added. It starts as {0}. */
typedef struct staged_row {
    double known;  /* its displacement if the parts do not yield */
    double square; /* the squared displacement that goes with a scaled one of 1 */
    bool can_move; /* some point of it is not held rigidly */
} staged_row;

/* A term on one point in each of some consecutive rows, whose weights are these times the factor. */
typedef struct point_terms {
    uint32_t point;
    size_t first_row;
    size_t count;
    double factor;
    const vec3 *weights;
} point_terms;

/* Rows must first appear in rising order. `conditions` may be NULL, for none. */
void hsb_galerkin_add_terms(galerkin_solver *s, const part_conditions *conditions, const point_terms *terms,
                            staged_row *rows);

/* Finishes the rows of the terms from `first_term` on, whose unit of displacement is `unit`. */
void hsb_galerkin_close_rows(galerkin_solver *s, size_t first_term, double unit, modal_side *side);

/* The scales of a general row: its displacement, and its force, for scaled ones of 1. */
typedef struct row_units {
    double displacement;
    double force;
} row_units;

/* For a row with this root of `square`. The product of the two is the same for all rows. */
static inline row_units galerkin_row_units(const galerkin_solver *s, double displacement)
{
    return (row_units){displacement, s->magnitude * s->force_unit * (s->magnitude / displacement)};
}

/* Appends the numbers of a general row, from the caller's: what the parts must yield, the compliance and the guess. */
void hsb_galerkin_append_row(const galerkin_solver *s, double tolerance, row_units units, const double numbers[3],
                             row_problem *problem);

/* Once all rows are there: replaces the load, completes the side, and takes out of the targets what the load does. */
void hsb_galerkin_load(galerkin_solver *s, const part_frame *frame, row_solver *solver, modal_side *side);
void hsb_galerkin_load_modes(galerkin_solver *s, modal_side *side);

/* Adds the part's displacements along the rows, under forces on them. */
void hsb_galerkin_multiply_rows(const galerkin_solver *s, const float *forces, float *displacements);

/* Takes in the answer. Returns an estimate of the error that is left because the pass was linear. */
double hsb_galerkin_absorb(galerkin_solver *s, const row_problem *problem, const modal_side *side);
double hsb_galerkin_absorb_modes(galerkin_solver *s, const modal_side *side);

/* After the last pass. */
void hsb_galerkin_report(galerkin_solver *s, const part_frame *frame, const row_problem *problem);

/* ---- What the stages share ---- */

static inline bool galerkin_vibrates(const galerkin_solver *s, size_t mode)
{
    return s->seconds > 0 && mode < s->data->vibrating_count;
}

/* Of the whole part, in the frame. */
static inline vec3 galerkin_weight(const galerkin_solver *s)
{
    const double size = s->part->size;
    return vec3_scale(s->part->bulk.mass * size * size * size, s->weight);
}

/* Which of the row solver's modes a rigid motion is. */
static inline size_t motion_slot(const rigid_unknowns *rigid, size_t j)
{
    return MAX_MODES - rigid->count + j;
}

typedef struct newton_step {
    double angle; /* the largest by which it turns a region */
    double error; /* that the forces' change leaves */
} newton_step;

/* The rigid motions: they are chosen, may be stiffened, are shown to the row solver, and are loaded. */
void hsb_galerkin_choose_motions(galerkin_solver *s, const part_frame *frame);
void hsb_rigid_unknowns_stiffen(rigid_unknowns *rigid, const mat3 *against_turning);
void hsb_galerkin_show_motions(const galerkin_solver *s, modal_side *side);
void hsb_galerkin_load_motions(const galerkin_solver *s, modal_side *side);

/* The modes that large rotation bends, which have these stiffnesses of their own. The last finds Newton's step for
 * them, adds its share to the rigid motion. */
void hsb_galerkin_linearise(galerkin_solver *s, const double *stiffness);
void hsb_galerkin_load_bent_modes(galerkin_solver *s, modal_side *side);
newton_step hsb_galerkin_bent_step(galerkin_solver *s, const modal_side *side, double *step);

/* Fills in the point's own modes, and how it is bent. */
void hsb_galerkin_touch_point(galerkin_solver *s, uint32_t point);

/* Returns the point's three rows of the modes that the row solver sees. The conversions below need it first. */
static inline const float *galerkin_touch(galerkin_solver *s, uint32_t point)
{
    if (s->own.are_used && !s->own.is_touched[point]) {
        hsb_galerkin_touch_point(s, point);
    }
    return (s->own.are_used ? s->own.rows : s->data->modes) + (size_t)MAX_MODES * s->data->compliance.point_rows[point];
}

static inline vec3 galerkin_arm(const galerkin_solver *s, size_t point)
{
    return vec3_scale(s->part->size, s->part->points[point]);
}

/* From a displacement of the world to the one that the compliance must give. */
static inline vec3 galerkin_elastic_displacement(const galerkin_solver *s, uint32_t point, vec3 moved)
{
    moved = displacement_in_frame(&s->place, galerkin_arm(s, point), moved);
    if (s->place.is_warped) {
        moved = mat3_apply_transposed(&s->own.bent[point].dual, vec3_sub(moved, s->own.bent[point].place.offset));
    }
    return s->anchors.move ? vec3_sub(moved, screw_displacement(&s->anchors.motion, s->part->points[point])) : moved;
}

/* From a force of the world to the one that the compliance takes, and back. */
static inline vec3 galerkin_elastic_force(const galerkin_solver *s, uint32_t point, vec3 force)
{
    force = vector_in_frame(&s->place, force);
    return s->place.is_warped ? mat3_apply_transposed(&s->own.bent[point].place.turn, force) : force;
}

static inline vec3 galerkin_world_force(const galerkin_solver *s, uint32_t point, vec3 force)
{
    return vector_in_world(&s->place, s->place.is_warped ? mat3_apply(&s->own.bent[point].dual, force) : force);
}

/* Sets a placement to the pose of a frame, and the part's drift in it. */
void hsb_galerkin_set_frame(galerkin_solver *s, const pose *frame, bool is_posed);

#endif
