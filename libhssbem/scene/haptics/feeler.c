/* From a step's contacts and grasp to the patches of a local model. */
#include "scene/haptics/feeler.h"

#include <string.h>

#include "scene/hull.h"
#include "scene/ties/grasp.h"

/* The first guess at a compliance is made again when the place to be touched has moved by this many edges. */
static const double GUESS_EDGES = 2;
/* A rigid disc on soft tissue turns by about this, over E radius^3, under a unit couple. */
static const double TWIST_OF_PUNCH = 0.5;

void hsb_feeler_forget(tissue_feeler *feeler)
{
    memset(feeler->touches, 0, MAX_BODIES * feeler->part_count * sizeof *feeler->touches);
    feeler->held.serial = 0;
}

/* That of the body on its anchors. Without anchors only the dent is known, as under a punch one edge wide. */
static tissue_give guess_give(const scene_body *member, const link_end *end)
{
    hssbem_body *const body = member->body;
    const hssbem_model *const model = body->model;
    static const double axes[9] = {1, 0, 0, 0, 1, 0, 0, 0, 1};
    uint32_t nodes[9];
    double weights[9];
    double entries[9];
    for (size_t i = 0; i < 9; i++) {
        nodes[i] = model->point_nodes[end->points[i % 3]];
        weights[i] = end->weights[i % 3];
    }
    tissue_give give = give_isotropic(1 / (body->settings.young * member->hull->spans[end->points[0]]));
    if (model->parts[model->point_parts[end->points[0]]].anchor_modes.free_count == 0 &&
        hssbem_body_get_compliance(body, 3, nodes, weights, axes, entries) == HSSBEM_OK) {
        hsb_give_replace(&give, entries);
    }
    return give;
}

/* Fills in a patch whose lines are set, and whose rows lie along these directions. */
static void set_rows(tissue_patch *patch, const vec3 directions[3], const tissue_give *give, vec3 force_on_tissue)
{
    for (size_t i = 0; i < 3; i++) {
        patch->forces[i] = -vec3_dot(directions[i], force_on_tissue);
        for (size_t j = 0; j < 3; j++) {
            patch->compliance[i][j] = vec3_dot(directions[i], give_under(give, directions[j]));
        }
    }
}

/* How far the point of a rigid thing that is now at this position has come. */
static vec3 travel_of(const pose *was, const pose *now, vec3 position)
{
    return vec3_sub(position, pose_apply(was, pose_undo(now, position)));
}

static void learn_from_touch(touch_history *history, const tool_touch *now, vec3 motion)
{
    const tool_touch *const last = &history->last;
    give_sample sample = {.motion = motion, .force = now->force, .force_change = vec3_sub(now->force, last->force)};
    if (now->slides || last->slides) {
        const vec3 normal = vec3_unit(vec3_add(now->normal, last->normal));
        const double change = vec3_dot(now->force, now->normal) - vec3_dot(last->force, last->normal);
        sample.force_change = vec3_scale(change, normal);
        hsb_give_learn_along(&history->give, normal, &sample);
    } else {
        hsb_give_learn(&history->give, &sample);
    }
}

static bool presses(const tool_touch *place)
{
    return vec3_dot(place->force, place->normal) > 0;
}

static void add_touch(touch_history *history, const scene_body *member, const coupling *spring, local_model *model)
{
    const tool_touch *const place = &history->last;
    const vec3 at_rest = link_end_mean(&place->end, member->rest.vertices);
    const double reach = GUESS_EDGES * member->hull->spans[place->end.points[0]];
    if (history->guess.first_size == 0 || (!presses(place) && vec3_distance(at_rest, history->guessed_at) > reach)) {
        history->give = history->guess = guess_give(member, &place->end);
        history->guessed_at = at_rest;
    } else if (!presses(place)) {
        history->give = history->guess;
    }
    tissue_patch *const patch = &model->patches[model->patch_count++];
    *patch = (tissue_patch){.friction = place->friction};
    vec3 directions[3] = {vec3_scale(-1, place->normal)};
    directions[1] = vec3_unit_across(directions[0]);
    directions[2] = vec3_cross(directions[0], directions[1]);
    for (size_t i = 0; i < 3; i++) {
        patch->lines[i] = screw_of_force(vec3_sub(place->position, model->origin.position), directions[i]);
    }
    set_rows(patch, directions, &history->give, place->force);
    if (presses(place)) {
        screw_add_scaled(&patch->lines[0], -1 / patch->forces[0], screw_of((vec3){0}, place->couple));
    }
    hsb_patch_finish(patch, spring, place->gap);
}

static void learn_from_grasp(grasp_history *history, const grasp_history *now, double radius, vec3 motion, vec3 turn)
{
    const give_sample pull = {motion, now->force, vec3_sub(now->force, history->force), radius * vec3_length(turn)};
    const give_sample twist = {turn, now->couple, vec3_sub(now->couple, history->couple), vec3_length(motion) / radius};
    hsb_give_learn(&history->give, &pull);
    hsb_give_learn(&history->twist, &twist);
}

/* One patch pulls at the centre of the grasp, and another twists about it. */
static void add_grasp(tissue_feeler *feeler, const hssbem_scene *scene, const hssbem_grasp *grasp, local_model *model)
{
    vec3 centre = {0};
    for (size_t i = 0; i < grasp->count; i++) {
        centre = vec3_add_scaled(centre, 1 / (double)grasp->count, grasp->points[i].position);
    }
    const vec3 arm = vec3_sub(centre, model->origin.position);
    const grasp_history now = {.force = vec3_scale(-1, grasp->force),
                               .couple = vec3_sub(vec3_cross(arm, grasp->force), grasp->torque)};
    grasp_history *const history = &feeler->held;
    if (history->serial == grasp->serial) {
        learn_from_grasp(history, &now, grasp->radius, travel_of(&feeler->tool_was, &model->origin, centre),
                         hsb_turn_between(feeler->tool_was.rotation, model->origin.rotation));
    } else {
        const scene_body *const member = &scene->bodies[grasp->points[0].end.body];
        history->serial = grasp->serial;
        history->give = guess_give(member, &grasp->points[0].end);
        history->twist = give_isotropic(TWIST_OF_PUNCH / (member->body->settings.young * pow(grasp->radius, 3)));
    }
    history->force = now.force;
    history->couple = now.couple;

    static const vec3 axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    tissue_patch *const pair = &model->patches[model->patch_count];
    pair[0] = pair[1] = (tissue_patch){.holds = true};
    for (size_t i = 0; i < 3; i++) {
        pair[0].lines[i] = screw_of_force(arm, axes[i]);
        pair[1].lines[i] = screw_of((vec3){0}, axes[i]);
    }
    set_rows(&pair[0], axes, &history->give, now.force);
    set_rows(&pair[1], axes, &history->twist, now.couple);
    const bool renders_torque = feeler->spring.compliance.at[3] > 0;
    for (size_t k = 0; k < (renders_torque ? 2 : 1); k++) {
        hsb_patch_finish(&model->patches[model->patch_count++], &feeler->spring, 0);
    }
}

/* The strongest touches come first, and then the nearest. */
static double rank_of(const tool_touch *place)
{
    return presses(place) ? -vec3_length(place->force) : place->gap;
}

typedef struct shortlist {
    size_t count;
    touch_history *best[MAX_PATCHES + 1];
} shortlist;

static void enter(shortlist *list, touch_history *history)
{
    size_t place = list->count;
    for (; place > 0 && rank_of(&list->best[place - 1]->last) > rank_of(&history->last); place--) {
        list->best[place] = list->best[place - 1];
    }
    list->best[place] = history;
    list->count = size_min(list->count + 1, MAX_PATCHES);
}

static void feel_body(tissue_feeler *feeler, hssbem_scene *scene, uint32_t tool_slot, uint32_t slot, shortlist *list)
{
    const hssbem_tool *const tool = scene->tools[tool_slot];
    const scene_body *const member = &scene->bodies[slot];
    const bool can_touch = tool->is_enabled && scene_body_is_on(member) && !member->with_tools[tool_slot].is_ignored;
    for (uint32_t part = 0; part < tool->part_count; part++) {
        touch_history *const history = &feeler->touches[slot * feeler->part_count + part];
        const tool_touch now =
            can_touch ? hsb_find_touch(scene, tool_slot, part, slot, &history->search) : (tool_touch){0};
        if (presses(&now) && presses(&history->last) && history->give.first_size > 0) {
            learn_from_touch(history, &now,
                             travel_of(&feeler->parts_were[part], &tool->parts[part].placed, now.position));
        }
        history->last = now;
        if (now.exists) {
            enter(list, history);
        }
    }
}

void hsb_feel_tissue(tissue_feeler *feeler, hssbem_scene *scene, uint32_t tool_slot, local_model *model)
{
    const hssbem_tool *const tool = scene->tools[tool_slot];
    model->origin = tool->in_world.now;
    const hssbem_grasp *const grasp = hsb_find_grasp(scene, tool_slot);
    if (grasp != NULL && grasp->count > 0) {
        add_grasp(feeler, scene, grasp, model);
    }
    shortlist list = {0};
    for (uint32_t slot = 0; slot < scene->body_slot_count; slot++) {
        feel_body(feeler, scene, tool_slot, slot, &list);
    }
    for (size_t k = 0; k < list.count && model->patch_count < MAX_PATCHES; k++) {
        add_touch(list.best[k], &scene->bodies[list.best[k]->last.end.body], &feeler->spring, model);
    }
    feeler->tool_was = model->origin;
    for (size_t part = 0; part < tool->part_count; part++) {
        feeler->parts_were[part] = tool->parts[part].placed;
    }
}
