/* Stitches are firm ties between the copies of each point of a cut. With all of them the displacement has no jump, so
 * the body has just the freedom that it had before it was cut. */
#include "scene/blades/stitches.h"

#include "base/disjoint_sets.h"
#include "base/system/traps.h"
#include "scene/blades/sweep.h"
#include "scene/ties/ends.h"

/* The stitches give as much as the body would over this share of their spacing. */
static const double firm_thickness = 0.01;
/* Copies lie together if they are within this share of an edge. */
static const double closed_share = 0.05;
static const double usual_reach = 0.5; /* This is in edges too. */

static void add_stitch_row(const hssbem_ties *ties, tie *one, uint64_t key)
{
    hssbem_scene *const scene = ties->member.scene;
    const double young = hsb_body_young(scene->bodies[one->ends[0].body].body);
    constraint_row *const row = hsb_scene_add_row(scene, key, ROW_BILATERAL, 3, one->ends);
    row_set_isotropic(row, (vec3){0, 0, 0}, firm_thickness * ties->spacing / (young * one->area));
    row->is_internal = true;
}

static const tie_law STITCH = {.add_row = add_stitch_row, .load = tie_tension, .is_layer = true};

/* The corner of a triangle that is nearest to a point at rest. */
static uint32_t copy_in(const surface *rest, size_t t, uint32_t point)
{
    const uint32_t *const corners = rest->triangles[t].corners;
    uint32_t copy = corners[0];
    for (size_t k = 1; k < 3; k++) {
        if (vec3_squared_distance(rest->vertices[corners[k]], rest->vertices[point]) <
            vec3_squared_distance(rest->vertices[copy], rest->vertices[point])) {
            copy = corners[k];
        }
    }
    return copy;
}

/* Each copy is tied to the first of those that lie with it, so no rows repeat each other where cuts meet. */
static hssbem_status plan_stitches(const scene_body *member, uint32_t slot, arena *owner, hssbem_ties *plan)
{
    const surface *const rest = &member->rest;
    uint32_t *const sets = sets_allocate(owner, rest->vertex_count);
    double *const areas = HSB_ALLOCATE(owner, rest->vertex_count, double);
    plan->all = HSB_ALLOCATE(owner, rest->vertex_count, tie);
    HSB_TRY(hsb_arena_status(owner));
    for (size_t t = 0; t < rest->triangle_count; t++) {
        for (size_t k = 0; k < 3 && twin_of(member, t) != HSB_NONE; k++) {
            const uint32_t point = rest->triangles[t].corners[k];
            const uint32_t copy = copy_in(rest, twin_of(member, t), point);
            areas[point] += vec3_length(surface_area_normal(rest, t)) / 3;
            if (vec3_distance(scene_point_position(member, point), scene_point_position(member, copy)) <
                closed_share * member->shape.mesh.mean_span) {
                sets_merge(sets, point, copy);
            }
        }
    }
    double area = 0;
    for (uint32_t point = 0; point < rest->vertex_count; point++) {
        const uint32_t first = sets_find(sets, point);
        if (first != point) {
            plan->all[plan->count++] =
                (tie){.ends = {site_at_point(slot, point), site_at_point(slot, first)}, .area = areas[point]};
            area += areas[point];
        }
    }
    if (plan->count == 0) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the body has no cut whose faces lie together: cut its model with "
                                               "hssbem_model_cut, and stitch it before it is loaded");
    }
    plan->spacing = sqrt(area / (double)plan->count);
    return HSSBEM_OK;
}

hssbem_status hssbem_ties_create_stitches(hssbem_scene *scene, hssbem_body *body, double reach, hssbem_ties **ties)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(scene);
    HSB_REQUIRE(ties);
    if (reach != 0) {
        HSB_TRY(hsb_check_positive("the reach of the stitches, unless it is 0,", reach));
    }
    uint32_t slot;
    HSB_TRY(hsb_find_tied_body(scene, body, &slot));
    const scene_body *const member = &scene->bodies[slot];
    hssbem_ties plan = {.law = &STITCH, .reach = reach > 0 ? reach : usual_reach * member->shape.mesh.mean_span};
    arena scratch = {0};
    hssbem_status status = plan_stitches(member, slot, &scratch, &plan);
    status = status == HSSBEM_OK ? hsb_ties_create(scene, &plan, plan.count, ties) : status;
    hsb_arena_free(&scratch);
    return status;
}

/* The first set of stitches on a body, from this attachment on, or NULL. */
static hssbem_ties *next_stitches(attachment *member, uint32_t body)
{
    for (; member != NULL; member = member->next) {
        hssbem_ties *const ties = hsb_as_ties(member);
        if (ties != NULL && ties->law == &STITCH && ties->all->ends[0].body == body) {
            return ties;
        }
    }
    return NULL;
}

#define FOR_EACH_SEAM(ties, scene, body)                                                                               \
    for (hssbem_ties * (ties) = next_stitches((scene)->attachments, body); (ties) != NULL;                             \
         (ties) = next_stitches((ties)->member.next, body))

static bool holds_within(const hssbem_scene *scene, const tie *one, const vec3 ends[2], double distance)
{
    return one->state == HSSBEM_TIE_INTACT &&
           distance_to_edge(site_mean(one->ends, scene->bodies[one->ends[0].body].shell.safe), ends) <= distance;
}

double hsb_stitches_reach(const hssbem_scene *scene, uint32_t body)
{
    double reach = 0;
    FOR_EACH_SEAM(ties, scene, body)
    {
        reach = greater(reach, ties->reach);
    }
    return reach;
}

bool hsb_stitches_are_near(const hssbem_scene *scene, uint32_t body, const vec3 ends[2])
{
    bool is_near = false;
    FOR_EACH_SEAM(ties, scene, body)
    {
        for (const tie *one = ties->all; one < ties->all + ties->count && !is_near; one++) {
            is_near = holds_within(scene, one, ends, ties->reach + scene->bodies[body].shape.mesh.mean_span);
        }
    }
    return is_near;
}

bool hsb_stitches_release(const hssbem_scene *scene, uint32_t body, const vec3 from[2], const vec3 to[2])
{
    bool has_released = false;
    FOR_EACH_SEAM(ties, scene, body)
    {
        const size_t count = strides_between(from, to, ties->reach / 2);
        for (size_t k = 1; k <= count; k++) {
            const double share = (double)k / (double)count;
            const vec3 ends[2] = {point_between(from[0], to[0], share), point_between(from[1], to[1], share)};
            for (tie *one = ties->all; one < ties->all + ties->count; one++) {
                if (holds_within(scene, one, ends, ties->reach)) {
                    hsb_tie_part(ties, one, HSSBEM_TIE_RELEASED);
                    has_released = true;
                }
            }
        }
    }
    return has_released;
}
