/* The settings of a scene, and its reset. */
#include "base/status.h"
#include "base/system/traps.h"
#include "scene/attachment.h"

hssbem_status hssbem_scene_set_body_enabled(hssbem_scene *scene, hssbem_body *body, int is_enabled)
{
    HSB_REQUIRE(scene);
    uint32_t slot;
    HSB_TRY(hsb_scene_find_body(scene, body, &slot));
    scene->bodies[slot].is_enabled = is_enabled != 0;
    return HSSBEM_OK;
}

hssbem_status hssbem_scene_get_body_enabled(const hssbem_scene *scene, const hssbem_body *body, int *is_enabled)
{
    HSB_REQUIRE(scene);
    HSB_REQUIRE(is_enabled);
    uint32_t slot;
    HSB_TRY(hsb_scene_find_body(scene, body, &slot));
    *is_enabled = scene->bodies[slot].is_enabled;
    return HSSBEM_OK;
}

/* The body's slot comes first, and then the tool's. */
static hssbem_status find_tool_pair(const hssbem_scene *scene, const hssbem_tool *tool, const hssbem_body *body,
                                    uint32_t slots[2])
{
    HSB_TRY(hsb_scene_find_tool(scene, tool, &slots[1]));
    return hsb_scene_find_body(scene, body, &slots[0]);
}

static hssbem_status find_body_pair(const hssbem_scene *scene, const hssbem_body *first, const hssbem_body *second,
                                    uint32_t slots[2])
{
    HSB_TRY(hsb_scene_find_body(scene, first, &slots[0]));
    return hsb_scene_find_body(scene, second, &slots[1]);
}

hssbem_status hssbem_scene_set_tool_collides(hssbem_scene *scene, const hssbem_tool *tool, const hssbem_body *body,
                                             int collides)
{
    HSB_REQUIRE(scene);
    uint32_t slots[2];
    HSB_TRY(find_tool_pair(scene, tool, body, slots));
    scene->bodies[slots[0]].with_tools[slots[1]].is_ignored = collides == 0;
    return HSSBEM_OK;
}

hssbem_status hssbem_scene_get_tool_collides(const hssbem_scene *scene, const hssbem_tool *tool,
                                             const hssbem_body *body, int *collides)
{
    HSB_REQUIRE(scene);
    HSB_REQUIRE(collides);
    uint32_t slots[2];
    HSB_TRY(find_tool_pair(scene, tool, body, slots));
    *collides = !scene->bodies[slots[0]].with_tools[slots[1]].is_ignored;
    return HSSBEM_OK;
}

hssbem_status hssbem_scene_set_bodies_collide(hssbem_scene *scene, const hssbem_body *first, const hssbem_body *second,
                                              int collide)
{
    HSB_REQUIRE(scene);
    uint32_t slots[2];
    HSB_TRY(find_body_pair(scene, first, second, slots));
    for (size_t k = 0; k < 2; k++) { /* Each of the two has a copy. */
        scene->bodies[slots[k]].with_bodies[slots[1 - k]].is_ignored = collide == 0;
    }
    return HSSBEM_OK;
}

hssbem_status hssbem_scene_get_bodies_collide(const hssbem_scene *scene, const hssbem_body *first,
                                              const hssbem_body *second, int *collide)
{
    HSB_REQUIRE(scene);
    HSB_REQUIRE(collide);
    uint32_t slots[2];
    HSB_TRY(find_body_pair(scene, first, second, slots));
    *collide = !scene->bodies[slots[0]].with_bodies[slots[1]].is_ignored;
    return HSSBEM_OK;
}

hssbem_status hssbem_scene_set_tool_friction(hssbem_scene *scene, const hssbem_tool *tool, const hssbem_body *body,
                                             double friction)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(scene);
    uint32_t slots[2];
    HSB_TRY(find_tool_pair(scene, tool, body, slots));
    HSB_TRY(hsb_check_friction(friction));
    pair_rule *const rule = &scene->bodies[slots[0]].with_tools[slots[1]];
    rule->has_friction = true;
    rule->friction = friction;
    return HSSBEM_OK;
}

hssbem_status hssbem_scene_get_tool_friction(const hssbem_scene *scene, const hssbem_tool *tool,
                                             const hssbem_body *body, double *friction)
{
    HSB_REQUIRE(scene);
    HSB_REQUIRE(friction);
    uint32_t slots[2];
    HSB_TRY(find_tool_pair(scene, tool, body, slots));
    *friction = scene_tool_friction(scene, slots[0], slots[1]);
    return HSSBEM_OK;
}

hssbem_status hssbem_scene_set_bodies_friction(hssbem_scene *scene, const hssbem_body *first, const hssbem_body *second,
                                               double friction)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(scene);
    uint32_t slots[2];
    HSB_TRY(find_body_pair(scene, first, second, slots));
    HSB_TRY(hsb_check_friction(friction));
    for (size_t k = 0; k < 2; k++) {
        scene->bodies[slots[k]].with_bodies[slots[1 - k]].friction = friction;
    }
    return HSSBEM_OK;
}

hssbem_status hssbem_scene_get_bodies_friction(const hssbem_scene *scene, const hssbem_body *first,
                                               const hssbem_body *second, double *friction)
{
    HSB_REQUIRE(scene);
    HSB_REQUIRE(friction);
    uint32_t slots[2];
    HSB_TRY(find_body_pair(scene, first, second, slots));
    *friction = scene->bodies[slots[0]].with_bodies[slots[1]].friction;
    return HSSBEM_OK;
}

hssbem_status hssbem_scene_set_budget(hssbem_scene *scene, double seconds, size_t iterations)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(scene);
    if (!(seconds >= 0)) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the budget is %g seconds, and must be positive, or 0 for none",
                        seconds);
    }
    scene->budget_seconds = seconds;
    scene->budget_iterations = iterations;
    return HSSBEM_OK;
}

hssbem_status hssbem_scene_get_budget(const hssbem_scene *scene, double *seconds, size_t *iterations)
{
    HSB_REQUIRE(scene);
    if (seconds != NULL) {
        *seconds = scene->budget_seconds;
    }
    if (iterations != NULL) {
        *iterations = scene->budget_iterations;
    }
    return HSSBEM_OK;
}

void hssbem_scene_reset(hssbem_scene *scene)
{
    HSB_MASK_TRAPS;
    if (scene == NULL) {
        return;
    }
    for (uint32_t slot = 0; slot < scene->body_slot_count; slot++) {
        scene_body *const member = &scene->bodies[slot];
        if (member->body == NULL) {
            continue;
        }
        member->has_stepped = false;
        hssbem_body_restart(member->body);
        member->is_placed = false;
    }
    for (uint32_t slot = 0; slot < scene->tool_slot_count; slot++) {
        if (scene->tools[slot] != NULL) {
            hsb_tool_jump(scene->tools[slot]);
            tool_withdraw(scene->tools[slot]);
        }
    }
    scene->work.solved.count = scene->touching_count = 0;
    hsb_rows_forget(&scene->work.rows);
    scene->reached = convergence_exact();
    scene->is_finished = true;
    scene->steps_to_rest = scene->hit_count = 0;
    scene->latch_seconds = scene->next_piece = 0;
    scene->is_jammed = false;
    scene->is_arranged = false;
    CALL_HOOKS(scene, reset, scene);
}
