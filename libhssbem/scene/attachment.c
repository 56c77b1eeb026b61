/* The extension that passes each of a scene's hooks on to its attachments. */
#include "scene/attachment.h"

#include <string.h>

#include "base/status.h"

typedef struct attachment_list {
    attachment *first;
    size_t spare_links; /* reserved for attachments that have gone */
    arena memory;
} attachment_list;

/* Calls one hook of every attachment that has it. */
#define PASS_ON(list, hook, ...)                                                                                       \
    for (attachment *member = ((attachment_list *)(list))->first; member != NULL; member = member->next) {             \
        if (member->hooks->hook != NULL) {                                                                             \
            member->hooks->hook(member, __VA_ARGS__);                                                                  \
        }                                                                                                              \
    }

static void begin_step(void *state, hssbem_scene *scene)
{
    PASS_ON(state, begin_step, scene)
}

static void add_links(void *state, hssbem_scene *scene)
{
    for (attachment *member = ((attachment_list *)state)->first; member != NULL; member = member->next) {
        const size_t before = scene->link_count;
        if (member->link_capacity > 0) {
            member->hooks->add_links(member, scene);
        }
        member->link_count = scene->link_count - before;
    }
}

static void read_links(void *state, hssbem_scene *scene, size_t count, const body_link *links)
{
    (void)count;
    for (attachment *member = ((attachment_list *)state)->first; member != NULL; member = member->next) {
        if (member->link_count > 0) {
            member->hooks->read_links(member, scene, member->link_count, links);
            links += member->link_count;
        }
    }
}

static void end_step(void *state, hssbem_scene *scene)
{
    PASS_ON(state, end_step, scene)
}

static void publish(void *state, hssbem_scene *scene)
{
    PASS_ON(state, publish, scene)
}

static void remove_body(void *state, hssbem_scene *scene, uint32_t slot)
{
    PASS_ON(state, remove_body, scene, slot)
}

static void remove_tool(void *state, hssbem_scene *scene, uint32_t slot)
{
    PASS_ON(state, remove_tool, scene, slot)
    for (attachment *member = ((attachment_list *)state)->first; member != NULL; member = member->next) {
        member->tool_slot = member->tool_slot == slot ? HSB_NONE : member->tool_slot;
    }
}

static void reset(void *state, hssbem_scene *scene)
{
    PASS_ON(state, reset, scene)
}

/* Every attachment has gone by now, since each keeps the scene alive. */
static void destroy(void *state, hssbem_scene *scene)
{
    (void)scene;
    hsb_arena_free(&((attachment_list *)state)->memory);
}

static const scene_hooks HOOKS = {.begin_step = begin_step,
                                  .add_links = add_links,
                                  .read_links = read_links,
                                  .end_step = end_step,
                                  .publish = publish,
                                  .remove_body = remove_body,
                                  .remove_tool = remove_tool,
                                  .reset = reset,
                                  .destroy = destroy};

const attachment *hsb_find_attachment(const hssbem_scene *scene, const scene_hooks *hooks, uint32_t tool_slot)
{
    const attachment_list *const list = hsb_scene_extension(scene, &HOOKS);
    const attachment *member = list != NULL ? list->first : NULL;
    while (member != NULL && (member->hooks != hooks || member->tool_slot != tool_slot)) {
        member = member->next;
    }
    return member;
}

/* The place in the list that points to this member, or with NULL to its end. */
static attachment **place_of(attachment_list *list, const attachment *member)
{
    attachment **place = &list->first;
    while (*place != member) {
        place = &(*place)->next;
    }
    return place;
}

static hssbem_status find_list(hssbem_scene *scene, attachment_list **list)
{
    *list = hsb_scene_extension(scene, &HOOKS);
    if (*list == NULL) {
        arena memory = {0};
        *list = HSB_ALLOCATE(&memory, 1, attachment_list);
        HSB_TRY(hsb_arena_status(&memory));
        (*list)->memory = memory;
        hsb_scene_attach(scene, &HOOKS, *list);
    }
    return HSSBEM_OK;
}

hssbem_status hsb_attachment_create(hssbem_scene *scene, const attachment *plan, size_t size, size_t tail,
                                    attachment **made)
{
    attachment_list *list;
    HSB_TRY(find_list(scene, &list));
    if (plan->link_capacity > list->spare_links) {
        HSB_TRY(hsb_scene_reserve_links(scene, plan->link_capacity - list->spare_links));
        list->spare_links = plan->link_capacity;
    }
    arena memory = {0};
    attachment *const member = hsb_arena_allocate(&memory, 1, size + tail);
    HSB_TRY(hsb_arena_status(&memory));
    hsb_arena_commit(&memory);
    memcpy(member, plan, size);
    member->scene = hsb_scene_share(scene);
    member->memory = memory;
    list->spare_links -= plan->link_capacity;
    *place_of(list, NULL) = member;
    *made = member;
    return HSSBEM_OK;
}

void hsb_attachment_destroy(attachment *member)
{
    attachment_list *const list = hsb_scene_extension(member->scene, &HOOKS);
    *place_of(list, member) = member->next;
    list->spare_links += member->link_capacity;
    hssbem_scene_destroy(member->scene);
    hsb_arena_free(&member->memory);
}
