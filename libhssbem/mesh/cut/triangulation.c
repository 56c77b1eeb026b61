/* Points go in by Lawson's flips, and segments by Sloan's. */
#include "mesh/cut/triangulation.h"

#include "base/random.h"
#include "base/status.h"

/* Four points that lie on a circle but for this much rounding are left as they are. */
static const double COCIRCULAR = 1e-6;

static grid_point start_of(const triangulation *planar, uint32_t side)
{
    return planar_start(planar, side)->at;
}

/* Writes a side, and makes its twin and its start refer to it. */
static void put(triangulation *planar, uint32_t side, planar_side value)
{
    planar->sides.items[side] = value;
    planar->points.items[value.start].side = side;
    if (value.twin != HSB_NONE) {
        planar->sides.items[value.twin].twin = side;
    }
}

hssbem_status hsb_triangulation_reset(triangulation *planar, vec3 x_axis, vec3 y_axis)
{
    const int64_t size = GRID_SIZE;
    const grid_point frame[FRAME_POINTS] = {{-size, -size}, {5 * size, -size}, {-size, 5 * size}};
    planar->axes[0] = x_axis;
    planar->axes[1] = y_axis;
    planar->points.count = planar->sides.count = planar->pending.count = 0;
    planar->recent = 0;
    for (uint32_t k = 0; k < FRAME_POINTS; k++) {
        HSB_TRY(LIST_ADD(planar->owner, planar->points, (planar_point){frame[k], k, HSB_NONE}));
        HSB_TRY(LIST_ADD(planar->owner, planar->sides, (planar_side){k, HSB_NONE, 0, MARK_FIXED}));
    }
    return HSSBEM_OK;
}

/* The walk takes a random way where it has a choice, since any fixed rule can go round in a circle. */
uint32_t hsb_triangulation_locate(triangulation *planar, grid_point at)
{
    uint32_t side = planar->recent;
    for (unsigned passed = 0; passed < 3;) {
        if (grid_turn(start_of(planar, side), start_of(planar, side_next(side)), at) < 0) {
            side = planar->sides.items[side].twin;
            side = random_bits(&planar->random) & 1 ? side_next(side) : side_previous(side);
            passed = 0;
        } else {
            side = side_next(side);
            passed++;
        }
    }
    planar->recent = side - side % 3;
    return planar->recent;
}

static bool can_flip(const triangulation *planar, uint32_t side)
{
    const grid_point c = start_of(planar, side_previous(side));
    const grid_point d = start_of(planar, side_previous(planar->sides.items[side].twin));
    return grid_turn(c, start_of(planar, side), d) > 0 && grid_turn(d, start_of(planar, side_next(side)), c) > 0;
}

/* The side and its twin become the other diagonal. */
static void flip(triangulation *planar, uint32_t side)
{
    const planar_side *const sides = planar->sides.items;
    const uint32_t twin = sides[side].twin;
    const planar_side bc = sides[side_next(side)];
    const planar_side ca = sides[side_previous(side)];
    const planar_side ad = sides[side_next(twin)];
    const planar_side db = sides[side_previous(twin)];
    put(planar, side, (planar_side){db.start, twin, bc.region, 0});
    put(planar, side_next(side), ca);
    put(planar, side_previous(side), ad);
    put(planar, twin, (planar_side){ca.start, side, bc.region, 0});
    put(planar, side_next(twin), db);
    put(planar, side_previous(twin), bc);
}

static vec3 way_between(const triangulation *planar, grid_point from, grid_point to)
{
    return vec3_add_scaled(vec3_scale((double)(to.x - from.x), planar->axes[0]), (double)(to.y - from.y),
                           planar->axes[1]);
}

/* Returns the cotangent of the angle that faces a side. */
static double cotangent(const triangulation *planar, uint32_t side)
{
    const grid_point a = start_of(planar, side);
    const grid_point b = start_of(planar, side_next(side));
    const grid_point c = start_of(planar, side_previous(side));
    const double cell = vec3_length(vec3_cross(planar->axes[0], planar->axes[1]));
    return vec3_dot(way_between(planar, c, a), way_between(planar, c, b)) / (cell * (double)grid_turn(a, b, c));
}

static hssbem_status flip_pending(triangulation *planar)
{
    while (planar->pending.count > 0) {
        const uint32_t side = planar->pending.items[--planar->pending.count];
        const uint32_t twin = planar->sides.items[side].twin;
        if (planar->sides.items[side].marks != 0) {
            continue;
        }
        const double near = cotangent(planar, side);
        const double far = cotangent(planar, twin);
        if (near + far < -COCIRCULAR * (1 + fabs(near)) && can_flip(planar, side)) {
            flip(planar, side);
            const uint32_t rim[4] = {side_next(side), side_previous(side), side_next(twin), side_previous(twin)};
            for (size_t k = 0; k < 4; k++) {
                HSB_TRY(LIST_ADD(planar->owner, planar->pending, rim[k]));
            }
        }
    }
    return HSSBEM_OK;
}

hssbem_status hsb_triangulation_relax(triangulation *planar)
{
    for (uint32_t side = 0; side < planar->sides.count; side++) {
        if (side < planar->sides.items[side].twin) {
            HSB_TRY(LIST_ADD(planar->owner, planar->pending, side));
        }
    }
    return flip_pending(planar);
}

/* Replaces the triangles within a rim of three or four sides by a fan. Spoke k ends where side k of the rim starts. */
static hssbem_status make_fan(triangulation *planar, uint32_t hub, size_t count, const uint32_t *rim,
                              const uint8_t *spoke_marks)
{
    const uint32_t end = (uint32_t)planar->sides.count;
    HSB_TRY(LIST_RESERVE(planar->owner, planar->sides, end + 6));
    planar->sides.count += 6;
    const uint32_t firsts[4] = {end, end + 3, rim[0] - rim[0] % 3, rim[2] - rim[2] % 3};
    planar_side outer[4];
    for (size_t k = 0; k < count; k++) {
        outer[k] = planar->sides.items[rim[k]];
    }
    for (size_t k = 0; k < count; k++) {
        const size_t next = (k + 1) % count;
        const uint32_t region = outer[k].region;
        put(planar, firsts[k], outer[k]);
        put(planar, firsts[k] + 1, (planar_side){outer[next].start, firsts[next] + 2, region, spoke_marks[next]});
        put(planar, firsts[k] + 2, (planar_side){hub, firsts[(k + count - 1) % count] + 1, region, spoke_marks[k]});
        HSB_TRY(LIST_ADD(planar->owner, planar->pending, firsts[k]));
    }
    return flip_pending(planar);
}

hssbem_status hsb_triangulation_add(triangulation *planar, grid_point at, uint32_t label, uint32_t *point)
{
    const uint32_t first = hsb_triangulation_locate(planar, at);
    uint32_t under = HSB_NONE;
    for (uint32_t side = first; side < first + 3; side++) {
        const grid_point start = start_of(planar, side);
        if (start.x == at.x && start.y == at.y) {
            *point = planar->sides.items[side].start;
            return HSSBEM_OK;
        }
        under = grid_turn(start, start_of(planar, side_next(side)), at) == 0 ? side : under;
    }
    *point = (uint32_t)planar->points.count;
    HSB_TRY(LIST_ADD(planar->owner, planar->points, (planar_point){at, HSB_NONE, label}));
    if (under == HSB_NONE) {
        return make_fan(planar, *point, 3, (const uint32_t[]){first, first + 1, first + 2}, (const uint8_t[3]){0});
    }
    const planar_side split = planar->sides.items[under];
    const uint32_t rim[4] = {side_next(under), side_previous(under), side_next(split.twin), side_previous(split.twin)};
    return make_fan(planar, *point, 4, rim, (const uint8_t[]){split.marks, 0, split.marks, 0});
}

uint32_t hsb_triangulation_side(const triangulation *planar, uint32_t from, uint32_t to)
{
    const uint32_t first = planar->points.items[from].side;
    uint32_t side = first;
    do {
        if (planar->sides.items[side_next(side)].start == to) {
            return side;
        }
        side = planar_turn_left(planar, side);
    } while (side != first);
    return HSB_NONE;
}

/* Notes the edge of a side by its ends, of which the first is not the frame's. */
static hssbem_status note_edge(triangulation *planar, uint32_t side)
{
    const uint32_t a = planar->sides.items[side].start;
    const uint32_t b = planar->sides.items[side_next(side)].start;
    HSB_TRY(LIST_ADD(planar->owner, planar->pending, a > b ? a : b));
    return LIST_ADD(planar->owner, planar->pending, a > b ? b : a);
}

/* Notes the edges that lie across the way from a point to a goal, up to the first point on that way. */
static hssbem_status find_obstacles(triangulation *planar, uint32_t from, grid_point goal, uint32_t *reached)
{
    const grid_point origin = planar->points.items[from].at;
    uint32_t side = planar->points.items[from].side;
    while (grid_turn(origin, goal, start_of(planar, side_next(side))) > 0 ||
           grid_turn(origin, goal, start_of(planar, side_previous(side))) <= 0) {
        side = planar_turn_left(planar, side);
    }
    side = side_next(side);
    uint32_t ahead = side;
    while (grid_turn(origin, goal, start_of(planar, ahead)) != 0) {
        if (planar->sides.items[side].marks != 0) {
            return HSSBEM_ERROR_BAD_MESH;
        }
        HSB_TRY(note_edge(planar, side));
        const uint32_t twin = planar->sides.items[side].twin;
        ahead = side_previous(twin);
        side = grid_turn(origin, goal, start_of(planar, ahead)) > 0 ? side_next(twin) : ahead;
    }
    *reached = planar->sides.items[ahead].start;
    return HSSBEM_OK;
}

static hssbem_status flip_obstacles(triangulation *planar, grid_point a, grid_point b)
{
    for (size_t i = 0; i < planar->pending.count; i += 2) {
        const uint32_t side = hsb_triangulation_side(planar, planar->pending.items[i], planar->pending.items[i + 1]);
        if (can_flip(planar, side)) {
            flip(planar, side);
        }
        const int64_t start = grid_turn(a, b, start_of(planar, side));
        const int64_t end = grid_turn(a, b, start_of(planar, side_next(side)));
        if ((start < 0 && end > 0) || (start > 0 && end < 0)) {
            HSB_TRY(note_edge(planar, side));
        }
    }
    planar->pending.count = 0;
    return HSSBEM_OK;
}

hssbem_status hsb_triangulation_fix(triangulation *planar, uint32_t from, uint32_t to, bool is_outline)
{
    while (from != to) {
        uint32_t reached;
        HSB_TRY(find_obstacles(planar, from, planar->points.items[to].at, &reached));
        HSB_TRY(flip_obstacles(planar, planar->points.items[from].at, planar->points.items[reached].at));
        planar_side *const side = &planar->sides.items[hsb_triangulation_side(planar, from, reached)];
        side->marks = (uint8_t)((side->marks | MARK_FIXED) ^ (is_outline ? MARK_OUTLINE : 0));
        planar->sides.items[side->twin].marks = side->marks;
        from = reached;
    }
    return HSSBEM_OK;
}

static hssbem_status flood(triangulation *planar, uint32_t start, bool is_enclosed)
{
    planar_side *const sides = planar->sides.items;
    const uint32_t region = (uint32_t)planar->enclosed.count;
    const size_t waiting = planar->pending.count;
    HSB_TRY(LIST_ADD(planar->owner, planar->enclosed, is_enclosed));
    HSB_TRY(LIST_ADD(planar->owner, planar->pending, start));
    for (size_t i = waiting; i < planar->pending.count; i++) {
        const uint32_t entry = planar->pending.items[i];
        if (sides[entry].region != HSB_NONE || (i > waiting && sides[entry].marks != 0)) {
            continue;
        }
        for (uint32_t side = entry - entry % 3, k = 0; k < 3; side++, k++) {
            sides[side].region = region;
            if (sides[side].twin != HSB_NONE && sides[sides[side].twin].region == HSB_NONE) {
                HSB_TRY(LIST_ADD(planar->owner, planar->pending, sides[side].twin));
            }
        }
    }
    return HSSBEM_OK;
}

/* Each flood leaves the sides beyond its fixed edges pending, and the next floods start from those. */
hssbem_status hsb_triangulation_find_regions(triangulation *planar)
{
    planar_side *const sides = planar->sides.items;
    for (size_t side = 0; side < planar->sides.count; side++) {
        sides[side].region = HSB_NONE;
    }
    planar->enclosed.count = 0;
    HSB_TRY(flood(planar, planar->points.items[0].side, false));
    for (size_t i = 0; i < planar->pending.count; i++) {
        const planar_side entry = sides[planar->pending.items[i]];
        if (entry.region == HSB_NONE) {
            const bool beside = planar->enclosed.items[sides[entry.twin].region];
            HSB_TRY(flood(planar, planar->pending.items[i], beside != ((entry.marks & MARK_OUTLINE) != 0)));
        }
    }
    planar->pending.count = 0;
    return HSSBEM_OK;
}
