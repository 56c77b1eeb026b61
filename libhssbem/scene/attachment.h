/* Attachments are the handles that take part in a scene's steps for as long as they live: ties, grasps and haptics. */
#ifndef HSB_SCENE_ATTACHMENT_H
#define HSB_SCENE_ATTACHMENT_H

#include "base/status.h"
#include "scene/scene.h"

/* What an attachment does at each stage, given its own handle. Any may be NULL, and all are frame-safe. */
typedef struct scene_hooks {
    /* Once in a step, before the tools move. */
    void (*begin_step)(void *state, hssbem_scene *scene);
    /* Before each of a step's solves, with the tools where that solve has them. It calls hsb_scene_add_row. */
    void (*add_rows)(void *state, hssbem_scene *scene);
    /* After each solve, with the rows that it added, in their order. */
    void (*read_rows)(void *state, size_t count, const constraint_row *rows);
    /* Once in a step, when the bodies and the contacts are final: the time to add forces to tools, and to break. */
    void (*end_step)(void *state, hssbem_scene *scene);
    /* After every attachment's end_step. */
    void (*publish)(void *state, hssbem_scene *scene);
    /* Just before the slot is freed. */
    void (*remove_body)(void *state, hssbem_scene *scene, uint32_t slot);
    void (*remove_tool)(void *state, hssbem_scene *scene, uint32_t slot);
    /* After the body in a slot has taken a cut model, whose points have other numbers. */
    void (*take_cut)(void *state, hssbem_scene *scene, uint32_t slot, const model_transfer *transfer);
    /* After the bodies have been restarted. */
    void (*reset)(void *state, hssbem_scene *scene);

    /* Other threads use these bytes of the handle, so a snapshot leaves them alone. */
    size_t shared_offset;
    size_t shared_size;
} scene_hooks;

/* This is the first member of each such handle. */
typedef struct attachment {
    const scene_hooks *hooks;
    size_t row_capacity;
    uint32_t tool_slot; /* It is HSB_NONE if the attachment serves no tool, or that has left the scene. */

    hssbem_scene *scene; /* The attachment keeps it alive. */
    uint32_t serial;
    size_t first_row; /* These two count the rows that it added to this solve. */
    size_t row_count;
    struct attachment *next;
    arena memory; /* It holds the handle. */
} attachment;

/* Calls one hook of each attachment that has it, with its handle and these arguments. */
#define CALL_HOOKS(scene, hook, ...)                                                                                   \
    for (attachment *each_ = (scene)->attachments; each_ != NULL; each_ = each_->next) {                               \
        if (each_->hooks->hook != NULL) {                                                                              \
            each_->hooks->hook(each_, __VA_ARGS__);                                                                    \
        }                                                                                                              \
    }

/* The key of an attachment's row. No contact's has the top bit set. */
static inline uint64_t attachment_key(const attachment *member, size_t number)
{
    return UINT64_C(1) << 63 | (uint64_t)member->serial << 32 | number;
}

/* Makes a handle of this size as a copy of a plan, in whose attachment the first three members are set. It is
 * followed by `tail` bytes of zeros. Errors: MEMORY, CAPACITY. */
hssbem_status hsb_attachment_create(hssbem_scene *scene, const attachment *plan, size_t size, size_t tail,
                                    attachment **made);
void hsb_attachment_destroy(attachment *member);

/* The one with these hooks that serves this tool, or NULL. */
const attachment *hsb_find_attachment(const hssbem_scene *scene, const scene_hooks *hooks, uint32_t tool_slot);

/* Where a site on this body is now. */
static inline vec3 site_position(const scene_body *member, const surface_site *end)
{
    return vec3_add(site_mean(end, member->rest.vertices), site_mean(end, member->solution->displacements));
}

#endif
