/* From a step's contacts and grasp to the patches of a local model. */
#include "scene/haptics/model_builder.h"

#include <string.h>

#include "scene/blades/blade.h"
#include "scene/ties/grasp.h"

/* The first guess at a compliance is made again when the place to be touched has moved by this many edges. */
static const double GUESS_EDGES = 2;
/* A rigid disc on soft tissue turns by about this, over E radius^3, under a unit couple. */
static const double TWIST_OF_PUNCH = 0.5;

void hsb_model_builder_forget(model_builder *builder)
{
    memset(builder->touches, 0, MAX_BODIES * builder->part_count * sizeof *builder->touches);
    builder->held.serial = 0;
}

/* That of the body on its anchors. Without anchors only the dent is known, as under a punch one edge wide. */
static tissue_compliance guess_compliance(const scene_body *member, const surface_site *end)
{
    hssbem_body *const body = member->body;
    const hssbem_model *const model = member->solution->model;
    static const double axes[9] = {1, 0, 0, 0, 1, 0, 0, 0, 1};
    uint32_t nodes[9];
    double weights[9];
    double entries[9];
    for (size_t i = 0; i < 9; i++) {
        nodes[i] = model->point_nodes[end->points[i % 3]];
        weights[i] = end->weights[i % 3];
    }
    tissue_compliance tissue =
        isotropic_compliance(1 / (hsb_body_young(body) * member->shape.mesh.spans[end->points[0]]));
    if (model->parts[model->point_parts[end->points[0]]].anchor_modes.free_count == 0 &&
        hssbem_body_get_compliance(body, 3, nodes, weights, axes, entries) == HSSBEM_OK) {
        hsb_compliance_replace(&tissue, entries);
    }
    return tissue;
}

/* Fills in a patch whose lines are set, and whose rows lie along these directions. */
static void set_rows(tissue_patch *patch, const vec3 directions[3], const tissue_compliance *tissue,
                     vec3 force_on_tissue)
{
    for (size_t i = 0; i < 3; i++) {
        patch->forces[i] = -vec3_dot(directions[i], force_on_tissue);
        for (size_t j = 0; j < 3; j++) {
            patch->compliance[i][j] = vec3_dot(directions[i], displacement_under(tissue, directions[j]));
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
    secant_sample sample = {.motion = motion, .force = now->force, .force_change = vec3_sub(now->force, last->force)};
    if (now->slides || last->slides) {
        const vec3 normal = vec3_unit(vec3_add(now->normal, last->normal));
        const double change = vec3_dot(now->force, now->normal) - vec3_dot(last->force, last->normal);
        sample.force_change = vec3_scale(change, normal);
        hsb_secant_update_along(&history->tissue, normal, &sample);
    } else {
        hsb_secant_update(&history->tissue, &sample);
    }
}

static bool presses(const tool_touch *place)
{
    return vec3_dot(place->force, place->normal) > 0;
}

static void add_touch(touch_history *history, const scene_body *member, const coupling *spring, local_model *model)
{
    const tool_touch *const place = &history->last;
    const vec3 at_rest = site_mean(&place->end, member->rest.vertices);
    const double reach = GUESS_EDGES * member->shape.mesh.spans[place->end.points[0]];
    if (history->guess.first_size == 0 || (!presses(place) && vec3_distance(at_rest, history->guessed_at) > reach)) {
        history->tissue = history->guess = guess_compliance(member, &place->end);
        history->guessed_at = at_rest;
    } else if (!presses(place)) {
        history->tissue = history->guess;
    }
    tissue_patch *const patch = &model->patches[model->patch_count++];
    *patch = (tissue_patch){.friction = place->friction};
    vec3 directions[3] = {vec3_scale(-1, place->normal)};
    directions[1] = vec3_unit_across(directions[0]);
    directions[2] = vec3_cross(directions[0], directions[1]);
    for (size_t i = 0; i < 3; i++) {
        patch->lines[i] = screw_of_force(vec3_sub(place->position, model->origin.position), directions[i]);
    }
    set_rows(patch, directions, &history->tissue, place->force);
    if (presses(place)) {
        screw_add_scaled(&patch->lines[0], -1 / patch->forces[0], screw_of((vec3){0}, place->couple));
    }
    hsb_patch_finish(patch, spring, place->gap);
}

static void learn_from_grasp(grasp_history *history, const grasp_history *now, double radius, vec3 motion, vec3 turn)
{
    const secant_sample pull = {motion, now->force, vec3_sub(now->force, history->force), radius * vec3_length(turn)};
    const secant_sample twist = {turn, now->couple, vec3_sub(now->couple, history->couple),
                                 vec3_length(motion) / radius};
    hsb_secant_update(&history->tissue, &pull);
    hsb_secant_update(&history->twist, &twist);
}

/* One patch pulls at the centre of the grasp, and another twists about it. */
static void add_grasp(model_builder *builder, const hssbem_scene *scene, const hssbem_grasp *grasp, local_model *model)
{
    vec3 centre = {0};
    for (size_t i = 0; i < grasp->count; i++) {
        centre = vec3_add_scaled(centre, 1 / (double)grasp->count, grasp->points[i].position);
    }
    const vec3 arm = vec3_sub(centre, model->origin.position);
    const grasp_history now = {.force = vec3_scale(-1, grasp->force),
                               .couple = vec3_sub(vec3_cross(arm, grasp->force), grasp->torque)};
    grasp_history *const history = &builder->held;
    if (history->serial == grasp->serial) {
        learn_from_grasp(history, &now, grasp->radius, travel_of(&builder->tool_was, &model->origin, centre),
                         hsb_turn_between(builder->tool_was.rotation, model->origin.rotation));
    } else {
        const scene_body *const member = &scene->bodies[grasp->points[0].end.body];
        history->serial = grasp->serial;
        history->tissue = guess_compliance(member, &grasp->points[0].end);
        history->twist = isotropic_compliance(TWIST_OF_PUNCH / (hsb_body_young(member->body) * pow(grasp->radius, 3)));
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
    set_rows(&pair[0], axes, &history->tissue, now.force);
    set_rows(&pair[1], axes, &history->twist, now.couple);
    const bool renders_torque = builder->spring.compliance.at[3] > 0;
    for (size_t k = 0; k < (renders_torque ? 2 : 1); k++) {
        hsb_patch_finish(&model->patches[model->patch_count++], &builder->spring, 0);
    }
}

/* Between steps, tissue holds a blade as it would a punch one edge wide. Tissue that gives way holds it so softly that
 * the force would take an edge to double. */
static void add_bite(const model_builder *builder, const hssbem_scene *scene, uint32_t tool_slot, local_model *model)
{
    vec3 force;
    const bite *const grip = hsb_find_bite(scene, tool_slot, &force);
    if (grip == NULL) {
        return;
    }
    const scene_body *const member = &scene->bodies[grip->body];
    const double span = member->shape.mesh.mean_span;
    const tissue_compliance tissue = isotropic_compliance(grip->is_sliding ? span / vec3_length(grip->force)
                                                                           : 1 / (hsb_body_young(member->body) * span));
    const mat3 axes = mat3_identity();
    tissue_patch *const patch = &model->patches[model->patch_count++];
    *patch = (tissue_patch){.holds = true};
    for (size_t i = 0; i < 3; i++) {
        patch->lines[i] =
            screw_of_force(vec3_sub(bite_position(grip, scene, SAFE), model->origin.position), axes.columns[i]);
    }
    set_rows(patch, axes.columns, &tissue, force);
    hsb_patch_finish(patch, &builder->spring, 0);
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

/* The force goes with the pose that a part was sent to, and not with its proxy's. */
static pose sent_pose(const hssbem_tool *tool, size_t part)
{
    return pose_compose(&tool->in_world.sent, &tool->parts[part].in_tool.sent);
}

static void add_body_touches(model_builder *builder, hssbem_scene *scene, uint32_t tool_slot, uint32_t slot,
                             shortlist *list)
{
    const hssbem_tool *const tool = scene->tools[tool_slot];
    const scene_body *const member = &scene->bodies[slot];
    const bool can_touch = tool->is_enabled && scene_body_is_on(member) && !member->with_tools[tool_slot].is_ignored;
    for (uint32_t part = 0; part < tool->part_count; part++) {
        touch_history *const history = &builder->touches[slot * builder->part_count + part];
        const tool_touch now = can_touch && !part_is_sunk(&member->with_tools[tool_slot], part)
                                   ? hsb_find_touch(scene, tool_slot, part, slot, &history->search)
                                   : (tool_touch){0};
        if (presses(&now) && presses(&history->last) && history->tissue.first_size > 0) {
            const pose sent = sent_pose(tool, part);
            learn_from_touch(history, &now, travel_of(&builder->parts_were[part], &sent, now.position));
        }
        history->last = now;
        if (now.exists) {
            enter(list, history);
        }
    }
}

void hsb_build_local_model(model_builder *builder, hssbem_scene *scene, uint32_t tool_slot, local_model *model)
{
    const hssbem_tool *const tool = scene->tools[tool_slot];
    model->origin = tool->in_world.sent;
    model->lag = vec3_sub(hsb_tool_drawn_pose(tool).position, model->origin.position);
    const hssbem_grasp *const grasp = hsb_find_grasp(scene, tool_slot);
    if (grasp != NULL && grasp->count > 0) {
        add_grasp(builder, scene, grasp, model);
    }
    add_bite(builder, scene, tool_slot, model);
    shortlist list = {0};
    for (uint32_t slot = 0; slot < scene->body_slot_count; slot++) {
        add_body_touches(builder, scene, tool_slot, slot, &list);
    }
    for (size_t k = 0; k < list.count && model->patch_count < MAX_PATCHES; k++) {
        add_touch(list.best[k], &scene->bodies[list.best[k]->last.end.body], &builder->spring, model);
    }
    builder->tool_was = model->origin;
    for (size_t part = 0; part < tool->part_count; part++) {
        builder->parts_were[part] = sent_pose(tool, part);
    }
}
