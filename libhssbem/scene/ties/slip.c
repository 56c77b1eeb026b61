/* Choosing between holding and sliding, and the rows that slide. */
#include "scene/ties/slip.h"

/* A given force is a very soft spring that is stretched by this many edges of the mesh. A slide of one edge in one step
 * then adds 2% to it, and the solver's single precision still resolves the tissue's displacement. */
static const double STRETCH_SPANS = 50;
/* Sliding starts at this many times the slip force, so that the error of a solve does not start and stop it in turn. */
static const double BREAKAWAY = 1.02;

void hsb_let_row_slide(const hssbem_grasp *grasp, const held_point *point, constraint_row *row)
{
    const double stretch = STRETCH_SPANS * grasp->member.scene->bodies[point->end.body].shape.mesh.mean_span;
    const double share = grasp->slip_force / (double)grasp->count;
    row->directions[0] = grasp->pull;
    row->directions[1] = vec3_unit_across(grasp->pull);
    row->directions[2] = vec3_cross(grasp->pull, row->directions[1]);
    for (size_t k = 0; k < 3; k++) {
        row->targets[k] = vec3_dot(row->directions[k], point->target);
    }
    row->targets[0] += stretch;
    row->compliances[0] = stretch / share;
    row->force = vec3_add_scaled(row->force, share - vec3_dot(row->force, grasp->pull), grasp->pull);
}

/* The sum of how far the held points are behind the jaws. */
static double total_slip(const hssbem_grasp *grasp)
{
    double slip = 0;
    for (const held_point *point = grasp->points; point < grasp->points + grasp->count; point++) {
        const vec3 *const moved = hsb_body_finish_displacements(grasp->member.scene->bodies[point->end.body].body);
        slip += vec3_dot(grasp->pull, vec3_sub(point->target, site_mean(&point->end, moved)));
    }
    return slip;
}

bool hsb_judge_slip(hssbem_grasp *grasp)
{
    if (grasp->is_sliding) {
        grasp->is_sliding = grasp->has_slid = total_slip(grasp) > 0;
        return grasp->has_slid;
    }
    vec3 force = {0, 0, 0};
    for (size_t i = 0; i < grasp->count; i++) {
        force = vec3_add(force, grasp->points[i].force);
    }
    grasp->is_sliding = vec3_length(force) > BREAKAWAY * grasp->slip_force;
    grasp->pull = vec3_unit(force);
    /* The step may end before the solve that slides, and the jaws still bear no more than the limit. */
    for (size_t i = 0; grasp->is_sliding && i < grasp->count; i++) {
        grasp->points[i].force = vec3_scale(grasp->slip_force / vec3_length(force), grasp->points[i].force);
    }
    return !grasp->is_sliding;
}
