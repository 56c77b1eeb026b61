/* From the world's proximities to contacts. A contact that bears a force is followed for as long as it does. */
#include "scene/contact/search.h"

#include "scene/contact/stations.h"
#include "scene/contact/tethers.h"

/* A contact that has opened is kept for this many solves, since it may well close again. */
enum { MAX_IDLE = 8 };

/* The slack of a gap is this share of an edge, and the error that the tolerance allows in the displacement, up to a
 * limit. */
static const double least_slack = 2e-4;
static const double max_slack = 0.05;
/* A footprint alone decides a tool's force, which would ripple by its slack. */
static const double footprint_slack_share = 0.4;
/* Where a layer of ties holds two bodies together, contact would be a second row with the same job. It becomes one only
 * where the layer is crushed by this share of an edge. */
static const double crushed_layer = 0.05;
/* Contacts at the rim come and go. Losing them is worth another solve if the rest have less than this share. */
static const double min_kept_force = 0.99;
/* So is a footprint whose axis has turned by this many radians. */
static const double max_turn = 0.02;

/* A couple on a triangle tilts it by about this, over Young's modulus and the cube of its edge. */
static const double tilting_compliance = 20;

double hsb_gap_slack(const hssbem_scene *scene, uint32_t body, uint32_t point, uint32_t tool)
{
    const scene_body *const member = &scene->bodies[body];
    const double span = member->shape.mesh.spans[point];
    const double moved = vec3_distance(member->places[SOLVED][point], member->rest.vertices[point]);
    const double lag = tool != HSB_NONE ? scene->tools[tool]->lag : 0;
    return least_slack * span + lesser(member->solution->model->settings.tolerance * (moved + lag), max_slack * span);
}

vec3 hsb_contact_span(const hssbem_scene *scene, const scene_contact *contact, moment when)
{
    const vec3 first = end_mean(end_of_contact(contact, 0), scene->bodies[contact->ends[0].body].places[when]);
    if (contact->tool == HSB_NONE) {
        return vec3_sub(first, site_mean(&contact->ends[1], scene->bodies[contact->ends[1].body].places[when]));
    }
    return vec3_sub(first,
                    pose_apply(part_pose(&scene->tools[contact->tool]->parts[contact->part], when), contact->on_tool));
}

static surface_site site_of_simplex(const proximity *near, size_t side)
{
    const simplex_pair *const pair = &near->pair;
    const size_t first = side * pair->counts[0];
    surface_site site = site_at_point(pair->colliders[side]->number, pair->vertices[first]);
    for (size_t k = 0; k < pair->counts[side]; k++) {
        site.points[k] = pair->vertices[first + k];
        site.weights[k] = near->weights[first + k];
    }
    return site;
}

static bool is_tied(const hssbem_scene *scene, const surface_site *end, uint32_t other)
{
    const uint32_t *const tied = scene->bodies[end->body].tied_bodies;
    uint32_t all = UINT32_MAX;
    for (size_t k = 0; k < 3; k++) {
        all &= end->weights[k] > 0 ? tied[end->points[k]] : all;
    }
    return (all >> other & 1) != 0;
}

static scene_contact contact_of(const hssbem_scene *scene, const proximity *near)
{
    const collider *const other = near->pair.colliders[1];
    scene_contact made = {.key = near->key,
                          .ends = {site_of_simplex(near, 0), {.body = HSB_NONE}},
                          .tool = HSB_NONE,
                          .pair = near->pair,
                          .idle_count = MAX_IDLE,
                          .normal = near->pair.normal};
    made.position = site_mean(&made.ends[0], scene->bodies[made.ends[0].body].places[SAFE]);
    if (!other->is_rigid) {
        made.ends[1] = site_of_simplex(near, 1);
        if (is_tied(scene, &made.ends[0], made.ends[1].body) || is_tied(scene, &made.ends[1], made.ends[0].body)) {
            made.offset = -crushed_layer * pair_span(&near->pair);
        }
        return made;
    }
    made.tool = collider_tool_slot(other);
    made.part = collider_part(other);
    made.on_tool = vec3_add_scaled(near->on_rigid, other->radius,
                                   quaternion_rotate(quaternion_inverse(other->safe_pose.rotation), made.normal));
    return made;
}

static bool is_left_to_ties(const hssbem_scene *scene, const scene_contact *contact)
{
    return contact->offset < 0 && vec3_dot(contact->normal, hsb_contact_span(scene, contact, SOLVED)) > contact->offset;
}

static void put_proximities(hssbem_scene *scene, size_t first, bool are_foreseen)
{
    const proximity_list *const near = &scene->work.space.near;
    for (size_t i = first; i < near->count; i++) {
        scene_contact made = contact_of(scene, &near->items[i]);
        made.is_foreseen = are_foreseen;
        if (!is_left_to_ties(scene, &made)) {
            hsb_contacts_put(&scene->work.found, &made);
        }
    }
}

/* The ends of a contact between bodies may have changed places. */
static void hand_on(const scene_contact *from, scene_contact *to)
{
    const bool is_reversed = from->tool == HSB_NONE && vec3_dot(from->normal, to->normal) < 0;
    if (contact_push(from) > contact_push(to)) {
        to->slip = vec3_scale(is_reversed ? -1 : 1, from->slip);
        to->slides = from->slides;
    }
    to->force = vec3_add_scaled(to->force, is_reversed ? -1 : 1, from->force);
}

/* The nearest contact between the same two colliders, within an edge, or NULL. */
static scene_contact *find_heir(const contact_list *list, const scene_contact *old)
{
    scene_contact *heir = NULL;
    double least = pair_span(&old->pair) * pair_span(&old->pair);
    for (scene_contact *other = list->items; other < list->items + list->count; other++) {
        const double square = vec3_squared_distance(other->position, old->position);
        if (square < least && other->pair.colliders[0] == old->pair.colliders[0] &&
            other->pair.colliders[1] == old->pair.colliders[1]) {
            least = square;
            heir = other;
        }
    }
    return heir;
}

/* A contact that has slid on to other features has another key. */
static scene_contact *follow(hssbem_scene *scene, const scene_contact *old)
{
    contact_list *const found = &scene->work.found;
    simplex_pair pair = old->pair;
    proximity near;
    if (!hsb_pair_is_near(&pair, pair_span(&pair), &near)) {
        return find_heir(found, old);
    }
    const scene_contact made = contact_of(scene, &near);
    scene_contact *heir = hsb_contacts_find(found, near.key);
    if (heir == NULL && !hsb_proximity_is_least(&near)) {
        heir = find_heir(found, &made);
        if (!contact_touches(old)) {
            return heir;
        }
    }
    return heir != NULL ? heir : hsb_contacts_put(found, &made);
}

/* A narrow triangle, such as a cut leaves, tilts as easily as an even one of twice its shortest edge. */
static double tilting_span(const scene_body *member, const simplex_pair *pair)
{
    double span = pair_span(pair);
    for (size_t k = 0; pair->counts[0] == 3 && k < 3; k++) {
        const vec3 *const rest = member->rest.vertices;
        span = lesser(span, 2 * vec3_distance(rest[pair->vertices[k]], rest[pair->vertices[(k + 1) % 3]]));
    }
    return span;
}

/* The closest point of a triangle to a round tool runs away from a force on it, by the radius times the tilt. So a
 * contact stays on its own point of the tissue, and goes only so much of the way that it cannot overshoot. */
static void follow_round_tool(hssbem_scene *scene, const scene_contact *old)
{
    const scene_body *const member = &scene->bodies[old->ends[0].body];
    const tool_part *const part = &scene->tools[old->tool]->parts[old->part];
    scene_contact made = *old;
    proximity near;
    if (!hsb_pair_is_near(&made.pair, pair_span(&made.pair), &near)) {
        return;
    }
    const double span = tilting_span(member, &made.pair);
    const double gain = tilting_compliance * part->shell.radius * contact_push(old) /
                        (hsb_body_young(member->body) * span * span * span);
    for (size_t k = 0; k < made.pair.counts[0]; k++) {
        made.ends[0].weights[k] += (near.weights[k] - made.ends[0].weights[k]) / (1 + gain);
    }
    made.position = site_mean(&made.ends[0], member->places[SAFE]);
    const shape_distance seen = tool_part_measure(part, made.position);
    made.normal = seen.normal;
    made.on_tool = pose_undo(part_pose(part, SAFE), vec3_add_scaled(made.position, -seen.distance, seen.normal));
    made.is_foreseen = false;
    made.idle_count = 0;
    hsb_contacts_put(&scene->work.found, &made);
}

static void carry_over(hssbem_scene *scene, const scene_contact *old, bool has_arrived)
{
    contact_list *const found = &scene->work.found;
    scene_contact *heir = hsb_contacts_find(found, old->key);
    if (heir == NULL && old->is_foreseen && !has_arrived) {
        hsb_contacts_put(found, old);
        return;
    }
    if (contact_touches(old) && old->pair.colliders[1]->radius > 0) {
        follow_round_tool(scene, old);
        return;
    }
    const uint32_t idle_count = contact_touches(old) || old->is_foreseen ? 0 : old->idle_count + 1;
    if (idle_count < MAX_IDLE && (heir != NULL || (heir = follow(scene, old)) != NULL)) {
        hand_on(old, heir);
        heir->idle_count = idle_count < heir->idle_count ? idle_count : heir->idle_count;
    }
}

void hsb_find_contacts(hssbem_scene *scene, move_result moved)
{
    scene_workspace *const work = &scene->work;
    hsb_contacts_clear(&work->found);
    if (moved != MOVE_ARRIVED) {
        put_proximities(scene, work->space.first_impact, true);
    }
    hsb_world_find_near(&work->space);
    put_proximities(scene, 0, false);
    for (const scene_contact *old = work->solved.items; old < work->solved.items + work->solved.count; old++) {
        if (old->print == NULL && !old->is_tether && scene_contact_meets(scene, old)) {
            carry_over(scene, old, moved != MOVE_HIT);
        }
    }
    hsb_find_footprints(scene);
    hsb_find_tethers(scene);
}

/* How much of its gap the last solve has wrong, beyond the least slack. */
static double misfit(const hssbem_scene *scene, const scene_contact *contact, double span)
{
    const double gap = vec3_dot(contact->normal, hsb_contact_span(scene, contact, SOLVED)) - contact->offset +
                       contact->compliance * contact_push(contact);
    const double stiffness = hsb_body_young(scene->bodies[contact->ends[0].body].body) * span;
    return greater(greater(-gap, lesser(gap, contact_push(contact) / stiffness)) - least_slack * span, 0);
}

void hsb_add_slips(const hssbem_scene *scene)
{
    const contact_list *const lists[2] = {&scene->work.found, &scene->work.solved};
    for (size_t k = 0; k < 2; k++) {
        for (scene_contact *contact = lists[k]->items; contact < lists[k]->items + lists[k]->count; contact++) {
            const bool sticks = contact_touches(contact) && !contact->slides;
            contact->slip = sticks ? vec3_add(contact->slip, vec3_sub(hsb_contact_span(scene, contact, SOLVED),
                                                                      hsb_contact_span(scene, contact, STARTED)))
                                   : (vec3){0, 0, 0};
        }
    }
}

bool hsb_contacts_agree(const hssbem_scene *scene)
{
    const scene_workspace *const work = &scene->work;
    double kept = 0;
    double squares[2] = {0, 0}; /* Like the solver, it judges the misfits in the mean. */
    for (const scene_contact *next = work->found.items; next < work->found.items + work->found.count; next++) {
        const double error =
            misfit(scene, next, scene->bodies[next->ends[0].body].shape.mesh.spans[next->ends[0].points[0]]);
        const double slack = (next->print != NULL ? footprint_slack_share : 1) * contact_slack(scene, next);
        squares[0] += error * error;
        squares[1] += error > 0 || contact_touches(next) ? slack * slack : 0;
        kept += vec3_length(next->force);
    }
    double total = 0;
    double turned = 0;
    for (const scene_contact *old = work->solved.items; old < work->solved.items + work->solved.count; old++) {
        const scene_contact *const next = old->print != NULL ? hsb_contacts_find(&work->found, old->key) : NULL;
        total += contact_push(old);
        turned += next != NULL ? contact_push(old) * vec3_distance(next->normal, old->normal) : 0;
    }
    return squares[0] <= squares[1] && kept >= min_kept_force * total && turned <= max_turn * total;
}
