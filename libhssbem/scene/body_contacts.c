/* The contacts of one body's vertices with another's surface.
 *
 * If the vertices of both held the other off, there would be twice as many contacts as the surfaces have freedom for.
 * So those of the finer solid do it, and those of the coarser one only once they have sunk in a little. */
#include "scene/ball.h"
#include "scene/watch.h"

/* Shares of the edges of the finer solid. */
static const double SLACK = 0.01;
static const double SINKING = 0.1;
/* How many edges away a vertex looks for the other surface. */
static const double SIGHT = 6;
/* The deepest overlap that bodies may start with, beside the size of the smaller solid. Any more is pushed apart. */
static const double MAX_OVERLAP = 0.1;

typedef struct pair_search {
    contact_finder *finder;
    const scene_body *members[2];
    uint32_t slots[2];
    double friction;
    bool has_history;
} pair_search;

static bool is_excused(const pair_search *search, size_t end, uint32_t point)
{
    return (search->members[end]->excused_bodies[point] >> search->slots[1 - end] & 1) != 0;
}

/* Of equals, the first in the scene is the finer. */
static bool is_finer(const pair_search *search, const uint32_t parts[2])
{
    const double own = search->members[0]->hull->part_spans[parts[0]];
    const double other = search->members[1]->hull->part_spans[parts[1]];
    if (fabs(own - other) > SLACK * fmax(own, other)) {
        return own < other;
    }
    return search->slots[0] != search->slots[1] ? search->slots[0] < search->slots[1] : parts[0] < parts[1];
}

static ball_touch touch_other(const pair_search *search, uint32_t point, const point_watch *watch,
                              const scene_contact *old)
{
    hull *const own = search->members[0]->hull;
    hull *const other = search->members[1]->hull;

    const ball vertex = {
        .centre = own->positions[point],
        .motion = vec3_sub(own->positions[point], own->previous[point]),
        .sweep = vec3_sub(own->positions[point], own->start[point]),
        .radius = -watch->overlap,
        .has_history = search->has_history,
        .hint = watch->triangle,
        .upwards = old != NULL ? &old->normal : NULL,
        .filter = {own == other ? own->model->point_parts[point] : HSB_NONE, hsb_hull_point_normal(own, point)},
        .within = search->has_history ? SIGHT * other->mean_span + watch->overlap : HUGE_VAL};
    return hsb_ball_touch(other, &vertex);
}

/* Returns how far the vertex can move before it is near. */
static double try_vertex(const pair_search *search, uint32_t point, point_watch *watch)
{
    const hull *const own = search->members[0]->hull;
    const hull *const other = search->members[1]->hull;
    const uint64_t key = contact_key(VERTEX_ON_BODY, search->slots[0], search->slots[1], 0, point);
    const scene_contact *const old = search->has_history ? hsb_contacts_recall(search->finder, key) : NULL;
    ball_touch touch = touch_other(search, point, watch, old);
    watch->triangle = touch.foot.triangle;
    if (touch.foot.triangle == HSB_NONE) {
        return ball_clearance(&touch);
    }
    const surface_site foot = end_at_foot(search->slots[1], other, &touch.foot);
    const uint32_t parts[2] = {own->model->point_parts[point], other->model->point_parts[foot.points[0]]};
    touch.span = fmin(touch.span, own->spans[point]);
    if (!search->has_history && touch.gap < 0) {
        const double size = fmin(own->model->parts[parts[0]].size, other->model->parts[parts[1]].size);
        watch->overlap = fmin(SLACK * touch.span - touch.gap, MAX_OVERLAP * size);
        touch.gap += watch->overlap;
    }
    touch.gap += is_finer(search, parts) ? 0 : SINKING * touch.span;
    if (gap_is_candidate(touch.gap, touch.span, old) && !is_excused(search, 0, point) &&
        !is_excused(search, 1, heaviest_point(&foot))) {
        scene_contact contact = {.ends = {end_at_point(search->slots[0], point), foot},
                                 .tool = HSB_NONE,
                                 .normal = touch.normal,
                                 .gap = touch.gap,
                                 .friction = search->friction,
                                 .triangle = touch.foot.triangle,
                                 .key = key};
        hsb_contacts_add(search->finder, &contact, &(contact_change){old, touch.motion, SLACK * touch.span});
        return 0;
    }
    return ball_clearance(&touch);
}

void hsb_find_body_contacts(hssbem_scene *scene, uint32_t body, uint32_t other)
{
    const scene_body *const member = &scene->bodies[body];
    body_watch *const watch = member->body_watches[other];
    const hull *const own = member->hull;
    const double odometer = scene->bodies[other].hull->odometer;
    if (watch->has_history && own->odometer + odometer < watch->expiry) {
        return;
    }
    const pair_search search = {scene->work.finder,
                                {member, &scene->bodies[other]},
                                {body, other},
                                member->with_bodies[other].friction,
                                watch->has_history};
    double least = HUGE_VAL;
    for (uint32_t point = 0; point < own->rest.vertex_count; point++) {
        point_watch *const of_point = &watch->points[point];
        if (!watch->has_history) {
            *of_point = (point_watch){.triangle = HSB_NONE};
        }
        const double odometers = own->travelled[point] + odometer;
        if (odometers >= of_point->expiry) {
            const bool is_skipped = watch->has_history && is_excused(&search, 0, point);
            of_point->expiry = odometers + (is_skipped ? 0 : try_vertex(&search, point, of_point));
        }
        least = of_point->expiry - odometers < least ? of_point->expiry - odometers : least;
    }
    watch->expiry = own->odometer + odometer + least;
    watch->has_history = true;
}
