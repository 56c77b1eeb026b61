/* The row of a bite, and the choice between holding and sliding. */
#include "scene/blades/bite.h"

#include <float.h>

#include "scene/contact/springs.h"

/* The row gives this share of what one vertex does. */
static const double held_share = 0.02;
/* The cutting force comes from a soft spring, which is stretched by this many edges if the slip is as in the last
 * solve. A longer one would fling a piece that nothing holds. The solve stands if the force is within the share. */
static const double stretch_spans = 2;
static const double force_share = 0.05;
/* Sliding starts at this many times the cutting force, so that the error of a solve does not start and stop it. */
static const double breakaway = 1.02;
/* Across its heading, the edge is held by up to this many times the force along it. */
static const double side_friction = 2;

static double compliance_of(const bite *of, const hssbem_scene *scene)
{
    const scene_body *const member = &scene->bodies[of->body];
    return held_share / (hsb_body_young(member->body) * member->shape.mesh.mean_span);
}

static vec3 bite_mean(const bite *of, const vec3 *values)
{
    return end_mean((contact_end){of->count, of->points, of->weights}, values);
}

/* Lists the nearest points of some, nearest first. Returns how many it found, which is up to one more than a bite has.
 */
static size_t find_nearest(const vec3 *places, size_t first, size_t end, vec3 place, uint32_t *points, double *squares)
{
    size_t count = 0;
    for (size_t v = first; v < end; v++) {
        const double square = vec3_squared_distance(places[v], place);
        if (count > BITE_POINTS && !(square < squares[BITE_POINTS])) {
            continue;
        }
        count += count <= BITE_POINTS;
        size_t k = count - 1;
        for (; k > 0 && squares[k - 1] > square; k--) {
            squares[k] = squares[k - 1];
            points[k] = points[k - 1];
        }
        squares[k] = square;
        points[k] = (uint32_t)v;
    }
    return count;
}

/* The weights fade to nothing at the first point that is left out, so they change smoothly as the edge moves. A row
 * lies on one piece. */
void hsb_bite_fasten(bite *of, const hssbem_scene *scene, vec3 place)
{
    const scene_body *const member = &scene->bodies[of->body];
    const hssbem_model *const model = member->solution->model;
    uint32_t points[BITE_POINTS + 1] = {0};
    double squares[BITE_POINTS + 1] = {0};
    find_nearest(member->shell.safe, 0, model->point_count, place, points, squares);
    const model_part *const piece = &model->parts[model->point_parts[points[0]]];
    const size_t found = find_nearest(member->shell.safe, piece->first_point, piece->first_point + piece->point_count,
                                      place, points, squares);
    of->count = found - 1;
    double total = 0;
    for (size_t k = 0; k < of->count; k++) {
        of->points[k] = points[k];
        of->weights[k] = member->shape.areas[points[k]] * (1 + DBL_EPSILON - squares[k] / squares[of->count]);
        total += of->weights[k];
    }
    for (size_t k = 0; k < of->count; k++) {
        of->weights[k] /= total;
    }
    of->on_part = pose_undo(part_pose(&scene->tools[of->tool]->parts[of->part], SAFE), place);
    of->offset = (vec3){0, 0, 0};
    of->offset = vec3_scale(-1, hsb_bite_drift(of, scene));
}

vec3 hsb_bite_drift(const bite *of, const hssbem_scene *scene)
{
    const vec3 held = vec3_add(bite_position(of, scene, SOLVED), of->offset);
    const vec3 tissue = bite_mean(of, scene->bodies[of->body].places[SOLVED]);
    return vec3_add_scaled(vec3_sub(held, tissue), -compliance_of(of, scene), of->force);
}

/* While it slides, a force across the heading turns the slip by its share of the cutting force. That is Newton's method
 * on Coulomb's law, and keeps the heading from swinging. */
void hsb_bite_add_row(bite *of, hssbem_scene *scene, uint64_t key, double limit)
{
    const scene_body *const member = &scene->bodies[of->body];
    constraint_row *const row = hsb_rows_add(&scene->work.rows, key, ROW_UNILATERAL, 3, (uint32_t)of->count);
    vec3 rest = {0, 0, 0};
    for (size_t k = 0; k < of->count; k++) {
        row->terms[k] = (row_term){of->body, of->points[k], of->weights[k]};
        rest = vec3_add_scaled(rest, of->weights[k], scene_point_origin(member, of->points[k]));
    }
    const vec3 held = hsb_row_on_tool(scene, row, of->tool, of->part, bite_position(of, scene, SAFE));
    const vec3 target = vec3_sub(vec3_add(held, of->offset), rest);
    of->is_sliding &= limit < HUGE_VAL;
    row->friction = side_friction;
    row->force = of->force;
    row->directions[0] = of->heading;
    row->directions[1] = vec3_unit_across(of->heading);
    row->directions[2] = vec3_cross(of->heading, row->directions[1]);
    for (size_t k = 0; k < 3; k++) {
        row->targets[k] = vec3_dot(row->directions[k], target);
        row->compliances[k] = compliance_of(of, scene) + (of->is_sliding ? of->slip / limit : 0);
    }
    if (of->is_sliding) {
        const double stretch = stretch_spans * member->shape.mesh.mean_span;
        row->targets[0] += stretch - of->slip;
        row->compliances[0] = stretch / limit;
        row->force = vec3_scale(limit, of->heading);
    }
}

bool hsb_bite_judge(bite *of, const hssbem_scene *scene, const constraint_row *row, double limit)
{
    const bool slid = of->is_sliding;
    const double size = vec3_length(row->force);
    if (slid) {
        const scene_body *const member = &scene->bodies[of->body];
        const vec3 moved = bite_mean(of, hsb_body_finish_displacements(member->body));
        const double stretch = stretch_spans * member->shape.mesh.mean_span;
        of->slip = greater(
            of->slip + row->targets[0] - stretch - vec3_dot(of->heading, moved) - compliance_of(of, scene) * limit, 0);
        of->is_sliding = of->slip > 0;
    } else {
        of->is_sliding = size > breakaway * limit;
        of->slip = 0;
    }
    /* The step may end before the solve that slides, and the edge still bears no more than the limit. */
    of->force = vec3_scale(size > limit ? limit / size : 1, row->force);
    of->heading = of->is_sliding && size > 0 ? vec3_unit(row->force) : of->heading;
    return of->is_sliding == slid && (!slid || fabs(size - limit) <= force_share * limit);
}
