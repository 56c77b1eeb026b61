/* The life of a set of ties in a scene: their rows, their breaking, and the queries. */
#include "scene/ties/ties.h"

#include "base/status.h"
#include "base/system/traps.h"

static void mark_ends(const hssbem_ties *ties, const tie *one, bool is_tied)
{
    const uint32_t slots[2] = {one->ends[0].body, one->ends[1].body};
    for (size_t side = 0; side < 2 && ties->law->is_layer && slots[0] < MAX_BODIES && slots[1] < MAX_BODIES; side++) {
        uint32_t *const tied = ties->member.scene->bodies[slots[side]].tied_bodies;
        const uint32_t bit = UINT32_C(1) << slots[1 - side];
        for (const uint32_t *point = one->ends[side].points; point < one->ends[side].points + 3; point++) {
            tied[*point] = is_tied ? tied[*point] | bit : tied[*point] & ~bit;
        }
    }
}

void hsb_tie_part(hssbem_ties *ties, tie *one, hssbem_tie_state state)
{
    one->state = state;
    one->force = (vec3){0};
    ties->intact_count--;
    mark_ends(ties, one, false);
    ties->member.scene->keeps_contacts = false;
}

static bool tie_acts(const hssbem_scene *scene, const tie *one)
{
    return one->state == HSSBEM_TIE_INTACT && scene_body_is_on(&scene->bodies[one->ends[0].body]) &&
           (one->ends[1].body == HSB_NONE || scene_body_is_on(&scene->bodies[one->ends[1].body]));
}

/* A tie that parts also clears the points that it shares with others, so those are marked afresh. */
static void begin_step(void *state, hssbem_scene *scene)
{
    (void)scene;
    const hssbem_ties *const ties = state;
    for (size_t i = 0; i < ties->count && ties->law->is_layer; i++) {
        if (ties->all[i].state == HSSBEM_TIE_INTACT) {
            mark_ends(ties, &ties->all[i], true);
        }
    }
}

static void add_rows(void *state, hssbem_scene *scene)
{
    hssbem_ties *const ties = state;
    for (size_t i = 0; i < ties->count; i++) {
        tie *const one = &ties->all[i];
        if (tie_acts(scene, one)) {
            ties->law->add_row(ties, one, attachment_key(&ties->member, i));
        } else {
            one->force = (vec3){0};
        }
    }
}

static void read_rows(void *state, size_t count, const constraint_row *rows)
{
    const hssbem_ties *const ties = state;
    tie *one = ties->all;
    for (size_t i = 0; i < count; i++, one++) {
        while (!tie_acts(ties->member.scene, one)) {
            one++;
        }
        one->force = rows[i].force;
    }
}

static void end_step(void *state, hssbem_scene *scene)
{
    (void)scene;
    hssbem_ties *const ties = state;
    for (size_t i = 0; i < ties->count && ties->strength < HUGE_VAL; i++) {
        tie *const one = &ties->all[i];
        if (one->state == HSSBEM_TIE_INTACT && tie_stress(ties, one) > ties->strength) {
            hsb_tie_part(ties, one, HSSBEM_TIE_BROKEN);
        }
    }
}

static void remove_body(void *state, hssbem_scene *scene, uint32_t slot)
{
    hssbem_ties *const ties = state;
    for (tie *one = ties->all; one < ties->all + ties->count; one++) {
        if (one->ends[0].body != slot && one->ends[1].body != slot) {
            continue;
        }
        if (one->state == HSSBEM_TIE_INTACT) {
            hsb_tie_part(ties, one, HSSBEM_TIE_RELEASED);
        }
        /* Both ends stay where the second was last. */
        tie_finish_displacements(scene, one);
        one->fixed = tie_end_position(scene, one, 1);
        one->ends[0].body = one->ends[1].body = HSB_NONE;
    }
}

static void take_cut(void *state, hssbem_scene *scene, uint32_t slot, const model_transfer *transfer)
{
    const hssbem_ties *const ties = state;
    for (tie *one = ties->all; one < ties->all + ties->count; one++) {
        surface_site former = one->ends[1];
        site_take_cut(&one->ends[0], slot, transfer);
        site_take_cut(&one->ends[1], slot, transfer);
        if (former.body == slot && ties->law->move_end != NULL) {
            for (size_t k = 0; k < 3; k++) {
                former.points[k] = transfer->points[former.points[k]];
            }
            ties->law->move_end(scene, &former, one);
        }
    }
}

static void mend(hssbem_ties *ties)
{
    ties->intact_count = 0;
    for (tie *one = ties->all; one < ties->all + ties->count; one++) {
        if (!tie_has_lost_body(one)) {
            one->state = HSSBEM_TIE_INTACT;
            one->force = (vec3){0};
            ties->intact_count++;
        }
    }
}

/* Ties that were added during a run end with it. */
static void reset(void *state, hssbem_scene *scene)
{
    (void)scene;
    hssbem_ties *const ties = state;
    ties->count = ties->added_area > 0 ? 0 : ties->count;
    mend(ties);
}

static const scene_hooks HOOKS = {.begin_step = begin_step,
                                  .add_rows = add_rows,
                                  .read_rows = read_rows,
                                  .end_step = end_step,
                                  .remove_body = remove_body,
                                  .take_cut = take_cut,
                                  .reset = reset};

hssbem_ties *hsb_as_ties(attachment *member)
{
    return member->hooks == &HOOKS ? (hssbem_ties *)member : NULL;
}

hssbem_status hsb_ties_create(hssbem_scene *scene, hssbem_ties *plan, size_t capacity, hssbem_ties **ties)
{
    plan->member = (attachment){.hooks = &HOOKS, .row_capacity = capacity, .tool_slot = HSB_NONE};
    plan->strength = HUGE_VAL;
    plan->intact_count = plan->count;
    attachment *member;
    HSB_TRY(hsb_attachment_create(scene, &plan->member, sizeof *plan, capacity * sizeof(tie), &member));
    *ties = (hssbem_ties *)member;
    (*ties)->all = (tie *)(*ties + 1);
    for (size_t i = 0; i < plan->count; i++) {
        (*ties)->all[i] = plan->all[i];
    }
    return HSSBEM_OK;
}

void hssbem_ties_destroy(hssbem_ties *ties)
{
    if (ties != NULL) {
        hsb_attachment_destroy(&ties->member);
    }
}

hssbem_status hssbem_ties_restore(hssbem_ties *ties)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(ties);
    if (ties->added_area == 0 && tie_has_lost_body(ties->all)) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "a body of these ties has left the scene; make new ones");
    }
    mend(ties);
    return HSSBEM_OK;
}

hssbem_status hssbem_ties_set_strength(hssbem_ties *ties, double stress)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(ties);
    if (!(stress > 0)) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the strength is %g; it must be positive, or INFINITY", stress);
    }
    ties->strength = stress;
    return HSSBEM_OK;
}

hssbem_status hssbem_ties_get_strength(const hssbem_ties *ties, double *stress)
{
    HSB_REQUIRE(ties);
    HSB_REQUIRE(stress);
    *stress = ties->strength;
    return HSSBEM_OK;
}

size_t hssbem_ties_count(const hssbem_ties *ties)
{
    return ties != NULL ? ties->count : 0;
}

size_t hssbem_ties_intact_count(const hssbem_ties *ties)
{
    return ties != NULL ? ties->intact_count : 0;
}

hssbem_status hssbem_ties_get_tie(const hssbem_ties *ties, size_t index, hssbem_tie_state *state, double ends[6],
                                  double force[3], double *stress)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(ties);
    if (index >= ties->count) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "there is no tie %zu; there are %zu", index, ties->count);
    }
    const tie *const one = &ties->all[index];
    if (state != NULL) {
        *state = one->state;
    }
    if (ends != NULL) {
        tie_finish_displacements(ties->member.scene, one);
        vec3_store(tie_end_position(ties->member.scene, one, ties->is_reversed), ends);
        vec3_store(tie_end_position(ties->member.scene, one, !ties->is_reversed), ends + 3);
    }
    vec3_store_if_wanted(vec3_scale(ties->is_reversed ? -1 : 1, one->force), force);
    if (stress != NULL) {
        *stress = tie_stress(ties, one);
    }
    return HSSBEM_OK;
}

hssbem_status hssbem_ties_get_ties(const hssbem_ties *ties, size_t tie_count, hssbem_tie_state *states, double *ends,
                                   double *forces, double *stresses)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(ties);
    if (tie_count != ties->count) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the arrays are for %zu ties, and there are %zu", tie_count,
                        ties->count);
    }
    for (size_t i = 0; i < tie_count; i++) {
        HSB_TRY(hssbem_ties_get_tie(ties, i, HSB_ITEM(states, 1, i), HSB_ITEM(ends, 6, i), HSB_ITEM(forces, 3, i),
                                    HSB_ITEM(stresses, 1, i)));
    }
    return HSSBEM_OK;
}

hssbem_status hssbem_ties_get_total(const hssbem_ties *ties, double force[3], double *area)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(ties);
    vec3 total = {0};
    double intact_area = 0;
    for (size_t i = 0; i < ties->count; i++) {
        total = vec3_add_scaled(total, ties->is_reversed ? -1 : 1, ties->all[i].force);
        intact_area += ties->all[i].state == HSSBEM_TIE_INTACT ? ties->all[i].area : 0;
    }
    vec3_store_if_wanted(total, force);
    if (area != NULL) {
        *area = intact_area;
    }
    return HSSBEM_OK;
}
