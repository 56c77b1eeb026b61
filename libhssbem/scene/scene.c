/* The life of a scene, and of its members. */
#include "scene/scene.h"

#include "base/status.h"
#include "scene/watch.h"

enum {
    MAX_LINKS = 1000000, /* hundreds of times what a step can solve */
    SPARE_CONTACTS = 64  /* in the default room, for edges and tips on a small body */
};

static hssbem_status fill_room(const hssbem_scene *scene, scene_room *room)
{
    hssbem_body *bodies[MAX_BODIES];
    size_t body_count = 0;
    for (uint32_t slot = 0; slot < scene->body_slot_count; slot++) {
        bodies[body_count] = scene->bodies[slot].body;
        body_count += bodies[body_count] != NULL;
    }
    const size_t link_capacity = room->contact_capacity + room->extra_capacity;
    room->links = HSB_ALLOCATE(&room->memory, link_capacity, body_link);
    HSB_TRY(hsb_contacts_create(room->contact_capacity, scene->room.finder, &room->memory, &room->finder));
    room->contacts = room->finder->old;
    HSB_TRY(hsb_joint_create(body_count, bodies, link_capacity, &room->memory, &room->solver));
    hsb_arena_commit(&room->memory);
    return HSSBEM_OK;
}

/* Makes the room anew for the present bodies. */
static hssbem_status make_room(hssbem_scene *scene, size_t asked_contacts, size_t extra_capacity)
{
    scene_room room = {.contact_capacity = asked_contacts > 0 ? asked_contacts : SPARE_CONTACTS,
                       .extra_capacity = extra_capacity};
    for (uint32_t slot = 0; slot < scene->body_slot_count && asked_contacts == 0; slot++) {
        room.contact_capacity += scene->bodies[slot].rest.vertex_count;
    }
    if (room.contact_capacity > MAX_LINKS || extra_capacity > MAX_LINKS) {
        return HSB_FAIL(HSSBEM_ERROR_CAPACITY, "room for %zu contacts and %zu ties is past the limit of %d of each",
                        room.contact_capacity, extra_capacity, MAX_LINKS);
    }
    const hssbem_status status = fill_room(scene, &room);
    if (status != HSSBEM_OK) {
        hsb_arena_free(&room.memory);
        return status;
    }
    hsb_arena_free(&scene->room.memory);
    scene->room = room;
    scene->asked_contacts = asked_contacts;
    scene->contact_count = size_min(scene->contact_count, room.contact_capacity);
    scene->touching_count = size_min(scene->touching_count, room.contact_capacity);
    return HSSBEM_OK;
}

hssbem_status hssbem_scene_reserve_contacts(hssbem_scene *scene, size_t count)
{
    HSB_REQUIRE(scene);
    return make_room(scene, count, scene->room.extra_capacity);
}

hssbem_status hsb_scene_reserve_links(hssbem_scene *scene, size_t more)
{
    return make_room(scene, scene->asked_contacts, scene->room.extra_capacity + size_min(more, MAX_LINKS + 1));
}

hssbem_status hssbem_scene_create(hssbem_scene **scene)
{
    HSB_REQUIRE(scene);
    arena memory = {0};
    hssbem_scene *const made = HSB_ALLOCATE(&memory, 1, hssbem_scene);
    reference_count *const references = HSB_ALLOCATE(&memory, 1, reference_count);
    hssbem_status status = hsb_arena_status(&memory);
    status = status == HSSBEM_OK ? make_room(made, 0, 0) : status;
    if (status != HSSBEM_OK) {
        hsb_arena_free(&memory);
        return status;
    }
    hsb_arena_commit(&memory);
    references->handle = made;
    made->references = references;
    made->is_finished = true;
    made->memory = memory;
    *scene = made;
    return HSSBEM_OK;
}

hssbem_scene *hsb_scene_share(const hssbem_scene *scene)
{
    return hsb_reference_add(scene->references);
}

/* Either slot may be HSB_NONE. */
static void drop_reported_contacts(hssbem_scene *scene, uint32_t body, uint32_t tool)
{
    size_t kept = 0;
    scene->touching_count = 0;
    for (size_t i = 0; i < scene->contact_count; i++) {
        const scene_contact *const contact = &scene->room.contacts[i];
        if (body != HSB_NONE ? contact->ends[0].body != body && contact->ends[1].body != body : contact->tool != tool) {
            scene->touching_count += contact_touches(contact);
            scene->room.contacts[kept++] = *contact;
        }
    }
    scene->contact_count = kept;
}

static void free_body_slot(hssbem_scene *scene, uint32_t slot)
{
    scene_body *const member = &scene->bodies[slot];
    for (uint32_t other = 0; other < scene->body_slot_count; other++) {
        hsb_body_watch_destroy(&member->body_watches[other]);
        hsb_body_watch_destroy(&scene->bodies[other].body_watches[slot]);
        scene->bodies[other].with_bodies[slot] = (pair_rule){0};
    }
    for (uint32_t tool = 0; tool < scene->tool_slot_count; tool++) {
        hsb_tool_watch_destroy(&member->tool_watches[tool]);
    }
    hssbem_body_destroy(member->body);
    hsb_arena_free(&member->memory);
    *member = (scene_body){0};
}

static void free_tool_slot(hssbem_scene *scene, uint32_t slot)
{
    for (uint32_t body = 0; body < scene->body_slot_count; body++) {
        hsb_tool_watch_destroy(&scene->bodies[body].tool_watches[slot]);
        scene->bodies[body].with_tools[slot] = (pair_rule){0};
    }
    if (scene->tools[slot] != NULL) {
        tool_withdraw(scene->tools[slot]);
        scene->tools[slot]->is_in_scene = false;
        hssbem_tool_destroy(scene->tools[slot]);
        scene->tools[slot] = NULL;
    }
}

void hssbem_scene_destroy(hssbem_scene *scene)
{
    if (scene == NULL || !hsb_reference_remove(scene->references)) {
        return;
    }
    CALL_HOOKS(scene, destroy, scene);
    for (uint32_t slot = 0; slot < scene->tool_slot_count; slot++) {
        free_tool_slot(scene, slot);
    }
    for (uint32_t slot = 0; slot < scene->body_slot_count; slot++) {
        free_body_slot(scene, slot);
    }
    hsb_arena_free(&scene->room.memory);
    hsb_arena_free(&scene->memory);
}

/* These return the first slot that holds a handle, or that is free if it is NULL, and else the number of slots. */
static uint32_t body_slot(const hssbem_scene *scene, const hssbem_body *body)
{
    uint32_t slot = 0;
    while (slot < MAX_BODIES && scene->bodies[slot].body != body) {
        slot++;
    }
    return slot;
}

static uint32_t tool_slot(const hssbem_scene *scene, const hssbem_tool *tool)
{
    uint32_t slot = 0;
    while (slot < MAX_TOOLS && scene->tools[slot] != tool) {
        slot++;
    }
    return slot;
}

hssbem_status hsb_scene_find_body(const hssbem_scene *scene, const hssbem_body *body, uint32_t *slot)
{
    *slot = body_slot(scene, body);
    if (body == NULL || *slot == MAX_BODIES) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the body is %s",
                        body == NULL ? "NULL" : "not in the scene: add it with hssbem_scene_add_body");
    }
    return HSSBEM_OK;
}

hssbem_status hsb_scene_find_tool(const hssbem_scene *scene, const hssbem_tool *tool, uint32_t *slot)
{
    *slot = tool_slot(scene, tool);
    if (tool == NULL || *slot == MAX_TOOLS) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the tool is %s",
                        tool == NULL ? "NULL" : "not in the scene: add it with hssbem_scene_add_tool");
    }
    return HSSBEM_OK;
}

static hssbem_status fill_body_slot(hssbem_scene *scene, uint32_t slot)
{
    scene_body *const member = &scene->bodies[slot];
    const hssbem_model *const model = member->body->model;
    member->excused_tools = HSB_ALLOCATE(&member->memory, model->point_count, uint32_t);
    member->excused_bodies = HSB_ALLOCATE(&member->memory, model->point_count, uint32_t);
    HSB_TRY(hsb_hull_create(model, &member->memory, &member->hull));
    hsb_arena_commit(&member->memory);
    member->rest = member->hull->rest;
    for (uint32_t tool = 0; tool < scene->tool_slot_count; tool++) {
        if (scene->tools[tool] != NULL) {
            HSB_TRY(hsb_tool_watch_create(member->hull, scene->tools[tool], &member->tool_watches[tool]));
        }
    }
    for (uint32_t other = 0; other < scene->body_slot_count; other++) {
        if (other != slot && scene->bodies[other].body != NULL) {
            HSB_TRY(hsb_body_watch_create(member->hull, &member->body_watches[other]));
            HSB_TRY(hsb_body_watch_create(scene->bodies[other].hull, &scene->bodies[other].body_watches[slot]));
        }
    }
    if (model->part_count > 1) {
        HSB_TRY(hsb_body_watch_create(member->hull, &member->body_watches[slot]));
    }
    return make_room(scene, scene->asked_contacts, scene->room.extra_capacity);
}

hssbem_status hssbem_scene_add_body(hssbem_scene *scene, hssbem_body *body)
{
    HSB_REQUIRE(scene);
    HSB_REQUIRE(body);
    HSB_TRY(hsb_body_require_rows(body, "a scene"));
    if (body_slot(scene, body) < MAX_BODIES) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the body is in the scene already");
    }
    const uint32_t slot = body_slot(scene, NULL);
    if (slot == MAX_BODIES) {
        return HSB_FAIL(HSSBEM_ERROR_CAPACITY, "a scene holds at most %d bodies", MAX_BODIES);
    }
    scene->body_slot_count += slot == scene->body_slot_count;
    scene->bodies[slot] = (scene_body){.body = hsb_body_share(body), .is_enabled = true};
    const hssbem_status status = fill_body_slot(scene, slot);
    if (status != HSSBEM_OK) {
        free_body_slot(scene, slot);
    }
    return status;
}

hssbem_status hssbem_scene_add_tool(hssbem_scene *scene, hssbem_tool *tool)
{
    HSB_REQUIRE(scene);
    HSB_REQUIRE(tool);
    if (tool->is_in_scene) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the tool is in a scene already");
    }
    const uint32_t slot = tool_slot(scene, NULL);
    if (slot == MAX_TOOLS) {
        return HSB_FAIL(HSSBEM_ERROR_CAPACITY, "a scene holds at most %d tools: join some into an instrument",
                        MAX_TOOLS);
    }
    for (uint32_t body = 0; body < scene->body_slot_count; body++) {
        scene_body *const member = &scene->bodies[body];
        const hssbem_status status =
            member->body != NULL ? hsb_tool_watch_create(member->hull, tool, &member->tool_watches[slot]) : HSSBEM_OK;
        if (status != HSSBEM_OK) {
            free_tool_slot(scene, slot);
            return status;
        }
    }
    scene->tool_slot_count += slot == scene->tool_slot_count;
    scene->tools[slot] = hsb_tool_share(tool);
    tool->is_in_scene = true;
    return HSSBEM_OK;
}

hssbem_status hssbem_scene_remove_body(hssbem_scene *scene, hssbem_body *body)
{
    HSB_REQUIRE(scene);
    uint32_t slot;
    HSB_TRY(hsb_scene_find_body(scene, body, &slot));
    CALL_HOOKS(scene, remove_body, scene, slot);
    drop_reported_contacts(scene, slot, HSB_NONE);
    free_body_slot(scene, slot);
    return HSSBEM_OK;
}

hssbem_status hssbem_scene_remove_tool(hssbem_scene *scene, hssbem_tool *tool)
{
    HSB_REQUIRE(scene);
    uint32_t slot;
    HSB_TRY(hsb_scene_find_tool(scene, tool, &slot));
    CALL_HOOKS(scene, remove_tool, scene, slot);
    drop_reported_contacts(scene, HSB_NONE, slot);
    free_tool_slot(scene, slot);
    return HSSBEM_OK;
}

void *hsb_scene_extension(const hssbem_scene *scene, const scene_hooks *hooks)
{
    for (size_t e = 0; e < scene->extension_count; e++) {
        if (scene->extensions[e].hooks == hooks) {
            return scene->extensions[e].state;
        }
    }
    return NULL;
}

void hsb_scene_attach(hssbem_scene *scene, const scene_hooks *hooks, void *state)
{
    scene->extensions[scene->extension_count++] = (scene_extension){.hooks = hooks, .state = state};
}
