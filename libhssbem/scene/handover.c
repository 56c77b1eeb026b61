/* The handover handle, and a scene's share of it: the safe state and the contacts go over to the cut model. */
#include "hssbem/handover.h"

#include "base/system/traps.h"
#include "body/handover/handover.h"
#include "scene/attachment.h"
#include "scene/contact/kerf.h"
#include "scene/contact/parting.h"
#include "scene/contact/tethers.h"

struct hssbem_handover {
    bool is_applied;
    bool is_cut;                       /* The model is another. */
    hssbem_scene *scene;               /* It may be NULL. */
    uint32_t slot;                     /* That of the body, or 0 without a scene. */
    body_handover *bodies[MAX_BODIES]; /* The other bodies may need more capacity. */

    arena_stamp stamp; /* That of the scene's workspace. */
    /* Afterwards these two are the old ones. */
    scene_body member;
    scene_workspace work;
    arena memory;
};

static hssbem_status prepare_scene(hssbem_handover *handover, const hssbem_model *cut)
{
    hssbem_scene *const scene = handover->scene;
    const uint32_t slot = handover->slot;
    workspace_plan plan = hsb_scene_plan_workspace(scene);
    handover->stamp = hsb_arena_stamp(&scene->work.memory);
    HSB_TRY(hsb_member_allocate(cut, slot, &handover->member));
    /* Tools measure their strides and their stations by this, which must not change under them. */
    handover->member.shape.mesh.mean_span = plan.shapes[slot]->mesh.mean_span;
    plan.shapes[slot] = &handover->member.shape;
    for (uint32_t other = 0; other < scene->body_slot_count; other++) {
        hssbem_body *const body = scene->bodies[other].body;
        if (body != NULL) {
            HSB_TRY(hsb_body_handover_create(body, other == slot ? cut : hssbem_body_model(body),
                                             hsb_planned_rows(&plan), &handover->bodies[other]));
            plan.bodies[other] = hsb_body_handover_preview(handover->bodies[other]);
        }
    }
    return hsb_scene_create_workspace(scene, &plan, &handover->work);
}

hssbem_status hssbem_handover_create(hssbem_scene *scene, hssbem_body *body, const hssbem_model *cut,
                                     hssbem_handover **handover)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(body);
    HSB_REQUIRE(cut);
    HSB_REQUIRE(handover);
    uint32_t slot = 0;
    if (scene != NULL) {
        HSB_TRY(hsb_scene_find_body(scene, body, &slot));
    }
    HSB_TRY(hsb_body_check_handover(body, cut, scene != NULL));
    arena memory = {0};
    hssbem_handover *const made = HSB_ALLOCATE(&memory, 1, hssbem_handover);
    HSB_TRY(hsb_arena_status(&memory));
    made->memory = memory;
    made->is_cut = cut != hssbem_body_model(body);
    made->scene = scene != NULL ? hsb_scene_share(scene) : NULL;
    made->slot = slot;
    hssbem_status status = HSSBEM_OK;
    if (made->is_cut) {
        status = scene != NULL ? prepare_scene(made, cut) : hsb_body_handover_create(body, cut, 0, made->bodies);
    }
    if (status != HSSBEM_OK) {
        hssbem_handover_destroy(made);
        return status;
    }
    *handover = made;
    return HSSBEM_OK;
}

void hssbem_handover_destroy(hssbem_handover *handover)
{
    if (handover == NULL) {
        return;
    }
    for (size_t slot = 0; slot < MAX_BODIES; slot++) {
        hsb_body_handover_destroy(handover->bodies[slot]);
    }
    if (handover->scene != NULL) {
        hsb_scene_release(handover->scene);
    }
    hsb_arena_free(&handover->member.memory);
    hsb_arena_free(&handover->work.memory);
    hsb_arena_free(&handover->memory);
}

/* What does not depend on the model stays in the slot. The collider points into the relief beside it. */
static void exchange_members(scene_body *member, scene_body *spare)
{
    const scene_body old = *member;
    *member = *spare;
    *spare = old;
    member->shell.mesh = member->shell.bounds.mesh = &member->shape.mesh;
    member->body = old.body;
    member->solution = old.solution;
    member->is_enabled = old.is_enabled;
    member->has_stepped = old.has_stepped;
    member->has_backlog = old.has_backlog;
    member->is_drawn_back = old.is_drawn_back;
    member->has_strayed = old.has_strayed;
    member->travel = old.travel;
    member->parting = old.parting;
    memcpy(member->with_tools, old.with_tools, sizeof old.with_tools);
    memcpy(member->with_bodies, old.with_bodies, sizeof old.with_bodies);
}

static void carry_places(const model_transfer *transfer, const vec3 *former, const vec3 *opening, vec3 *places)
{
    hsb_transfer_field(transfer, former, places);
    for (size_t v = 0; v < transfer->cut->point_count; v++) {
        places[v] = vec3_add(places[v], opening[v]);
    }
}

/* The displacements that the body had, but with each part that is cut only posed. They go into the kept places. */
static void find_unstrained(const model_transfer *transfer, const scene_body *member)
{
    const hssbem_model *const model = transfer->former;
    const hssbem_model *const cut = transfer->cut;
    memcpy(member->kept, member->shown, model->point_count * sizeof(vec3));
    for (size_t p = 0; p < model->part_count; p++) {
        bool is_cut = false;
        for (size_t node = model->node_count; node < cut->node_count; node++) {
            is_cut |= cut->lineage.former_parts[cut->point_parts[cut->node_points[node]]] == p;
        }
        const model_part *const part = &model->parts[p];
        const placement *const place = &member->solution->parts[p].place;
        for (size_t i = 0; is_cut && i < part->point_count; i++) {
            member->kept[part->first_point + i] =
                vec3_add(displacement_in_world(place, part_arm(part, i), (vec3){0, 0, 0}), member->parting.shift);
        }
    }
}

/* The body's displacements are those of the former safe state, in which the new faces coincide. */
static void carry_safe_state(hssbem_scene *scene, uint32_t slot, const model_transfer *transfer,
                             const scene_body *former)
{
    scene_body *const member = &scene->bodies[slot];
    vec3 *const moved = hsb_body_amend_displacements(member->body);
    vec3 *const start = hsb_body_amend_start(member->body);
    vec3 *const opening = member->kept;
    hsb_find_kerf(&member->shape, moved, NULL, member->kerf);
    hsb_find_kerf(&member->shape, moved, transfer, opening);
    vec3 *const unstrained = member->ways;
    hsb_transfer_field(transfer, former->kept, unstrained);
    for (size_t v = 0; v < member->rest.vertex_count; v++) {
        unstrained[v] = vec3_add(unstrained[v], member->kerf[v]);
    }
    hsb_open_cut(scene, slot, moved, unstrained, opening);
    for (size_t v = 0; v < member->rest.vertex_count; v++) {
        member->shown[v] = moved[v] = vec3_add(moved[v], opening[v]);
        start[v] = vec3_add(start[v], opening[v]);
        member->shell.mobilities[v] = hsb_body_point_is_held(member->body, v) ? 0.0F : 1.0F;
    }
    member->is_placed = true;
    carry_places(transfer, former->places[STARTED], opening, member->places[STARTED]);
    carry_places(transfer, former->places[SOLVED], opening, member->places[SOLVED]);
    hsb_transfer_field(transfer, former->ways, member->ways);
    if (member->has_backlog) {
        hsb_transfer_field(transfer, former->backlog, member->backlog);
    }
}

/* An edge that was split goes on as the share that the contact is on, whose third corner has no weight. */
static void carry_simplex(scene_contact *contact, size_t side)
{
    surface_site *const site = &contact->ends[side];
    const size_t count = contact->pair.counts[side];
    for (size_t k = 0; count == 2 && k < 2; k++) {
        if (site->weights[k] < site->weights[2]) {
            const surface_site old = *site;
            site->points[k] = old.points[2];
            site->weights[k] = old.weights[2];
            site->points[2] = old.points[k];
            site->weights[2] = old.weights[k];
        }
    }
    for (size_t k = 0; k < count; k++) {
        contact->pair.vertices[side * contact->pair.counts[0] + k] = site->points[k];
    }
}

/* The next search follows each contact from here, by its key and its pair. */
static void carry_contact(const hssbem_scene *scene, uint32_t slot, const model_transfer *transfer,
                          scene_contact *contact)
{
    const bool has_pair = contact->print == NULL && !contact->is_tether;
    for (size_t side = 0; side < 2; side++) {
        site_take_cut(&contact->ends[side], slot, transfer);
        if (has_pair && contact->ends[side].body == slot) {
            carry_simplex(contact, side);
        }
    }
    simplex_pair pair = contact->pair;
    proximity near;
    if (contact->is_tether) {
        contact->key = hsb_tether_key(scene, slot, contact->ends[0].points[0], contact->ends[1].points[0]);
    } else if (has_pair && hsb_pair_is_near(&pair, HUGE_VAL, &near)) {
        contact->key = near.key;
    }
    for (size_t i = 0; contact->print != NULL && i < contact->print->count; i++) {
        contact->print->points[i] = transfer->points[contact->print->points[i]];
    }
}

static void carry_scene(hssbem_handover *handover, bool is_placed)
{
    hssbem_scene *const scene = handover->scene;
    const uint32_t slot = handover->slot;
    const model_transfer *const transfer = hsb_body_handover_transfer(handover->bodies[slot]);
    exchange_members(&scene->bodies[slot], &handover->member);
    hsb_scene_exchange_workspace(scene, &handover->work);
    if (is_placed) {
        carry_safe_state(scene, slot, transfer, &handover->member);
    }
    const scene_workspace *const work = &scene->work;
    for (scene_contact *contact = work->solved.items; contact < work->solved.items + work->solved.count; contact++) {
        if (contact->ends[0].body == slot || contact->ends[1].body == slot) {
            carry_contact(scene, slot, transfer, contact);
        }
    }
    for (row_term *term = work->rows.terms; term < work->rows.terms + work->rows.term_count; term++) {
        if (term->body == slot && term->point < transfer->former->point_count) {
            term->point = transfer->points[term->point];
        }
    }
    scene->keeps_contacts = false;
    CALL_HOOKS(scene, take_cut, scene, slot, transfer);
}

static bool fits(const hssbem_handover *handover)
{
    const hssbem_scene *const scene = handover->scene;
    bool does = scene == NULL || arena_has_stamp(&scene->work.memory, handover->stamp);
    for (size_t slot = 0; does && slot < MAX_BODIES; slot++) {
        does = handover->bodies[slot] == NULL ||
               (hsb_body_handover_fits(handover->bodies[slot]) && (scene == NULL || scene->bodies[slot].body != NULL));
    }
    return does;
}

hssbem_status hssbem_handover_apply(hssbem_handover *handover)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(handover);
    if (handover->is_applied) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the handover has been applied already: destroy it");
    }
    if (handover->is_cut && !fits(handover)) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "a model, the scene's members or a capacity has changed since the "
                                               "handover was made: make a new one");
    }
    handover->is_applied = true;
    const bool has_scene = handover->is_cut && handover->scene != NULL;
    const bool is_placed = has_scene && handover->scene->bodies[handover->slot].has_stepped &&
                           hsb_is_caught_up(&handover->scene->bodies[handover->slot]);
    if (is_placed) {
        find_unstrained(hsb_body_handover_transfer(handover->bodies[handover->slot]),
                        &handover->scene->bodies[handover->slot]);
    }
    for (size_t slot = 0; slot < MAX_BODIES; slot++) {
        if (handover->bodies[slot] != NULL) {
            hsb_body_handover_apply(handover->bodies[slot]);
        }
    }
    if (has_scene) {
        carry_scene(handover, is_placed);
    }
    return HSSBEM_OK;
}
