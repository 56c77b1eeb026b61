/* The outline of a chart: that of the union of its triangles' shadows, which may overlap, with as few corners as follow
 * it closely. Lengths that have no unit here are in edges of the mesh. */
#include "base/random.h"
#include "base/status.h"
#include "mesh/cut/chart.h"
#include "mesh/cut/flat.h"

/* Each triangle grows by one to two times this much, so that no two edges coincide and hairline cracks close. */
static const double GROWTH = 1e-4;
/* The outline is followed this closely, and less so where another chart overlaps it. */
static const double TOLERANCE = 0.035;
static const double OVERLAP_TOLERANCE = 0.15;
/* A corner this near to another has to stand out three times as far. */
static const double CORNER_SPACING = 0.3;

typedef struct stretch {
    vec3 ends[2];
    outline_kind kind;
} stretch;

typedef struct interval {
    double low, high;
} interval;

typedef LIST(outline_corner) corner_list;

typedef struct outliner {
    chart *part;
    arena *owner;
    double size;
    LIST(stretch) stretches;
    /* These are about the edge that is being looked at. */
    uint32_t triangle;
    vec3 ends[2];
    LIST(interval) covered; /* They are sorted by where they start. */
    corner_list loop;
    corner_list spare;
} outliner;

static double growth_of(const outliner *work, uint32_t t)
{
    uint64_t state = t;
    return GROWTH * work->size * (1.5 + 0.5 * random_signed(&state));
}

/* Keeps the part of an interval where a linear function is positive, given its values at 0 and 1. */
static void keep_positive(interval *part, double at_start, double at_end)
{
    if (at_start <= 0 && at_end <= 0) {
        part->high = -1;
    } else if (at_start < 0) {
        part->low = greater(part->low, at_start / (at_start - at_end));
    } else if (at_end < 0) {
        part->high = lesser(part->high, at_start / (at_start - at_end));
    }
}

static bool note_cover(void *context, uint32_t t)
{
    outliner *const work = context;
    if (t == work->triangle || !work->part->is_member[t]) {
        return true;
    }
    vec3 corners[3];
    chart_corners(work->part, t, corners);
    const double growth = growth_of(work, t);
    const box bounds = box_widen(box_of_points(3, corners), growth);
    const vec3 *const ends = work->ends;
    interval part = {0, 1};
    for (size_t k = 0; k < 3; k++) {
        const vec3 inwards = flat_left(corners[k], corners[(k + 1) % 3]);
        keep_positive(&part, vec3_dot(inwards, vec3_sub(ends[0], corners[k])) + growth,
                      vec3_dot(inwards, vec3_sub(ends[1], corners[k])) + growth);
    }
    keep_positive(&part, ends[0].x - bounds.low.x, ends[1].x - bounds.low.x);
    keep_positive(&part, ends[0].y - bounds.low.y, ends[1].y - bounds.low.y);
    keep_positive(&part, bounds.high.x - ends[0].x, bounds.high.x - ends[1].x);
    keep_positive(&part, bounds.high.y - ends[0].y, bounds.high.y - ends[1].y);
    if (part.low >= part.high) {
        return true;
    }
    if (LIST_ADD(work->owner, work->covered, part) != HSSBEM_OK) {
        return false;
    }
    for (size_t i = work->covered.count - 1; i > 0 && work->covered.items[i - 1].low > part.low; i--) {
        work->covered.items[i] = work->covered.items[i - 1];
        work->covered.items[i - 1] = part;
    }
    return part.low > 0 || part.high < 1;
}

/* Adds the stretches of a triangle's edge that no other member covers. */
static hssbem_status add_stretches(outliner *work, uint32_t t, vec3 a, vec3 b, outline_kind kind)
{
    const vec3 offset = vec3_scale(-growth_of(work, t), flat_left(a, b));
    const double shortest = 4 * GROWTH * work->size;
    work->triangle = t;
    work->ends[0] = vec3_add(a, offset);
    work->ends[1] = vec3_add(b, offset);
    work->covered.count = 0;
    hsb_box_tree_visit_overlaps(&work->part->tree, box_widen(box_of_points(2, work->ends), shortest), note_cover, work);
    HSB_TRY(LIST_ADD(work->owner, work->covered, (interval){1, 1}));
    double reached = 0;
    for (size_t i = 0; i < work->covered.count; i++) {
        const interval next = work->covered.items[i];
        if ((next.low - reached) * vec3_distance(a, b) > shortest) {
            const stretch bare = {{point_between(a, b, reached), point_between(a, b, next.low)}, kind};
            HSB_TRY(LIST_ADD(work->owner, work->stretches, bare));
        }
        reached = greater(reached, next.high);
    }
    return HSSBEM_OK;
}

static bool has_shadow(const outliner *work, uint32_t t)
{
    const chart *const part = work->part;
    return part->is_member[t] && fabs(vec3_dot(part->source->normals[t], part->axes[2])) > 1e-9;
}

/* Looks at the other triangles on an edge. Returns false if a member lies beyond it, so that it is no outline. */
static bool judge_edge(const outliner *work, uint32_t side, outline_kind *kind)
{
    const chart *const part = work->part;
    const atlas *const charts = part->source;
    const bool is_turned = vec3_dot(charts->normals[side / 3], part->axes[2]) < 0;
    *kind = OUTLINE_BORDER;
    for (uint32_t other = charts->links.twins[side]; other != side; other = charts->links.twins[other]) {
        const bool is_opposed = side_start(&charts->sheet, other) != side_start(&charts->sheet, side);
        if (has_shadow(work, other / 3) &&
            is_opposed == (is_turned == (vec3_dot(charts->normals[other / 3], part->axes[2]) < 0))) {
            return false;
        }
        if (!part->is_member[other / 3]) {
            *kind = charts->is_done[side / 3] ? OUTLINE_CREASE : OUTLINE_OVERLAP;
        }
    }
    return true;
}

static hssbem_status find_stretches(outliner *work)
{
    const chart *const part = work->part;
    for (uint32_t side = 0; side < 3 * part->shadow.triangle_count; side++) {
        outline_kind kind;
        if (has_shadow(work, side / 3) && judge_edge(work, side, &kind)) {
            const bool is_turned = vec3_dot(part->source->normals[side / 3], part->axes[2]) < 0;
            const vec3 a = part->shadow.vertices[side_start(&part->shadow, side)];
            const vec3 b = part->shadow.vertices[side_end(&part->shadow, side)];
            HSB_TRY(add_stretches(work, side / 3, is_turned ? b : a, is_turned ? a : b, kind));
        }
    }
    return HSSBEM_OK;
}

/* Takes stretches from the list, each the nearest to the end of the last, until the loop's own start is nearer. */
static hssbem_status link_loop(outliner *work)
{
    work->loop.count = 0;
    for (size_t next = 0; next != SIZE_MAX;) {
        const stretch taken = work->stretches.items[next];
        work->stretches.items[next] = work->stretches.items[--work->stretches.count];
        HSB_TRY(LIST_ADD(work->owner, work->loop, (outline_corner){taken.ends[0], 0, taken.kind}));
        HSB_TRY(LIST_ADD(work->owner, work->loop, (outline_corner){taken.ends[1], 0, taken.kind}));
        double least = vec3_squared_distance(taken.ends[1], work->loop.items[0].at);
        next = SIZE_MAX;
        for (size_t i = 0; i < work->stretches.count && least > 0; i++) {
            const double squared = vec3_squared_distance(taken.ends[1], work->stretches.items[i].ends[0]);
            next = squared < least ? i : next;
            least = lesser(least, squared);
        }
    }
    return HSSBEM_OK;
}

static bool is_hairline(const outliner *work)
{
    const outline_corner *const corners = work->loop.items;
    double twice_area = 0;
    double length = 0;
    for (size_t i = 0; i < work->loop.count; i++) {
        const vec3 next = corners[(i + 1) % work->loop.count].at;
        twice_area += flat_turn(corners[0].at, corners[i].at, next);
        length += vec3_distance(corners[i].at, next);
    }
    return fabs(twice_area) <= TOLERANCE * work->size * length;
}

/* Returns the corner between two others that must stay, or `first` if none must. Numbers run on around the loop. */
static size_t find_outlier(const outliner *work, size_t first, size_t last)
{
    const outline_corner *const corners = work->loop.items;
    const vec3 a = corners[first % work->loop.count].at;
    const vec3 b = corners[last % work->loop.count].at;
    size_t outlier = first;
    double farthest = 0;
    for (size_t i = first + 1; i < last; i++) {
        const outline_corner corner = corners[i % work->loop.count];
        const bool is_loose =
            corner.kind == OUTLINE_OVERLAP && corners[(i - 1) % work->loop.count].kind == OUTLINE_OVERLAP;
        const bool is_crowded =
            lesser(vec3_distance(a, corner.at), vec3_distance(b, corner.at)) < CORNER_SPACING * work->size;
        const double tolerance = is_loose ? OVERLAP_TOLERANCE : is_crowded ? 3 * TOLERANCE : TOLERANCE;
        const double distance = segment_distance(a, b, corner.at);
        if (distance > tolerance * work->size && distance > farthest + GROWTH * work->size) {
            farthest = distance;
            outlier = i;
        }
    }
    return outlier;
}

static void swap_loops(outliner *work)
{
    const corner_list made = work->spare;
    work->spare = work->loop;
    work->spare.count = 0;
    work->loop = made;
}

/* The method is Douglas and Peucker's. It starts at the corner farthest from the first, which is a true one. */
static hssbem_status simplify_loop(outliner *work)
{
    outline_corner *const corners = work->loop.items;
    const size_t count = work->loop.count;
    size_t start = 0;
    for (size_t i = 0; i < count; i++) {
        const double farthest = vec3_distance(corners[0].at, corners[start].at) + GROWTH * work->size;
        start = vec3_distance(corners[0].at, corners[i].at) > farthest ? i : start;
    }
    corners[start].next = (uint32_t)(start + count);
    for (size_t first = start; first < start + count;) {
        outline_corner *const corner = &corners[first % count];
        const size_t outlier = find_outlier(work, first, corner->next);
        if (outlier != first) {
            corners[outlier % count].next = corner->next;
            corner->next = (uint32_t)outlier;
        } else {
            const outline_kind kind = corners[(first + corner->next) / 2 % count].kind;
            HSB_TRY(LIST_ADD(work->owner, work->spare, (outline_corner){corner->at, 0, kind}));
            first = corner->next;
        }
    }
    swap_loops(work);
    return HSSBEM_OK;
}

/* Clips the loop to the left of a side of the window, and turns it by a right angle for the next side. */
static hssbem_status clip_loop(outliner *work)
{
    const double limit = work->part->window.high.x;
    for (size_t i = 0; i < work->loop.count; i++) {
        const outline_corner corner = work->loop.items[i];
        const vec3 a = corner.at;
        const vec3 b = work->loop.items[(i + 1) % work->loop.count].at;
        if (a.x <= limit) {
            HSB_TRY(LIST_ADD(work->owner, work->spare, (outline_corner){{-a.y, a.x, 0}, 0, corner.kind}));
        }
        if ((a.x <= limit) != (b.x <= limit)) {
            const vec3 at = point_between(a, b, (limit - a.x) / (b.x - a.x));
            HSB_TRY(LIST_ADD(work->owner, work->spare, (outline_corner){{-at.y, limit, 0}, 0, corner.kind}));
        }
    }
    swap_loops(work);
    return HSSBEM_OK;
}

hssbem_status hsb_find_outline(chart *part, arena *owner)
{
    outliner work = {.part = part, .owner = owner, .size = part->source->size};
    HSB_TRY(find_stretches(&work));
    while (work.stretches.count > 0) {
        HSB_TRY(link_loop(&work));
        if (is_hairline(&work)) {
            continue;
        }
        HSB_TRY(simplify_loop(&work));
        for (unsigned side = 0; side < 4; side++) {
            HSB_TRY(clip_loop(&work));
        }
        const size_t first = part->outline.count;
        for (size_t i = 0; i < work.loop.count && work.loop.count >= 3; i++) {
            work.loop.items[i].next = (uint32_t)(first + (i + 1) % work.loop.count);
            HSB_TRY(LIST_ADD(owner, part->outline, work.loop.items[i]));
        }
    }
    return HSSBEM_OK;
}
