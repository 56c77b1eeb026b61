/* Handles that take part in a scene's steps for as long as they live: ties, grasps and haptics. Any number of them
 * share one extension, and each gets the hooks of a whole extension. */
#ifndef HSB_SCENE_ATTACHMENT_H
#define HSB_SCENE_ATTACHMENT_H

#include "base/status.h"
#include "scene/scene.h"

/* The first member of such a handle, which is the state that its hooks are given. They have no `destroy`. */
typedef struct attachment {
    const scene_hooks *hooks;
    size_t link_capacity;
    uint32_t tool_slot; /* of the tool that it serves; HSB_NONE if it has none, or that has left the scene */

    hssbem_scene *scene; /* shared */
    size_t link_count;   /* in this solve */
    struct attachment *next;
    arena memory; /* holds the handle */
} attachment;

/* Makes a handle of this size as a copy of a plan, in whose attachment the first three members are set. It is
 * followed by `tail` bytes of zeros. Errors: MEMORY, CAPACITY. */
hssbem_status hsb_attachment_create(hssbem_scene *scene, const attachment *plan, size_t size, size_t tail,
                                    attachment **made);
void hsb_attachment_destroy(attachment *member);

/* The one with these hooks that serves this tool, or NULL. */
const attachment *hsb_find_attachment(const hssbem_scene *scene, const scene_hooks *hooks, uint32_t tool_slot);

static inline hssbem_status check_tool_part(const hssbem_tool *tool, size_t part)
{
    if (part >= tool->part_count) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "there is no part %zu: the tool has %zu", part, tool->part_count);
    }
    return HSSBEM_OK;
}

/* Where the end of a link on this body is now. */
static inline vec3 scene_end_position(const scene_body *member, const link_end *end)
{
    return vec3_add(link_end_mean(end, member->rest.vertices), link_end_mean(end, member->body->answer.displacements));
}

/* A link that holds in every direction: the first end's displacement is to exceed the second's by `target`. */
static inline body_link holding_link(link_end first, link_end second, vec3 target, double compliance, vec3 guess)
{
    return (body_link){.ends = {first, second},
                       .law = LINK_HOLDS,
                       .row_count = 3,
                       .directions = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                       .targets = {target.x, target.y, target.z},
                       .compliances = {compliance, compliance, compliance},
                       .forces = {guess.x, guess.y, guess.z}};
}

#endif
