/* The load of a solve: given forces, anchors that move against each other, and what those do to the rows. */
#include <string.h>

#include "body/galerkin/product.h"
#include "body/galerkin/stages.h"

/* Anchors that follow a rigid motion this closely, beside the solve's magnitude, do so to rounding error. */
static const double rigid_rounding = 1e-12;
/* A squared motion, beside the solve's magnitude, that no lever can make matter. */
static const float slight_motion = 1e-8F;
/* Uniform pressure is a stiff direction once the conditions cover this much of it. */
static const float confining_share = 0.7F;

double hsb_galerkin_magnitude(const galerkin_solver *s, const part_frame *frame)
{
    const part_conditions *const conditions = frame->conditions;
    double magnitude = fmax(conditions->largest_displacement, conditions->largest_force / frame->force_unit);
    for (size_t j = 0; s->has_cases && j < s->data->cases.count; j++) {
        magnitude = fmax(magnitude, fabs(s->case_amounts[j]));
    }
    for (size_t k = 0; s->seconds > 0 && k < s->data->vibrating_count; k++) {
        magnitude = fmax(magnitude, fabs(s->oscillators[k].coasting));
    }
    for (size_t k = 0; s->place.is_warped && k < WARP_MODES; k++) {
        magnitude = fmax(magnitude, s->part->size * fabs(s->bending.drivers[k]));
    }
    if (s->place.is_posed) { /* rounding errors in a frame grow with its distance from the mesh */
        magnitude = fmax(magnitude, s->part->size + vec3_length(s->place.shift));
    }
    return magnitude;
}

static vec3 deformation_of(const galerkin_solver *s, size_t point)
{
    const vec3 rigid = screw_displacement(&s->anchors.motion, s->part->points[point]);
    return vec3_scale(1 / s->magnitude, vec3_sub(s->anchors.strains[point - s->part->free_count], rigid));
}

static void load_anchors(galerkin_solver *s)
{
    const size_t end = s->part->point_count;
    s->anchors.deform = false;
    for (size_t point = s->part->free_count; s->anchors.move && !s->anchors.deform && point < end; point++) {
        s->anchors.deform = vec3_length(deformation_of(s, point)) > rigid_rounding;
    }
    for (size_t point = s->part->free_count; s->anchors.deform && point < end; point++) {
        if (!point_is_free(s->support, point)) {
            scale_displacement(&s->data->axes[point], deformation_of(s, point), galerkin_at(s, s->load, point));
            leaf_set_add(&s->loaded, point);
        }
    }
}

/* The given displacements are part of the answer, so it is no smaller than they are. */
static float given_square(const galerkin_solver *s, const part_conditions *conditions)
{
    float square = 0;
    for (const point_condition *on = conditions->points; on < conditions->points + conditions->count; on++) {
        if ((on->flags & HAS_DISPLACEMENT) != 0) {
            const vec3 moved = displacement_in_frame(&s->place, galerkin_arm(s, on->point), on->displacement);
            float scaled[3];
            scale_displacement(&s->data->axes[on->point], vec3_scale(1 / s->magnitude, moved), scaled);
            square += scaled[0] * scaled[0] + scaled[1] * scaled[1] + scaled[2] * scaled[2];
        }
    }
    return square;
}

static void add_given_forces(galerkin_solver *s, const part_conditions *conditions, row_problem *problem,
                             modal_side *side)
{
    const size_t width = s->rigid.count > 0 ? MAX_MODES : side->width;
    mode_vector loads = {0};
    for (const point_condition *on = conditions->points; on < conditions->points + conditions->count; on++) {
        if ((on->flags & HAS_FORCE) == 0 || !point_is_free(s->support, on->point)) {
            continue;
        }
        const float *const modes = galerkin_touch(s, on->point);
        const vec3 force =
            vec3_scale(1 / (s->magnitude * s->force_unit), galerkin_elastic_force(s, on->point, on->force));
        float *const scaled = galerkin_at(s, s->load, on->point);
        scale_force(&s->data->axes[on->point], force, scaled);
        leaf_set_add(&s->loaded, on->point);
        for (size_t k = 0; k < 3; k++) {
            problem->load_square += scaled[k] * scaled[k];
            for (size_t first = 0; first < width; first += FEW_MODES) {
                for (size_t m = first; m < first + FEW_MODES; m++) {
                    loads.at[m] += (double)scaled[k] * (double)modes[MAX_MODES * k + m];
                }
            }
        }
    }
    side->load = loads;
}

/* Finds how much of a uniform pressure the rows, and the given forces, could stand for. */
static void test_confinement(galerkin_solver *s, const part_conditions *conditions, row_problem *problem)
{
    memset(problem->stiff_direction, 0, problem->count * sizeof(float));
    hsb_rows_gather(&s->rows.map, s->data->pressure, problem->stiff_direction);
    float covered = 0;
    for (size_t i = 0; i < problem->count; i++) {
        covered += problem->stiff_direction[i] * problem->stiff_direction[i];
    }
    problem->has_stiff_direction = covered > confining_share && problem->side_count == 1 && problem->cone_count == 0;
    for (size_t i = 0; conditions->largest_force > 0 && i < conditions->count; i++) {
        const float *const pressure = s->data->pressure + s->data->compliance.point_rows[conditions->points[i].point];
        covered += pressure[0] * pressure[0] + pressure[1] * pressure[1] + pressure[2] * pressure[2];
    }
    s->is_confined = covered > confining_share;
}

static void subtract_load(galerkin_solver *s, row_solver *solver)
{
    const row_problem *const problem = &solver->problem;
    float *const moved = memset(solver->elastic, 0, problem->count * sizeof(float));
    hsb_galerkin_aim(s, &s->loaded, &s->rows.leaves, s->is_confined);
    hsb_galerkin_multiply(s, s->load, s->products.image);
    hsb_galerkin_add_outer_modes(s, s->load, s->products.image);
    hsb_rows_gather(&s->rows.map, s->products.image, moved);
    for (size_t i = 0; i < problem->count; i++) {
        problem->targets[i] -= moved[i];
    }
}

void hsb_galerkin_load(galerkin_solver *s, const part_frame *frame, row_solver *solver, modal_side *side)
{
    const part_conditions *const conditions = frame->conditions;
    row_problem *const problem = &solver->problem;
    hsb_leaf_set_erase(&s->loaded, s->load); /* only now, since the guess was read from it */
    hsb_leaf_set_clear(&s->loaded);
    s->load_magnitude = s->magnitude;
    load_anchors(s);
    const float known = s->anchors.move ? given_square(s, conditions) : 0;
    problem->known_displacement = fminf(problem->known_displacement, known > slight_motion ? known : HUGE_VALF);
    if (conditions->largest_force > 0) {
        add_given_forces(s, conditions, problem, side);
    }
    problem->has_load |= problem->load_square > 0 || s->has_cases;
    hsb_galerkin_load_modes(s, side);
    s->is_confined = false;
    if (s->data->pressure != NULL) {
        test_confinement(s, conditions, problem);
    }
    if (s->rows.leaves.cluster_count > 0 && (s->loaded.cluster_count > 0 || s->has_cases || s->has_outer_modes)) {
        subtract_load(s, solver);
    }
    hsb_galerkin_aim(s, &s->rows.leaves, &s->rows.leaves, s->is_confined);
}

void hsb_galerkin_multiply_rows(const galerkin_solver *s, const float *forces, float *displacements)
{
    hsb_rows_scatter(&s->rows.map, forces, s->products.trial);
    hsb_galerkin_multiply(s, s->products.trial, s->products.image);
    hsb_galerkin_add_outer_modes(s, s->products.trial, s->products.image);
    hsb_rows_erase(&s->rows.map, s->products.trial);
    hsb_rows_gather(&s->rows.map, s->products.image, displacements);
}
