/* The list of a scene's attachments. */
#include "scene/attachment.h"

#include <string.h>

const attachment *hsb_find_attachment(const hssbem_scene *scene, const scene_hooks *hooks, uint32_t tool_slot)
{
    const attachment *member = scene->attachments;
    while (member != NULL && (member->hooks != hooks || member->tool_slot != tool_slot)) {
        member = member->next;
    }
    return member;
}

/* The place in the list that points to this member, or with NULL to its end. */
static attachment **place_of(hssbem_scene *scene, const attachment *member)
{
    attachment **place = &scene->attachments;
    while (*place != member) {
        place = &(*place)->next;
    }
    return place;
}

hssbem_status hsb_attachment_create(hssbem_scene *scene, const attachment *plan, size_t size, size_t tail,
                                    attachment **made)
{
    size_t rows = plan->row_capacity;
    for (const attachment *member = scene->attachments; member != NULL; member = member->next) {
        rows += member->row_capacity;
    }
    HSB_TRY(hsb_scene_reserve_rows(scene, rows));
    arena memory = {0};
    attachment *const member = hsb_arena_allocate(&memory, 1, size + tail);
    HSB_TRY(hsb_arena_status(&memory));
    hsb_arena_commit(&memory);
    memcpy(member, plan, size);
    member->scene = hsb_scene_share(scene);
    member->serial = ++scene->attachment_serial;
    member->memory = memory;
    *place_of(scene, NULL) = member;
    *made = member;
    return HSSBEM_OK;
}

void hsb_attachment_destroy(attachment *member)
{
    *place_of(member->scene, member) = member->next;
    hsb_scene_release(member->scene);
    hsb_arena_free(&member->memory);
}
