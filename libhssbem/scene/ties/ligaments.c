/* Ligaments: elastic cords, which pull along their length and go slack. */
#include "base/status.h"
#include "base/system/traps.h"
#include "scene/ties/ends.h"

/* The force across a cord, beside its tension, is the angle that it turns by in one solve. This allows 45 degrees. */
static const double MAX_SWING = 1;

/* The first direction is the cord's length, linear about where it lies now. The other two are the stiffness that
 * tension gives it sideways, T / L, without which a short, taut cord would overshoot from step to step. They carry no
 * force once it has stopped turning. */
static void add_ligament_row(const hssbem_ties *ties, tie *one, uint64_t key)
{
    hssbem_scene *const scene = ties->member.scene;
    const vec3 span = vec3_sub(tie_end_position(scene, one, 0), tie_end_position(scene, one, 1));
    const vec3 rest = tie_span_at_rest(scene, one);
    const double length = vec3_length(span);
    const double tension = vec3_length(one->force);
    const vec3 along = length > 0 ? vec3_scale(-1 / length, span) : (vec3){0, 0, 1};
    constraint_row *const row = hsb_scene_add_row(scene, key, ROW_UNILATERAL, tension > 0 ? 3 : 1, one->ends);
    row->force = vec3_scale(tension, along);
    row->friction = MAX_SWING;
    row->directions[0] = along;
    row->directions[1] = vec3_unit_across(along);
    row->directions[2] = vec3_cross(along, row->directions[1]);
    for (size_t k = 0; k < row->direction_count; k++) {
        row->targets[k] = (k == 0 ? -one->length : 0) - vec3_dot(row->directions[k], rest);
        row->compliances[k] = k == 0 ? one->length / (ties->stiffness * one->area) : length / tension;
    }
}

static hssbem_status start_suture(const hssbem_scene *scene, tie *one)
{
    one->length = vec3_distance(tie_end_position(scene, one, 0), tie_end_position(scene, one, 1));
    if (one->length == 0) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the suture has both ends at one place; use a clip there");
    }
    return HSSBEM_OK;
}

static const tie_law LIGAMENT = {add_ligament_row, tie_tension, start_suture, false, NULL};

static hssbem_status finish_ligaments(hssbem_scene *scene, hssbem_ties *plan, double area, hssbem_ties **ties)
{
    HSB_TRY(hsb_check_positive("Young's modulus of the ligaments", plan->stiffness));
    HSB_TRY(hsb_check_positive("the area of a ligament", area));
    for (size_t i = 0; i < plan->count; i++) {
        tie *const one = &plan->all[i];
        one->area = area;
        one->length = vec3_distance(tie_end_position(scene, one, 0), tie_end_position(scene, one, 1));
        if (one->length == 0) {
            return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "ligament %zu has both ends at one place; use adhesion there", i);
        }
    }
    return hsb_ties_create(scene, plan, plan->count, ties);
}

hssbem_status hssbem_ties_create_ligaments(hssbem_scene *scene, hssbem_body *body, hssbem_body *other, size_t count,
                                           const uint32_t *nodes, const uint32_t *other_nodes, double young,
                                           double area, hssbem_ties **ties)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(scene);
    HSB_REQUIRE(ties);
    arena scratch = {0};
    hssbem_ties plan = {.law = &LIGAMENT, .stiffness = young};
    hssbem_status status = hsb_plan_ties(scene, count, body, nodes, &scratch, &plan);
    if (status == HSSBEM_OK) {
        status = hsb_tie_nodes(scene, other, other_nodes, 1, &plan);
    }
    if (status == HSSBEM_OK) {
        status = finish_ligaments(scene, &plan, area, ties);
    }
    hsb_arena_free(&scratch);
    return status;
}

static hssbem_status fix_ends(hssbem_ties *plan, const double *points)
{
    HSB_TRY(hsb_check_load("point", plan->count, 3, points));
    for (size_t i = 0; i < plan->count; i++) {
        plan->all[i].fixed = vec3_load(points + 3 * i);
    }
    return HSSBEM_OK;
}

hssbem_status hssbem_ties_create_ligaments_to_world(hssbem_scene *scene, hssbem_body *body, size_t count,
                                                    const uint32_t *nodes, const double *points, double young,
                                                    double area, hssbem_ties **ties)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(scene);
    HSB_REQUIRE(ties);
    arena scratch = {0};
    hssbem_ties plan = {.law = &LIGAMENT, .stiffness = young};
    hssbem_status status = hsb_plan_ties(scene, count, body, nodes, &scratch, &plan);
    if (status == HSSBEM_OK) {
        status = fix_ends(&plan, points);
    }
    if (status == HSSBEM_OK) {
        status = finish_ligaments(scene, &plan, area, ties);
    }
    hsb_arena_free(&scratch);
    return status;
}

hssbem_status hssbem_ties_create_sutures(hssbem_scene *scene, size_t capacity, double young, double area,
                                         hssbem_ties **ties)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(scene);
    HSB_REQUIRE(ties);
    HSB_TRY(hsb_check_positive("Young's modulus of the sutures", young));
    return hsb_ties_reserve(scene, &(hssbem_ties){.law = &LIGAMENT, .stiffness = young}, capacity, area, ties);
}

static hssbem_status check_length_count(const hssbem_ties *ties, size_t tie_count)
{
    if (ties->law != &LIGAMENT) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "only ligaments and sutures have lengths, not an adhesion or clips");
    }
    if (tie_count != ties->count) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "%zu lengths were given for %zu ligaments", tie_count, ties->count);
    }
    return HSSBEM_OK;
}

hssbem_status hssbem_ties_get_lengths(const hssbem_ties *ties, size_t tie_count, double *lengths)
{
    HSB_REQUIRE(ties);
    HSB_REQUIRE(lengths);
    HSB_TRY(check_length_count(ties, tie_count));
    for (size_t i = 0; i < tie_count; i++) {
        lengths[i] = ties->all[i].length;
    }
    return HSSBEM_OK;
}

hssbem_status hssbem_ties_set_lengths(hssbem_ties *ties, size_t tie_count, const double *lengths)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(ties);
    HSB_REQUIRE(lengths);
    HSB_TRY(check_length_count(ties, tie_count));
    for (size_t i = 0; i < tie_count; i++) {
        HSB_TRY(hsb_check_positive("the length of a ligament", lengths[i]));
    }
    for (size_t i = 0; i < tie_count; i++) {
        ties->all[i].length = lengths[i];
    }
    return HSSBEM_OK;
}
