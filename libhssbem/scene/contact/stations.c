/* A capsule is a row of stations, about an edge apart, each with a footprint of its own. So is each sharp point of
 * another shape. */
#include "scene/contact/stations.h"

#include "collision/queries.h"
#include "scene/contact/search.h"

enum { MAX_STATIONS = 128 };

/* A shape is small if it reaches no farther than this share of an edge. */
static const double small_reach = 0.25;

/* A triangle whose normal has less than this cosine to a footprint's is on another wall, as of a wound. */
static const double same_wall_cosine = 0.25;

/* A force has relaxed once it is within this share of where it will end. */
static const double slight_relaxation = 1e-3;

typedef struct pressing_part {
    uint32_t body;
    uint32_t tool;
    uint32_t part;
    vec3 start;
    vec3 core; /* It leads from the start to the other end. */
    size_t last_station;
    double forces[MAX_STATIONS];
    const scene_contact *old[MAX_STATIONS];
} pressing_part;

static size_t nearest_station(const pressing_part *on, vec3 position)
{
    const double along =
        on->last_station > 0 ? vec3_dot(vec3_sub(position, on->start), on->core) / vec3_dot(on->core, on->core) : 0;
    return along > 0 ? size_min((size_t)(along * (double)on->last_station + 0.5), on->last_station) : 0;
}

static bool is_on_part(const scene_contact *contact, const pressing_part *on)
{
    return contact->tool == on->tool && contact->part == on->part && contact->ends[0].body == on->body;
}

static void recall(const contact_list *solved, pressing_part *on)
{
    for (size_t i = 0; i <= on->last_station; i++) {
        on->forces[i] = 0;
        on->old[i] = NULL;
    }
    for (const scene_contact *old = solved->items; old < solved->items + solved->count; old++) {
        if (old->print != NULL && is_on_part(old, on)) {
            on->old[old->station] = old;
        }
    }
    for (const scene_contact *old = solved->items; old < solved->items + solved->count; old++) {
        if (is_on_part(old, on)) {
            const size_t i = old->print != NULL ? old->station : nearest_station(on, old->position);
            const bool is_elsewhere =
                on->old[i] != NULL && vec3_dot(old->normal, on->old[i]->normal) < same_wall_cosine;
            on->forces[i] += is_elsewhere ? 0 : contact_push(old);
        }
    }
}

static tool_station station_at(const pressing_part *on, size_t i, double radius)
{
    const vec3 half = vec3_scale(on->last_station > 0 ? 0.5 / (double)on->last_station : 0, on->core);
    tool_station made = {.centre = vec3_add_scaled(on->start, 2 * (double)i, half),
                         .radius = radius,
                         .is_tip = i == 0 || i == on->last_station,
                         .force = on->forces[i],
                         .last = on->old[i] != NULL ? on->old[i]->print : NULL};
    made.ends[0] = made.is_tip ? made.centre : vec3_sub(made.centre, half);
    made.ends[1] = vec3_add_scaled(made.centre, i == on->last_station ? -1 : 1, half);
    return made;
}

static void add_contact(hssbem_scene *scene, const pressing_part *on, size_t i, const tool_station *at,
                        const footprint *print)
{
    const tool_part *const part = &scene->tools[on->tool]->parts[on->part];
    scene_contact made = {
        .key = (uint64_t)part->shell.number << 32 | (uint64_t)on->body << 16 | i,
        .ends = {site_at_foot(on->body, &scene->bodies[on->body].rest, &print->foot), {.body = HSB_NONE}},
        .tool = on->tool,
        .part = on->part,
        .on_tool = pose_undo(part_pose(part, SAFE), vec3_add_scaled(at->centre, -at->radius, print->axis)),
        .print = print,
        .station = (uint32_t)i,
        .position = print->foot.position,
        .normal = vec3_scale(-1, print->axis),
        .compliance = print->mesh_compliance * (1 / print->strength - 1),
    };
    if (on->old[i] != NULL) {
        made.force = on->old[i]->force;
        made.slip = on->old[i]->slip;
        made.slides = on->old[i]->slides;
    }
    made.force = vec3_add_scaled(made.force, print->bears_all ? print->force - contact_push(&made) : 0, made.normal);
    made.offset = vec3_dot(made.normal, hsb_contact_span(scene, &made, SAFE)) - print->gap;
    hsb_contacts_put(&scene->work.found, &made);
}

/* What the triangles bore at a station has gone to its footprint. */
static void relieve_triangles(const contact_list *found, const pressing_part *on, size_t i, const footprint *print)
{
    for (scene_contact *other = found->items; print->bears_all && other < found->items + found->count; other++) {
        if (other->print == NULL && is_on_part(other, on) && nearest_station(on, other->position) == i &&
            -vec3_dot(other->normal, print->axis) >= same_wall_cosine) {
            other->force = (vec3){0, 0, 0};
        }
    }
}

static void press_at(hssbem_scene *scene, const pressing_part *on, size_t i, const tool_station *at)
{
    scene_body *const member = &scene->bodies[on->body];
    const double poisson = member->solution->model->settings.poisson;
    const pressed_body pressed = {
        &member->shape, &member->shell, hsb_body_young(member->body) / (1 - poisson * poisson),
        hsb_body_stiffening(member->body), hsb_body_relaxation(member->body, scene->step_seconds)};
    contact_list *const found = &scene->work.found;
    if (found->print_count == MAX_FOOTPRINTS) {
        return;
    }
    footprint *const print = found->prints + found->print_count;
    *print = (footprint){.capacity = MAX_PRINT_POINTS - found->print_point_count,
                         .points = found->print_points + found->print_point_count,
                         .weights = found->print_weights + found->print_point_count};
    if (hsb_place_footprint(&pressed, at, print)) {
        found->print_count++;
        found->print_point_count += print->count;
        add_contact(scene, on, i, at, print);
        relieve_triangles(found, on, i, print);
    }
}

static void press_capsule(hssbem_scene *scene, pressing_part *on, const collider *shell)
{
    const scene_body *const member = &scene->bodies[on->body];
    const double span = member->shape.mesh.mean_span;
    if (!box_overlap(box_widen(collider_box(shell), span), collider_box(&member->shell))) {
        return;
    }
    const size_t last = collider_vertex_count(shell) - 1;
    const vec3 *const ends = shell->mesh->rest.vertices;
    on->start = shell->safe[0];
    on->core = vec3_sub(shell->safe[last], on->start);
    on->last_station = (size_t)fmin(ceil(vec3_distance(ends[0], ends[last]) / span), MAX_STATIONS - 1);
    recall(&scene->work.solved, on);
    for (size_t i = 0; i <= on->last_station; i++) {
        const tool_station at = station_at(on, i, shell->radius);
        press_at(scene, on, i, &at);
    }
}

static void press_point(hssbem_scene *scene, const pressing_part *on, size_t i, vec3 point)
{
    const scene_contact *const old = on->old[i];
    press_at(scene, on, i,
             &(tool_station){
                 point, {point, point}, 0, true, old != NULL ? contact_push(old) : 0, old != NULL ? old->print : NULL});
}

/* A shape that is small beside the edges is one sharp point, where it is nearest to the body. */
static void press_points(hssbem_scene *scene, pressing_part *on, const tool_part *part)
{
    const scene_body *const member = &scene->bodies[on->body];
    const tool_shape *const shape = part->shape;
    const double span = member->shape.mesh.mean_span;
    const size_t count = shape->reach < small_reach * span ? 1 : size_min(shape->spike_count, MAX_STATIONS);
    if (count == 0 || shape->is_hollow) {
        return;
    }
    on->start = on->core = (vec3){0, 0, 0};
    on->last_station = count - 1;
    recall(&scene->work.solved, on);
    if (shape->reach >= small_reach * span) {
        for (size_t i = 0; i < count; i++) {
            press_point(scene, on, i, pose_apply(part_pose(part, SAFE), shape->tips[i]));
        }
        return;
    }
    const surface_point nearest = hsb_collider_closest(&member->shell, part_pose(part, SAFE)->position, span);
    if (nearest.triangle != HSB_NONE) {
        const shape_distance seen = tool_part_measure(part, nearest.position);
        press_point(scene, on, 0, vec3_add_scaled(nearest.position, -seen.distance, seen.normal));
    }
}

void hsb_find_footprints(hssbem_scene *scene)
{
    const world *const space = &scene->work.space;
    for (const meeting *met = space->meetings; met < space->meetings + space->meeting_count; met++) {
        const collider *const other = met->colliders[1];
        if (!other->is_rigid || scene->tools[collider_tool_slot(other)]->is_holding) {
            continue;
        }
        pressing_part on; /* Its arrays are large, and are cleared only as far as they are used. */
        on.body = met->colliders[0]->number;
        on.tool = collider_tool_slot(other);
        on.part = collider_part(other);
        if (other->radius > 0) {
            press_capsule(scene, &on, other);
        } else {
            press_points(scene, &on, &scene->tools[on.tool]->parts[on.part]);
        }
    }
}

bool hsb_relax_footprints(hssbem_scene *scene)
{
    const contact_list *const found = &scene->work.found;
    bool any_relaxes = false;
    for (const scene_contact *next = found->items; next < found->items + found->count; next++) {
        const relaxation_step step = hsb_body_relaxation(scene->bodies[next->ends[0].body].body, scene->step_seconds);
        if (next->print == NULL || step.count == 0) {
            continue;
        }
        footprint *const print = found->prints + (next->print - found->prints);
        const double recalled = memory_recall(&print->memory, &step);
        memory_advance(&print->memory, &step, (print->force + recalled) / step.gain);
        const double change = print->dent_compliance * (memory_recall(&print->memory, &step) - recalled);
        print->recovery += change;
        print->standoff += change;
        any_relaxes |= fabs(print->force - print->memory.last) > slight_relaxation * print->memory.last;
    }
    return any_relaxes;
}
