/* Snapping the chart's outline to the trace, so that the two cross only at nodes, and run either together or apart. */
#include "base/status.h"
#include "mesh/cut/section.h"

/* An edge of the outline is led around this many segments of the trace at most. */
enum { MAX_DETOURS = 6 };
/* A front gets one more edge once its edges would be this much longer than the spacing. */
static const double STRETCH = 0.25;

/* A node that a side of the outline passes through, at a fraction of its length. */
typedef struct stop {
    uint32_t node;
    double along;
} stop;

typedef struct snapper {
    section *work;
    size_t trace_node_count;
    LIST(stop) stops;
} snapper;

/* A gap to an older front closes from farther than others, since that front was itself snapped. */
static double reach_of(const section *work, bool is_front, bool is_outside, double size)
{
    return size * (is_front && is_outside ? greater(work->manner.join, work->manner.snap) : work->manner.snap);
}

/* Gives the node of the trace that a corner snaps to, or HSB_NONE. */
static hssbem_status snap_corner(section *work, vec3 corner, vec3 outwards, uint32_t *node)
{
    size_t nearest = SIZE_MAX;
    double least = HUGE_VAL;
    vec3 foot = corner;
    for (size_t i = 0; i < work->trace.count; i++) {
        const trace_segment *const segment = &work->trace.items[i];
        const section_node *const a = &work->nodes.items[segment->nodes[0]];
        const vec3 b = work->nodes.items[segment->nodes[1]].at;
        const vec3 at = point_between(a->at, b, clamp(fraction_along(flat(a->at), flat(b), corner), 0, 1));
        const double distance = flat_distance(at, corner);
        const bool is_outside = vec3_dot(vec3_sub(at, corner), outwards) > 0;
        if (distance < least && distance <= reach_of(work, segment->is_front, is_outside, a->size)) {
            nearest = i;
            least = distance;
            foot = at;
        }
    }
    *node = HSB_NONE;
    if (nearest == SIZE_MAX) {
        return HSSBEM_OK;
    }
    const uint32_t *const ends = work->trace.items[nearest].nodes;
    const section_node *const nodes = work->nodes.items;
    *node = ends[flat_distance(foot, nodes[ends[1]].at) < flat_distance(foot, nodes[ends[0]].at)];
    if (flat_distance(foot, nodes[*node].at) <= 1.5 * work->manner.snap * nodes[*node].size) {
        return HSSBEM_OK;
    }
    *node = (uint32_t)work->nodes.count;
    return hsb_split_trace(work, nearest, foot);
}

static bool attracts(const section *work, const section_node *node, vec3 a, vec3 b)
{
    return flat_segment_distance(a, b, node->at) <=
           reach_of(work, node->is_on_front, flat_turn(a, b, node->at) < 0, node->size);
}

/* Gives the trace a node wherever a side crosses it far from those that it has. */
static hssbem_status split_crossed(section *work, vec3 a, vec3 b, const uint32_t corners[2])
{
    for (size_t i = 0, count = work->trace.count; i < count; i++) {
        const uint32_t *const ends = work->trace.items[i].nodes;
        const section_node *const c = &work->nodes.items[ends[0]];
        const section_node *const d = &work->nodes.items[ends[1]];
        if (flat_segments_cross(a, b, c->at, d->at) && !attracts(work, c, a, b) && !attracts(work, d, a, b) &&
            ends[0] != corners[0] && ends[0] != corners[1] && ends[1] != corners[0] && ends[1] != corners[1]) {
            const double start = flat_turn(a, b, c->at);
            HSB_TRY(hsb_split_trace(work, i, point_between(c->at, d->at, start / (start - flat_turn(a, b, d->at)))));
        }
    }
    return HSSBEM_OK;
}

/* Adds an edge to the outline, by way of the nearer end of each segment of the trace that it would cross. */
static hssbem_status add_edge(section *work, uint32_t from, uint32_t to, outline_kind kind)
{
    const section_node *const nodes = work->nodes.items;
    uint32_t goals[MAX_DETOURS + 1] = {to};
    for (size_t count = 1, detours = 0; count > 0;) {
        const vec3 a = nodes[from].at;
        const vec3 b = nodes[goals[count - 1]].at;
        uint32_t detour = HSB_NONE;
        for (size_t i = 0; i < work->trace.count && detour == HSB_NONE; i++) {
            const uint32_t *const ends = work->trace.items[i].nodes;
            if (flat_segments_cross(a, b, nodes[ends[0]].at, nodes[ends[1]].at)) {
                detour = ends[flat_segment_distance(a, b, nodes[ends[1]].at) <
                              flat_segment_distance(a, b, nodes[ends[0]].at)];
            }
        }
        if (detour == HSB_NONE) {
            HSB_TRY(LIST_ADD(work->owner, work->outline, (outline_edge){{from, goals[count - 1]}, kind}));
            from = goals[--count];
        } else if (detours++ < MAX_DETOURS) {
            goals[count++] = detour;
        } else {
            return HSSBEM_ERROR_BAD_MESH;
        }
    }
    return HSSBEM_OK;
}

static bool is_near_trace(const section *work, const section_node *node, vec3 outwards)
{
    for (size_t i = 0; i < work->trace.count; i++) {
        const vec3 a = work->nodes.items[work->trace.items[i].nodes[0]].at;
        const vec3 b = work->nodes.items[work->trace.items[i].nodes[1]].at;
        const bool is_outside = vec3_dot(vec3_sub(point_between(a, b, 0.5), node->at), outwards) > 0;
        if (flat_segment_distance(a, b, node->at) <=
            reach_of(work, work->trace.items[i].is_front, is_outside, node->size)) {
            return true;
        }
    }
    return false;
}

/* Leads the outline from one stop to the next, through evenly spaced nodes that lie on its side as that was given. */
static hssbem_status add_span(section *work, vec3 a, vec3 b, stop from, stop to, outline_kind kind)
{
    enum { SAMPLES = 4 };
    const double limit = work->part->window.high.x;
    const bool is_clipped = (a.x == b.x && fabs(a.x) == limit) || (a.y == b.y && fabs(a.y) == limit);
    const vec3 start = point_between(a, b, from.along);
    const vec3 end = point_between(a, b, to.along);
    double edges = 0;
    for (size_t i = 0; i < SAMPLES && !is_clipped; i++) {
        const section_node sample =
            hsb_node_on_chart(work, point_between(start, end, ((double)i + 0.5) / SAMPLES), NODE_OUTLINE);
        const vec3 before = point_between(start, end, (double)i / SAMPLES);
        edges += 2 * vec3_distance(sample.at, (vec3){before.x, before.y, section_height(work, before).height}) /
                 hsb_spacing_at(work, sample.at, sample.size);
    }
    const size_t count = (size_t)clamp(ceil(edges - STRETCH), 1, MESH_MAX_VERTICES);
    uint32_t last = from.node;
    for (size_t i = 1; i < count; i++) {
        const section_node made =
            hsb_node_on_chart(work, point_between(start, end, (double)i / (double)count), NODE_OUTLINE);
        if (!is_near_trace(work, &made, flat_left(b, a))) {
            const uint32_t node = (uint32_t)work->nodes.count;
            HSB_TRY(LIST_ADD(work->owner, work->nodes, made));
            HSB_TRY(add_edge(work, last, node, kind));
            last = node;
        }
    }
    return add_edge(work, last, to.node, kind);
}

static hssbem_status add_side(snapper *state, vec3 a, vec3 b, const uint32_t corners[2], outline_kind kind)
{
    section *const work = state->work;
    const stop first = {corners[0], clamp(fraction_along(a, b, flat(work->nodes.items[corners[0]].at)), 0, 1)};
    const stop last = {corners[1], clamp(fraction_along(a, b, flat(work->nodes.items[corners[1]].at)), 0, 1)};
    state->stops.count = 0;
    HSB_TRY(LIST_ADD(work->owner, state->stops, first));
    for (uint32_t n = 0; n < state->trace_node_count; n++) {
        const stop passed = {n, fraction_along(a, b, flat(work->nodes.items[n].at))};
        if (n != first.node && n != last.node && passed.along > first.along && passed.along < last.along &&
            attracts(work, &work->nodes.items[n], a, b)) {
            HSB_TRY(LIST_ADD(work->owner, state->stops, passed));
            for (size_t i = state->stops.count - 1; state->stops.items[i - 1].along > passed.along; i--) {
                state->stops.items[i] = state->stops.items[i - 1];
                state->stops.items[i - 1] = passed;
            }
        }
    }
    HSB_TRY(LIST_ADD(work->owner, state->stops, last));
    for (size_t i = 1; i < state->stops.count; i++) {
        HSB_TRY(add_span(work, a, b, state->stops.items[i - 1], state->stops.items[i], kind));
    }
    return HSSBEM_OK;
}

hssbem_status hsb_snap_outline(section *work)
{
    const outline_corner *const corners = work->part->outline.items;
    const size_t count = work->part->outline.count;
    uint32_t *const nodes = HSB_ALLOCATE(work->owner, count, uint32_t);
    HSB_TRY(hsb_arena_status(work->owner));
    for (size_t i = 0; i < count; i++) {
        const outline_corner *const corner = &corners[corners[i].next];
        const vec3 outwards =
            vec3_add(flat_left(corner->at, corners[i].at), flat_left(corners[corner->next].at, corner->at));
        HSB_TRY(snap_corner(work, corner->at, outwards, &nodes[corners[i].next]));
    }
    for (size_t i = 0; i < count; i++) {
        const uint32_t next = corners[i].next;
        HSB_TRY(split_crossed(work, corners[i].at, corners[next].at, (const uint32_t[]){nodes[i], nodes[next]}));
    }
    snapper state = {work, work->nodes.count, {0}};
    for (size_t i = 0; i < count; i++) {
        if (nodes[i] == HSB_NONE) {
            nodes[i] = (uint32_t)work->nodes.count;
            HSB_TRY(LIST_ADD(work->owner, work->nodes, hsb_node_on_chart(work, corners[i].at, NODE_OUTLINE)));
        }
    }
    for (size_t i = 0; i < count; i++) {
        const uint32_t next = corners[i].next;
        HSB_TRY(add_side(&state, corners[i].at, corners[next].at, (const uint32_t[]){nodes[i], nodes[next]},
                         corners[i].kind));
    }
    return HSSBEM_OK;
}
