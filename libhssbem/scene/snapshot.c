/* Saving and restoring a scene, as an image of its arenas and of its members'. A field that is added to any of them is
 * saved with the rest. Only what belongs to the host or to another thread must be named, to be left out. */
#include "hssbem/snapshot.h"

#include "base/system/traps.h"
#include "body/image.h"
#include "scene/attachment.h"

/* The scene has two arenas of its own, and one for each body besides that body's. */
enum { MAX_MEMBER_ARENAS = 2 + (1 + BODY_ARENA_COUNT) * MAX_BODIES + MAX_TOOLS };

typedef struct member_arenas {
    size_t count;
    const arena *items[MAX_MEMBER_ARENAS];
} member_arenas;

struct hssbem_snapshot {
    hssbem_scene *scene;
    memory_image image;
    size_t stamp_count;
    arena_stamp *stamps; /* Those of the members' arenas come first, and then one for each attachment. */
    arena memory;
};

static member_arenas list_member_arenas(const hssbem_scene *scene)
{
    member_arenas all = {2, {&scene->memory, &scene->work.memory}};
    for (const scene_body *member = scene->bodies; member < scene->bodies + scene->body_slot_count; member++) {
        if (member->body != NULL) {
            all.items[all.count++] = &member->memory;
            hsb_body_list_arenas(member->body, all.items + all.count);
            all.count += BODY_ARENA_COUNT;
        }
    }
    for (uint32_t slot = 0; slot < scene->tool_slot_count; slot++) {
        if (scene->tools[slot] != NULL) {
            all.items[all.count++] = &scene->tools[slot]->memory;
        }
    }
    return all;
}

static size_t attachment_count(const hssbem_scene *scene)
{
    size_t count = 0;
    for (const attachment *member = scene->attachments; member != NULL; member = member->next) {
        count++;
    }
    return count;
}

static void add_arena(hssbem_snapshot *snapshot, const arena *source)
{
    snapshot->stamps[snapshot->stamp_count++] = hsb_arena_stamp(source);
    hsb_image_add(&snapshot->image, source, &snapshot->memory);
}

static void leave_out_foreign(const hssbem_scene *scene, memory_image *image, arena *owner)
{
    hsb_image_leave_out(image, scene->references, sizeof *scene->references, owner);
    for (uint32_t slot = 0; slot < scene->body_slot_count; slot++) {
        if (scene->bodies[slot].body != NULL) {
            hsb_body_leave_out_foreign(scene->bodies[slot].body, image, owner);
        }
    }
    for (uint32_t slot = 0; slot < scene->tool_slot_count; slot++) {
        const hssbem_tool *const tool = scene->tools[slot];
        if (tool != NULL) {
            hsb_image_leave_out(image, tool->references, sizeof *tool->references, owner);
            hsb_image_leave_out(image, (const void *)&tool->user_data, sizeof tool->user_data, owner);
        }
    }
    for (const attachment *member = scene->attachments; member != NULL; member = member->next) {
        const scene_hooks *const hooks = member->hooks;
        hsb_image_leave_out(image, (const char *)member + hooks->shared_offset, hooks->shared_size, owner);
    }
}

static hssbem_status plan_image(hssbem_snapshot *snapshot)
{
    const hssbem_scene *const scene = snapshot->scene;
    const member_arenas members = list_member_arenas(scene);
    snapshot->stamps = HSB_ALLOCATE(&snapshot->memory, members.count + attachment_count(scene), arena_stamp);
    HSB_TRY(hsb_arena_status(&snapshot->memory));
    for (size_t i = 0; i < members.count; i++) {
        add_arena(snapshot, members.items[i]);
    }
    for (const attachment *member = scene->attachments; member != NULL; member = member->next) {
        add_arena(snapshot, &member->memory);
    }
    leave_out_foreign(scene, &snapshot->image, &snapshot->memory);
    hsb_image_allocate(&snapshot->image, &snapshot->memory);
    return hsb_arena_status(&snapshot->memory);
}

hssbem_status hssbem_snapshot_create(hssbem_scene *scene, hssbem_snapshot **snapshot)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(scene);
    HSB_REQUIRE(snapshot);
    arena memory = {0};
    hssbem_snapshot *const made = HSB_ALLOCATE(&memory, 1, hssbem_snapshot);
    HSB_TRY(hsb_arena_status(&memory));
    *made = (hssbem_snapshot){.scene = hsb_scene_share(scene), .memory = memory};
    const hssbem_status status = plan_image(made);
    if (status != HSSBEM_OK) {
        hssbem_snapshot_destroy(made);
        return status;
    }
    hsb_image_save(&made->image);
    *snapshot = made;
    return HSSBEM_OK;
}

void hssbem_snapshot_destroy(hssbem_snapshot *snapshot)
{
    if (snapshot != NULL) {
        hsb_scene_release(snapshot->scene);
        hsb_arena_free(&snapshot->memory);
    }
}

static hssbem_status check_unchanged(const hssbem_snapshot *snapshot)
{
    const hssbem_scene *const scene = snapshot->scene;
    const member_arenas members = list_member_arenas(scene);
    bool is_same = members.count + attachment_count(scene) == snapshot->stamp_count;
    const arena_stamp *stamp = snapshot->stamps;
    for (size_t i = 0; is_same && i < members.count; i++) {
        is_same = arena_has_stamp(members.items[i], *stamp++);
    }
    for (const attachment *member = scene->attachments; is_same && member != NULL; member = member->next) {
        is_same = arena_has_stamp(&member->memory, *stamp++);
    }
    if (!is_same) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT,
                        "the scene's members or capacities have changed since the snapshot was made, or a body has "
                        "taken a cut model: add and reserve everything first, or make a new snapshot");
    }
    return HSSBEM_OK;
}

hssbem_status hssbem_snapshot_save(hssbem_snapshot *snapshot)
{
    HSB_REQUIRE(snapshot);
    HSB_TRY(check_unchanged(snapshot));
    hsb_image_save(&snapshot->image);
    return HSSBEM_OK;
}

hssbem_status hssbem_snapshot_restore(const hssbem_snapshot *snapshot)
{
    HSB_REQUIRE(snapshot);
    HSB_TRY(check_unchanged(snapshot));
    hsb_image_restore(&snapshot->image);
    return HSSBEM_OK;
}

size_t hssbem_snapshot_byte_count(const hssbem_snapshot *snapshot)
{
    return snapshot != NULL ? snapshot->memory.byte_count : 0;
}
