/* The settings of a scene, and its reset. */
#include "base/status.h"
#include "scene/watch.h"

hssbem_status hssbem_scene_set_body_enabled(hssbem_scene *scene, hssbem_body *body, int is_enabled)
{
    HSB_REQUIRE(scene);
    uint32_t slot;
    HSB_TRY(hsb_scene_find_body(scene, body, &slot));
    scene->bodies[slot].is_enabled = is_enabled != 0;
    return HSSBEM_OK;
}

static hssbem_status find_tool_rule(hssbem_scene *scene, const hssbem_tool *tool, const hssbem_body *body,
                                    pair_rule **rule)
{
    uint32_t tool_slot;
    uint32_t body_slot;
    HSB_TRY(hsb_scene_find_tool(scene, tool, &tool_slot));
    HSB_TRY(hsb_scene_find_body(scene, body, &body_slot));
    *rule = &scene->bodies[body_slot].with_tools[tool_slot];
    return HSSBEM_OK;
}

/* Each of the two bodies has a copy. */
static hssbem_status find_body_rules(hssbem_scene *scene, const hssbem_body *first, const hssbem_body *second,
                                     pair_rule *rules[2])
{
    uint32_t slots[2];
    HSB_TRY(hsb_scene_find_body(scene, first, &slots[0]));
    HSB_TRY(hsb_scene_find_body(scene, second, &slots[1]));
    rules[0] = &scene->bodies[slots[0]].with_bodies[slots[1]];
    rules[1] = &scene->bodies[slots[1]].with_bodies[slots[0]];
    return HSSBEM_OK;
}

hssbem_status hssbem_scene_set_tool_collides(hssbem_scene *scene, const hssbem_tool *tool, const hssbem_body *body,
                                             int collides)
{
    HSB_REQUIRE(scene);
    pair_rule *rule;
    HSB_TRY(find_tool_rule(scene, tool, body, &rule));
    rule->is_ignored = collides == 0;
    return HSSBEM_OK;
}

hssbem_status hssbem_scene_set_bodies_collide(hssbem_scene *scene, const hssbem_body *first, const hssbem_body *second,
                                              int collide)
{
    HSB_REQUIRE(scene);
    pair_rule *rules[2];
    HSB_TRY(find_body_rules(scene, first, second, rules));
    rules[0]->is_ignored = rules[1]->is_ignored = collide == 0;
    return HSSBEM_OK;
}

hssbem_status hssbem_scene_set_tool_friction(hssbem_scene *scene, const hssbem_tool *tool, const hssbem_body *body,
                                             double friction)
{
    HSB_REQUIRE(scene);
    pair_rule *rule;
    HSB_TRY(find_tool_rule(scene, tool, body, &rule));
    HSB_TRY(hsb_check_friction(friction));
    rule->has_friction = true;
    rule->friction = friction;
    return HSSBEM_OK;
}

hssbem_status hssbem_scene_set_bodies_friction(hssbem_scene *scene, const hssbem_body *first, const hssbem_body *second,
                                               double friction)
{
    HSB_REQUIRE(scene);
    pair_rule *rules[2];
    HSB_TRY(find_body_rules(scene, first, second, rules));
    HSB_TRY(hsb_check_friction(friction));
    rules[0]->friction = rules[1]->friction = friction;
    return HSSBEM_OK;
}

hssbem_status hssbem_scene_set_budget(hssbem_scene *scene, double seconds, size_t iterations)
{
    HSB_REQUIRE(scene);
    if (!(seconds >= 0)) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the budget is %g seconds, and must be positive, or 0 for none",
                        seconds);
    }
    scene->budget_seconds = seconds;
    scene->budget_iterations = iterations;
    return HSSBEM_OK;
}

void hssbem_scene_reset(hssbem_scene *scene)
{
    if (scene == NULL) {
        return;
    }
    for (uint32_t slot = 0; slot < scene->body_slot_count; slot++) {
        scene_body *const member = &scene->bodies[slot];
        if (member->body == NULL) {
            continue;
        }
        member->has_stepped = false;
        hssbem_body_reset(member->body);
        hsb_body_finish_displacements(member->body);
        hsb_hull_restart(member->hull, member->body->answer.displacements);
        for (uint32_t other = 0; other < scene->body_slot_count; other++) {
            if (member->body_watches[other] != NULL) {
                member->body_watches[other]->has_history = false;
            }
        }
    }
    for (uint32_t slot = 0; slot < scene->tool_slot_count; slot++) {
        if (scene->tools[slot] != NULL) {
            hsb_tool_advance(scene->tools[slot], 1);
            tool_withdraw(scene->tools[slot]);
        }
    }
    scene->room.finder->count = scene->contact_count = scene->touching_count = 0;
    scene->reached = (convergence){0};
    scene->is_finished = true;
    scene->has_conflict = false;
    CALL_HOOKS(scene, reset, scene);
}
