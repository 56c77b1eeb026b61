/* The life of a scene, and of its members. */
#include "scene/scene.h"

#include "base/status.h"
#include "base/system/traps.h"
#include "scene/attachment.h"

enum {
    MAX_ROWS = 1000000,     /* This is hundreds of times what a step can solve. */
    CONTACTS_PER_POINT = 2, /* The default capacity has these, and some to spare for a small body. */
    SPARE_CONTACTS = 128,
    /* The world's lists have these for each vertex. A way that needs more is gone in pieces. */
    PAIRS_PER_VERTEX = 32,
    PROXIMITIES_PER_VERTEX = 4,
    SPARE_VERTICES = 256,
    /* A point of a wound counts as this many more, since all of it may be pressed shut. */
    WOUND_WEIGHT = 2
};

static size_t counted_points(const relief *shape)
{
    return shape != NULL ? shape->mesh.rest.vertex_count + WOUND_WEIGHT * shape->wound_count : 0;
}

static void allocate_world(hssbem_scene *scene, const workspace_plan *plan, world *space, arena *owner)
{
    size_t vertices = SPARE_VERTICES;
    size_t parts = 0;
    for (uint32_t slot = 0; slot < scene->tool_slot_count; slot++) {
        for (size_t k = 0; scene->tools[slot] != NULL && k < scene->tools[slot]->part_count; k++, parts++) {
            vertices += collider_vertex_count(&scene->tools[slot]->parts[k].shell);
        }
    }
    const size_t bodies = scene->body_slot_count;
    *space = (world){.colliders = HSB_ALLOCATE(owner, bodies + parts + scene->tool_slot_count, collider *),
                     .meetings = HSB_ALLOCATE(owner, bodies * (bodies + parts), meeting),
                     .cache_count = FIRST_SELF_CACHE + bodies,
                     .caches = HSB_ALLOCATE(owner, FIRST_SELF_CACHE + bodies, pair_cache)};
    for (uint32_t slot = 0; space->caches != NULL && slot < bodies; slot++) {
        const size_t points = counted_points(plan->shapes[slot]);
        vertices += points;
        space->caches[FIRST_SELF_CACHE + slot] =
            hsb_pair_cache_allocate(&scene->bodies[slot].shell, PAIRS_PER_VERTEX * (points + SPARE_VERTICES), owner);
    }
    for (size_t k = 0; space->caches != NULL && k < FIRST_SELF_CACHE; k++) {
        space->caches[k] =
            hsb_pair_cache_allocate(NULL, PAIRS_PER_VERTEX * vertices / (k == FIELD_CACHE ? 4 : 1), owner);
    }
    space->zones = hsb_zones_allocate(PROXIMITIES_PER_VERTEX * vertices, owner);
    space->near = hsb_proximities_allocate(PROXIMITIES_PER_VERTEX * vertices, owner);
}

workspace_plan hsb_scene_plan_workspace(const hssbem_scene *scene)
{
    workspace_plan plan = {.asked_contacts = scene->asked_contacts, .attached_capacity = scene->work.attached_capacity};
    for (uint32_t slot = 0; slot < scene->body_slot_count; slot++) {
        plan.bodies[slot] = scene->bodies[slot].body;
        plan.shapes[slot] = plan.bodies[slot] != NULL ? &scene->bodies[slot].shape : NULL;
    }
    return plan;
}

static size_t planned_contacts(const workspace_plan *plan)
{
    size_t count = SPARE_CONTACTS;
    for (uint32_t slot = 0; slot < MAX_BODIES; slot++) {
        count += CONTACTS_PER_POINT * counted_points(plan->shapes[slot]);
    }
    return plan->asked_contacts > 0 ? plan->asked_contacts : count;
}

/* A footprint has as many terms as several other rows. */
size_t hsb_planned_rows(const workspace_plan *plan)
{
    return planned_contacts(plan) + plan->attached_capacity + size_divide_up(MAX_PRINT_POINTS, MAX_SHARED_TERMS);
}

hssbem_status hsb_scene_create_workspace(hssbem_scene *scene, const workspace_plan *plan, scene_workspace *work)
{
    *work = (scene_workspace){.contact_capacity = planned_contacts(plan), .attached_capacity = plan->attached_capacity};
    if (work->contact_capacity > MAX_ROWS || work->attached_capacity > MAX_ROWS) {
        return HSB_FAIL(HSSBEM_ERROR_CAPACITY,
                        "a capacity for %zu contacts and %zu ties is past the limit of %d of each",
                        work->contact_capacity, work->attached_capacity, MAX_ROWS);
    }
    const size_t row_capacity = hsb_planned_rows(plan);
    work->rows = hsb_rows_allocate(row_capacity, MAX_SHARED_TERMS * row_capacity, &work->memory);
    work->solved = hsb_contacts_allocate(work->contact_capacity, &work->memory);
    work->found = hsb_contacts_allocate(work->contact_capacity, &work->memory);
    allocate_world(scene, plan, &work->space, &work->memory);
    HSB_TRY(hsb_arena_status(&work->memory));
    HSB_TRY(hsb_joint_create(scene->body_slot_count, plan->bodies, scene->tool_slot_count, row_capacity, &work->memory,
                             &work->solver));
    hsb_arena_commit(&work->memory);
    return HSSBEM_OK;
}

void hsb_scene_exchange_workspace(hssbem_scene *scene, scene_workspace *work)
{
    const scene_workspace old = scene->work;
    if (old.solver != NULL && work->contact_capacity >= old.contact_capacity) {
        hsb_rows_copy(&old.rows, &work->rows);
    }
    hsb_contacts_copy(&old.solved, &work->solved);
    scene->work = *work;
    *work = old;
    scene->is_arranged = false;
    scene->touching_count = size_min(scene->touching_count, scene->work.contact_capacity);
}

/* Makes the workspace anew for the present members. */
static hssbem_status replace_workspace(hssbem_scene *scene, size_t asked_contacts, size_t attached_capacity)
{
    workspace_plan plan = hsb_scene_plan_workspace(scene);
    plan.asked_contacts = asked_contacts;
    plan.attached_capacity = attached_capacity;
    scene_workspace work;
    hssbem_status status = hsb_scene_create_workspace(scene, &plan, &work);
    for (uint32_t slot = 0; status == HSSBEM_OK && slot < scene->body_slot_count; slot++) {
        if (plan.bodies[slot] != NULL) {
            status = hsb_body_reserve_shared(scene->bodies[slot].body, hsb_planned_rows(&plan));
        }
    }
    if (status == HSSBEM_OK) {
        hsb_scene_exchange_workspace(scene, &work);
        scene->asked_contacts = asked_contacts;
    }
    hsb_arena_free(&work.memory);
    return status;
}

hssbem_status hssbem_scene_reserve_contacts(hssbem_scene *scene, size_t count)
{
    HSB_MASK_TRAPS;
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
    HSB_MASK_TRAPS;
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
    for (size_t i = 0; i < scene->work.solved.count; i++) {
        const scene_contact *const contact = &scene->work.solved.items[i];
        if (body != HSB_NONE ? contact->ends[0].body != body && contact->ends[1].body != body : contact->tool != tool) {
            scene->touching_count += contact_is_reported(contact);
            scene->work.solved.items[kept++] = *contact;
        }
    }
    scene->work.solved.count = kept;
    scene->is_arranged = false;
}

static void free_body_slot(hssbem_scene *scene, uint32_t slot)
{
    scene_body *const member = &scene->bodies[slot];
    for (uint32_t other = 0; other < scene->body_slot_count; other++) {
        scene->bodies[other].with_bodies[slot] = (pair_rule){0};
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
        scene->bodies[body].with_tools[slot] = (pair_rule){0};
    }
    if (scene->tools[slot] != NULL) {
        hsb_tool_jump(scene->tools[slot]);
        tool_withdraw(scene->tools[slot]);
        scene->tools[slot]->is_in_scene = false;
        hssbem_tool_destroy(scene->tools[slot]);
        scene->tools[slot] = NULL;
        scene->proxies[slot].joint_count = 0;
    }
}

void hsb_scene_release(hssbem_scene *scene)
{
    if (hsb_reference_remove(scene->references)) {
        hsb_arena_free(&scene->work.memory);
        hsb_arena_free(&scene->memory);
    }
}

/* Attachments may keep the scene's memory alive, but nothing can step it again, so its members leave now. */
void hssbem_scene_destroy(hssbem_scene *scene)
{
    if (scene == NULL) {
        return;
    }
    for (uint32_t slot = 0; slot < scene->tool_slot_count; slot++) {
        if (scene->tools[slot] != NULL) {
            hssbem_scene_remove_tool(scene, scene->tools[slot]);
        }
    }
    for (uint32_t slot = 0; slot < scene->body_slot_count; slot++) {
        if (scene->bodies[slot].body != NULL) {
            hssbem_scene_remove_body(scene, scene->bodies[slot].body);
        }
    }
    hsb_scene_release(scene);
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

hssbem_status hsb_member_allocate(const hssbem_model *model, uint32_t slot, scene_body *member)
{
    HSB_TRY(hsb_relief_create(model, &member->memory, &member->shape));
    member->rest = member->shape.mesh.rest;
    member->shell = hsb_collider_allocate(&member->shape.mesh, false, &member->memory);
    member->shell.number = slot;
    member->places[STARTED] = HSB_ALLOCATE(&member->memory, model->point_count, vec3);
    member->places[SOLVED] = HSB_ALLOCATE(&member->memory, model->point_count, vec3);
    member->places[SAFE] = member->shell.safe;
    member->kept = HSB_ALLOCATE(&member->memory, model->point_count, vec3);
    member->ways = HSB_ALLOCATE(&member->memory, model->point_count, vec3);
    member->backlog = HSB_ALLOCATE(&member->memory, model->point_count, vec3);
    member->kerf = HSB_ALLOCATE(&member->memory, model->point_count, vec3);
    member->tied_bodies = HSB_ALLOCATE(&member->memory, model->point_count, uint32_t);
    member->shown = HSB_ALLOCATE(&member->memory, model->point_count, vec3);
    HSB_TRY(hsb_arena_status(&member->memory));
    hsb_arena_commit(&member->memory);
    return HSSBEM_OK;
}

hssbem_status hssbem_scene_add_body(hssbem_scene *scene, hssbem_body *body)
{
    HSB_MASK_TRAPS;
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
    hssbem_status status = hsb_member_allocate(hssbem_body_model(body), slot, &scene->bodies[slot]);
    if (status == HSSBEM_OK) {
        status = replace_workspace(scene, scene->asked_contacts, scene->work.attached_capacity);
    }
    if (status != HSSBEM_OK) {
        free_body_slot(scene, slot);
    }
    return status;
}

hssbem_status hssbem_scene_add_tool(hssbem_scene *scene, hssbem_tool *tool)
{
    HSB_MASK_TRAPS;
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
    scene->tool_slot_count += slot == scene->tool_slot_count;
    scene->tools[slot] = hsb_tool_share(tool);
    tool->is_in_scene = true;
    const hssbem_status status = replace_workspace(scene, scene->asked_contacts, scene->work.attached_capacity);
    if (status != HSSBEM_OK) {
        free_tool_slot(scene, slot);
    }
    return status;
}

hssbem_status hssbem_scene_remove_body(hssbem_scene *scene, hssbem_body *body)
{
    HSB_MASK_TRAPS;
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
    HSB_MASK_TRAPS;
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
