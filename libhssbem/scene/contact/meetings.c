/* Keeping the world's lists in step with the scene's members and settings. */
#include "scene/contact/meetings.h"

#include "scene/contact/parting.h"

/* What does not meet for a step may cross meanwhile. */
static void drop_lapsed_pairs(hssbem_scene *scene)
{
    for (uint32_t body = 0; body < scene->body_slot_count; body++) {
        scene_body *const member = &scene->bodies[body];
        for (uint32_t other = body; other < scene->body_slot_count; other++) {
            member->with_bodies[other].is_apart &= scene_meets_body(scene, body, other);
        }
        for (uint32_t tool = 0; tool < scene->tool_slot_count; tool++) {
            member->with_tools[tool].is_apart &= scene_meets_tool(scene, body, tool) && !scene->tools[tool]->has_jumped;
        }
    }
}

/* Lists are made over the last ones, and any difference is noted. */
static void list_collider(world *space, size_t *count, collider *listed, bool *differs)
{
    *differs |= *count >= space->collider_count || space->colliders[*count] != listed;
    space->colliders[(*count)++] = listed;
}

static void list_meeting(world *space, size_t *count, meeting met, bool *differs)
{
    *differs |= *count >= space->meeting_count || memcmp(&space->meetings[*count], &met, sizeof met) != 0;
    space->meetings[(*count)++] = met;
}

static bool list_members(hssbem_scene *scene)
{
    world *const space = &scene->work.space;
    size_t colliders = 0;
    size_t meetings = 0;
    bool differs = false;
    scene->is_tangled = false;
    for (uint32_t body = 0; body < scene->body_slot_count; body++) {
        scene_body *const member = &scene->bodies[body];
        if (scene_body_is_on(member)) {
            list_collider(space, &colliders, &member->shell, &differs);
        }
        for (uint32_t other = body; other < scene->body_slot_count; other++) {
            scene->is_tangled |= member->with_bodies[other].is_apart != scene_meets_body(scene, body, other);
            if (member->with_bodies[other].is_apart) {
                list_meeting(space, &meetings, (meeting){{&member->shell, &scene->bodies[other].shell}}, &differs);
            }
        }
        for (uint32_t tool = 0; tool < scene->tool_slot_count; tool++) {
            scene->is_tangled |= member->with_tools[tool].is_apart != scene_meets_tool(scene, body, tool);
            for (size_t k = 0; member->with_tools[tool].is_apart && k < scene->tools[tool]->part_count; k++) {
                if (!part_is_sunk(&member->with_tools[tool], k)) {
                    list_meeting(space, &meetings, (meeting){{&member->shell, &scene->tools[tool]->parts[k].shell}},
                                 &differs);
                }
            }
        }
    }
    for (uint32_t slot = 0; slot < scene->tool_slot_count; slot++) {
        hssbem_tool *const tool = scene->tools[slot];
        for (size_t k = 0; scene_tool_is_on(scene, slot) && k <= tool->part_count; k++) {
            list_collider(space, &colliders, k < tool->part_count ? &tool->parts[k].shell : &tool->carrier, &differs);
        }
    }
    differs |= colliders != space->collider_count || meetings != space->meeting_count;
    space->collider_count = colliders;
    space->meeting_count = meetings;
    return differs;
}

/* A tool takes its margin from the finest body. */
static void place_tools(hssbem_scene *scene)
{
    double span = HUGE_VAL;
    for (uint32_t body = 0; body < scene->body_slot_count; body++) {
        span = scene->bodies[body].body != NULL ? fmin(span, scene->bodies[body].shape.mesh.mean_span) : span;
    }
    for (uint32_t slot = 0; slot < scene->tool_slot_count; slot++) {
        hssbem_tool *const tool = scene->tools[slot];
        if (scene_tool_is_on(scene, slot) && (tool->has_jumped || !scene->is_arranged)) {
            for (uint32_t k = 0; k < tool->part_count; k++) {
                tool->parts[k].shell.span = isfinite(span) ? span : 0;
                tool->parts[k].shell.number = part_collider_number(slot, k);
                tool->parts[k].shell.is_bounded = false;
                hsb_collider_bound(&tool->parts[k].shell, 1);
            }
            scene->is_arranged = false;
        }
    }
}

bool hsb_arrange_meetings(hssbem_scene *scene)
{
    scene->is_parting = false;
    drop_lapsed_pairs(scene);
    place_tools(scene);
    hsb_part_overlaps(scene);
    const bool has_changed = list_members(scene) || !scene->is_arranged;
    if (has_changed) {
        hsb_world_forget(&scene->work.space);
    }
    scene->is_arranged = true;
    return has_changed;
}
