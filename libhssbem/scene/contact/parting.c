/* What overlaps is shifted aside, by about the shortest way that clears it. The shift then wears off, so that it comes
 * back from outside, like anything else. Where no shift will do, as in a vessel that is too small, the body is shrunk,
 * and swells back. */
#include "scene/contact/parting.h"

#include "collision/queries.h"
#include "scene/contact/kerf.h"
#include "scene/contact/pacing.h"

enum { DIRECTION_COUNT = 27, SHRINKINGS = 12, NARROWINGS = 3 };
/* Tissue that is too crumpled to hold a new cut gives up a sixteenth of its deformation, an eighth, and so on. */
enum { EASINGS = 5 };

/* Shifts start at this share of an edge, and grow by this factor. */
static const double first_shift = 0.01;
static const double shift_growth = 1.25;
static const double shrinking = 0.85;
/* A new kerf that something is in the way of starts at this share of its width, or at its square. */
static const double narrowing = 0.15;
/* A shift wears off at this share of the speed of shear waves, which is about the strain that the impact causes. */
static const double gentle_share = 0.05;

static void place_body(scene_body *member)
{
    collider *const shell = &member->shell;
    const size_t bytes = member->rest.vertex_count * sizeof(vec3);
    memcpy(shell->target, shell->safe, bytes);
    memcpy(member->places[STARTED], shell->safe, bytes);
    hsb_stop_body(member);
    shell->is_bounded = false;
    hsb_collider_bound(shell, 1);
}

/* After a body has been put somewhere by hand, nothing is known to be apart from it. */
static void doubt_body(hssbem_scene *scene, uint32_t slot)
{
    scene->is_arranged = false;
    for (uint32_t other = 0; other < scene->body_slot_count; other++) {
        scene->bodies[slot].with_bodies[other].is_apart = scene->bodies[other].with_bodies[slot].is_apart = false;
    }
    for (uint32_t tool = 0; tool < scene->tool_slot_count; tool++) {
        scene->bodies[slot].with_tools[tool].is_apart = false;
    }
}

bool hsb_is_caught_up(const scene_body *member)
{
    const vec3 *const moved = hsb_body_finish_displacements(member->body);
    return member->is_placed && memcmp(moved, member->shown, member->rest.vertex_count * sizeof(vec3)) == 0;
}

void hsb_catch_up(hssbem_scene *scene, uint32_t slot)
{
    scene_body *const member = &scene->bodies[slot];
    const vec3 *const moved = hsb_body_finish_displacements(member->body);
    const size_t count = member->rest.vertex_count;
    if (hsb_is_caught_up(member)) {
        return;
    }
    hsb_find_kerf(&member->shape, moved, NULL, member->kerf);
    for (size_t v = 0; v < count; v++) {
        member->shown[v] = moved[v];
        member->shell.safe[v] = vec3_add(vec3_add(member->rest.vertices[v], moved[v]), member->kerf[v]);
        member->shell.mobilities[v] = hsb_body_point_is_held(member->body, v) ? 0.0F : 1.0F;
    }
    member->is_placed = true;
    member->parting = (parting_shift){0};
    place_body(member);
    doubt_body(scene, slot);
}

/* Where surfaces do not touch, one point of each solid tells whether it is inside the other. */
static bool has_solid_inside(const scene_body *inner, vec3 shift, const collider *outer)
{
    const hssbem_model *const model = inner->solution->model;
    bool is_inside = false;
    for (size_t p = 0; p < model->part_count && !is_inside; p++) {
        is_inside = hsb_collider_contains(outer, vec3_add(inner->shell.safe[model->parts[p].first_point], shift));
    }
    return is_inside;
}

static bool bodies_overlap(const scene_body *first, const scene_body *second, vec3 shift)
{
    return hsb_colliders_touch(&first->shell, &second->shell, shift) ||
           (first != second && (has_solid_inside(second, shift, &first->shell) ||
                                has_solid_inside(first, vec3_scale(-1, shift), &second->shell)));
}

bool hsb_part_is_in_body(const scene_body *member, const tool_part *part, vec3 shift)
{
    const hssbem_model *const model = member->solution->model;
    bool overlaps = false;
    for (size_t p = 0; p < model->part_count && !overlaps; p++) {
        overlaps =
            tool_part_measure(part, vec3_sub(member->shell.safe[model->parts[p].first_point], shift)).distance < 0;
    }
    for (size_t k = 0; k < part->shape->tip_count && !overlaps; k++) {
        overlaps = hsb_collider_contains(&member->shell,
                                         vec3_add(pose_apply(part_pose(part, SAFE), part->shape->tips[k]), shift));
    }
    return overlaps || hsb_colliders_touch(&member->shell, &part->shell, shift);
}

static bool tool_overlaps(const hssbem_scene *scene, const scene_body *member, uint32_t slot, vec3 shift)
{
    const hssbem_tool *const tool = scene->tools[slot];
    bool overlaps = false;
    for (size_t k = 0; k < tool->part_count && !overlaps; k++) {
        overlaps = !part_is_sunk(&member->with_tools[slot], k) && hsb_part_is_in_body(member, &tool->parts[k], shift);
    }
    return overlaps;
}

/* A tool must be clear of all bodies that it meets, and a body of those before it. */
typedef struct mover {
    hssbem_scene *scene;
    uint32_t slot;
    bool is_tool;
} mover;

static pair_rule *rule_with(const mover *of, uint32_t body)
{
    scene_body *const member = &of->scene->bodies[body];
    return of->is_tool ? &member->with_tools[of->slot] : &member->with_bodies[of->slot];
}

static bool meets(const mover *of, uint32_t body)
{
    return of->is_tool ? scene_meets_tool(of->scene, body, of->slot)
                       : body < of->slot && scene_meets_body(of->scene, body, of->slot);
}

static bool overlaps(const mover *of, uint32_t body, vec3 shift)
{
    const scene_body *const member = &of->scene->bodies[body];
    return of->is_tool ? tool_overlaps(of->scene, member, of->slot, shift)
                       : bodies_overlap(member, &of->scene->bodies[of->slot], shift);
}

static bool is_clear(const mover *of, vec3 shift)
{
    bool clear = true;
    for (uint32_t body = 0; body < of->scene->body_slot_count && clear; body++) {
        clear = !meets(of, body) || !overlaps(of, body, shift);
    }
    return clear;
}

/* The mean of the directions that clear it is nearer to the best one than any of them. */
static bool try_length(const mover *of, double length, vec3 *shift)
{
    vec3 sum = {0, 0, 0};
    bool any = false;
    for (int k = 0; k < DIRECTION_COUNT; k++) {
        const int steps[3] = {k % 3 - 1, k / 3 % 3 - 1, k / 9 - 1};
        const vec3 tried = vec3_scale(length, vec3_unit((vec3){steps[0], steps[1], steps[2]}));
        if (k != DIRECTION_COUNT / 2 && is_clear(of, tried)) {
            sum = vec3_add(sum, tried);
            *shift = tried;
            any = true;
        }
    }
    const vec3 mean = vec3_scale(length, vec3_unit(sum));
    *shift = any && is_clear(of, mean) ? mean : *shift;
    return any;
}

static double diameter_of(const scene_body *member)
{
    return vec3_length(box_size(collider_box(&member->shell)));
}

/* It looks no farther than would clear anything that has a bound, or a plane. */
static bool find_shift(const mover *of, const scene_body *member, vec3 *shift)
{
    double longest = diameter_of(member) + (of->is_tool ? 0 : diameter_of(&of->scene->bodies[of->slot]));
    for (size_t k = 0; of->is_tool && k < of->scene->tools[of->slot]->part_count; k++) {
        const tool_part *const part = &of->scene->tools[of->slot]->parts[k];
        if (part->shape->is_hollow) {
            return false;
        }
        longest += fmax(0, -tool_part_measure(part, member->shell.safe[0]).distance) +
                   (isfinite(part->shape->reach) ? part->shape->reach : 0);
    }
    double length = first_shift * member->shape.mesh.mean_span;
    while (length < 2 * longest && !try_length(of, length, shift)) {
        length *= shift_growth;
    }
    return length < 2 * longest;
}

static void shift_aside(const mover *of, const scene_body *met, vec3 shift)
{
    const double speed = gentle_share * hsb_body_wave_speed(met->body);
    if (of->is_tool) {
        hssbem_tool *const tool = of->scene->tools[of->slot];
        tool->parting = (parting_shift){vec3_add(tool->parting.shift, shift), speed};
        tool->in_world.now.position = vec3_add(tool->in_world.now.position, shift);
        hsb_tool_place(tool);
        return;
    }
    scene_body *const member = &of->scene->bodies[of->slot];
    member->parting = (parting_shift){vec3_add(member->parting.shift, shift),
                                      fmin(speed, gentle_share * hsb_body_wave_speed(member->body))};
    for (size_t v = 0; v < member->rest.vertex_count; v++) {
        member->shell.safe[v] = vec3_add(member->shell.safe[v], shift);
    }
    place_body(member);
    doubt_body(of->scene, of->slot);
}

/* Returns false, and leaves the body as it was, if that does not clear it. */
static bool shrink(const mover *of, uint32_t body)
{
    scene_body *const member = &of->scene->bodies[body];
    const vec3 centre = box_centre(collider_box(&member->shell));
    bool clear = false;
    for (size_t k = 0; k <= SHRINKINGS && !clear; k++) {
        const double factor = k < SHRINKINGS ? shrinking : pow(shrinking, -SHRINKINGS);
        for (size_t v = 0; v < member->rest.vertex_count; v++) {
            member->shell.safe[v] = vec3_add_scaled(centre, factor, vec3_sub(member->shell.safe[v], centre));
        }
        place_body(member);
        clear = k < SHRINKINGS && !overlaps(of, body, (vec3){0, 0, 0});
    }
    if (clear) {
        doubt_body(of->scene, body);
    }
    return clear;
}

static void part(const mover *of)
{
    hssbem_scene *const scene = of->scene;
    for (uint32_t body = 0; body < scene->body_slot_count; body++) {
        if (!meets(of, body) || rule_with(of, body)->is_apart) {
            continue;
        }
        vec3 shift = {0, 0, 0};
        bool is_apart = !overlaps(of, body, shift);
        scene->is_parting |= !is_apart;
        if (!is_apart && (is_apart = find_shift(of, &scene->bodies[body], &shift))) {
            shift_aside(of, &scene->bodies[body], shift);
        }
        is_apart = is_apart || shrink(of, body);
        rule_with(of, body)->is_apart = is_apart;
        scene->is_arranged = false;
    }
}

/* A body that crosses itself goes back to its mesh, which does not, and deforms from there. */
static void untangle(hssbem_scene *scene, uint32_t slot)
{
    scene_body *const member = &scene->bodies[slot];
    if (!scene_meets_body(scene, slot, slot) || member->with_bodies[slot].is_apart) {
        return;
    }
    const bool rests = memcmp(member->shell.safe, member->rest.vertices, member->rest.vertex_count * sizeof(vec3)) == 0;
    if (!rests && bodies_overlap(member, member, (vec3){0, 0, 0})) {
        const vec3 shift = vec3_sub(member->shell.safe[0], member->rest.vertices[0]);
        hsb_find_kerf(&member->shape, NULL, NULL, member->kerf);
        for (size_t v = 0; v < member->rest.vertex_count; v++) {
            member->shell.safe[v] = vec3_add(vec3_add(member->rest.vertices[v], shift), member->kerf[v]);
        }
        place_body(member);
        doubt_body(scene, slot);
        scene->is_parting = true;
    }
    member->with_bodies[slot].is_apart = true;
    scene->is_arranged = false;
}

void hsb_part_overlaps(hssbem_scene *scene)
{
    /* Moving a body puts its other pairs in doubt again. */
    for (size_t round = 0; round < 2; round++) {
        for (uint32_t slot = 0; slot < scene->body_slot_count; slot++) {
            untangle(scene, slot);
            part(&(mover){scene, slot, false});
        }
        for (uint32_t slot = 0; slot < scene->tool_slot_count; slot++) {
            part(&(mover){scene, slot, true});
        }
    }
}

static void swap_places(scene_body *member)
{
    for (size_t v = 0; v < member->rest.vertex_count; v++) {
        const vec3 safe = member->shell.safe[v];
        member->shell.target[v] = member->shell.safe[v] = member->places[SOLVED][v];
        member->places[SOLVED][v] = safe;
    }
    member->shell.is_bounded = false;
    hsb_collider_bound(&member->shell, 1);
}

static bool is_clear_of_others(const hssbem_scene *scene, uint32_t slot)
{
    const scene_body *const member = &scene->bodies[slot];
    const vec3 none = {0, 0, 0};
    bool clear = true;
    for (uint32_t other = 0; other < scene->body_slot_count && clear; other++) {
        clear = other == slot || !scene_meets_body(scene, slot, other) ||
                !bodies_overlap(member, &scene->bodies[other], none);
    }
    for (uint32_t tool = 0; tool < scene->tool_slot_count && clear; tool++) {
        clear = !scene_meets_tool(scene, slot, tool) || !tool_overlaps(scene, member, tool, none);
    }
    return clear;
}

/* Returns whether its wounds cross there. */
static bool place_opened(const hssbem_scene *scene, scene_body *member, const vec3 *closed, const vec3 *opening)
{
    collider *const shell = &member->shell;
    for (size_t v = 0; v < member->rest.vertex_count; v++) {
        shell->target[v] = shell->safe[v] = vec3_add(vec3_add(member->rest.vertices[v], closed[v]), opening[v]);
    }
    shell->is_bounded = false;
    hsb_collider_bound(shell, 1);
    return scene_meets_body(scene, shell->number, shell->number) && hsb_wounds_cross(shell);
}

void hsb_open_cut(hssbem_scene *scene, uint32_t slot, const vec3 *closed, const vec3 *unstrained, vec3 *opening)
{
    scene_body *const member = &scene->bodies[slot];
    const size_t count = member->rest.vertex_count;
    bool crosses = false;
    for (size_t tries = 0; tries < NARROWINGS; tries++) {
        for (size_t v = 0; tries > 0 && v < count; v++) {
            opening[v] = vec3_scale(narrowing, opening[v]);
        }
        crosses = place_opened(scene, member, closed, opening);
        if (!crosses && is_clear_of_others(scene, slot)) {
            return;
        }
    }
    doubt_body(scene, slot);
    for (int tries = 0; crosses && tries < EASINGS; tries++) {
        const double share = ldexp(1, tries + 1 - EASINGS) - (tries > 0 ? ldexp(1, tries - EASINGS) : 0);
        for (size_t v = 0; v < count; v++) {
            opening[v] = vec3_add_scaled(opening[v], share, vec3_sub(unstrained[v], closed[v]));
        }
        crosses = place_opened(scene, member, closed, opening);
    }
    member->with_bodies[slot].is_apart = !crosses;
}

bool hsb_try_jump(hssbem_scene *scene, uint32_t slot)
{
    scene_body *const member = &scene->bodies[slot];
    swap_places(member);
    const bool clear = !(scene_meets_body(scene, slot, slot) && bodies_overlap(member, member, (vec3){0, 0, 0})) &&
                       is_clear_of_others(scene, slot);
    if (clear) {
        place_body(member);
    } else {
        swap_places(member);
    }
    hsb_world_forget(&scene->work.space);
    return clear;
}

static void wear_off(hssbem_scene *scene, parting_shift *parting)
{
    const double length = vec3_length(parting->shift);
    const double worn = parting->speed * scene->step_seconds;
    scene->is_parting |= length > 0;
    parting->shift = vec3_scale(length > worn ? 1 - worn / length : 0, parting->shift);
}

void hsb_wear_off_shifts(hssbem_scene *scene)
{
    for (uint32_t slot = 0; slot < scene->body_slot_count; slot++) {
        wear_off(scene, &scene->bodies[slot].parting);
    }
    for (uint32_t slot = 0; slot < scene->tool_slot_count; slot++) {
        hssbem_tool *const tool = scene->tools[slot];
        if (tool != NULL) {
            /* What wears off becomes part of the way to the goal, which is gone in strides. */
            tool->in_world.sent.position = vec3_add(tool->in_world.sent.position, tool->parting.shift);
            wear_off(scene, &tool->parting);
            tool->in_world.sent.position = vec3_sub(tool->in_world.sent.position, tool->parting.shift);
        }
    }
}
