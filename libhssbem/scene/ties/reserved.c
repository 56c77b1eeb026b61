/* Sets of ties that start empty, and are added to during a run. */
#include "base/system/traps.h"
#include "collision/queries.h"
#include "scene/contact/parting.h"
#include "scene/ties/ends.h"

hssbem_status hsb_ties_reserve(hssbem_scene *scene, hssbem_ties *plan, size_t capacity, double area, hssbem_ties **ties)
{
    HSB_TRY(hsb_check_positive("the area of a tie", area));
    if (capacity == 0 || capacity > MAX_TIES) {
        return HSB_FAIL(capacity == 0 ? HSSBEM_ERROR_ARGUMENT : HSSBEM_ERROR_CAPACITY,
                        "the capacity is %zu ties, and must be from 1 to %d", capacity, MAX_TIES);
    }
    plan->added_area = area;
    plan->spacing = sqrt(area);
    return hsb_ties_create(scene, plan, capacity, ties);
}

static hssbem_status check_reserved(const hssbem_ties *ties)
{
    if (ties->added_area == 0) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "these ties were made whole; only sutures and clips come and go");
    }
    return HSSBEM_OK;
}

static hssbem_status find_nearest_site(hssbem_scene *scene, const hssbem_body *body, vec3 point, surface_site *site)
{
    uint32_t slot;
    HSB_TRY(hsb_scene_find_body(scene, body, &slot));
    const scene_body *const member = &scene->bodies[slot];
    if (!member->is_enabled) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the body is switched off: switch it on before tying it");
    }
    hsb_catch_up(scene, slot);
    const surface_point foot = hsb_collider_closest(&member->shell, point, HUGE_VAL);
    if (foot.triangle == HSB_NONE) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the point is too far from the body to find the nearest place on it");
    }
    *site = site_at_foot(slot, &member->rest, &foot);
    return HSSBEM_OK;
}

hssbem_status hssbem_ties_add(hssbem_ties *ties, hssbem_body *body, const double point[3], hssbem_body *other,
                              const double other_point[3])
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(ties);
    HSB_TRY(check_reserved(ties));
    HSB_TRY(hsb_check_load("point", 1, 3, point));
    HSB_TRY(hsb_check_load("other point", 1, 3, other_point));
    if (ties->count == ties->member.row_capacity) {
        return HSB_FAIL(HSSBEM_ERROR_CAPACITY, "all %zu ties have been used: clear them, or create a larger set",
                        ties->count);
    }
    hssbem_scene *const scene = ties->member.scene;
    tie made = {.ends[1].body = HSB_NONE, .fixed = vec3_load(other_point), .area = ties->added_area};
    HSB_TRY(find_nearest_site(scene, body, vec3_load(point), &made.ends[0]));
    if (other != NULL) {
        HSB_TRY(find_nearest_site(scene, other, made.fixed, &made.ends[1]));
    }
    HSB_TRY(ties->law->start(scene, &made));
    ties->all[ties->count++] = made;
    ties->intact_count++;
    return HSSBEM_OK;
}

hssbem_status hssbem_ties_clear(hssbem_ties *ties)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(ties);
    HSB_TRY(check_reserved(ties));
    ties->count = ties->intact_count = 0;
    return HSSBEM_OK;
}

size_t hssbem_ties_capacity(const hssbem_ties *ties)
{
    return ties != NULL ? ties->member.row_capacity : 0;
}
