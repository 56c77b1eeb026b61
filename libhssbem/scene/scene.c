/* The life of a scene, and of its members. */
#include "scene/scene.h"

#include "base/status.h"
#include "scene/attachment.h"
#include "scene/watch.h"

enum {
    MAX_ROWS = 1000000, /* This is hundreds of times what a step can solve. */
    SPARE_CONTACTS = 64 /* The default capacity has these for edges and tips on a small body. */
};

static hssbem_status fill_workspace(const hssbem_scene *scene, scene_workspace *work)
{
    hssbem_body *bodies[MAX_BODIES];
    for (uint32_t slot = 0; slot < scene->body_slot_count; slot++) {
        bodies[slot] = scene->bodies[slot].body;
    }
    const size_t row_capacity = work->contact_capacity + work->attached_capacity;
    work->rows = hsb_rows_allocate(row_capacity, MAX_SHARED_TERMS * row_capacity, &work->memory);
    HSB_TRY(hsb_contacts_create(work->contact_capacity, scene->work.finder, &work->memory, &work->finder));
    work->contacts = work->finder->old;
    HSB_TRY(hsb_joint_create(scene->body_slot_count, bodies, row_capacity, &work->memory, &work->solver));
    hsb_arena_commit(&work->memory);
    return HSSBEM_OK;
}

/* Makes the workspace anew for the present bodies. */
static hssbem_status replace_workspace(hssbem_scene *scene, size_t asked_contacts, size_t attached_capacity)
{
    scene_workspace work = {.contact_capacity = asked_contacts > 0 ? asked_contacts : SPARE_CONTACTS,
                            .attached_capacity = attached_capacity};
    for (uint32_t slot = 0; slot < scene->body_slot_count && asked_contacts == 0; slot++) {
        work.contact_capacity += scene->bodies[slot].rest.vertex_count;
    }
    if (work.contact_capacity > MAX_ROWS || attached_capacity > MAX_ROWS) {
        return HSB_FAIL(HSSBEM_ERROR_CAPACITY, "room for %zu contacts and %zu ties is past the limit of %d of each",
                        work.contact_capacity, attached_capacity, MAX_ROWS);
    }
    const hssbem_status status = fill_workspace(scene, &work);
    if (status != HSSBEM_OK) {
        hsb_arena_free(&work.memory);
        return status;
    }
    if (scene->work.finder != NULL && work.contact_capacity >= scene->work.contact_capacity) {
        hsb_rows_copy(&scene->work.rows, &work.rows);
    }
    hsb_arena_free(&scene->work.memory);
    scene->work = work;
    scene->asked_contacts = asked_contacts;
    scene->contact_count = size_min(scene->contact_count, work.contact_capacity);
    scene->touching_count = size_min(scene->touching_count, work.contact_capacity);
    return HSSBEM_OK;
}

hssbem_status hssbem_scene_reserve_contacts(hssbem_scene *scene, size_t count)
{
    HSB_REQUIRE(scene);
    return replace_workspace(scene, count, scene->work.attached_capacity);
}

hssbem_status hsb_scene_reserve_rows(hssbem_scene *scene, size_t count)
{
    return count > scene->work.attached_capacity ? replace_workspace(scene, scene->asked_contacts, count) : HSSBEM_OK;
}

constraint_row *hsb_scene_add_row(hssbem_scene *scene, uint64_t key, row_law law, uint32_t direction_count,
                                  const surface_site sites[2])
{
    row_term terms[MAX_SHARED_TERMS];
    uint32_t count = 0;
    for (size_t s = 0; s < 2 && sites[s].body != HSB_NONE; s++) {
        for (size_t k = 0; k < 3; k++) {
            terms[count] =
                (row_term){sites[s].body, sites[s].points[k], s == 0 ? sites[s].weights[k] : -sites[s].weights[k]};
            count += sites[s].weights[k] != 0;
        }
    }
    constraint_row *const row = hsb_rows_add(&scene->work.rows, key, law, direction_count, count);
    for (size_t t = 0; t < count; t++) {
        row->terms[t] = terms[t];
    }
    return row;
}

hssbem_status hssbem_scene_create(hssbem_scene **scene)
{
    HSB_REQUIRE(scene);
    arena memory = {0};
    hssbem_scene *const made = HSB_ALLOCATE(&memory, 1, hssbem_scene);
    reference_count *const references = HSB_ALLOCATE(&memory, 1, reference_count);
    hssbem_status status = hsb_arena_status(&memory);
    status = status == HSSBEM_OK ? replace_workspace(made, 0, 0) : status;
    if (status != HSSBEM_OK) {
        hsb_arena_free(&memory);
        return status;
    }
    hsb_arena_commit(&memory);
    references->handle = made;
    made->references = references;
    made->is_finished = true;
    made->reached = convergence_exact();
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
        const scene_contact *const contact = &scene->work.contacts[i];
        if (body != HSB_NONE ? contact->ends[0].body != body && contact->ends[1].body != body : contact->tool != tool) {
            scene->touching_count += contact_touches(contact);
            scene->work.contacts[kept++] = *contact;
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
    if (member->body != NULL) {
        hsb_body_leave_scene(member->body);
    }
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
    for (uint32_t slot = 0; slot < scene->tool_slot_count; slot++) {
        free_tool_slot(scene, slot);
    }
    for (uint32_t slot = 0; slot < scene->body_slot_count; slot++) {
        free_body_slot(scene, slot);
    }
    hsb_arena_free(&scene->work.memory);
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
    const hssbem_model *const model = member->solution->model;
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
    return replace_workspace(scene, scene->asked_contacts, scene->work.attached_capacity);
}

hssbem_status hssbem_scene_add_body(hssbem_scene *scene, hssbem_body *body)
{
    HSB_REQUIRE(scene);
    HSB_REQUIRE(body);
    HSB_TRY(hsb_body_join_scene(body));
    const uint32_t slot = body_slot(scene, NULL);
    if (slot == MAX_BODIES) {
        hsb_body_leave_scene(body);
        return HSB_FAIL(HSSBEM_ERROR_CAPACITY, "a scene holds at most %d bodies", MAX_BODIES);
    }
    scene->body_slot_count += slot == scene->body_slot_count;
    scene->bodies[slot] = (scene_body){.body = body, .solution = hsb_body_solution(body), .is_enabled = true};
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
    for (attachment *member = scene->attachments; member != NULL; member = member->next) {
        member->tool_slot = member->tool_slot == slot ? HSB_NONE : member->tool_slot;
    }
    drop_reported_contacts(scene, HSB_NONE, slot);
    free_tool_slot(scene, slot);
    return HSSBEM_OK;
}
