/* Relaxation and a trust region for the whole scene, and a backlog for each point. */
#include "scene/contact/pacing.h"

#include <string.h>

#include "scene/contact/kerf.h"

/* Two ways in a row have more than this cosine in a steady motion, and less than its opposite if the solves swing. */
static const double steady_cosine = 0.5;
/* A swinging move is cut to between these shares. */
static const double min_relaxation = 0.2;
static const double max_relaxation = 0.75;
/* A solve whose rows end with more than this error is followed only by this over its error. */
static const double max_error = 0.03;
/* The rest are shares of an edge. No contact that bears a force slides farther than this in one move. */
static const double max_slide = 0.5;
/* A way that is shorter than this, in the mean, is gone whole. */
static const double negligible_way = 0.005;
/* Tissue that was held back comes this much nearer to its solved place in each move. */
static const double catching_up = 0.15;

/* These are sums over the points of the products of this way and the last. */
typedef struct way_products {
    double square;
    double last_square;
    double overlap;
} way_products;

static vec3 add_products(vec3 sum, vec3 a, vec3 b)
{
    return (vec3){sum.x + a.x * b.x, sum.y + a.y * b.y, sum.z + a.z * b.z};
}

void hsb_stop_body(scene_body *member)
{
    const size_t bytes = member->rest.vertex_count * sizeof(vec3);
    memcpy(member->places[SOLVED], member->shell.safe, bytes);
    memset(member->ways, 0, bytes);
    member->travel = 0;
    member->has_backlog = false;
}

/* A solve at finite strain takes only a short step. From beyond an obstacle it would stay there, and the moves would
 * crush the body against it. */
bool hsb_draw_bodies_back(hssbem_scene *scene)
{
    bool any = false;
    FOR_EACH_BODY_ON(member, scene)
    {
        member->is_drawn_back = hsb_body_draw_back(member->body, member->places[SOLVED], member->shell.safe,
                                                   member->parting.shift, max_slide * member->shape.mesh.mean_span);
        if (member->is_drawn_back) {
            hsb_stop_body(member);
            any = true;
        }
    }
    return any;
}

/* `left` is the share of the last way that was not gone. */
static void take_places(scene_body *member, double left, way_products *all)
{
    const vec3 *restrict const moved = hsb_body_finish_displacements(member->body);
    const vec3 *restrict const rest = member->rest.vertices;
    vec3 *const solved = member->places[SOLVED];
    const vec3 *const from = member->has_strayed ? member->shell.safe : solved;
    vec3 *restrict const ways = member->ways;
    const vec3 shift = member->parting.shift;
    const vec3 *const kerf = member->kerf;
    const bool has_kerf = member->shape.wound_count > 0;
    hsb_find_kerf(&member->shape, moved, NULL, member->kerf);
    const size_t count = member->rest.vertex_count;
    vec3 squares = {0, 0, 0};
    vec3 overlaps = {0, 0, 0};
    for (size_t v = 0; v < count; v++) {
        const vec3 closed = vec3_add(vec3_add(rest[v], moved[v]), shift);
        const vec3 place = has_kerf ? vec3_add(closed, kerf[v]) : closed;
        const vec3 way = vec3_add_scaled(vec3_sub(place, from[v]), left, ways[v]);
        squares = add_products(squares, way, way);
        overlaps = add_products(overlaps, way, ways[v]);
        solved[v] = place;
        ways[v] = way;
    }
    const double square = squares.x + squares.y + squares.z;
    all->square += square;
    all->last_square += member->travel * member->travel * (double)count;
    all->overlap += overlaps.x + overlaps.y + overlaps.z;
    member->has_strayed = !isfinite(square);
    member->travel = sqrt(square / (double)count);
}

static vec3 relative_way(const hssbem_scene *scene, const scene_contact *contact)
{
    const vec3 first = site_mean(&contact->ends[0], scene->bodies[contact->ends[0].body].ways);
    if (contact->tool == HSB_NONE) {
        return vec3_sub(first, site_mean(&contact->ends[1], scene->bodies[contact->ends[1].body].ways));
    }
    const tool_part *const part = &scene->tools[contact->tool]->parts[contact->part];
    return vec3_sub(vec3_add(first, pose_apply(part_pose(part, SAFE), contact->on_tool)),
                    pose_apply(part_pose(part, SOLVED), contact->on_tool));
}

/* The share of the way over which all loaded contacts stay near their planes' points. A blunt tool's hold for longer.
 */
static double trusted_share(const hssbem_scene *scene)
{
    const contact_list *const solved = &scene->work.solved;
    double share = 1;
    for (const scene_contact *contact = solved->items; contact < solved->items + solved->count; contact++) {
        if (contact_touches(contact) && contact->slides && !contact->is_tether) {
            const double span = scene->bodies[contact->ends[0].body].shape.mesh.spans[contact->ends[0].points[0]];
            const double radius =
                contact->tool != HSB_NONE ? scene->tools[contact->tool]->parts[contact->part].shell.radius : 0;
            const double slide = vec3_length(relative_way(scene, contact));
            const double longest = max_slide * greater(span, radius);
            share = slide * share > longest ? longest / slide : share;
        }
    }
    return share;
}

/* The planes that a projection knows hold only near the safe state. So tissue that was held back is not sent to its
 * solved place at once, but a little nearer in each move, and slides round what is in its way. Returns the sum of what
 * is left, in edges. */
static double note_backlog(scene_body *member)
{
    double sum = 0;
    for (size_t v = 0; v < member->rest.vertex_count; v++) {
        const vec3 way = vec3_sub(member->places[SOLVED][v], member->shell.safe[v]);
        const double longest = catching_up * member->shape.mesh.spans[v];
        member->backlog[v] = (vec3){0, 0, 0};
        if (vec3_dot(way, way) > longest * longest) {
            member->backlog[v] = vec3_scale(1 - longest / vec3_length(way), way);
            sum += vec3_length(member->backlog[v]) / member->shape.mesh.mean_span;
        }
    }
    member->has_backlog = sum > 0;
    return sum;
}

/* Where the solves overshoot, Aitken's method finds the share of the way at which that would stop. */
bool hsb_take_solved_places(hssbem_scene *scene)
{
    step_pace *const pace = &scene->pace;
    way_products all = {0};
    double longest = 0;
    FOR_EACH_BODY_ON(member, scene)
    {
        take_places(member, pace->shortfall, &all);
        longest = greater(longest, member->travel / member->shape.mesh.mean_span);
    }
    if (!isfinite(all.square)) {
        FOR_EACH_BODY_ON(member, scene)
        {
            memset(member->ways, 0, member->rest.vertex_count * sizeof(vec3));
            member->travel = 0;
        }
        return false;
    }
    const double steady_overlap = steady_cosine * sqrt(all.square) * sqrt(all.last_square);
    /* What a tool has just done may well undo the last small correction. */
    const bool is_new = pace->is_new_stride && pace->is_driven && all.square > 4 * all.last_square;
    pace->is_new_stride = false;
    const bool swings = all.overlap < -steady_overlap && longest > negligible_way && !is_new &&
                        scene->work.solved.count > 0 && !scene->keeps_contacts;
    const double relaxed = swings ? (1 - pace->shortfall) / (1 - all.overlap / all.last_square) : 1;
    pace->shortfall =
        1 - lesser(relaxed < max_relaxation ? greater(relaxed, min_relaxation) : 1,
                   lesser(trusted_share(scene),
                          scene->reached.has_converged ? 1 : max_error / greater(scene->reached.row_error, max_error)));
    pace->is_steady = all.overlap > steady_overlap && longest > SKIN;
    return true;
}

bool hsb_note_backlog(hssbem_scene *scene, bool has_insisted)
{
    step_pace *const pace = &scene->pace;
    const bool is_noted = pace->shortfall == 0 && !scene->keeps_contacts;
    double backlog = 0;
    FOR_EACH_BODY_ON(member, scene)
    {
        backlog += is_noted && (has_insisted || member->has_backlog) ? note_backlog(member) : 0;
    }
    if (is_noted) {
        pace->is_catching_up = (backlog > 0) != (pace->backlog > 0) || backlog < pace->backlog - catching_up / 2;
        pace->backlog = backlog;
    }
    return pace->shortfall == 0;
}

void hsb_freeze_backlog(hssbem_scene *scene)
{
    scene->pace.is_frozen = true;
    FOR_EACH_BODY_ON(member, scene)
    {
        for (size_t v = 0; v < member->rest.vertex_count; v++) {
            member->backlog[v] = vec3_sub(member->places[SOLVED][v], member->shell.safe[v]);
        }
        member->has_backlog = true;
    }
}

void hsb_thaw_backlog(hssbem_scene *scene)
{
    scene->pace.is_frozen = false;
    FOR_EACH_BODY_ON(member, scene)
    {
        note_backlog(member);
    }
}
