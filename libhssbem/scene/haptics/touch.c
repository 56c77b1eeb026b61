/* Summing up contacts, and foreseeing those that the scene has not met yet. */
#include "scene/haptics/touch.h"

#include "collision/queries.h"
#include "scene/attachment.h"

/* The nearest point is searched for again once it has moved, as the part sees it, by this share of the gap. */
static const double STALE_SHARE = 0.1;
/* Each search starts from this many of the part's tips in turn, in case another side of it has come nearer. */
enum { TIPS_TRIED = 2 };

static bool is_between(const scene_contact *contact, uint32_t tool_slot, uint32_t part, uint32_t body_slot)
{
    return contact->tool == tool_slot && contact->part == part && contact->ends[0].body == body_slot;
}

/* The place is the centre of pressure. */
static tool_touch sum_contacts(const hssbem_scene *scene, uint32_t tool_slot, uint32_t part, uint32_t body_slot)
{
    const vec3 origin = scene->tools[tool_slot]->in_world.now.position;
    tool_touch sum = {0};
    double pressure = 0;
    double sliding = 0;
    for (size_t i = 0; i < scene->touching_count; i++) {
        const scene_contact *const contact = &scene->work.solved.items[i];
        if (is_between(contact, tool_slot, part, body_slot)) {
            const double push = vec3_dot(contact->force, contact->normal);
            const vec3 arm = vec3_sub(contact->position, origin);
            pressure += push;
            sliding += contact->slides || contact->friction == 0 ? push : 0;
            sum.end = contact->ends[0];
            sum.position = vec3_add_scaled(sum.position, push, arm);
            sum.normal = vec3_add_scaled(sum.normal, push, contact->normal);
            sum.force = vec3_add(sum.force, contact->force);
            sum.couple = vec3_add(sum.couple, vec3_cross(arm, contact->force));
            sum.friction = contact->friction;
        }
    }
    /* Friction can outweigh pressures that nearly cancel, as on a shaft in a cleft. */
    if (vec3_dot(sum.normal, sum.force) <= 0) {
        sum.normal = sum.force;
    }
    sum.normal = vec3_unit(sum.normal);
    const double push = vec3_dot(sum.normal, sum.force);
    if (!(pressure > 0 && push > 0)) {
        return (tool_touch){0};
    }
    const vec3 arm = vec3_scale(1 / pressure, sum.position);
    sum.exists = true;
    sum.position = vec3_add(origin, arm);
    sum.couple = vec3_sub(sum.couple, vec3_cross(arm, sum.force));
    sum.slides = sliding > pressure / 2;
    /* The cone must admit the force that the scene found, and end at it if all slides. */
    const double drag = vec3_length(vec3_add_scaled(sum.force, -push, sum.normal)) / push;
    if (sum.friction > 0) {
        sum.friction = sliding == pressure ? drag : fmax(drag, sum.friction * pressure / push);
    }
    return sum;
}

static tool_touch nearest_miss(const hssbem_scene *scene, uint32_t tool_slot, uint32_t part, uint32_t body_slot)
{
    tool_touch nearest = {0};
    for (size_t i = scene->touching_count; i < scene->work.solved.count; i++) {
        const scene_contact *const contact = &scene->work.solved.items[i];
        if (is_between(contact, tool_slot, part, body_slot) && (!nearest.exists || contact->gap < nearest.gap)) {
            nearest = (tool_touch){.exists = true,
                                   .end = contact->ends[0],
                                   .position = contact->position,
                                   .normal = contact->normal,
                                   .gap = contact->gap};
        }
    }
    return nearest;
}

/* Takes the point of the body that is nearest to a point of the part, if it is nearer to the part than the best. */
static void search_from(const scene_body *member, const tool_part *part, vec3 start, double depth, approach *best)
{
    const surface_point found = hsb_collider_closest(&member->shell, start, fabs(best->gap) + depth);
    if (found.triangle != HSB_NONE) {
        const double gap = tool_part_measure(part, found.position).distance;
        if (gap < best->gap) {
            best->gap = gap;
            best->nearest = site_at_foot(best->nearest.body, &member->rest, &found);
        }
    }
}

/* Projects back and forth between the two, from the last answer and from the tips. */
static void search_again(const scene_body *member, const tool_part *part, approach *last)
{
    const tool_shape *const shape = part->shape;
    const vec3 before = site_position(member, &last->nearest);
    const shape_distance seen = tool_part_measure(part, before);
    last->gap = seen.distance;
    search_from(member, part, vec3_add_scaled(before, -seen.distance, seen.normal), 0, last);
    for (size_t k = 0; k < size_min(TIPS_TRIED, shape->tip_count); k++) {
        const vec3 tip = shape->tips[last->next_tip++ % shape->tip_count];
        search_from(member, part, pose_apply(part_pose(part, SAFE), tip), shape->radius, last);
    }
    last->in_part = pose_undo(part_pose(part, SAFE), site_position(member, &last->nearest));
    /* A search that is still gaining goes on in the next step. */
    last->is_known = seen.distance - last->gap < STALE_SHARE * STALE_SHARE * last->gap;
}

static tool_touch foresee(const hssbem_scene *scene, uint32_t tool_slot, uint32_t part, uint32_t body_slot,
                          approach *last)
{
    const scene_body *const member = &scene->bodies[body_slot];
    const tool_part *const piece = &scene->tools[tool_slot]->parts[part];
    if (last->nearest.weights[0] + last->nearest.weights[1] + last->nearest.weights[2] == 0) {
        last->nearest = (surface_site){.body = body_slot, .weights = {1, 0, 0}};
    }
    const vec3 in_part = pose_undo(part_pose(piece, SAFE), site_position(member, &last->nearest));
    if (!last->is_known || vec3_distance(in_part, last->in_part) > STALE_SHARE * last->gap) {
        search_again(member, piece, last);
    }
    const vec3 position = site_position(member, &last->nearest);
    const shape_distance seen = tool_part_measure(piece, position);
    return (tool_touch){.exists = seen.distance > 0,
                        .end = last->nearest,
                        .position = vec3_add_scaled(position, -seen.distance, seen.normal),
                        .normal = seen.normal,
                        .gap = seen.distance};
}

tool_touch hsb_find_touch(hssbem_scene *scene, uint32_t tool_slot, uint32_t part, uint32_t body_slot, approach *last)
{
    tool_touch found = sum_contacts(scene, tool_slot, part, body_slot);
    if (found.exists) {
        *last = (approach){.nearest = found.end};
        return found;
    }
    found = nearest_miss(scene, tool_slot, part, body_slot);
    if (!found.exists) {
        found = foresee(scene, tool_slot, part, body_slot, last);
    }
    found.friction = scene_tool_friction(scene, body_slot, tool_slot);
    found.gap = fmax(0, found.gap);
    found.slides = true;
    return found;
}
