/* Making a body's successor, and letting the two change places. */
#include "body/handover/handover.h"

#include "base/status.h"
#include "body/handover/carry.h"
#include "body/image.h"
#include "hssbem/motion.h"

struct body_handover {
    hssbem_body *body;
    bool is_in_scene;
    arena_stamp stamps[BODY_ARENA_COUNT];
    hssbem_model *former;

    /* It has either a body of the cut model or, if the model stays, a workspace. Afterwards those are the old ones. */
    hssbem_body *spare;
    carry_plan plan;
    body_workspace work;
    arena memory;
};

/* Several models may have been built on one mesh. */
static bool descends(const hssbem_model *cut, const hssbem_model *model)
{
    const model_settings *const own = &model->settings;
    bool does = cut->lineage.former_mesh == model->mesh && cut->part_count >= model->part_count &&
                cut->settings.method == own->method && cut->settings.young == own->young &&
                cut->settings.poisson == own->poisson && cut->settings.density == own->density &&
                cut->settings.bone_hash == own->bone_hash && cut->settings.inclusion_hash == own->inclusion_hash;
    for (size_t node = 0; does && node < model->node_count; node++) {
        does = model_node_is_anchor(cut, node) == model_node_is_anchor(model, node) ||
               part_anchor_count(&cut->parts[cut->point_parts[cut->node_points[node]]]) == 0;
    }
    return does;
}

hssbem_status hsb_body_check_handover(const hssbem_body *body, const hssbem_model *model, bool is_in_scene)
{
    if (body->is_in_scene && !is_in_scene) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the body is in a scene, which must go over with it: give that scene");
    }
    if (model != body->model && !descends(model, body->model)) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT,
                        "the model was not cut from the one that the body has now: give hssbem_model_cut the result of "
                        "hssbem_body_model, and hand each cut over before the next");
    }
    return HSSBEM_OK;
}

/* The new anchors may have to be released along with their neighbours. */
static hssbem_status make_successor(body_handover *handover, const hssbem_model *cut, size_t shared_rows)
{
    const hssbem_body *const body = handover->body;
    condition_capacity capacity = body->work.conditions.capacity;
    capacity.rows = size_max(capacity.rows, cut->node_count);
    HSB_TRY(hsb_body_create(cut, capacity, shared_rows, &handover->spare));
    if (body->release_capacity > 0) {
        HSB_TRY(hssbem_body_reserve_releases(handover->spare,
                                             body->release_capacity + cut->anchor_count - body->model->anchor_count));
    }
    return hsb_carry_plan(body->model, cut, &handover->memory, &handover->plan);
}

hssbem_status hsb_body_handover_create(hssbem_body *body, const hssbem_model *model, size_t shared_rows,
                                       body_handover **handover)
{
    arena memory = {0};
    body_handover *const made = HSB_ALLOCATE(&memory, 1, body_handover);
    HSB_TRY(hsb_arena_status(&memory));
    *made = (body_handover){.body = hsb_reference_add(&body->references),
                            .is_in_scene = body->is_in_scene,
                            .former = hssbem_model_share(body->model),
                            .memory = memory};
    const arena *arenas[BODY_ARENA_COUNT];
    hsb_body_list_arenas(body, arenas);
    for (size_t i = 0; i < BODY_ARENA_COUNT; i++) {
        made->stamps[i] = hsb_arena_stamp(arenas[i]);
    }
    hssbem_status status = HSSBEM_OK;
    if (model != body->model) {
        status = make_successor(made, model, shared_rows);
    } else if (shared_rows > body->work.shared_capacity) {
        status = hsb_workspace_create(body, body->work.conditions.capacity, shared_rows, &made->work);
    }
    if (status != HSSBEM_OK) {
        hsb_body_handover_destroy(made);
        return status;
    }
    hsb_arena_commit(&made->memory);
    *handover = made;
    return HSSBEM_OK;
}

void hsb_body_handover_destroy(body_handover *handover)
{
    if (handover != NULL) {
        hssbem_body_destroy(handover->spare);
        hssbem_body_destroy(handover->body);
        hssbem_model_destroy(handover->former);
        hsb_arena_free(&handover->work.memory);
        hsb_arena_free(&handover->memory);
    }
}

bool hsb_body_handover_fits(const body_handover *handover)
{
    const arena *arenas[BODY_ARENA_COUNT];
    hsb_body_list_arenas(handover->body, arenas);
    bool fits = handover->is_in_scene == handover->body->is_in_scene;
    for (size_t i = 0; i < BODY_ARENA_COUNT; i++) {
        fits &= arena_has_stamp(arenas[i], handover->stamps[i]);
    }
    return fits;
}

void hsb_body_handover_apply(body_handover *handover)
{
    hssbem_body *const body = handover->body;
    if (handover->spare != NULL) {
        hsb_body_finish(body);
        hsb_carry_conditions(&handover->plan, body, handover->spare);
        hsb_carry_state(&handover->plan, body, handover->spare);
        char contents[offsetof(hssbem_body, user_data)];
        memcpy(contents, body, sizeof contents);
        memcpy(body, handover->spare, sizeof contents);
        memcpy(handover->spare, contents, sizeof contents);
    } else if (handover->work.shared_capacity > 0) {
        hsb_workspace_exchange(body, &handover->work);
    }
}

const hssbem_body *hsb_body_handover_preview(const body_handover *handover)
{
    return handover->spare != NULL ? handover->spare : handover->body;
}

const model_transfer *hsb_body_handover_transfer(const body_handover *handover)
{
    return &handover->plan.transfer;
}
