/* Outlines, by farthest-point sampling. */
#include "precompute/hierarchical/outline.h"

#include <string.h>

#include "base/box.h"
#include "base/random.h"
#include "base/sizes.h"
#include "base/status.h"

/* For the sake of the quadrature of far fields, a leaf's reach is as if its radius were at least this many of its
 * largest panel's. */
static const double min_radius_in_panels = 4;
/* Forces lie off the surface by up to this part of their distance, so that they sense tractions too. */
static const double lift = 0.3;

/* As many points of an outline tell distances to within a small part of its reach. */
enum { COARSE_POINTS = 64 };

/* Brings the wanted number of points to the front, each the farthest from those before it. */
static void spread_points(size_t count, outline_point *points, size_t wanted)
{
    for (size_t i = 0; i < count; i++) {
        points[i].spacing = HUGE_VAL;
    }
    for (size_t placed = 1; placed < wanted; placed++) {
        const vec3 last = points[placed - 1].position;
        size_t farthest = placed;
        double widest = 0;
        for (size_t i = placed; i < count; i++) {
            const double to_last = vec3_squared_distance(points[i].position, last);
            const double spacing = points[i].spacing = to_last < points[i].spacing ? to_last : points[i].spacing;
            if (spacing > widest * points[i].scale * points[i].scale) {
                widest = spacing / (points[i].scale * points[i].scale);
                farthest = i;
            }
        }
        const outline_point held = points[placed];
        points[placed] = points[farthest];
        points[farthest] = held;
    }
}

static void choose_outline(const far_medium *medium, size_t count, outline_point *pool, double min_reach, outline *made)
{
    spread_points(count, pool, OUTLINE_POINTS);
    memcpy(made->points, pool, sizeof made->points);
    box bounds = box_empty();
    for (size_t i = 0; i < count; i++) {
        bounds = box_include(bounds, pool[i].position);
    }
    made->centre = box_centre(bounds);
    made->radius = 0;
    for (size_t i = 0; i < count; i++) {
        made->radius = fmax(made->radius, vec3_distance(pool[i].position, made->centre));
    }
    made->reach = fmax(min_reach, medium->reach_in_radii * made->radius);
}

hssbem_status hsb_outline_patch(const far_medium *medium, const patch *piece, outline *made)
{
    /* The points of a tiny patch repeat, and differ in their lift. */
    const size_t count = size_max(SHORT_RULE_POINTS * piece->panel_count, OUTLINE_POINTS);
    arena scratch = {0};
    outline_point *const pool = HSB_ALLOCATE(&scratch, count, outline_point);
    HSB_TRY(hsb_arena_status(&scratch));
    double panel_radius = 0;
    for (size_t i = 0; i < count; i++) {
        const panel *const face = &piece->panels[i % piece->panel_count];
        const vec3 hats = rule_hats(&hsb_short_rule, (unsigned)(i / piece->panel_count % SHORT_RULE_POINTS));
        pool[i] = (outline_point){.position = panel_point(face, hats), .normal = face->normal, .scale = 1};
        panel_radius = fmax(panel_radius, face->radius);
    }
    choose_outline(medium, count, pool, medium->reach_in_radii * min_radius_in_panels * panel_radius, made);
    hsb_arena_free(&scratch);
    return HSSBEM_OK;
}

void hsb_outline_join(const far_medium *medium, const outline *first, const outline *second, outline *made)
{
    outline_point pool[2 * OUTLINE_POINTS];
    memcpy(pool, first->points, sizeof first->points);
    memcpy(pool + OUTLINE_POINTS, second->points, sizeof second->points);
    choose_outline(medium, 2 * (size_t)OUTLINE_POINTS, pool, fmax(first->reach, second->reach), made);
}

static double distance_to(const outline *shape, vec3 point)
{
    double least = HUGE_VAL;
    for (size_t i = 0; i < COARSE_POINTS; i++) {
        const double square = vec3_squared_distance(shape->points[i].position, point);
        least = square < least ? square : least;
    }
    return sqrt(least);
}

static double gap_between_spheres(const outline *a, const outline *b)
{
    return vec3_distance(a->centre, b->centre) - a->radius - b->radius;
}

bool hsb_outlines_are_near(const outline *a, const outline *b)
{
    const double reach = fmax(a->reach, b->reach);
    if (gap_between_spheres(a, b) > reach) {
        return false;
    }
    for (size_t i = 0; i < COARSE_POINTS; i++) {
        if (distance_to(a, b->points[i].position) < reach) {
            return true;
        }
    }
    return false;
}

/* Puts a force along each axis and a sink near a point, whose fields at the distance are about `unit`. */
static void add_forces(const outline_point *point, double distance, double unit, uint64_t *seed, force_set *set)
{
    const vec3 position = vec3_add_scaled(point->position, lift * distance * random_signed(seed), point->normal);
    const double size = distance * unit;
    set->forces[set->count++] = (point_force){position, {size, 0, 0}, 0};
    set->forces[set->count++] = (point_force){position, {0, size, 0}, 0};
    set->forces[set->count++] = (point_force){position, {0, 0, size}, 0};
    set->forces[set->count++] = (point_force){position, {0, 0, 0}, size * distance};
}

hssbem_status hsb_inner_forces(const far_medium *medium, const outline *shape, arena *owner, force_set *made)
{
    const size_t wanted = size_min(medium->point_count, OUTLINE_POINTS);
    *made = (force_set){0, HSB_ALLOCATE(owner, FORCES_PER_POINT * wanted, point_force)};
    HSB_TRY(hsb_arena_status(owner));
    uint64_t seed = 0;
    for (size_t i = 0; i < wanted; i++) {
        add_forces(&shape->points[i], shape->reach, 1 / shape->reach, &seed, made);
    }
    return HSSBEM_OK;
}

/* How many points of a far outline are worth choosing from. */
static size_t points_to_offer(const outline *shape, const outline *far, size_t far_count)
{
    const double finest = 0.1 * fmax(gap_between_spheres(shape, far), shape->reach);
    size_t count = size_divide_up(OUTLINE_POINTS, far_count);
    while (count < OUTLINE_POINTS && far->points[count].spacing > finest * finest) {
        count++;
    }
    return count;
}

hssbem_status hsb_outer_forces(const far_medium *medium, const outline *shape, size_t far_count,
                               const outline *const *far, arena *owner, force_set *made)
{
    size_t count = 0;
    for (size_t f = 0; f < far_count; f++) {
        count += points_to_offer(shape, far[f], far_count);
    }
    const size_t wanted = size_min(medium->point_count + medium->point_count / 4, count);
    outline_point *const pool = HSB_ALLOCATE(owner, count, outline_point);
    *made = (force_set){0, HSB_ALLOCATE(owner, FORCES_PER_POINT * wanted, point_force)};
    HSB_TRY(hsb_arena_status(owner));
    outline_point *next = pool;
    for (size_t f = 0; f < far_count; f++) {
        const size_t offered = points_to_offer(shape, far[f], far_count);
        for (size_t i = 0; i < offered; i++, next++) {
            *next = far[f]->points[i];
            const double distance = distance_to(shape, next->position);
            next->scale = distance * sqrt(distance); /* the nearest sources have the richest fields */
        }
    }
    spread_points(count, pool, wanted);
    uint64_t seed = 0;
    for (size_t i = 0; i < wanted; i++) {
        add_forces(&pool[i], distance_to(shape, pool[i].position), 1 / sqrt(shape->reach), &seed, made);
    }
    hsb_arena_drop(owner, pool);
    return HSSBEM_OK;
}
