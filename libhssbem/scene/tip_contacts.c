/* The contacts of a part's tips with a body: a footprint under a round one, and a point under any that would otherwise
 * sink into a triangle. */
#include "scene/part_search.h"

/* A ball of a radius above this many edges sinks into no triangle by 2% more than into its edges. */
static const double BLUNT_RADIUS = 1.5;
/* The changes in a footprint that are worth another solve: in its depth, beside the displacement there, and in its
 * axis. */
static const double DEPTH_SLACK = 0.02;
static const double AXIS_SLACK = 0.02;
static const double MIN_SLACK = 0.05; /* of that of other contacts, in a graze */
/* The tip's own contact holds a triangle beneath it that is tilted by up to 5 degrees. */
static const double LEVEL_COSINE = 0.996;

typedef struct tip_contact {
    ball_touch touch;
    const scene_contact *old;
    uint64_t key;
} tip_contact;

static ball ball_of_tip(const part_search *search, uint32_t tip)
{
    const vec3 centre = pose_apply(search->placed, search->shape->tips[tip]);
    return (ball){.centre = centre,
                  .motion = vec3_sub(centre, pose_apply(&search->watch->seen, search->shape->tips[tip])),
                  .sweep = vec3_sub(centre, pose_apply(&search->watch->start, search->shape->tips[tip])),

                  .radius = search->shape->radius,
                  .has_history = search->watch->has_history,
                  .makes_pit = true,
                  .hint = HSB_NONE,
                  .filter.skipped_part = HSB_NONE,
                  .within = HUGE_VAL};
}

/* The normal force that the last solve put on the body around a round tip. `point` gets where most of it acts. */
static vec3 force_on_tip(const part_search *search, const ball *tip, uint32_t *point)
{
    const scene_contact *const blank = &search->blank;
    vec3 sum = {0, 0, 0};
    double greatest = 0;
    for (size_t i = 0; i < search->finder->old_count && tip->has_history; i++) {
        const scene_contact *const old = &search->finder->old[i];
        if (!same_pair(old, blank)) {
            continue;
        }
        const uint32_t at = old->ends[0].points[0];
        const double reach = tip->radius + 2 * search->body->spans[at] + search->part_motion;
        if (contact_touches(old) && vec3_squared_distance(search->body->positions[at], tip->centre) < reach * reach) {
            const double pressed = vec3_dot(old->force, old->normal);
            sum = vec3_add_scaled(sum, pressed, old->normal);
            *point = pressed > greatest ? at : *point;
            greatest = pressed > greatest ? pressed : greatest;
        }
    }
    return sum;
}

/* Returns whether any of its springs is pressed. */
static bool add_footprint(const part_search *search, uint32_t tip, const footprint *print)
{
    const hull *const body = search->body;
    bool is_pressed = false;
    for (size_t i = 0; i < print->count; i++) {
        const uint32_t point = print->points[i];
        scene_contact contact = search->blank;
        const scene_contact *const old = recall(search, FOOTPRINT_ON_BODY, 2 * point + tip, &contact.key);
        point_sample *const taken = sample(search, point);
        taken->print = print;
        if (is_excused(search, point) || !gap_is_candidate(print->gaps[i], body->spans[point], old)) {
            continue;
        }
        contact.ends[0] = end_at_point(contact.ends[0].body, point);
        contact.normal = vec3_scale(-1, print->axis);
        contact.gap = print->gaps[i];
        contact.compliance = print->compliances[i];
        const vec3 motion = vec3_sub(taken->local, local_before(search, point));
        hsb_contacts_add(search->finder, &contact,
                         &(contact_change){old, quaternion_rotate(search->placed->rotation, motion), HUGE_VAL});
        is_pressed |= contact.gap < 0;
    }
    return is_pressed;
}

/* The springs trade force whenever a footprint shifts, so they are judged together. */
static bool is_as_solved(const part_search *search, const pressing_tip *tip, const footprint *print,
                         double solved_compliance, vec3 solved_axis)
{
    const uint32_t point = print->points[0];
    const double most = slack_of(search, search->body->spans[point]);
    if (tip->force == 0) {
        return print->depth <= MIN_SLACK * most;
    }
    const double displacement = vec3_length(search->member->solution->displacements[point]);
    const double slack =
        fmax(DEPTH_SLACK * print->depth, fmin(fmax(DEPTH_SLACK * displacement, MIN_SLACK * most), most));
    return fabs(print->compliance - solved_compliance) * tip->force / tip->modulus <= slack &&
           vec3_distance(print->axis, solved_axis) <= AXIS_SLACK;
}

bool hsb_find_footprints(part_search *search, double allowed_sinking)
{
    const hssbem_body *const body = search->member->body;
    const double poisson = search->member->solution->model->settings.poisson;
    const size_t before = search->finder->count;
    for (uint32_t tip = 0; tip < round_tip_count(search->shape); tip++) {
        footprint *const print = &search->watch->footprints[tip];
        pressing_tip pressing = {.moving = ball_of_tip(search, tip),
                                 .sinking = fmax(allowed_sinking, SINKING * search->shape->radius),
                                 .modulus = hsb_body_young(body) / (1 - poisson * poisson),
                                 .follows_solve = search->finder->follows_solve};
        uint32_t point = HSB_NONE;
        const vec3 force = force_on_tip(search, &pressing.moving, &point);
        pressing.force = vec3_length(force);
        pressing.against = pressing.force > 0 ? vec3_scale(-1 / pressing.force, force) : force;
        const bool is_far = search->watch->has_history && pressing.force == 0 && search->near_count == 0;
        const bool has_faded = print->count == 0 || print->strength == 0;
        if (is_far || (has_faded && point != HSB_NONE && hsb_tip_is_resolved(search->body, &pressing, point))) {
            print->count = 0;
            search->wrapping = is_far ? search->wrapping : 1;
            continue;
        }
        const double compliance = print->count > 0 ? print->compliance : 0;
        const vec3 axis = print->axis;
        hsb_place_footprint(search->body, &pressing, print);
        search->wrapping = fmax(search->wrapping, print->count > 0 ? 1 - print->strength : 0);
        if (print->count > 0 && print->strength > 0) {
            const bool is_idle = !add_footprint(search, tip, print) && pressing.force == 0;
            search->finder->agrees &= is_idle || is_as_solved(search, &pressing, print, compliance, axis);
        }
    }
    return search->finder->count > before;
}

/* Or NULL. */
static const footprint *footprint_of(const part_search *search, uint32_t tip)
{
    const footprint *const prints = search->watch->footprints;
    return tip < round_tip_count(search->shape) && prints[tip].count > 0 ? &prints[tip] : NULL;
}

static double sinking_of_tip(const part_search *search, uint32_t tip)
{
    const footprint *const print = footprint_of(search, tip);
    return fmax(print != NULL ? print->sinking : 0, SINKING * search->shape->radius) - search->skin;
}

static bool touch_tip(const part_search *search, uint32_t tip, tip_contact *found)
{
    part_watch *const watch = search->watch;
    const scene_contact *const old = recall(search, TIP_ON_BODY, tip, &found->key);
    const double odometers = watch->odometer + search->body->odometer;
    const footprint *const print = footprint_of(search, tip);
    const double edge = fmax(search->longest_edge, print != NULL ? search->body->spans[print->points[0]] : 0);
    if (watch->has_history && !contact_touches(old) &&
        (odometers < watch->tip_expiries[tip] || search->shape->radius >= BLUNT_RADIUS * edge)) {
        return false;
    }
    ball moving = ball_of_tip(search, tip);
    vec3 upwards;
    if (print != NULL) {
        moving.hint = print->foot.triangle;
        upwards = print->axis;
        moving.keeps_normal = true;
    } else if (old != NULL) {
        moving.hint = old->triangle;
        upwards = vec3_scale(-1, old->normal);
    }
    moving.upwards = moving.hint != HSB_NONE ? &upwards : NULL;
    found->touch = hsb_ball_touch(search->body, &moving);
    found->old = old;
    watch->tip_expiries[tip] = odometers + ball_clearance(&found->touch);
    found->touch.gap += sinking_of_tip(search, tip);
    return found->touch.foot.triangle != HSB_NONE && gap_is_candidate(found->touch.gap, found->touch.span, old);
}

/* In a deep dent, a small round tip also bulges into the triangles at its sides. */
static void try_face(const part_search *search, uint32_t tip, uint32_t triangle_index)
{
    const uint32_t *const corners = search->body->rest.triangles[triangle_index].corners;
    const vec3 centre = search->shape->tips[tip];
    const double radius = search->shape->radius;
    const vec3 local[3] = {sample(search, corners[0])->local, sample(search, corners[1])->local,
                           sample(search, corners[2])->local};
    const vec3 normal = vec3_unit(vec3_area_normal(local[0], local[2], local[1]));
    const double height = vec3_dot(normal, vec3_sub(local[0], centre));
    if (height < radius / 2 || height > (1 + KEPT_GAP) * radius + search->part_motion) {
        return;
    }
    surface_point foot = {.triangle = triangle_index};
    hsb_closest_on_triangle(centre, local[0], local[1], local[2], foot.weights);
    scene_contact contact = search->blank;
    const scene_contact *const old = recall(search, FACE_ON_TOOL, 2 * triangle_index + tip, &contact.key);
    contact.ends[0] = end_at_foot(contact.ends[0].body, search->body, &foot);
    contact.normal = quaternion_rotate(search->placed->rotation, normal);
    const footprint *const print = &search->watch->footprints[tip];
    contact.gap = height - radius + fmax(print->side_sinking, SINKING * radius);
    const bool is_inside = foot.weights[0] * foot.weights[1] * foot.weights[2] > 0;
    const double cosine = -vec3_dot(contact.normal, print->axis);
    const bool is_at_side = cosine > 0 && (triangle_index != print->foot.triangle || cosine < LEVEL_COSINE);
    if (is_inside && is_at_side && gap_is_candidate(contact.gap, radius, old) &&
        !is_excused(search, heaviest_point(&contact.ends[0]))) {
        hsb_align_with_footprint(search->body, print, &contact);
        vec3 motion = {0, 0, 0};
        for (size_t k = 0; k < 3; k++) {
            motion = vec3_add_scaled(motion, foot.weights[k], vec3_sub(local[k], local_before(search, corners[k])));
        }
        hsb_contacts_add(search->finder, &contact,
                         &(contact_change){old, quaternion_rotate(search->placed->rotation, motion),
                                           slack_of(search, search->body->spans[corners[0]])});
    }
}

/* Each triangle is tried from the first of its corners that is near. */
void hsb_find_face_contacts(const part_search *search)
{
    const hull *const body = search->body;
    for (size_t i = 0; i < search->near_count && search->shape->radius < BLUNT_RADIUS * search->longest_edge; i++) {
        const uint32_t point = body->near_points[i];
        for (uint32_t k = body->links.first_leaving[point]; k < body->links.first_leaving[point + 1]; k++) {
            const uint32_t side = body->links.leaving[k];
            const uint32_t others[2] = {side_end(&body->rest, side), side_end(&body->rest, side_next(side))};
            const bool is_first = !(others[0] < point && is_near(search, others[0])) &&
                                  !(others[1] < point && is_near(search, others[1]));
            for (uint32_t tip = 0; is_first && tip < round_tip_count(search->shape); tip++) {
                if (footprint_of(search, tip) != NULL) {
                    try_face(search, tip, side / 3);
                }
            }
        }
    }
}

/* Of the tips over one triangle, only the deepest makes a new contact. */
bool hsb_find_tip_contacts(const part_search *search)
{
    tip_contact found[MAX_TIPS];
    size_t count = 0;
    for (uint32_t tip = 0; tip < search->shape->tip_count; tip++) {
        count += touch_tip(search, tip, &found[count]);
    }
    for (size_t i = 0; i < count; i++) {
        const ball_touch *const touch = &found[i].touch;
        bool is_covered = false;
        for (size_t k = 0; k < count && !contact_touches(found[i].old); k++) {
            is_covered |= found[k].touch.foot.triangle == touch->foot.triangle && found[k].touch.gap < touch->gap;
        }
        scene_contact contact = search->blank;
        contact.ends[0] = end_at_foot(contact.ends[0].body, search->body, &touch->foot);
        contact.normal = vec3_scale(-1, touch->normal);
        contact.gap = touch->gap;
        contact.triangle = touch->foot.triangle;
        contact.key = found[i].key;
        if (!is_covered && !is_excused(search, heaviest_point(&contact.ends[0]))) {
            hsb_contacts_add(
                search->finder, &contact,
                &(contact_change){found[i].old, vec3_scale(-1, touch->motion), slack_of(search, touch->span)});
        }
    }
    return count > 0;
}
